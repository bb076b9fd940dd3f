"""One table out of several that stand under one another, each with a title, as in French's library."""

import logging
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from portfolio.files.cells.numbers import is_number
from portfolio.files.cells.table import Table, as_text, text_column
from portfolio.files.layouts.roles import looks_like_ticker, plain
from portfolio.wording import in_quotes

logger = logging.getLogger(__name__)

_PERIOD = r"^\d[\d./-]{3,9}$"
_MONTH = r"^(18|19|20)\d\d(0[1-9]|1[0-2])$"


def chosen_table(table: Table) -> Table:
    """The first, or the one whose title has the words of the setting `table`."""
    parts = _parts(table)
    titles, wanted = [title for title, _ in parts], table.file_format.table
    if wanted is not None:
        parts = [(title, rows) for title, rows in parts if plain(wanted) in plain(title)]
        parts = [(title, rows) for title, rows in parts if plain(wanted) == plain(title)] or parts
        if len(parts) != 1:
            choices = "; ".join(filter(None, titles)) or "it has no titles"
            raise table.error(f"table is {wanted!r}, which must be in exactly one title: {choices:.600}.")
    elif len(parts) > 1:
        problem = f"only the first table is read. Set table to read one of {in_quotes(titles[1:])}."
        logger.warning("%s", table.error(problem))
    return _with_month_ends(table.take(parts[0][1]))


def _parts(table: Table) -> list[tuple[str, slice]]:
    if table.labels or len(table.columns) < 2:
        return [("", slice(None))]
    dated = np.r_[-1, np.flatnonzero(_matches(table, _PERIOD))]
    starts: list[tuple[str, int]] = []
    for gap in np.flatnonzero(np.diff(dated) > 2):
        first = int(dated[gap]) + 1
        *above, header = [row for row in table.take(slice(first, dated[gap + 1])).rows() if any(row)] or [[]]
        title = " ".join(filter(None, above[-1])) if above else ""
        # A title that is a ticker begins more of the same data, which must not be passed over.
        is_title = title and above[-1] != header and not looks_like_ticker(title.rpartition(" ")[2])
        if is_title and any(header[1:]) and not any(map(is_number, header)):
            starts.append((title, first))
    if not starts or starts[0][1]:
        starts.insert(0, ("", 0))
    bounds = pairwise([*(first for _, first in starts), None])
    return [(title, slice(*rows)) for (title, _), rows in zip(starts, bounds, strict=True)]


def _with_month_ends(table: Table) -> Table:
    """202401 stands for the month's last weekday."""
    is_month = _matches(table, _MONTH)
    if table.file_format.date_format or not is_month.any() or (is_month != _matches(table, _PERIOD)).any():
        return table
    cells = np.array(table.text(0), dtype=object)
    months = pd.to_datetime(cells[is_month], format="%Y%m")
    cells[is_month] = (months + pd.offsets.BMonthEnd(0)).strftime("%Y-%m-%d")
    return replace(table, columns=[text_column(cells.tolist()), *table.columns[1:]])


def _matches(table: Table, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(as_text(table.columns[0]), pattern).to_numpy()
