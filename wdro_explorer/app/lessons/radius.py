"""Lessons on how large the radius should be."""

from .lesson import Lesson

LESSONS = {
    "critical": Lesson(
        title="Too large a radius kills the model",
        settings="view=radius&data=decoys&eps=0.05",
        text="A little robustness tames the decoys and lowers held-out loss. But a large budget "
        "lets the adversary undo any signal, and then it is safest to use no feature at all.",
        attempt="Click right of the dashed line.",
        notice="Every coefficient is exactly 0, and the loss is a coin toss's: log 2 = 0.693.",
    ),
    "tangent": Lesson(
        title="Satisficing as a tangent",
        settings="view=radius&radius.picture=satisficing&radius.tau=1.2",
        text="Name a loss T that you can accept, instead of a radius. The flattest line from T "
        "that stays above the curve is the best promise any model can make. Its slope is the "
        "fragility.",
        attempt="Raise τ to 2.",
        notice="The line flattens and touches further out: a looser target buys a sturdier model.",
    ),
}
