"""The solver beside other libraries. Every peer's model is judged by its worst-case loss."""

import math
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np

import wdro_explorer as wx
from wdro_explorer.problem.checks import Array

from . import peers
from .measuring import timed
from .solver_cases import EXACT, SIZES, Row, balls, relative_gap, sample

warnings.simplefilter("ignore")  # the peers warn at the loose tolerances that are tried first


class Race(NamedTuple):
    """`excess` is how much worse our model is than the peer's, relatively."""

    seconds: float
    speedup: float
    gap: float
    excess: float


def fit_rows() -> Iterator[Row]:
    for n, d in SIZES:
        yield _against_dro(n, d, _solve, peers.dro)


def worst_case_rows() -> Iterator[Row]:
    yield _against_dro(2000, 20, _solve_with_worst_case, peers.dro_with_worst_case)


def l1_rows() -> Iterator[Row]:
    for loss, rivals in peers.L1_PEERS.items():
        for correlation in (0.0, 0.9):
            X, y = sample(loss, 10_000, 50, correlation)
            for eps in (0.05, 0.002):
                solve = partial(_solve, X, y, loss=loss, eps=eps, p=math.inf)
                fit = solve()
                times = {name: _time_to_match(peer, X, y, fit) for name, peer in rivals.items()}
                best, ours = min(times, key=times.__getitem__), timed(solve)[0]
                theirs = f"{1e3 * times[best]:.1f}", f"{times[best] / ours:.1f}×"
                gap = f"{relative_gap(fit):.0e}"
                yield loss, correlation, eps, f"{1e3 * ours:.1f}", best, *theirs, gap


def _solve(X: Array, y: Array, **ball: Any) -> wx.Fit:
    return wx.solve(wx.Problem(X, y, **ball))


def _solve_with_worst_case(X: Array, y: Array, **ball: Any) -> wx.Fit:
    fit = _solve(X, y, **ball)
    wx.worst_distribution(fit)  # raises unless it is certified
    return fit


def _against_dro(n: int, d: int, ours: Callable, theirs: Callable) -> Row:
    for warm_up in (ours, theirs):
        warm_up(*sample("svm", 50, 2), **next(balls("svm")))
    tried = {
        loss: [_race(ours, theirs, *sample(loss, n, d), ball) for ball in balls(loss)]
        for loss in EXACT
    }
    races = [race for each in tried.values() for race in each if race]
    groups = [*([race for race in each if race] for each in tried.values()), races]
    return (
        f"{n:,} × {d}",
        *(f"{geometric_mean(race.speedup for race in group):.1f}×" for group in groups),
        f"{min(race.speedup for race in races):.1f}×",
        f"{1e3 * geometric_mean(race.seconds for race in races):.1f}",
        f"{max(race.gap for race in races):.0e}",
        f"{max(race.excess for race in races):.0e}",
        sum(map(len, tried.values())) - len(races),
    )


def _race(ours: Callable, theirs: Callable, X: Array, y: Array, ball: dict) -> Race | None:
    """None if `dro` gives no answer."""
    try:
        their_seconds, model = timed(partial(theirs, X, y, **ball), budget=0.1)
    except peers.dro_module().WassersteinDROError:
        return None
    seconds, fit = timed(partial(ours, X, y, **ball), budget=0.1)
    excess = fit.value / wx.evaluate(fit.problem, *model).value - 1
    return Race(seconds, their_seconds / seconds, relative_gap(fit), excess)


def _time_to_match(peer: Callable, X: Array, y: Array, fit: wx.Fit) -> float:
    """The peer's time at the loosest tolerance that comes within 1e-6 of the optimum."""
    for tol in 10.0 ** -np.arange(1, 9):
        run = partial(peer, X, y, fit.problem.eps, tol)
        if wx.evaluate(fit.problem, *run()).value <= fit.value * (1 + 1e-6):
            return timed(run)[0]
    return math.inf
