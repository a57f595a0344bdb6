"""What a lesson consists of."""

from typing import NamedTuple
from urllib.parse import parse_qsl


class Lesson(NamedTuple):
    """`settings` is a link's query: whatever it leaves out takes its default."""

    title: str
    settings: str
    text: str
    attempt: str
    notice: str

    @property
    def texts(self) -> dict[str, str]:
        return dict(parse_qsl(self.settings))

    @property
    def view(self) -> str:
        return self.texts["view"]
