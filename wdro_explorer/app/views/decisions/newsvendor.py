"""A newsvendor: the order and its cost along ε, and the worst-case demand."""

from typing import Any

from bokeh.events import Tap
from markupsafe import Markup

from ....models.decisions import DecisionsModel
from ....models.decisions_newsvendor import RADII, NewsvendorScene
from ....plots import style
from ....plots.decisions.histogram import Histogram
from ....plots.decisions.orders import OrderCurves
from ....plots.numbers import short
from ...widgets.layout import box
from ...widgets.readout import table, table_row, tag
from .certificate import certificate

SAME_ORDER = 0.05


class NewsvendorTopic:
    title = "Newsvendor"

    def __init__(self, model: DecisionsModel) -> None:
        self._model = model
        self.curves = [
            OrderCurves("order", "Order (click to set ε)", "units ordered"),
            OrderCurves("value", "Worst-case cost", "cost per day"),
        ]
        for curves in self.curves:
            curves.figure.on_event(Tap, self._set_radius)
        self.demand = Histogram("demand", "Demand, with the order dashed", "units in a day")
        above = box("row", *(box("fill", curves.figure) for curves in self.curves))
        self.page = box("fill", above, box("fill", self.demand.figure))

    def draw(self, scene: NewsvendorScene) -> None:
        for curves in self.curves:
            curves.draw(scene)
        fit, atoms = scene.shown, scene.worst.distribution.atoms
        colour = style.ROBUST if fit is scene.bounded.fit else style.ACCENT
        self.demand.draw(
            fit.problem.X[:, 0], atoms.features[:, 0], atoms.weight, {colour: fit.order}
        )

    def describe(self, scene: NewsvendorScene) -> list[object]:
        bounded, free = scene.bounded.fit, scene.unbounded.fit
        moves = abs(bounded.order - free.order) > SAME_ORDER
        setting = (
            f"At ε = {short(bounded.problem.eps)}, with demand from 0 to "
            f"{short(bounded.problem.support.upper[0])}, "
        )
        outcome = "the order moves to" if moves else "the order is still"
        return [
            tag("b", f"{setting}{outcome} {short(bounded.order, 4)}. "),
            f"Without bounds it is {short(free.order, 4)} at every ε: the adversary can always "
            "push demand further, which adds the same cost to any order.",
        ]

    def tabulate(self, scene: NewsvendorScene) -> Markup:
        fits = scene.bounded.fit, scene.unbounded.fit
        names = {"Order": "order", "Worst-case cost": "value", "Cost on the data": "empirical_loss"}
        rows = [
            table_row([label, *(short(getattr(fit, name), 4) for fit in fits)])
            for label, name in names.items()
        ]
        title = f"FROM {scene.shown.problem.n} DAYS OF SYNTHETIC DEMAND"
        both = table(title, rows, ["", "bounded", "unbounded"])
        return certificate(scene.shown, scene.worst.distribution, "order") + both

    def _set_radius(self, tap: Any) -> None:
        if tap.x is not None:
            self._model.demand_eps = float(RADII[abs(RADII - tap.x).argmin()])
