"""Deciding whether a rebalance is due, and making and publishing it in the caller's transaction."""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from sqlmodel import Session

from portfolio.decision.timetable import Trigger
from portfolio.errors import Advice, Remedy
from portfolio.market.doubt import Doubt, stored_doubts
from portfolio.market.eligibility import Outages
from portfolio.service.deciding.overtaken import is_overtaken, targets_were_misled
from portfolio.service.deciding.recording import ManualRequest, propose, record_decision
from portfolio.service.deciding.triggers import due_trigger
from portfolio.service.loading import LoadedPortfolio
from portfolio.service.notifying.messages import tell_of_decision
from portfolio.service.portfolio import Portfolio
from portfolio.service.prices.fetching import HeldFetchError
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.reading.decisions import summarise
from portfolio.service.running.outcomes import Outcome, RunReport
from portfolio.service.track_record.posting import PostedLedger
from portfolio.service.track_record.tracking import restate
from portfolio.signature import Signature
from portfolio.store import decisions
from portfolio.store.controls import describe_freeze, whole_freeze
from portfolio.store.tables import DecisionRecord, PortfolioState


def rebalance(
    session: Session,
    markets: MarketLoader,
    state: PortfolioState,
    loaded: LoadedPortfolio,
    posted: PostedLedger | None,
    manual: ManualRequest | None,
) -> RunReport:
    """`posted` is the ledger as tracking left it."""
    portfolio, today = loaded.portfolio, loaded.today
    if objection := loaded.market.outages.objection:
        raise HeldFetchError(objection, portfolio.name)
    loaded.require_prices(state.weights, today)
    decisions.expire_proposals(session, portfolio.name, portfolio.day)
    ledger = (posted if posted is not None and posted.ledger.day == today else loaded.post(today)).ledger
    trigger = "manual" if manual is not None else due_trigger(session, loaded, ledger)
    waiting = (
        decisions.latest_decision(session, portfolio.name, (decisions.PROPOSED,)) if trigger is None else None
    )
    overtaken = waiting is not None and is_overtaken(session, waiting, loaded.selection)
    if waiting is not None and (waiting.doubts or overtaken):
        # It is made again, as whoever asked for it did, once its evidence has changed.
        trigger = cast(Trigger, waiting.triggered_by)
        manual = ManualRequest(Signature(waiting.actor, waiting.reason)) if trigger == "manual" else None
    if trigger is None and targets_were_misled(session, markets, loaded):
        trigger = "corrected"
    if trigger is None:
        return RunReport(portfolio.name, portfolio.day, Outcome.UNCHANGED, "No rebalance is due.")
    if (freeze := whole_freeze(loaded.freezes)) is not None:
        return RunReport(
            portfolio.name, portfolio.day, Outcome.FROZEN, f"Not rebalanced: {describe_freeze(freeze)}"
        )
    _, reviewed = proposed = propose(session, loaded, ledger, trigger)
    if (
        waiting is not None
        and not overtaken
        and _keys(reviewed.doubts) == _keys(stored_doubts(waiting.doubts))
    ):
        return replace(_report(session, waiting), as_of=portfolio.day)
    record = record_decision(session, loaded, proposed, trigger, manual)
    if not (record.breaches or record.doubts or portfolio.settings.require_approval):
        publish(session, markets, state, portfolio, record, loaded.market.outages)
    else:
        tell_of_decision(session, portfolio.config, record)
    return _report(session, record)


def publish(
    session: Session,
    markets: MarketLoader,
    state: PortfolioState,
    portfolio: Portfolio,
    record: DecisionRecord,
    outages: Outages,
) -> None:
    """The execution lag counts from the portfolio's day."""
    lag = record.settings["execution_lag"]
    decisions.publish(session, record, portfolio.day, portfolio.calendar.offset(portfolio.day, lag))
    tell_of_decision(session, portfolio.config, record)
    if lag == 0:
        restate(session, markets, state, portfolio, portfolio.day, outages)


def carried_out(session: Session, manual: ManualRequest | None) -> RunReport | None:
    """The report of an earlier delivery of the same request."""
    if manual is None or manual.request_id is None:
        return None
    record = decisions.requested_as(session, manual.request_id)
    return None if record is None else _report(session, record)


def _keys(doubts: Iterable[Doubt]) -> set[str]:
    return {doubt.key for doubt in doubts}


def _report(session: Session, record: DecisionRecord) -> RunReport:
    advice: Advice | None = Advice(Remedy.REVIEW, record.portfolio)
    doubts: tuple[Doubt, ...] = ()
    if record.published_at is not None:
        message = f"Published decision {record.id}, effective {record.effective_on}."
        outcome, advice = Outcome.PUBLISHED, None
    elif record.status != decisions.PROPOSED:
        fate = "was rejected" if record.status == decisions.REJECTED else "has expired"
        message = f"Decision {record.id} {fate}."
        outcome, advice = Outcome.REFUSED, Advice(Remedy.REBALANCE, record.portfolio)
    elif record.breaches or record.doubts:
        outcome, doubts = Outcome.HELD, tuple(stored_doubts(record.doubts))
        message = " ".join(
            [f"Decision {record.id} is held for approval.", *record.breaches, *map(str, doubts)]
        )
    else:
        outcome, message = Outcome.PROPOSED, f"Decision {record.id} awaits approval."
    summary = summarise(session, record)
    return RunReport(record.portfolio, record.as_of, outcome, message, summary, advice=advice, doubts=doubts)
