"""The minima and the saddle of a non-convex objective, each on its way to F's as β falls."""

from collections.abc import Sequence
from typing import Any

from bokeh.models import DataRange1d

from ...models.smoothing_scenes import CriticalScene
from ...studies.laboratory import CriticalPoint
from .. import style
from ..numbers import short
from ..style import empty_source
from .parts import EXACT, SMOOTHED, keyed_figure

MARKERS = {"minimum": "circle", "saddle": "diamond"}
PLACE = ("theta", "lam", "value")


class CriticalPicture:
    """Above, their heights on the objective. Beneath, their places in (θ, λ)."""

    def __init__(self) -> None:
        self.exact, self.smoothed = empty_source("x", "y"), empty_source("xs", "ys")
        self.labels, self.tracks = empty_source("x", "y", "text"), empty_source(*PLACE)
        self.ends, self.now = (
            empty_source(*PLACE, "marker"),
            empty_source(*PLACE, "marker", name="critical"),
        )
        across = DataRange1d(range_padding=0)
        self.figures = height, plane = [
            keyed_figure("profiles", x_range=across, y_axis_label="objective at its best λ"),
            keyed_figure(
                "critical-points", x_range=across, x_axis_label="θ", y_axis_label="multiplier λ"
            ),
        ]
        height.line(source=self.exact, color=EXACT, line_width=3, legend_label="exact F")
        height.multi_line(
            source=self.smoothed,
            color=SMOOTHED,
            alpha=0.55,
            line_width=1.5,
            legend_label="smoothed, at three values of β",
        )
        height.text(
            source=self.labels,
            anchor="top_left",
            x_offset=4,
            y_offset=1,
            **style.label_style(style.MUTED, 11),
        )
        for plot, column in ((height, "value"), (plane, "lam")):
            keys = [
                {"legend_label": text} if plot is plane else {}
                for text in ("critical points of F", "smoothed, at this β", "their tracks")
            ]
            look = {"marker": "marker", "y": column}
            plot.scatter(
                "theta",
                source=self.ends,
                color=EXACT,
                fill_alpha=0,
                line_width=2,
                size=19,
                **look,
                **keys[0],
            )
            plot.scatter("theta", source=self.now, color=SMOOTHED, size=12, **look, **keys[1])
            plot.multi_line(
                "theta",
                column,
                source=self.tracks,
                color=style.ORDINARY,
                line_width=1.5,
                **keys[2],
            )
        height.xaxis.visible = False

    def draw(self, scene: CriticalScene) -> None:
        thetas = scene.thetas.tolist()
        smoothed = {beta: values.tolist() for beta, values in scene.profiles.items()}
        style.refill(self.exact, {"x": thetas, "y": smoothed.pop(0.0)})
        style.refill(self.smoothed, {"xs": [thetas] * len(smoothed), "ys": [*smoothed.values()]})
        style.refill(
            self.labels,
            {
                "x": thetas[:1] * len(smoothed),
                "y": [min(values[: len(values) // 10]) for values in smoothed.values()],
                "text": [f"β = {short(beta)}" for beta in smoothed],
            },
        )
        tracks = [_columns(track) for track in scene.tracks]
        style.refill(self.tracks, {name: [track[name] for track in tracks] for name in PLACE})
        style.refill(self.ends, _columns([track[0] for track in scene.tracks]))
        style.refill(self.now, _columns(scene.now))


def _columns(points: Sequence[CriticalPoint]) -> dict[str, list[Any]]:
    places = {name: [getattr(point, name) for point in points] for name in PLACE}
    return places | {"marker": [MARKERS[point.kind] for point in points]}
