"""Whether a live portfolio is due for a rebalance, and why, from its stored decisions."""

import pandas as pd
from sqlmodel import Session

from portfolio.accounting.ledger import Ledger
from portfolio.decision.timetable import Timetable, Trigger
from portfolio.market.references.targets import TargetWeights
from portfolio.service.loading import LoadedPortfolio
from portfolio.service.track_record.posting import trades_since
from portfolio.store import decisions
from portfolio.store.controls import EVERY
from portfolio.store.portfolios import holdings_imports
from portfolio.units import Vector

_REASONS = {
    "first": "The portfolio had no targets.",
    "calendar": "The schedule fell due.",
    "weights": "The given weights changed.",
    "bands": "A weight left its band.",
    "drift": "Drift passed drift_trigger.",
    "risk": "Realised risk passed risk_trigger.",
    "guard": "The imported holdings breach a guard.",
    "missed": "A freeze stopped the last trade.",
    "corrected": "A ruling or a corporate action changed the prices behind the last targets.",
    "manual": "A preview.",
}


def due_trigger(session: Session, loaded: LoadedPortfolio, ledger: Ledger) -> Trigger | None:
    name, day, market = loaded.portfolio.name, loaded.portfolio.day, loaded.market
    if decisions.has_scheduled_decision(session, name, day):
        return None
    last_day = decisions.last_decision_day(session, name, day)
    if last_day is None:
        return "first"
    in_force = decisions.latest_decision(session, name, (decisions.PUBLISHED, decisions.PROPOSED))
    if last_day < day and in_force is None:
        return "first"
    if in_force is not None and in_force.as_of == last_day and EVERY in (in_force.frozen_at_execution or ()):
        return "missed"
    trigger = Timetable(loaded.portfolio.settings, market).trigger(
        loaded.today,
        market.history.row_of(last_day),
        ledger,
        _centre_of_bands(session, loaded),
        new_weights=_has_new_weights(session, loaded),
    )
    if trigger is None and _holdings_breach_a_guard(session, loaded, ledger):
        trigger = "guard"
    # Drift and risk stay high until a waiting proposal is approved; a new one each day would not help.
    waiting = decisions.latest_decision(session, name, (decisions.PROPOSED,))
    return None if waiting is not None and trigger not in ("calendar", "weights") else trigger


def reason_for(session: Session, loaded: LoadedPortfolio, trigger: Trigger, held: Vector) -> str:
    if trigger == "bands" and (centre := _centre_of_bands(session, loaded)) is not None:
        corridor = Timetable(loaded.portfolio.settings, loaded.market).corridor
        if breaches := corridor and corridor.in_words(held, centre):
            return f"{breaches}."
    return _REASONS[trigger]


def _holdings_breach_a_guard(session: Session, loaded: LoadedPortfolio, ledger: Ledger) -> bool:
    """Only real holdings count, until a decision has answered them: a backtest has none."""
    portfolio = loaded.portfolio
    if not portfolio.settings.guards.broken_by_holdings(ledger.weights, ledger.targets):
        return False
    shown = holdings_imports(session, portfolio.name, up_to=portfolio.day)[-1:]
    latest = decisions.latest_decision(session, portfolio.name, decisions.NOT_EXPIRED)
    if not shown or latest is None or latest.created_at > shown[0].created_at:
        return False
    return not trades_since(session, portfolio, shown[0])


def _centre_of_bands(session: Session, loaded: LoadedPortfolio) -> Vector | None:
    portfolio = loaded.portfolio
    if portfolio.settings.bands is None:
        return None
    if (record := decisions.latest_decision(session, portfolio.name, up_to=portfolio.day)) is None:
        return None
    centre = record.inputs.get("centre_of_bands") or decisions.targets(session, record.id)
    return loaded.market.history.as_vector(centre, record.as_of)


def _has_new_weights(session: Session, loaded: LoadedPortfolio) -> bool:
    """Compared with those that the last decision saw, so that an edit or a late file counts too."""
    portfolio, market = loaded.portfolio, loaded.market
    now = market.references.get("weights")
    if now is None or not portfolio.settings.policy.method.is_given:
        return False
    record = decisions.latest_decision(session, portfolio.name, decisions.NOT_EXPIRED, portfolio.day)
    if record is not None and record.status == decisions.REJECTED and record.triggered_by == "manual":
        record = decisions.latest_decision(session, portfolio.name, up_to=portfolio.day)
    if record is None:
        return False
    day, today = pd.Timestamp(record.as_of), market.history.days[loaded.today]
    then = TargetWeights.from_snapshot(now.key, day, record.inputs["references"])
    return then is None or then.following(market.history.names).stated_on(day) != now.stated_on(today)
