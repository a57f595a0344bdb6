"""Everything one user has set, and its form as flat text for links, lessons and saved files.

The keys are `eps` for the shared model, `sgd.seeds` for a view's own, and `view` for the page's.
"""

import contextlib
from collections.abc import Mapping
from typing import Any

import param

from ..models.editing import is_edited
from ..models.robust import RobustModel
from ..models.settings import Settings, plain_message
from ..models.text import OWN_DATA, from_text, to_text
from ..problem.errors import InputError
from ..studies.dataset import Dataset
from .lessons import LESSONS
from .views import VIEWS, view_class


class Exploration(Settings):
    view = param.Selector(objects=list(VIEWS), label="View", doc="The question to look at.")
    lesson = param.Selector(
        objects=[None, *LESSONS], label="Lesson", doc="Sets the explorer up to make one point."
    )
    dark = param.Boolean(False, label="Dark", doc="Light text on a dark page.")

    def __init__(self, robust: RobustModel | None = None) -> None:
        self.robust = robust or RobustModel()
        self.own_data: Dataset | None = None
        """The latest uploaded or edited data, which stays on the menu when other data is chosen."""
        self.spare_data: Dataset | None = None
        """The latest of the other of those two kinds, so that an edit never displaces an upload."""
        self._sections: dict[str, Settings] = {}
        super().__init__()
        self._keep_own_data()
        self.robust.param.watch(self._keep_own_data, "data")

    def section(self, view: str) -> Any:
        """A view's own model, made on first use."""
        if view not in self._sections:
            self._sections[view] = view_class(view).Model(self.robust)
        return self._sections[view]

    def values(self) -> dict[str, Any]:
        """A pair (X, y) is stored as a table, and a function for Σ as what it gives."""
        robust, own = self.robust, dict[str, Any]()
        if not isinstance(robust.data, str):
            own["data"] = robust.dataset
        if callable(robust.sigma):
            own["sigma"] = robust.sigma(robust.problem.X)
        return {
            prefix + name: getattr(model, name)
            for prefix, model in self._models()
            for name in model.names()
        } | own

    def texts(self) -> dict[str, str]:
        return {key: to_text(value) for key, value in self.values().items()}

    def apply(self, texts: Mapping[str, str], tables: Mapping[str, Dataset] = {}) -> list[str]:
        """Set every value that can be set, and return a complaint about each of the others."""
        wanted = {key.partition(".")[0] for key in texts if "." in key}
        for view in (view for view in VIEWS if view in wanted):
            self.section(view)
        unread, complaints = dict(texts), []
        for prefix, model in self._models():
            values = {}
            for name in (name for name in model.names() if prefix + name in unread):
                try:
                    values[name] = _read(
                        model, name, unread.pop(prefix + name), tables.get(prefix + name)
                    )
                except ValueError as refusal:
                    complaints.append(plain_message(refusal))
            complaints += _set_what_is_valid(model, values)
        return complaints + [f"{key[:40]!r} is not a setting." for key in list(unread)[:5]]

    def reset(self) -> None:
        """Return the shared model and the views' own to their defaults."""
        for model in (*self._sections.values(), self.robust):
            model.update(**{name: model.param[name].default for name in model.names()})

    def open_lesson(self, name: str | None) -> None:
        self.lesson = name
        if name is not None:
            self.reset()
            self.apply(LESSONS[name].texts)

    def _models(self) -> list[tuple[str, Settings]]:
        """The page comes last, so that a view opens on settings that are already in place."""
        sections = [(f"{view}.", model) for view, model in self._sections.items()]
        return [("", self.robust), *sections, ("", self)]

    def _keep_own_data(self, *_: object) -> None:
        if not isinstance(self.robust.data, str):
            earlier, self.own_data = self.own_data, self.robust.dataset
            if earlier and is_edited(earlier) != is_edited(self.own_data):
                self.spare_data = earlier


def _read(model: Settings, name: str, text: str, table: Dataset | None) -> Any:
    if text != OWN_DATA or type(model.param[name]) is not param.Parameter:
        return from_text(model, name, text)
    if table is None:
        raise InputError(name, "was uploaded or edited, so only a saved exploration holds it")
    return table


def _set_what_is_valid(model: Settings, values: dict[str, Any]) -> list[str]:
    """Together if possible, since some values are valid only beside others."""
    with contextlib.suppress(ValueError):
        model.update(**values)
    complaints = []
    for name, value in values.items():
        try:
            if getattr(model, name) is not value:
                model.update(**{name: value})
        except ValueError as refusal:
            complaints.append(plain_message(refusal))
    return complaints
