"""Lessons on what smoothing does."""

from .lesson import Lesson

LESSONS = {
    "kink": Lesson(
        title="Two best moves make a kink",
        settings="view=smoothing&smoothing.beta=0.001&smoothing.sampler=guided",
        text="At θ = 1 this sample has two equally good moves, and each gives F another slope. "
        "The Gibbs measure mixes them, so the smoothed slope lies between the two.",
        attempt="Move θ to 0.98, then to 1.02.",
        notice="Nearly all the mass jumps from one peak to the other, and F's slope changes sign.",
    ),
}
