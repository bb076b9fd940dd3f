"""What brokers call things, as data. Names are written as `plain` gives them, and may be patterns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from portfolio.files.cells.table import Table
from portfolio.files.layouts.roles import is_named, plain

# A header that has all the names on the left takes the common words for them. One in brackets is not read.
_POSITIONS: tuple[Mapping[str, str], ...] = (
    # DEGIRO
    {
        "(symbol|symbool|simbolo|ticker|codice)isin": "symbol",
        "amount|aantal|anzahl|quantite|cantidad|quantita|quantidade|quantity": "shares",
        "closing|slotkoers|schlusskurs|cloture|preciode|ultimo|preco": "price",
        "localvalue|lokalewaarde|wert|devise|valorlocal|valore|valor": "local value",
    },
    # Trading 212's pies, whose values are in a currency that they do not name
    {"slice": "symbol", "ownedquantity": "shares", "value": "(value of the slice)"},
)


def in_common_words(table: Table, header: list[str]) -> list[str]:
    """A header of positions with its broker's names replaced, but for any that a setting names."""
    settings = table.file_format
    chosen = (settings.ticker_column, settings.shares_column, settings.price_column)
    for layout in _POSITIONS:
        columns = {column_of(header, pattern): word for pattern, word in layout.items()}
        if None not in columns:
            return [
                name if any(is_named(name, each) for each in chosen) else columns.get(column, name)
                for column, name in enumerate(header)
            ]
    return header


def column_of(header: list[str], *patterns: str) -> int | None:
    """The first column that the first possible pattern fits."""
    names = list(map(plain, header))
    fitting = (at for each in patterns for at, name in enumerate(names) if name and re.fullmatch(each, name))
    return next(fitting, None)


@dataclass(frozen=True)
class HistoryLayout:
    """A table of what happened in an account. A tuple holds the patterns of one column, best first.

    An amount's currency is beside it, in its header, in a column named after it, or else the row's.
    known_by: a column that only this layout has.
    net: a trade's whole change of cash, with the fees. gross: the same without them.
    amount: that of a row which is no trade.
    actions: the words of `action`, with what each means. None is a row that is passed over.
    is_signed: shares and amounts are signed as they change the account, so that a charge is negative.
    """

    known_by: str
    day: tuple[str, ...] = ("(trade|execution|fill)(date|day)", "dates?|day|datum", "(date)?time(utc|stamp)?")
    ticker: tuple[str, ...] = ("ticker|symbol", "(financial)?instrument|security|code|isin")
    shares: tuple[str, ...] = (
        "fill(ed)?(shares|quantity|qty)?",
        "(no|number)?(of)?shares|quantity|qty|units",
    )
    price: tuple[str, ...] = ("(fill|execution|trade|average|avg)price", "price(per)?(share)?")
    currency: tuple[str, ...] = ("currency(code|primary)?|ccy",)
    action: tuple[str, ...] = ("side|buysell|direction", "action", "(transaction)?type|kind")
    fees: str = r"\w*fees?|commissions?|comm|feescomm|tax(es)?|stampduty"
    net: tuple[str, ...] = ("net(amount|cash)",)
    gross: tuple[str, ...] = ()
    amount: tuple[str, ...] = ("net(amount|cash)", "amount|total")
    broker_id: tuple[str, ...] = ("(fill|exec(ution)?|trade|transaction|broker)id", "id|reference")
    order_id: tuple[str, ...] = ("orderid",)
    actions: Mapping[str, str | None] = field(
        default_factory=lambda: {
            "b|buy|bought|bot|purchase|(buyto)?cover|buyto(open|close)": "buy",
            "s|sell|sold|sld|sale|ss|s?short(sale|sell)?|(sell|sold)short|sellto(open|close)": "sell",
            "deposit|contribution|flow": "flow",
            "withdrawal": "withdrawal",
            "(cash)?dividend": "dividend",
            "interest": "interest",
            "fee": "fee",
        }
    )
    is_signed: bool = False


_INTERACTIVE_BROKERS = HistoryLayout(
    known_by="ibcommission|tprice|clientaccountid|flexsection",
    day=("tradedate", "datetime", "settledate", "reportdate"),
    shares=("quantity",),
    price=("t(rade)?price", "price"),
    action=("type",),
    fees="(ib)?commission|commfee|comm|tax(es)?",
    gross=("proceeds",),
    broker_id=("tradeid", "transactionid", "(ib)?execid"),
    order_id=("orderreference",),
    actions={
        "deposits(and)?withdrawals": "flow",
        "dividends|paymentinlieuofdividends|(871m)?withholding(tax)?": "dividend",
        r"\w*interest\w*": "interest",
        r"\w*fees|commissionadjustments": "fee",
        r"\w+": None,
    },
    is_signed=True,
)
_TRADING_212 = HistoryLayout(
    known_by="currencypriceshare",
    fees=r"\w*fee|(stampduty|frenchtransaction)\w*",
    net=("total",),
    actions={
        r"\w*buy": "buy",
        r"\w*sell": "sell",
        "deposit|cardcredit|cardrefund": "flow",
        "withdrawal|carddebit": "withdrawal",
        r"dividend\w*": "dividend",
        r"\w*interest\w*|spendingcashback": "interest",
        r"\w+": None,
    },
)
# The sections of Interactive Brokers' activity statement that move cash, with the kind of their rows.
CASH_SECTIONS = {
    "depositswithdrawals": "flow",
    "dividends": "dividend",
    "paymentinlieuofdividends": "dividend",
    "withholdingtax": "dividend",
    "interest": "interest",
    "fees": "fee",
}
CASH_SECTION = HistoryLayout(known_by="", day=("(settle)?date",), fees="commission", is_signed=True)
PLAIN_HISTORY = HistoryLayout(known_by="")
HISTORIES = (_TRADING_212, _INTERACTIVE_BROKERS)
