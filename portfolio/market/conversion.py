"""Exchange rates: which pairs link two currencies, and each currency's price in the base one, day by day."""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from portfolio.errors import InputError
from portfolio.files.listing import InstrumentKind, Listing
from portfolio.files.quotes import Quotes
from portfolio.market.findings import Verdict
from portfolio.market.history import History, Status
from portfolio.market.screen import screen
from portfolio.units import Mask, Vector

# The ECB fixes no rate from Good Friday to Easter Monday.
STALE_WEEKDAYS = 3
# The market quotes these in dollars, and dollars in all others.
_QUOTED_IN_DOLLARS = ("EUR", "GBP", "AUD", "NZD")
# Each is held to another currency, so the rate between the two may stand still.
_ANCHORS = {
    **dict.fromkeys(
        ("AED", "BBD", "BHD", "BMD", "BSD", "HKD", "JOD", "KYD", "OMR", "PAB", "QAR", "SAR", "XCD"), "USD"
    ),
    **dict.fromkeys(("BAM", "BGN", "DKK", "XAF", "XOF", "XPF"), "EUR"),
    **dict.fromkeys(("LSL", "NAD", "SZL"), "ZAR"),
    "BND": "SGD",
    "NPR": "INR",
}
# A pair, and +1 or -1: the power to which its rate is raised.
Leg = tuple[str, int]


@dataclass(frozen=True)
class RateSource:
    """`pairs` are the tickers on offer, such as EUR/USD. None is Yahoo, which has all of them."""

    pairs: Collection[str] | None = ()
    load: Callable[[list[str]], Quotes] | None = None


@dataclass(frozen=True, eq=False)
class Conversion:
    """By currency, on the market's rows. `prices` carry the last rate over the days that are not `known`.

    pairs: the screened rates on their own days. legs: the pairs that each currency rests on.
    """

    base: str | None = None
    prices: Mapping[str, Vector] = field(default_factory=dict)
    known: Mapping[str, Mask] = field(default_factory=dict)
    legs: Mapping[str, list[Leg]] = field(default_factory=dict)
    pairs: History | None = None

    def price(self, currency: str | None, row: int) -> float:
        """Of one unit, in the base currency; NaN without a recent rate."""
        if currency is None or currency not in self.prices:
            return 1.0
        return float(self.prices[currency][row]) if self.known[currency][row] else np.nan

    def lacks(self, currencies: Sequence[str]) -> str:
        """The start of a sentence."""
        pairs = ", ".join(pairs_of({code: self.legs[code] for code in currencies}))
        return f"The exchange rate of {', '.join(currencies)} ({pairs}) is missing or out of date"

    def require_rates_for_cash(self, currencies: Iterable[str | None], who_has: str) -> None:
        """Without a base currency, cash in a single currency needs no rate."""
        unvalued = set(currencies) - {self.base, *self.prices}
        if unvalued and (self.base is not None or len(unvalued) > 1):
            raise InputError(
                f"{who_has} cash in {', '.join(sorted(filter(None, unvalued)))}. Keep base_currency set, and "
                "its rates in `fx`."
            )

    def is_behind(self, day: pd.Timestamp) -> bool:
        """Whether a weekday's rate has yet to come, so that the one before stands for it."""
        if self.pairs is None or day.weekday() > 4:
            return False
        return self.pairs.days[-1] < day or bool(self.pairs.quotes.adjusted.iloc[-1].isna().any())


def legs_to_base(
    currencies: Collection[str], base: str, pairs: Collection[str] | None
) -> dict[str, list[Leg]]:
    """The shortest chain of pairs from each foreign currency."""
    foreign = sorted(set(currencies) - {base})
    if pairs is None:
        pairs = [_yahoo_pair(code) for code in {base, *foreign} - {"USD"}]
    chains: dict[str, list[Leg]] = {base: []}
    reached = deque([base])
    while reached:
        near = reached.popleft()
        for pair in sorted(pairs):
            first, second = _codes(pair)
            for own, far, power in ((second, first, 1), (first, second, -1)):
                if own == near and far not in chains:
                    chains[far] = [(pair, power), *chains[near]]
                    reached.append(far)
    if lacking := [code for code in foreign if code not in chains]:
        remedy = "Add a pair that links them to `fx`." if pairs else "Give exchange rates with `fx`."
        raise InputError(f"There is no rate from {', '.join(lacking)} to the base currency, {base}. {remedy}")
    return {code: chains[code] for code in foreign}


