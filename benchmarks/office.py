"""An adviser's database after years of work, up to the last close, for `benchmarks.operating` to time.

Three portfolios share one price file, which has dividends. `core` has the default settings and waits for
approval. `index` holds every asset, decides weekly, and has an own account. `model` decides daily, and the
clients follow it. Each quarter every account trades every position, and the account `trader` does so weekly.
Only each portfolio's first decision is really made. Its rows are copied to the later days.
"""

from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sqlalchemy import insert, literal, select

from benchmarks.projects import made_up_prices
from portfolio.market.calendars import trading_calendar
from portfolio.service.accounts import entries, holdings
from portfolio.service.accounts.booking import by_portfolio
from portfolio.service.accounts.group import AccountGroup
from portfolio.service.deciding import approval
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store import decisions
from portfolio.store.tables import Action, DecisionRecord, Run, SQLModel, now

BY = Signature("benchmark", "timing")
_WEEK, _MONTH, _QUARTER, _YEAR = 5, 21, 63, 252
_DAYS_BETWEEN_DECISIONS = {"core": _MONTH, "index": _WEEK, "model": 1}
_SHARES, _CASH, _DIVIDEND = 500, 5000, 0.005
_CONFIGURATION = """accounts_file = "accounts.csv"
prices = {{ source = "files", path = "prices.parquet" }}
portfolios.core = {{ max_weight = 0.1, require_approval = true }}
portfolios.index = {{ objective = "equal_weight", schedule = "weekly" }}
portfolios.model = {{ objective = "equal_weight", schedule = "daily", tickers = {tickers} }}
"""


class Size(NamedTuple):
    """`positions` are those of a client, and `years` the age of the records."""

    assets: int
    positions: int
    clients: int
    years: int


def prices_of(size: Size) -> pd.DataFrame:
    """A row for each day and ticker, with quarterly dividends. They start a window before the records."""
    today = pd.Timestamp(trading_calendar("XNYS").last_closed_session(now()))
    adjusted = made_up_prices(size.assets, size.years + 4, today)
    paid = np.add.outer(np.arange(len(adjusted)), np.arange(size.assets)) // _QUARTER
    closes = adjusted * (1 - _DIVIDEND) ** (paid - paid[-1])
    fields = {"close": closes, "adj_close": adjusted, "volume": 1e8 // closes}
    table = pd.DataFrame({name: each.stack() for name, each in fields.items()})
    return table.rename_axis(["date", "ticker"]).reset_index()


def build(prices: pd.DataFrame, size: Size) -> None:
    """In the present folder, up to the day before the last. The last day's broker files are left there."""
    closes = prices.pivot(index="date", columns="ticker", values="close").iloc[-size.years * _YEAR :]
    held = closes.iloc[:, : size.positions]
    clients = [f"client{number}" for number in range(size.clients)]
    Path("rebalancer.toml").write_text(_CONFIGURATION.format(tickers=list(held.columns)))
    pd.DataFrame({"account": [*clients, "trader"], "portfolio": "model"}).to_csv("accounts.csv", index=False)
    opened, *_, yesterday, _ = days = list(closes.index.date)

    workspace = Workspace.open(Path("rebalancer.toml"))
    _run(workspace, opened)
    approval.approve(workspace, "core", BY, None, opened)
    positions = [_positions(["index"], closes), _positions([*clients, "trader"], held)]
    pd.concat(positions).to_csv("opening.csv", index=False)
    holdings.import_all_holdings(workspace, BY, Path("opening.csv"), as_of=opened)
    _copy_records(workspace, days[:-2])
    past = slice(1, -2)
    fills = [
        _fills(["index"], closes[past][::_QUARTER]),
        _fills(clients, held[past][::_QUARTER]),
        _fills(["trader"], held[past][::_WEEK]),
    ]
    pd.concat(fills).to_csv("past-fills.csv", index=False)
    entries.import_fills(workspace, None, Path("past-fills.csv"), BY, as_of=yesterday)
    _run(workspace, yesterday)
    workspace.database.close()
    _fills([*clients, "trader"], held[-1:]).to_csv("fills.csv", index=False)
    _fills(["trader"], held[-2:-1]).to_csv("trader-fills.csv", index=False)
    _fills(["trader"], held[-3:-2]).to_csv("more-fills.csv", index=False)


def write_statement(workspace: Workspace, file: str) -> None:
    """Every account's positions and cash, as a broker who agrees with the journals would state them."""
    rows = []
    for name, members in by_portfolio(
        workspace, {*workspace.config.all_accounts} - {"core", "model"}
    ).items():
        with workspace.database.read() as session:
            group = AccountGroup(session, MarketLoader(), workspace.portfolio(name), members, date.max)
            for each in group.opened:
                rows += [(each.name, *held) for held in (each.books.shares | {"CASH": each.cash}).items()]
    pd.DataFrame(rows, columns=["account", "ticker", "shares"]).to_csv(file, index=False)


def _run(workspace: Workspace, day: date) -> None:
    for report in run_daily(workspace, None, day):
        assert report.exit_status == 0 or report.portfolio == "core", report.message


def _positions(accounts: list[str], closes: pd.DataFrame) -> pd.DataFrame:
    """Equal amounts of money on the first day."""
    shares = (_SHARES * 100 // closes.iloc[0] + 2).rename("shares")
    shares["CASH"] = _CASH
    return pd.DataFrame({"account": accounts}).merge(shares.reset_index(), how="cross")


def _fills(accounts: list[str], closes: pd.DataFrame) -> pd.DataFrame:
    """A share is bought on one day, and sold on the next of these."""
    trades = closes.stack().round(2).rename("price").reset_index()
    trades["shares"] = np.repeat((-1) ** np.arange(len(closes)), closes.shape[1])
    return pd.DataFrame({"account": accounts}).merge(trades, how="cross")


def _copy_records(workspace: Workspace, days: list[date]) -> None:
    """The decisions of these days, and two runs of each portfolio and ten logins on each."""
    weights = SQLModel.metadata.tables["target_weight"]
    with workspace.database.write() as session:
        connection = session.connection()
        for name, spacing in _DAYS_BETWEEN_DECISIONS.items():
            first = decisions.list_decisions(session, name)[0]
            row = first.model_dump(exclude={"id"}) | {"first_purchase": False}
            for day, next_day in list(pairwise(days))[spacing::spacing]:
                copy = insert(DecisionRecord).values(row | {"as_of": day, "effective_on": next_day})
                number = connection.execute(copy).inserted_primary_key[0]
                rows = select(literal(number), *list(weights.c)[1:]).where(weights.c.decision_id == first.id)
                connection.execute(insert(weights).from_select(list(weights.c), rows))
        for day in days:
            moment = pd.Timestamp(day, tz="UTC").to_pydatetime()
            run = {"started_at": moment, "finished_at": moment, "step_seconds": {}, "as_of": day}
            run |= {"kind": "scheduled", "outcome": "unchanged", "message": "No rebalance is due."}
            connection.execute(
                insert(Run), [run | {"portfolio": name} for name in _DAYS_BETWEEN_DECISIONS] * 2
            )
            login = {"kind": "log in", "subject": "", "actor": "someone", "reason": "", "created_at": moment}
            connection.execute(insert(Action), [login] * 10)
