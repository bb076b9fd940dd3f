"""Telling a spreadsheet's column of totals from a ticker."""

import logging
import re
from dataclasses import replace

import numpy as np

from portfolio.files.names import is_total, looks_like_ticker
from portfolio.files.panel import Panel
from portfolio.files.table import Table
from portfolio.units import Matrix, Vector

logger = logging.getLogger(__name__)

COMMON_TOTALS = ("Total", "TOTAL", "total", "Sum", "sum", "Average", "average", "Mean", "mean")
_ONLY_A_TOTAL = re.compile(r"(?i)(grand |portfolio |sub-?)?total|sum|average|avg|mean")


def without_totals(panel: Panel, table: Table, role: str, *, is_wide: bool) -> Panel:
    """The numbers decide, since TOTAL and SUM are tickers too."""
    values = panel.values[role]
    named = [at for at, name in enumerate(panel.tickers) if is_total(name) or _ONLY_A_TOTAL.fullmatch(name)]
    if not named or len(named) == len(panel.tickers):
        return panel
    totals = []
    for at in named:
        name = panel.tickers[at]
        if any(_sums_up(values[:, at], np.delete(values, apart, axis=1)) for apart in ([at], named)):
            logger.warning("%s", table.error(f"{name!r} is left out, as it sums or averages the others."))
            totals.append(at)
        elif (
            is_wide
            and _ONLY_A_TOTAL.fullmatch(name)
            and not (looks_like_ticker(name) or table.file_format.layout)
        ):
            raise table.error(
                f'the column {name!r} may be a total. Remove it, or set layout = "wide" if it is a ticker.'
            )
    tickers = [name for at, name in enumerate(panel.tickers) if at not in totals]
    return replace(
        panel,
        tickers=tickers,
        values={role: np.delete(matrix, totals, axis=1) for role, matrix in panel.values.items()},
        currencies={name: panel.currencies[name] for name in tickers if name in panel.currencies},
    )


def _sums_up(column: Vector, others: Matrix) -> bool:
    """Whether `column` is the sum or the mean of the others but for rounding, on nearly every day."""
    counts = np.count_nonzero(~np.isnan(others), axis=1)
    known = ~np.isnan(column) & (counts > 0)
    sums = np.nansum(others[known], axis=1)
    return bool(known.any()) and any(
        np.isclose(column[known], expected, rtol=5e-4, atol=0.0051).mean() >= 0.9
        for expected in (sums, sums / counts[known])
    )
