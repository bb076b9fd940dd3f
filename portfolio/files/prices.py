"""Prices, volumes and signals, from files and from the frames that Python users pass."""

from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.cells.loading import files_in, open_table, table_of_frame
from portfolio.files.cells.table import Table
from portfolio.files.currencies import telling
from portfolio.files.file_format import FileFormat
from portfolio.files.layouts.dated_rows import Dated, dated_rows, locate_dated
from portfolio.files.layouts.panel import Panel, may_be_total, merge, panel_of, without_totals
from portfolio.files.layouts.roles import PRICES, SIGNALS, VOLUMES, Subject, plain, rank
from portfolio.files.layouts.shapes import Layout, find_layout
from portfolio.files.quotes import Quotes
from portfolio.limits import check_shape
from portfolio.units import Matrix, Vector

# A smaller split cannot be told from a day's move in the price.
_VISIBLE_SPLIT = np.log(1.4)


def read_quotes(path: Path, file_format: FileFormat | None = None) -> Quotes:
    """Daily quotes from a file, or from a folder of files."""
    return _quotes(_read_panel(path, file_format, PRICES))


def read_prices(path: Path | str, **file_format_keys: Any) -> pd.DataFrame:
    """Adjusted closes, dates by tickers, from a CSV, Excel or Parquet file or a folder of them.

    The keys are those of `FileFormat`, such as `day_first=True` or `price_column="Schlusskurs"`.
    """
    return read_quotes(Path(path).expanduser(), FileFormat.parse(file_format_keys)).adjusted


