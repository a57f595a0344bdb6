"""The package's entry points."""

from functools import partial

import numpy as np

from ...problem.checks import Array
from ...problem.fit import Fit
from ...problem.path import RadiusPath
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback
from .critical import critical_radius
from .solver import Solver
from .threads import threads_for


def solve(problem: Problem, solver: str, progress: ProgressCallback | None) -> Fit:
    return Solver(problem, solver).solve(problem.eps, progress)


def solve_path(
    problem: Problem, radii: Array, solver: str, progress: ProgressCallback | None
) -> RadiusPath[Fit]:
    """Solve the radii in rising order, so that each starts from its neighbour's answer."""
    shared, rising = Solver(problem, solver), np.unique(radii).tolist()
    fits: dict[float, Fit] = {}

    def report(within: Progress) -> None:
        if progress:
            progress(Progress(len(fits), len(rising), within.gap))

    with threads_for(problem.n, problem.d):  # once, rather than at each radius
        for eps in rising:
            fits[eps] = shared.solve(eps, report if progress else None)
            report(Progress(1, 1, fits[eps].gap))
    return RadiusPath(
        radii, tuple(fits[eps] for eps in radii.tolist()), partial(critical_radius, problem)
    )
