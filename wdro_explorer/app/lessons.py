"""One-click states that each make one point. A test checks every claim against the numbers."""

from typing import NamedTuple


class Lesson(NamedTuple):
    title: str
    settings: dict[str, str]
    text: str
    attempt: str
    notice: str


LESSONS: dict[str, Lesson] = {}
