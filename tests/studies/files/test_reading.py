"""Files as people save them give the clean file's numbers, or a message that names the cause."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wdro_explorer.problem.errors import InputError
from wdro_explorer.studies.files import limits
from wdro_explorer.studies.files.encoding import make_dataset
from wdro_explorer.studies.files.table import read_table

HEADER = "id,Day,Größe,Pay,City,Outcome"
ROWS = [
    "a1,2024-01-31,1.5,1200.25,Genève,ill",
    "a2,2024-02-01,-2.25,980,São Paulo,well",
    "a3,2024-02-02,3,15000.5,Genève,well",
    "a4,2024-02-03,0.125,7,São Paulo,ill",
    "a5,2024-02-04,4,-3300,Genève,ill",
    "a6,2024-02-05,5.5,12,São Paulo,well",
]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
X = [
    [1.5, 1200.25, 0],
    [-2.25, 980, 1],
    [3, 15000.5, 0],
    [0.125, 7, 1],
    [4, -3300, 0],
    [5.5, 12, 1],
]
Y = ["ill", "well", "well", "ill", "ill", "well"]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def frame():
    return pd.read_csv(io.StringIO(CLEAN), parse_dates=["Day"])


def cells():
    return [HEADER.split(","), *frame().astype(object).to_numpy().tolist()]


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("15000", "15.000").replace("3300", "3.300"),
    "thousands spaces": GERMAN.replace("15000", "15\u00a0000"),
    "thousands commas": CLEAN.replace("15000.5", '"$15,000.50"'),
    "accountant": CLEAN.replace("-3300", "(3300)").replace("-2.25", "−2.25"),
    "per cent": CLEAN.replace("0.125", "12.5%"),
    "windows": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "separator hint": "sep=;\n" + GERMAN,
    "spaces": CLEAN.replace(",", " , "),
    "label spellings": CLEAN.replace("Genève,ill", "GENE\u0300VE, Ill.", 1),
    "title": "Patients, 2024\n\n" + CLEAN,
    "padded title": "Patients,,,,,\nRows:,6,,,,\n,,,,,\n" + CLEAN,
    "group names": ",,Body,,Place,\n" + CLEAN,
    "units": CLEAN.replace("Outcome\n", "Outcome\n,,cm,EUR,,\n"),
    "empty rows": CLEAN.replace("well\n", "well\n\n  \n,,,,,\n"),
    "trailing separators": CLEAN.replace("ll\n", "ll,\n"),
    "totals": CLEAN + "Total,,11.875,13899.75,,\n",
    "bare totals": CLEAN + ",,11.875,13899.75,,\n",
    "footnote": CLEAN + "\nSource: the clinic\n",
    "excel": workbook([["Notes"]], [["Patients"], [], *([None, *row] for row in cells())]),
    "parquet": frame().to_parquet(),
    "parquet with deltas": frame().to_parquet(
        use_dictionary=False, column_encoding={"id": "DELTA_BYTE_ARRAY", "City": "DELTA_BYTE_ARRAY"}
    ),
}


def read(content, name="data.csv", **options):
    return read_table(content.encode() if isinstance(content, str) else content, name, **options)


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_clean_result(form):
    table = read(SAME[form])
    kinds = ["identifier", "date", "number", "number", "category", "category"]
    assert [column.kind for column in table.columns] == kinds
    data = make_dataset(table)
    assert data.feature_names == ("Größe", "Pay", "City = São Paulo")
    assert (data.X.tolist(), data.y.tolist(), data.target_name) == (X, Y, "Outcome")
    assert not any("gaps" in note for note in data.notes)


def test_rows_are_numbered_as_in_a_spreadsheet():
    text = 'Title\n\nx,note,y\n1,"two\nlines",2\n\n \n3,a,4\n5,b,\n7,c,9\n'
    data = make_dataset(read(text), "y", ["x"])
    assert data.row_numbers.tolist() == [4, 7, 9]
    assert "1 of 4 rows have gaps and are left out (row 8; in 'y')." in data.notes
    sheet = workbook([[], ["Title"], [], ["x", "y"], [1, 2], [], [3, 5]])
    assert read(sheet).row_numbers.tolist() == [5, 7]


@pytest.mark.parametrize("stray", ["about 3", "inf", "1e999", "3,5"])
def test_a_stray_word_is_reported_with_its_row(stray):
    table = read(CLEAN.replace(",3,", f',"{stray}",'))
    with pytest.raises(InputError, match=r"'Größe' .* in row 4"):
        make_dataset(table)
    notes = make_dataset(table, features=table.suggested_features("Outcome")).notes
    assert any("in row 4" in note for note in notes)


def test_unclear_numbers_are_asked_about():
    text = "a;y\n1,234;1\n2,500;0\n17;5\n"
    with pytest.raises(InputError, match="'1,234' in row 2, which may be decimals or thousands"):
        make_dataset(read(text))
    assert read(text, decimal=",").columns[0].values.tolist() == [1.234, 2.5, 17]
    assert read(text, decimal=".").columns[0].values.tolist() == [1234, 2500, 17]


def test_a_workbooks_true_numbers_are_never_reread():
    table = read(workbook([["a", "b"], [1.234, "1,5"], ["n/a", "2,5"], [2.125, "3,5"]]))
    np.testing.assert_array_equal(table.columns[0].values, [1.234, np.nan, 2.125])
    assert table.columns[1].values.tolist() == [1.5, 2.5, 3.5]


def test_headers_of_numbers_or_none():
    assert read("0,1,2\n5,3,1\n4,4,9\n").names == ("0", "1", "2")
    assert read("0,1,y\n5,3,1\n4,4,9\n").names == ("0", "1", "y")
    assert read(",x,x\n5,3,1\n4,4,9\n").names == ("column 1", "x", "x (2)")
    with pytest.raises(InputError, match="numbers in row 1, where the column names should be"):
        read("5,3,1\n4,4,9\n")
    assert read("5,3,1\n4,4,9\n", header_row=0).columns[2].values.tolist() == [1, 9]


def test_other_encodings():
    assert read(CLEAN.replace("City", "炯惠敢号")).names[2:5] == ("Größe", "Pay", "炯惠敢号")
    assert "windows-1252" in read(SAME["windows"]).notes[0]
    assert read("Łódź,y\n1,2\n".encode("cp1250"), encoding="cp1250").names[0] == "Łódź"
    with pytest.raises(InputError, match="encoding 'klingon' does not fit"):
        read(CLEAN, encoding="klingon")


def far_corner(cell):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active[cell] = 1
    book.save(buffer)
    return buffer.getvalue()


REFUSED = {
    "empty": (b"", "a.csv", "is empty"),
    "blank": (" \n\n", "a.csv", "is empty"),
    "header only": (HEADER, "a.csv", "no rows of data"),
    "one column": ("a b\n1 2\n3 4\n", "a.txt", "only one column"),
    "cut short": (CLEAN[:-20], "a.csv", "3 cells in row 7, not 6"),
    "open quote": (CLEAN.replace("Genève,well", 'Genève,"well'), "a.csv", "quote in row 4"),
    "junk": (np.random.default_rng(0).bytes(5000), "a.csv", "is not CSV"),
    "wide": (",".join(["a"] * 6000) + "\n", "a.csv", "6,000 columns"),
    "blank rows": ("a," * 999 + "a\n" + "1," * 999 + "1" + "\n" * 200_000, "a.csv", "cells; the"),
    "cut workbook": (SAME["excel"][:2000], "a.xlsx", "not a readable workbook"),
    "old workbook junk": (b"\xd0\xcf\x11\xe0" + bytes(900), "a.xls", "not a readable workbook"),
    "far cell": (far_corner("XFD1048576"), "a.xlsx", "far-off cells"),
    "cut parquet": (SAME["parquet"][:-30], "a.parquet", "not readable Parquet"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_bad_files_are_refused_with_their_cause(form):
    content, name, cause = REFUSED[form]
    with pytest.raises(InputError, match=cause):
        read(content, name)


def test_size_limits(tmp_path, monkeypatch):
    assert limits.MAX_BYTES >= 200 * 2**20
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(InputError, match="is 1,000 MB; the limit is 250 MB"):
        read_table(tmp_path / "huge.csv")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", bytes(10**6))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10**5)
    with pytest.raises(InputError, match="unpacks to"):
        read(packed.getvalue())
    monkeypatch.setattr(limits, "MAX_CELLS", 30)
    with pytest.raises(InputError, match="36 cells"):
        read(SAME["parquet"])


def test_parquet_types():
    buffer = io.BytesIO()
    columns = {
        "flag": [True, False, None, True, False],
        "list": [[1], [2], [], [3], [4]],
        "level": pa.array(["b", "a", "b", "a", None]).dictionary_encode(),
        "price": pa.array([1, 2, 3, 4, 6]).cast(pa.decimal128(25, 2)),
        "nothing": [None] * 5,
    }
    pq.write_table(pa.table(columns), buffer, row_group_size=2)
    data = make_dataset(read(buffer.getvalue()), "price")
    assert data.feature_names == ("flag = true", "level = b")
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 1], [0, 0], [1, 0]], [1, 2, 4])


@pytest.mark.parametrize("form", ["clean", "decimal commas", "utf-16", "parquet"])
def test_damage_never_escapes_as_another_error(form):
    rng = np.random.default_rng(1)
    whole = SAME[form].encode() if isinstance(SAME[form], str) else SAME[form]
    for _ in range(25):
        content = bytearray(whole[: rng.integers(1, 2 * len(whole))])
        for place in rng.integers(len(content), size=2):
            content[place] = rng.choice(list(b'",;\n\r\x00\xff1.'))
        try:
            assert np.isfinite(make_dataset(read(bytes(content))).X).all()
        except InputError as error:
            assert "\n" not in str(error)


def test_names_cannot_steer_a_terminal_or_turn_text_around():
    table = read_table("a\x9b\x7f\u202eb,y\n1,u\x9d\n2,u\n3,v\n4,v\n".encode())
    assert (table.names, table.classes("y")) == (("ab", "y"), ("u", "v"))
