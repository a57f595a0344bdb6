"""Data, experiments and summaries for walls, worst-case images, portfolios and orders."""

from .experiment import ClassicExperiment, classic_experiment
from .images import WorstImages, digits_problem, worst_images
from .markets import classic_returns, demand_sample, stock_returns, true_cost, true_optimum
from .outcomes import WorstScenarios, worst_scenarios
from .wall import WallEffect, wall_around, wall_effect

__all__ = [
    "ClassicExperiment",
    "WallEffect",
    "WorstImages",
    "WorstScenarios",
    "classic_experiment",
    "classic_returns",
    "demand_sample",
    "digits_problem",
    "stock_returns",
    "true_cost",
    "true_optimum",
    "wall_around",
    "wall_effect",
    "worst_images",
    "worst_scenarios",
]
