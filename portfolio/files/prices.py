"""Prices, volumes and signals, from files and from the frames that Python users pass."""

from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.adjustments import reinvest
from portfolio.files.currencies import telling
from portfolio.files.dated import locate_dated
from portfolio.files.file_format import FileFormat
from portfolio.files.loading import table_of_frame
from portfolio.files.names import rank
from portfolio.files.panel import Panel
from portfolio.files.quotes import Quotes
from portfolio.files.returns import refuse_returns
from portfolio.files.roles import PRICES, SIGNALS, VOLUMES, Subject
from portfolio.files.series import panel_of, read_panel
from portfolio.files.totals import COMMON_TOTALS
from portfolio.limits import check_shape


def read_quotes(path: Path, file_format: FileFormat | None = None) -> Quotes:
    """Daily quotes from a file, or from a folder of files."""
    return _quotes(read_panel(path, file_format, PRICES))


def read_prices(path: Path | str, **file_format_keys: Any) -> pd.DataFrame:
    """Adjusted closes, dates by tickers, from a CSV, Excel or Parquet file or a folder of them.

    The keys are those of `FileFormat`, such as `day_first=True` or `price_column="Schlusskurs"`.
    """
    return read_quotes(Path(path).expanduser(), FileFormat.parse(file_format_keys)).adjusted


def read_volume(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    """Shares traded, dates by tickers."""
    return read_panel(path, file_format, VOLUMES).frame("volume")


def read_signals(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    """Signals, dates by tickers; 5% is read as 0.05."""
    return read_panel(path, file_format, SIGNALS).frame("signal")


def quotes_from_frame(prices: pd.DataFrame, volume: pd.DataFrame | None = None) -> Quotes:
    """Check and tidy frames as files are. A frame that is already clean is used as it is."""
    if _is_clean(prices, "prices"):
        refuse_returns(prices.to_numpy(), "prices")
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


def _quotes(panel: Panel) -> Quotes:
    refuse_returns(panel.values["adjusted"], panel.source)
    if "yields" in panel.values:
        panel.values["adjusted"] = reinvest(panel.values["adjusted"], panel.values.pop("yields"))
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
    if columns.hasnans or _has_closes(columns) or any(name in columns for name in COMMON_TOTALS):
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
    return panel_of(locate_dated(table)[0], subject, name)
