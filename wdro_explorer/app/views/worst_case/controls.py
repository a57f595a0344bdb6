"""The controls that only the Worst case view has."""

from collections.abc import Callable

import numpy as np

from ....methods.worst_case.escaping import has_escaping_family
from ....models.text import read_number, to_text
from ....models.worst_case import Scene, WorstCaseModel
from ....problem.distribution import Regime
from ...widgets.field import Field, log_stops


class WeightField(Field):
    """The one entry of `weights` that belongs to the chosen feature."""

    def __init__(self, model: WorstCaseModel, shown: Callable[[], bool]) -> None:
        self._view_model = model
        super().__init__(model.robust, "weights", log_stops(0.01, 100), kind="slider", shown=shown)

    def read(self) -> str:
        return to_text(self._weights()[_chosen(self._view_model)])

    def write(self, text: str) -> None:
        weights = self._weights()
        weights[_chosen(self._view_model)] = read_number("weights", text)
        self.model.weights = weights

    def _weights(self) -> list[float]:
        robust = self._view_model.robust
        given = np.ones(robust.problem.d) if robust.weights is None else robust.weights
        return [float(weight) for weight in given]


class FeatureField(Field):
    def read(self) -> str:
        return to_text(_chosen(self.model))


class ToolField(Field):
    def __init__(self, model: WorstCaseModel) -> None:
        super().__init__(model, "tool", lambda: _tool_labels(model), kind="segments", look="bare")

    def read(self) -> str:
        return str(self.model.active_tool)


def _chosen(model: WorstCaseModel) -> int:
    """The feature to reweigh. It may have been chosen on data that had more."""
    return min(model.feature, model.robust.problem.d - 1)


def sigma_fields(model: WorstCaseModel) -> list[Field]:
    """Stretch and rotation in the plane, and otherwise a weight for each feature."""
    robust = model.robust

    def in_plane() -> bool:
        return robust.problem.d == 2

    def by_feature() -> bool:
        return not in_plane() or robust.weights is not None

    def round_ball() -> str:
        return "Stretch first: a round Σ has no direction." if robust.stretch == 1 else ""

    def features() -> dict[int, str]:
        return dict(enumerate(robust.problem.feature_names))

    return [
        Field(robust, "stretch", log_stops(1, 10, 24), shown=in_plane),
        Field(robust, "rotation", range(-90, 91, 5), shown=in_plane, unavailable=round_ball),
        FeatureField(model, "feature", features, kind="select", shown=by_feature),
        WeightField(model, by_feature),
    ]


def kernel_fields(model: WorstCaseModel) -> list[Field]:
    return [
        Field(model, "kernel", unavailable=lambda: model.why_no_kernel),
        Field(model, "kernel_gamma", log_stops(0.1, 10), shown=lambda: model.uses_kernel),
    ]


def wall_fields(model: WorstCaseModel) -> list[Field]:
    robust = model.robust

    def no_bounded_form() -> str:
        return "" if robust.can_be_walled else "Exact only for svm and lad loss."

    return [
        Field(robust, "walled", unavailable=no_bounded_form),
        Field(robust, "wall", [0.0, *log_stops(0.1, 100)], shown=lambda: robust.walled),
    ]


def why_gamma_is_idle(scene: Scene | None) -> str:
    if scene is None or scene.escape is not None:
        return ""
    if has_escaping_family(scene.verdict.fit.problem):
        return "No effect: no mass needs to escape."
    return "No effect: this worst case is always exact."


def can_force_escape(scene: Scene | None) -> bool:
    return (
        scene is not None
        and scene.verdict.curve is not None
        and scene.verdict.regime is not Regime.NOT_ATTAINED
    )


def _tool_labels(model: WorstCaseModel) -> dict[str, str]:
    classes = model.robust.problem.classes
    if classes is None:
        return {"anchor": "anchor", "add-negative": "add", "delete": "delete"}
    negative, positive = (f"add {str(label)[:9]}" for label in classes)
    adding = {"add-negative": negative, "add-positive": positive}
    return {"anchor": "anchor", **adding, "relabel": "relabel", "delete": "delete"}
