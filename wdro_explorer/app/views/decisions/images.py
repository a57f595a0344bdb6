"""Worst-case images of handwritten digits."""

import math

import numpy as np
from markupsafe import Markup

from ....models.decisions import DecisionsModel
from ....models.decisions_images import WHOLE, ImagesScene
from ....plots.decisions.gallery import Gallery
from ....plots.decisions.parts import whole_percent
from ...widgets.layout import box
from ...widgets.readout import table, table_row, tag
from .certificate import certificate

ABOUT = (
    "The first {count} of the 357 threes and eights in scikit-learn's digits (Alpaydin and "
    "Kaynak), with pixels held from 0 to 1. The model is the robust linear SVM for this ball.",
    "Orange is ink added and blue is ink removed, scaled to the largest change shown. A flipped "
    "label is framed. Where an image's mass is split, its costliest part is shown.",
)


class ImagesTopic:
    title = "Images"

    def __init__(self, model: DecisionsModel) -> None:
        self.gallery = Gallery()
        self.page = box("fill", self.gallery.figure)

    def draw(self, scene: ImagesScene) -> None:
        self.gallery.draw(scene)

    def describe(self, scene: ImagesScene) -> list[object]:
        problem, redrawn, flipped = scene.fit.problem, len(scene.redrawn), len(scene.flipped)
        images, subset = scene.images, f"the first {problem.n} threes and eights"
        if not scene.fit.theta.any():
            why = f"With this budget no use of the pixels of {subset} beats a constant guess."
            return [tag("b", "The model has given up. "), why, _remedy(problem.kappa)]
        if not redrawn + flipped:
            return [tag("b", "Nothing changes. "), f"The worst case is {subset} as they are."]
        deeds = [f"redraws {redrawn}"] * bool(redrawn) + [f"relabels {flipped}"] * bool(flipped)
        reasons = [
            " It lends the other digit's strokes to those that the model is least sure of."
            * bool(redrawn),
            " It relabels those that the model is surest of." * bool(flipped),
        ]
        partly = ", some only in part" * bool((images.share[images.most_changed] < WHOLE).any())
        opening = tag("b", f"The adversary {' and '.join(deeds)} of {subset}{partly}.")
        kinds = " of each kind" * bool(redrawn and flipped)
        return [opening, *reasons, f" The most changed{kinds} come first."]

    def tabulate(self, scene: ImagesScene) -> Markup:
        fit, worst = scene.fit, scene.images.distribution
        problem, atoms = fit.problem, worst.atoms
        margins = {
            "The images as written": (problem.targets * fit.scores(problem.X), None),
            "The worst case": (atoms.targets * fit.scores(atoms.features), atoms.weight),
        }
        rows = [
            table_row([label, whole_percent(np.average(margin <= 0, weights=masses))])
            for label, (margin, masses) in margins.items()
        ]
        errors = table("SHARE THAT THE MODEL GETS WRONG", rows) if fit.theta.any() else Markup()
        about = (tag("p", text.format(count=problem.n), kind="muted") for text in ABOUT)
        proof = certificate(fit, worst, "model", "loss")
        return proof + errors + tag("h2", "ABOUT") + Markup().join(about)


def _remedy(kappa: float) -> str:
    if kappa == 0:
        return " Raise κ."
    return " Lower ε." if kappa == math.inf else " Lower ε or raise κ."
