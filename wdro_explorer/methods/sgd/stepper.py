"""One step of the method, for all seeds at once. Each seed is a row and has its own generator."""

import math
from dataclasses import replace

import numpy as np

from ...problem.checks import Array
from ...problem.errors import InputError
from ..smoothing.estimate import Estimate
from ..smoothing.feasible import flat_risk
from ..smoothing.gaussian import guided, over_gaussian
from ..smoothing.objective import Objective, euclidean_growth, require_sampler
from ..smoothing.pointwise import over_points
from ..smoothing.space import Rows, Space
from ..squared_cost.maxima import largest_curvature
from .preconditioner import Preconditioner
from .settings import Settings

LARGEST_STEP = 2**25
"""The most numbers that one step may hold at once."""
STEPS_PER_REVIEW = 16
"""How many estimates of the sampling error are pooled before m may change."""


class Stepper:
    """Holds the iterates. `settings` has every automatic choice filled in."""

    def __init__(
        self, objective: Objective, settings: Settings, seeds: list[int], start: Array | None
    ) -> None:
        self.objective, self.space = objective, objective.space
        space = self.space
        require_sampler(space, settings.sampler, any_norm=settings.precondition)
        ceiling = flat_risk(space)
        self.settings = settings = _filled_in(settings, space, ceiling)
        self.generators = [np.random.default_rng(seed) for seed in seeds]
        self.m, self.k = settings.draws, 0
        width = space.dimension if settings.sampler == "prior" else 4
        room = LARGEST_STEP // (len(seeds) * width)
        affordable = max(settings.batch, room // self.m)
        self._largest_batch = min(settings.batch_at(10**9), affordable, space.problem.n)
        self._most_draws = room // self._largest_batch
        if self.m > self._most_draws:
            raise InputError(
                "draws", f"must be at most {self._most_draws} with this batch and these seeds"
            )
        self.kept_draws = None if settings.redraw else space.draw(self.generators, self.m)
        self.preconditioner = (
            Preconditioner(space, ceiling, len(seeds)) if settings.precondition else None
        )
        self.vectors = self._first_vectors(start, ceiling / space.eps, len(seeds))
        self.overflowed = np.zeros(len(seeds), dtype=bool)
        self._queue, self._error = np.empty((len(seeds), 0), dtype=np.intp), 0.0

    def step(self) -> Estimate:
        """Move every seed once, and return what was estimated at the points that they left."""
        space, settings, k, rows = self.space, self.settings, self.k, self._next_rows()
        alpha, beta, vectors = settings.step_at(k), settings.beta_at(k), self.vectors
        scaler = self.preconditioner
        if settings.sampler == "guided":
            growth = scaler.growth(vectors, k) if scaler else euclidean_growth(space, vectors)
            rule = guided(self.generators, self.m, rows.shape[1])
            found = over_gaussian(space, vectors, rows, beta, growth, rule, polish=2)
        else:
            draws = self.kept_draws or space.draw(self.generators, self.m)
            found = over_points(space, vectors, rows, draws, beta)
        if scaler:
            moved = scaler.step(vectors, rows, found, growth, k, alpha, beta)
        else:
            moved = self.objective.feasible.project(vectors - alpha * found.gradient)
        if not math.isfinite(moved.sum()):
            self.overflowed |= ~np.isfinite(moved).all(axis=1)
            moved[self.overflowed] = vectors[self.overflowed]
        self.vectors, self.k = moved, k + 1
        if settings.tolerance is not None:
            self._review_draws(float(found.sampling_error(beta).mean()), settings.tolerance)
        return found

    def _next_rows(self) -> Rows:
        n, batch = self.space.problem.n, min(self.settings.batch_at(self.k), self._largest_batch)
        if batch >= n:
            return np.arange(n)[None]
        if self._queue.shape[1] < batch:
            more = [
                generator.integers(n, size=256) if batch == 1 else generator.permutation(n)
                for generator in self.generators
            ]
            self._queue = np.hstack([self._queue, more])
        rows, self._queue = self._queue[:, :batch], self._queue[:, batch:]
        return rows

    def _review_draws(self, error: float, tolerance: float) -> None:
        self._error += error / STEPS_PER_REVIEW
        if self.k % STEPS_PER_REVIEW == 0:
            if self._error > tolerance:
                self.m = max(self.m, min(2 * self.m, self.settings.most_draws, self._most_draws))
            elif self._error < tolerance / 4:
                self.m = max(self.m // 2, 4)
            self._error = 0.0

    def _first_vectors(self, start: Array | None, lam_max: float, count: int) -> Array:
        """By default θ = 0, with λ a quarter of the way up its range."""
        space = self.space
        if start is None:
            pole = space.tail * space.target_growth
            start = np.append(np.zeros(space.problem.d + 1), pole + max(lam_max - pole, 0) / 4)
        vectors = np.tile(start, (count, 1))
        if not self.preconditioner:
            return self.objective.feasible.project(vectors)
        poles = space.tail * self.preconditioner.growth(vectors, 0).value
        vectors[:, -1] = np.maximum(vectors[:, -1], 1.1 * poles)
        return vectors


def _filled_in(settings: Settings, space: Space, ceiling: float) -> Settings:
    # Fewer samples than this cannot show the curvature in every direction.
    batch = max(settings.batch, 4 * space.problem.d * settings.precondition)
    beta = 0.1 * ceiling / space.dimension if settings.precondition else min(ceiling, 1 / math.e)
    step_size = settings.step_size or _safe_step(space, min(batch, space.problem.n), ceiling)
    return replace(settings, batch=batch, beta=settings.beta or beta, step_size=step_size)


def _safe_step(space: Space, batch: int, ceiling: float) -> float:
    """The inverse of a batch's curvature in (θ, b), unless that would move λ by 5% of its range."""
    gram = space.design.T @ space.design / space.problem.n
    spectrum = np.linalg.eigvalsh(gram)
    bend = largest_curvature(space.loss) or 1.0
    steepest = bend * float(spectrum[-1] + spectrum.sum() / batch + space.eps)
    return min(1 / steepest, 0.05 * ceiling / space.eps**2)
