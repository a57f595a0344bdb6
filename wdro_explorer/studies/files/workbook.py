"""Excel and OpenDocument workbooks, read by calamine in a process of its own."""

import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...problem.errors import InputError
from . import limits
from .grid import Grid, find_layout
from .phrases import listed, quoted

_UNREADABLE = "is not a readable workbook: it may be cut short, damaged or locked by a password"


def read_workbook(content: bytes, sheet: str | None, header_row: int | None) -> Grid:
    found = _run_calamine(content, sheet)
    if "sheet" not in found:
        raise InputError("sheet", f"must be one of {listed(found['sheets'])}, not {quoted(sheet)}")
    if "rows" not in found:
        raise InputError(
            "file",
            f"spans {found['cells']:,} cells; the limit for a workbook is "
            f"{limits.MAX_WORKBOOK_CELLS:,}. Clear any far-off cells, or save it as CSV",
        )
    rows = found["rows"]
    width = len(rows[0]) if rows else 0
    limits.check_shape(len(rows), width)
    top = [[_as_text(cell) for cell in row] for row in rows[:200]]
    layout = find_layout(top, header_row)
    columns = [_column([row[j] for row in rows[layout.start :]]) for j in range(width)]
    notes = layout.notes
    if sheet is None and len(found["sheets"]) > 1:
        notes += (f"Of {len(found['sheets'])} sheets, the largest is read: {found['sheet']!r}.",)
    numbers = np.arange(layout.start, len(rows)) + 1
    return Grid(layout.names(top, width), columns, numbers, None, notes)


def sheet_names(content: bytes) -> tuple[str, ...]:
    """The visible sheets. No sheet has an empty name, so asking for that one reads no cells."""
    return tuple(_run_calamine(content, "")["sheets"])


def _unpacked_size(content: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as cause:
        raise InputError("file", _UNREADABLE) from cause


def _run_calamine(content: bytes, sheet: str | None) -> dict[str, Any]:
    if content.startswith(b"PK"):
        limits.check_unpacked_size(_unpacked_size(content))
    request = {
        "sheet": sheet,
        "cells": limits.MAX_WORKBOOK_CELLS,
        "memory": limits.MAX_WORKBOOK_MEMORY,
    }
    script = Path(__file__).with_name("workbook_process.py")
    try:
        run = subprocess.run(
            [sys.executable, "-P", script, json.dumps(request)],
            input=content,
            capture_output=True,
            timeout=limits.MAX_WORKBOOK_SECONDS,
        )
    except subprocess.TimeoutExpired as cause:
        raise InputError("file", "takes too long to read as a workbook; save it as CSV") from cause
    if run.returncode and re.search(rb"memory|capacity overflow|cell limit", run.stderr, re.I):
        raise InputError("file", "spans too many cells. Clear any far-off cells, or save it as CSV")
    if run.returncode:
        raise InputError("file", _UNREADABLE)
    limits.check_unpacked_size(len(run.stdout))
    return json.loads(run.stdout)


def _column(cells: Sequence[Any]) -> pa.Array:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    return pa.array([_as_text(cell) for cell in cells], pa.string())


def _as_text(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell)
    # A fourth decimal keeps a true 1.234 from being taken for 1234 with a thousands point.
    return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell).removesuffix(".0"))
