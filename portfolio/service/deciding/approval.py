"""Operators' hands on the job: approving and rejecting proposals."""

from datetime import date

from sqlmodel import Session

from portfolio.errors import Advice, BlockedError, Remedy
from portfolio.market.doubt import stored_doubts
from portfolio.market.eligibility import Outages
from portfolio.service.deciding.overtaken import is_overtaken
from portfolio.service.deciding.rebalancing import publish
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.reading.decisions import DecisionSummary, summarise
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from portfolio.store import decisions
from portfolio.store.controls import describe_freeze, freezes_on, log_action, whole_freeze
from portfolio.store.tables import DecisionRecord


def approve(
    workspace: Workspace, name: str, by: Signature, decision_id: int | None = None, as_of: date | None = None
) -> DecisionSummary:
    """Publish the waiting proposal. With `decision_id`, only if it is still the one that was reviewed."""
    portfolio = workspace.portfolio(name, as_of)
    with workspace.locked(name) as (session, state):
        proposal = _waiting_proposal(session, name, decision_id)
        if portfolio.settings.separate_approver and _same_person(by.actor, proposal.actor):
            raise BlockedError(
                f"Decision {proposal.id} was proposed by {proposal.actor}, so someone else must approve it: "
                f"{name} has separate_approver set."
            )
        if portfolio.day > (proposal.expires_after or date.max):
            raise BlockedError(
                f"Decision {proposal.id} is expired: it had to be approved by {proposal.expires_after}, and "
                f"this is {portfolio.day}.",
                advice=Advice(Remedy.REBALANCE, name),
            )
        if portfolio.day < (latest := max(proposal.as_of, state.tracked_on or date.min)):
            raise BlockedError(f"An approval cannot be dated before {latest}: nothing is backdated.")
        if (freeze := whole_freeze(freezes_on(session, name))) is not None:
            raise BlockedError(f"Not approved: {describe_freeze(freeze)}")
        if is_overtaken(session, proposal, portfolio.all_prices(session)):
            raise BlockedError(
                f"Decision {proposal.id} rests on prices that a ruling or corporate action has changed.",
                advice=Advice(Remedy.RUN_AGAIN, name),
            )
        confirmed = {doubt.key for doubt in stored_doubts(proposal.doubts)}
        state.doubts = [
            doubt.as_json() for doubt in stored_doubts(state.doubts) if doubt.key not in confirmed
        ]
        # First, so that the notification can say who approved.
        log_action(session, "approve", name, f"decision {proposal.id}", by)
        publish(session, MarketLoader(), state, portfolio, proposal, Outages())
        return summarise(session, proposal)


def reject(workspace: Workspace, name: str, by: Signature, decision_id: int | None = None) -> DecisionSummary:
    with workspace.locked(name) as (session, _):
        proposal = _waiting_proposal(session, name, decision_id)
        proposal.status = decisions.REJECTED
        log_action(session, "reject", name, f"decision {proposal.id}", by)
        return summarise(session, proposal)


def _same_person(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def _waiting_proposal(session: Session, name: str, decision_id: int | None) -> DecisionRecord:
    latest = decisions.latest_decision(session, name, decisions.STATUSES)
    if latest is None:
        raise BlockedError(f"No proposal of {name} is waiting: it has no decisions.")
    if latest.status != decisions.PROPOSED:
        raise BlockedError(
            f"No proposal of {name} is waiting: decision {latest.id} of {latest.as_of} is {latest.status}.",
            advice=Advice(Remedy.REBALANCE, name),
        )
    if decision_id not in (None, latest.id):
        raise BlockedError(
            f"The waiting proposal is decision {latest.id}, not {decision_id}. Review that one."
        )
    return latest
