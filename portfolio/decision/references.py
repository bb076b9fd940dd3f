"""Turning quotes and a strategy's files into evidence."""

from collections.abc import Collection, Sequence

import pandas as pd

from portfolio.decision.evidence import Evidence
from portfolio.errors import InputError
from portfolio.files import read_groups, read_membership, read_signals
from portfolio.files.quotes import Quotes
from portfolio.market.references import References
from portfolio.market.screen import Verdict, screen
from portfolio.settings.strategy import Strategy
from portfolio.validation import suggest


def read_references(strategy: Strategy) -> References:
    groups, membership, signals = strategy.groups, strategy.membership, strategy.signals
    return References(
        None if groups is None else read_groups(groups.path, groups),
        None if membership is None else read_membership(membership.path, membership),
        None if signals is None else read_signals(signals.path, signals),
    )


def assemble(
    quotes: Quotes,
    market: Quotes | None,
    references: References,
    *,
    universe: Collection[str] | None = None,
    next_day: pd.Timestamp | None = None,
    verdicts: Sequence[Verdict] = (),
) -> Evidence:
    """Screen `quotes`, whose rows are the calendar. `next_day` defaults to the next weekday."""
    days, tickers = quotes.adjusted.index, quotes.adjusted.columns
    if market is not None:
        market = market.map(lambda frame: frame.reindex(days))
    return Evidence(
        history=screen(quotes, verdicts),
        universe=tickers.notna() if universe is None else tickers.isin(list(universe)),
        next_day=days[-1] + pd.offsets.BDay() if next_day is None else next_day,
        market=None if market is None else screen(market, verdicts),
        references=references,
    )


def check_references(strategy: Strategy, evidence: Evidence) -> None:
    """Refuse a limit that names no known ticker or group: a typing slip would silently lift it."""
    references, tickers = evidence.references, evidence.history.tickers
    if strategy.expected_returns == "signal" and references.signals is None:
        raise InputError("expected_returns = 'signal' needs `signals`, a file of dated forecasts.")
    if strategy.expected_returns != "signal" and references.signals is not None:
        raise InputError("`signals` is used only with expected_returns = 'signal'.")
    if strategy.group_bounds and references.groups is None:
        raise InputError("group_bounds needs `groups`, a file that gives each ticker's group.")
    groups = set((references.groups or {}).values())
    for key, names, known in (
        ("bounds", strategy.bounds, tickers),
        ("no_short", strategy.no_short, tickers),
        ("do_not_trade", strategy.do_not_trade, tickers),
        ("group_bounds", strategy.group_bounds, groups),
    ):
        for name in sorted(set(names or ()).difference(known)):
            raise InputError(f"{key}: '{name}' is not in the universe. {suggest(name, known)}")
