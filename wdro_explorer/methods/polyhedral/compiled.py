"""Compiled programmes, kept between solves for as long as their data lives.

A solve takes its programme off the shelf and puts it back afterwards. So no two threads ever hold
the same one, and none waits: a thread that finds the place empty compiles its own. Each change to
the shelf is one atomic dictionary operation, which the garbage collector may also safely make.
"""

import weakref
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import numpy as np

from ...problem.checks import Array
from .pieces import Pieces
from .programme import Layout, Programme

CAPACITY = 32

_shelf: dict[Hashable, tuple[Programme, weakref.ref[Array]]] = {}


@contextmanager
def borrowed(data: Array, pieces: Pieces, layout: Layout) -> Iterator[Programme]:
    """The programme for `pieces`, which were posed from the problem's own array `data`."""
    key = (id(data), *_structure(pieces, layout))
    entry = _shelf.pop(key, None)
    if entry is None:
        entry = Programme(pieces, layout), weakref.ref(data, lambda _: _shelf.pop(key, None))
    yield entry[0]
    _shelf[key] = entry
    for stale in list(_shelf.copy())[:-CAPACITY]:
        _shelf.pop(stale, None)


def _structure(pieces: Pieces, layout: Layout) -> Iterator[Hashable]:
    """Everything that a programme holds as a constant."""
    constants = (
        *layout,
        pieces.X,
        pieces.offsets,
        pieces.offered,
        pieces.flips,
        pieces.slopes != 0,
        pieces.cost.metric.inverse_root,
    )
    yield from (np.asarray(constant).tobytes() for constant in constants)
    yield from (pieces.cost.q, pieces.w is None, pieces.t is None, pieces.on_simplex)
