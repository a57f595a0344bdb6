"""Small problems, each chosen so that one result of the paper is plain to see."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...methods.sgd import Run, sgd
from ...methods.smoothing.objective import Objective
from ...methods.squared_cost.frame import Point
from ...problem.checks import whole_number
from ...problem.errors import InputError
from ...problem.losses import find_loss
from ...problem.problem import Problem
from .slices import Line


@dataclass(frozen=True, eq=False, kw_only=True)
class Example:
    """An objective, with the point, the line through it and the sample that are worth a look."""

    description: str
    objective: Objective
    point: Point
    line: Line
    sample: int


class Recipe(NamedTuple):
    description: str
    x: list[float]
    y: list[float]
    settings: dict[str, Any]
    theta: float
    lam: float
    span: tuple[float, float]
    sample: int


EXAMPLES = {
    "kink": Recipe(
        "At θ = 1 one sample is fitted exactly and has two equally good moves, so F has a kink.",
        x=[1.0, 0.3, 1.8],
        y=[1.0, 3.0, 3.2],
        settings={"loss": "welsch", "eps": 0.1},
        theta=1.0,
        lam=0.2,
        span=(0.6, 1.5),
        sample=0,
    ),
    "flips": Recipe(
        "F has a kink wherever flipping a sample's label starts to pay.",
        x=[2.0, -1.0, 0.4, 0.5],
        y=[1, -1, 1, -1],
        settings={"loss": "logistic", "eps": 0.1, "kappa": 2.0, "power": 2},
        theta=0.8,
        lam=1.0,
        span=(0.0, 2.2),
        sample=0,
    ),
    "two_lines": Recipe(
        "Points from two lines give the Welsch loss two minima, which smoothing moves.",
        x=[1.0, 1.5, -1.2, 2.0, -1.7, 1.1, -1.6, 1.9],
        y=[2.1, 2.9, -2.5, 4.1, -3.3, -1.6, 2.5, -2.8],
        settings={"loss": "welsch", "eps": 0.05},
        theta=1.8,
        lam=2.0,
        span=(-3.0, 3.0),
        sample=0,
    ),
    "quadratic": Recipe(
        "With squared error the Gibbs measure is a Gaussian, and F^β has a closed form.",
        x=[1.0, -0.5, 1.6, -1.2, 0.3],
        y=[1.5, -0.1, 1.2, -1.7, 0.8],
        settings={"loss": "ols", "eps": 0.1},
        theta=0.8,
        lam=3.0,
        span=(0.0, 1.4),
        sample=0,
    ),
}

MOST_NUMBERS = 100_000_000
RACERS = ("fixed", "vanishing", "guided")


def load_example(name: str = "kink", prior: str = "gaussian") -> Example:
    """One of `EXAMPLES`, each with one feature and no intercept."""
    if not isinstance(name, str) or name not in EXAMPLES:
        raise InputError("name", f"must be one of {[*EXAMPLES]}, not {name!r}")
    recipe = EXAMPLES[name]
    problem = Problem(recipe.x, recipe.y, fit_intercept=False, **recipe.settings)
    objective = Objective(problem, prior=prior)
    point = Point(np.array([recipe.theta]), 0.0, recipe.lam)
    return Example(
        description=recipe.description,
        objective=objective,
        point=point,
        line=Line(objective, point, recipe.span),
        sample=recipe.sample,
    )


def dimension_problem(d: int, n: int = 100, seed: int = 0, **settings: Any) -> Problem:
    """Gaussian features and a noisy linear target of the same strength in every dimension d.

    Only the room for draws to miss in changes with d. `settings` go to `Problem`, and with
    `loss="logistic"` the labels are the targets' signs.
    """
    random = np.random.default_rng(whole_number("seed", seed, 0))
    d = whole_number("d", d, 1, 10_000)
    X = random.normal(size=(whole_number("n", n, 2, MOST_NUMBERS // d), d))
    y = X.sum(axis=1) / math.sqrt(d) + 0.5 * random.normal(size=n)
    defaults = {"loss": "ols", "eps": 0.25, "power": 2, "fit_intercept": False}
    chosen: dict[str, Any] = defaults | settings
    return Problem(X, y > 0 if find_loss(chosen["loss"]).classifies else y, **chosen)


def race_problem() -> Problem:
    """A one-feature `ols` problem on which, by default, fixed β stalls and vanishing β does not."""
    return dimension_problem(1)


def race(
    problem: Problem | Objective, seeds: Iterable[int] = range(5), start: Any = None, **changes: Any
) -> dict[str, Run]:
    """Runs of "fixed", "vanishing" and "guided" at step 0, which share one reference optimum."""
    objective = problem if isinstance(problem, Objective) else Objective(problem)
    runs = {}
    for method in RACERS:
        runs[method] = sgd(objective, method, seed=seeds, steps=0, start=start, **changes)
        seeds = runs[method].seeds  # an iterator can be read only once
    return runs
