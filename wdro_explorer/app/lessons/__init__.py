"""One-click states that each make one point. A test checks every claim against the numbers."""

from . import audit, decisions, laboratory, radius, smoothing, worst_case

LESSONS = {
    name: lesson
    for topic in (worst_case, radius, smoothing, laboratory, audit, decisions)
    for name, lesson in topic.LESSONS.items()
}
