"""What each finding comes to, in plain text."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...models.audit_case import RealShift, Risks, Strain, Usage
from ...problem.distribution import Regime
from ...problem.fit import Fit
from ...studies.audit.curves import RiskCurve
from ...studies.audit.stress import StressTest
from ...studies.dataset import Dataset
from ..numbers import short
from .parts import clipped, subject

MAY_HAVE_SEEN = "Your model cannot be refitted, so it may have seen these rows."


class Verdict(NamedTuple):
    """The `heading` and `text` fit in three lines. `remarks` qualify them."""

    heading: str
    text: str
    remarks: tuple[str, ...] = ()


def percent(share: float) -> str:
    return f"{short(100 * share) if abs(share) >= 1e-4 else '0' if share == 0 else '≈0'}%"


def error_rates(curve: RiskCurve, eps: float) -> tuple[float, float, float]:
    """A classifier's: on the data, in the best case and in the worst."""
    assert curve.best_error is not None and curve.worst_error is not None
    at = np.searchsorted(curve.radii, eps)
    return curve.empirical_error or 0.0, curve.best_error[at], curve.worst_error[at]


def about_risks(risks: Risks) -> Verdict:
    fit, problem, name = risks.fit, risks.fit.problem, subject(risks.fit)
    whose = "your model's" if name == "given" else "the robust fit's"
    if problem.eps == 0:
        heading = f"At ε = 0 nothing can move, and {whose} loss is {short(fit.value)}."
        text = "The curves show what a budget would do."
    else:
        rival = "robust" if name == "given" else "ordinary"
        heading = f"Within ε = {short(problem.eps)}, {whose} loss can rise {_rise(fit)}."
        text = f"The {rival} fit's can rise {_rise(risks.models[rival])}."
    remarks = []
    if problem.loss.classifies:
        now, _, worst = error_rates(risks.curves[name], problem.eps)
        plain = error_rates(risks.curves["ordinary"], problem.eps)[2]
        if not risks.curves[name].errors_are_exact:
            text += f" The error rate is {percent(now)} and cannot pass {percent(worst)}."
            remarks.append("The error bounds ignore the wall, so the true range can be narrower.")
        elif problem.eps > 0:
            text += f" The error rate can rise from {percent(now)} to {percent(worst)}"
            beats = percent(worst) != percent(plain) and worst < plain
            text += (
                f", {'against' if beats else 'no better than'} the ordinary fit's {percent(plain)}."
            )
    if not fit.theta.any():
        remarks.append("This model ignores every feature, so moving them cannot hurt it.")
    return Verdict(heading, text, tuple(remarks))


def _rise(fit: Fit) -> str:
    return f"from {short(fit.empirical_loss)} to {short(fit.value)}"


def about_usage(usage: Usage) -> Verdict:
    problem, used, top = usage.fit.problem, len(usage.rows), usage.features.iloc[0]
    if used == 0:
        return Verdict("The adversary changes nothing.", "No affordable change adds to the loss.")
    if top.harm_share > 0:
        heading = (
            f"“{clipped(top.feature)}” carries {percent(top.harm_share)} of the features' harm."
        )
    else:
        heading = f"Only {'labels' if problem.loss.classifies else 'targets'} are changed."
    text = f"The worst case for the loss changes {used:,} of {problem.n:,} rows."
    if usage.worst.regime is Regime.NOT_ATTAINED:
        flips = f"flips {used - 1:,} labels and " if used > 1 else ""
        text = f"For the most loss the adversary {flips}sends a sliver of any one row far away."
    if usage.fragile is not None:
        text += f" The same budget could instead turn {len(usage.fragile):,} right rows wrong."
    drawn = len(usage.drawn)
    thinned = f" {drawn:,} of {problem.n:,} rows are drawn; all are audited."
    return Verdict(heading, text + thinned * (drawn < problem.n))


def about_strain(strain: Strain) -> Verdict:
    test, remarks = strain.test, []
    wins = test.winner.count("robust")
    heading = {0: "No gain.", len(test.winner): "Robustness helps."}.get(
        wins, f"Robustness helps at {wins} of {len(test.winner)} levels."
    )
    if strain.tuned:
        remarks.append(f"Each fold chose ε from its own training rows: {radii_used(test)}.")
    elif strain.fit.problem.eps == 0:
        remarks.append("At ε = 0 the robust fit is the ordinary one.")
    if test.given is not None:
        remarks.append(f"{MAY_HAVE_SEEN} Noise in training labels does not reach it.")
    return Verdict(heading, test.verdict, tuple(remarks))


def radii_used(test: StressTest) -> str:
    return " to ".join(dict.fromkeys(map(short, (test.radii.min(), test.radii.max()))))


def tally(shift: RealShift) -> list[str]:
    """A sentence on all the groups, if there are several."""
    wins = Counter(each.winner for each in shift.comparisons.values())
    whose = "your model" if subject(shift.fit) == "given" else "the robust fit"
    return [
        f"Of all {wins.total()} groups, {whose} is clearly better on {wins['model']} and the "
        f"ordinary fit on {wins['ordinary']}."
    ] * (wins.total() > 1)


def second_file(second: Dataset) -> list[str]:
    return [f"Second file: {note}" for note in second.notes]


def about_shift(shift: RealShift) -> Verdict:
    name, remarks = clipped(shift.chosen), tally(shift)
    heading = f"On “{name}”:" if shift.group is None else f"Holding out “{name}”:"
    if np.isinf(shift.drift).any():
        stranger = clipped(shift.fit.problem.feature_names[np.isinf(shift.drift).argmax()])
        remarks.append(f"“{stranger}” never varies in training, so no fit can learn its effect.")
    if shift.tuned:
        remarks.append("For each group, ε was cross-validated again without it.")
    if subject(shift.fit) == "given" and shift.group is not None:
        remarks.append(MAY_HAVE_SEEN)
    if shift.audit.covered is False and shift.audit.distance.upper < math.inf:
        remarks.append("Even two samples of one population lie some way apart.")
    return Verdict(heading, shift.audit.verdict, tuple(remarks))
