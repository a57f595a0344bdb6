"""The Smoothing view's controls, and which pictures each one affects."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ....models.smoothing import MOST_DRAWS, SmoothingModel
from ....models.smoothing_scenes import LARGEST_BETA, NON_CONVEX, SMALLEST_BETA
from ....plots.numbers import short
from ...widgets.field import Field, log_stops

EXAMPLE_TITLES = {
    "kink": "A kink (Welsch)",
    "flips": "Label flips (logistic)",
    "two_lines": "Two lines (Welsch)",
    "quadratic": "Smooth (squared error)",
}
BETA_STOPS = [*log_stops(SMALLEST_BETA, 1e-5, 2), *log_stops(2e-5, LARGEST_BETA, 10)]
"""Finer where the pictures change most."""


class FixedOnCritical(Field):
    """The critical points are drawn for one example and π₀, which the control then shows."""

    def read(self) -> str:
        fixed = {"example": NON_CONVEX, "prior": "gaussian"}[self.setting]
        return fixed if self.model.picture == "critical" else super().read()


class SamplerField(Field):
    def read(self) -> str:
        return self.model.sampler_used


def smoothing_fields(model: SmoothingModel) -> list[Field]:
    def only_in(*pictures: str, reason: str) -> Callable[[], str]:
        return lambda: "" if model.picture in pictures else reason

    no_draws = only_in("gibbs", "slice", reason="No effect: this picture uses no draws.")
    every_theta = only_in("gibbs", "slice", reason="No effect: this picture covers every θ.")
    every_sample = only_in("gibbs", reason="No effect: this is a mean over all samples.")
    fixed = only_in("gibbs", "slice", "rates", reason="Fixed for this picture.")

    def no_guide() -> str:
        return no_draws() or ("Guided draws need a Gaussian π₀." if model.prior == "box" else "")

    def samples() -> dict[int, str]:
        pairs = enumerate(zip(model.recipe.x, model.recipe.y, strict=True))
        return {row: f"x = {short(x)}, y = {short(y)}" for row, (x, y) in pairs}

    samplers = {"prior": "π₀", "guided": "guided"}
    priors = {"gaussian": "Gaussian", "box": "box"}
    return [
        FixedOnCritical(model, "example", EXAMPLE_TITLES, unavailable=fixed),
        Field(model, "beta", BETA_STOPS),
        Field(model, "theta", lambda: _theta_stops(*model.recipe.span), unavailable=every_theta),
        Field(model, "sample", samples, kind="select", unavailable=every_sample),
        Field(model, "draws", [2**k for k in range(MOST_DRAWS.bit_length())], unavailable=no_draws),
        SamplerField(model, "sampler", samplers, kind="segments", unavailable=no_guide),
        FixedOnCritical(model, "prior", priors, kind="segments", unavailable=fixed),
        Field(model, "seed", range(21), unavailable=no_draws),
    ]


@cache
def _theta_stops(low: float, high: float) -> list[float]:
    step = 0.01 if high - low < 3 else 0.05
    return (np.arange(low, high + step / 2, step).round(2) + 0.0).tolist()
