import os

import nbformat
from playwright.sync_api import expect

import wdro_explorer as wx
from tests.browser import MODEL, Visitor, running
from wdro_explorer.plots.numbers import short

CELLS = [
    "import wdro_explorer as wx\nmodel = wx.RobustModel()\nwx.explore(model)",
    "model.eps = 0.2  # Run All gets here before the output above is on the page",
]


def test_run_all_sliders_and_cells_move_the_plot_offline(browser, tmp_path):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "live.ipynb")
    options = [
        *("--ip=127.0.0.1", "--port={port}", "--no-browser", "--allow-root"),
        *("--IdentityProvider.token=test", f"--ServerApp.root_dir={tmp_path}"),
        *("--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME")}
    with running("-m", "jupyterlab", *options, env=os.environ | folders) as lab:
        visitor = Visitor(browser, lab.url, 1600, 1100)
        page = visitor.page
        page.goto(f"{lab.url}/lab/tree/live.ipynb?token=test")
        page.get_by_text("| Idle").wait_for()

        def run_cell(index):
            page.locator(".jp-Cell .jp-InputPrompt").nth(index).click()
            page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")

        def expect_picture_of(**settings):
            value = wx.RobustModel(**settings).fit.value
            expect(visitor.number("value")).to_have_text(short(value, 6), timeout=60_000)
            page.wait_for_function(f"x => {MODEL}('atoms').data.x[0] !== x", arg=seen[-1])
            seen.append(visitor.column("atoms", "x")[0])

        seen = [None]
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect_picture_of(eps=0.2)
        visitor.control("Radius ε").press("ArrowRight")
        expect_picture_of(eps=0.24)
        run_cell(1)
        expect_picture_of(eps=0.2)
        expect(visitor.control("Radius ε, typed")).to_have_value("0.2")
        page.close()
    assert [fault for fault in visitor.faults if fault.startswith("outside")] == []
