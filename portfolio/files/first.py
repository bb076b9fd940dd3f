"""Readers of clean tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from portfolio.files.file_format import FileFormat
from portfolio.market.quotes import Quotes


@dataclass(frozen=True)
class Holdings:
    shares: dict[str, float]
    cash: float | None
    prices: dict[str, float]


def read_volume(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    if Path(path).suffix == ".parquet":
        return pd.read_parquet(path).astype(float)
    return pd.read_csv(path, index_col=0, parse_dates=True).astype(float).sort_index()


read_signals = read_volume


def quotes_from_frame(prices: pd.DataFrame, volume: pd.DataFrame | None = None) -> Quotes:
    return Quotes(prices, volume=volume)


def read_quotes(path: Path, file_format: FileFormat | None = None) -> Quotes:
    return Quotes(read_volume(path, file_format))


def read_prices(path: Path | str, **file_format_keys: Any) -> pd.DataFrame:
    return read_quotes(Path(path), FileFormat.parse(file_format_keys)).adjusted


def read_tickers(path: Path, file_format: FileFormat | None = None) -> list[str]:
    return [line for line in Path(path).read_text().split() if line.lower() != "ticker"]


def read_groups(path: Path, file_format: FileFormat | None = None) -> dict[str, str]:
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return dict(zip(table["ticker"], table["sector"], strict=True))


def read_membership(path: Path, file_format: FileFormat | None = None) -> pd.DataFrame:
    return pd.read_csv(path, header=0, names=["ticker", "start", "end"], parse_dates=["start", "end"])


def read_holdings(path: Path, file_format: FileFormat | None = None) -> Holdings:
    table = pd.read_csv(path)
    shares = dict(zip(table.iloc[:, 0], map(float, table.iloc[:, 1]), strict=True))
    return Holdings(shares, shares.pop("CASH", None), {})
