"""Orders as the commands, the files and the console show them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from operator import attrgetter

import pandas as pd


@dataclass(frozen=True)
class Order:
    """`share_of_volume` is of the mean traded value of the last days, where there are volumes.

    `price` and `value` are in `currency`, the listing's, and `fee` is in the account's.
    action: buy, sell, sell_short or buy_to_cover. order_id: None in a look at the past.
    """

    ticker: str
    side: str
    shares: float
    price: float
    value: float
    fee: float
    share_of_volume: float | None
    note: str
    currency: str | None
    isin: str | None
    action: str
    kind: str | None
    order_id: str | None = None


@dataclass(frozen=True)
class OrderList:
    """`tracking_error` is the yearly risk of the gap between the weights after the orders and the targets.

    `cash_after_by_currency` is before any exchange of money, so a negative amount has to be bought.
    entry: where the journal has them. replaces: an earlier entry, whose orders must be cancelled.
    """

    portfolio: str
    account: str
    broker_account: str
    decision_id: int
    as_of: date
    holdings_of: date
    simulated: bool
    orders: list[Order]
    value: float
    fees: float
    cash_after: float
    currency: str | None
    cash_after_by_currency: dict[str, float]
    tracking_error: float
    not_traded: dict[str, str]
    note: str
    entry: int | None
    replaces: int | None


@dataclass(frozen=True)
class OrderBatch:
    """`refused` says why an account got no orders."""

    accounts: list[OrderList] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def order_table(lists: Sequence[OrderList]) -> pd.DataFrame:
    columns = [each.name for each in fields(Order)]
    cells = attrgetter(*columns)
    rows = [(*cells(order), each.account, each.broker_account) for each in lists for order in each.orders]
    return pd.DataFrame(rows, columns=[*columns, "account", "broker_account"], dtype=object)
