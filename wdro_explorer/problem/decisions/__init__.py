"""Decisions taken before an uncertain outcome is known: a portfolio, and an order of stock."""

from .base import DecisionFit, DecisionProblem
from .newsvendor import Newsvendor, NewsvendorFit
from .portfolio import Portfolio, PortfolioFit

__all__ = [
    "DecisionFit",
    "DecisionProblem",
    "Newsvendor",
    "NewsvendorFit",
    "Portfolio",
    "PortfolioFit",
]
