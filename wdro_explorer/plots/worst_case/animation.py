"""The decay of γ as one HTML file that plays offline."""

import numpy as np
from bokeh.layouts import column, row
from bokeh.models import Button, ColumnDataSource, CustomJS, Slider

from ...methods.worst_case.escaping import gamma_limit
from ...models.worst_case import Scene, scene_at
from ...studies.escape import DECADES
from ..standalone import bokeh_library, embed
from .decay import DecayPlot
from .layers import lay_out
from .picture import WorstCasePicture

FRAMES_PER_DECADE = 20
HEAD = """<!DOCTYPE html><meta charset="utf-8"><title>Mass escaping as γ decays</title>
<style>html, body { height: 100%; margin: 0 }</style>"""
SHOW_FRAME = "live.forEach((source, i) => (source.data = frames[cb_obj.value][i].data))"
PLAY = """
clearInterval(slider.timer)
slider.value = 0
slider.timer = setInterval(
  () => (slider.value < slider.end ? slider.value++ : clearInterval(slider.timer)), 1000 / 30)
"""


def animation_page(scene: Scene) -> str:
    picture, decay = WorstCasePicture(), DecayPlot()
    live = [picture.sources[name] for name in ("atoms", "escaping")] + [decay.marks, decay.labels]
    steps = np.logspace(0, -DECADES, DECADES * FRAMES_PER_DECADE + 1)
    frames: list[list[ColumnDataSource]] = []
    for gamma in reversed(gamma_limit(scene.verdict.fit.problem) * steps):
        step = scene_at(scene, gamma) if scene.verdict.curve else scene
        picture.draw(lay_out(step))
        decay.draw(step.verdict.curve, step.escape)
        frames.insert(0, [ColumnDataSource(dict(source.data)) for source in live])
    slider = Slider(start=0, end=len(frames) - 1, value=0, title="γ falls", show_value=False)
    slider.js_on_change("value", CustomJS(args={"live": live, "frames": frames}, code=SHOW_FRAME))
    play = Button(label="Play")
    play.js_on_click(CustomJS(args={"slider": slider}, code=PLAY))
    decay.figure.update(sizing_mode="stretch_height", width=380)
    figures = row(picture.figure, decay.figure, sizing_mode="stretch_both")
    page = column(row(play, slider), figures, sizing_mode="stretch_both")
    return HEAD + str(bokeh_library(widgets=True) + embed(page))
