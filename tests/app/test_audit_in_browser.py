import re

import pytest
from playwright.sync_api import expect

import wdro_explorer as wx
from wdro_explorer.plots.numbers import short


def test_rows_shifts_and_downloads(visit, tmp_path):
    visitor = visit("view=audit&loss=svm")
    page, fit = visitor.page, wx.RobustModel(loss="svm").fit
    expect(page.locator("[data-number=value] td").nth(1)).to_have_text(short(fit.value, 4))

    visitor.click("Rows and features")
    row = wx.adversary_rows(fit).index[0]
    page.locator(f"tr[data-row='{row}']").first.hover()
    page.wait_for_function(
        "Bokeh.documents.at(-1).get_model_by_name('row-focus')?.data.x.length > 0"
    )
    assert abs(visitor.column("row-focus", "x")[0] - fit.arguments[row]) < 1e-6
    page.mouse.move(*visitor.pixel("adversary-rows", fit.arguments[row], 1 - fit.arguments[row]))
    expect(page.locator("tr.focus td").first).to_have_text(str(row + 1))

    visitor.click("Penguins by island")
    model = wx.RobustModel(data="penguins", eps=0.03, kappa=1)
    dream = wx.audit_group(model.fit, model.dataset.groups["island"], "Dream")
    expect(visitor.sentence()).to_contain_text(dream.verdict)
    visitor.type("Price κ", "inf")
    visitor.click("Use κ = 1")
    expect(visitor.number("distance")).to_have_text(short(dream.distance.upper, 4))

    data, second = model.dataset, tmp_path / "later.csv"
    lines = [",".join([*data.feature_names, "sex"])]
    lines += [",".join([*map(str, x), y]) for x, y in zip(data.X[:50], data.y, strict=False)]
    second.write_text("\n".join(lines))
    visitor.choose("Shifted rows", "file")
    page.locator("input[type=file]").set_input_files(second)
    later = wx.audit_shift(model.fit, data.X[:50], data.y[:50])
    expect(visitor.sentence()).to_contain_text(later.verdict)

    visitor.click("Risk")
    expect(page.locator("[data-number=value] td").nth(1)).to_have_text(short(model.fit.value, 4))
    curve = wx.risk_curve(model.fit).worst_loss[1:]
    assert visitor.column("worst-loss-robust", "y") == pytest.approx(curve)

    with page.expect_download() as download:
        page.get_by_text("Report", exact=True).click()
    report = download.value.path().read_text(encoding="utf-8")
    assert later.verdict in report and short(model.fit.value, 7) in report
    expect(page).to_have_url(re.compile("audit.source=file"))
