"""Moving, adding, relabelling and deleting samples by hand, with undo."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from ..problem.checks import Array
from ..problem.errors import InputError
from ..studies.dataset import Dataset
from .robust import RobustModel

MAX_EDITED_CELLS = 100_000
UNDO_DEPTH = 100
EDITED = " (edited)"


def is_edited(data: Dataset) -> bool:
    return data.name.endswith(EDITED)


class Editor:
    """Each edit gives the model a new `Dataset`. Choosing other data forgets the history."""

    def __init__(self, model: RobustModel) -> None:
        self.model = model
        self._history: deque[dict[str, Any]] = deque(maxlen=UNDO_DEPTH)
        self._original = self._latest = model.dataset

    @property
    def original(self) -> Dataset:
        """The data as it was before any edit."""
        self._follow_model()
        return self._original

    @property
    def can_undo(self) -> bool:
        self._follow_model()
        return bool(self._history)

    def move(self, row: int, features: Array, target: Any = None, continued: bool = False) -> None:
        """A `continued` move is part of the same drag as the last, and is undone with it."""
        data = self._editable()
        X, y = data.X.copy(), data.y.copy() if target is None else data.y.astype(float)
        X[row] = features
        y[row] = y[row] if target is None else target
        self._commit(replace(data, X=X, y=y), self.model.anchor, continued)

    def add(self, features: Array, target: Any) -> None:
        data = self._editable()
        X, y = np.vstack([data.X, features]), np.append(data.y, target)
        # A new sample belongs to no group and to no row of a file.
        self._commit(replace(data, X=X, y=y, groups={}, row_numbers=None), self.model.anchor)

    def relabel(self, row: int) -> None:
        data, problem = self._editable(), self.model.problem
        y = data.y.copy()
        y[row] = problem.decode(-problem.targets)[row]
        self._commit(replace(data, y=y), self.model.anchor)

    def delete(self, row: int) -> None:
        data, anchor = self._editable(), self.model.anchor
        kept = np.arange(len(data.y)) != row
        groups = {name: column[kept] for name, column in data.groups.items()}
        numbers = None if data.row_numbers is None else data.row_numbers[kept]
        shorter = replace(data, X=data.X[kept], y=data.y[kept], groups=groups, row_numbers=numbers)
        anchor = None if anchor in (None, row) else anchor - (anchor > row)
        self._commit(shorter, anchor)

    def undo(self) -> None:
        if self.can_undo:
            before = self._history.pop()
            self._latest = before.pop("dataset")
            self.model.update(**before)

    def _editable(self) -> Dataset:
        self._follow_model()
        if self._latest.X.size > MAX_EDITED_CELLS:
            raise InputError("data", f"can be edited by hand up to {MAX_EDITED_CELLS:,} values")
        return self._latest

    def _commit(self, edited: Dataset, anchor: int | None, continued: bool = False) -> None:
        model, previous = self.model, self._latest
        before = {"data": model.data, "seed": model.seed, "anchor": model.anchor}
        edited = replace(edited, name=previous.name.removesuffix(EDITED) + EDITED)
        # Refused edits must leave no trace, and watchers of an accepted one read this editor.
        edited.problem(loss=model.loss, sigma=model.sigma)
        self._latest = edited
        if not continued:
            self._history.append({**before, "dataset": previous})
        model.update(data=edited, anchor=anchor)

    def _follow_model(self) -> None:
        if self.model.dataset is not self._latest:
            self._original = self._latest = self.model.dataset
            self._history.clear()
