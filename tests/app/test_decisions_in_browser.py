import pytest
from playwright.sync_api import expect

import wdro_explorer as wx
from wdro_explorer.plots.numbers import short


def expect_value_of(visitor, problem):
    expect(visitor.number("value")).to_have_text(short(wx.solve(problem).value, 6))
    expect(visitor.number("certified")).to_have_text("✓ certified")


def test_the_portfolio_follows_a_click_a_slider_validation_and_a_file(visit, tmp_path):
    visitor, problem = visit("view=decisions"), wx.Portfolio(wx.classic_returns(60), eps=0.056)
    expect_value_of(visitor, problem)
    visitor.page.mouse.click(*visitor.pixel("weights", 0.01, 0.5))
    expect_value_of(visitor, problem.replace(eps=0.01))
    visitor.control("Tail α").press("ArrowLeft")
    expect_value_of(visitor, problem.replace(eps=0.01, alpha=0.15))

    returns = wx.stock_returns()[:41]
    (100 * (1 + returns).cumprod())[::-1].to_csv(tmp_path / "mine.csv")
    visitor.page.locator("input[type=file]").set_input_files(tmp_path / "mine.csv")
    expect(visitor.control("Market")).to_have_value("own")
    own = wx.Portfolio(returns[1:], alpha=0.15, eps=0.0056)
    expect_value_of(visitor, own)

    visitor.click("Choose ε by validation")
    expect(visitor.number("chosen_eps")).to_be_visible()
    search = wx.cross_validate(own, visitor.column("held-out", "x"), folds=4)
    assert visitor.column("held-out", "y") == pytest.approx(search.held_out_loss, rel=1e-4)
    expect_value_of(visitor, own.replace(eps=search.eps))


def test_the_other_topics_show_the_librarys_numbers(visit):
    visitor = visit("view=decisions&decisions.topic=experiment&decisions.repetitions=8")
    expect(visitor.sentence()).to_contain_text("8 of 8 repetitions")
    run = wx.classic_experiment(repetitions=8)
    assert visitor.column("experiment", "mean") == pytest.approx(run.mean_cost[1:])
    visitor.click("Newsvendor")
    expect_value_of(visitor, wx.Newsvendor(wx.demand_sample(41), eps=36, support=(0, 200)))
    visitor.click("Images")
    visitor.type("Norm p", 1)
    expect_value_of(visitor, wx.digits_problem(50, eps=2.5, p=1))
