"""How large a file may be. Each limit is checked before the memory it guards is taken."""

from ...problem.errors import InputError

MAX_BYTES = 250_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 125_000_000
MAX_WORKBOOK_CELLS = 30_000_000
MAX_WORKBOOK_MEMORY = 6_000_000_000
MAX_WORKBOOK_SECONDS = 300


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError("file", f"is {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:g} MB")


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            "file", f"unpacks to {size / 1e9:,.1f} GB; the limit is {MAX_UNPACKED_BYTES / 1e9:g} GB"
        )


def check_shape(rows: int, columns: int, argument: str = "file", verb: str = "has") -> None:
    for count, limit, noun in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(argument, f"{verb} {count:,} {noun}; the limit is {limit:,}")
