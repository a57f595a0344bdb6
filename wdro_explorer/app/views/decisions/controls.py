"""The controls of all four topics. Each shows only with the topics that it affects."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ....models import decisions_markets as markets
from ....models.decisions import DecisionsModel
from ....models.decisions_images import radius_unit
from ....models.decisions_newsvendor import RADII
from ....models.text import OWN_DATA, from_text
from ...problem_fields import P_STOPS
from ...widgets.field import Field, log_stops
from .upload import Upload

ALPHAS = [0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75, 1.0]
PERIODS = [10, 15, 20, 30, 40, 60, 100, 150, 200, 300]
COSTS = [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0]


class MarketField(Field):
    def write(self, text: str) -> None:
        self.model.open_market(self.model.own_returns if text == OWN_DATA else text)


class ImageNormField(Field):
    def write(self, text: str) -> None:
        self.model.change_image_norm(from_text(self.model, self.setting, text))


class PricesField(Field):
    def __init__(self, model: DecisionsModel, upload: Upload, shown: Callable[[], bool]) -> None:
        options = {None: "work it out", True: "prices", False: "returns"}
        super().__init__(model, "prices", options, shown=shown, unavailable=upload.why_no_choice)
        self._upload = upload

    def write(self, text: str) -> None:
        super().write(text)
        self._upload.read_again()


def fields(model: DecisionsModel, upload: Upload) -> list[Any]:
    return [*_market_fields(model, upload), *_newsvendor_fields(model), *_image_fields(model)]


def _during(model: DecisionsModel, *topics: str) -> Callable[[], bool]:
    return lambda: model.topic in topics


def _market_fields(model: DecisionsModel, upload: Upload) -> list[Any]:
    portfolio, experiment = _during(model, "portfolio"), _during(model, "experiment")
    both = _during(model, "portfolio", "experiment")

    def menu() -> dict[str, str]:
        return markets.TITLES | ({OWN_DATA: model.own_returns.name} if model.own_returns else {})

    def radii() -> list[float]:
        return [0.0, *model.derive("radii", markets.radii, model.returns)]

    def classic() -> bool:
        return portfolio() and model.market == "classic"

    def no_tail() -> str:
        return "No effect: at ρ = 0 the tail has no weight." if model.rho == 0 else ""

    return [
        MarketField(model, "market", menu, shown=portfolio),
        Field(model, "eps", radii, shown=portfolio),
        Field(model, "sample_size", PERIODS, shown=experiment),
        Field(model, "repetitions", [10, 20, 50, 100, 200, 500], shown=experiment),
        Field(model, "alpha", ALPHAS, shown=both, unavailable=no_tail),
        Field(model, "rho", [0.0, *log_stops(0.1, 100, 6)], shown=both),
        Field(model, "p", P_STOPS, shown=both),
        Field(model, "floored", shown=portfolio),
        Field(model, "floor", _steps(-1, 0, 0.05), shown=lambda: portfolio() and model.floored),
        Field(model, "validate", shown=portfolio),
        upload.zone,
        PricesField(model, upload, portfolio),
        Field(model, "periods", PERIODS, shown=classic),
        Field(model, "seed", range(21), shown=lambda: classic() or experiment()),
    ]


def _newsvendor_fields(model: DecisionsModel) -> list[Field]:
    stops = {
        "demand_eps": RADII.tolist(),
        "bounded": None,
        "ceiling": _steps(110, 300, 10),
        "overage": COSTS,
        "underage": COSTS,
    }
    return [Field(model, name, stops[name], shown=_during(model, "newsvendor")) for name in stops]


def _image_fields(model: DecisionsModel) -> list[Field]:
    shown = _during(model, "images")

    def scaled(high: float, step: float) -> list[float]:
        unit = radius_unit(model.image_p)
        return _steps(0, high * unit, step * unit)

    return [
        Field(model, "image_eps", lambda: scaled(1.2, 0.05), shown=shown),
        ImageNormField(model, "image_p", P_STOPS, shown=shown),
        Field(model, "image_kappa", lambda: [*scaled(4, 0.2)[1:], math.inf], shown=shown),
        Field(model, "image_count", [20, 30, 50, 75, 100, 150, 200, 357], shown=shown),
    ]


def _steps(low: float, high: float, step: float) -> list[float]:
    return (np.arange(low, high + step / 2, step).round(6) + 0.0).tolist()