def read_volume(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    """Shares traded, dates by tickers."""
    return _read_panel(path, file_format, VOLUMES).frame("volume")


def read_signals(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    """Signals, dates by tickers; 5% is read as 0.05."""
    return _read_panel(path, file_format, SIGNALS).frame("signal")


def quotes_from_frame(prices: pd.DataFrame, volume: pd.DataFrame | None = None) -> Quotes:
    """Check and tidy frames as files are. A frame that is already clean is used as it is."""
    if _is_clean(prices, "prices"):
        _refuse_returns(prices.to_numpy(), "prices")
        quotes = Quotes(prices)
    else:
        quotes = _quotes(_panel_of_frame(prices, PRICES, "prices"))
    if volume is None:
        return quotes
    if not _is_clean(volume, "volume"):
        volume = _panel_of_frame(volume, VOLUMES, "volume").frame("volume")
    adjusted = quotes.adjusted
    if not (volume.index.equals(adjusted.index) and volume.columns.equals(adjusted.columns)):
        volume = volume.reindex(index=adjusted.index, columns=adjusted.columns)
        if volume.isna().all(axis=None):
            raise InputError("volume has no date and ticker in common with prices. Label both alike.")
    return Quotes(adjusted, quotes.close, volume, quotes.splits, quotes.currencies)


def _read_panel(path: Path, file_format: FileFormat | None, subject: Subject) -> Panel:
    path = Path(path)
    panels = [
        _read_table(dated, subject, dated.title or file.stem)
        for file in (files_in(path) if path.is_dir() else [path])
        for dated in open_table(file, file_format, locate_dated)
    ]
    if any("close" in panel.values for panel in panels):
        for panel in panels:
            panel.values.setdefault("close", panel.values["adjusted"])
    panel = merge(panels, str(path))
    if np.isnan(panel.values[subject.roles[0]]).all():
        raise InputError(f"{path} has dates but no values. Export it again, or set {subject.setting}.")
    return panel


def _read_table(dated: Dated, subject: Subject, name: str) -> Panel:
    """One table's values; `name` is the ticker where the table gives none."""
    table, stamps = dated_rows(dated)
    repeats = len(pd.unique(stamps.view(np.int64))) < len(stamps)
    layout = find_layout(table, dated.date_column, subject, name=name, repeats=repeats)
    panel = panel_of(table, stamps, layout, subject)
    if subject is PRICES:
        panel = replace(panel, values=_adjust(panel.values, _field_names(table, layout)))
    return without_totals(panel, table, subject.roles[0], is_wide=layout.is_wide)


def _field_names(table: Table, layout: Layout) -> list[str]:
    columns = next(iter(layout.series.values())).values()
    return [row[column] for row in (table.header, *table.labels) for column in columns]


def _quotes(panel: Panel) -> Quotes:
    _refuse_returns(panel.values["adjusted"], panel.source)
    if "yields" in panel.values:
        panel.values["adjusted"] = _reinvest(panel.values["adjusted"], panel.values.pop("yields"))
    frames = {role: panel.frame(role) for role in panel.values}
    return Quotes(**frames, currencies=telling(panel.currencies))


def _is_clean(frame: pd.DataFrame, name: str) -> bool:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} must be a DataFrame of dates by tickers, not a {type(frame).__name__}.")
    if frame.empty:
        raise InputError(f"{name} is empty. Give a DataFrame of dates by tickers.")
    index, columns = frame.index, frame.columns
    if not isinstance(index, pd.DatetimeIndex) or index.tz is not None or columns.inferred_type != "string":
        return False
    if not (index.is_monotonic_increasing and index.is_unique and index.is_normalized and columns.is_unique):
        return False
    check_shape(frame.shape, name)
    if columns.hasnans or _has_closes(columns) or any(map(may_be_total, columns.tolist())):
        return False
    if set(frame.dtypes.to_numpy()) != {np.dtype(np.float64)}:
        return False
    return not np.isinf(frame.to_numpy()).any()


def _has_closes(labels: Container[str]) -> bool:
    return any(name in labels for name in ("Close", "close", "Adj Close"))


def _panel_of_frame(frame: pd.DataFrame, subject: Subject, name: str) -> Panel:
    labels = [str(label) for label in (*frame.index.names, *frame.columns)]
    has_fields = (
        frame.columns.nlevels > 1 or _has_closes(labels) or any(rank(x, "ticker") == 0 for x in labels)
    )
    table = table_of_frame(frame, name, FileFormat(layout=None if has_fields else "wide"))
    return _read_table(locate_dated(table)[0], subject, name)


def _adjust(values: dict[str, Matrix], field_names: Sequence[str]) -> dict[str, Matrix]:
    """The roles "adjusted", then "close", "volume" and "splits" where known, as `Quotes` defines them.

    "yields" are dividends over the day's close. They are added last, as a ticker may span several files.
    """
    names = set(map(plain, field_names))
    close = values.get("close", values.get("adjusted"))
    assert close is not None
    if names & {"prc", "dlyprc"}:
        # CRSP marks the midpoint of bid and ask, on a day without trades, with a minus sign.
        close = np.abs(close)
    settled = {"adjusted": close} | {role: values[role] for role in ("volume", "splits") if role in values}
    if "factor" in values:
        factor = np.where(values["factor"] > 0, values["factor"], np.nan)
        settled |= {"adjusted": close / factor, "close": close}
    elif "splits" in values:
        applied, pending = _later_splits(close, values["splits"], applied_by_custom="stocksplits" in names)
        # Yahoo's closes are meant to be adjusted; a split that they miss is for the screen to find.
        settled |= {
            "adjusted": close if "stocksplits" in names else close / pending,
            "close": close * applied,
        }
        if "volume" in values:
            settled["volume"] = values["volume"] / applied
    if "adjusted" in values and "close" in values:
        given = ~np.isnan(values["adjusted"]).all(axis=0)
        settled["adjusted"] = np.where(given, values["adjusted"], settled["adjusted"])
        settled.setdefault("close", close)
    if "dividends" in values:
        latest_close = pd.DataFrame(np.where(close > 0, close, np.nan)).ffill().to_numpy()
        settled["yields"] = values["dividends"] / latest_close
        settled.setdefault("close", close)
    return settled


def _reinvest(prices: Matrix, yields: Matrix) -> Matrix:
    """Prices whose returns include the dividends, and whose last row is unchanged."""
    shares = np.cumprod(1 + np.nan_to_num(yields), axis=0)
    return prices * shares / shares[-1]


def _later_splits(close: Matrix, splits: Matrix, *, applied_by_custom: bool) -> tuple[Matrix, Matrix]:
    """For each day, the product of the later splits that the closes already allow for, and of the others."""
    applied, pending = np.ones_like(close), np.ones_like(close)
    for day, ticker in np.argwhere(~np.isnan(splits)):
        split = splits[day, ticker]
        shown = _shows_split(close[:, ticker], day, split)
        is_applied = applied_by_custom if shown is None else not shown
        (applied if is_applied else pending)[:day, ticker] *= split
    return applied, pending


def _shows_split(close: Vector, day: int, split: float) -> bool | None:
    """Whether the close falls by the split on its day or near it; None where that cannot be seen."""
    before, after = close[:day], close[day:]
    before, after = before[before > 0][-3:], after[after > 0][:3]
    if not len(before) or not len(after) or abs(np.log(split)) < _VISIBLE_SPLIT:
        return None
    fall = np.log(before[0] / after[-1])
    return bool(abs(fall - np.log(split)) < abs(fall))


def _refuse_returns(prices: Matrix, source: str) -> None:
    """Prices stay near the day before's. Returns do not, and lie about 0, or about 1 if they are gross."""
    sample = prices[:, :: max(prices.shape[1] // 16, 1)]
    are_net = _are_net_returns(sample)
    if are_net or _are_gross_returns(sample[-120:]):
        raise InputError(
            f"{source} holds returns, not prices: its values jump about {0 if are_net else 1} from day to "
            "day. Give prices, such as 100 * (1 + returns).cumprod(), or set price_column to the column "
            "that has them."
        )


def _are_net_returns(sample: Matrix) -> bool:
    negatives = np.count_nonzero(sample < 0)
    if not negatives or negatives < 0.15 * np.count_nonzero(np.abs(sample) > 0):
        return False
    sizes = np.abs(sample[np.abs(sample) > 0])
    if sizes.max() < 1 and len(sizes) < 20:
        return True
    steps = np.abs(np.diff(sample, axis=0))
    steps = steps[steps > 0]
    return bool(len(sizes) >= 20 and len(steps) and np.median(steps) > 0.6 * np.median(sizes))


def _are_gross_returns(sample: Matrix) -> bool:
    if len(sample) < 30 or (np.abs(sample[-1] - 1) > 0.5).any():
        return False
    distances, steps = np.abs(sample[1:] - 1), np.abs(np.diff(sample, axis=0))
    known = ~np.isnan(steps)
    if not known.any():
        return False
    # A money-market fund or a pegged coin also hovers about 1, but far more closely.
    return bool(0.002 < distances[known].mean() < min(steps[known].mean(), 0.2))
