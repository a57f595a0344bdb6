"""The classic experiment, a few repetitions at a time. All users share the finished ones."""

import time
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ..problem.progress import ProgressCallback
from ..studies.decisions import ClassicExperiment, classic_experiment

if TYPE_CHECKING:
    from .decisions import DecisionsModel

FRAME_SECONDS = 0.3


class ExperimentScene(NamedTuple):
    run: ClassicExperiment
    wanted: int
    sample_size: int

    @property
    def done(self) -> int:
        return len(self.run.costs)

    @property
    def partial(self) -> bool:
        return self.done < self.wanted


def scene(model: "DecisionsModel") -> Callable[[ProgressCallback], ExperimentScene]:
    """Each call of the result adds repetitions, until there are as many as wanted."""
    settings = model.sample_size, model.alpha, model.rho, model.p, model.seed
    finished: list[ClassicExperiment] = model.derive("repetitions", lambda *_: [], *settings)
    wanted = model.repetitions

    def compute(_: ProgressCallback) -> ExperimentScene:
        deadline = time.monotonic() + FRAME_SECONDS
        while len(finished) < wanted:
            finished.append(_repetition(len(finished), *settings))
            if time.monotonic() > deadline:
                break
        return ExperimentScene(finished[0].joined(finished[1:wanted]), wanted, settings[0])

    return compute


@lru_cache(maxsize=2000)
def _repetition(
    index: int, n: int, alpha: float, rho: float, p: float, seed: int
) -> ClassicExperiment:
    return classic_experiment(n, repetitions=1, skip=index, alpha=alpha, rho=rho, p=p, seed=seed)
