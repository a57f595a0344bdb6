"""The page: tabs, lessons, theme and saving, around whichever view is showing."""

import asyncio
import contextlib
import io
from importlib import import_module
from typing import Any

import panel as pn
from panel.viewable import Viewer

from ..models.robust import RobustModel
from ..models.text import from_text
from ..plots import style
from ..problem.errors import InputError
from .address_bar import AddressBar, open_link
from .connection import is_served, tune
from .exploration import Exploration
from .lessons import LESSONS
from .saving import save
from .view import View
from .views import VIEWS, view_class
from .widgets.beacon import Beacon
from .widgets.field import Field
from .widgets.layout import box, download
from .widgets.readout import Readout, tag
from .worker import jobs_in_place

TITLE = "WDRO Explorer"
PAGE = """{% block postamble %}
<meta name="viewport" content="width=device-width, initial-scale=1">
{% endblock %}"""
NEUTRALS = ("ink", "muted", "grid", "band", "paper")

# A page learns the kinds of component as it opens. Panel tells only one page of a later kind, and
# leaves every other blank where it is used. So no view that has its own may wait to be imported.
import_module(".views.files", __package__)


def explore(model: RobustModel | None = None, view: str = "worst_case") -> "Explorer":
    """The explorer on `model`, to show in a notebook cell or to mark `.servable()`."""
    if not isinstance(model, RobustModel | None):
        raise InputError("model", f"must be a RobustModel, not {type(model).__name__}")
    pn.extension(inline=True)
    exploration = Exploration(model)
    exploration.view = view
    return Explorer(exploration)


class LessonField(Field):
    def write(self, text: str) -> None:
        self.model.open_lesson(from_text(self.model, "lesson", text))


class Explorer(Viewer):
    def __init__(self, exploration: Exploration) -> None:
        super().__init__()
        self.exploration = exploration
        self.current: View | None = None
        self._views: dict[str, View] = {}
        document = pn.state.curdoc
        self._served = is_served(document)
        self._address = AddressBar(exploration) if self._served else None
        complaints = open_link(exploration, pn.state.session_args) if self._served else []
        self._link_notice = Readout(look="notice", css_classes=["banner"])
        self._lesson = Readout(look="card", css_classes=["banner"])
        self._body = box("body")
        self._page = box(
            "explorer",
            self._header(),
            self._link_notice,
            self._lesson,
            self._body,
            sizing_mode="stretch_both" if self._served else "stretch_width",
            height=None if self._served else 700,
        )
        exploration.param.watch(self._follow, exploration.names())
        # A notebook's output opens solved, so that it also reads well with no kernel behind it.
        with contextlib.nullcontext() if self._served else jobs_in_place():
            self._follow()
        if complaints:
            self._link_notice.show(
                tag("b", "Part of this link was not used: "), " ".join(complaints)
            )
            exploration.robust.param.watch(lambda *_: self._link_notice.show(), RobustModel.names())
        if self._address is not None:
            document.title, document.template = TITLE, PAGE
            self._page.append(self._address)
            exploration.robust.param.watch(self._address.follow, RobustModel.names())
            tune(document)
            document.on_session_destroyed(lambda _: self.close())
        else:
            self._page.append(beacon := Beacon(margin=0))
            beacon.on_msg(self._resume)

    def __panel__(self) -> Any:
        return self._page

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        """An output misses what is sent before it is mounted, so the view waits for the beacon."""
        self.close()
        return super()._repr_mimebundle_(include, exclude)

    def close(self) -> None:
        """Stop any running job and stop following the model."""
        if self.current is not None:
            self.current.leave()

    def _resume(self, _: Any) -> None:
        if self.current is not None and not self.current.showing:
            self.current.enter()

    def _header(self) -> Any:
        state = self.exploration
        tabs = {name: title for name, (title, _) in VIEWS.items()}
        lessons = {"none": "none"} | {name: lesson.title for name, lesson in LESSONS.items()}
        self._fields = [
            Field(state, "view", tabs, kind="segments", look="tabs"),
            LessonField(state, "lesson", lessons, look="bare"),
            Field(state, "dark", look="bare"),
        ]
        self._fields[1].control.css_classes = ["push"]
        saver = download("Save", "exploration.json", self._saved)
        return box("header", Readout(tag("h1", TITLE)), *self._fields, saver)

    async def _saved(self) -> io.BytesIO:
        return io.BytesIO(await asyncio.to_thread(save, self.exploration))

    def _follow(self, *_: Any) -> None:
        state = self.exploration
        for field in self._fields:
            field.sync()
        self._lesson.show(*_lesson_card(state.lesson, state.view))
        self._page.param.update(
            css_classes=["explorer", "dark"] if state.dark else ["explorer"],
            styles=_css_variables(state.dark),
        )
        view = self._view(state.view)
        if view is self.current:
            view.recolour()
        else:
            self.close()
            self.current = view
            view.enter()
            self._body.objects = [view]
        if self._address is not None:
            self._address.follow()

    def _view(self, name: str) -> View:
        if name not in self._views:
            model = self.exploration.section(name)
            self._views[name] = view_class(name)(self.exploration, model)
            if self._address is not None:
                model.param.watch(self._address.follow, model.names())
        return self._views[name]


def _lesson_card(name: str | None, view: str) -> list[object]:
    if name is None or LESSONS[name].view != view:
        return []
    lesson = LESSONS[name]
    parts = {lesson.title: lesson.text, "Try": lesson.attempt, "Notice": lesson.notice}
    return [tag("span", tag("b", f"{heading}. "), text, " ") for heading, text in parts.items()]


def _css_variables(dark: bool) -> dict[str, str]:
    colours = {name: getattr(style, name.upper()) for name in NEUTRALS}
    themed = {f"--{name}": style.DARK[day] if dark else day for name, day in colours.items()}
    return themed | {"--robust": style.ROBUST}
