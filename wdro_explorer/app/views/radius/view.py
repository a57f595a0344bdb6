"""The Radius view. A second worker runs the slower study, so that moving ε never restarts it."""

import math
from typing import Any

from bokeh import events

from ....models.radius import Findings, Question, RadiusModel, Scene
from ....models.settings import plain_message
from ....plots.radius.path import CoefficientPlot, LossPlot
from ....plots.radius.rule import RulePlot
from ....plots.radius.tangent import TangentPlot
from ....problem.progress import Progress
from ...exploration import Exploration
from ...problem_fields import problem_fields
from ...view import View, describe_progress
from ...widgets.control import button
from ...widgets.field import Field
from ...widgets.layout import box
from ...widgets.readout import Readout, tag
from ...worker import Job, Worker
from . import controls, words

PICTURES = {"path": "Along the radius", "satisficing": "Satisficing"}


class RadiusView(View):
    Model = RadiusModel
    idle_settings = frozenset({"gamma", "anchor", "wall"})

    def __init__(self, exploration: Exploration, model: RadiusModel) -> None:
        super().__init__(exploration, model)
        self.scene: Scene | None = None
        self.findings: Findings | None = None
        self._asked: Question | None = None
        self.study = Worker(
            model.findings, self._show_findings, self._study_failed, self._study_report
        )
        self.losses, self.coefficients = LossPlot(), CoefficientPlot()
        self.evidence, self.tangent = RulePlot(), TangentPlot()
        for plot in (self.losses, self.coefficients, self.evidence, self.tangent):
            plot.figure.on_event(events.Tap, self._click)
        self.choice, self.tables = Readout(), Readout()
        self.adopt = button("Use this ε", "Set ε for every view.", self._adopt, look="primary")
        self._parts = {
            "path": [
                box("fill", self.losses.figure, styles={"flex-grow": "1.15"}),
                box("fill", self.coefficients.figure),
                box("small", self.evidence.figure),
                self.choice,
            ],
            "satisficing": [box("fill", self.tangent.figure)],
        }
        *path, evidence, choice = self._parts["path"]
        picture = Field(model, "picture", PICTURES, kind="segments", look="tabs")
        questions = [
            *controls.rule_fields(model),
            *controls.goal_fields(model, lambda: self.scene and self.scene.tangency),
        ]
        self._reveal(model.picture)
        self.arrange(
            controls=[
                *problem_fields(exploration, "data", "loss", "eps", "kappa", "p", "sigma"),
                *problem_fields(exploration, "fit_intercept", "seed"),
                *controls.split_fields(model),
            ],
            main=[box("toolbar", picture), *path, *self._parts["satisficing"]],
            aside=[*questions, evidence, choice, box("toolbar", self.adopt), self.tables],
            other_fields=[picture, *questions],
        )
        for field in questions:
            field.control.margin = (6, 0, 0, 0)

    def job(self) -> Job:
        return self.model.scene()

    def draw(self, scene: Scene) -> None:
        before, self.scene = self.scene, scene
        eps = scene.fit.problem.eps
        if scene.tangency is not None:
            self._reveal("satisficing")
            self._stop_study()
            self.tangent.draw(scene.tangency)
            self.tangent.now.move(eps, "ε =")
            sentence = words.describe_tangent(scene.tangency)
        elif scene.trace is not None:
            self._reveal("path")
            if before is None or before.trace is not scene.trace:
                self.coefficients.draw(scene.trace)
            self._ask(scene)
            self._draw_findings()
            self.losses.now.move(eps, "ε =")
            self.coefficients.now.move(eps)
            sentence = words.describe_path(scene)
        self.sentence.show(sentence, words.NO_WALL * self.robust.walled)
        self.tables.show(words.tables(scene))
        if eps != self.robust.eps:
            self.worker.request()

    def sync(self) -> None:
        super().sync()
        eps = self._suggested_eps()
        self.adopt.reason = "" if eps is not None else "There is no radius to take."
        both = self.model.picture == "path" and self.model.rule == "cv" and self.model.search_kappa
        self.adopt.label = "Use this ε and κ" if both else "Use this ε"

    def leave(self) -> None:
        self._stop_study()
        super().leave()

    def _changed(self, *changes: Any) -> None:
        """A path on its way is not given up for a new ε, which `draw` asks for afterwards."""
        awaited = self.scene is None or self.scene.problem is not self.model.problem
        if awaited and self.worker.busy and all(change.name == "eps" for change in changes):
            self.sync()
        else:
            super()._changed(*changes)

    def _reveal(self, picture: str) -> None:
        for name, parts in self._parts.items():
            for part in parts:
                part.visible = name == picture

    def _ask(self, scene: Scene) -> None:
        question = self.model.question()
        if question != self._asked and question.problem is scene.problem:
            self._asked = question
            self.study.request()

    def _stop_study(self) -> None:
        self._asked = None
        self.study.stop()

    def _answer(self) -> Findings | None:
        """The findings, if they answer the question as it now stands."""
        findings = self.findings
        return findings if findings and findings.question == self.model.question() else None

    def _show_findings(self, findings: Findings) -> None:
        self.findings = findings
        with self.batched():
            self._draw_findings()
            self.sync()

    def _draw_findings(self) -> None:
        scene, findings, answer = self.scene, self.findings, self._answer()
        if scene is None or scene.trace is None:
            return
        same_folds = (scene.problem, self.model.folds, self.model.split_seed)
        validation = (
            findings.validation if findings and findings.question[:3] == same_folds else None
        )
        choice = answer and answer.choice
        self.losses.draw(scene.trace, validation)
        # A radius chosen with another κ has no place on these curves.
        fits_here = choice and getattr(choice, "kappa", scene.problem.kappa) == scene.problem.kappa
        self.losses.chosen.move(self._suggested_eps() if fits_here else None, "chosen")
        self.evidence.draw(choice)
        self.choice.show(words.describe_choice(answer))

    def _study_failed(self, error: Exception) -> None:
        self._show_findings(Findings(self.model.question(), None, None, plain_message(error)))

    def _study_report(self, progress: Progress) -> None:
        self.choice.show(tag("p", describe_progress(progress), kind="muted"))

    def _suggested_eps(self) -> float | None:
        if self.model.picture == "path":
            answer = self._answer()
            return answer.choice.eps if answer and answer.choice else None
        result = self.scene and self.scene.tangency and self.scene.tangency.result
        return result.radius if result and result.radius < math.inf else None

    def _adopt(self) -> None:
        answer, eps = self._answer(), self._suggested_eps()
        if eps is not None:
            choice = answer.choice if answer and self.model.picture == "path" else None
            self.robust.update(eps=eps, kappa=getattr(choice, "kappa", self.robust.kappa))
            if choice and self.model.rule == "cv":  # an audit must not score the rows that chose it
                self.exploration.section("audit").update(
                    validated_eps=eps,
                    validated_kappa=self.robust.kappa if self.model.search_kappa else None,
                )

    def _click(self, event: Any) -> None:
        if event.x is not None:
            try:
                self.robust.eps = float(f"{max(event.x, 0):.3g}")
            except ValueError as refusal:
                self.complain(refusal)
