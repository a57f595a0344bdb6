import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wdro_explorer as wx
from wdro_explorer.studies.files.encoding import encode_like, make_dataset
from wdro_explorer.studies.files.export import to_csv, worst_case_table
from wdro_explorer.studies.files.returns import make_returns
from wdro_explorer.studies.files.table import read_table


def table(*lines):
    return read_table("\n".join(lines).encode(), "data.csv")


PETS = table(
    "customer_id,size,town,year,remark,pet",
    "7,1,Oslo,2020,very shy,cat",
    "9,2,Rome,2020,barks a lot,dog",
    "9,4,Bern,2021,bit me,eel",
    "3,1.5,Oslo,2021,sleeps all day,cat",
    "4,,Rome,2021,ran off,dog",
    "5,3,Rome,2020,eats shoes,dog",
    "6,5,Bern,2021,is wet,eel",
)


def test_categories_groups_and_notes():
    data = make_dataset(PETS, "SIZE ")
    assert data.task == "regression"
    assert data.feature_names == ("town = Oslo", "town = Rome", "year", "pet = dog", "pet = eel")
    assert data.X[:3].tolist() == [[1, 0, 2020, 0, 0], [0, 1, 2020, 1, 0], [0, 0, 2021, 0, 1]]
    assert list(data.groups) == ["town", "pet", "year"]
    assert data.groups["year"].tolist() == ["2020", "2020", "2021", "2021", "2020", "2021"]
    assert "1 column is left out (identifiers): 'customer_id'." in data.notes
    assert "1 column is left out (free text): 'remark'." in data.notes


@pytest.mark.parametrize("positive", ["cat", "dog", "eel"])
def test_one_class_against_the_rest_is_plus_one_in_every_copy(positive):
    data = make_dataset(PETS, "pet", ["size"], positive=positive.upper())
    truth = np.where(np.array(["cat", "dog", "eel", "cat", "dog", "eel"]) == positive, 1, -1)
    problem = data.problem()
    assert problem.classes.tolist() == [f"not {positive}", positive]
    assert problem.y.tolist() == data.y.tolist()
    copies = problem.replace(eps=1), problem.replace(y=data.y)
    for copy in (problem, *copies, replace(data, name="edited").problem(loss="svm")):
        assert copy.targets.tolist() == truth.tolist()
    assert problem.take(np.arange(3)).take(np.arange(3)).targets.tolist() == truth[:3].tolist()


def test_the_other_positive_class_negates_the_model():
    rows = table("x,y", "1,0", "2,0", "3,1", "2.5,0", "2.2,1", "5,1")
    usual, other = (wx.solve(make_dataset(rows, positive=c).problem()) for c in (None, "0.0"))
    assert other.theta == pytest.approx(-usual.theta, rel=1e-3)
    assert other.predict([[0], [9]]).tolist() == usual.predict([[0], [9]]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"target": "age"}, "target 'age' is not among the columns: 'customer_id', 'size'"),
        ({"target": "pet"}, "3 classes .* choose the positive class"),
        ({"target": "pet", "positive": "cow"}, "positive must be one of 'cat', 'dog', 'eel'"),
        ({"target": "pet", "task": "regression"}, "must hold numbers, not text such as 'cat'"),
        ({"target": "size", "features": ["size"]}, "must not include the target"),
        ({"target": "size", "features": []}, "must include a column"),
    ],
)
def test_bad_choices(choices, cause):
    with pytest.raises(wx.InputError, match=cause):
        make_dataset(PETS, **choices)


def test_the_limit_counts_columns_after_encoding():
    rows = table("a,b,y", *(f"a {i},b {i},{i % 7}" for i in range(3000)))
    with pytest.raises(wx.InputError, match="would be encoded as 5,998 columns"):
        make_dataset(rows, "y", ["a", "b"])


def test_a_second_file_gets_the_first_ones_columns_and_labels():
    first = make_dataset(PETS, "pet", ["size", "town"], positive="cat")
    second = encode_like(table("PET,extra,Town,size", "EEL,1,rome,9", "Cat,1,rome,8"), first)
    assert second.X.tolist() == [[9, 0, 1], [8, 0, 1]]
    assert second.y.tolist() == ["not cat", "cat"]
    for lines, cause in [
        (("pet,size", "cat,1"), "lacks columns .* 'town'"),
        (("pet,size,town", "cat,1,Oslo", "cat,2,Paris"), "'town' has 'Paris' in row 3"),
        (("pet,size,town", "cow,1,Oslo"), "'pet' has 'cow' in row 2"),
        (("pet,size,town", "cat,big,Oslo"), "'size' must hold numbers"),
    ]:
        with pytest.raises(wx.InputError, match=cause):
            encode_like(table(*lines), first)
    bundled = encode_like(table("x2,label,x1", "1,b,2"), wx.load_dataset("clouds"))
    assert (bundled.X.tolist(), bundled.y.tolist()) == ([[2, 1]], ["B"])


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-13", "2024-01-31", "2024-02-01"),
        ("13/02/2024", "31/01/2024", "01/02/2024"),
        ("2/13/2024", "1/31/2024", "2/1/2024"),
        ("13.02.24", "31.01.24", "01.02.24"),
        ("13 Feb 2024", "31 Jan 2024", "1 Feb 2024"),
        ("45335", "45322", "45323"),
        ("20240213", "20240131", "20240201"),
    ],
)
def test_prices_become_returns_in_time_order(dates):
    prices = ("99,30", "100,20", "110,10")
    returns = make_returns(table("Date,A,B", *map(",".join, zip(dates, prices, strict=True))))
    np.testing.assert_allclose(returns.values, [[0.1, -0.5], [-0.1, 2]])
    assert returns.dates.astype("datetime64[D]").astype(str).tolist() == [
        "2024-02-01",
        "2024-02-13",
    ]
    assert (returns.names, returns.row_numbers.tolist()) == (("A", "B"), [4, 2])


