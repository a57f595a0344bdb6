"""A portfolio: its weights along ε, its losses and its worst periods."""

import math
from typing import Any

import numpy as np
from bokeh.events import Tap
from markupsafe import Markup

from ....models.decisions import DecisionsModel
from ....models.decisions_markets import radii
from ....models.decisions_portfolio import FOLDS, PortfolioScene
from ....plots import style
from ....plots.decisions.histogram import Histogram
from ....plots.decisions.parts import clipped, percent
from ....plots.decisions.scenarios import ScenarioGrid
from ....plots.decisions.validation import ValidationPlot
from ....plots.decisions.weights import WeightsPlot
from ....plots.numbers import short
from ...widgets.layout import box
from ...widgets.readout import table, table_row, tag
from .certificate import certificate

MOST_LISTED = 10
SAME_WEIGHT = 1e-4


class PortfolioTopic:
    title = "Portfolio"

    def __init__(self, model: DecisionsModel) -> None:
        self._model = model
        self.weights = WeightsPlot("weights", "Weights along ε (click to set it)", room=3.6)
        self.losses = Histogram("losses", "Losses, with CVaR dashed", "loss, % of wealth")
        self.scenarios, self.validation = ScenarioGrid(), ValidationPlot()
        for plot in (self.weights, self.validation):
            plot.figure.on_event(Tap, self._set_radius)
        below = box("row", box("fill", self.losses.figure), box("fill", self.scenarios.figure))
        self.page = box("fill", box("fill", self.weights.figure), below)
        self.side = box("fill", self.validation.figure)

    def draw(self, scene: PortfolioScene) -> None:
        eps, worst = scene.fit.problem.eps, scene.worst
        self.weights.draw(scene.radii, scene.path, scene.returns.feature_names, eps)
        tails = {
            style.ORDINARY: 100 * scene.data_risk.cvar,
            style.ADVERSARY: 100 * scene.worst_risk.cvar,
        }
        masses = worst.distribution.weight
        self.losses.draw(100 * worst.data_losses, 100 * worst.worst_losses, masses, tails)
        self.scenarios.draw(scene)
        if scene.validation is not None:
            self.validation.draw(scene.validation, eps)

    def describe(self, scene: PortfolioScene) -> list[object]:
        return [tag("b", _holdings(scene)), _attack(scene), _floor(scene), _awaited(scene)]

    def tabulate(self, scene: PortfolioScene) -> Markup:
        proof = certificate(scene.fit, scene.worst.distribution, "portfolio")
        notes = Markup().join(tag("p", note, kind="muted") for note in scene.returns.notes)
        last = _weights(scene) if scene.validation is None else _validation(scene)
        return proof + _risks(scene) + notes + last

    def _set_radius(self, tap: Any) -> None:
        stops = radii(self._model.returns)
        if tap.x is not None and tap.x > 0:
            self._model.eps = min(stops, key=lambda eps: abs(math.log(eps / tap.x)))


def _holdings(scene: PortfolioScene) -> str:
    weights, opening = scene.fit.weights, f"At ε = {short(scene.fit.problem.eps)}"
    if np.ptp(weights) < SAME_WEIGHT:
        return f"{opening} the weights are equal, at {percent(weights.mean())} each. "
    largest = np.flatnonzero(weights > weights.max() - SAME_WEIGHT)
    name, most = clipped(scene.returns.feature_names[largest[0]], 20), percent(weights.max())
    lead = (
        f"led by {name} at {most}"
        if len(largest) == 1
        else f"{len(largest)} of them at a cap of {most}"
    )
    held = f"{np.count_nonzero(weights)} of {len(weights)} assets"
    return f"{opening} the portfolio holds {held}, {lead}. "


def _attack(scene: PortfolioScene) -> str:
    problem, worst = scene.fit.problem, scene.worst
    if not len(worst.rows):
        return "The adversary changes nothing, so the worst case is the data."
    idle = problem.p == math.inf and problem.support is None
    return (
        f"The adversary rewrites {percent(worst.masses.sum(), 2)} of the periods, taking "
        f"CVaR from {percent(scene.data_risk.cvar)} to {percent(scene.worst_risk.cvar)}."
    ) + " At p = ∞ it hits all assets alike, so ε moves no weight." * idle


def _floor(scene: PortfolioScene) -> str:
    if scene.floor is None:
        return ""
    if not scene.floor.binds:
        return " The floor does not bind."
    before, after = short(scene.floor.unbounded_value, 4), short(scene.floor.value, 4)
    return f" The floor lowers the worst-case cost from {before} to {after}."


def _awaited(scene: PortfolioScene) -> str:
    done, total = len(scene.path), len(scene.radii)
    if done < total:
        return f" The path has {done} of its {total} radii so far."
    return " Validation is under way." * scene.partial


def _risks(scene: PortfolioScene) -> Markup:
    risks, problem = (scene.data_risk, scene.worst_risk), scene.fit.problem
    rows = [
        table_row(["Mean loss", *(percent(risk.mean) for risk in risks)]),
        table_row(["CVaR", *(percent(risk.cvar) for risk in risks)]),
        table_row(["Cost: mean + ρ × CVaR", *(short(risk.objective) for risk in risks)]),
    ]
    title = f"RISK, OVER {problem.n:,} PERIODS"
    return table(title, rows, ["A negative loss is a gain", "data", "worst"])


def _weights(scene: PortfolioScene) -> Markup:
    weights, names = scene.fit.weights, scene.returns.feature_names
    listed = np.sort(np.argsort(-weights, kind="stable")[:MOST_LISTED])[::-1]
    widths = 100 * weights / weights.max()
    bars = {j: tag("span", kind="bar", style=f"width: {widths[j]:.0f}px") for j in listed}
    rows = [table_row([clipped(names[j], 20), bars[j], f"{weights[j]:.1%}"]) for j in listed]
    return table("WEIGHTS" if len(listed) == len(weights) else "LARGEST WEIGHTS", rows)


def _validation(scene: PortfolioScene) -> Markup:
    search = scene.validation
    assert search is not None
    rows = [
        table_row(["ε with the least held-out cost", short(search.eps)], data_number="chosen_eps"),
        table_row(["Largest ε within a standard error", short(search.cautious_eps)]),
    ]
    how = f"Fitted {FOLDS} times to the past, and judged on the block of periods that follows."
    return table("VALIDATION, FORWARD IN TIME", rows) + tag("p", how, kind="muted")
