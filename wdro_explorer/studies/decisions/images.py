"""Worst-case images: what the adversary makes of handwritten digits whose pixels stay in range.

The images are scikit-learn's copy of the optical digits of Alpaydin and Kaynak.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...methods.worst_case.recovery import worst_distribution
from ...problem.checks import Array, Indices, whole_number
from ...problem.distribution import Distribution
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.kinds import require_kind
from ...problem.problem import Problem

SHAPE = (8, 8)


@dataclass(frozen=True, eq=False, kw_only=True)
class WorstImages:
    """One entry per image, in the data's order. Of a split image it is the costliest part.

    Attributes:
        before, after: The 8 × 8 images.
        share: The part of the image's mass that `after` carries.
        cost: The ground cost of the change, with κ for a changed label.
        score_before, score_after: The model's scores, which are positive for an 8.
        most_changed: The images that changed at all, by falling share × cost.
        template: The model's θ as an image.
    """

    distribution: Distribution
    before: Array = field(repr=False)
    after: Array = field(repr=False)
    label_before: NDArray[Any] = field(repr=False)
    label_after: NDArray[Any] = field(repr=False)
    share: Array = field(repr=False)
    cost: Array = field(repr=False)
    score_before: Array = field(repr=False)
    score_after: Array = field(repr=False)
    most_changed: Indices = field(repr=False)
    template: Array = field(repr=False)


def digits_problem(n: int = 100, **settings: Any) -> Problem:
    """3 against 8 by `svm`, on the first `n` of 357 images, with pixels held from 0 to 1.

    The default is few enough to follow a slider.
    """
    pixels, digits = _threes_and_eights()
    n = whole_number("n", n, 2, len(digits))
    return Problem(pixels[:n], digits[:n], **{"loss": "svm", "support": (0, 1), **settings})


def worst_images(fit: Fit) -> WorstImages:
    """The certified worst case of a fit to `digits_problem`, image by image."""
    require_kind("fit", fit, Fit)
    problem = fit.problem
    if problem.d != np.prod(SHAPE):
        raise InputError("fit", f"must be of 8 × 8 images, but has {problem.d} features")
    distribution = worst_distribution(fit)
    features, targets, weight, sources = distribution.atoms
    costs = problem.transport_costs(features, targets, sources)
    changed = (costs > 0) | (targets != problem.targets[sources])
    order = np.lexsort((changed, weight * costs, sources))
    chosen = order[np.cumsum(np.bincount(sources)) - 1]
    ranking = np.argsort(-(weight * costs)[chosen], kind="stable")
    return WorstImages(
        distribution=distribution,
        before=problem.X.reshape(-1, *SHAPE),
        after=features[chosen].reshape(-1, *SHAPE),
        label_before=problem.y,
        label_after=problem.decode(targets[chosen]),
        share=weight[chosen] * problem.n,
        cost=costs[chosen],
        score_before=fit.scores(problem.X),
        score_after=fit.scores(features[chosen]),
        most_changed=ranking[changed[chosen][ranking]],
        template=fit.theta.reshape(SHAPE),
    )


@cache
def _threes_and_eights() -> tuple[pd.DataFrame, NDArray[Any]]:
    from sklearn.datasets import load_digits

    pixels, digits = load_digits(return_X_y=True, as_frame=True)
    kept = digits.isin([3, 8])
    return pixels[kept] / 16, digits[kept].to_numpy()
