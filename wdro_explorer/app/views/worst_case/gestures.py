"""What clicks and drags on the picture do to the data."""

from collections.abc import Callable
from typing import Any

from bokeh import events

from ....models.worst_case import WorstCaseModel
from ....plots.worst_case.layers import Layers
from ....problem.checks import Array
from ....problem.errors import InputError


class Gestures:
    """`layers` must be what is on screen, so that a click means the sample the user sees."""

    def __init__(
        self, figure: Any, model: WorstCaseModel, complain: Callable[[Exception], None]
    ) -> None:
        self.layers: Layers | None = None
        self._model, self._complain = model, complain
        self._dragged: int | None = None
        self._has_moved = False
        for kind in (events.Tap, events.PanStart, events.Pan):
            figure.on_event(kind, self.handle)

    def handle(self, event: Any) -> None:
        layers = self.layers
        if layers is None or layers.samples != self._model.robust.problem.n:
            self._dragged = None  # the picture is of other data, and about to be replaced
            return
        try:
            if isinstance(event, events.PanStart):
                self._dragged, self._has_moved = layers.row_near(event.x, event.y), False
            elif isinstance(event, events.Tap):
                self._click(layers, event)
            elif self._dragged is not None:
                features, target = self._sample_at(layers, event)
                self._model.editor.move(self._dragged, features, target, self._has_moved)
                self._has_moved = True
        except ValueError as refusal:
            self._complain(refusal)

    def _click(self, layers: Layers, event: Any) -> None:
        model, row = self._model, layers.row_near(event.x, event.y)
        tool, classes = model.active_tool, model.robust.problem.classes
        if tool == "anchor":
            model.robust.anchor = row
        elif tool.startswith("add"):
            features, target = self._sample_at(layers, event)
            positive = int(tool == "add-positive")
            model.editor.add(features, target if classes is None else classes[positive])
        elif row is not None:
            (model.editor.delete if tool == "delete" else model.editor.relabel)(row)

    def _sample_at(self, layers: Layers, event: Any) -> tuple[Array, float | None]:
        """The features under the pointer, and in regression the target."""
        if not layers.plane.is_raw:
            raise InputError("samples", "cannot be placed by hand in a projection of the features")
        point = layers.lens.locate(event.x, event.y)
        classifies = self._model.robust.problem.loss.classifies
        return (point, None) if classifies else (point[:1], float(point[1]))
