"""The Smoothing view: one of four pictures, each built when it is first shown."""

from collections.abc import Callable
from typing import Any, NamedTuple

from markupsafe import Markup

from ....models.smoothing import SmoothingModel
from ....models.smoothing_scenes import Scene
from ....plots.smoothing.critical import CriticalPicture
from ....plots.smoothing.gibbs import GibbsPicture
from ....plots.smoothing.rates import RatesPicture
from ....plots.smoothing.slices import SlicePicture
from ...exploration import Exploration
from ...view import View
from ...widgets.field import Field
from ...widgets.layout import box
from ...widgets.readout import Readout
from ...worker import Job
from . import tables, words
from .controls import smoothing_fields


class Page(NamedTuple):
    title: str
    Picture: Callable[[], Any]
    sentence: Callable[[Any], Markup]
    aside: Callable[[Any], Markup]


PAGES = {
    "gibbs": Page("Gibbs measure", GibbsPicture, words.about_gibbs, tables.beside_gibbs),
    "slice": Page("Objective and slope", SlicePicture, words.about_slice, tables.beside_slice),
    "rates": Page("Rates", RatesPicture, words.about_rates, tables.beside_rates),
    "critical": Page(
        "Critical points", CriticalPicture, words.about_critical, tables.beside_critical
    ),
}


class SmoothingView(View):
    Model = SmoothingModel

    def __init__(self, exploration: Exploration, model: SmoothingModel) -> None:
        super().__init__(exploration, model)
        self.pictures: dict[str, Any] = {}
        self.tables, self._stage, self._staged = Readout(), box("fill"), ""
        titles = {name: page.title for name, page in PAGES.items()}
        switch = Field(model, "picture", titles, kind="segments", look="bare")
        self.arrange(
            controls=smoothing_fields(model),
            main=[box("toolbar", switch), self._stage],
            aside=[self.tables],
            other_fields=[switch],
        )

    def job(self) -> Job:
        name, compute = self.model.picture, self.model.scene()
        return lambda progress: (name, compute(progress))

    def draw(self, result: tuple[str, Scene]) -> None:
        name, scene = result
        page = PAGES[name]
        if name not in self.pictures:
            self.pictures[name] = page.Picture()
        self.pictures[name].draw(scene)
        if name != self._staged:
            self._staged = name
            self._stage.objects = [box("fill", figure) for figure in self.pictures[name].figures]
            self.recolour()
        self.sentence.show(page.sentence(scene))
        self.tables.show(page.aside(scene))
