"""Classifying and regressing: how y becomes problems, and how scores become predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_expit, log_softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ...problem.checks import Array
from ...problem.errors import InputError
from ...problem.losses import LOGISTIC, SQUARED
from .base import Estimator


def _scores_are_log_odds(classifier: "Classifier") -> bool:
    if classifier.loss != LOGISTIC.name:
        raise AttributeError(f"probabilities need loss={LOGISTIC.name!r}, not {classifier.loss!r}")
    return True


@dataclass(eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):
    loss: str = LOGISTIC.name

    def decision_function(self, X: ArrayLike) -> Array:
        """The score of the later of two classes, or a column of scores for each of several."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners = self._class_scores(X).argmax(axis=1)
        return self.classes_[winners]

    @available_if(_scores_are_log_odds)
    def predict_log_proba(self, X: ArrayLike) -> Array:
        return log_softmax(log_expit(self._class_scores(X)), axis=1)

    @available_if(_scores_are_log_odds)
    def predict_proba(self, X: ArrayLike) -> Array:
        """Each class's probability against the rest, scaled so that they sum to 1."""
        return np.exp(self.predict_log_proba(X))

    def _class_scores(self, X: ArrayLike) -> Array:
        scores = self._scores(X)
        return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores

    def _read_training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, list[NDArray[Any]]]:
        features, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) == 1:
            raise InputError("y", "must hold at least two classes, but holds only 1 class")
        if len(self.classes_) == 2:
            return features, [labels]
        return features, [labels == label for label in self.classes_]

    def _pick_model(self, y: NDArray[Any], positive_class: Any) -> tuple[int, NDArray[Any]]:
        classes = self.classes_.tolist()
        for label in set(y.tolist()).difference(classes):
            raise InputError("y", f"holds {label!r}, which is not one of the classes {classes}")
        if len(classes) == 2 and positive_class in (None, *classes):
            return 0, y
        if positive_class not in classes:
            raise InputError("positive_class", f"must be one of {classes}, not {positive_class!r}")
        return classes.index(positive_class), y == positive_class


@dataclass(eq=False, repr=False)
class Regressor(RegressorMixin, Estimator):
    loss: str = SQUARED.name

    def predict(self, X: ArrayLike) -> Array:
        return self._scores(X)

    def _read_training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, list[NDArray[Any]]]:
        features, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        return features, [targets]

    def _pick_model(self, y: NDArray[Any], positive_class: Any) -> tuple[int, NDArray[Any]]:
        if positive_class is not None:
            raise InputError("positive_class", "must be left out for a regressor")
        return 0, y
