import re
from math import inf

import pytest
from playwright.sync_api import expect

import wdro_explorer as wx
from tests.browser import MODEL, Visitor
from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.saving import restore
from wdro_explorer.plots.numbers import short


def expect_numbers_of(visitor, model):
    expect(visitor.number("value")).to_have_text(short(model.fit.value, 6))
    expect(visitor.number("lower_bound")).to_have_text(short(model.fit.lower_bound, 6))
    expect(visitor.number("expected_loss")).to_have_text(short(model.worst_case.expected_loss, 6))


def sample_pixel(visitor, row):
    x, y = (visitor.column("samples", axis)[row] for axis in "xy")
    return visitor.pixel("worst-case", x, y)


def test_each_slider_gives_the_librarys_numbers_and_the_address_keeps_them(visit):
    visitor, model = visit(), wx.RobustModel()
    expect(visitor.sentence()).to_contain_text("Mass escapes to infinity")
    expect_numbers_of(visitor, model)
    for label, key, name, value in [
        ("Radius ε", "ArrowRight", "eps", 0.12),
        ("Price κ", "ArrowLeft", "kappa", 30.0),
        ("Norm p", "End", "p", inf),
        ("Σ stretch", "End", "stretch", 10.0),
        ("Sliver γ", "ArrowLeft", "gamma", 0.0075),
    ]:
        visitor.control(label).press(key)
        setattr(model, name, value)
        expect_numbers_of(visitor, model)
    expect(visitor.page).to_have_url(re.compile(r"eps=0.12&kappa=30&p=inf&.*gamma=0.0075"))
    expect_numbers_of(visit(visitor.page.url.partition("?")[2]), model)


def test_a_fast_drag_ends_on_its_last_value(visit):
    visitor = visit("data=breast_cancer")
    box, mouse = visitor.control("Radius ε").bounding_box(), visitor.page.mouse
    mouse.move(box["x"] + 10, box["y"] + 8)
    mouse.down()
    mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 8, steps=40)
    mouse.up()
    last = float(visitor.control("Radius ε, typed").input_value())
    assert 0.15 < last < 0.4
    expect_numbers_of(visitor, wx.RobustModel(data="breast_cancer", eps=last))


def test_bad_values_are_explained_and_the_last_good_picture_stays(visit):
    visitor = visit("data=line&eps=0.2&p=0.3&seed=x")
    expect(visitor.page.get_by_text("Part of this link was not used")).to_be_visible()
    good = wx.RobustModel(data="line", eps=0.2)
    visitor.type("Price κ", 0)
    expect(visitor.page.locator(".invalid")).to_contain_text("must be positive for regression")
    expect(visitor.page.get_by_text("from the last settings that worked")).to_be_visible()
    expect_numbers_of(visitor, good)
    visitor.type("Price κ", 2)
    good.kappa = 2
    expect_numbers_of(visitor, good)
    expect(visitor.page.locator(".invalid, .stale")).to_have_count(0)


def test_play_sends_the_atom_to_the_rim_and_the_animation_downloads(visit, browser, tmp_path):
    visitor = visit("gamma=0.001")
    start = visitor.column("escaping", "x")[0]
    visitor.click("Play")
    expect(visitor.control("Sliver γ, typed")).to_have_value("1e-06")
    expect(visitor.number("certified")).to_have_text("✓ certified")
    assert visitor.column("escaping", "x")[0] > start + 0.03

    with visitor.page.expect_download() as download:
        visitor.page.get_by_text("Download the γ animation").click()
    download.value.save_as(tmp_path / "escape.html")
    offline = Visitor(browser, "file:")
    offline.page.goto((tmp_path / "escape.html").as_uri())
    offline.click("Play")
    offline.page.wait_for_function(f"{MODEL}('escaping').data.x[0] > {start + 0.03}")
    offline.page.close()
    assert offline.faults == []


def test_samples_can_be_hovered_anchored_dragged_and_restored(visit):
    visitor, model = visit(), wx.RobustModel(anchor=7)
    mouse, (x, y) = visitor.page.mouse, sample_pixel(visitor, 7)
    mouse.move(x, y, steps=3)
    expect(visitor.page.locator("tr.focus")).to_have_attribute("data-row", "7")
    mouse.click(x, y)
    expect_numbers_of(visitor, model)

    mouse.down()
    mouse.move(x - 150, y + 60, steps=8)
    mouse.up()
    expect(visitor.control("Data")).to_have_value("own")
    for _ in range(200):
        if sample_pixel(visitor, 7) == pytest.approx([x - 150, y + 60], abs=2):
            break
        visitor.page.wait_for_timeout(100)
    assert sample_pixel(visitor, 7) == pytest.approx([x - 150, y + 60], abs=2)
    visitor.click("Undo")
    expect(visitor.control("Data")).to_have_value("clouds")
    expect_numbers_of(visitor, model)

    visitor.click("delete")
    mouse.click(x, y)
    expect(visitor.page.get_by_text("59 × 2")).to_be_visible()


def test_the_wall_lowers_the_value_until_it_is_moved_away(visit):
    visitor, model = visit(), wx.RobustModel(loss="svm", eps=4, walled=True)
    visitor.choose("Lesson", "wall")
    expect(visitor.sentence()).to_contain_text("lowers the value")
    expect(visitor.number("value")).to_have_text(
        short(wx.evaluate(model.problem, [0.8, 0.5]).value, 6)
    )
    visitor.control("Wall distance").press("End")
    model.walled = False
    expect(visitor.sentence()).to_contain_text("does not bind")
    expect(visitor.number("value")).to_have_text(
        short(wx.evaluate(model.problem, [0.8, 0.5]).value, 6)
    )


def test_save_downloads_an_exploration_that_opens_to_the_same_numbers(visit):
    visitor = visit("loss=svm&eps=0.2&dark=true")
    with visitor.page.expect_download() as download:
        visitor.page.get_by_text("Save", exact=True).click()
    restore(opened := Exploration(), download.value.path().read_bytes())
    expect(visitor.number("value")).to_have_text(short(opened.robust.fit.value, 6))
    assert (opened.dark, opened.robust.loss) == (True, "svm")


def test_a_figure_downloads_as_a_sharp_picture(visit):
    visitor = visit()
    visitor.page.mouse.move(*visitor.pixel("worst-case", 0, 0), steps=2)
    with visitor.page.expect_download() as download:
        visitor.page.locator(".main .bk-tool-icon-save").click()
    assert download.value.suggested_filename == "worst-case.png"
    picture = download.value.path().read_bytes()
    on_screen = visitor.page.locator(".main .bk-Figure").bounding_box()
    assert picture.startswith(b"\x89PNG")
    assert int.from_bytes(picture[16:20]) == pytest.approx(3 * on_screen["width"], abs=3)
    assert visitor.page.evaluate("devicePixelRatio") == 1


def test_a_finger_drags_a_sample_on_a_tablet(visit):
    visitor = visit(width=820, height=1100, has_touch=True)
    (x, y), screen = sample_pixel(visitor, 7), visitor.page.context.new_cdp_session(visitor.page)
    for kind, lift in [("touchStart", 0), ("touchMove", 20), ("touchMove", 50), ("touchEnd", None)]:
        points = [] if lift is None else [{"x": x, "y": y - lift}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(visitor.control("Data")).to_have_value("own")
