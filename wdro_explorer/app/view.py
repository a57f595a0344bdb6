"""What all views share. A change goes one way: control → model → job → draw."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import panel as pn
from markupsafe import Markup
from panel.viewable import Viewer

from ..models.settings import Settings, plain_message
from ..plots.style import apply_theme
from ..problem.errors import CertificationError
from ..problem.progress import Progress
from .connection import is_served
from .widgets.field import Field
from .widgets.layout import box
from .widgets.readout import Readout, tag
from .worker import NO_NEWS, Job, Worker

if TYPE_CHECKING:
    from .exploration import Exploration

STALE = " The picture is from the last settings that worked."


class View(Viewer):
    """One question with its controls and pictures. It does nothing while it is not showing.

    A subclass names its `Model`, which is built from the shared `RobustModel`. It calls `arrange`
    once, and implements `job` and `draw`. A job that streams calls `worker.request()` from `draw`.
    """

    Model: ClassVar[type[Settings]]
    idle_settings: ClassVar[frozenset[str]] = frozenset()
    """Settings, of either model, whose change needs no new job."""

    def __init__(self, exploration: "Exploration", model: Any) -> None:
        super().__init__()
        self.exploration, self.robust, self.model = exploration, exploration.robust, model
        self.sentence = Readout(look="sentence")
        self.notice = Readout(look="notice overlay", css_classes=["over"])
        self.worker = Worker(self.job, self._show, self._fail, self._report)
        self.fields: list[Field] = []
        self._watchers: list[Any] = []
        self._failure = ""

    def job(self) -> Job:
        """Capture the settings as they are now, in a function that computes what `draw` needs."""
        raise NotImplementedError

    def draw(self, result: Any) -> None:
        raise NotImplementedError

    def arrange(
        self,
        controls: Sequence[Any],
        main: Sequence[Any],
        aside: Sequence[Any] = (),
        other_fields: Sequence[Field] = (),
    ) -> None:
        """`other_fields` are those placed in `main` or `aside`, which must follow the model too."""
        self.fields = [part for part in (*controls, *other_fields) if isinstance(part, Field)]
        for field in self.fields:
            field.control.param.watch(lambda _: self._mark(), "error")
        self._main = box("main", self.sentence, self.notice, *main)
        sides = [box("aside", *aside)] if aside else []
        self._page = box(
            "view" if aside else "view unsided", box("controls", *controls), self._main, *sides
        )

    def __panel__(self) -> Any:
        return self._page

    @property
    def showing(self) -> bool:
        return bool(self._watchers)

    def enter(self) -> None:
        self._watchers = [
            model.param.watch(self._changed, model.names()) for model in (self.robust, self.model)
        ]
        self._forgive()
        self.sync()
        self.recolour()
        self.worker.request()

    def leave(self) -> None:
        self.worker.stop()
        while self._watchers:
            watcher = self._watchers.pop()
            watcher.inst.param.unwatch(watcher)

    def sync(self) -> None:
        """Bring the controls up to date."""
        for field in self.fields:
            field.sync()

    def recolour(self) -> None:
        """Apply the theme. A view that swaps in a new figure calls this afterwards."""
        with self.batched():
            for pane in self._page.select(pn.pane.Bokeh):
                if pane.object is not None:
                    apply_theme(pane.object, self.exploration.dark)

    @contextlib.contextmanager
    def batched(self) -> Iterator[None]:
        """Send the changes made inside as one message, so the browser paints once."""
        with pn.io.hold() if is_served(pn.state.curdoc) else contextlib.nullcontext():
            yield
        pn.io.push_notebook(self._page)

    def complain(self, error: Exception) -> None:
        """Say why an action was refused, until the next picture is drawn."""
        self.notice.show(plain_message(error))

    def _changed(self, *events: Any) -> None:
        self._forgive()
        if any(event.name not in self.idle_settings for event in events):
            self.worker.request()
        else:
            self.sync()

    def _forgive(self) -> None:
        for field in self.fields:
            field.forgive()

    def _show(self, result: Any) -> None:
        with self.batched():
            self._failure = ""
            self.draw(result)
            self.sync()
            self._mark()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, ValueError | CertificationError):
            logging.getLogger(__name__).error("A view failed", exc_info=error)
        self._failure = plain_message(error)
        self.sync()
        for field in self.fields:
            if field.setting == getattr(error, "argument", None):
                field.control.error = self._failure
        self._mark()

    def _report(self, progress: Progress) -> None:
        self.sync()
        if progress is not NO_NEWS or not self.notice.html:
            self.notice.show(describe_progress(progress))

    def _mark(self) -> None:
        """While a setting is refused or a job has failed, the picture is kept but dimmed."""
        cause = self._failure or next((f.control.error for f in self.fields if f.control.error), "")
        self.notice.show(cause and cause + STALE * bool(self.sentence.html))
        self._main.css_classes = ["main", "stale"] if cause else ["main"]


def describe_progress(progress: Progress) -> Markup:
    if progress is NO_NEWS:
        return tag("b", "Working …")
    gap = "" if progress.gap is None else f", gap {progress.gap:.1g}"
    return tag("b", "Working: ") + f"{progress.done} of {progress.total}{gap}"
