"""The worst periods as the adversary rewrites them: a row for each, and a column for each asset."""

import numpy as np
from bokeh.models import HoverTool, Range1d

from ...models.decisions_portfolio import PortfolioScene
from .. import style
from ..numbers import short
from ..style import empty_source
from .parts import clipped

MOST_PERIODS = 7
MOST_ASSETS = 10


class ScenarioGrid:
    """Everything is placed around a unit square. A cell is darker the more its return was cut."""

    def __init__(self) -> None:
        self.cells = empty_source(
            "x", "y", "width", "height", "cut", "text", "story", name="scenarios"
        )
        self.periods = empty_source("y", "text")
        self.assets = empty_source("x", "text")
        plot = self.figure = style.new_figure(
            "worst-scenarios",
            title="Worst periods: returns in %, cuts shaded",
            x_range=Range1d(-0.45, 1.02),
            y_range=Range1d(1.02, -0.32),
        )
        plot.axis.visible = plot.grid.visible = False
        cells = plot.rect(
            source=self.cells, fill_color=style.ADVERSARY, fill_alpha="cut", line_color=style.GRID
        )
        plot.add_tools(HoverTool(renderers=[cells], tooltips="@story", visible=False))
        plot.text(source=self.cells, anchor="center", **style.label_style(size=10))
        muted = style.label_style(style.MUTED, 11)
        plot.text(x=0, source=self.periods, anchor="center_right", x_offset=-4, **muted)
        plot.text(y=-0.02, source=self.assets, anchor="center_left", angle=np.pi / 2, **muted)

    def draw(self, scene: PortfolioScene) -> None:
        returns, worst = scene.returns, scene.worst
        rows, after = worst.rows[:MOST_PERIODS], worst.after[:MOST_PERIODS]
        if not len(rows):
            rows = np.argsort(-worst.data_losses)[:MOST_PERIODS]
            after = returns.X[rows]
        assets = np.sort(np.argsort(-scene.fit.weights, kind="stable")[:MOST_ASSETS])
        before, after = 100 * returns.X[rows][:, assets], 100 * after[:, assets]
        names, cuts = [returns.feature_names[j] for j in assets], np.abs(before - after).ravel()
        decimals = int(np.abs(after).mean() < 3)
        down, across = ((np.arange(count) + 0.5) / count for count in after.shape)
        style.refill(
            self.cells,
            {
                "x": np.tile(across, len(down)),
                "y": np.repeat(down, len(across)),
                "width": np.full(after.size, 1 / len(across)),
                "height": np.full(after.size, 1 / len(down)),
                "cut": 0.7 * cuts / max(cuts.max(), np.abs(before).mean(), 1e-300),
                "text": [short(round(value, decimals)) for value in after.ravel().tolist()],
                "story": [
                    f"{names[j]}: {short(before.item(i, j))}% becomes {short(after.item(i, j))}%"
                    for i, j in np.ndindex(after.shape)
                ],
            },
        )
        periods = [clipped(str(label), 12) for label in returns.y[rows]]
        style.refill(self.periods, {"y": down, "text": periods})
        style.refill(self.assets, {"x": across, "text": [clipped(name, 9) for name in names]})
