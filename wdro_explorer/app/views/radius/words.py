"""The Radius view's sentences and tables."""

import math
from typing import Any

import numpy as np
from markupsafe import Markup

from ....models.radius import Findings, Scene
from ....models.radius_tangent import Tangency
from ....plots.numbers import short
from ....problem.metric import spreads
from ...widgets.readout import table, table_row, tag

MOST_COEFFICIENTS = 8
NO_WALL = " The wall is left out here."


def describe_path(scene: Scene) -> Markup:
    assert scene.trace is not None
    fit, critical = scene.fit, scene.trace.critical_radius
    if not fit.theta.any():
        lead = f"At ε = {short(fit.problem.eps)} every coefficient is 0. "
        rest = f"The model ignores its features, and guarantees a loss of {short(fit.value)}."
    else:
        lead = f"At ε = {short(fit.problem.eps)} the expected loss is at most "
        lead += f"{short(fit.value)} "
        rest = f"anywhere in the ball. On the data it is {short(fit.empirical_loss)}."
    end = "There is no critical radius."
    if critical is not None:
        end = f"From the critical radius, {short(critical)}, no feature is worth using."
    return tag("span", tag("b", lead), f"{rest} {end} Click a plot to set ε.")


def describe_tangent(tangency: Tangency) -> Markup:
    result, target = tangency.result, short(tangency.target)
    if result is None:
        return tag(
            "span", tag("span", f"T = {target} is out of reach: ", kind="bad"), tangency.remark
        )
    if result.fragility == math.inf:
        rest = "Squared loss grows like √ε, so no line from the best loss stays above it. Raise T."
    elif result.fragility == 0:
        rest = "A model that ignores its features meets this target at any distance."
    else:
        where = f"at ε = {short(result.radius)}" if result.radius < math.inf else "only as ε → ∞"
        rest = (
            f"One model keeps its loss within {target} + {short(result.fragility)}·ε at every "
            f"distance ε from the data. No flatter line clears the curve: it touches {where}."
        )
    lead = tag("b", f"Fragility {short(result.fragility)}. ")
    return tag("span", lead, f"{rest} {tangency.remark}")


def describe_choice(findings: Findings | None) -> Markup:
    if findings is None:
        return tag("p", "Working out held-out loss and the rule's choice …", kind="muted")
    choice, asked = findings.choice, findings.question
    if choice is None:
        return tag("p", findings.complaint, kind="bad")
    level = f"{100 * asked.confidence:g}%"
    numbers = {"chosen_eps": ("Chosen ε", choice.eps)}
    if asked.rule == "cv":
        reason = f"The least mean loss on held-out rows, over {asked.folds} folds."
        numbers |= {"chosen_kappa": ("Chosen κ", choice.kappa)} if asked.search_kappa else {}
        numbers["held_out"] = "Its held-out loss", choice.held_out_loss.min()
        numbers["cautious_eps"] = "Largest ε within a standard error", choice.cautious_eps
    elif asked.rule == "profile":
        reason = (
            f"If a linear model is true and rows are many, this ball holds a distribution that "
            f"makes it optimal, with {level} confidence."
        )
    elif choice.eps is None:
        reason = (
            f"No radius has a guarantee that covers held-out loss in {level} of resamples. "
            f"The most is {choice.coverage.max():.0%}."
        )
    else:
        reason = (
            f"The smallest ε whose guarantee covered held-out loss in at least {level} of "
            f"{len(choice.guarantees)} resamples."
        )
    return tag("p", reason) + _numbers("", numbers)


def tables(scene: Scene) -> Markup:
    if scene.tangency is not None:
        return _satisficing_tables(scene.tangency)
    fit = scene.fit
    numbers = {
        "value": ("Worst-case guarantee", fit.value),
        "lower_bound": ("Proven: no model is below", fit.lower_bound),
        "empirical_loss": ("Training loss", fit.empirical_loss),
    }
    used = f"{np.count_nonzero(fit.theta):,} of {fit.problem.d:,} coefficients are non-zero."
    return _numbers("AT THE CURRENT RADIUS", numbers) + tag("small", used)


def _satisficing_tables(tangency: Tangency) -> Markup:
    result = tangency.result
    numbers = {
        "best_loss": ("Best loss on the data", tangency.best_loss),
        "target": ("Target T", tangency.target),
        "constant_loss": ("Loss of a constant model", tangency.constant_loss),
        "fragility": ("Fragility k", result and result.fragility),
        "least_fragility": ("Proven: no model is below", result and result.lower_bound),
    }
    if result is None:
        return _numbers("CERTIFICATE", numbers)
    problem = result.fit.problem
    largest = np.argsort(-np.abs(result.theta) * spreads(problem.X))[:MOST_COEFFICIENTS]
    rows = [table_row([problem.feature_names[j][:40], short(result.theta[j])]) for j in largest]
    rows.append(table_row(["intercept", short(result.intercept)]))
    part = f": THE {len(largest)} LARGEST OF {problem.d:,}" if problem.d > len(largest) else ""
    return _numbers("CERTIFICATE", numbers) + table(f"COEFFICIENTS{part}", rows)


def _numbers(title: str, numbers: dict[str, Any]) -> Markup:
    rows = (
        table_row([label, short(value, 6)], data_number=key)
        for key, (label, value) in numbers.items()
        if value is not None
    )
    return table(title, rows)
