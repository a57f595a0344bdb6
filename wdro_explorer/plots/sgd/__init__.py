"""Figures of stochastic gradient runs."""
