"""What a ticker stands for."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from portfolio.errors import InputError
from portfolio.files.currencies import whole_unit
from portfolio.files.quotes import Quotes
from portfolio.wording import first_few

_MOST_TICKERS_NAMED = 10


@dataclass(frozen=True)
class Instrument:
    """`currency` is that of whole units, as GBP is of a price in pence; None where the source names none."""

    ticker: str
    currency: str | None = None


def instruments_of(quotes: Quotes) -> tuple[Instrument, ...]:
    """One for each column."""
    codes = quotes.currencies
    return tuple(
        Instrument(ticker, whole_unit(codes[ticker])[0] if codes.get(ticker) else None)
        for ticker in quotes.adjusted.columns.tolist()
    )


def common_currency(instruments: Iterable[Instrument]) -> str | None:
    """Their one currency, or None if none is known. A mix is refused."""
    tickers_by_currency = defaultdict(list)
    for instrument in sorted(instruments, key=lambda instrument: instrument.ticker):
        if instrument.currency:
            tickers_by_currency[instrument.currency].append(instrument.ticker)
    if len(tickers_by_currency) > 1:
        rarest_first = sorted(tickers_by_currency.items(), key=lambda item: len(item[1]))
        groups = "; ".join(
            f"{currency}: {first_few(tickers, _MOST_TICKERS_NAMED)}" for currency, tickers in rarest_first
        )
        raise InputError(
            f"The tickers are quoted in different currencies ({groups}). "
            "Prices are not converted, so give each currency its own portfolio."
        )
    return next(iter(tickers_by_currency), None)
