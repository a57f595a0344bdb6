"""The estimators themselves: every task in every form."""

from dataclasses import dataclass

from .forms import CrossValidatedRadius, GivenRadius, GivenTarget
from .tasks import Classifier, Regressor


@dataclass(eq=False, repr=False)
class WassersteinClassifier(Classifier, GivenRadius):
    """The classifier with the least worst-case loss within `eps` of the training data.

    With more than two classes it fits one model for each against the rest, and attributes that
    describe a model have an entry for each class.

    Args:
        loss: "logistic", which also gives probabilities, or "svm".
        eps, p, kappa, sigma, fit_intercept: As in `Problem`.
        kernel: "linear", or a kernel for Nyström features. The ball then lies in feature space.
        kernel_gamma, n_components: The `gamma` and `n_components` of scikit-learn's `Nystroem`.
        solver: As in `solve`.
        random_state: Picks a kernel's landmarks, and the folds of the cross-validated form.

    Attributes:
        coef_, intercept_: The model, on the inputs or else on `feature_map_(X)`.
        worst_case_loss_: Its worst-case expected loss. No model's is below `lower_bound_`.
        no_minimiser_: As in `Fit`.
    """


@dataclass(eq=False, repr=False)
class WassersteinRegressor(Regressor, GivenRadius):
    """The regression with the least worst-case loss within `eps` of the training data.

    `loss` is "ols" or "lad". The rest is as in `WassersteinClassifier`.
    """


@dataclass(eq=False, repr=False)
class WassersteinClassifierCV(Classifier, CrossValidatedRadius):
    """`WassersteinClassifier` with ε, and κ if asked, chosen for the least held-out loss.

    Args:
        radii, kappas, n_jobs: As in `cross_validate`.
        cv: A number of shuffled folds, a scikit-learn splitter, or the splits themselves.

    Attributes:
        eps_, kappa_: The choice. `cross_validation_` holds the curves behind it.
    """


@dataclass(eq=False, repr=False)
class WassersteinRegressorCV(Regressor, CrossValidatedRadius):
    """`WassersteinRegressor` with the search of `WassersteinClassifierCV`."""


@dataclass(eq=False, repr=False)
class SatisficingClassifier(Classifier, GivenTarget):
    """The least fragile classifier that meets a target loss.

    Give one of `tau`, `target` and `slack`, as in `satisfice`. The default is a slack of 0.1.
    The rest is as in `WassersteinClassifier`.

    Attributes:
        target_, fragility_: Expected loss is at most `target_` + `fragility_` × distance.
    """


@dataclass(eq=False, repr=False)
class SatisficingRegressor(Regressor, GivenTarget):
    """The least fragile regression that meets a target loss. See `SatisficingClassifier`."""
