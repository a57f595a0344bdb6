import gc
import io
import json
import weakref

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import wdro_explorer as wx
from tests.explorer import opened
from wdro_explorer.app.saving import save
from wdro_explorer.app.widgets.dropper import Dropper
from wdro_explorer.app.worker import jobs_in_place
from wdro_explorer.plots.numbers import short
from wdro_explorer.studies.files import limits


def survey(rows=40):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"P{i}" for i in range(rows)],
            "dose": rng.normal(size=rows).round(2),
            "age": rng.integers(20, 70, rows).astype(object),
            "town": rng.choice(["Oslo", "Rome", "Bern"], rows),
            "outcome": rng.choice(["ill", "well"], rows),
        }
    )
    frame.loc[2, "dose"], frame.loc[5, "age"] = np.nan, "forty"
    return frame


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


@pytest.fixture
def view():
    with jobs_in_place():
        yield opened("view=files").current


def pick(view, name, text):
    next(field for field in view.fields if field.setting == name).control.value = text


def test_it_opens_on_the_current_data(view):
    assert "60 rows and 2 features" in view.sentence.html
    assert f"{view.robust.dataset.X[0, 0]:.10g}" in view.preview.html


def test_a_file_becomes_the_data_and_what_is_left_out_is_told(view):
    view.receive("survey.csv", csv(survey(), sep=";", decimal=","))
    data = view.robust.data
    assert data.feature_names == ("dose", "town = Bern", "town = Oslo")
    assert data.X[:, 0].tolist() == survey().dose.dropna().tolist()
    assert "forty" in view.sentence.html and "in row 7" in view.sentence.html
    assert "gaps: 1 row." in view.sentence.html
    assert view.preview.html.count("dropped") == 1
    assert not any(key.startswith("files.") for key in view.exploration.texts())


def test_picks_change_the_data(view):
    view.receive("survey.csv", csv(survey()))
    pick(view, "positive", "ill")
    assert view.robust.problem.classes.tolist() == ["well", "ill"]
    view.model.tick(["dose"], False)
    assert view.robust.data.X.shape == (40, 2)
    pick(view, "target", "dose")
    assert (view.robust.loss, view.robust.data.feature_names[-1]) == ("ols", "outcome = well")
    pick(view, "target", "town")
    assert set(view.robust.data.y) == {"Rome", "not Rome"}
    before = view.robust.data
    pick(view, "task", "regression")
    assert view.robust.data is before and "must hold numbers" in view.sentence.html


@pytest.mark.parametrize(
    ("content", "name", "text", "expected"),
    [
        (b"1,7\n5,2\n3,9\n4,4\n", "header_row", "0", [1, 5, 3, 4]),
        (b"x;y\n1,234;1\n2,500;5\n7,125;3\n", "decimal", ",", [1.234, 2.5, 7.125]),
        ("x,y\n1,4\n5,2\n3,9\n".encode("utf-16-le"), "encoding", "utf-16-le", [1, 5, 3]),
    ],
)
def test_each_thing_a_refusal_asks_for_has_a_control(view, content, name, text, expected):
    view.receive("unclear.csv", content)
    assert view.robust.data == "clouds" and "is not in use" in view.sentence.html
    pick(view, name, text)
    assert view.robust.data.X[:, 0].tolist() == expected


def test_another_sheet_can_be_chosen_even_if_the_largest_is_refused(view):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 9)))
        noise.to_excel(writer, sheet_name="scratch", header=False, index=False)
        survey().to_excel(writer, sheet_name="none", index=False)
    view.receive("book.xlsx", book.getvalue())
    assert view.robust.data == "clouds" and view.reading.sheets == ("scratch", "none")
    pick(view, "sheet", "none")
    assert view.robust.data.X.shape == (39, 3)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.json"])
@pytest.mark.parametrize("content", [b"", bytes(range(256)), b'{"format": "wdro-exploration"}'])
def test_a_bad_file_keeps_the_users_work(view, name, content):
    view.receive("survey.csv", csv(survey()))
    view.robust.eps, data = 0.37, view.robust.data
    view.receive(name, content)
    assert (view.robust.data, view.robust.eps) == (data, 0.37)
    assert "is not in use" in view.sentence.html and "survey.csv" in view.sentence.html


