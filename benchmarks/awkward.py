"""Solve the problems of `awkward_cases`, and attack each answer from both sides.

python -m benchmarks.awkward [--count 300] [--first-seed 0]
"""

import argparse
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

import wdro_explorer as wx

from . import awkward_cases as cases
from .hard_cases_check import baseline, worst_case_loss
from .measuring import print_table

FAMILIES = {
    "logistic, power=2": cases.squared_problem,
    "walled svm and lad": cases.walled_problem,
    "Portfolio": cases.portfolio_problem,
    "Newsvendor": cases.newsvendor_problem,
}


def faults(problem: Any) -> list[str]:
    """Every promise that the problem's fit breaks. Its worst case shows that `value` is reached."""
    fit = wx.solve(problem)
    wx.worst_distribution(fit)
    tolerance = 1e-6 * abs(fit.value) + 1e-8 * _size_of_loss(problem)
    promises = {
        "an attack beats value": problem.eps == 0 or attack(fit) <= fit.value + tolerance,
        "a rival beats the lower bound": min(rival_values(fit)) >= fit.lower_bound - tolerance,
    }
    return [fault for fault, kept in promises.items() if not kept]


def attack(fit: Any) -> float:
    """A ceiling on the loss of every distribution in the ball whose atoms lie on some paths.

    It is λε + mean max(loss − λ·cost), by brute force, so it is at most `value` if that is right.
    """
    problem, rows = fit.problem, np.arange(fit.problem.n)
    slope = np.ones(1) if problem.d == 1 else fit.theta
    ways = [problem.cost.steepest_direction(slope), slope, np.sign(slope)]
    lengths = np.geomspace(1e-4, 1e4, 60) * (np.ptp(problem.X) or problem.eps)
    labels = [problem.targets]
    if problem.cost.kappa < math.inf and problem.loss.classifies:
        labels.append(-problem.targets)
    best = np.full(problem.n, -np.inf)
    for way, length, targets in itertools.product(ways, [0, *lengths, *-lengths], labels):
        points = problem.X + length * way / (np.abs(way).max() or 1.0)
        if problem.support is not None:
            points = np.clip(points, problem.support.lower, problem.support.upper)
        costs = problem.transport_costs(points, targets, rows)
        best = np.maximum(best, fit.losses(points, targets) - fit.lam * costs)
    return fit.lam * problem.eps + float(best.mean())


def rival_values(fit: Any) -> Iterator[float]:
    """The worst cases of the decisions that are best at other radii, and of one close by."""
    problem, nudge = fit.problem, 1 + 1e-3 * np.random.default_rng(0).normal(size=fit.theta.shape)
    near = fit.theta * nudge
    near /= near.sum() if isinstance(problem, wx.Portfolio) else 1.0
    yield wx.evaluate(problem, near, getattr(fit, "intercept", 0.0)).value
    other = wx.solve(problem.replace(eps=0.9 * problem.eps))
    yield wx.evaluate(problem, other.theta, getattr(other, "intercept", 0.0)).value


def satisficing_faults(problem: wx.Problem, slack: float) -> list[str]:
    """The line must clear the model's worst case at every radius, and no flatter one may."""
    found = wx.satisfice(problem, slack=slack)
    touch = found.radius if 0 < found.radius < math.inf else 1.0
    radii = np.geomspace(1e-3, 1e3, 13) * touch
    line = (found.target + found.fragility * radii) * (1 + 1e-6) + 1e-8 * baseline(problem)
    losses = [worst_case_loss(problem.replace(eps=e), found.theta, found.intercept) for e in radii]
    height = max(found.target + found.fragility * touch, baseline(problem) / 100)
    promises = {
        "the promise is broken": (losses <= line).all(),
        "the proof is loose": found.fragility <= found.lower_bound + 1e-5 * height / touch,
    }
    return [fault for fault, kept in promises.items() if not kept]


def _size_of_loss(problem: Any) -> float:
    if isinstance(problem, wx.Problem):
        return 1.0 if problem.loss.classifies else float(np.abs(problem.targets).mean())
    return problem.typical_slope * float(np.abs(problem.X).mean())


def _row(name: str, check: Any, seeds: range) -> list[object]:
    tally = Counter[str]()
    for seed in seeds:
        try:
            found = check(seed)
            tally["wrong" if found else "right"] += 1
        except wx.CertificationError as error:
            found, tally["refused"] = [str(error)], tally["refused"] + 1
        if found:
            print(name, seed, *found, flush=True)
    return [name, tally["right"], tally["refused"], tally["wrong"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    checks = {name: lambda seed, make=make: faults(make(seed)) for name, make in FAMILIES.items()}
    checks["satisfice"] = lambda seed: satisficing_faults(*cases.satisficing_problem(seed))
    rows = [_row(name, check, seeds) for name, check in checks.items()]
    print_table(["Family", "Right", "Refused", "Wrong"], rows)
    raise SystemExit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main()
