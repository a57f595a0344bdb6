"""A scrolling table whose tick boxes report back."""

from pathlib import Path
from typing import ClassVar

from ...widgets.readout import Readout


class Sheet(Readout):
    """Sends [the box's value, whether it is ticked] to `on_msg`."""

    _stylesheets: ClassVar = [
        *Readout._stylesheets,
        Path(__file__).with_name("sheet.css").read_text(encoding="utf-8"),
    ]
    _esm = """
    export function render({model}) {
      const root = Object.assign(document.createElement("div"), {className: "readout sheet"})
      root.onchange = ({target}) => model.send_msg([target.value, target.checked])
      const update = () => {
        const focused = root.querySelector("input:focus")?.value
        root.innerHTML = model.html
        const boxes = [...root.querySelectorAll("input")]
        boxes.find((box) => box.value === focused)?.focus({preventScroll: true})
      }
      model.on("html", update)
      update()
      return root
    }
    """
