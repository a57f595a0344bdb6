"""The tables beside the picture: the certificate, who moves, and the coefficients."""

from typing import Any

import numpy as np
from markupsafe import Markup

from ....models.worst_case import Scene, Verdict
from ....plots.numbers import short
from ....problem.metric import spreads
from ...widgets.readout import table, table_row, tag

MOST_MOVERS = 4
MOST_COEFFICIENTS = 12


class Tables:
    """Made in the job, so that a hover costs the event loop nothing that grows with the data."""

    def __init__(self, scene: Scene) -> None:
        self._certificate, self._movers = _certificate(scene), Movers(scene)
        # A kernel model's coefficients belong to no feature that the user knows.
        self._coefficients = _coefficients(scene.verdict) if scene.kernel is None else Markup()

    def around(self, focus: int = -1) -> Markup:
        """With the row of the sample under the pointer marked. Row −1 is none."""
        return self._certificate + self._movers.around(focus) + self._coefficients


class Movers:
    """The samples that gain the most loss, and the one under the pointer."""

    def __init__(self, scene: Scene) -> None:
        fit, atoms = scene.verdict.fit, scene.shown.atoms
        problem, source = fit.problem, atoms.source_index
        spent = np.bincount(source, atoms.weight * problem.transport_costs(*atoms[:2], source))
        after = np.bincount(source, atoms.weight * fit.losses(*atoms[:2])) * problem.n
        before = problem.loss.value(fit.arguments)
        ranked = np.argsort(before - after, kind="stable")[:MOST_MOVERS]
        self._rows = [int(row) for row in ranked if after[row] > before[row] * (1 + 1e-9)]
        self._columns = spent, before, after
        from_file = scene.data.row_numbers is not None
        self._names: Any = scene.data.row_numbers if from_file else range(1, problem.n + 1)
        self._header = ("file row" if from_file else "sample", "cost", "loss", "worst loss")

    def around(self, focus: int) -> Markup:
        rows = self._rows
        if 0 <= focus < len(self._names) and focus not in rows:
            rows = [*rows[: MOST_MOVERS - 1], focus]
        lines = (
            table_row(
                [self._names[row], *(short(column[row]) for column in self._columns)],
                data_row=row,
                kind="focus" if row == focus else "",
            )
            for row in rows
        )
        return table("WHO MOVES", lines, self._header) if rows else Markup()


def _certificate(scene: Scene) -> Markup:
    verdict, shown, fit = scene.verdict, scene.shown, scene.verdict.fit
    whose = "Drawn worst case" if scene.escape is None else f"Q at γ = {short(scene.escape.gamma)}"
    gap = shown.optimality_gap if abs(shown.optimality_gap) > 1e-14 * fit.value else 0.0
    passed = tag("span", "✓ certified", kind="good")
    status = passed if shown.certified else tag("span", "not yet: lower γ", kind="muted")
    budget = f"… transport cost, of ε = {short(fit.problem.eps)}"
    entries: dict[str, tuple[str, Any]] = {
        "value": ("Worst-case loss of this fit", fit.value),
        "lower_bound": ("Proven: no model is below", fit.lower_bound),
        "expected_loss": (f"{whose}: loss", shown.expected_loss),
        "optimality_gap": ("… short of the worst case by", short(gap, 2)),
        "transport_cost": (budget, shown.transport_cost),
        "certified": ("… recomputed from its atoms", status),
        "empirical_loss": ("Loss of this fit on the data", fit.empirical_loss),
        "ordinary_value": ("Worst-case loss, ordinary fit", verdict.ordinary.value),
        "pinned_value": ("Worst-case loss, pinned fit", verdict.pinned and verdict.pinned.value),
    }
    rows = [
        table_row([label, entry if isinstance(entry, str) else short(entry, 6)], data_number=key)
        for key, (label, entry) in entries.items()
        if entry is not None
    ]
    diverges = "The classes are separable, so the ordinary fit has no finite optimum."
    return table("CERTIFICATE", rows) + tag("small", diverges * verdict.ordinary_diverges)


def _coefficients(verdict: Verdict) -> Markup:
    """Bars show each feature's effect on the score over one standard deviation."""
    fit, problem = verdict.fit, verdict.fit.problem
    effects = np.abs(fit.theta) * spreads(problem.X)
    listed = np.sort(np.argsort(-effects, kind="stable")[:MOST_COEFFICIENTS])
    widths = 50 * effects / (effects.max() or 1.0)
    rows = [
        table_row(
            [
                problem.feature_names[j][:40],
                tag("span", kind="bar", style=f"width:{widths[j]:.0f}px"),
                *(short(model.theta[j]) for model in (fit, verdict.ordinary)),
            ]
        )
        for j in listed
    ]
    rows.append(
        table_row(["intercept", "", short(fit.intercept), short(verdict.ordinary.intercept)])
    )
    title = f"COEFFICIENTS: {np.count_nonzero(fit.theta)} OF {problem.d} NON-ZERO"
    return table(title, rows, ("", "", "robust" if fit.solver else "pinned", "ordinary"))
