"""Gauss–Legendre panels that crowd around a peak, so that one rule serves every β."""

import numpy as np

from ...problem.checks import Array

_OUTWARD = np.array([0.7, 1.5, 2.5, 4, 6, 9, 14, 24, 45])
PANEL_EDGES = np.concatenate([-_OUTWARD[::-1], [0.0], _OUTWARD])
"""In units of the peak's width."""

_NODES, _MASSES = np.polynomial.legendre.leggauss(6)


def panel_rule(edges: Array) -> tuple[Array, Array]:
    """Nodes and log masses along the first axis, from edges in any order along it."""
    edges = np.sort(edges, axis=0)
    half = np.diff(edges, axis=0) / 2
    nodes = edges[:-1] + np.multiply.outer(_NODES + 1, half)
    log_masses = np.log(np.maximum(np.multiply.outer(_MASSES, half), 1e-300))
    return nodes.reshape(-1, *edges.shape[1:]), log_masses.reshape(-1, *edges.shape[1:])
