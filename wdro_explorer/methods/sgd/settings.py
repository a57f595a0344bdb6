"""The choices that make up a stochastic gradient method, and the named methods."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from ...problem.checks import flag, number, whole_number
from ...problem.errors import InputError
from ..smoothing.objective import MOST_DRAWS, read_beta

AVERAGES = ("last", "steps", "tail")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Step k uses α₀/(k + 1)^step_decay and β₀/(k + 1)^beta_decay.

    Attributes:
        step_size: α₀. None chooses it from the size of the data.
        beta: β₀. None chooses it from the loss at θ = 0.
        sampler: "prior" draws from π₀, and "guided" around the inner maximisers.
        draws: m, or its first value if `tolerance` is set.
        redraw: Whether each step has new draws.
        tolerance: The sampling error b̄ of condition (14). If set, m doubles while the estimated
            error is above it, up to `most_draws`, and halves when the error is far below.
        batch: Samples in the first step. Batches above 1 go through shuffled epochs.
        batch_growth: The factor by which the batch grows each step, up to all the data or what
            memory allows.
        average: The answer is the "last" iterate, the mean weighted by the "steps" α, or a mean
            weighted towards the "tail". It never changes the iterates.
        precondition: Whether steps are scaled by the curvature seen in recent batches.
    """

    step_size: float | None = None
    step_decay: float = 0.5
    beta: float | None = None
    beta_decay: float = 1.0
    sampler: str = "prior"
    draws: int = 256
    redraw: bool = True
    tolerance: float | None = None
    most_draws: int = 4096
    batch: int = 1
    batch_growth: float = 1.0
    average: str = "steps"
    precondition: bool = False

    def __post_init__(self) -> None:
        for name in ("step_size", "tolerance"):
            if getattr(self, name) is not None:
                number(name, getattr(self, name), 0, ends="()")
        if self.beta is not None:
            read_beta(self.beta)
        for name in ("redraw", "precondition"):
            flag(name, getattr(self, name))
        whole_number("batch", self.batch, 1)
        number("batch_growth", self.batch_growth, 1, 2, "[]")
        number("step_decay", self.step_decay, 0, 1, "[]")
        number("beta_decay", self.beta_decay, 0, 4, "[]")
        whole_number("draws", self.draws, 1 if self.tolerance is None else 4, MOST_DRAWS)
        whole_number("most_draws", self.most_draws, 4, MOST_DRAWS)
        if self.average not in AVERAGES:
            raise InputError("average", f"must be one of {AVERAGES}, not {self.average!r}")
        if not self.redraw and (self.sampler == "guided" or self.tolerance is not None):
            raise InputError("redraw", "must be True with the guided sampler or a tolerance")
        if self.precondition and self.sampler != "guided":
            raise InputError("sampler", "must be 'guided' when precondition is True")

    def step_at(self, k: int) -> float:
        return (self.step_size or math.nan) / (k + 1) ** self.step_decay

    def batch_at(self, k: int) -> int:
        return round(self.batch * math.exp(min(k * math.log(self.batch_growth), 20)))

    def beta_at(self, k: int) -> float:
        """Kept above 10⁻¹² β₀, where rounding would take over the weights."""
        return (self.beta or math.nan) * max((k + 1) ** -self.beta_decay, 1e-12)


METHODS = {
    "auto": Settings(
        step_size=2.0,
        beta_decay=3.0,
        sampler="guided",
        draws=4,
        batch=256,
        batch_growth=1.07,
        average="tail",
        precondition=True,
    ),
    "fixed": Settings(step_decay=0.55, beta_decay=0.0, redraw=False),
    "vanishing": Settings(),
    "guided": Settings(sampler="guided", draws=8, batch=16, average="tail"),
}


def choose_settings(method: str, changes: dict[str, Any]) -> Settings:
    if not isinstance(method, str) or method not in METHODS:
        raise InputError("method", f"must be one of {[*METHODS]}, not {method!r}")
    names = [entry.name for entry in fields(Settings)]
    for name in changes.keys() - names:
        raise InputError(name, f"is not one of the settings: {', '.join(names)}")
    return replace(METHODS[method], **changes)
