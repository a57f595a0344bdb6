"""What the text in a cell means: a number, a label or a gap, however it was spelled.

Whole columns go through Arrow's kernels, so no Python code runs per cell.
"""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...problem.checks import Array

GAPS = ("", "na", "n/a", "n.a", "nan", "null", "?", "<na>")
ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
NUMBER_GAPS = (*GAPS, *ERRORS, "-", "--", "–", "—", "none")
"""A dash or "none" is a gap among numbers, but a fair label among words."""

CURRENCIES = "$€£¥₹"
_NUMBER = r"^[+-]?((\d+|[1-9]\d{0,2}([%s ']\d{3})+)(%s\d*)?|%s\d+)(e[+-]?\d+)?$"
NUMBER_PATTERNS = {".": _NUMBER % (",", r"\.", r"\."), ",": _NUMBER % (".", ",", ",")}
_NOISE = "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\ufeff]"
"""Colour codes, and characters that steer a terminal or the direction of text."""


def tidy(text: str) -> str:
    """The text as it reads: accents composed, and no stray spaces or control characters."""
    return " ".join(unicodedata.normalize("NFC", re.sub(_NOISE, "", text)).split())


def keys(texts: pa.Array) -> pa.Array:
    """Spellings that differ only in case, spacing, Unicode form or a full stop share a key."""
    plain = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
    spaced = pc.replace_substring_regex(pc.replace_substring_regex(plain, _NOISE, ""), r"\s+", " ")
    return pc.utf8_rtrim(pc.utf8_trim_whitespace(spaced), ".")


def keys_of(texts: Iterable[object]) -> list[str]:
    return keys(pa.array([str(text) for text in texts], pa.string())).to_pylist()


def is_in(texts: pa.Array, choices: Iterable[str]) -> np.ndarray:
    return np.asarray(pc.is_in(texts, pa.array(choices, pa.string())))


def any_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def plain_numbers(texts: pa.Array, decimal: str) -> Array | None:
    """The column as numbers if every cell is a bare number or a usual gap, which is quick."""
    if decimal == ",":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        pc.cast(pc.if_else(is_in(texts[:50], ("", "NA")), "0", texts[:50]), pa.float64())
        numbers = pc.cast(pc.if_else(is_in(texts, ("", "NA")), None, texts), pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False)


def spelled_numbers(spellings: pa.Array) -> dict[str, Array]:
    """Keys as numbers under each decimal mark, with NaN where they are none.

    This takes thousands separators, one currency, per cent and accountants' minus signs.
    """
    if not any_match(spellings, r"\d"):
        return dict.fromkeys(NUMBER_PATTERNS, np.full(len(spellings), np.nan))
    bare = pc.replace_substring(pc.replace_substring(spellings, "−", "-"), "’", "'")
    signs = [sign for sign in CURRENCIES if pc.any(pc.match_substring(bare, sign)).as_py()]
    if len(signs) == 1:
        bare = pc.replace_substring_regex(bare, f" ?[{signs[0]}] ?", "")
    bare = pc.replace_substring_regex(bare, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    divisors = np.where(np.asarray(pc.ends_with(bare, "%")), 100.0, 1.0)
    bare = pc.utf8_rtrim(bare, " %")
    return {mark: _parse(bare, mark) / divisors for mark in NUMBER_PATTERNS}


def without_unit(spellings: pa.Array) -> pa.Array:
    """Keys such as "12 kg" as bare numbers, if most have a unit and it is always the same."""
    if not any_match(spellings, r"\d \D"):  # far quicker to compile than the next pattern
        return spellings
    found = pc.extract_regex(spellings, r"^[-+\d.,' ]*\d (?P<unit>[\pL°][\pL/]*[23]?)$").drop_null()
    units = pc.unique(found.field("unit")).to_pylist()
    if len(units) != 1 or 2 * len(found) <= np.count_nonzero(~is_in(spellings, NUMBER_GAPS)):
        return spellings
    return pc.replace_substring_regex(spellings, f" {units[0]}$", "")


def _parse(bare: pa.Array, decimal: str) -> Array:
    valid = pc.if_else(pc.match_substring_regex(bare, NUMBER_PATTERNS[decimal]), bare, None)
    digits = pc.replace_substring_regex(valid, "[, ']" if decimal == "." else "[. ']", "")
    numbers = pc.cast(pc.replace_substring(digits, ",", "."), pa.float64())
    return numbers.to_numpy(zero_copy_only=False)


def decimal_mark(texts: pa.Array) -> str | None:
    """The mark that more of these cells can only be read with, if there is one."""
    point, comma = (np.isfinite(x).sum() for x in spelled_numbers(keys(texts)).values())
    return None if point == comma else "." if point > comma else ","


def merge_spellings(spellings: pa.Array, their_keys: pa.Array, cells: np.ndarray) -> pd.Categorical:
    """Labels in the order of their keys, each in its commonest spelling.

    `cells` indexes `spellings`, which are distinct.
    """
    ranks = np.asarray(pc.rank(their_keys, tiebreaker="dense")).astype(np.int64)
    kept = np.flatnonzero(~is_in(their_keys, (*GAPS, *ERRORS)))
    counts = np.bincount(cells, minlength=len(spellings))
    kept = kept[np.lexsort((-counts[kept], ranks[kept]))]
    _, commonest, merged = np.unique(ranks[kept], return_index=True, return_inverse=True)
    codes = np.full(len(spellings), -1)
    codes[kept] = merged
    return pd.Categorical.from_codes(codes[cells], spellings.take(kept[commonest]).to_pandas())
