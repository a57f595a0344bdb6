"""Settings as text: what a control shows, a link carries and a saved exploration stores."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import param

from ..problem.errors import InputError
from ..studies.dataset import Dataset
from .settings import Settings

OWN_DATA = "own"
"""Stands for a `Dataset` that has no bundled name to be found by."""


def to_text(value: Any) -> str:
    """Text that `from_text` reads back to exactly this value."""
    if isinstance(value, Dataset):
        return OWN_DATA
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if np.ndim(value) == 0:
        return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)
    return json.dumps(np.asarray(value).tolist(), separators=(",", ":"))


def from_text(model: Settings, name: str, text: str) -> Any:
    """The value that `text` stands for, going by the type of the parameter `name`."""
    parameter, word = model.param[name], text.strip().lower()
    if isinstance(parameter, param.Selector):
        return _choose(
            name, word, {to_text(option).lower(): option for option in parameter.objects}
        )
    if word == "none" and parameter.allow_None:
        return None
    if isinstance(parameter, param.String):
        return text
    if isinstance(parameter, param.Boolean):
        return _choose(name, word, {"true": True, "false": False})
    if isinstance(parameter, param.Integer):
        return _parse(name, text, int, "a whole number")
    if isinstance(parameter, param.Number):
        return read_number(name, text)
    return _parse(name, text, _list, "a list such as [1, 2]") if word[:1] == "[" else text


def read_number(name: str, text: str) -> float:
    plain = text.replace("∞", "inf").replace("−", "-")
    return _parse(name, plain, float, "a number such as 0.5")


def _list(text: str) -> Any:
    """NumPy cannot hold a very long whole number, so that is read as a float."""
    return json.loads(text, parse_int=lambda digits: (int if len(digits) < 19 else float)(digits))


def _parse(name: str, text: str, parser: Callable[[str], Any], wanted: str) -> Any:
    try:
        return parser(text)
    except (ValueError, RecursionError):
        raise InputError(name, f"must be {wanted}, not {text[:40]!r}") from None


def _choose(name: str, word: str, options: dict[str, Any]) -> Any:
    if word not in options:
        raise InputError(name, f"must be one of {', '.join(options)}, not {word[:40]!r}")
    return options[word]
