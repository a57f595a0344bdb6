"""The path along ε of a model trained on some rows and judged on the rest."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...methods.solving import solve_path
from ...problem.checks import Array, Indices
from ...problem.kinds import require_kind
from ...problem.path import RadiusPath
from ...problem.progress import ProgressCallback, progress_callback
from ..kernels import Kernel, kernel_features
from .grid import frozen, read_radii
from .splits import Split, holdout_split, training_part


@dataclass(frozen=True, eq=False, kw_only=True)
class RadiusTrace:
    """Curves along `radii`, all of models that saw only `training_rows`.

    Attributes:
        coefficients: θ (or a decision's weights), one row for each radius.
        guarantee: The worst-case loss.
        held_out_loss: The mean loss on `held_out_rows`. None if there are none.
        critical_radius: The smallest ε at which θ = 0 is optimal, or None if there is none.
    """

    radii: Array
    coefficients: Array = field(repr=False)
    training_loss: Array
    guarantee: Array
    held_out_loss: Array | None
    critical_radius: float | None
    training_rows: Indices = field(repr=False)
    held_out_rows: Indices = field(repr=False)
    fits: RadiusPath[Any] = field(repr=False)


def trace_radius(
    problem: Any,
    radii: ArrayLike | int = 30,
    *,
    held_out: float = 0.25,
    seed: int = 0,
    kernel: Kernel | None = None,
    progress: ProgressCallback | None = None,
) -> RadiusTrace:
    """Coefficients, training loss, guarantee and held-out loss at each radius.

    Args:
        problem: A `Problem`, `Portfolio` or `Newsvendor`.
        radii: The radii, or how many of `default_radii` to take.
        held_out: The share of the rows to keep out of training. At 0 the models see every row.
        kernel: Fit in this kernel's feature space, itself made from the training rows alone.
    """
    require_kind("kernel", kernel, Kernel | None, "a wx.Kernel")
    split = holdout_split(problem, held_out, seed)
    fits, held_out_loss = fit_split(problem, split, radii, kernel, progress_callback(progress))
    return RadiusTrace(
        radii=frozen(fits.radii),
        coefficients=frozen([fit.theta for fit in fits]),
        training_loss=frozen([fit.empirical_loss for fit in fits]),
        guarantee=frozen(fits.values),
        held_out_loss=held_out_loss,
        critical_radius=fits.critical_radius,
        training_rows=frozen(split.training),
        held_out_rows=frozen(split.held_out),
        fits=fits,
    )


def fit_split(
    problem: Any,
    split: Split,
    radii: ArrayLike | int,
    kernel: Kernel | None,
    progress: ProgressCallback | None,
) -> tuple[RadiusPath[Any], Array | None]:
    """The fits to a split's training rows, and their mean losses on any held-out rows."""
    training = training_part(problem, split.training)
    features = problem.X[split.held_out]
    targets = None if problem.targets is None else problem.targets[split.held_out]
    if kernel is not None:
        feature_map = kernel_features(training, kernel)
        training = feature_map.lift(training)
        features = feature_map(features) if len(features) else features
    fits = solve_path(training, read_radii(training, radii, kernel=None), progress=progress)
    if not len(features):
        return fits, None
    return fits, frozen([np.mean(fit.losses(features, targets)) for fit in fits])
