"""Lessons on auditing a model."""

from .lesson import Lesson

LESSONS = {
    "islands": Lesson(
        title="A real shift: penguins by island",
        settings="view=audit&data=penguins&eps=0.03&kappa=1&audit.picture=shift"
        "&audit.group=island&audit.held_out=Dream",
        text="Train on two islands and predict the third. The shift is far larger than the ball, "
        "so nothing is guaranteed, yet on Dream the robust fit halves the loss.",
        attempt="Hold out Biscoe.",
        notice="There the ordinary fit wins. Robustness is insurance, and it has a premium.",
    ),
}
