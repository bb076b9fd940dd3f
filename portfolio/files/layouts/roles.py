"""What a column holds, as its name tells: the date, the ticker, the close, the number of shares."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from portfolio.errors import InputError
from portfolio.files.cells.numbers import holds_words
from portfolio.files.cells.table import Table, any_match
from portfolio.files.currencies import CURRENCY, currency_in_name
from portfolio.validation import suggest
from portfolio.wording import in_quotes

# The names of some of a table's columns, by position.
Fields = dict[int, str]

_ADJUSTED = "(fully|split|div|dividend|and)*adj(usted)?"
_CLOSE = "(clos(e|ing)(price|last)?|priceclose)"
_TOTAL_RETURNS = (
    "(dly|mth)?ret",
    "(daily|1d)?tot(al)?ret(urns?)?(1d|daily|pct)?|daytodaytotreturn(gross|net)dvds|trt1m|dretwd",
)

# For each role, patterns of plain names from the most to the least telling.
_ROLES = {
    "date": (
        "dates?|(trade|trading|price|pricing|exchange|data|asof|cal|dlycal|mthcal)(date|day|dt)|asof|dtyyyymmdd",
        "datetime|timestamp|datum|data|fecha|dato|date1|日期|日付|날짜|дата|tarih",
        "(local|gmt)?time|day|dt|ds|period|month|index|windowstart|observationdate",
    ),
    "ticker": (
        "(stock|ticker|trading)?(ticker|symbol)s?|symbol(cusip|isin)|tckrsymb",
        "tic|ric|epic|tidm|sym|(financial)?instrument|(stock|ts|security)?code|securityid|permno",
        "(asset|stock|security|fund|holding|secid|id|isin|cusip|variable)s?",
        "name",
    ),
    "adjusted": (
        f"{_ADJUSTED}({_CLOSE}|price|last)?|({_CLOSE}|price){_ADJUSTED}",
        "(total)?returnindex|totreturnindex(gross|net)dvds",
    ),
    "close": (
        "(unadj(usted)?|raw)close|closeunadj(usted)?",
        f"{_CLOSE}|pxlast|trdprc1|prccd|clspric|schluss(kurs)?|cloture|cierre|chiusura|fechamento|slot(koers)?"
        "|zamkniecie|收盘价?|終値|종가",
        "(last|unit|share)?prices?|last|settle(ment)?|nav|px|(dly|mth)?prc|dernier|ultimo|zuletzt|kurs|cours",
        "value",
    ),
    "volume": (
        "volume|pxvolume|total(traded|trade)quantity|tottrdqty|sharestraded|noofshares|cshtrd|stuecke|stuck",
        "(dly)?vol|volumen|acvoluns|wolumen|成交量|出来高",
    ),
    "splits": ("stocksplits", "splits?(factor|ratio|coefficient)?"),
    # The vendors that use the first names give the close as traded.
    "dividends": (
        "divcash|divamt|exdividend|dividendamount",
        "(cash)?div(idends?|idende|s)?(pershare|paid)?",
    ),
    "capital_gains": ("capitalgains",),
    # Cumulative factors, and then the same for one day, less 1.
    "factor": ("cfacpr|(dly|mth)cumfacpr|ajexdi",),
    "share_factor": ("cfacshr|(dly|mth)cumfacshr|ajexdi",),
    "price_steps": ("(dis)?facpr",),
    "share_steps": ("(dis)?facshr",),
    "return_factor": ("trfd",),
    "returns": _TOTAL_RETURNS,
    "given_returns": (*_TOTAL_RETURNS, "(daily|monthly|simple)?ret(urns?)?|retx"),
    "delisting_return": ("dlret|delret|delistingreturn",),
    "delisting_code": ("dlstcd|delistingcode", "(dly|mth)delflg"),
    "identity": (
        "l?permno",
        "gvkey",
        "permaticker|permid|conid|(composite)?figi",
        "shareclassfigi",
        "isin(code|no|number)?",
        "cusip9?|hdrcusip",
        "ncusip|sedol",
    ),
    "issue": ("iid",),
    "series": ("series|sctysrs",),
    "currency": (
        "currency(code|primary)?|ccy|crncy|curcdd|wahrung|devise",
        "(price|quote|trading|listing)(currency|ccy)",
    ),
    "calendar": (
        "(trading|exchange)?calendar",
        "(operating|exchange)?mic(code)?",
        "(primary|listing)?exchange(code)?",
    ),
    "isin": ("isin(code|no|number)?",),
    "kind": ("kind", "(instrument|security|asset|quote)(type|kind)", "type"),
    "pair": ("(currency|ccy|fx)?pairs?|cross",),
    "base": ("(base|from|source)(currency|ccy)?|currencydenom",),
    "quote": ("(quote|to|target|counter)(currency|ccy)?", "currency(code)?|ccy"),
    "rate": ("(fx|exchange|spot|reference|mid|closing)?rates?|obsvalue", "spot|fx|fixing"),
    "open": ("(px|adj)?open(ing)?(price)?",),
    "high": ("(px|adj)?high(price)?",),
    "low": ("(px|adj)?low(price)?",),
    "other": ("(bid|ask|mid)(price)?|dividends?|capitalgains|change|(daily|log|total)?ret(urns?)?|vwap",),
    "signal": ("signals?|expectedreturns?|forecast", "z?score|alpha|mu|prediction", "value"),
    "group": ("(gics|icb)?sector(name)?|group", "(gics)?industry(group)?", "category|assetclass"),
    "start": ("(date)?(start|from|added|entry|joined|begin|in)(date|dt)?|(valid|effective)from",),
    "end": ("(date)?(end|ending|to|until|thru|removed|exit|left|out)(date|dt)?|(valid|effective)to",),
    "shares": (
        "(qty)?(quantity|qty)|(no|num|number)?(of)?(shares|units)(held|owned)?|sharecount|stuck(zahl)?|anzahl",
        "pos(ition)?|holdings?",
    ),
    "price": (
        "(last|current|market|mark|close|closing|share|unit)price|mark|last|close|closing|ltp",
        "price(pershare)?|(schluss)?kurs",
    ),
    "worth": ("(mktval)?(market|mkt|cur(rent)?|position|total|closing)val(ue)?", "value|amount|balance|wert"),
    "local_worth": ("localvalue|lokalewaarde",),
    "side": ("side|longshort|ls|direction|position(type|side)|buysell", "type|position"),
    "description": ("(security)?description|(investment|security|company|fund)?name|investment|produ[ck]t",),
    "account": (
        "(client|broker(age)?)?(account|acct)(id|number|no|num|code)|(depot|konto)(nummer|nr)",
        "account|acct|depot|konto",
        "(account|acct)(name|alias)",
    ),
    "detail": ("datadiscriminator|levelofdetail",),
    "action": ("(corporate|corp)?(action|event)(type|kind)?", "kind|type"),
    "ex_date": ("ex(date|day|dt)", "effective(date|day)?"),
    "old_ticker": ("(old|from|former)(ticker|symbol)",),
    "ratio": ("(split|exchange|share|conversion)?ratio", "(split)?factor|terms"),
    "cash": ("cash(amount|pershare|paid)?", "amount"),
    "into": ("into|(new|to|into)(ticker|symbol)", "to|new|successor|acquirer|buyer"),
    "is_adjusted": ("adjusted",),
    "transaction": ("transactiontype|action|tprice|tradeprice|settlementdate|rundate",),
}
_ANY_ROLE = "|".join(pattern for patterns in _ROLES.values() for pattern in patterns)
# The roles that an export gives for each ticker.
FIELDS = ("adjusted", "close", "volume", "splits", "open", "high", "low", "other", "signal")
_UNIT = re.compile(rf"[(\[]\s*(in )?(?i:{CURRENCY})\s*[)\]]|( in)?[ _](?i:{CURRENCY})$|^\d\. |^TR\.")
_TICKER = re.compile(r"\^?[A-Z0-9&]{1,5}([.\-=/:][A-Z0-9]{1,4}){0,2}|[A-Z0-9&-]+\.[A-Z]{1,2}")
_TOTAL = re.compile(r"(?i)((\w+ ){0,2}(sub-?)?totals?|sum|summe|gesamt|average|mean)([ :(].*)?")


@dataclass(frozen=True)
class Subject:
    """What is read: the roles that can give it, best first, and the roles read along with it."""

    setting: str
    roles: tuple[str, ...]
    companions: tuple[str, ...] = ()
    scales: str = ""


# A column that the user names as the price is taken as it is, without these.
_ADJUSTMENTS = ("factor", "share_factor", "price_steps", "share_steps", "return_factor", "returns")
_DELISTING = ("delisting_return", "delisting_code")
PRICES = Subject(
    "price_column",
    ("adjusted", "close"),
    (
        "volume",
        "splits",
        *_ADJUSTMENTS,
        "dividends",
        "yahoo_dividends",
        "unadded_dividends",
        "capital_gains",
        *_DELISTING,
        "currency",
    ),
)
RETURNS = Subject("price_column", ("given_returns",), _DELISTING, scales="%")
VOLUMES = Subject("volume_column", ("volume",), scales="KkMB")
RATES = Subject("price_column", ("close", "adjusted"))
SIGNALS = Subject("signal_column", ("signal",), scales="%")
NUMBERS = Subject("value_column", ("signal",), scales="%KkMB")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without case, accents, punctuation or currency."""
    letters = unicodedata.normalize("NFKD", _UNIT.sub("", name[:200]).casefold())
    return unicodedata.normalize("NFC", re.sub(r"[\W_]", "", letters))


