"""One stall's order along ε, with and without bounds on its demand."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..methods.solving import solve, solve_path
from ..problem.decisions import Newsvendor, NewsvendorFit
from ..problem.path import RadiusPath
from ..problem.progress import ProgressCallback
from ..studies.decisions import WorstScenarios, demand_sample, worst_scenarios

if TYPE_CHECKING:
    from .decisions import DecisionsModel

DAYS = 41
"""A prime, so that the best quantile is one day's demand and not a tie between two."""
RADII = np.arange(0.0, 61, 2)


class Stall(NamedTuple):
    path: RadiusPath[NewsvendorFit]
    fit: NewsvendorFit


class NewsvendorScene(NamedTuple):
    """`worst` belongs to `shown`, which is the fit of one of the two stalls."""

    bounded: Stall
    unbounded: Stall
    shown: NewsvendorFit
    worst: WorstScenarios


def scene(model: "DecisionsModel") -> Callable[[ProgressCallback], NewsvendorScene]:
    eps, ceiling, is_bounded = model.demand_eps, model.ceiling, model.bounded
    costs = model.overage, model.underage
    base = model.derive("newsvendor", lambda: Newsvendor(demand_sample(DAYS)))

    def compute(progress: ProgressCallback) -> NewsvendorScene:
        def trace(most: float | None, overage: float, underage: float) -> RadiusPath[NewsvendorFit]:
            support = None if most is None else (0, most)
            problem = base.replace(overage=overage, underage=underage, support=support)
            return solve_path(problem, RADII, progress=progress)

        paths = (
            model.derive("bounded orders", trace, ceiling, *costs),
            model.derive("unbounded orders", trace, None, *costs),
        )
        bounded, unbounded = (
            Stall(path, solve(path[0].problem.replace(eps=eps))) for path in paths
        )
        shown = bounded.fit if is_bounded else unbounded.fit
        return NewsvendorScene(bounded, unbounded, shown, worst_scenarios(shown))

    return compute
