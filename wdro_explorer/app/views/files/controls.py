"""The controls for picking columns, and for settling how a file is read."""

from collections.abc import Callable, Iterable
from typing import Any

from ....models.files import FilesModel, Reading
from ...widgets.field import Field
from .tables import clipped

HEADER_ROWS = {None: "automatic", 0: "no header"} | {row: f"row {row}" for row in range(1, 61)}
DECIMAL_MARKS = {"": "automatic", ".": "point: 1.5", ",": "comma: 1,5"}
ENCODINGS = {
    "": "automatic",
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16",
    "cp1252": "Western (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp1257": "Baltic (1257)",
    "mac-roman": "Mac Roman",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB)",
    "cp950": "Chinese (Big5)",
    "cp949": "Korean",
}


class PickField(Field):
    """A menu that shows what the file suggested, until the user picks for themselves."""

    def __init__(
        self,
        model: FilesModel,
        name: str,
        latest: Callable[[], Reading],
        *more: Any,
        **options: Any,
    ) -> None:
        self._latest = latest
        super().__init__(model.picks, name, *more, kind="select", **options)

    def read(self) -> str:
        return super().read() or getattr(self._latest(), self.setting, "")


def pick_fields(model: FilesModel, latest: Callable[[], Reading]) -> list[Field]:
    """`latest` gives the last reading of the open file."""

    def field(name: str, options: Any, unavailable: Callable[[], str] = str) -> Field:
        return PickField(
            model, name, latest, options, unavailable=unavailable, shown=lambda: model.is_open
        )

    def columns() -> dict[str, str]:
        table = latest().table
        return _menu(table.names if table else ())

    def unread() -> str:
        return "" if latest().table else "The file has not been read."

    def no_classes() -> str:
        return unread() or ("" if latest().classes else "Only a target of classes has one.")

    def only_for(reason: str, *formats: str) -> Callable[[], str]:
        return lambda: "" if model.upload and model.upload.format in formats else reason

    return [
        field("target", columns, unread),
        field("task", ("classification", "regression"), unread),
        field("positive", lambda: _menu(latest().classes), no_classes),
        field(
            "sheet",
            lambda: {"": "the largest"} | _menu(latest().sheets),
            only_for("Only workbooks have sheets.", "workbook"),
        ),
        field(
            "header_row", HEADER_ROWS, only_for("Parquet names its columns.", "text", "workbook")
        ),
        field("decimal", DECIMAL_MARKS),
        field("encoding", ENCODINGS, only_for("Only text files need one.", "text")),
    ]


def _menu(names: Iterable[str]) -> dict[str, str]:
    return {name: clipped(name, 60) for name in names}