@lru_cache(maxsize=65536)
def rank(name: str, role: str) -> int | None:
    """How well a name fits a role: 0 is best, None not at all."""
    if not _fits_some_role(name):
        return None
    return next(
        (tier for tier, pattern in enumerate(_ROLES[role]) if re.fullmatch(pattern, plain(name))), None
    )


@lru_cache(maxsize=65536)
def _fits_some_role(name: str) -> bool:
    """Nearly all the names in a wide file are tickers, and one pattern rules those out."""
    return bool(re.fullmatch(_ANY_ROLE, plain(name)))


def fits(name: str, *roles: str, or_named: str | None = None) -> bool:
    """Whether a name fits any of the roles, or is the one that a setting gives."""
    has_role = _fits_some_role(name) and any(rank(name, role) is not None for role in roles)
    return has_role or is_named(name, or_named)


def is_named(name: str, wanted: str | None) -> bool:
    """Whether this is the column that a setting names."""
    if wanted is None:
        return False
    alike = plain(name) == plain(wanted) != "" and currency_in_name(wanted) in (None, currency_in_name(name))
    return alike or name == wanted


def looks_like_ticker(text: str) -> bool:
    return bool(_TICKER.fullmatch(text))


def is_short_ticker(name: str) -> bool:
    """NAV, PX, LOW and OPEN are tickers as well as fields."""
    return len(name) < 5 and looks_like_ticker(name)


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(text))


