"""The Audit view's settings: which model to audit, and against what."""

import hashlib
import json
from collections.abc import Collection
from typing import Any

import numpy as np
import param

from ..problem.checks import finite_array
from ..problem.errors import InputError
from ..problem.problem import Problem
from ..studies.audit.adapter import evaluate_estimator
from ..studies.dataset import Dataset
from .audit_case import Case
from .robust import RobustModel
from .settings import Settings

LARGEST_COEFFICIENT = 1e30


class AuditModel(Settings):
    """Settings that no longer suit the shared data are kept, but not used."""

    picture = param.Selector(
        objects=["risk", "adversary", "stress", "shift"], label="Picture", doc="What to look at."
    )
    subject = param.Selector(
        objects=["robust", "given"], label="Model", doc="The model under audit."
    )
    coefficients = param.Parameter(
        None, label="Coefficients", doc="One for each feature, in the data's units."
    )
    encoding = param.String("", doc="A digest of the features and classes that they belong to.")
    intercept = param.Number(
        0.0,
        bounds=(-LARGEST_COEFFICIENT, LARGEST_COEFFICIENT),
        label="Its intercept",
        doc="The constant term of your model.",
    )
    stress = param.Selector(
        objects=["covariate_shift", "adversarial_shift", "label_noise"],
        label="Stress",
        doc="Shift the covariates, or corrupt labels.",
    )
    source = param.Selector(
        objects=["group", "file"], label="Shifted rows", doc="Rows that training never sees."
    )
    group = param.String("", label="Group by", doc="The column that splits the rows.")
    held_out = param.String("", label="Held out", doc="Train without this group; judge on it.")
    second = param.Parameter(None, label="Second file", doc="Later or other rows, same columns.")
    validated_eps = param.Number(
        None,
        bounds=(0, 1e30),
        label="Choose ε in each split",
        doc="For an ε cross-validated on all rows, which would flatter the robust fit.",
    )
    validated_kappa = param.Number(
        None, bounds=(0, None), label="Searched κ", doc="A κ that was chosen together with that ε."
    )

    def __init__(self, robust: RobustModel, **values: Any) -> None:
        self.robust = robust
        super().__init__(**values)

    def use_estimator(self, estimator: Any) -> None:
        """Audit a fitted scikit-learn linear model, or a pipeline of scalers that ends in one."""
        fit = evaluate_estimator(self.robust.ordinary.problem, estimator)
        self.use_coefficients(fit.theta.tolist(), fit.intercept)

    def use_coefficients(self, theta: list[float], intercept: float) -> None:
        """Audit this model of the shared data as it is now."""
        self.update(
            subject="given", coefficients=theta, intercept=intercept, encoding=self._shared_encoding
        )

    def adjustments(self, changed: Collection[str]) -> dict[str, Any]:
        unlabelled = "coefficients" in changed and "encoding" not in changed
        if unlabelled and self.coefficients is not None:
            return {"encoding": self._shared_encoding}
        return {}

    @property
    def coefficients_suit(self) -> bool:
        return (
            self.coefficients is not None
            and len(self.coefficients) == self.robust.problem.d
            and self.encoding == self._shared_encoding
        )

    @property
    def _shared_encoding(self) -> str:
        return self.derive("encoding", _digest, self.robust.dataset, self.robust.ordinary.problem)

    @property
    def second_suits(self) -> bool:
        """Whether the second data set is encoded as the shared one now is."""
        encoding = ("feature_names", "target_name", "task", "positive", "categories")
        return self.second is not None and all(
            getattr(self.second, part) == getattr(self.robust.dataset, part) for part in encoding
        )

    @property
    def group_used(self) -> str:
        """A group column or, to split in thirds, a feature."""
        columns = [*self.robust.dataset.groups, *self.robust.dataset.feature_names]
        return self.group if self.group in columns else columns[0]

    @property
    def has_real_shift(self) -> bool:
        """Whether there is a shift to report, beyond the thirds of a feature that nobody chose."""
        chosen = self.picture == "shift" or self.group == self.group_used
        from_file = self.source == "file" and self.second_suits
        return chosen or from_file or bool(self.robust.dataset.groups)

    def case(self) -> Case:
        robust = self.robust
        given = self.subject == "given" and self.coefficients_suit
        return Case(
            data=robust.dataset,
            settings={name: getattr(robust, name) for name in robust.names()},
            solution=robust.solution,
            ordinary=robust.ordinary,
            given=(self.coefficients, self.intercept) if given else None,
            validated=self.validated_eps == robust.eps,
            validated_kappa=self.validated_kappa == robust.kappa,
            group=self.group_used,
            held_out=self.held_out,
            second=self.second if self.source == "file" and self.second_suits else None,
            derive=self.derive,
        )

    def check(self) -> None:
        if self.coefficients is not None:
            theta = finite_array("coefficients", self.coefficients)
            if theta.ndim != 1 or np.abs(theta).max(initial=0) > LARGEST_COEFFICIENT:
                raise InputError("coefficients", "must be a flat list of numbers up to 1e30")
        if not isinstance(self.second, Dataset | None):
            raise InputError("second", "must be a Dataset, such as encode_like returns")


def _digest(data: Dataset, problem: Problem) -> str:
    """Of all that gives a coefficient its meaning. Links hold it, so it must stay as it is."""
    classes = [] if problem.classes is None else list(map(str, problem.classes))
    baselines = [
        levels[:1] for column, levels in data.categories.items() if column != data.target_name
    ]
    meaning = json.dumps([data.feature_names, data.target_name, classes, baselines])
    return hashlib.sha256(meaning.encode()).hexdigest()[:12]
