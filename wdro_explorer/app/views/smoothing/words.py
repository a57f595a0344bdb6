"""The live sentence of each picture."""

import math

import numpy as np
from markupsafe import Markup

from ....models.smoothing_scenes import (
    FINEST_GRAPH_BETA,
    CriticalScene,
    GibbsScene,
    RatesScene,
    SliceScene,
)
from ....plots.numbers import short
from ...widgets.readout import tag

SMOOTHED = "F" + tag("sup", "β", style="line-height: 0")
SAMPLED = "F" + tag("sup", "β,m", style="line-height: 0")


def about_gibbs(scene: GibbsScene) -> Markup:
    gibbs = scene.gibbs
    count, effective = len(gibbs.draw_weights), gibbs.effective_draws
    places = " and ".join(short(z) for z in np.sort(scene.features(gibbs.maximisers)))
    flip = " and flips its label" if gibbs.maximisers_flipped.all() else ""
    best = (
        f"The best goes to z = {places}{flip}. "
        if len(gibbs.maximisers) == 1
        else f"Moves to z = {places} tie. "
    )
    distance = np.abs(gibbs.offsets[:, None] - gibbs.maximisers).min(axis=1)
    spread = np.trapezoid(gibbs.density.sum(axis=0) * distance, gibbs.offsets)
    starved = scene.choice.sampler == "prior" and effective < min(2, count)
    return Markup().join(
        [
            tag("b", "As β falls, mass settles on the best moves. "),
            best,
            f"At β = {short(scene.choice.beta)} the mass is {short(spread, 2)} away on "
            f"average. The effective number of draws is {short(effective)} of {count:,}",
            ": too few land near a peak." if starved else ".",
        ]
    )


def about_slice(scene: SliceScene) -> Markup:
    readings, theta = scene.readings, short(scene.choice.theta)
    slope = short(readings.smoothed.gradient.theta[0])
    if readings.kink is None:
        exact = short(readings.exact.gradient.theta[0])
        slopes = [f"At θ = {theta} F has slope {exact}, and ", SMOOTHED, f" has {slope}. "]
    else:
        ends = f"from {short(readings.kink.left)} to {short(readings.kink.right)}"
        slopes = [
            f"At θ = {theta} F has a kink: ∂F holds every slope {ends}, and ",
            SMOOTHED,
            f" has just one, {slope}. ",
        ]
    shortfall = short(readings.exact.value - readings.smoothed.value)
    return Markup().join(
        [
            tag("b", "As β falls, the smoothed slopes close in on ∂F. "),
            *slopes,
            f"Its value is {shortfall} too low there, so it is no guarantee.",
        ]
    )


def about_rates(scene: RatesScene) -> Markup:
    now, distance = scene.now, scene.now.graph_distance[0]
    graphs = (
        f"Below β = {short(FINEST_GRAPH_BETA)} the gradient graphs are too close to measure."
        if math.isnan(distance)
        else f"The gradient graphs are {short(distance, 2)} apart, where the theorem's rate "
        f"allows {short(now.graph_rate[0], 2)}."
    )
    return Markup().join(
        [
            tag("b", "The error in value falls like β|log β|. "),
            f"At β = {short(scene.choice.beta)}, ",
            SMOOTHED,
            f" is up to {short(now.value_error[0])} below F along the slice. {graphs}",
        ]
    )


def about_critical(scene: CriticalScene) -> Markup:
    return Markup().join(
        [
            tag("b", "As β falls, the critical points move to those of F. "),
            "This loss is not convex: F has two minima (circles) and a saddle (diamond). "
            f"At β = {short(scene.choice.beta)} each critical point of ",
            SMOOTHED,
            f" is within {short(max(*scene.distances, 1e-8), 2)} of its limit in (θ, λ).",
        ]
    )
