"""Stochastic gradient methods on the smoothed objective: the paper's two, and two beyond it."""

from .run import Run, sgd
from .settings import METHODS, Settings
from .status import State, Status

__all__ = ["METHODS", "Run", "Settings", "State", "Status", "sgd"]
