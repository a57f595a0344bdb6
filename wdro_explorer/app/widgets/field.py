"""A control tied to one parameter of a model."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import param
from panel.viewable import Viewer

from ...models.settings import Settings, plain_message
from ...models.text import from_text, to_text
from .control import Control

Options = Iterable[Any] | Mapping[Any, str]
"""A slider's stops, or a menu's values, which a mapping also gives labels."""


class Barred(str):
    """The label of a menu's option that cannot be chosen just now. It should say why."""


def log_stops(low: float, high: float, per_decade: int = 12) -> list[float]:
    """Round numbers from `low` to `high`, evenly spaced on a log scale."""
    count = round(per_decade * np.log10(high / low)) + 1
    return list(dict.fromkeys(float(f"{stop:.2g}") for stop in np.geomspace(low, high, count)))


class Field(Viewer):
    """Shows `model.name`, and sets it. A refused value stays in the control, beside the cause.

    Args:
        options: Stops or choices, or a function giving them. By default a Selector's objects.
        kind: A `Control` kind. By default the one that suits the parameter's type.
        unavailable: Gives the reason that the control has no effect just now, or "".
        shown: Whether the control belongs on the page at all just now.
    """

    def __init__(
        self,
        model: Settings,
        name: str,
        options: Options | Callable[[], Options] | None = None,
        *,
        kind: str | None = None,
        look: str = "",
        unavailable: Callable[[], str] = str,
        shown: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__()
        parameter = model.param[name]
        self.model, self.setting = model, name
        self._options = list(getattr(parameter, "objects", ())) if options is None else options
        self._unavailable, self._shown = unavailable, shown
        self._listed: Options | None = None
        self._known_text: str | None = None
        self.control = Control(
            kind=kind or _kind_for(parameter, options is not None),
            look=look,
            label=parameter.label,
            help=parameter.doc or "",
        )
        self.control.param.watch(self._entered, "value")

    def __panel__(self) -> Control:
        return self.control

    def read(self) -> str:
        return to_text(getattr(self.model, self.setting))

    def write(self, text: str) -> None:
        setattr(self.model, self.setting, from_text(self.model, self.setting, text))

    def forgive(self) -> None:
        """Drop a refused value and its complaint."""
        if self.control.error:
            self._known_text, self.control.error = None, ""

    def sync(self) -> None:
        """Follow the model, except while a refused value is on show."""
        control, text = self.control, self.read()
        state = {"reason": self._unavailable(), "visible": self._shown()}
        if text != self._known_text and not control.error:
            state["value"] = self._known_text = text
        options = self._options() if callable(self._options) else self._options
        if options is not self._listed and options != self._listed:
            self._listed = options
            labels = options if isinstance(options, Mapping) else {v: to_text(v) for v in options}
            state["options"] = [
                [to_text(value), str(label), isinstance(label, Barred)]
                for value, label in labels.items()
            ]
        if changes := {key: new for key, new in state.items() if getattr(control, key) != new}:
            control.param.update(changes)

    def _entered(self, event: param.parameterized.Event) -> None:
        if event.new == self._known_text and not self.control.error:
            return
        # Knowing the text first stops `sync` from echoing it back into the middle of a drag.
        self._known_text, self.control.error = event.new, ""
        try:
            self.write(event.new)
        except ValueError as refusal:
            self.control.error = plain_message(refusal)


def _kind_for(parameter: param.Parameter, has_options: bool) -> str:
    if isinstance(parameter, param.Boolean):
        return "toggle"
    if isinstance(parameter, param.Number):
        return "slider" if has_options else "text"
    return "select" if has_options or isinstance(parameter, param.Selector) else "text"
