"""One sample's adversary: what it maximises, its Gibbs measure, and the weighted draws."""

from typing import Any

import numpy as np
from bokeh.models import Range1d

from ...models.smoothing_scenes import GibbsScene
from ...problem.checks import Array
from .. import style
from ..style import empty_source
from .parts import EXACT, SAMPLED, SMOOTHED, add_rule, keyed_figure

WEIGHT_TOPS = np.outer([1e-3, 1e-2, 1e-1, 1], [1, 3]).ravel()[:-1]
"""The weight axis moves only between these, since each move lays the figure out again."""


class GibbsPicture:
    """Three figures over one axis. Whatever has its label flipped is dashed or hollow."""

    def __init__(self) -> None:
        self.gains = empty_source("x", "kept", "flipped")
        self.densities = empty_source("x", "kept", "flipped", "prior", name="gibbs")
        self.draws = empty_source("x", "weight", "fill", name="draws")
        self.maximisers, self.origin = empty_source("x", "y", name="maximisers"), empty_source("x")
        shared = {"x_range": Range1d(0, 1)}
        self.figures = gain, density, weight = [
            keyed_figure("gain", y_range=Range1d(0, 1), y_axis_label="loss − λ × cost", **shared),
            keyed_figure(
                "gibbs-measure",
                y_range=Range1d(0, 1.05),
                y_axis_label="density ÷ its peak",
                **shared,
            ),
            keyed_figure(
                "weights",
                y_range=Range1d(0, 1),
                y_axis_label="weight",
                x_axis_label="z, the value that the sample's feature is moved to",
                **shared,
            ),
        ]
        kept: dict[str, Any] = {"line_width": 2.5}
        flipped: dict[str, Any] = {"line_width": 2, "line_dash": "dashed"}
        gain.line(
            "x", "kept", source=self.gains, color=EXACT, legend_label="the adversary's gain", **kept
        )
        gain.scatter(source=self.maximisers, color=EXACT, size=11, legend_label="maximiser")
        add_rule(gain, self.origin, legend_label="the sample")
        gain.line(
            "x", "flipped", source=self.gains, color=EXACT, legend_label="label flipped", **flipped
        )
        for column, look in {"kept": kept, "flipped": flipped}.items():
            density.varea("x", 0, column, source=self.densities, color=SMOOTHED, alpha=0.2)
            key = {"legend_label": "Gibbs measure"} if look is kept else {}
            self._flipped_density = density.line(
                "x", column, source=self.densities, color=SMOOTHED, **look, **key
            )
        density.line(
            "x",
            "prior",
            source=self.densities,
            color=style.ORDINARY,
            line_width=1.5,
            legend_label="reference π₀",
        )
        weight.segment("x", 0, "x", "weight", source=self.draws, color=SAMPLED, alpha=0.6)
        weight.scatter(
            "x",
            "weight",
            source=self.draws,
            color=SAMPLED,
            fill_alpha="fill",
            size=7,
            legend_label="draws",
        )
        for plot in (density, weight):
            plot.vspan(
                "x", source=self.maximisers, line_color=EXACT, line_alpha=0.5, level="underlay"
            )
            plot.yaxis.ticker.desired_num_ticks = 3
        gain.yaxis.ticker.desired_num_ticks = 3
        gain.xaxis.visible = density.xaxis.visible = False

    def draw(self, scene: GibbsScene) -> None:
        gibbs, widest, place = scene.gibbs, scene.widest, scene.features
        gain, _, weight = self.figures
        across, best, flips = place(widest.offsets), float(widest.gain.max()), len(gibbs.gain) > 1
        density, prior = gibbs.density / gibbs.density.max(), widest.prior_density.max()
        style.refill(self.gains, {"x": across, **_by_label(widest.gain, np.nan)})
        style.refill(
            self.densities,
            {
                "x": place(gibbs.offsets),
                **_by_label(density, 0.0),
                "prior": gibbs.prior_density[0] / prior,
            },
        )
        style.refill(
            self.draws,
            {
                "x": place(gibbs.draw_offsets),
                "weight": gibbs.draw_weights,
                "fill": np.where(gibbs.draws_flipped, 0.0, 0.8),
            },
        )
        peaks = place(gibbs.maximisers)
        style.refill(self.maximisers, {"x": peaks, "y": np.full(len(peaks), best)})
        style.refill(self.origin, {"x": [scene.origin]})

        self._flipped_density.visible = gain.legend.items[-1].visible = flips
        depth = min(float(best - widest.gain.min()), 2.5 if flips else 1.0)
        top = float(WEIGHT_TOPS[np.searchsorted(WEIGHT_TOPS[:-1], gibbs.draw_weights.max())])
        gain.x_range.update(start=float(across.min()), end=float(across.max()))
        gain.y_range.update(start=best - depth, end=best + 0.12 * depth)
        weight.y_range.update(start=-0.05 * top, end=1.07 * top)


def _by_label(rows: Array, absent: float) -> dict[str, Array]:
    flipped = rows[1] if len(rows) > 1 else np.full_like(rows[0], absent)
    return {"kept": rows[0], "flipped": flipped}
