"""The numbers beside each picture, and a key to its terms."""

import math

from markupsafe import Markup

from ....models.smoothing_scenes import CriticalScene, GibbsScene, RatesScene, SliceScene
from ....plots.numbers import short
from ....studies.laboratory import CriticalPoint
from ...widgets.readout import table, table_row, tag
from .words import SAMPLED, SMOOTHED


def beside_gibbs(scene: GibbsScene) -> Markup:
    return _objectives(scene) + _notes(
        "THE GIBBS MEASURE",
        "The smoothed adversary: π₀ times exp(gain/β), rescaled to mass 1. Each draw is "
        "weighted so that together they stand in for it.",
        "Hollow draws have their label flipped." if len(scene.gibbs.gain) > 1 else "",
        "The guided sampler makes m draws for each local maximiser and label."
        if scene.choice.sampler == "guided"
        else "",
    )


def beside_slice(scene: SliceScene) -> Markup:
    return _objectives(scene) + _notes(
        "THEOREMS 2.1 AND 2.2",
        "The smoothed slopes approach the graph of ∂F, vertical segments included. The sampled "
        "slopes do too, but only if m grows as β falls, or the draws are guided.",
    )


def beside_rates(scene: RatesScene) -> Markup:
    now = scene.now
    numbers = {
        "value_error": ("Largest error in value", now.value_error[0]),
        "value_rate": ("Its rate", now.value_rate[0]),
        "graph_distance": ("Distance between graphs", now.graph_distance[0]),
        "graph_rate": ("Its rate", now.graph_rate[0]),
        "constant": ("C", now.constant),
        "smoothness": ("L₁", now.smoothness),
    }
    rows = (
        table_row([label, "too small" if math.isnan(value) else short(value)], data_number=key)
        for key, (label, value) in numbers.items()
    )
    return table(f"AT β = {short(scene.choice.beta)}", rows) + _notes(
        "THEOREM 2.3",
        "It says that some C makes both rates upper bounds. The C here is fitted: the least that "
        "covers the measured errors in value. L₁ is the empirical loss's largest curvature in θ.",
        "The distance is Hausdorff's, along the slice, with slopes divided by 2L₁.",
        "The theorem assumes a bounded space, such as the box, and a gain that is strongly "
        "concave in z. Elsewhere its rates are for comparison only.",
    )


def beside_critical(scene: CriticalScene) -> Markup:
    def listed(title: str, points: list[CriticalPoint]) -> Markup:
        rows = (
            table_row([point.kind, *(short(x, 4) for x in (point.theta, point.lam, point.value))])
            for point in points
        )
        return table(title, rows, ["", "θ", "λ", "value"])

    return (
        listed("EXACT", [track[0] for track in scene.tracks])
        + listed(f"SMOOTHED, AT β = {short(scene.choice.beta)}", scene.now)
        + _notes(
            "THEOREM 2.1",
            "For small β, every critical point of " + SMOOTHED + " is near one of F. That is all "
            "that a gradient method can promise here: it may stop at the higher minimum.",
            "A smoothed value understates the risk. It is never a guarantee.",
        )
    )


def _objectives(scene: GibbsScene | SliceScene) -> Markup:
    readings = scene.readings
    rows = []
    for key, symbol in {"exact": "F", "smoothed": SMOOTHED, "sampled": SAMPLED}.items():
        found = getattr(readings, key)
        slope = short(found.gradient.theta[0])
        if key == "exact" and readings.kink is not None:
            slope = f"{short(readings.kink.left, 2)} to {short(readings.kink.right, 2)}"
        rows.append(table_row([f"{key} " + symbol, slope, short(found.value, 6)], data_number=key))
    title = f"AT θ = {short(scene.choice.theta)}, λ = {short(readings.lam)}"
    return table(title, rows, ["", "slope in θ", "value"]) + _notes(
        "THREE OBJECTIVES",
        tag("b", "F") + " is λε plus the mean over samples of the largest gain. It bounds the "
        "worst-case loss of θ from above.",
        tag("b", SMOOTHED) + " replaces the largest gain by the softer "
        "β\N{NBSP}log\N{NBSP}E\N{NBSP}exp(gain/β), a mean under π₀.",
        tag("b", SAMPLED) + " estimates that mean from m draws.",
        tag("span", "Only F is a guarantee.", kind="bad") + " Smoothing understates the risk.",
    )


def _notes(title: str, *paragraphs: str) -> Markup:
    return tag("h2", title) + Markup().join(tag("p", text) for text in paragraphs if text)
