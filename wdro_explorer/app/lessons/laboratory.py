"""Lessons on training by smoothed stochastic gradients."""

from .lesson import Lesson

LESSONS = {
    "fixed_beta": Lesson(
        title="The bias of fixed β",
        settings="view=sgd",
        text="Smoothing makes the adversary jitter, which spends budget and pushes λ up. With β "
        "fixed, SGD heads for that shifted minimiser: the pink ring, not the star.",
        attempt="Press Run, then lower β₀ to 0.1.",
        notice="Fixed β stalls near 4% while vanishing β keeps falling. A smaller β₀ only lowers "
        "the level.",
    ),
    "sampling_floor": Lesson(
        title="The sampling floor",
        settings="view=sgd&sgd.dimension=5",
        text="The sampled adversary can only move to one of its m draws. In five dimensions even "
        "the nearest costs more than ε, so λ climbs to its bound whatever β does.",
        attempt="Raise m to 1024, then set d to 1.",
        notice="Four times the draws leave the floor in place. The guided sampler never meets it.",
    ),
}
