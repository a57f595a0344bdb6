"""Kernel models, as linear models on scikit-learn's Nyström features.

The Wasserstein ball then lies in feature space: the adversary moves feature vectors, which need not
be the image of any input, so a worst case has no atoms to draw. Σ weighs the inputs on their way
into the kernel, and feature space itself is left unweighted.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from ..problem.checks import Array, number, whole_number
from ..problem.errors import InputError
from ..problem.metric import Metric
from ..problem.problem import Problem
from ..problem.samples import read_features

if TYPE_CHECKING:
    from sklearn.kernel_approximation import Nystroem

KERNELS = ("rbf", "laplacian", "poly", "sigmoid", "cosine")


@dataclass(frozen=True)
class Kernel:
    """A kernel and the size of its approximation.

    Attributes:
        gamma: scikit-learn's kernel coefficient, by default 1 over the number of features.
        n_components: How many samples serve as landmarks, and so how many features there are.
        seed: Picks the landmarks.
    """

    name: str = "rbf"
    gamma: float | None = None
    n_components: int = 100
    seed: int = 0

    def __post_init__(self) -> None:
        if self.name not in KERNELS:
            raise InputError("kernel", f"must be one of {', '.join(KERNELS)}, not {self.name!r}")
        if self.gamma is not None:
            number("gamma", self.gamma, 0, ends="()")
        whole_number("n_components", self.n_components, 1)
        whole_number("seed", self.seed, 0, 2**32 - 1)


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Call it on rows of inputs, such as a plotting grid, to get their features."""

    metric: Metric
    nystroem: "Nystroem"

    def __call__(self, X: ArrayLike) -> Array:
        inputs, _ = read_features(X)
        d = self.nystroem.n_features_in_
        if inputs.shape[1] != d:
            raise InputError("X", f"must have {d} columns, not {inputs.shape[1]}")
        return self.nystroem.transform(self.metric.times_root(inputs))

    def lift(self, problem: Problem) -> Problem:
        """The same problem, posed in feature space."""
        if problem.support is not None:
            raise InputError(
                "support", "cannot bound a kernel model, whose ball is in feature space"
            )
        return problem.replace(X=self(problem.X), sigma=None)


def kernel_features(problem: Problem, kernel: Kernel) -> FeatureMap:
    """The map into `kernel`'s feature space, fitted to the problem's rows and Σ."""
    from sklearn.kernel_approximation import Nystroem

    nystroem = Nystroem(
        kernel.name,
        gamma=kernel.gamma,
        n_components=min(kernel.n_components, problem.n),
        random_state=kernel.seed,
    ).set_output(transform="default")
    metric = problem.cost.metric
    return FeatureMap(metric, nystroem.fit(metric.times_root(problem.X)))
