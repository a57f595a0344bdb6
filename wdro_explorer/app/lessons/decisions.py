"""Lessons on robust decisions."""

from .lesson import Lesson

LESSONS = {
    "equal_weights": Lesson(
        title="Doubt makes weights equal",
        settings="view=decisions&decisions.eps=0.001",
        text="With p = 1 the adversary spends its budget on the asset you hold most of, so you pay "
        "for your largest weight. The less you trust the data, the lower that cap.",
        attempt="Raise ε to 1.",
        notice="The largest weights level off first, until all ten are 10%.",
    ),
    "newsvendor": Lesson(
        title="Only bounds move an order",
        settings="view=decisions&decisions.topic=newsvendor&decisions.demand_eps=0",
        text="Unbounded demand can always be pushed higher, at the same cost to any order. A "
        "ceiling limits that harm, so a larger order starts to pay.",
        attempt="Raise ε to 40.",
        notice="The bounded order rises and its cost bends. The unbounded order never moves.",
    ),
}
