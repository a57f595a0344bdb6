"""A dropped file of returns or prices, on its way to the job that reads it."""

from collections.abc import Callable

from ....models.decisions import DecisionsModel
from ....models.decisions_markets import from_file
from ...widgets.dropper import Dropper, Refuser
from ...worker import Job


class Upload:
    """The last file is kept, so that it can be read again as prices or as returns."""

    def __init__(self, model: DecisionsModel, wake: Callable[[], None], refuse: Refuser) -> None:
        self._model, self._wake = model, wake
        self._file: tuple[str, bytes] | None = None
        self._unread = False
        self.zone = Dropper("Your own returns or prices", self.receive, refuse)

    def receive(self, name: str, content: bytes) -> None:
        self._file = name, content
        self.read_again()

    def read_again(self) -> None:
        self._unread = True
        self._wake()

    def why_no_choice(self) -> str:
        return "Drop a file first." if self._file is None and self._model.prices is None else ""

    def take_job(self) -> Job | None:
        """The reading of a waiting file. It is given out once, so a bad file blocks nothing."""
        file, prices = self._file if self._unread else None, self._model.prices
        self._unread = False
        return None if file is None else lambda _: from_file(*file, prices)
