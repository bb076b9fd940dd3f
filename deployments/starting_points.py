"""The configurations that `init` writes: ready ones, and one made for a file of prices."""

import json
import math
import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from portfolio.errors import InputError
from portfolio.files import read_quotes
from portfolio.files.listing import Listing
from portfolio.files.quotes import Quotes
from portfolio.files.suffixes import listing_by_suffix
from portfolio.market.calendars import ALWAYS_OPEN, trading_calendar
from portfolio.market.cash import is_bill_like
from portfolio.market.instruments import Instrument, currency_of_the_books, instruments_of
from portfolio.market.sessions import trade_at_weekends
from portfolio.service.file_options import reading_with
from portfolio.validation import suggest

TEMPLATES = {"us-shares": "rebalancer.toml", "funds": "funds.toml", "global": "global.toml"}
INSTRUMENTS = "instruments.csv"
_LIKELY_CALENDARS = ("XNYS", "XLON", "XPAR", "XETR", "XSWX", "XTSE", "XASX", "XTKS", "XHKG", "XBOM")
_COMPARED_DAYS = 500


def template(name: str) -> str:
    if name not in TEMPLATES:
        raise InputError(f"There is no starting point '{name}'. {suggest(name, TEMPLATES)}")
    return (files("deployments") / "examples" / TEMPLATES[name]).read_text(encoding="utf-8")


def for_prices(
    path: Path, folder: Path, options: Mapping[str, Any]
) -> tuple[str, pd.DataFrame | None, list[str]]:
    """A configuration for `folder`, any draft of its instruments, and what its user must supply or know."""
    with reading_with(options) as file_format:
        quotes = read_quotes(path, file_format)
    instruments, prices = instruments_of(quotes), quotes.adjusted
    calendar, last_day = _calendar(quotes, instruments), prices.dropna(how="all").index[-1].date()
    source = {"source": "files", "path": Path(os.path.relpath(path, folder)).as_posix()}
    source |= file_format.model_dump(exclude_unset=True)
    keys: dict[str, Any] = {
        "calendar": calendar,
        "max_weight": min(math.ceil(60 / len(instruments)) / 20, 1.0),
    }
    notes, draft = [], None
    try:
        currency_of_the_books(instruments, None)
    except InputError as mix:
        if None in {each.currency for each in instruments}:
            source["instruments"], draft = INSTRUMENTS, _draft(instruments)
        source["fx"], keys["base_currency"] = (
            "fx.csv",
            _commonest([each.currency for each in instruments]) or "USD",
        )
        notes.append(f"{str(mix).partition('). ')[0]}). Check base_currency, and supply fx.csv.")
        notes += (
            [f"Check each currency in {INSTRUMENTS}, and fill in the blank ones."]
            if draft is not None
            else []
        )
    bills = prices.columns[is_bill_like(prices.pct_change(fill_method=None).to_numpy())]
    if 0 < len(bills) < len(instruments):
        notes.append(f"As good as cash, and so bought as far as max_weight allows: {', '.join(bills[:5])}.")
    if last_day < trading_calendar(calendar).last_closed_session(pd.Timestamp.now("UTC")):
        notes.append(f"The prices end on {last_day}. Until they are up to date, add --as-of {last_day}.")
    lines = [
        "# Rebalancer's configuration. Paths are relative to this file, and fractions are written as 0.10.",
        "# docs/settings.md lists every key.\n\n[prices]",
        *_as_toml(source),
        f"\n[portfolios.core]\n# Without `tickers`, it takes all {len(instruments):,} in the file.",
        *_as_toml(keys | {"objective": "min_variance", "schedule": "monthly"}),
    ]
    return "\n".join(lines) + "\n", draft, notes


def _draft(instruments: tuple[Instrument, ...]) -> pd.DataFrame:
    implied = [listing_by_suffix(each.ticker) or Listing() for each in instruments]
    currencies = [own.currency or other.currency for own, other in zip(instruments, implied, strict=True)]
    return pd.DataFrame(
        {"currency": currencies}, pd.Index([each.ticker for each in instruments], name="ticker")
    )


def _calendar(quotes: Quotes, instruments: tuple[Instrument, ...]) -> str:
    """The one that most tickers name, or else the one whose days are most like the file's."""
    always = trade_at_weekends(quotes.adjusted)
    if always.all():
        return ALWAYS_OPEN
    if named := _commonest(
        [each.calendar for each, open_ in zip(instruments, always, strict=True) if not open_]
    ):
        return named
    days = quotes.adjusted.loc[:, ~always].dropna(how="all").index[-_COMPARED_DAYS:]
    misses = {}
    for name in _LIKELY_CALENDARS:
        calendar = trading_calendar(name)
        sessions = calendar.sessions(days[0].date(), min(days[-1].date(), calendar.known_until))
        misses[name] = len(sessions.symmetric_difference(days))
        if misses[name] <= len(days) / 250:
            break
    return min(misses, key=misses.__getitem__)


def _commonest(values: list[str | None]) -> str | None:
    return max(dict.fromkeys(values), key=values.count)


def _as_toml(keys: Mapping[str, Any]) -> list[str]:
    """JSON's texts, numbers and truth values are TOML's too."""
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()]
