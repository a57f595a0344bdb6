"""The course runs from top to bottom, its explorers draw, and its sliders work at both ends."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import wdro_explorer as wx

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))

# This runs in the notebook's kernel, where `Out` holds whatever the cells displayed.
CHECK = """
import asyncio

import panel as pn

from wdro_explorer.app.explorer import Explorer

controls = 0
for shown in list(Out.values()):
    if isinstance(shown, Explorer):
        controls += 1
        while shown.current.worker.busy:
            await asyncio.sleep(0.05)
        assert shown.current.notice.html == "", shown.current.notice.html
        assert shown.current.sentence.html != "", "the explorer drew nothing"
    elif isinstance(shown, pn.Column):
        for slider in shown.select(pn.widgets.DiscreteSlider):
            controls += 1
            for slider.value in (slider.values[0], slider.values[-1]):
                pass
assert controls, "the notebook has no live control"
"""


def test_the_course_is_numbered_in_order():
    assert [path.name[0] for path in NOTEBOOKS] == list("12345678")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_and_uses_only_public_names(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    code = "\n".join(cell.source for cell in cells)
    assert re.findall(r".*wdro_explorer.*", code) == ["import wdro_explorer as wx"]
    assert set(re.findall(r"\bwx\.(\w+)", code)) <= set(wx.__all__)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs(path, tmp_path, monkeypatch):
    # POT warns about one of its own docstrings when Python first compiles it.
    monkeypatch.setenv("PYTHONWARNINGS", "ignore:invalid escape sequence")
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECK))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    # A plot that fails to render, or warns, does not stop its cell.
    complaints = [
        output.get("text") or output.evalue
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if output.output_type == "error" or output.get("name") == "stderr"
    ]
    assert complaints == []
