"""The controls that only the Audit view has."""

import re
from collections.abc import Callable

from ....models.audit import AuditModel
from ....models.audit_case import RealShift
from ....models.text import to_text
from ....plots.audit.words import second_file
from ....problem.errors import InputError
from ....problem.fit import Fit
from ...widgets.field import Field

PICTURES = {
    "risk": "Risk",
    "adversary": "Rows and features",
    "stress": "Stress",
    "shift": "Real shift",
}
STRESSES = {
    "covariate_shift": "random shift",
    "adversarial_shift": "worst shift",
    "label_noise": "label noise",
}
MOST_FEATURES_TO_SPLIT = 100


class SubjectField(Field):
    """Choosing to type a model starts it from the one on show, if none suits the data."""

    def __init__(self, model: AuditModel, showing: Callable[[], Fit | None]) -> None:
        self._audit, self._showing = model, showing
        super().__init__(
            model, "subject", {"robust": "the robust fit", "given": "your coefficients"}
        )

    def write(self, text: str) -> None:
        fit = self._showing()
        if text == "given" and fit is not None and not self._audit.coefficients_suit:
            *theta, intercept = (float(f"{x:.4g}") for x in (*fit.theta, fit.intercept))
            self._audit.use_coefficients(theta, intercept)
        else:
            super().write(text)


class CoefficientsField(Field):
    """Takes numbers as Python or NumPy prints them, or as a spreadsheet's row is pasted."""

    def __init__(self, model: AuditModel) -> None:
        self._audit = model
        super().__init__(model, "coefficients", shown=lambda: model.subject == "given")

    def read(self) -> str:
        given = self._audit.coefficients if self._audit.coefficients_suit else []
        return ", ".join(to_text(float(x)) for x in given)

    def write(self, text: str) -> None:
        words, d = (
            re.findall(r"[^\s,;\[\]()]+", text.replace("−", "-")),
            self._audit.robust.problem.d,
        )
        try:
            numbers = [float(word) for word in words]
        except ValueError:
            raise InputError("coefficients", "must be numbers, such as 0.5, -2") from None
        if len(numbers) != d:
            raise InputError("coefficients", f"must be {d}, one for each feature, not {len(words)}")
        self._audit.use_coefficients(numbers, self._audit.intercept)


class TuningField(Field):
    """It is on for one ε, and so goes off when the user sets another."""

    def __init__(self, model: AuditModel, shown: Callable[[], bool]) -> None:
        self._audit = model
        super().__init__(model, "validated_eps", kind="toggle", shown=shown)

    def read(self) -> str:
        return to_text(self._audit.validated_eps == self._audit.robust.eps)

    def write(self, text: str) -> None:
        self._audit.validated_eps = self._audit.robust.eps if text == "true" else None


class UsedField(Field):
    """Shows the value in use, which is a default while the setting does not suit the data."""

    def __init__(
        self,
        model: AuditModel,
        name: str,
        options: Callable[[], dict[str, str]],
        used: Callable[[], str],
        shown: Callable[[], bool],
    ) -> None:
        self._used = used
        super().__init__(model, name, options, shown=shown)

    def read(self) -> str:
        return self._used()


def subject_fields(model: AuditModel, showing: Callable[[], Fit | None]) -> list[Field]:
    return [
        SubjectField(model, showing),
        CoefficientsField(model),
        Field(model, "intercept", shown=lambda: model.subject == "given"),
    ]


def picture_fields(model: AuditModel, latest: Callable[[], RealShift | None]) -> list[Field]:
    def by_group() -> bool:
        return model.picture == "shift" and not (model.source == "file" and model.second_suits)

    def columns() -> dict[str, str]:
        data = model.robust.dataset
        features = [*data.feature_names[:MOST_FEATURES_TO_SPLIT], model.group_used]
        thirds = {name: f"{name}, in thirds" for name in features if name not in data.groups}
        return {name: name for name in data.groups} | thirds

    def groups() -> dict[str, str]:
        shift = latest()
        return {} if shift is None else {name: name for name in shift.comparisons}

    def held_out() -> str:
        return model.held_out if model.held_out in groups() else getattr(latest(), "chosen", "")

    sources = {"group": "a group", "file": "a second file"}
    return [
        Field(model, "stress", STRESSES, shown=lambda: model.picture == "stress"),
        Field(model, "source", sources, shown=lambda: model.picture == "shift"),
        UsedField(model, "group", columns, lambda: model.group_used, by_group),
        UsedField(model, "held_out", groups, held_out, by_group),
        TuningField(model, lambda: model.picture == "stress" or by_group()),
    ]


def unused_settings(model: AuditModel) -> list[str]:
    """Why the picture is not of what the settings ask for."""
    remarks = []
    if model.subject == "given" and not model.coefficients_suit:
        remarks.append(
            f"This is the robust fit until you give {model.robust.problem.d} coefficients, "
            "one for each of this data's features."
        )
    if model.picture == "shift" and model.source == "file":
        if model.second_suits:
            remarks += second_file(model.second)
        else:
            remarks.append("Drop a file with this data's columns. Until then a group stands in.")
    return remarks
