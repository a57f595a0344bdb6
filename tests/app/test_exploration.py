import json
import tracemalloc
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
import pytest

import wdro_explorer as wx
from wdro_explorer.app.address_bar import link_query, open_link
from wdro_explorer.app.exploration import Exploration
from wdro_explorer.app.explorer import Explorer
from wdro_explorer.app.saving import restore, save

STORED = Path(__file__).with_name("stored")


def opened(query, data="clouds"):
    exploration = Exploration(wx.RobustModel(data=data))
    arguments = parse_qs(query.encode(), keep_blank_values=True)
    return exploration, open_link(exploration, {k.decode(): v for k, v in arguments.items()})


def edited_exploration():
    exploration = Exploration(wx.RobustModel(loss="svm", eps=0.07, kappa=1.5, p=3, stretch=2))
    exploration.section("worst_case").editor.move(3, [0.25, -1.5])
    exploration.section("worst_case").pinned = [1.0, 2.0, 0.5]
    return exploration


def test_a_link_restores_every_setting():
    model = wx.RobustModel(data="plane", seed=4, loss="lad", sigma=[[2, 1], [1, 3]], anchor=2)
    original = Exploration(model)
    original.section("worst_case").force_escape = original.dark = True
    copy, complaints = opened(link_query(original))
    assert (copy.texts(), complaints) == (original.texts(), [])
    assert copy.robust.fit.value == model.fit.value


def test_a_link_to_the_servers_own_file_opens_there_and_is_reported_elsewhere():
    served = wx.load_dataset("wine")
    original = Exploration(wx.RobustModel(data=served, eps=0.3))
    copy, complaints = opened(query := link_query(original, served), served)
    assert (copy.robust.fit.value, complaints) == (original.robust.fit.value, [])
    assert len(opened(query)[1]) == 1
    original.section("worst_case").editor.delete(0)
    assert "only a saved exploration" in opened(link_query(original, served), served)[1][0]


def test_a_typed_link_opens_a_lesson():
    exploration, complaints = opened("lesson=flips&eps=0.2")
    assert (exploration.robust.kappa, exploration.robust.eps, complaints) == (1, 0.2, [])


@pytest.mark.parametrize(
    "bad",
    [
        "p=0.5",
        "p=two",
        "kappa=nan",
        "kappa=",
        "gamma=1e-400",
        "seed=-1",
        "seed=1e99",
        "anchor=99999",
        "sigma=[[1,2],[2,1]]",
        "sigma=" + "[" * 5000,
        "weights=heavy",
        pytest.param(f"weights=[{'9' * 400},1]", id="a weight beyond any float"),
        pytest.param("data=" + "x" * 5000, id="an endless name"),
        "loss=lad",
        "data=own",
        "data=../secret.csv",
        "data=[1,2]",
        "view=nothing",
        "worst_case.pinned=[[1],[2]]",
        "unknown.thing=1",
        "v=99",
    ],
)
def test_a_bad_value_in_a_link_is_reported_while_the_others_apply(bad):
    exploration, complaints = opened(f"eps=0.25&{bad}&dark=true")
    assert len(complaints) == 1 and len(complaints[0]) < 1000
    assert (exploration.robust.eps, exploration.dark) == (0.25, True)
    assert Explorer(exploration).current.notice.html == ""


def test_a_saved_exploration_with_edited_data_opens_to_the_same_numbers():
    original, copy = edited_exploration(), Exploration(wx.RobustModel(data="diabetes"))
    restore(copy, save(original))
    assert copy.texts() == original.texts()
    np.testing.assert_array_equal(copy.robust.problem.X, original.robust.problem.X)
    assert copy.robust.fit.value == original.robust.fit.value


def damaged(change):
    document = json.loads(save(edited_exploration()))
    change(document)
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "cannot be opened"),
        (lambda: b"[" * 100_000, "cannot be opened"),
        (lambda: save(edited_exploration())[:-40], "cannot be opened"),
        (lambda: b'{"a": 1}', "format"),
        (lambda: damaged(lambda d: d.update(version=2)), "Format 2 is unknown"),
        (lambda: damaged(lambda d: d.pop("tables")), "lacks 'tables'"),
        (lambda: damaged(lambda d: d["settings"].update(eps="-1")), "eps"),
        (lambda: damaged(lambda d: d["tables"]["data"]["y"].pop()), "differ in length"),
        (lambda: damaged(lambda d: d["tables"]["data"]["X"][0].pop()), "array of real numbers"),
        (lambda: damaged(lambda d: d["tables"]["data"].update(task="other")), "task"),
        (lambda: damaged(lambda d: d["tables"]["data"]["y"].append("A" * 10**7)), "characters"),
    ],
)
def test_a_damaged_file_is_refused_and_the_users_work_is_kept(content, cause):
    exploration = Exploration(wx.RobustModel(data="wine", eps=0.3))
    before = exploration.texts()
    with pytest.raises(ValueError, match=cause):
        restore(exploration, content())
    assert exploration.texts() == before


def test_one_long_label_in_a_file_costs_its_own_length_and_no_more():
    content = damaged(lambda d: d["tables"]["data"].update(y=["A" * 10**6] + ["B"] * 59))
    tracemalloc.start()
    restore(exploration := Exploration(), content)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * len(content) and exploration.robust.problem.targets.sum() == 58


def test_names_and_labels_that_hold_html_stay_text():
    frame = wx.load_dataset("clouds")
    data = wx.Dataset(
        name="<i>set</i>",
        X=frame.X,
        y=np.where(frame.y == "A", "<u>", "=1+1"),
        feature_names=("<script>alert(1)</script>", "{0}"),
        target_name="<img src=x>",
        task="classification",
    )
    view = Explorer(Exploration(wx.RobustModel(data=data))).current
    assert "&lt;script&gt;" in view.tables.html
    assert "<script" not in view.tables.html + view.sentence.html + view.notice.html


def test_what_was_stored_in_format_1_opens_whole():
    linked, complaints = opened((STORED / "link_v1.txt").read_text().strip())
    assert complaints == []
    assert linked.robust.fit.value == pytest.approx(0.15917306, rel=2e-6)
    content = (STORED / "exploration_v1.json").read_bytes()
    restore(saved := Exploration(), content)
    assert saved.texts().items() >= json.loads(content)["settings"].items()
    assert saved.robust.fit.value == pytest.approx(0.18576875, rel=2e-6)
