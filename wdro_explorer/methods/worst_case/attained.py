"""Which regime holds, and the finite worst case wherever there is one."""

import math

import numpy as np
from numpy.typing import NDArray

from ...problem.distribution import Atoms, Regime
from ...problem.fit import Fit
from ...problem.losses import SquaredLoss
from .moves import TIE, can_push, choose_flips, empirical_atoms, flipped_atoms, push, slide


def attained_worst_case(fit: Fit) -> tuple[Regime, Atoms | None]:
    """The regime, with the atoms of a worst case unless that is only approached."""
    if fit.value <= fit.empirical_loss * (1 + 1e-14):
        return Regime.NOTHING_MOVES, empirical_atoms(fit.problem)
    if isinstance(fit.problem.loss, SquaredLoss):
        return Regime.ATTAINED, _stretch_residuals(fit)
    flips = choose_flips(fit, fit.problem.eps, include_ties=True)
    atoms, leftover = flipped_atoms(fit.problem, flips), flips.leftover
    if leftover == 0 or not can_push(fit):
        return Regime.FLIPS_ONLY, atoms
    steep = _on_steepest_piece(fit, atoms)
    if not steep.any():
        return Regime.NOT_ATTAINED, None
    return Regime.ATTAINED, push(fit, atoms, steep * leftover / atoms.weight[steep].sum())


def _on_steepest_piece(fit: Fit, atoms: Atoms) -> NDArray[np.bool_]:
    """Where the loss already climbs at its full slope, so that a short push wastes nothing."""
    loss = fit.problem.loss
    t = loss.argument(atoms.features @ fit.theta + fit.intercept, atoms.targets)
    steep = np.zeros(len(t), dtype=bool)
    for slope, offset in getattr(loss, "pieces", ()):
        if abs(slope) == 1:
            steep |= slope * t + offset >= loss.value(t) - TIE
    return steep


def _stretch_residuals(fit: Fit) -> Atoms:
    """Squared loss: each sample moves in proportion to its residual, along (L v, −1/κ)."""
    problem, data = fit.problem, empirical_atoms(fit.problem)
    rmse = math.sqrt(fit.empirical_loss)
    shares = fit.arguments / rmse if rmse else np.ones(problem.n)
    steps = shares * math.sqrt(problem.eps / (fit.steepness**2 + 1 / problem.kappa))
    direction = fit.steepness * problem.cost.steepest_direction(fit.theta)
    return slide(data, steps, direction)._replace(targets=data.targets - steps / problem.kappa)
