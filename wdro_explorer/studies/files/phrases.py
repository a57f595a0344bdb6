"""Quoting users' text in messages, which stay on one short line whatever that text is."""

from collections.abc import Iterable
from itertools import islice


def quoted(text: object) -> str:
    words = str(text)
    return repr(words if len(words) <= 40 else words[:39] + "…")


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items: text in quotes, numbers bare."""
    shown = [quoted(x) if isinstance(x, str) else str(x) for x in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")
