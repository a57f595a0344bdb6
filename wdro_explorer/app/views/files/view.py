"""The Your data view: a file comes in, and its columns and first rows are shown as understood."""

from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from ....models.files import FilesModel, Picks, Reading, Upload, as_reading
from ....models.robust import RobustModel
from ....models.settings import plain_message
from ....problem.progress import ProgressCallback
from ....studies.dataset import Dataset
from ...exploration import Exploration
from ...problem_fields import problem_fields
from ...saving import restore
from ...view import View
from ...widgets.control import Control, button
from ...widgets.dropper import Dropper
from ...widgets.layout import box
from ...widgets.readout import Readout, tag
from ...worker import Job
from . import tables, words
from .controls import pick_fields
from .sheet import Sheet

NEXT_STEPS = {"worst_case": "Worst case →", "radius": "Choose ε", "audit": "Audit"}
UNREAD = Reading(name="")


class Frame(NamedTuple):
    """`reading` is of the open file, if any. The tables are of that file, or the shared data."""

    upload: Upload | None
    reading: Reading | None
    listed: list[str]
    columns: Markup
    preview: Markup
    notes: Markup


class Saved(NamedTuple):
    """A dropped exploration, opened on its own so that a damaged one touches nothing."""

    name: str
    opened: Exploration | None
    complaint: str = ""


class FilesView(View):
    Model = FilesModel
    idle_settings = frozenset(RobustModel.names()) - {"data", "seed"}

    def __init__(self, exploration: Exploration, model: FilesModel) -> None:
        super().__init__(exploration, model)
        self.reading = UNREAD
        self._listed: list[str] = []
        self._saved_file: tuple[str, bytes] | None = None
        self.dropper = Dropper("Your file", self.receive, self.complain)
        self.columns, self.preview = (Sheet(sizing_mode="stretch_both") for _ in range(2))
        self.notes = Readout()
        self.search = Control(kind="text", look="bare", label="Find columns by name or kind")
        self.back = button("Back to the file", "Use the dropped file again.", self._reopen)
        self._tickers = [
            button(label, "Applies to every column found.", partial(self._tick_listed, used))
            for label, used in (("Tick all", True), ("Untick all", False))
        ]
        self._steps = [
            button(label, "Go on with this data.", partial(exploration.update, view=view))
            for view, label in NEXT_STEPS.items()
        ]
        self._steps[0].look = "primary"
        self.columns.on_msg(lambda event: model.tick([event.data[0]], bool(event.data[1])))
        self.search.param.watch(lambda _: self.worker.request(), "value")
        self.arrange(
            controls=[
                self.dropper,
                *problem_fields(exploration, "data"),
                self.back,
                *pick_fields(model, lambda: self.reading),
            ],
            main=[
                box("toolbar", self.search, *self._tickers),
                box("fill", self.columns, styles={"flex-grow": "3"}),
                Readout("The first rows, as they were understood", look="muted"),
                box("fill", self.preview, styles={"flex-grow": "2"}),
            ],
            aside=[box("toolbar", *self._steps), self.notes],
        )

    def receive(self, name: str, content: bytes) -> None:
        with self.batched():
            self.notice.show(tag("b", "Reading "), tables.clipped(name, 60), " …")
        if name.lower().endswith(".json"):
            self._saved_file = name, content
        else:
            self.reading = UNREAD
            self.model.receive(name, content)
            self.search.value = ""
        self.worker.request()

    def enter(self) -> None:
        super().enter()
        self._watchers.append(self.model.picks.param.watch(self._changed, Picks.names()))

    def job(self) -> Job:
        if self._saved_file is not None:
            saved_file, self._saved_file = self._saved_file, None
            return lambda _: _open_saved(*saved_file)
        read, upload = self.model.reading(), self.model.upload
        current, search = self.robust.dataset, self.search.value

        def compute(_: ProgressCallback) -> Frame:
            reading = read()
            if reading and reading.data and reading.data is not current:
                self.robust.prepare(reading.data)
            shown = reading if reading and reading.table else as_reading(current)
            found = tables.entries(shown, search)
            return Frame(
                upload,
                reading,
                listed=[entry.column.name for entry in found if entry.role != "target"],
                columns=tables.column_table(found, tickable=shown is reading),
                preview=tables.preview(shown, found),
                notes=words.notes(shown, with_guide=shown is not reading),
            )

        return compute

    def draw(self, frame: Frame | Saved) -> None:
        if isinstance(frame, Saved):
            self._carry_on_from(frame)
        elif frame.upload is self.model.upload and self.model.is_open == bool(frame.reading):
            self.reading, self._listed = frame.reading or UNREAD, frame.listed
            self.columns.show(frame.columns)
            self.preview.show(frame.preview)
            self.notes.show(frame.notes)
            self.sentence.show(self._conclude(frame.reading))

    def sync(self) -> None:
        super().sync()
        self.back.visible = self.model.upload is not None and not self.model.is_open
        for ticker in self._tickers:
            ticker.visible = self.reading.table is not None

    def _conclude(self, reading: Reading | None) -> Markup:
        """Share the file's data if it gave any, and say how things stand."""
        if reading is None:
            return words.invitation(self.robust.dataset)
        complaint = reading.complaint
        if reading.data is not None:
            try:
                self.model.adopt(reading.data)
                return words.success(reading)
            except ValueError as refusal:
                complaint = plain_message(refusal)
        return words.refusal(reading.name, complaint, self.robust.dataset)

    def _carry_on_from(self, saved: Saved) -> None:
        if saved.opened is None:
            self.sentence.show(words.refusal(saved.name, saved.complaint, self.robust.dataset))
            return
        values = saved.opened.values().items()
        data: dict[str, Any] = {key: value for key, value in values if isinstance(value, Dataset)}
        self.model.upload = None
        self.worker.request()
        self.exploration.reset()
        self.exploration.apply(saved.opened.texts(), data)

    def _reopen(self) -> None:
        self.model.reopen()
        self.worker.request()

    def _tick_listed(self, used: bool) -> None:
        self.model.tick(self._listed, used)


def _open_saved(name: str, content: bytes) -> Saved:
    opened = Exploration()
    try:
        restore(opened, content)
    except ValueError as refusal:
        return Saved(name, None, plain_message(refusal))
    return Saved(name, opened)