def find_column(table: Table, role: str, setting: str = "", among: Fields | None = None) -> int | None:
    """The column that `setting` names, or else the one whose name best fits `role`."""
    names = dict(enumerate(table.header)) if among is None else among
    wanted = getattr(table.file_format, setting, None)
    if wanted is not None:
        matches = [column for column, name in names.items() if name == wanted]
        matches = matches or [column for column, name in names.items() if is_named(name, wanted)]
        if not matches:
            nearest = suggest(wanted, list(names.values())[:40])
            raise table.error(f"{setting} is {wanted!r}, but no column is. {nearest}")
    else:
        ranks = {column: tier for column, name in names.items() if (tier := rank(name, role)) is not None}
        matches = [column for column, tier in ranks.items() if tier == min(ranks.values())]
    if len(matches) > 1 and setting:
        rivals = [names[column] for column in matches]
        fix = f"Set {setting} to one of them." if len(set(rivals)) > 1 else "Remove or rename one."
        raise table.error(f"the columns {in_quotes(rivals)} could each be the {_in_words(setting)}. {fix}")
    return matches[0] if matches else None


def require_column(table: Table, role: str, setting: str) -> int:
    position = find_column(table, role, setting)
    if position is None:
        raise missing_column(table, setting)
    return position


class UnclearColumnError(InputError):
    """No header says which column is wanted."""


