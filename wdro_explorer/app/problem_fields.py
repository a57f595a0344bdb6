"""The controls of the shared model, for any view to pick from."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..models.robust import RobustModel
from ..models.text import OWN_DATA, to_text
from ..problem.losses import EXACT_LOSSES
from ..problem.metric import spreads
from ..problem.problem import Problem
from ..studies.dataset import Dataset
from ..studies.datasets import DATASETS
from .widgets.field import Field, log_stops

if TYPE_CHECKING:
    from .exploration import Exploration

P_STOPS = [1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.7, 2.0, 2.5, 3.0, 4.0, 5.0, 7.0, 10.0, 20.0, math.inf]
SIGMA_PRESETS = {"standardize": "standardize", "mahalanobis": "Mahalanobis", None: "identity"}
RESHAPED = "Then reshaped by the Σ sliders of Worst case."


class DataField(Field):
    """The bundled sets, and the user's own while there is one."""

    def __init__(self, exploration: "Exploration") -> None:
        self._exploration = exploration
        super().__init__(exploration.robust, "data", self._menu)

    def read(self) -> str:
        data = self._exploration.robust.data
        return data if isinstance(data, str) else OWN_DATA

    def write(self, text: str) -> None:
        self.model.update(data=self._own().get(text, text))

    def sync(self) -> None:
        super().sync()
        data = self._exploration.robust.dataset
        n, d = data.X.shape
        unlinked = " A link cannot carry it, but Save does." * (self.read() == OWN_DATA)
        self.control.help = f"{n:,} × {d}. {data.description}{unlinked}"

    def _menu(self) -> dict[str, str]:
        titles = {name: recipe.title for name, recipe in DATASETS.items()}
        return titles | {key: data.name for key, data in self._own().items()}

    def _own(self) -> dict[str, Dataset]:
        kept = {OWN_DATA: self._exploration.own_data, "spare": self._exploration.spare_data}
        return {key: data for key, data in kept.items() if data is not None}


class SigmaField(Field):
    """The presets, and a matrix or vector that was set from code."""

    def read(self) -> str:
        sigma = self.model.sigma
        return to_text(sigma) if isinstance(sigma, str | None) else "custom"

    def sync(self) -> None:
        super().sync()
        reshaped = self.model.stretch != 1 or self.model.weights is not None
        self.control.help = RESHAPED if reshaped else self.model.param.sigma.doc


def problem_fields(exploration: "Exploration", *names: str) -> list[Field]:
    """Any of: data, seed, loss, eps, kappa, p, sigma and fit_intercept."""
    model = exploration.robust

    def single_feature() -> str:
        return "With one feature, every p is the same." if model.problem.d == 1 else ""

    def fixed_data() -> str:
        seeded = isinstance(model.data, str) and DATASETS[model.data].seeded
        return "" if seeded else "Only synthetic data can be redrawn."

    def losses() -> dict[str, str]:
        fitting = (loss for loss in EXACT_LOSSES.values() if loss.task == model.dataset.task)
        return {
            loss.name: loss.title if loss.name in loss.title else f"{loss.title} ({loss.name})"
            for loss in fitting
        }

    def sigmas() -> dict[Any, str]:
        return SIGMA_PRESETS | (
            {} if isinstance(model.sigma, str | None) else {"custom": "as given"}
        )

    makers = {
        "data": lambda: DataField(exploration),
        "seed": lambda: Field(model, "seed", range(21), unavailable=fixed_data),
        "loss": lambda: Field(model, "loss", losses),
        "eps": lambda: Field(model, "eps", lambda: _eps_stops(_eps_unit(model))),
        "kappa": lambda: Field(model, "kappa", lambda: _kappa_stops(*_kappa_unit(model))),
        "p": lambda: Field(model, "p", P_STOPS, unavailable=single_feature),
        "sigma": lambda: SigmaField(model, "sigma", sigmas),
        "fit_intercept": lambda: Field(model, "fit_intercept"),
    }
    return [makers[name]() for name in names]


def _eps_unit(model: RobustModel) -> float:
    """The cost of moving the typical feature by one standard deviation, to a power of ten."""
    if isinstance(model.sigma, str):
        return 1.0
    spread = model.derive("spreads", spreads, model.problem.X)
    moves = model.problem.cost.metric.times_root(spread)
    return _decade(float(np.median(np.abs(moves))) ** model.problem.power)


def _kappa_unit(model: RobustModel) -> tuple[float, bool]:
    """In regression κ is per unit of the raw target, so its stops follow the target's spread."""
    problem = model.problem
    per_target = model.derive("kappa_unit", _per_target_spread, model.ordinary.problem)
    return _decade(_eps_unit(model) * per_target), problem.loss.classifies


def _per_target_spread(problem: Problem) -> float:
    if problem.loss.classifies:
        return 1.0
    return float(spreads(problem.targets[:, None])[0]) ** -problem.power


def _decade(size: float) -> float:
    return 10.0 ** round(math.log10(np.clip(size, 1e-100, 1e25)))


@lru_cache(maxsize=64)
def _eps_stops(unit: float) -> list[float]:
    return [0.0, *log_stops(1e-3 * unit, 10 * unit, 16)]


@lru_cache(maxsize=64)
def _kappa_stops(unit: float, allows_zero: bool) -> list[float]:
    return [0.0] * allows_zero + log_stops(0.03 * unit, 30 * unit, 16) + [math.inf]
