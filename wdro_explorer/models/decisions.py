"""The state of the Decisions view. Each topic has its own ball, since their units differ."""

import math
from collections.abc import Callable
from typing import Any

import param

from ..problem.checks import number
from ..problem.errors import InputError
from ..problem.progress import ProgressCallback
from ..studies.dataset import Dataset
from . import decisions_experiment as experiment
from . import decisions_images as images
from . import decisions_markets as markets
from . import decisions_newsvendor as newsvendor
from . import decisions_portfolio as portfolio
from .robust import RobustModel
from .settings import Settings

SCENES = {
    "portfolio": portfolio.scene,
    "experiment": experiment.scene,
    "newsvendor": newsvendor.scene,
    "images": images.scene,
}


class DecisionsModel(Settings):
    """`market` is "classic", "stocks" or a `Dataset` of returns with periods as its targets."""

    topic = param.Selector(objects=list(SCENES), label="Topic", doc="The decision to look at.")

    market = param.Parameter("classic", label="Market", doc="The returns seen so far.")
    prices = param.Selector(
        objects=[None, True, False],
        label="File holds",
        doc="How a dropped file's numbers are read.",
    )
    periods = param.Integer(
        60, bounds=(10, 5000), label="Periods", doc="How many returns have been seen."
    )
    seed = param.Integer(0, bounds=(0, 2**32), label="Seed", doc="Redraws the classic market.")
    eps = param.Number(
        0.056, bounds=(0, 1e6), label="Radius ε", doc="The mean move of a period's returns."
    )
    alpha = param.Number(
        0.2, bounds=(1e-3, 1), label="Tail α", doc="The worst share, which CVaR averages."
    )
    rho = param.Number(
        10.0, bounds=(0, 1e3), label="Aversion ρ", doc="Cost is mean loss + ρ × CVaR."
    )
    p = param.Number(1.0, bounds=(1, None), label="Norm p", doc="How a move's length is measured.")
    floored = param.Boolean(
        False, label="Floor on returns", doc="Bounds how far an asset can fall."
    )
    floor = param.Number(
        -0.5, bounds=(-1e3, 0), label="Floor", doc="Or the asset's own lowest, if that is less."
    )
    validate = param.Boolean(
        False, label="Validate in time", doc="Judges each ε on the periods that follow."
    )

    sample_size = param.Integer(
        30, bounds=(2, 1000), label="Sample size", doc="The periods that each investor sees."
    )
    repetitions = param.Integer(
        200, bounds=(1, 1000), label="Repetitions", doc="Each draws a fresh sample."
    )

    demand_eps = param.Number(
        36.0, bounds=(0, 1e4), label="Radius ε", doc="The mean change of a day's demand."
    )
    overage = param.Number(
        1.0, bounds=(0.01, 100), label="Cost of a leftover", doc="For each unit that is not sold."
    )
    underage = param.Number(
        3.0, bounds=(0.01, 100), label="Cost of a lost sale", doc="For each unit of unmet demand."
    )
    ceiling = param.Number(
        200.0, bounds=(110, 1e4), label="Most demand", doc="The support runs from 0 to this."
    )
    bounded = param.Boolean(True, label="Bounded demand", doc="Whose worst case is drawn below.")

    image_eps = param.Number(
        0.5, bounds=(0, 1e3), label="Radius ε", doc="The mean change; a full pixel is 1."
    )
    image_p = param.Number(
        2.0, bounds=(1, None), label="Norm p", doc="Changing it rescales ε and κ to suit."
    )
    image_kappa = param.Number(
        math.inf, bounds=(0, None), label="Price κ", doc="The cost of changing a label."
    )
    image_count = param.Integer(
        50, bounds=(4, 357), label="Images", doc="The first of 357. More take longer."
    )

    def __init__(self, robust: RobustModel, **values: Any) -> None:
        self.own_returns: Dataset | None = None
        """The latest upload, which stays on the menu when another market is chosen."""
        super().__init__(**values)

    def check(self) -> None:
        if isinstance(self.market, Dataset):
            markets.check_size(*self.market.X.shape)
            self.own_returns = self.market
        elif not (isinstance(self.market, str) and self.market in markets.TITLES):
            raise InputError("market", f"must be {' or '.join(markets.TITLES)}, or your own file")

    @property
    def returns(self) -> Dataset:
        return self._returns_of(self.market)

    def open_market(self, market: str | Dataset) -> None:
        """Change the market, and with it ε, whose useful range follows the size of the returns."""
        self.update(market=market, eps=markets.opening_radius(self._returns_of(market)))

    def change_image_norm(self, p: float) -> None:
        """Change p, and keep the budget and the price of a label about as strong as they were."""
        p = number("image_p", p, 1, ends="[]")
        ratio = images.radius_unit(p) / images.radius_unit(self.image_p)
        eps, kappa = (float(f"{ratio * old:.3g}") for old in (self.image_eps, self.image_kappa))
        self.update(image_p=p, image_eps=eps, image_kappa=kappa)

    def scene(self) -> Callable[[ProgressCallback], Any]:
        """A function, safe on any thread, that computes the topic's scene at today's settings."""
        return SCENES[self.topic](self)

    def _returns_of(self, market: str | Dataset) -> Dataset:
        if isinstance(market, Dataset):
            return market
        if market == "stocks":
            return markets.stocks()
        return self.derive("classic", markets.classic, self.periods, self.seed)