def missing_column(table: Table, setting: str, among: Fields | None = None) -> InputError:
    choices = in_quotes(table.header if among is None else list(among.values()))
    fix = f"Set {setting} to one of {choices}." if choices else "Add one, under a header that names it."
    return UnclearColumnError(
        str(table.error(f"cannot tell which column is the {_in_words(setting)}. {fix}"))
    )


def _in_words(setting: str) -> str:
    return setting.removesuffix("_column").replace("shares", "number of shares")


def find_roles(table: Table, fields: Fields, subject: Subject) -> dict[str, int]:
    """The columns of one ticker by role."""
    best, *lesser = subject.roles
    first = find_column(table, best, subject.setting, fields)
    found = {best: first}
    for role in lesser:
        if first is None or fits(fields[first], best):
            found[role] = find_column(table, role, subject.setting if first is None else "", fields)
    if subject is PRICES and first is None and any(map(_may_be_adjusted, fields.values())):
        raise missing_column(table, subject.setting, fields)
    if all(column is None for column in found.values()):
        numeric = [column for column, name in fields.items() if name and not holds_words(table, column)]
        if len(numeric) != 1 or (subject in (PRICES, VOLUMES) and fits(fields[numeric[0]], *FIELDS)):
            raise missing_column(table, subject.setting, fields)
        found[best] = numeric[0]
    for role in subject.companions:
        if role == "dividends":
            found[role] = _dividends_to_add(table, fields)
        elif role == "yahoo_dividends":
            found[role] = _yahoo_dividends(table, fields) if None not in (first, found.get("close")) else None
        elif role == "unadded_dividends":
            is_assumed = (
                first is None and table.file_format.add_dividends is None and found["dividends"] is None
            )
            found[role] = _yahoo_dividends(table, fields) if is_assumed else None
        elif role == "capital_gains":
            is_wanted = found["yahoo_dividends"] is not None
            found[role] = find_column(table, role, among=fields) if is_wanted else None
        elif role not in _ADJUSTMENTS or getattr(table.file_format, subject.setting) is None:
            found[role] = find_column(table, role, "volume_column" if role == "volume" else "", fields)
    return {role: column for role, column in found.items() if column is not None}


def _yahoo_dividends(table: Table, fields: Fields) -> int | None:
    """The column of dividends that yfinance's adjusted prices are meant to allow for."""
    is_checked = _is_yfinance(fields) and table.file_format.add_dividends is not False
    return find_column(table, "dividends", among=fields) if is_checked else None


def _is_yfinance(fields: Fields) -> bool:
    return {"dividends", "stocksplits"} <= set(map(plain, fields.values()))


def _dividends_to_add(table: Table, fields: Fields) -> int | None:
    """The column of dividends that the closes leave out."""
    names, wanted = fields.values(), table.file_format.add_dividends
    column = find_column(table, "dividends", among=fields)
    if column is None or wanted is False or any(fits(n, "adjusted") or _may_be_adjusted(n) for n in names):
        return None
    if any(fits(name, "return_factor") for name in names) and table.file_format.price_column is None:
        return None
    if wanted or rank(fields[column], "dividends") == 0 or any(rank(n, "close") == 0 for n in names):
        return column
    # yfinance leaves out Adj Close exactly when it has adjusted Close.
    if _is_yfinance(fields) or not any_match(table.columns[column], "[1-9]"):
        return None
    raise table.error(
        f"has {fields[column]!r} but no adjusted close, so the closes may or may not allow for dividends. "
        "Set add_dividends = true if they are the prices as traded, or false if they are adjusted."
    )


def _may_be_adjusted(name: str) -> bool:
    return bool(re.search("(?<!un)adj", plain(name)) and re.search("clos|price", plain(name)))
