"""Live text and tables. Anything that is not `Markup` is escaped, so users' text stays text."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import param
from markupsafe import Markup, escape
from panel.custom import JSComponent

from .control import HERE


class Readout(JSComponent):
    """Unlike Panel's HTML pane, it updates without making every figure lay itself out again.

    `look` is "", "sentence", "formula", "notice", "card" or "muted".
    """

    html = param.String("")
    look = param.String("")
    hovered = param.Integer(-1, doc="The `data-row` under the pointer, or −1.")

    _stylesheets: ClassVar = [(HERE / "readout.css").read_text(encoding="utf-8")]
    _debounce = 0
    _esm = """
    export function render({model}) {
      const root = document.createElement("div")
      root.className = `readout ${model.look}`
      root.role = {sentence: "status", notice: "alert"}[model.look.split(" ")[0]] ?? null
      root.onpointerover = (event) => {
        model.hovered = Number(event.target.closest("[data-row]")?.dataset.row ?? -1)
      }
      root.onpointerleave = () => (model.hovered = -1)
      const update = () => (root.innerHTML = model.html)
      model.on("html", update)
      update()
      return root
    }
    """

    def __init__(self, *content: object, **params: Any) -> None:
        super().__init__(html="".join(map(escape, content)), margin=0, **params)

    def show(self, *content: object) -> None:
        self.html = "".join(map(escape, content))


def tag(name: str, *content: object, **attributes: object) -> Markup:
    """An element. In attribute names `kind` stands for class, and underscores for hyphens."""
    pairs = "".join(
        f' {"class" if key == "kind" else key.replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{name}{pairs}>{''.join(map(escape, content))}</{name}>")


def table_row(cells: Iterable[object], **attributes: object) -> Markup:
    return tag("tr", Markup("".join(f"<td>{escape(cell)}</td>" for cell in cells)), **attributes)


def table(title: str, rows: Iterable[Markup], header: Sequence[str] = ()) -> Markup:
    heading = tag("tr", *(tag("th", name) for name in header)) if header else ""
    return (tag("h2", title) if title else Markup()) + tag("table", heading, *rows)
