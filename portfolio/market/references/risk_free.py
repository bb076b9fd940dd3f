"""The key `risk_free_rate`: a number, a bill fund, or a file of dated rates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import BeforeValidator, Field, StringConstraints, ValidationInfo

from portfolio.errors import InputError
from portfolio.files import FileSetting
from portfolio.files.signals import SignalTable, read_signal_table, signals_from_frame
from portfolio.market.references.reference import DATED_TABLE_KEYS, Reference
from portfolio.validation import Settings

_LOWEST, _HIGHEST = -0.1, 1


class BillFund(Settings):
    ticker: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] = Field(
        description="The fund of Treasury bills whose daily return cash earns, such as `BIL`."
    )


def _number_fund_or_file(value: Any, info: ValidationInfo) -> Any:
    # Choosing the member here keeps the others' complaints out of the error.
    if isinstance(value, BillFund | FileSetting):
        return value
    if isinstance(value, Mapping):
        return (FileSetting if "path" in value else BillFund).model_validate(value, context=info.context)
    try:
        rate = float(value)
    except (TypeError, ValueError, OverflowError):
        if isinstance(value, str | PurePath) and value and not str(value).endswith("%"):
            return FileSetting.model_validate(value, context=info.context)
        raise ValueError('give a fraction such as 0.05, { ticker = "BIL" }, or the path of a file') from None
    if isinstance(value, bool) or not _LOWEST < rate < _HIGHEST:
        raise ValueError(f"give a yearly fraction between {_LOWEST} and {_HIGHEST}, such as 0.05 for 5%")
    return rate


RiskFreeRate = Annotated[float | BillFund | FileSetting, BeforeValidator(_number_fund_or_file)]


@dataclass(frozen=True, eq=False)
class RiskFree(Reference):
    """`given` is a bill fund's ticker, or yearly rates by date. One number is no table."""

    given: str | pd.Series

    setting = RiskFreeRate
    table_types = pd.Series | pd.DataFrame
    layout = ""
    format_keys = (*DATED_TABLE_KEYS, "signal_column")

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls(key, _one_column(lambda: read_signal_table(file.path, file)))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self | None:
        if not isinstance(table, cls.table_types):
            return cls(key, table.ticker) if isinstance(table, BillFund) else None
        frame = pd.DataFrame(table).rename(columns=lambda _: "rate")
        return cls(key, _one_column(lambda: signals_from_frame(frame)))

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        if isinstance(self.given, str):
            return {"risk_free": self.given}
        known = self.given.loc[:day].dropna()
        known = known.iloc[max(known.index.searchsorted(first_day, side="right") - 1, 0) :]
        return {"risk_free": dict(zip(known.index.strftime("%Y-%m-%d"), known.tolist(), strict=True))}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        given = seen.get("risk_free")
        if isinstance(given, Mapping):
            given = pd.Series(list(given.values()), pd.DatetimeIndex(list(given)), float)
        return None if given is None else cls(key, given)


def _one_column(read: Callable[[], SignalTable]) -> pd.Series:
    wanted = "risk_free_rate: give one column of yearly rates by date."
    try:
        rates = read().values
    except InputError as error:
        raise InputError(f"{wanted} {error}") from None
    if rates.shape[1] != 1:
        raise InputError(f"{wanted} Choose one of {', '.join(rates.columns[:5])} with signal_column.")
    return rates.iloc[:, 0]
