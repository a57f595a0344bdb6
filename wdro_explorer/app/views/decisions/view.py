"""The Decisions view: one topic at a time, whose figures are made when it is first shown."""

from typing import Any

from ....models.decisions import DecisionsModel
from ....models.decisions_experiment import ExperimentScene
from ....models.decisions_portfolio import PortfolioScene
from ....problem.progress import Progress
from ....studies.dataset import Dataset
from ...exploration import Exploration
from ...view import View
from ...widgets.control import button
from ...widgets.field import Field
from ...widgets.layout import box
from ...widgets.readout import Readout
from ...worker import Job
from .controls import fields
from .experiment import ExperimentTopic
from .images import ImagesTopic
from .newsvendor import NewsvendorTopic
from .portfolio import PortfolioTopic
from .upload import Upload

TOPICS: dict[str, Any] = {
    "portfolio": PortfolioTopic,
    "experiment": ExperimentTopic,
    "newsvendor": NewsvendorTopic,
    "images": ImagesTopic,
}


class DecisionsView(View):
    """A topic has a `title` and a `page`, and can `draw`, `describe` and `tabulate` its scene."""

    Model = DecisionsModel

    def __init__(self, exploration: Exploration, model: DecisionsModel) -> None:
        super().__init__(exploration, model)
        self.scene: Any = None
        self.topics: dict[str, Any] = {}
        self.tables = Readout()
        self.upload = Upload(model, self.worker.request, self.complain)
        self.choose = button(
            "Choose ε by validation", "Take the ε with the least held-out cost.", self._validate
        )
        self._choosing = self._growing = False
        self._stage, self._side = box("fill"), box("small", visible=False)
        titles = {name: topic.title for name, topic in TOPICS.items()}
        menu = Field(model, "topic", titles, kind="segments", look="bare")
        self.arrange(
            controls=fields(model, self.upload),
            main=[box("toolbar", menu), self._stage],
            aside=[self.tables, box("toolbar", self.choose), self._side],
            other_fields=[menu],
        )
        self._present(model.topic, model.topic == "portfolio" and model.validate)

    def job(self) -> Job:
        name, compute = self.model.topic, self.upload.take_job() or self.model.scene()
        return lambda progress: (name, compute(progress))

    def draw(self, result: tuple[str, Any]) -> None:
        name, scene = result
        if isinstance(scene, Dataset):
            self.model.open_market(scene)
            return
        validation = scene.validation if isinstance(scene, PortfolioScene) else None
        topic, self.scene = self._present(name, validation is not None), scene
        topic.draw(scene)
        self.sentence.show(*topic.describe(scene))
        self.tables.show(topic.tabulate(scene))
        if validation is not None and self._choosing:
            self._choosing, self.model.eps = False, validation.eps
        self._growing = isinstance(scene, ExperimentScene | PortfolioScene) and scene.partial
        if self._growing:
            self.worker.request()

    def _report(self, progress: Progress) -> None:
        """A scene that is still growing shows its own progress, and its sentence stays true."""
        if not self._growing:
            super()._report(progress)

    def _changed(self, *events: Any) -> None:
        self._growing = False
        super()._changed(*events)

    def sync(self) -> None:
        super().sync()
        self.choose.visible = self.upload.zone.visible = self.model.topic == "portfolio"
        self._choosing &= self.model.validate

    def _present(self, name: str, validated: bool) -> Any:
        if name not in self.topics:
            self.topics[name] = TOPICS[name](self.model)
        topic, self._side.visible = self.topics[name], validated
        self._place(self._stage, topic.page)
        if validated:
            self._place(self._side, topic.side)
        return topic

    def _place(self, holder: Any, content: Any) -> None:
        if holder.objects != [content]:
            holder.objects = [content]
            self.recolour()

    def _validate(self) -> None:
        self.model.validate = self._choosing = True
        self.worker.request()
