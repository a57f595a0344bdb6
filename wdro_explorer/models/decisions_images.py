"""The robust classifier of 3 against 8, and the images that show best what its adversary does."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..methods.solving import solve
from ..problem.checks import Indices
from ..problem.errors import CertificationError, InputError
from ..problem.fit import Fit
from ..problem.progress import ProgressCallback
from ..studies.decisions import WorstImages, digits_problem, worst_images

if TYPE_CHECKING:
    from .decisions import DecisionsModel

SHOWN = 15
MOST_KAPPA = 1e9
"""A larger finite price can spoil the solver's scaling."""
WHOLE = 0.995
"""A share of an image's mass above this is told as all of it."""


def radius_unit(p: float) -> float:
    """About the radius at which digits that differ in 25 pixels can no longer be told apart."""
    return float(f"{25 ** (1 / p - 1 / 2):.2g}")


class ImagesScene(NamedTuple):
    """`flipped` and `redrawn` number the images whose label, or only whose pixels, changed."""

    fit: Fit
    images: WorstImages
    flipped: Indices
    redrawn: Indices

    @property
    def shown(self) -> Indices:
        """The most changed of both kinds, and then untouched images if there is room."""
        flipped = self.flipped[: max(SHOWN // 5, SHOWN - len(self.redrawn))]
        untouched = np.delete(np.arange(self.fit.problem.n), self.images.most_changed)
        return np.concatenate([flipped, self.redrawn, untouched])[:SHOWN]


def scene(model: "DecisionsModel") -> Callable[[ProgressCallback], ImagesScene]:
    count = model.image_count
    ball = {"eps": model.image_eps, "p": model.image_p, "kappa": model.image_kappa}

    def compute(progress: ProgressCallback) -> ImagesScene:
        problem = model.derive("digits", digits_problem, count).replace(**ball)
        try:
            fit = solve(problem, progress=progress)
        except (CertificationError, ValueError) as failure:
            if MOST_KAPPA < problem.kappa < np.inf:
                remedy = f"is too large for the solver: use at most {MOST_KAPPA:g}, or inf"
                raise InputError("image_kappa", remedy) from failure
            raise
        images = worst_images(fit)
        changed = images.most_changed
        flips = (images.label_after != images.label_before)[changed]
        return ImagesScene(fit, images, changed[flips], changed[~flips])

    return compute
