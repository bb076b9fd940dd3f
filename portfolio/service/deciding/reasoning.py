"""Working out a live decision's reasons, against the targets that were in effect when it was made."""

import logging
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from sqlmodel import Session

from portfolio.decision import Decision
from portfolio.decision.explaining import MOST_SECONDS, Earlier, reasons_for
from portfolio.decision.fitting import Fitter
from portfolio.market.eligibility import Outages
from portfolio.reasons import Reasons
from portfolio.store import decisions
from portfolio.store.controls import EVERY
from portfolio.store.tables import DecisionReasons, DecisionRecord


def record_reasons(session: Session, record: DecisionRecord, decision: Decision, fitter: Fitter) -> None:
    """A decision is sound without them, so no failure here stops it."""
    previous = decisions.in_effect_before(session, record)
    earlier = as_earlier(session, previous)
    try:
        reasons = reasons_for(decision, earlier, fitter, MOST_SECONDS)
    except Exception:
        logging.getLogger(__name__).exception("The trades of %s could not be explained", record.portfolio)
        return
    session.add(as_row(record, previous, reasons))
    session.flush()


def as_earlier(session: Session, record: DecisionRecord | None) -> Earlier | None:
    if record is None:
        return None
    rows, inputs, missed = (
        decisions.weight_rows(session, record.id),
        record.inputs,
        record.frozen_at_execution,
    )
    return Earlier(
        as_of=record.as_of,
        settings=record.settings,
        code=[(each["name"], each["version"]) for each in inputs.get("code", ())],
        tables=inputs["references"],
        universe=inputs["universe"],
        frozen=inputs["frozen"],
        outages=Outages(**inputs["outages"]),
        kept=record.kept,
        held={row.ticker: row.previous_weight for row in rows},
        weights={row.ticker: row.weight for row in rows if row.ticker not in record.excluded},
        by_bands="centre_of_bands" in inputs,
        holding_days=(record.expected_costs or {}).get("holding_days"),
        missed={row.ticker for row in rows} if EVERY in (missed or ()) else set(missed or ()),
    )


def as_row(record: DecisionRecord, previous: DecisionRecord | None, reasons: Reasons) -> DecisionReasons:
    """Trades are grouped by their words, of which hundreds share a few."""
    groups: defaultdict[tuple[Any, ...], dict[str, Any]] = defaultdict(dict)
    for trade in reasons.trades:
        groups[trade.kind, trade.cause, trade.stopped_by][trade.ticker] = [trade.previous_target, trade.parts]
    return DecisionReasons(
        decision_id=record.id,
        since_id=None if previous is None else previous.id,
        trades=[
            {"kind": kind, "cause": cause, "stopped_by": stop, "tickers": tickers}
            for (kind, cause, stop), tickers in groups.items()
        ],
        limits=list(map(asdict, reasons.limits)),
        is_whole=reasons.is_whole,
    )
