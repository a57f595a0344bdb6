"""The controls of the SGD view."""

import math
from collections.abc import Callable

from ....models.sgd import SgdModel
from ....models.sgd_problems import describe_data, fitting_losses
from ....models.sgd_race import Standings
from ....plots.numbers import short
from ...exploration import Exploration
from ...problem_fields import DataField
from ...widgets.field import Field, log_stops

LOSS_TITLES = {
    "ols": "squared error (ols)",
    "logistic": "logistic",
    "welsch": "Welsch (non-convex)",
}
SOURCE_TITLES = {"synthetic": "synthetic data", "shared": "shared data"}
PRIOR_TITLES = {"gaussian": "Gaussian", "box": "uniform on a box"}
DIMENSIONS = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50]
LAST_STEPS = [100, 300, 1000, 3000, 10_000, 30_000, 100_000]


class SharedDataField(DataField):
    def __init__(self, exploration: Exploration, model: SgdModel) -> None:
        super().__init__(exploration)
        self._sgd, self._shown = model, lambda: model.source == "shared"

    def sync(self) -> None:
        Field.sync(self)
        if data := self._sgd.data:
            self.control.help = describe_data(data)


class UsedField(Field):
    """Shows the choice in use, since the data may have overruled the one that was made."""

    def read(self) -> str:
        return getattr(self.model, f"{self.setting}_used")


class AutomaticField(Field):
    """A setting that the data chooses while it is None. The slider then rests on that choice."""

    def __init__(
        self,
        model: SgdModel,
        name: str,
        stops: list[float],
        standings: Callable[[], Standings | None],
    ) -> None:
        super().__init__(model, name, stops)
        self._standings = standings

    def read(self) -> str:
        chosen = self._chosen()
        return f"{chosen['fixed']:.2g}" if chosen else super().read().replace("none", "auto")

    def write(self, text: str) -> None:
        super().write("none" if text.strip().lower() in ("auto", "") else text)

    def sync(self) -> None:
        super().sync()
        chosen, help = self._chosen(), self.model.param[self.setting].doc
        if chosen:
            guided = chosen.get("guided", chosen["fixed"])
            other = f"; {short(guided, 2)} for guided" if guided != chosen["fixed"] else ""
            help = f"Chosen from the data{other}."
        self.control.help = help

    def _chosen(self) -> dict[str, float]:
        standings = self._standings()
        if standings is None or getattr(self.model, self.setting) is not None:
            return {}
        return {
            name: getattr(lane.settings, self.setting) for name, lane in standings.lanes.items()
        }


def sgd_fields(
    exploration: Exploration, model: SgdModel, shown: Callable[[], Standings | None]
) -> list[Field]:
    def losses() -> dict[str, str]:
        return {name: LOSS_TITLES[name] for name in fitting_losses(model.data)}

    def no_box() -> str:
        return "" if model.allows_box else "A box needs synthetic data with d = 1."

    return [
        Field(model, "source", SOURCE_TITLES),
        SharedDataField(exploration, model),
        Field(model, "dimension", DIMENSIONS, shown=lambda: model.source == "synthetic"),
        UsedField(model, "loss", losses),
        Field(model, "eps", log_stops(0.01, 3, 10)),
        Field(model, "kappa", [*log_stops(0.3, 30, 8), math.inf]),
        AutomaticField(model, "step_size", log_stops(0.003, 30, 8), shown),
        AutomaticField(model, "beta", log_stops(0.001, 3, 8), shown),
        Field(model, "draws", [2**power for power in range(13)]),
        UsedField(model, "prior", PRIOR_TITLES, unavailable=no_box),
        Field(model, "last_step", LAST_STEPS),
        Field(model, "seed", range(21)),
    ]
