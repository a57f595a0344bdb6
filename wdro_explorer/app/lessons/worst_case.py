"""Lessons on what the adversary does."""

from .lesson import Lesson

LESSONS = {
    "escape": Lesson(
        title="Why mass escapes",
        settings="view=worst_case&gamma=1",
        text="Logistic loss only approaches slope 1, far on the wrong side of the boundary. A long "
        "move of little mass spends most of its way there, so it beats any short move of more.",
        attempt="Press Play.",
        notice="Mass and gap fall in step with γ while distance grows as 1/γ. The cost stays ε.",
    ),
    "hinge": Lesson(
        title="Why hinge loss needs no escape",
        settings="view=worst_case&loss=svm",
        text="Hinge loss has its full slope as soon as the margin drops to 1. Nudging the samples "
        "that are already there wastes nothing, so a finite worst case exists.",
        attempt="Tick “Escape anyway”, then move γ.",
        notice="The far atom gives exactly the same loss as the short moves, at every γ.",
    ),
    "flips": Lesson(
        title="When flipping labels is cheaper",
        settings="view=worst_case&kappa=1",
        text="A flip costs κ and adds a sample's margin to the loss. A move adds at most L per "
        "unit of cost. So the adversary flips the samples whose margin exceeds κL, surest first.",
        attempt="Raise κ to 3.",
        notice="At κ = 1 the whole budget goes on flips. By 3 none pays, and mass escapes instead.",
    ),
    "sparsity": Lesson(
        title="p = ∞ makes models sparse",
        settings="view=worst_case&data=decoys&p=inf&eps=0.1",
        text="With p = ∞ one unit of cost moves every feature at once, so the model pays ε times "
        "the 1-norm of θ. That is the lasso's penalty, and weak features are not worth it.",
        attempt="Set p to 2.",
        notice="At p = ∞ all nine decoys have coefficient exactly 0. At p = 2 none has.",
    ),
    "protection": Lesson(
        title="Σ protects a feature",
        settings="view=worst_case&data=decoys&eps=0.2&worst_case.feature=2",
        text="A large weight in Σ says that a feature is measured reliably: it is dear to move. "
        "The model can then lean on it without handing the adversary a lever.",
        attempt="Raise the Σ weight of x3 to 100.",
        notice="x3 goes from the weakest of the three signals to the strongest, and the "
        "worst-case loss falls.",
    ),
    "wall": Lesson(
        title="A wall stops the atoms",
        settings="view=worst_case&loss=svm&eps=4&walled=true&worst_case.hold=true"
        "&worst_case.pinned=[0.8,0.5,0]",
        text="Real features have bounds. Here one model is held fixed and the budget is large, so "
        "mass runs into the wall and the adversary must spend the rest less well.",
        attempt="Move the wall outward, then untick “Attack the pin”.",
        notice="The value rises to the unbounded one. A refitted model gives up on the features "
        "before the wall matters.",
    ),
}
