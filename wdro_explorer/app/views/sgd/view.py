"""The SGD view. Each drawn frame asks for the next, until the runs have reached their goal."""

from typing import Any, NamedTuple

from bokeh import events

from ....models.sgd import SgdModel
from ....models.sgd_race import SEEDS, Standings
from ....plots.sgd.gaps import GapPlot, SchedulePlot
from ....plots.sgd.paths import PathPlot
from ....problem.progress import ProgressCallback
from ...exploration import Exploration
from ...view import View
from ...widgets.control import button
from ...widgets.field import Field
from ...widgets.layout import box
from ...widgets.readout import Readout
from ...worker import Job
from . import words
from .controls import sgd_fields

OPENING_STEPS = 2000
FRAME_SECONDS = 0.05
GROWTH = 0.15
"""The share of the steps so far that Step, or a frame of Run, adds: an even pace on a log axis."""


class Frame(NamedTuple):
    standings: Standings
    resets: int


class SgdView(View):
    """A changed setting restarts the runs, which then catch up with the same goal at full speed."""

    Model = SgdModel

    def __init__(self, exploration: Exploration, model: SgdModel) -> None:
        super().__init__(exploration, model)
        self.standings: Standings | None = None
        self._goal, self._reached, self._paced = OPENING_STEPS, 0, False
        self.gaps, self.paths = GapPlot(), PathPlot()
        self.schedule = SchedulePlot(self.gaps.figure.x_range)
        self.paths.figure.on_event(events.Tap, self.start_at)
        self.table, self.counter = Readout(), Readout()
        self._map_key = Readout(look="muted")
        self.run_button = button("Run", "Train up to the last step.", self.toggle, look="primary")
        self._step = button("Step", f"Take {GROWTH:.0%} more steps, at least one.", self.step)
        self._reset = button("Reset", "Go back to step 0.", self.reset)
        self._home = button("Default start", "Start from θ = 0.", lambda: model.update(start=None))

        picture = Field(model, "picture", kind="segments", look="bare")
        picture.control.css_classes = ["push"]
        self._left = box(
            "fill",
            Readout(f"Line: the first seed. Band: all {SEEDS} seeds.", look="muted"),
            box("fill", self.gaps.figure),
            box("", box("fill", self.schedule.figure), height=112),
        )
        self._right = box("fill", self._map_key, box("fill", self.paths.figure))
        buttons = self.run_button, self._step, self._reset, self._home
        self.arrange(
            controls=sgd_fields(exploration, model, lambda: self.standings),
            main=[
                box("toolbar", *buttons, self.counter, picture),
                box("row", self._left, self._right),
                self.table,
            ],
            other_fields=[picture],
        )

    @property
    def running(self) -> bool:
        return self._reached < self._target and not self._failure

    @property
    def _target(self) -> int:
        return min(self._goal, self.model.last_step)

    def _changed(self, *events: Any) -> None:
        self.worker.pace = 0.0  # a slider must not wait for the next frame
        super()._changed(*events)

    def job(self) -> Job:
        find_race, resets = self.model.race(), self.model.resets
        goal, paced = self._target, self._paced

        def compute(progress: ProgressCallback) -> Frame:
            race = find_race()
            standings = race.turn(goal, _stride(race.steps) if paced else None, progress)
            return Frame(standings, resets)

        return compute

    def draw(self, frame: Frame) -> None:
        if frame.resets != self.model.resets:
            return  # Reset was pressed while this was computed
        standings = self.standings = frame.standings
        self._reached = standings.steps
        last_step = max(self.model.last_step, standings.steps)
        if self.model.picture != "paths":
            self.gaps.draw(standings, last_step)
            self.schedule.draw(standings, last_step)
        if self.model.picture != "gap":
            self.paths.draw(standings)
        self.sentence.show(words.describe(standings))
        self.table.show(words.split_table(standings))
        self.counter.show(f"step {standings.steps:,} of {last_step:,}")
        self._map_key.show(words.map_key(standings))
        self._paced = self._paced and self.running
        self.worker.pace = 0.0 if standings.settled else FRAME_SECONDS
        if not standings.settled:
            self.worker.request()

    def sync(self) -> None:
        super().sync()
        ended = self._reached >= self.model.last_step
        self.run_button.label = "Pause" if self.running else "Run again" if ended else "Run"
        self._step.reason = "The last step has been taken." if ended else ""
        self._reset.reason = "" if self._goal or self._reached else "This is step 0."
        self._home.visible = self.model.start is not None
        self._left.visible = self.model.picture != "paths"
        self._right.visible = self.model.picture != "gap"

    def leave(self) -> None:
        if self.standings is not None:
            self._goal = self._reached
        super().leave()

    def toggle(self) -> None:
        if self.running:
            self._aim(self._reached)
            return
        if self._reached >= self.model.last_step:
            self._rewind()
        self._aim(self.model.last_step, paced=True)

    def step(self) -> None:
        # Presses that outrun the picture still count, but not while Run has set the goal.
        base = self._reached if self._paced else max(self._reached, self._target)
        self._aim(base + _stride(base))

    def reset(self) -> None:
        self._rewind()
        self._aim(0)

    def start_at(self, event: events.Tap) -> None:
        frame = self.paths.figure
        inside = frame.x_range.start <= event.x <= frame.x_range.end
        if inside and 0 < event.y <= frame.y_range.end:
            self.model.start = [float(f"{event.x:.3g}"), float(f"{event.y:.3g}")]

    def _rewind(self) -> None:
        self.model.reset()
        self._reached = 0

    def _aim(self, goal: int, paced: bool = False) -> None:
        self._goal, self._paced = goal, paced
        self.worker.request()


def _stride(steps: int) -> int:
    return max(1, round(GROWTH * steps))
