"""A problem that is solved at most once, by whoever needs the answer first."""

from typing import Any

from ..methods.solving import solve
from ..problem.progress import ProgressCallback


class Solution:
    """It never refers back to a model, so a worker thread can hold it while sliders move on."""

    def __init__(self, problem: Any) -> None:
        self.problem = problem
        self._fit: Any = None

    def fit(self, progress: ProgressCallback | None = None) -> Any:
        if self._fit is None:
            self._fit = solve(self.problem, progress=progress)
        return self._fit
