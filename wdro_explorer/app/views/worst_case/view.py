"""The Worst case view: its layout, and the way from a scene to the screen."""

import asyncio
import io
import time
from typing import Any, NamedTuple

from markupsafe import Markup

from ....methods.worst_case.escaping import gamma_limit
from ....methods.worst_case.recovery import SMALLEST_GAMMA
from ....models.worst_case import Scene, WorstCaseModel
from ....plots.worst_case.animation import animation_page
from ....plots.worst_case.decay import DecayPlot
from ....plots.worst_case.layers import Layers, lay_out
from ....plots.worst_case.picture import WorstCasePicture
from ....problem.progress import ProgressCallback
from ....studies.escape import DECADES
from ...exploration import Exploration
from ...problem_fields import problem_fields
from ...view import View
from ...widgets.control import button
from ...widgets.field import Field, log_stops
from ...widgets.layout import box, download
from ...widgets.readout import Readout
from ...worker import Job
from . import controls, words
from .gestures import Gestures
from .tables import Tables

SECONDS_PER_DECADE = 1.0
FRAME_SECONDS = 1 / 40


class Frame(NamedTuple):
    scene: Scene
    layers: Layers
    sentence: Markup
    tables: Tables


class WorstCaseView(View):
    Model = WorstCaseModel
    idle_settings = frozenset({"tool", "feature"})

    def __init__(self, exploration: Exploration, model: WorstCaseModel) -> None:
        super().__init__(exploration, model)
        self.scene: Scene | None = None
        self._tables: Tables | None = None
        self.picture, self.decay = WorstCasePicture(), DecayPlot()
        self.gestures = Gestures(self.picture.figure, model, self.complain)
        self.formula = Readout(look="formula")
        self.tables = Readout()
        self.play = button("Play", "Let γ decay.", self._toggle_play, look="primary")
        self.undo = button("Undo", "Take back the last edit.", model.editor.undo)
        self.pin = button("Pin fit", "Keep this fit to compare with the next.", self._toggle_pin)
        self._last_frame_at: float | None = None
        self.picture.sources["focus"].on_change("tags", self._hover_on_picture)
        self.tables.param.watch(self._hover_on_table, "hovered")

        tool = controls.ToolField(model)
        tool.control.css_classes = ["push"]
        animation = download("Download the γ animation", "escape.html", self._animation)
        self._about_gamma = box("small", self.decay.figure), box("toolbar", animation)
        self.arrange(
            controls=[
                Field(
                    model,
                    "hold",
                    shown=lambda: model.pinned is not None,
                    unavailable=lambda: model.why_pin_is_idle,
                ),
                *problem_fields(exploration, "data", "loss", "eps", "kappa", "p"),
                *self._gamma_fields(),
                *problem_fields(exploration, "sigma"),
                *controls.sigma_fields(model),
                *controls.wall_fields(model),
                *controls.kernel_fields(model),
                *problem_fields(exploration, "fit_intercept", "seed"),
            ],
            main=[
                box("toolbar", self.play, self.pin, tool, self.undo),
                box("fill", self.picture.figure),
                self.formula,
            ],
            aside=[self._about_gamma[0], self.tables, self._about_gamma[1]],
            other_fields=[tool],
        )

    def job(self) -> Job:
        compute_scene = self.model.scene()
        self.worker.pace = 0.0 if self._last_frame_at is None else FRAME_SECONDS

        def compute(progress: ProgressCallback) -> Frame:
            scene = compute_scene(progress)
            layers = lay_out(scene)
            return Frame(scene, layers, words.describe(scene, len(layers.rows)), Tables(scene))

        return compute

    def draw(self, frame: Frame) -> None:
        self.scene, self.gestures.layers, self._tables = frame.scene, frame.layers, frame.tables
        self.picture.draw(frame.layers)
        self.picture.highlight(-1)
        self.decay.draw(frame.scene.verdict.curve, frame.scene.escape)
        for part in self._about_gamma:
            part.visible = frame.scene.verdict.curve is not None
        self.sentence.show(frame.sentence)
        self.formula.show(words.typeset(frame.scene.verdict.fit))
        self.tables.show(frame.tables.around())
        if self._last_frame_at is not None:
            self._advance_gamma(self._last_frame_at)

    def sync(self) -> None:
        super().sync()
        self.play.label = "Play" if self._last_frame_at is None else "Pause"
        self.play.reason = controls.why_gamma_is_idle(self.scene)
        self.undo.reason = "" if self.model.editor.can_undo else "Nothing has been edited."
        self.pin.label = "Pin fit" if self.model.pinned is None else "Unpin"
        self.pin.reason = self.model.why_pin_is_idle if self.model.pinned is None else ""

    def leave(self) -> None:
        self._last_frame_at = None
        super().leave()

    def _gamma_fields(self) -> list[Field]:
        stops = log_stops(10.0**-DECADES, 1, 8)
        return [
            Field(
                self.robust,
                "gamma",
                stops,
                unavailable=lambda: controls.why_gamma_is_idle(self.scene),
            ),
            Field(self.model, "force_escape", shown=lambda: controls.can_force_escape(self.scene)),
        ]

    def _toggle_play(self) -> None:
        starting = self._last_frame_at is None
        self._last_frame_at = time.monotonic() if starting else None
        if starting and self.robust.gamma_used <= self._last_gamma():
            self.robust.gamma = 1.0
        self.worker.request()

    def _advance_gamma(self, since: float) -> None:
        """Each drawn frame asks for the next, so a slow machine drops frames and never queues."""
        now, last = time.monotonic(), self._last_gamma()
        if self.robust.gamma_used <= last or controls.why_gamma_is_idle(self.scene):
            self._last_frame_at = None
            return
        self._last_frame_at = now
        gamma = self.robust.gamma_used * 10 ** (
            -max(now - since, FRAME_SECONDS) / SECONDS_PER_DECADE
        )
        self.robust.gamma = max(float(f"{gamma:.3g}"), last)

    def _last_gamma(self) -> float:
        last = gamma_limit(self.robust.problem) * 10.0**-DECADES
        return max(float(f"{last:.3g}"), SMALLEST_GAMMA)

    def _toggle_pin(self) -> None:
        fit = self.scene.verdict.fit if self.scene and self.model.pinned is None else None
        self.model.pinned = fit and [*fit.theta.tolist(), fit.intercept]

    def _hover_on_picture(self, attr: str, old: list[int], new: list[int]) -> None:
        row = int(new[0]) if new else -1
        if self._tables is not None:
            with self.batched():
                self.picture.highlight(row)
                self.tables.show(self._tables.around(row))

    def _hover_on_table(self, event: Any) -> None:
        with self.batched():
            self.picture.highlight(event.new)

    async def _animation(self) -> io.BytesIO:
        compute_scene = self.model.scene()
        page = await asyncio.to_thread(lambda: animation_page(compute_scene(None)))
        return io.BytesIO(page.encode())
