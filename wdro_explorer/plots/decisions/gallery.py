"""Digits in threes: as written, as the adversary leaves them, and the difference."""

import numpy as np
from bokeh.colors import RGB
from bokeh.models import DataRange1d
from numpy.typing import NDArray

from ...models.decisions_images import SHOWN, WHOLE, ImagesScene
from ...problem.checks import Array
from .. import style
from ..style import empty_source
from .parts import whole_percent

COLUMNS = 3
SIDE = 8
STEP = SIDE + 0.6
PITCH = (3 * STEP + 2.2, SIDE + 4)
HEADINGS = ("original", "worst case", "change")
UNDECIDED = 0.05


class Gallery:
    """The images are ink on paper in either theme."""

    def __init__(self) -> None:
        places = np.arange(SHOWN)
        self._left = (places % COLUMNS * PITCH[0])[:, None] + STEP * np.arange(len(HEADINGS))
        self._bottom = -(places // COLUMNS) * PITCH[1] - SIDE
        self.tiles = empty_source("x", "y", "image", name="tiles")
        self.captions = empty_source("x", "y", "text", name="captions")
        self.flips = empty_source("x", "y", name="flips")
        plot = self.figure = style.new_figure(
            "worst-images",
            match_aspect=True,
            x_range=DataRange1d(range_padding=0.01),
            y_range=DataRange1d(range_padding=0.01),
        )
        plot.axis.visible = plot.grid.visible = False
        plot.image_rgba(dw=SIDE, dh=SIDE, source=self.tiles)
        square = {"width": SIDE, "height": SIDE, "fill_color": None}
        plot.block(source=self.tiles, line_color=style.GRID, **square)
        plot.block(source=self.flips, line_color=style.ADVERSARY, line_width=4, **square)
        plot.text(source=self.captions, anchor="top_left", y_offset=5, **style.label_style())
        middles, muted = self._left[:COLUMNS].ravel() + SIDE / 2, style.label_style(style.MUTED)
        plot.text(middles, 0.5, list(HEADINGS) * COLUMNS, anchor="bottom_center", **muted)
        corners = [0, self._left.max() + SIDE], [2.6, self._bottom[-1] - 2.6]
        plot.scatter(*corners, size=0)  # fixes the scale, with room for the words

    def draw(self, scene: ImagesScene) -> None:
        images, shown = scene.images, scene.shown
        left, bottom = self._left[: len(shown)], self._bottom[: len(shown)]
        before, after = images.before[shown], images.after[shown]
        change = (after - before) / max(np.abs(after - before).max(), 0.1)
        gained, lost = _inked(change, style.ADVERSARY), _inked(-change, style.NEGATIVE)
        tiles = (
            _inked(before, style.INK),
            _inked(after, style.INK),
            np.where(change > 0, gained, lost),
        )
        upright = np.stack(tiles, axis=1).reshape(-1, SIDE, SIDE)[:, ::-1].copy()
        self.tiles.data = {
            "x": left.ravel(),
            "y": bottom.repeat(len(tiles)),
            "image": list(upright),
        }
        captions = [_caption(scene, index) for index in shown]
        style.refill(self.captions, {"x": left[:, 0], "y": bottom, "text": captions})
        flipped = np.isin(shown, scene.flipped)
        style.refill(self.flips, {"x": left[flipped, 1], "y": bottom[flipped]})


def _inked(amounts: Array, colour: str) -> NDArray[np.uint32]:
    """White where the amount is 0 and `colour` where it is 1, as packed RGBA."""
    ink = RGB.from_hex_string(colour)
    channels = 255 - amounts.clip(0, 1)[..., None] * (255 - np.array([ink.r, ink.g, ink.b, 255]))
    return channels.astype(np.uint8).view(np.uint32)[..., 0]


def _caption(scene: ImagesScene, index: int) -> str:
    images = scene.images
    digit, share = images.label_before[index], images.share[index]
    part = "" if share > WHOLE else f" ({whole_percent(share)} of its mass)"
    if index in scene.flipped:
        return f"{digit}, label flipped to {images.label_after[index]}{part}"
    if index not in scene.redrawn:
        return f"{digit}, left alone"
    score = images.score_after[index]
    if abs(score) < UNDECIDED:
        return f"{digit}, now on the fence{part}"
    reading = 8 if score > 0 else 3
    return f"{digit}, {'still read' if reading == digit else 'misread'} as {reading}{part}"
