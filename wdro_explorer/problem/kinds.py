"""Refusing an argument of the wrong kind, such as a problem given where its fit is wanted."""

from types import UnionType
from typing import Any

from .errors import InputError


def require_kind(argument: str, value: Any, kind: type | UnionType, wanted: str = "") -> None:
    """`wanted` describes `kind` where its name would not help."""
    if not isinstance(value, kind):
        wanted = wanted or f"a wx.{getattr(kind, '__name__', kind)}"
        raise InputError(argument, f"must be {wanted}, not {type(value).__name__}")
