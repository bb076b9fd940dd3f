"""Values by day and ticker, put together from rows and from files."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.dates import Stamps
from portfolio.files.table import Table
from portfolio.limits import check_shape
from portfolio.units import Indices, Mask, Matrix


@dataclass(frozen=True)
class Panel:
    """For each role, a matrix of ascending days by tickers."""

    source: str
    days: Stamps
    tickers: list[str]
    values: dict[str, Matrix]
    currencies: dict[str, str]

    def frame(self, role: str) -> pd.DataFrame:
        dates = pd.DatetimeIndex(self.days.astype("datetime64[ns]"), name="date")
        return pd.DataFrame(self.values[role], dates, self.tickers, copy=False)


def _differ(one: Matrix, other: Matrix) -> Mask:
    """Where both have a value, and not the same but for rounding."""
    return np.abs(one - other) > 1e-6 * np.abs(one)


def arrange(
    table: Table, stamps: Stamps, tickers: list[str], codes: Indices | None, values: dict[str, Matrix]
) -> tuple[Stamps, dict[str, Matrix]]:
    """Rows into days by tickers. A long table has one column a role, and each row's ticker in `codes`."""
    row_days = stamps.astype("datetime64[D]")
    if codes is None and (row_days[1:] > row_days[:-1]).all():
        return row_days, values
    places, day_numbers = pd.factorize(row_days.view(np.int64), sort=True)
    shape = (len(day_numbers), len(tickers))
    check_shape(shape, table.source)
    if codes is not None:
        places = places * len(tickers) + codes
    size = shape[0] if codes is None else shape[0] * shape[1]
    taken = np.zeros(size, dtype=bool)
    taken[places] = True
    if taken.sum() < len(places):
        _refuse_conflicts(table, stamps, places, tickers, codes, next(iter(values.values())))
        places, values = _one_bar_a_day(stamps, places, values)
    arranged = {}
    for role, matrix in values.items():
        spread = np.full((size, matrix.shape[1]), np.nan)
        spread[places] = matrix
        arranged[role] = spread.reshape(shape)
    return day_numbers.astype("datetime64[D]"), arranged


def _refuse_conflicts(
    table: Table, stamps: Stamps, places: Indices, tickers: list[str], codes: Indices | None, values: Matrix
) -> None:
    first = pd.DataFrame(values).groupby([places, stamps]).transform("first").to_numpy()
    if (conflicts := _differ(first, values)).any():
        row, column = np.argwhere(conflicts)[0]
        ticker = tickers[column if codes is None else codes[row]]
        hint = ", or set ticker_column if the rows are of different tickers" if codes is None else ""
        raise table.error(
            f"{ticker} has {values[row, column]:.10g} on {stamps[row].astype('datetime64[D]')}, but an "
            f"earlier row has {first[row, column]:.10g} for the same time. Remove one{hint}.",
            row,
        )


def _one_bar_a_day(
    stamps: Stamps, places: Indices, values: dict[str, Matrix]
) -> tuple[Indices, dict[str, Matrix]]:
    """The day's last value. Volumes add up where more than two bars show them to be parts of the day."""
    merged = {}
    for role, matrix in values.items():
        days = pd.DataFrame(matrix).groupby([places, stamps]).last().groupby(level=0)
        last = days.last()
        merged[role] = (last.mask(days.count() > 2, days.sum()) if role == "volume" else last).to_numpy()
    return np.unique(places), merged


def merge(panels: Sequence[Panel], source: str) -> Panel:
    """All days and tickers. Panels may overlap where they agree."""
    if len(panels) == 1:
        return panels[0]
    numbers = pd.unique(np.concatenate([panel.days for panel in panels]).view(np.int64))
    days = np.sort(numbers).astype("datetime64[D]")
    tickers = list(dict.fromkeys(ticker for panel in panels for ticker in panel.tickers))
    check_shape((len(days), len(tickers)), source)
    position = {ticker: column for column, ticker in enumerate(tickers)}
    roles = list(dict.fromkeys(role for panel in panels for role in panel.values))
    values = {role: np.full((len(days), len(tickers)), np.nan, order="F") for role in roles}
    currencies: dict[str, str] = {}
    for panel in panels:
        cells = np.searchsorted(days, panel.days)[:, None], [position[ticker] for ticker in panel.tickers]
        if (conflicts := _differ(values[roles[0]][cells], panel.values[roles[0]])).any():
            row, column = np.argwhere(conflicts)[0]
            ticker = panel.tickers[column]
            other = next(other.source for other in panels if ticker in other.tickers)
            raise InputError(
                f"{other} and {panel.source} give different values for {ticker} on {panel.days[row]}. "
                "Remove one, or set price_column if each file is a ticker of its own."
            )
        for role, matrix in panel.values.items():
            values[role][cells] = np.where(np.isnan(matrix), values[role][cells], matrix)
        currencies |= panel.currencies
    return Panel(source, days, tickers, values, currencies)
