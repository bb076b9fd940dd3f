"""Decisions whose prices a ruling or a corporate action has changed since they were made."""

from dataclasses import replace
from typing import Any

import numpy as np
from sqlmodel import Session

from portfolio.decision import decide
from portfolio.errors import RebalancerError
from portfolio.service.loading import LoadedPortfolio, load_portfolio
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.store import decisions
from portfolio.store.rulings import load_verdicts
from portfolio.store.tables import DecisionRecord

_WORTH_A_REBALANCE = 0.01


def is_overtaken(session: Session, record: DecisionRecord, now: PriceSelection) -> bool:
    if now.revision == record.inputs["revision"] and not (now.actions or record.inputs.get("actions")):
        return False
    then = PriceSelection.model_validate(record.inputs)
    tickers = set(then.tickers_and_market)

    def facts(selection: PriceSelection) -> set[object]:
        verdicts = load_verdicts(session, selection.price_set, selection.revision)
        known: list[Any] = [*selection.actions, *(each for each in verdicts if each.action != "accept")]
        return {each for each in known if each.ticker in tickers and each.day <= then.as_of}

    return then.price_set == now.price_set and facts(then) != facts(now)


def targets_were_misled(session: Session, markets: MarketLoader, loaded: LoadedPortfolio) -> bool:
    """Whether the published targets would differ by a point, had their day been known as it is now."""
    record = decisions.latest_decision(session, loaded.portfolio.name, decisions.NOT_EXPIRED)
    if (
        record is None
        or record.status != decisions.PUBLISHED
        or not is_overtaken(session, record, loaded.selection)
    ):
        return False
    # What was held on that day may have changed too, as when a merger is taken back.
    loaded = load_portfolio(session, markets, loaded.portfolio, loaded.market.outages, record.as_of)
    earlier = [each for each in loaded.tail.events if each.created_at < record.created_at]
    history = loaded.market.history
    row, by_bands = history.row_of(record.as_of), record.triggered_by == "bands"
    try:
        held = replace(loaded, tail=replace(loaded.tail, events=earlier)).post(row).ledger.weights
        again = decide(loaded.market, row, loaded.portfolio.settings, held, by_bands=by_bands)
    except RebalancerError:
        return True
    targets = history.as_vector(decisions.targets(session, record.id), record.as_of)
    return bool(np.abs(again.targets - targets).max() >= _WORTH_A_REBALANCE)