def test_coming_back_does_not_undo_a_later_choice_of_data(view):
    view.receive("survey.csv", csv(survey()))
    data = view.robust.data
    view.exploration.view, view.robust.data = "worst_case", "line"
    view.exploration.view = "files"
    assert view.robust.data == "line" and view.back.visible
    view._reopen()
    assert view.robust.data is data


def test_a_replaced_file_is_let_go(view):
    view.receive("survey.csv", csv(survey()))
    held = [weakref.ref(view.model.upload), weakref.ref(view.reading.table)]
    view.receive("other.csv", csv(survey(30)))
    gc.collect()
    assert [reference() for reference in held] == [None, None]


def test_a_sigma_that_the_file_cannot_have_gives_way(view):
    view.robust.sigma = "mahalanobis"
    view.receive("twins.csv", csv(survey().assign(twin=lambda frame: 2 * frame.dose)))
    assert (view.robust.data.name, view.robust.sigma) == ("twins.csv", "standardize")


def test_a_saved_exploration_opens_to_the_same_numbers(view):
    view.receive("survey.csv", csv(survey()))
    view.robust.update(eps=0.02, loss="svm")
    view.exploration.view = "worst_case"
    saved, other = save(view.exploration), opened("view=files&kappa=2")
    files = other.current
    damaged = json.loads(saved)
    damaged["settings"]["eps"] = "-1"
    files.receive("exploration.json", json.dumps(damaged).encode())
    assert other.exploration.robust.kappa == 2 and "damaged" in files.sentence.html
    files.receive("exploration.json", saved)
    assert other.exploration.texts() == view.exploration.texts()
    assert other.current.scene.verdict.fit.value == pytest.approx(view.robust.fit.value)


def test_a_wide_table_sends_a_small_page_and_every_column_can_be_found(view):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 600))).add_prefix("gene")
    view.receive("wide.csv", csv(frame))
    assert view.columns.html.count("<input") == 150 and "gene598" not in view.columns.html
    view.search.value = "gene59"
    assert "gene598" in view.columns.html
    view._tick_listed(False)
    assert view.robust.problem.d == 599 - 10


def test_the_server_enforces_the_size_limit_and_keeps_nothing(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    received, refused = [], []
    zone = Dropper("File", lambda *file: received.append(file), refused.append)
    files = {"large": (24, [b"123456"] * 4), "lying": (9, [b"123456"] * 2), "folder": (0, [None])}
    files |= {"replaced": (8, [b"56"]), "small": (4, [b"12", b"34"])}
    for name, (size, chunks) in files.items():
        for k, chunk in enumerate(chunks):
            offset = k and k * len(chunk)
            zone._handle_msg({"name": name, "size": size, "offset": offset, "data": chunk})
    assert received == [("small", b"1234")] and len(refused) == 3 and not zone._chunks


def drop(visitor, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    visitor.page.locator("input[type=file]").set_input_files(file)


PADDING = (b" " * 99_999 + b"\n") * 25  # blank rows that take a second chunk


def test_an_upload_is_solved_stays_text_and_is_private(visit):
    owner, stranger = visit("view=files"), visit("view=files")
    markup = "<img src=x onerror=alert(1)>"
    content = csv(survey().rename(columns={"dose": markup, "town": "=SUM(A1) $$x$$"}))
    drop(owner, "replaced.csv", csv(survey(30)))
    drop(owner, "<b>secret.csv", content + PADDING)
    expect(owner.sentence()).to_contain_text("“<b>secret.csv”: 39 rows and 3 features")
    owner.page.get_by_role("checkbox", name="=SUM(A1) $$x$$").uncheck()
    expect(owner.sentence()).to_contain_text("39 rows and 1 feature,")
    expect(owner.page.get_by_role("columnheader", name=markup)).to_be_visible()
    assert owner.page.locator("img").count() == 0

    drop(owner, "empty.csv", b"")
    expect(owner.sentence()).to_contain_text("is empty")
    owner.click("Worst case →")
    data = wx.make_dataset(wx.read_table(content), "outcome", [markup])
    expect(owner.number("value")).to_have_text(short(wx.RobustModel(data=data).fit.value, 6))

    stranger.choose("Data", "line")
    expect(stranger.sentence()).to_contain_text("40 rows and 1 feature")
    assert stranger.page.get_by_text("secret").count() == 0
