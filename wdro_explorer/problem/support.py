"""The region that the adversary's atoms must stay inside."""

from typing import Any

from .checks import Array


def make_support(support: Any, X: Array) -> Any:
    return support
