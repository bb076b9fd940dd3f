"""A file of positions in a form that is short to compare."""

from dataclasses import dataclass, field

from portfolio.files.holdings import AccountPositions, read_positions


@dataclass(frozen=True)
class Holdings:
    """`cash` is that whose currency the file does not name, and `foreign_cash` the rest, by its code."""

    shares: dict
    cash: float | None
    prices: dict
    foreign_cash: dict = field(default_factory=dict)
    currencies: dict = field(default_factory=dict)


def read_holdings(path, file_format=None, tickers=()):
    """All the accounts of a file together, as floats."""
    whole = AccountPositions.combined(read_positions(path, file_format, tickers))
    return Holdings(
        {ticker: float(count) for ticker, count in whole.shares.items()},
        float(whole.cash[None]) if None in whole.cash else None,
        whole.prices,
        {currency: float(amount) for currency, amount in whole.cash.items() if currency},
        whole.currencies,
    )
