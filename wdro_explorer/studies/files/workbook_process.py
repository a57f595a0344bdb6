"""A script that turns a workbook on standard input into one sheet's cells, as JSON.

A tiny workbook can ask for gigabytes, with one far-off cell or one long text shared by many cells,
and calamine aborts the process when memory runs out. So it runs on its own, under a cap.
"""

import io
import json
import sys
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def read_sheet(content: bytes, wanted: str | None, most_cells: int) -> dict[str, Any]:
    """The wanted sheet, or else the largest. `rows` is missing if there is none, or too large."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible or s.name == wanted]
    candidates = (book.get_sheet_by_name(name) for name in names if wanted in (None, name))
    sheet = max(candidates, key=lambda s: s.height * s.width, default=None)
    if sheet is None:
        return {"sheets": names}
    bottom, right = sheet.end or (0, 0)
    answer = {"sheets": names, "sheet": sheet.name, "cells": (bottom + 1) * (right + 1)}
    if (bottom + 1) * (right + 1) > most_cells:
        return answer
    return answer | {"rows": sheet.to_python(skip_empty_area=False)}


if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    if sys.platform == "linux":
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
        if not 0 <= allowed <= request["memory"]:
            resource.setrlimit(resource.RLIMIT_AS, (request["memory"], request["memory"]))
    found = read_sheet(sys.stdin.buffer.read(), request["sheet"], request["cells"])
    sys.stdout.write(json.dumps(found, default=str))
