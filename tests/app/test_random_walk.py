"""A seeded walk over every control, view, data set and lesson.

`WALK_STEPS=2000 WALK_SEED=1 python -m pytest tests/app/test_random_walk.py` takes a longer one.
"""

import os
import random
import re
from urllib.parse import parse_qsl

import panel as pn
import pytest
from bokeh import events
from bokeh.models import ColumnDataSource
from playwright.sync_api import expect

import wdro_explorer as wx
from tests.explorer import opened
from wdro_explorer.app.address_bar import link_query
from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.saving import restore, save
from wdro_explorer.app.widgets.control import Control
from wdro_explorer.app.worker import jobs_in_place
from wdro_explorer.plots.numbers import short

STEPS = int(os.environ.get("WALK_STEPS", 120))
SEED = int(os.environ.get("WALK_SEED", 0))
TYPED = ["0", "-1", "inf", "nan", "1e-12", "1e9", "0.37", "3", "", "<b>", "[1, 2]"]
ENDLESS = ("Play", "Run")  # with no event loop these would run to their end before returning


def showing(layout):
    """The visible leaves of a layout."""
    if layout.visible and isinstance(layout, pn.Column):
        yield from (leaf for child in layout for leaf in showing(child))
    elif layout.visible:
        yield layout


def act(rng, explorer):
    parts = list(showing(explorer.__panel__()))
    controls = [c for c in parts if isinstance(c, Control) and not c.reason]
    figures = [part.object for part in parts if isinstance(part, pn.pane.Bokeh)]
    if figures and rng.random() < 0.1:
        figure, (x, y) = rng.choice(figures), (rng.uniform(-1.2, 1.2) for _ in range(2))
        for event in rng.choice([[events.Tap], [events.PanStart, events.Pan]]):
            figure._trigger_event(event(figure, x=x, y=y))
        return f"pointer at {x}, {y} on {figure.name}"
    control = rng.choice([control for control in controls if control.label not in ENDLESS])
    if control.kind == "button":
        control._msg__callbacks[0](None)
    elif control.kind == "toggle":
        control.value = "false" if control.value == "true" else "true"
    elif control.kind == "text" or (control.kind == "slider" and rng.random() < 0.15):
        control.value = rng.choice(TYPED)
    elif control.options:
        control.value = rng.choice([value for value, _, barred in control.options if not barred])
    return f"{control.label} = {control.value}"


def expected_value(exploration):
    """The Worst case view's headline, from a model built afresh. None if it is about another."""
    view = exploration.section("worst_case")
    if exploration.view != "worst_case" or view.kernel or view.hold:
        return None
    settings = {name: getattr(exploration.robust, name) for name in wx.RobustModel.names()}
    return short(wx.solve(wx.RobustModel(**settings).problem).value, 6)


def check(explorer):
    view = explorer.current
    refused = any(field.control.error for field in view.fields) or view.notice.html
    assert not view.worker.busy
    assert "stale" not in view._main.css_classes or view.notice.html, "dimmed, with no cause"
    assert not re.search(r"\bnan\b|undefined|\bNone\b", view.sentence.html)
    if refused:
        return
    assert view.sentence.html
    for pane in showing(view._main):
        if isinstance(pane, pn.pane.Bokeh):
            sources = [renderer.data_source for renderer in pane.object.renderers]
            assert any(isinstance(s, ColumnDataSource) and s.length for s in sources)
    if (value := expected_value(explorer.exploration)) is not None:
        assert f"this fit</td><td>{value}<" in view.tables.html


def test_a_walk_without_a_browser(caplog):
    rng, trail = random.Random(SEED), []
    with jobs_in_place():
        explorer = opened()
        for step in range(STEPS):
            before = link_query(explorer.exploration)
            try:
                trail.append(act(rng, explorer))
                check(explorer)
                assert [record for record in caplog.records if record.exc_info] == []
                if step % 20 == 0:
                    restore(copy := Exploration(), save(explorer.exploration))
                    assert copy.texts() == explorer.exploration.texts()
            except Exception as error:
                error.add_note(f"at step {step}, from ?{before}\nafter {trail[-3:]}")
                raise


@pytest.mark.parametrize("seed", [SEED])
def test_a_walk_in_the_browser_ends_on_the_librarys_numbers(visit, seed):
    rng, visitor = random.Random(seed), visit()
    page = visitor.page
    for _ in range(STEPS // 4):
        usable = page.locator(
            ".control :is(input[type=range], input[type=checkbox], select, button)"
        )
        # No waiting in between: actions land on views that are still working.
        usable.evaluate_all(
            """(all, [which, where]) => {
                const live = all.filter((input) => input.checkVisibility() && !input.disabled)
                const input = live[Math.floor(which * live.length)]
                if (input.type === "range") input.value = Math.round(where * input.max)
                else if (input.options) input.selectedIndex = Math.floor(where * input.length)
                else return input.click()
                for (const kind of ["input", "change"]) input.dispatchEvent(new Event(kind))
            }""",
            [rng.random(), rng.random()],
        )
        page.wait_for_timeout(100)
    visitor.choose("Lesson", "none")
    expect(page).to_have_url(re.compile("lesson=none"))
    visitor.choose("Lesson", "flips")
    expect(page).to_have_url(re.compile("view=worst_case.*lesson=flips"))
    expect(visitor.control("Lesson")).to_have_value("flips")
    settings = dict(parse_qsl(page.url.partition("?")[2]))
    assert settings.pop("v") == "1"
    exploration = Exploration()
    assert exploration.apply(settings) == []
    expect(visitor.number("value")).to_have_text(expected_value(exploration))
