"""What a lesson consists of."""

from typing import NamedTuple


class Lesson(NamedTuple):
    """`settings` is a link's query: whatever it leaves out takes its default."""

    title: str
    settings: str
    text: str
    attempt: str
    notice: str
