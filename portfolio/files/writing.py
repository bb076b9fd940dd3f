"""CSV output that is safe to open in a spreadsheet."""

import re
from pathlib import Path
from typing import IO

import pandas as pd

from portfolio.errors import InputError

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?")


def write_csv(frame: pd.DataFrame, path_or_buffer: Path | str | IO[str]) -> None:
    """Write `frame`, with an apostrophe before any text that a spreadsheet would run as a formula.

    The index is written unless it is an unnamed run of row numbers.
    """
    numbered = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    table = frame.copy() if numbered else frame.reset_index(allow_duplicates=True)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biufmM":
            table.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
    try:
        table.rename(columns=_as_text).to_csv(path_or_buffer, index=False, lineterminator="\n")
    except OSError as error:
        raise InputError(f"Cannot write {path_or_buffer}: {error.strerror or error}.") from None


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
