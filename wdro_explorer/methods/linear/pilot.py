"""With many samples, a rough fit to a random few of them is a cheap place to start."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...problem.checks import Array
from .program import Program, Route

Method = TypeVar("Method", bound=Route)


def is_tall(program: Program) -> bool:
    """Whether a pilot fit repays its cost."""
    return program.design.n > max(5 * usual_band(program), 4000)


def pilot(program: Program, method: Callable[[Program], Method]) -> Method:
    design, size = program.design, 2 * usual_band(program)
    rows = np.sort(np.random.default_rng(0).choice(design.n, size, replace=False))
    columns, offset = design.columns.take(rows, axis=1), design.offset[rows]
    route = method(with_samples(program, columns, offset, np.ones(size)))
    next((gap for gap in route.steps() if gap < pilot_error(program)), None)
    return route


def usual_band(program: Program) -> int:
    """A fit to m samples misplaces about n√(d/m) of them all, so this m balances the two."""
    return int((program.design.n**2 * program.design.size) ** (1 / 3))


def pilot_error(program: Program) -> float:
    """About how much a fit to m samples loses on them all: d/m. Closing more gap would be waste."""
    return program.design.size / (2 * usual_band(program))


def with_samples(program: Program, columns: Array, offset: Array, counts: Array) -> Program:
    design = replace(program.design, columns=columns, offset=offset, weights=counts / counts.sum())
    return replace(program, design=design)
