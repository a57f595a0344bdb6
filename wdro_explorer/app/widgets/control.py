"""The browser's side of a labelled form control."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

HERE = Path(__file__).parent


class Control(JSComponent):
    """`look` is "", "bare" (for a toolbar: the explanation is a tooltip), "tabs" or "primary"."""

    kind = param.String("slider", doc="slider, select, segments, toggle, text or button")
    look = param.String("")
    label = param.String("")
    help = param.String("")
    value = param.String("")
    options = param.List([], doc="Each value, its label and whether it is barred.")
    error = param.String("")
    reason = param.String("", doc="Why the control is disabled. Empty while it is enabled.")

    _esm = (HERE / "control.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [(HERE / "control.css").read_text(encoding="utf-8")]
    _debounce = 0  # Panel would otherwise sit on each change for 50 ms

    def __init__(self, **params: Any) -> None:
        super().__init__(margin=0, **params)


def button(label: str, help: str, action: Callable[[], object], look: str = "") -> Control:
    control = Control(kind="button", label=label, help=help, look=look)
    control.on_msg(lambda _: action())
    return control
