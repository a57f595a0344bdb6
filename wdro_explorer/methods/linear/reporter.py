"""Progress, as the share of the gap's digits that have been closed."""

import math

from ...problem.progress import Progress, ProgressCallback
from .referee import Referee


class Reporter:
    def __init__(self, progress: ProgressCallback | None, referee: Referee) -> None:
        self.progress, self.referee, self.done = progress, referee, 0

    def __call__(self, gap: float) -> None:
        """Report a route's own estimate of the gap, which is in the programme's units."""
        if self.progress:
            digits = math.log(max(gap, 1e-300)) / math.log(min(self.referee.worth_judging(), 0.1))
            self.done = max(self.done, min(int(100 * digits), 100))
            self.progress(Progress(self.done, 100, gap * self.referee.value_per_objective()))

    def standing(self) -> None:
        """Report the gap that is proven so far."""
        if self.progress:
            self.progress(Progress(self.done, 100, self.referee.gap))
