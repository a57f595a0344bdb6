"""Turning what users pass into numbers, or into an error that names the cause."""

import math
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


def number(
    argument: str, value: Any, low: float, high: float = math.inf, ends: str = "[)"
) -> float:
    """Return `value` as a float in the interval from `low` to `high`, whose brackets are `ends`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):  # an integer that no float can hold
            value = float(value)
            above = value >= low if ends[0] == "[" else value > low
            below = value <= high if ends[1] == "]" else value < high
            if above and below:
                return value
    interval = f"{ends[0]}{low:g}, {high:g}{ends[1]}".replace("inf", "∞")
    raise InputError(argument, f"must be a number in {interval}, not {value!r}")


def whole_number(argument: str, value: Any, low: int, high: float = math.inf) -> int:
    """Return `value` as an int from `low` to `high` inclusive."""
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    raise InputError(argument, f"must be a whole number {span}, not {value!r}")


def flag(argument: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(argument, f"must be True or False, not {value!r}")
    return bool(value)


def finite_array(argument: str, values: Any) -> Array:
    """Return a read-only float copy of `values`, so later edits cannot falsify a result."""
    try:
        raw = np.asarray(values)
        if raw.dtype.kind in "cmM":
            raise TypeError(f"it holds {raw.dtype} values")
        if np.ma.is_masked(values):
            raise TypeError("it has masked entries")
        array = np.array(raw, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as cause:
        raise InputError(argument, f"must be a dense array of real numbers ({cause})") from cause
    flat = array.ravel()
    with np.errstate(over="ignore", invalid="ignore"):
        overflows = not math.isfinite(np.einsum("i,i", flat, flat))  # BLAS would wake its threads
    if overflows:
        worst = int(np.abs(flat).argmax())  # argmax ranks NaN first
        place = [int(i) for i in np.unravel_index(worst, array.shape)]
        found = "NaN" if math.isnan(flat[worst]) else f"{flat[worst]:g}"
        raise InputError(
            argument, f"must be finite and below 1e150 in size, but has {found} at index {place}"
        )
    array.flags.writeable = False
    return array
