"""What each picture of the Smoothing view shows.

The examples are the same for every user, so whatever is slow is computed once for the process.
"""

import dataclasses
import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple, TypeVar

import numpy as np

from ..methods.smoothing.objective import Evaluation
from ..methods.squared_cost.frame import Point
from ..problem.checks import Array
from ..problem.progress import Progress, ProgressCallback
from ..studies import laboratory as lab
from ..studies.laboratory.critical import follow_critical_point, least_over_lam

SMALLEST_BETA, LARGEST_BETA = 1e-12, 0.3
RATE_BETAS = (LARGEST_BETA, 0.1, 0.03, *(10.0**-k for k in range(2, 13)))
FINEST_GRAPH_BETA = 1e-6
"""Below it the two graphs are closer together than the positions at which they are compared."""
NON_CONVEX = "two_lines"
PROFILE_BETAS = (0.0, 0.03, 0.1, LARGEST_BETA)
TRACK_BETAS = (*np.geomspace(1e-4, 1e-3, 3), *np.geomspace(2e-3, LARGEST_BETA, 20))

Result = TypeVar("Result")


class Choice(NamedTuple):
    """The settings at one moment."""

    example: str
    prior: str
    beta: float
    theta: float
    sample: int
    draws: int
    sampler: str
    seed: int


class Readings(NamedTuple):
    """The three objectives at the chosen θ and the example's λ, and any kink of F there."""

    lam: float
    exact: Evaluation
    smoothed: Evaluation
    sampled: Evaluation
    kink: lab.Kink | None


class GibbsScene(NamedTuple):
    """`widest` is the measure at the largest β, whose extent frames all the others."""

    choice: Choice
    readings: Readings
    gibbs: lab.Gibbs
    widest: lab.Gibbs

    @property
    def origin(self) -> float:
        return lab.EXAMPLES[self.choice.example].x[self.choice.sample]

    def features(self, offsets: Array) -> Array:
        """Where the sample's feature lands. Offsets run in the direction that raises the score."""
        return self.origin + (-offsets if self.choice.theta < 0 else offsets)


class SliceScene(NamedTuple):
    choice: Choice
    readings: Readings
    cut: lab.Slice


class RatesScene(NamedTuple):
    """`now` holds the chosen β alone. Graph distances that are too small to measure are NaN."""

    choice: Choice
    sweep: lab.Convergence
    now: lab.Convergence


class CriticalScene(NamedTuple):
    """Each of `tracks` starts at a critical point of F and follows it as β grows.

    `profiles` holds, by β, the objective at `thetas` with the best λ for each.
    """

    choice: Choice
    thetas: Array
    profiles: dict[float, Array]
    tracks: list[list[lab.CriticalPoint]]
    now: list[lab.CriticalPoint]

    @property
    def distances(self) -> list[float]:
        """From each critical point of F^β to its limit in (θ, λ), good to about 10⁻⁹."""
        pairs = zip(self.now, (track[0] for track in self.tracks), strict=True)
        return [math.hypot(now.theta - end.theta, now.lam - end.lam) for now, end in pairs]


Scene = GibbsScene | SliceScene | RatesScene | CriticalScene

_example = cache(lab.load_example)


def gibbs_scene(choice: Choice, progress: ProgressCallback) -> GibbsScene:
    objective = _example(choice.example, choice.prior).objective
    measure = partial(lab.gibbs_measure, objective, _point(choice), choice.sample)
    gibbs = measure(choice.beta, choice.draws, sampler=choice.sampler, seed=choice.seed)
    return GibbsScene(choice, _readings(choice), gibbs, measure(LARGEST_BETA, 1))


def slice_scene(choice: Choice, progress: ProgressCallback) -> SliceScene:
    cut = _cut(choice.example, choice.prior, choice.beta, choice.draws, choice.sampler, choice.seed)
    return SliceScene(choice, _readings(choice), cut)


def rates_scene(choice: Choice, progress: ProgressCallback) -> RatesScene:
    measure = partial(_distances, choice.example, choice.prior)
    parts, now = _each(measure, RATE_BETAS, progress), measure(choice.beta)
    constant = max(part.constant for part in (*parts, now))
    sweep = lab.Convergence(
        betas=np.array(RATE_BETAS),
        value_error=np.concatenate([part.value_error for part in parts]),
        graph_distance=np.concatenate([part.graph_distance for part in parts]),
        constant=constant,
        smoothness=now.smoothness,
    )
    return RatesScene(choice, sweep, dataclasses.replace(now, constant=constant))


def critical_scene(choice: Choice, progress: ProgressCallback) -> CriticalScene:
    profiles = dict(zip(PROFILE_BETAS, _each(_profile, PROFILE_BETAS, progress), strict=True))
    return CriticalScene(choice, _thetas(), profiles, _tracks(), _on_tracks(choice.beta))


SCENES: dict[str, Callable[[Choice, ProgressCallback], Scene]] = {
    "gibbs": gibbs_scene,
    "slice": slice_scene,
    "rates": rates_scene,
    "critical": critical_scene,
}


def _point(choice: Choice) -> Point:
    return Point(np.array([choice.theta]), 0.0, lab.EXAMPLES[choice.example].lam)


def _readings(choice: Choice) -> Readings:
    example, point = _example(choice.example, choice.prior), _point(choice)
    objective, beta = example.objective, choice.beta
    return Readings(
        point.lam,
        objective.exact(point),
        objective.smoothed(point, beta),
        objective.sampled(point, beta, choice.draws, sampler=choice.sampler, seed=choice.seed),
        next((k for k in example.line.kinks if abs(k.position - choice.theta) < 1e-9), None),
    )


@lru_cache(maxsize=256)
def _cut(example: str, prior: str, beta: float, draws: int, sampler: str, seed: int) -> lab.Slice:
    line = _example(example, prior).line
    return lab.objective_slice(line, beta, draws, sampler=sampler, seed=seed)


@lru_cache(maxsize=1024)
def _distances(example: str, prior: str, beta: float) -> lab.Convergence:
    found = lab.convergence_in_beta(_example(example, prior).line, [beta])
    if beta < FINEST_GRAPH_BETA:
        return dataclasses.replace(found, graph_distance=np.array([np.nan]))
    return found


def _thetas() -> Array:
    return np.linspace(*lab.EXAMPLES[NON_CONVEX].span, 61)


@cache
def _profile(beta: float) -> Array:
    return least_over_lam(_example(NON_CONVEX, "gaussian").objective, _thetas(), beta)


@cache
def _tracks() -> list[list[lab.CriticalPoint]]:
    example = _example(NON_CONVEX, "gaussian")
    ends = lab.critical_points(example.objective, example.line.span, [0.0])
    tracks = [[follow_critical_point(example.objective, end, 0.0)] for end in ends]
    for track in tracks:
        for beta in TRACK_BETAS:
            track.append(follow_critical_point(example.objective, track[-1], float(beta)))
    return tracks


@lru_cache(maxsize=256)
def _on_tracks(beta: float) -> list[lab.CriticalPoint]:
    objective = _example(NON_CONVEX, "gaussian").objective
    starts = (min(track, key=lambda point: abs(point.beta - beta)) for track in _tracks())
    return [follow_critical_point(objective, start, beta) for start in starts]


def _each(
    compute: Callable[[float], Result], betas: Sequence[float], progress: ProgressCallback
) -> list[Result]:
    results = []
    for done, beta in enumerate(betas):
        progress(Progress(done, len(betas)))
        results.append(compute(beta))
    return results
