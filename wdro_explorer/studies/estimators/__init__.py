"""scikit-learn estimators.

Each joins a task (`tasks`: classify or regress) to a form (`forms`: a given radius, a
cross-validated one, or a satisficing target). The parts are dataclasses, so a parameter is declared
once and still appears in the signature of `__init__`, where scikit-learn looks for it.
"""

from .catalogue import (
    SatisficingClassifier,
    SatisficingRegressor,
    WassersteinClassifier,
    WassersteinClassifierCV,
    WassersteinRegressor,
    WassersteinRegressorCV,
)

__all__ = [
    "SatisficingClassifier",
    "SatisficingRegressor",
    "WassersteinClassifier",
    "WassersteinClassifierCV",
    "WassersteinRegressor",
    "WassersteinRegressorCV",
]
