"""Solving under a squared cost: certified for a convex loss, the best found for any other."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from scipy.optimize import minimize_scalar

from ...problem.checks import Array
from ...problem.cost import p_norm
from ...problem.errors import CertificationError, InputError
from ...problem.fit import Fit
from ...problem.losses import LipschitzLoss
from ...problem.path import RadiusPath
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback
from .certificate import lower_bound
from .frame import Frame
from .newton import STAGES, descend, exact_value
from .risk import balanced_replies, evaluate

TOLERANCE = 1e-6
RANDOM_STARTS = 10
WARMTHS = (0.05, 0.03, 0.017)
"""The best bound lies between too warm and too cold, so later descents try other stages."""


def solve(problem: Problem, solver: str, progress: ProgressCallback | None) -> Fit:
    if problem.eps == 0 and isinstance(problem.loss, LipschitzLoss):
        from .. import linear  # with no budget the cost's exponent makes no difference

        fit = linear.solve(problem.replace(power=1), solver, progress)
        return replace(fit, problem=problem, lam=math.inf)
    if solver != "auto":
        raise InputError(
            "solver", f"must be 'auto': {problem.loss.name} loss with power=2 has no conic form"
        )
    report = progress or (lambda _: None)
    if problem.loss.convex and problem.eps > 0:
        return _certified(Frame(problem), report)
    return _best_found(problem, report)


def solve_path(
    problem: Problem, radii: Array, solver: str, progress: ProgressCallback | None
) -> RadiusPath[Fit]:
    fits: list[Fit] = []

    def report(_: object = None) -> None:
        if progress:
            progress(Progress(len(fits), len(radii)))

    for eps in radii:
        fits.append(solve(problem.replace(eps=eps), solver, None))
        report()
    return RadiusPath(radii, tuple(fits), _critical_radius(problem, fits, report))


def _certified(frame: Frame, report: ProgressCallback) -> Fit:
    flat = _constant_model(frame)
    floor = float(frame.loss.value(frame.arguments(flat)).mean()) / 100
    bound, gap = 0.0, math.inf
    descents = (enumerate(descend(frame, *_start_at(frame, flat), warmth)) for warmth in WARMTHS)
    for stage, (softened, iterate) in chain.from_iterable(descents):
        for maxima, shares in ((iterate.maxima, iterate.shares), softened.foreseen(iterate)):
            bound = max(bound, lower_bound(frame, maxima, shares))
        gap, allowed = exact_value(frame, iterate) - bound, TOLERANCE * max(bound, floor)
        report(Progress(stage + 1, STAGES, gap))
        if gap <= allowed / 4 or stage == STAGES - 1:
            for vector in _sparsest_first(iterate.vector):
                fit = _fit_at(frame, vector)
                if fit.value - bound <= allowed:
                    return replace(fit, lower_bound=min(bound, fit.value), solver="newton")
    raise CertificationError(
        f"the optimum could not be certified: a gap of {gap:.3g} stayed open above the lower bound "
        f"{bound:.9g}. Centre and rescale the features, or take eps further from 0"
    )


def _sparsest_first(vector: Array) -> Iterator[Array]:
    """The softened minimiser is never exactly at 0 or on a corner, so first try it there."""
    w, rest = vector[:-2], vector[-2:]
    yield np.zeros_like(vector)
    yield np.append(np.zeros_like(w), rest)
    sizes, largest = np.abs(w), np.abs(w).max()
    sizes[sizes < 1e-6 * largest] = 0.0
    sizes[sizes > (1 - 1e-6) * largest] = largest
    yield np.append(np.copysign(sizes, w) + 0.0, rest)
    yield vector


def _best_found(problem: Problem, report: ProgressCallback) -> Fit:
    """Descend part of the way from several starts, and all the way from the best of them."""
    exact = Frame(problem)
    vanishing = 1e-16 * (float(exact.features.var(axis=0).max()) or 1.0)
    frame = exact if problem.eps else Frame(problem.replace(eps=vanishing))
    starts, found = list(_starts(frame)), []
    for start in starts:
        *_, (_, iterate) = islice(descend(frame, *_start_at(frame, start), warmth=5e-3), 3)
        found.append(_start_at(frame, iterate.vector))
        report(Progress(len(found), len(starts)))
    best = min(found, key=lambda candidate: candidate[1])
    *_, (_, iterate) = islice(descend(frame, *best, warmth=1e-4), 8)
    fits = (_fit_at(exact, vector) for vector in _sparsest_first(iterate.vector))
    return replace(min(fits, key=lambda fit: fit.value), solver="best found")


def _starts(frame: Frame) -> Iterator[Array]:
    """The constant model, least squares, and least squares on a few rows, which skips outliers."""
    yield _constant_model(frame)
    n, size = frame.design.shape
    wanted = np.ones(n) if frame.loss.classifies else frame.offsets
    random = np.random.default_rng(0)
    subsets = [random.permutation(n)[: size + 1] for _ in range(RANDOM_STARTS)]
    for rows in [np.arange(n), *([] if frame.loss.convex else subsets)]:
        yield np.append(np.linalg.lstsq(frame.design[rows], wanted[rows])[0], 0.0)


def _start_at(frame: Frame, vector: Array) -> tuple[Array, float]:
    """This model with a λ safely above its best one, and its worst-case loss."""
    _, reply = balanced_replies(frame, vector)
    scale = reply.value or 1.0
    return np.append(vector[:-1], max(1.5 * reply.lam, 0.05 * scale / frame.eps)), scale


def _constant_model(frame: Frame) -> Array:
    """θ = 0 with the intercept that has the least empirical loss."""
    vector = np.zeros(frame.problem.d + 2)
    if frame.problem.fit_intercept:
        span = 30 + float(np.abs(frame.offsets).max())
        vector[-2] = minimize_scalar(
            lambda b: frame.loss.value(b * frame.signs - frame.offsets).mean(),
            bounds=(-span, span),
            options={"xatol": 1e-10},
        ).x
    return vector


def _fit_at(frame: Frame, vector: Array) -> Fit:
    theta, intercept, _ = frame.unpack(vector)
    return evaluate(frame.problem, theta, intercept)


def _critical_radius(problem: Problem, fits: list[Fit], report: ProgressCallback) -> float | None:
    """In closed form where labels stay. Where they flip, by bisection to 1%."""
    frame = Frame(problem)
    if frame.target_growth or not problem.loss.convex:
        return None
    if problem.kappa == math.inf:
        slopes = problem.loss.slope(frame.arguments(_constant_model(frame)))
        tilt = float(p_norm(slopes @ frame.design[:, :-1] / problem.n, problem.p))
        return tilt**2 / float(np.mean(slopes**2)) if tilt else 0.0
    low = max((fit.problem.eps for fit in fits if fit.theta.any()), default=0.0)
    # Half of κ buys labels that are pure noise.
    high = min([problem.kappa / 2, *(fit.problem.eps for fit in fits if not fit.theta.any())])
    while high > max(1.01 * low, 1e-9 * problem.kappa):
        middle = math.sqrt(low * high) if low else high / 8
        if solve(problem.replace(eps=middle), "auto", report).theta.any():
            low = middle
        else:
            high = middle
    return high
