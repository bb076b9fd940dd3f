"""A made-up market, and a configuration in the working folder that reads it."""

from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sqlalchemy import select, text

from portfolio.market.calendars import trading_calendar
from portfolio.store.database import open_database
from portfolio.store.tables import ComparisonRow
from tests.support.commands import rebalancer

TICKERS = list("ABCDEFGH")
BASE = 'estimator = "ledoit_wolf"\nwindow = 100\n'


@cache
def _prices(tickers, seed):
    days = trading_calendar("XNYS").sessions(pd.Timestamp("2022-01-03"), pd.Timestamp("2023-12-29"))
    generator = np.random.default_rng(seed)
    market = generator.normal(3e-4, 0.009, (len(days), 1))
    own = generator.normal(size=(len(days), len(tickers))) * generator.uniform(0.007, 0.016, len(tickers))
    returns = market * np.linspace(0.3, 1.7, len(tickers)) + own
    return pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), days.rename("date"), list(tickers))


def made_up_prices(tickers=TICKERS, seed=1):
    return _prices(tuple(tickers), seed).copy()


def write_prices(prices):
    prices.to_parquet("prices.parquet")
    return prices


def configure(core="", *, source='source = "files"\npath = "prices.parquet"', **others):
    """Each argument is the TOML of one portfolio, on top of a quick estimator."""
    tables = [f"[portfolios.{name}]\n{BASE}{keys}" for name, keys in {"core": core, **others}.items()]
    Path("rebalancer.toml").write_text("\n".join([f"[prices]\n{source}", *tables]))


def _answers(queries):
    with closing(open_database()) as database, database.read() as session:
        results = (session.connection().execute(text(sql)) for sql in queries)
        return [pd.DataFrame(rows.all(), columns=list(rows.keys())) for rows in results]


def query(sql):
    return _answers([sql])[0]


def track(portfolio="core"):
    days = query(f"SELECT * FROM track_day WHERE portfolio = '{portfolio}' ORDER BY day")
    return days.set_index(pd.to_datetime(days.pop("day")))


def all_rows(*, without=()):
    from portfolio.store.tables import SQLModel

    tables = [name for name in SQLModel.metadata.tables if name not in without]
    frames = zip(tables, _answers(f"SELECT * FROM {name}" for name in tables), strict=True)
    return {name: sorted(map(repr, frame.to_numpy().tolist())) for name, frame in frames}


def returns_by_shares(prices, trades, cost_bps=0.0):
    """Daily returns of an account that holds shares and cash. `trades` maps a day to target weights."""
    shares, cash, worth = pd.Series(0.0, prices.columns), 1.0, {}
    for day, close in prices.loc[min(trades) :].iterrows():
        value = cash + shares @ close
        if day in trades:
            targets = pd.Series(trades[day]).reindex(prices.columns, fill_value=0.0)
            value -= (targets * value - shares * close).abs().sum() * cost_bps / 1e4
            shares, cash = targets * value / close, value * (1 - targets.sum())
        worth[day] = value
    values = pd.Series(worth)
    return values / values.shift(fill_value=1.0) - 1


def run_on(day, status=0, name="core"):
    return rebalancer("run", name, "--as-of", day, "--json", status=status).json[0]


def comparison_rows(session, comparison_id):
    """Best first within each mandate, and failures last."""
    rows = select(ComparisonRow).where(ComparisonRow.comparison_id == comparison_id)
    return session.scalars(rows.order_by(ComparisonRow.mandate, ComparisonRow.rank.nulls_last())).all()
