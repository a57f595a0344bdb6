"""The controls for choosing a radius, and for naming a target loss."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ....models.radius import RadiusModel
from ....models.radius_tangent import Tangency
from ...widgets.field import Barred, Field

CONFIDENCES = [0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99]
RULES = {"cv": "cross-validation", "coverage": "coverage", "profile": "profile function"}
SHARES = np.linspace(0, 1.02, 60) ** 1.5
"""Stops from the best loss to just past a constant model's, closer where fragility falls fast."""


class TargetField(Field):
    """Until a target is given, it shows the one that was taken."""

    def __init__(
        self, model: RadiusModel, latest: Callable[[], Tangency | None], **options: Any
    ) -> None:
        self._latest = latest
        super().__init__(model, "target", lambda: _stops(latest(), relative=False), **options)

    def read(self) -> str:
        tangency = self._latest()
        return (
            f"{tangency.target:.4g}" if tangency and self.model.target is None else super().read()
        )


def rule_fields(model: RadiusModel) -> list[Field]:
    def for_rules(*rules: str) -> Callable[[], bool]:
        return lambda: model.picture == "path" and model.rule in rules

    def rules() -> dict[str, str]:
        reason = model.why_no_profile
        return RULES | ({"profile": Barred(f"profile: {reason}")} if reason else {})

    def no_profile() -> str:
        reason = model.why_no_profile if model.rule == "profile" else ""
        return reason and f"The profile rule {reason}."

    return [
        Field(model, "rule", rules, shown=for_rules(*RULES)),
        Field(model, "search_kappa", shown=for_rules("cv")),
        Field(
            model,
            "confidence",
            CONFIDENCES,
            shown=for_rules("coverage", "profile"),
            unavailable=no_profile,
        ),
    ]


def split_fields(model: RadiusModel) -> list[Field]:
    def on_path() -> bool:
        return model.picture == "path"

    return [
        Field(model, "folds", range(2, 11), shown=on_path),
        Field(model, "split_seed", range(21), shown=on_path),
    ]


def goal_fields(model: RadiusModel, latest: Callable[[], Tangency | None]) -> list[Field]:
    def for_goals(*goals: str) -> Callable[[], bool]:
        return lambda: model.picture == "satisficing" and model.goal in goals

    def no_ratio() -> str:
        tangency = latest()
        ignored = tangency and tangency.result and tangency.remark
        return "The best loss is 0: give T as a loss." if ignored else ""

    goals = {"tau": "ratio τ", "target": "loss"}
    return [
        Field(model, "goal", goals, kind="segments", shown=for_goals(*goals)),
        Field(
            model,
            "tau",
            lambda: _stops(latest(), relative=True),
            shown=for_goals("tau"),
            unavailable=no_ratio,
        ),
        TargetField(model, latest, shown=for_goals("target")),
    ]


def _stops(tangency: Tangency | None, relative: bool) -> list[float]:
    if tangency is None or (relative and not tangency.best_loss):
        return [1.0]
    best, constant = tangency.best_loss, tangency.constant_loss
    stops = (best + SHARES * (constant - best)) / (best if relative else 1)
    return list(dict.fromkeys(float(f"{stop:.4g}") for stop in stops))