def pairs_of(legs: Mapping[str, list[Leg]]) -> list[str]:
    return sorted({pair for chain in legs.values() for pair, _ in chain})


def pair_tickers(rates: pd.DataFrame) -> pd.DataFrame:
    """EURUSD becomes EUR/USD, which no share is called."""
    return rates.rename(columns=lambda pair: f"{pair[:3]}/{pair[3:]}")


def conversion_of(
    currencies: Collection[str],
    base: str | None,
    source: RateSource,
    days: pd.DatetimeIndex,
    verdicts: Sequence[Verdict],
) -> Conversion:
    if base is None or not (legs := legs_to_base(currencies, base, source.pairs)):
        return Conversion(base)
    names = pairs_of(legs)
    assert source.load is not None
    quotes = source.load(names)
    own_days = quotes.adjusted.dropna(how="all").index
    own_days = own_days[own_days <= days[-1]]
    quotes = quotes.map(
        lambda frame: frame.reindex(index=own_days if len(own_days) else days[-1:], columns=names)
    )
    still = {pair: Listing(kind=InstrumentKind.BILL) for pair in names if _is_pegged(pair)}
    history = screen(replace(quotes, listings=still), verdicts)
    rates = {name: _on_days(history, column, days) for column, name in enumerate(names)}
    prices = {
        code: np.prod([rates[pair][0] ** power for pair, power in chain], axis=0)
        for code, chain in legs.items()
    }
    known = {code: np.all([rates[pair][1] for pair, _ in chain], axis=0) for code, chain in legs.items()}
    return Conversion(base, prices, known, legs, history)


def _on_days(history: History, column: int, days: pd.DatetimeIndex) -> tuple[Vector, Mask]:
    """The latest believed rate on each day, and whether it is recent. Before the first, the first."""
    believed = np.flatnonzero(np.isin(history.status[:, column], (Status.GOOD, Status.PAUSED)))
    if not believed.size:
        return np.ones(len(days)), np.zeros(len(days), bool)
    quoted = history.quotes.adjusted.iloc[:, column].to_numpy(float)
    growth = np.cumprod(1 + history.booked[:, column])
    # The books leave out what the screen took for an error. A rate that comes after a long gap starts afresh.
    afresh = np.append(True, history.status[believed[1:] - 1, column] == Status.UNLISTED)
    starts = believed[np.maximum.accumulate(np.where(afresh, np.arange(len(believed)), 0))]
    levels, dates = quoted[starts] * growth[believed] / growth[starts], history.dates[believed]
    latest = dates.searchsorted(days.to_numpy(), side="right") - 1
    day_after, until = (
        each.astype("datetime64[D]") + 1 for each in (dates[np.maximum(latest, 0)], days.to_numpy())
    )
    return levels[np.maximum(latest, 0)], (latest >= 0) & (
        np.busday_count(day_after, until) <= STALE_WEEKDAYS
    )


def _codes(pair: str) -> list[str]:
    return re.findall("[A-Z]{3}", pair)[:2]


def _is_pegged(pair: str) -> bool:
    return len({_ANCHORS.get(code, code) for code in _codes(pair)}) == 1


def _yahoo_pair(currency: str) -> str:
    """Through the dollar: Yahoo's other crosses have few digits."""
    return f"{currency}USD=X" if currency in _QUOTED_IN_DOLLARS else f"USD{currency}=X"


def in_base_currency(history: History, currencies: Sequence[str | None], conversion: Conversion) -> History:
    """A return is (1 + local)(1 + currency) - 1. Without a recent rate an instrument has no good price."""
    if not conversion.prices.keys() & set(currencies):
        return history
    ones, always = np.ones(len(history.days)), np.ones(len(history.days), bool)
    prices = np.column_stack([conversion.prices.get(code or "", ones) for code in currencies])
    return history.converted(
        prices, np.column_stack([conversion.known.get(code or "", always) for code in currencies])
    )
