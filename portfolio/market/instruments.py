"""What a ticker stands for: its currency, its exchange and its kind."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from portfolio.errors import InputError
from portfolio.files.currencies import whole_unit
from portfolio.files.listing import InstrumentKind, Listing
from portfolio.files.quotes import Quotes
from portfolio.files.suffixes import ALWAYS_OPEN, listing_by_suffix
from portfolio.wording import first_few

_MOST_TICKERS_NAMED = 10
_UNKNOWN = Listing()
_SAY_WHICH = "Give each its currency in the `instruments` file, or from Python in `currencies`."


@dataclass(frozen=True)
class Instrument:
    """None is not known. `currency` is that of whole units, as GBP is of a price in pence.

    late: its price may come a day late, and the one before then stands for it.
    """

    ticker: str
    currency: str | None = None
    calendar: str | None = None
    kind: InstrumentKind | None = None
    isin: str | None = None
    name: str | None = None
    late: bool = False


def with_listings(quotes: Quotes, stated: Mapping[str, Listing]) -> Quotes:
    """What the user states comes before what the source says, but may not contradict its currency."""
    own = {ticker: stated[ticker] for ticker in quotes.adjusted.columns if ticker in stated} if stated else {}
    if not own:
        return quotes
    currencies, listings, units = dict(quotes.currencies), dict(quotes.listings), {}
    for ticker, listing in own.items():
        given = {key: value for key, value in vars(listing).items() if value is not None}
        listings[ticker] = replace(listings.get(ticker, _UNKNOWN), **given)
        if listing.currency is None:
            continue
        (code, unit), known = whole_unit(listing.currency), currencies.get(ticker)
        if known is not None and known.isalpha() and known.isupper() and whole_unit(known)[0] != code:
            raise InputError(
                f"{ticker} is said to be in {code}, but its prices come in {known}. Correct one."
            )
        currencies[ticker] = code
        # A source that names the currency has already turned pence into pounds.
        if known is None and unit != 1:
            units[ticker] = unit
    quotes = replace(quotes, currencies=currencies, listings=listings)
    if not units:
        return quotes
    per_unit = [units.get(ticker, 1.0) for ticker in quotes.adjusted.columns]
    if quotes.close is None:
        return replace(quotes, adjusted=quotes.adjusted / per_unit)
    return replace(quotes, close=quotes.close / per_unit)


def instruments_of(quotes: Quotes, late: Collection[str] = ()) -> tuple[Instrument, ...]:
    """One for each column."""
    return tuple(_instrument(ticker, quotes, ticker in late) for ticker in quotes.adjusted.columns.tolist())


def calendar_and_kind(ticker: str, listing: Listing) -> tuple[str | None, InstrumentKind | None]:
    """As the listing states them, or else as the ticker's suffix implies."""
    implied = listing_by_suffix(ticker) or _UNKNOWN
    kind = listing.kind or implied.kind
    return listing.calendar or (ALWAYS_OPEN if kind == InstrumentKind.CRYPTO else implied.calendar), kind


def _instrument(ticker: str, quotes: Quotes, late: bool) -> Instrument:
    listing, code = quotes.listings.get(ticker, _UNKNOWN), quotes.currencies.get(ticker)
    calendar, kind = calendar_and_kind(ticker, listing)
    late = late or kind in (InstrumentKind.FUND, InstrumentKind.BILL)
    return Instrument(ticker, code and whole_unit(code)[0], calendar, kind, listing.isin, listing.name, late)


def currency_of_the_books(
    priced: Collection[Instrument], base: str | None, *, converts: bool = False
) -> str | None:
    """`base`, or else the instruments' one currency, if any is known. An unclear mix is refused."""
    known = _by_currency((each.ticker, each.currency) for each in priced)
    if base is None and len(known) > 1:
        raise InputError(
            f"The tickers are quoted in different currencies ({_listed(known)}). Set base_currency, and give "
            "exchange rates with `fx`."
        )
    unknown = [each.ticker for each in priced if each.currency is None]
    if unknown and base is not None and (converts or known.keys() - {base}):
        raise InputError(
            f"The currency of {first_few(unknown, _MOST_TICKERS_NAMED)} is not known. {_SAY_WHICH}"
        )
    implied = _by_currency((ticker, _implied_currency(ticker)) for ticker in unknown)
    # A ticker without a suffix is taken for a US one only beside some that have one.
    apparent = {*known, *implied, *filter(None, [base])}
    if implied.keys() - {"USD"} and len(apparent) > 1:
        raise InputError(
            f"By their names, the tickers are in different currencies ({_listed(implied | known)}). "
            f"{_SAY_WHICH}"
        )
    return base or next(iter(known), None)


def _implied_currency(ticker: str) -> str:
    listing = listing_by_suffix(ticker)
    return "USD" if listing is None else listing.currency or f"that of {listing.calendar}"


def _by_currency(pairs: Iterable[tuple[str, str | None]]) -> dict[str, list[str]]:
    tickers = defaultdict(list)
    for ticker, currency in pairs:
        if currency:
            tickers[currency].append(ticker)
    return tickers


def _listed(by_currency: Mapping[str, list[str]]) -> str:
    rarest_first = sorted(by_currency.items(), key=lambda item: (len(item[1]), min(item[1])))
    return "; ".join(
        f"{code}: {first_few(sorted(names), _MOST_TICKERS_NAMED)}" for code, names in rarest_first
    )
