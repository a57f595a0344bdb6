"""The manual's examples run as written, and its links lead somewhere."""

import re

import pytest

from tests.browser import ROOT
from wdro_explorer.app.worker import jobs_in_place

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    text, namespace = page.read_text(encoding="utf-8"), {}
    monkeypatch.chdir(tmp_path)
    with jobs_in_place():
        for example in re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            exec(compile(example, str(page), "exec"), namespace)
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
