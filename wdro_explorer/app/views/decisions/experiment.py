"""The classic experiment, drawn as its repetitions come in."""

from markupsafe import Markup

from ....models.decisions import DecisionsModel
from ....models.decisions_experiment import ExperimentScene
from ....plots.decisions.experiment import ExperimentPlots
from ....plots.decisions.parts import percent
from ....plots.decisions.weights import WeightsPlot
from ....plots.numbers import short
from ...widgets.layout import box
from ...widgets.readout import table, table_row, tag

ABOUT = (
    "The experiment of Mohajerin Esfahani and Kuhn (2018). The market is Gaussian, so each "
    "portfolio's true cost is exact. Its guarantee is its worst-case cost, and is reliable when "
    "the true cost is no higher."
)


class ExperimentTopic:
    title = "Experiment"

    def __init__(self, model: DecisionsModel) -> None:
        self.plots = ExperimentPlots()
        self.weights = WeightsPlot("mean-weights", "Mean weights", room=7)
        below = box("row", box("fill", self.plots.reliability), box("fill", self.weights.figure))
        self.page = box("fill", box("fill", self.plots.cost), below)

    def draw(self, scene: ExperimentScene) -> None:
        run = scene.run
        names = [f"Asset {j + 1}" for j in range(run.weights.shape[2])]
        self.plots.draw(run)
        self.weights.draw(run.radii[1:], run.mean_weights[1:], names, run.best_radius)

    def describe(self, scene: ExperimentScene) -> list[object]:
        run = scene.run
        costs, best = run.mean_cost, run.mean_cost.argmin()
        count = f"{scene.done} of {scene.wanted} repetitions are in. "
        setting = f"In this classic experiment each fits {scene.sample_size} fresh periods. "
        ordinary = percent(run.reliability[0])
        if run.best_radius == 0:
            finding = f"No radius beats ε = 0, whose guarantee holds in {ordinary} of them."
        else:
            finding = (
                f"The mean true cost is lowest at ε = {short(run.best_radius, 2)}: "
                f"{short(costs[best])}, against {short(costs[0])} at ε = 0. There the guarantee "
                f"holds in {percent(run.reliability[best])} of them, against {ordinary}."
            )
        return [tag("b", count), setting, finding]

    def tabulate(self, scene: ExperimentScene) -> Markup:
        run = scene.run
        columns = run.radii, run.mean_cost, run.guarantees.mean(axis=0), run.reliability
        rows = [
            table_row(
                [short(eps, 2), short(cost), short(guarantee), percent(held)],
                kind="focus" * bool(eps == run.best_radius),
            )
            for eps, cost, guarantee, held in zip(*columns, strict=True)
        ]
        header = ["ε", "true cost", "guarantee", "reliability"]
        return table("MEANS OVER THE REPETITIONS", rows, header) + tag("p", ABOUT, kind="muted")