def test_returns_stay_returns_and_no_return_spans_a_gap():
    assert make_returns(table("A,B", "1%,-2%", "3%,0%")).values.tolist() == [
        [0.01, -0.02],
        [0.03, 0],
    ]
    gappy = table("A,B", "1,1", "2,2", ",4", "8,8", "24,24")
    assert make_returns(gappy).values.tolist() == [[1, 1], [2, 2]]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (("01/02/2024,5", "02/01/2024,6", "03/01/2024,7"), "day or the month first"),
        (("2024-01-01,5", "2024-01-01,6", "2024-01-02,7"), "repeats a date in row 3"),
        (("2024-01-01,5", "soon,6", "2024-01-02,7"), "'soon' in row 3"),
        (("2024-01-01,1.01", "2024-01-02,0.99", "2024-01-03,1.02"), "prices or returns"),
    ],
)
def test_unclear_returns(lines, cause):
    with pytest.raises(wx.InputError, match=cause):
        make_returns(table("when,A", *lines))


def test_exported_text_is_never_a_formula():
    frame = pd.DataFrame({"=cmd()": [-1.5, 2.0, 3.0], "b": ["@SUM(1)", " +1+1", "-1"]})
    rows = list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"))))
    assert rows == [["'=cmd()", "b"], ["-1.5", "'@SUM(1)"], ["2.0", "' +1+1"], ["3.0", "-1"]]


def test_an_exported_worst_case_has_the_worst_case_loss():
    data = make_dataset(table("T", "", "weight,y", "1,2", "2,3.5", "4,5", "5,9"))
    fit = wx.evaluate(data.problem(loss="ols", eps=0.3), [1.5], 0.2)
    atoms = worst_case_table(fit.problem, wx.worst_distribution(fit), "y", data.row_numbers)
    back = pd.read_csv(io.BytesIO(to_csv(atoms)))
    assert back["source row"].tolist() == [4, 5, 6, 7]
    loss = back["atom weight"] @ (1.5 * back["weight"] + 0.2 - back["y"]) ** 2
    assert loss == pytest.approx(fit.value)


def test_renaming_a_category_does_not_change_the_model():
    rng = np.random.default_rng(0)
    towns = rng.choice(3, 60, p=[0.2, 0.5, 0.3])
    y = towns + rng.normal(size=60)
    values = []
    for names in (["Bern", "Oslo", "Rome"], ["Wien", "Oslo", "Roma"]):
        rows = (f"{names[town]},{target}" for town, target in zip(towns, y, strict=True))
        data = make_dataset(table("town,y", *rows))
        assert data.categories["town"][0] == "Oslo"
        values.append(wx.solve(data.problem(eps=0.1, sigma="standardize")).value)
    assert values[0] == pytest.approx(values[1])


def test_merged_spellings_are_told():
    data = make_dataset(table("gene,y", "AA,1", "AA ,5", "aa,2", "BB,7", "BB,3", "AA,4"))
    assert "In 'gene', these count as other spellings of a label: 'aa'." in data.notes


def test_one_unit_in_the_cells_is_dropped_but_mixed_ones_are_not_numbers():
    read = table("mass,mixed,y", "1.5 kg,1 kg,1", "2 KG,900 g,5", ",2 kg,2", "2 kg,1 kg,4")
    assert make_dataset(read, "y", ["mass"]).X.ravel().tolist() == [1.5, 2, 2]
    assert not read.column("mixed").is_numeric


def test_sample_numbers_and_sparse_comments_are_not_suggested():
    rows = ["1,4,7,late", "2,1,3,late", "1,2,5,lost", "2,6,1,lost", *["3,5,2,"] * 5]
    data = make_dataset(table("Sample Number,dose,mass,Comments", *rows))
    assert (data.feature_names, data.target_name) == (("dose",), "mass")
