"""What the view says about a file."""

from markupsafe import Markup

from ....models.files import Reading
from ....studies.dataset import Dataset
from ....studies.files.columns import Kind
from ....studies.files.limits import MAX_BYTES
from ...widgets.readout import tag
from .tables import clipped

GUIDE = {
    "WHAT TO DROP": [
        f"CSV, TSV, Excel or Parquet, of up to {MAX_BYTES / 1e6:g} MB, with a row for each sample.",
        "Or a file from the Save button, to carry on where it left off.",
    ],
    "WHAT HAPPENS TO IT": [
        "You pick the target and tick the features. Categories become 0/1 features. Identifiers, "
        "dates, free text and rows with gaps are left out, and counted.",
        "The file stays in the server's memory, for this tab alone. Links do not carry it.",
    ],
}


def invitation(current: Dataset) -> Markup:
    return tag(
        "span",
        tag("b", "Drop a table on the left to explore your own data. "),
        f"For now every view uses {_size(current)}, shown below.",
    )


def refusal(name: str, complaint: str, current: Dataset) -> Markup:
    return tag(
        "span",
        tag("span", f"“{clipped(name, 40)}” is not in use: ", kind="bad"),
        f"{complaint} Every view still uses “{clipped(current.name, 40)}”.",
    )


def success(reading: Reading) -> Markup:
    table, data = reading.table, reading.data
    assert table is not None and data is not None
    aim = f"“{clipped(data.target_name)}”"
    if data.task == "classification":
        rest = " against the rest" if data.target_name in data.categories else ""
        aim = f"whether {aim} is “{clipped(data.positive)}”{rest}"
    dropped = len(table.row_numbers) - len(data.X)
    gaps = f" Left out for gaps: {_counted(dropped, 'row')}." if dropped else ""
    faulty = [column for column in table.columns if column.kind is Kind.FAULTY]
    warning = "".join(f" “{clipped(c.name)}” is left out: it {c.remark}." for c in faulty[:1])
    others = f" So are {len(faulty) - 1:,} more: find “faulty”." if len(faulty) > 1 else ""
    return tag(
        "span",
        tag("b", "Ready. "),
        f"Every view now uses {_size(data)}, to predict {aim}.{gaps}",
        tag("span", warning, others, kind="bad"),
    )


def notes(shown: Reading, with_guide: bool) -> Markup:
    source = shown.data or shown.table
    lines = [shown.data.description if shown.data else "", *(source.notes if source else ())]
    sections = (GUIDE if with_guide else {}) | {"ABOUT THIS DATA": list(filter(None, lines))}
    return Markup().join(
        tag("h2", title) + Markup().join(tag("p", line) for line in text)
        for title, text in sections.items()
        if text
    )


def _size(data: Dataset) -> str:
    n, d = data.X.shape
    return f"“{clipped(data.name, 40)}”: {_counted(n, 'row')} and {_counted(d, 'feature')}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
