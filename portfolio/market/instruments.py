"""A portfolio has one currency."""

from collections import defaultdict
from collections.abc import Mapping

from portfolio.errors import InputError
from portfolio.files.currencies import whole_unit
from portfolio.wording import first_few

_MOST_TICKERS_NAMED = 10


def common_currency(currencies: Mapping[str, str]) -> str | None:
    """The one currency of these tickers, or None if none is known. A mix is refused."""
    tickers_by_currency = defaultdict(list)
    for ticker, code in sorted(currencies.items()):
        if code:
            tickers_by_currency[whole_unit(code)[0]].append(ticker)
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
