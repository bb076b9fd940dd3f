"""Which of our tickers a broker means by a symbol, an ISIN and a currency."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from portfolio.errors import InputError
from portfolio.files.currencies import whole_unit
from portfolio.files.listing import ISIN, Listing
from portfolio.files.suffixes import listing_by_suffix
from portfolio.wording import in_quotes


def without_venue(ticker: str) -> str:
    """AIR for AIR.PA, but BRK.B as it is."""
    return ticker.rpartition(".")[0] if "." in ticker and listing_by_suffix(ticker) else ticker


@dataclass(frozen=True)
class Securities:
    """`in_use` are the tickers of the portfolios."""

    listings: Mapping[str, Listing]
    in_use: Collection[str] = ()

    def ticker(self, symbol: str, isin: str, currency: str | None) -> str:
        """The broker's own symbol, or else the ISIN, where no listing has that ISIN."""
        isin = next(filter(ISIN.fullmatch, (isin.upper(), symbol.upper())), "")
        if not isin:
            return symbol
        if isin not in self._by_isin:
            if symbol in self.listings and (ours := self.listings[symbol].isin):
                raise InputError(
                    f"{symbol} has the ISIN {isin} here, but {ours} among the instruments. If it is another "
                    "security, add it to them under a ticker of its own. If not, correct the ISIN there."
                )
            return symbol or isin
        found = self._by_isin[isin]
        if currency:
            alike = [ticker for ticker in found if self._currency(ticker) in (None, currency)]
            if not alike and symbol in self.in_use:
                return symbol
            if not alike:
                raise InputError(
                    f"{symbol or isin} is in {currency}, but {in_quotes(found)} of that ISIN is not. "
                    f"Add its listing in {currency} to the instruments."
                )
            found = alike
        if len(found) > 1:
            found = [symbol] if symbol in found else found
            found = [each for each in found if _letters(without_venue(each)) == _letters(symbol)] or found
            found = [each for each in found if each in self.in_use] or found
        if len(found) > 1:
            raise InputError(f"{isin} could be any of {in_quotes(found)}. Write the ticker in its place.")
        return found[0]

    @cached_property
    def _by_isin(self) -> dict[str | None, list[str]]:
        tickers = defaultdict(list)
        for ticker, each in self.listings.items():
            tickers[each.isin].append(ticker)
        return dict(tickers)

    def _currency(self, ticker: str) -> str | None:
        unit = self.listings[ticker].currency or (listing_by_suffix(ticker) or Listing()).currency
        return unit and whole_unit(unit)[0]


def _letters(ticker: str) -> str:
    return "".join(filter(str.isalnum, ticker)).upper()
