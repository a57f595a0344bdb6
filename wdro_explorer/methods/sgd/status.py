"""Telling a run that has gone wrong from one that is converging, or has converged.

Faults are found without the optimum. A method that promises to reach it is also held to that.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ...problem.checks import Array
from ...problem.errors import CertificationError
from ..smoothing.feasible import flat_risk
from ..smoothing.pointwise import costs_to
from .history import Checkpoint
from .stepper import Stepper

LEAST_STEPS = 30
"""Early iterates may touch any limit and come back."""
NEAR = 0.02
PROMISED_GAP = 1e-3


class State(StrEnum):
    HEALTHY = "healthy"
    NOT_CONVERGED = "not converged"
    DIVERGED = "diverged"
    SAMPLING_FLOOR = "sampling floor"
    LAM_AT_UPPER_LIMIT = "λ at its upper limit"
    LAM_AT_LOWER_LIMIT = "λ at its lower limit"


@dataclass(frozen=True)
class Status:
    """`cause` is a sentence. A healthy run has no known fault; `cause` says what more is known."""

    state: State
    cause: str

    @property
    def ok(self) -> bool:
        return self.state is State.HEALTHY


def diagnose(stepper: Stepper, checkpoints: list[Checkpoint], answers: Array) -> Status:
    """The first fault found in any seed."""
    if stepper.overflowed.any():
        return Status(State.DIVERGED, "A step was not finite: check the loss and its slope.")
    if stepper.k >= LEAST_STEPS:
        recent = np.array([entry.iterate for entry in checkpoints[-12:]])
        fault = (
            _sampling_floor(stepper)
            or _divergence(stepper, checkpoints[0], answers, recent)
            or _stuck_lam(stepper, recent)
        )
        if fault:
            return fault
    if stepper.preconditioner:
        return _convergence(stepper, answers)
    return Status(State.HEALTHY, "No divergence, and λ is free to move. `gap` tells what is left.")


def _convergence(stepper: Stepper, answers: Array) -> Status:
    try:
        best = stepper.objective.optimum
    except CertificationError as error:
        return Status(State.NOT_CONVERGED, f"Convergence is unproven, because {error}.")
    value = float(stepper.objective.exact_values(answers).max())
    name = "the optimum" if best.certified else "the best point found"
    comparison = f"After {stepper.k:,} steps F is {value:.6g}, and {name} has {best.value:.6g}."
    rounding = 1e-14 * flat_risk(stepper.space)
    if value - best.value <= PROMISED_GAP * best.value + rounding:
        return Status(State.HEALTHY, comparison)
    return Status(State.NOT_CONVERGED, f"{comparison} Take more steps, or use `solve`.")


def _sampling_floor(stepper: Stepper) -> Status | None:
    space = stepper.space
    if stepper.settings.sampler == "prior" and (nearest := _nearest_draw_cost(stepper)) > space.eps:
        return Status(
            State.SAMPLING_FLOOR,
            f"Reaching the nearest of {stepper.m} draws costs {nearest:.3g} on average, more than "
            f"the budget {space.eps:.3g}, so λ can only rise to its limit. Use the guided sampler.",
        )
    return None


def _stuck_lam(stepper: Stepper, recent: Array) -> Status | None:
    if stepper.preconditioner:  # it has no limits that could bind at the optimum
        return None
    space, lam = stepper.space, recent[..., -1]
    feasible, beta = stepper.objective.feasible, stepper.settings.beta_at(stepper.k)
    if _mostly(lam > (1 - NEAR) * feasible.lam_max):
        jitter = space.dimension * beta / (2 * feasible.lam_max)
        cause = (
            f"at β = {beta:.3g} the smoothed adversary's random spread alone costs about "
            f"{jitter:.3g} of the budget {space.eps:.3g}. Lower β."
            if jitter > space.eps / 2
            else "a large step threw it there, or the draws cost too much to reach, and it falls "
            "by at most αε a step. Change the step size or take more draws."
        )
        return Status(State.LAM_AT_UPPER_LIMIT, f"λ is stuck at {feasible.lam_max:.3g}: {cause}")
    if _mostly(lam < (1 + NEAR) * feasible.least_lam((recent[..., :-2] ** 2).sum(axis=-1))):
        return Status(
            State.LAM_AT_LOWER_LIMIT,
            "λ is stuck on the lower edge of the feasible set, because the adversary cannot spend "
            "the budget: its draws do not reach far enough, or ε is so large that θ = 0 is best.",
        )
    return None


def _divergence(
    stepper: Stepper, first: Checkpoint, answers: Array, recent: Array
) -> Status | None:
    values = stepper.objective.exact_values(np.vstack([first.answer[:1], answers]))
    advice = f"Lower the step size from {stepper.settings.step_size:.3g}."
    if not (values[1:] <= 2 * values[0]).all():
        return Status(
            State.DIVERGED, f"F rose from {values[0]:.3g} to {values[1:].max():.3g}. {advice}"
        )
    if not stepper.preconditioner:
        norms = np.linalg.norm(recent[..., :-2], axis=-1)
        if _mostly(norms > (1 - NEAR) * stepper.objective.feasible.radius):
            return Status(State.DIVERGED, f"θ is pressed against the edge of Θ. {advice}")
        swings = np.abs(np.diff(recent[..., -1], axis=0))
        if _mostly(swings > stepper.objective.feasible.lam_max / 5):
            return Status(State.DIVERGED, f"λ is thrown back and forth across its range. {advice}")
    return None


def _mostly(at_limit: NDArray[np.bool_]) -> bool:
    """Whether some seed was at the limit at more than half of the recent checkpoints."""
    return bool((at_limit.mean(axis=0) > 0.5).any())


def _nearest_draw_cost(stepper: Stepper) -> float:
    """Measured on up to 100 samples, with a generator that is not the run's."""
    space, n = stepper.space, stepper.space.problem.n
    draws = stepper.kept_draws or space.draw([np.random.default_rng(0)] * 4, stepper.m)
    count = min(n, 100, max(1, 2**22 // draws.points.size))
    rows = np.linspace(0, n - 1, count).astype(int)[None]
    return float(costs_to(space, rows, draws).min(axis=-1).mean(axis=1).max())
