"""What a Python function was told about instruments and exchange rates, checked."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, TypeVar

import pandas as pd

from portfolio.errors import InputError
from portfolio.files import (
    FileSetting,
    instruments_from_frame,
    rates_from_frame,
    read_instruments,
    read_rates,
)
from portfolio.files.listing import Listing
from portfolio.files.quotes import Quotes
from portfolio.market.conversion import RateSource, pair_tickers
from portfolio.validation import wrong_type

Content = TypeVar("Content")


def table_or_file(
    name: str, given: object, from_frame: Callable[[pd.DataFrame], Content], read: Callable[..., Content]
) -> Content:
    if isinstance(given, pd.DataFrame):
        return from_frame(given)
    if not isinstance(given, str | PathLike | Mapping):
        raise wrong_type(name, "a path or a DataFrame", given)
    try:
        file = FileSetting.parse(given if isinstance(given, Mapping) else {"path": given})
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return read(file.path, file)


def listings_of(instruments: object, currencies: object) -> dict[str, Listing]:
    listings: dict[str, Listing] = {}
    if instruments is not None:
        listings = table_or_file("instruments", instruments, instruments_from_frame, read_instruments)
    if currencies is None:
        return listings
    if not isinstance(currencies, Mapping | pd.Series) or not all(
        isinstance(code, str) for _, code in currencies.items()
    ):
        raise wrong_type("currencies", "a mapping of ticker to currency code", currencies)
    table = pd.DataFrame(
        [(str(ticker), code) for ticker, code in currencies.items()], columns=["ticker", "currency"]
    )
    for ticker, stated in (instruments_from_frame(table) if len(table) else {}).items():
        listings[ticker] = replace(listings.get(ticker, Listing()), currency=stated.currency)
    return listings


def rates_of(fx: Any, base_currency: str | None) -> RateSource:
    if fx is None:
        return RateSource()
    if base_currency is None:
        raise InputError("fx would have no effect. Set base_currency, or remove it.")
    table = fx.to_frame() if isinstance(fx, pd.Series) else fx
    rates = Quotes(pair_tickers(table_or_file("fx", table, rates_from_frame, read_rates)))
    return RateSource(tuple(rates.adjusted.columns), lambda _: rates)
