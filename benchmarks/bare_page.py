"""The least a Panel page can do: one slider that moves one Bokeh scatter of 500 points."""

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource
from bokeh.plotting import figure

x, y = np.random.default_rng(0).normal(size=(2, 500))
source = ColumnDataSource({"x": x, "y": y}, name="atoms")
plot = figure(name="worst-case", width=690, height=550)
plot.scatter(source=source)
slider = pn.widgets.FloatSlider(label="shift", start=0, end=1, value=0.5, step=0.01)
slider.param.watch(lambda event: source.update(data={"x": x + event.new * y, "y": y}), "value")
pn.Column(slider, plot).servable()
