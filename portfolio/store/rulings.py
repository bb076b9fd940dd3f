"""Operators' rulings: verdicts on prices, and corporate actions. Each is a revision of its price set."""

from datetime import date
from typing import Any, cast

from sqlmodel import Session, col, select

from portfolio.files.corporate_action import ADJUSTMENTS, ActionKind, CorporateAction
from portfolio.market.findings import OUTCOME_OF_ACTION, Verdict
from portfolio.store.tables import Revision, Ruling

CANCEL = "cancel"


def rulings_in_force(session: Session, price_set: str, revision: int) -> list[Ruling]:
    """Oldest first. The last on a ticker and day replaces those that it contradicts."""
    query = select(Ruling).join(Revision).where(Revision.price_set == price_set, Revision.id <= revision)
    by_day: dict[tuple[str, date], list[Ruling]] = {}
    for row in session.exec(query.order_by(col(Ruling.revision_id))):
        earlier = by_day.get((row.ticker, row.day), [])
        kept = [each for each in earlier if _go_together(each, row)]
        by_day[row.ticker, row.day] = [] if row.action == CANCEL else [*kept, row]
    return sorted((row for rows in by_day.values() for row in rows), key=lambda row: row.revision_id)


def _go_together(earlier: Ruling, later: Ruling) -> bool:
    """A verdict on a price leaves the day's actions alone. An action explains the price, so verdicts go."""
    if later.action in OUTCOME_OF_ACTION:
        return earlier.action not in OUTCOME_OF_ACTION
    if earlier.action == later.action:
        return (
            later.action == ActionKind.SPIN_OFF and len({earlier.into_ticker, later.into_ticker} - {None}) > 1
        )
    return {earlier.action, later.action} <= {*ADJUSTMENTS, ActionKind.RENAME}


def load_verdicts(session: Session, price_set: str, revision: int) -> list[Verdict]:
    return [
        Verdict(row.ticker, row.day, cast(Any, row.action), row.price)
        for row in rulings_in_force(session, price_set, revision)
        if row.action in OUTCOME_OF_ACTION
    ]


def ruled_actions(session: Session, price_set: str, revision: int) -> list[CorporateAction]:
    return [
        CorporateAction(
            row.ticker, row.day, ActionKind(row.action), row.ratio, row.price, row.into_ticker, row.adjusted
        )
        for row in rulings_in_force(session, price_set, revision)
        if row.action not in OUTCOME_OF_ACTION
    ]


def save_ruling(session: Session, price_set: str, ruling: Verdict | CorporateAction) -> None:
    if isinstance(ruling, Verdict):
        _save(session, price_set, **vars(ruling))
    else:
        terms = {
            "ratio": ruling.ratio,
            "price": ruling.cash,
            "into_ticker": ruling.into,
            "adjusted": ruling.adjusted,
        }
        _save(session, price_set, ticker=ruling.ticker, day=ruling.day, action=ruling.kind, **terms)


def cancel_ruling(session: Session, price_set: str, ticker: str, day: date) -> None:
    _save(session, price_set, ticker=ticker, day=day, action=CANCEL)


def new_revision(session: Session, price_set: str, first_day: date | None) -> int:
    revision = Revision(price_set=price_set, first_day=first_day)
    session.add(revision)
    session.flush()
    return revision.id


def _save(session: Session, price_set: str, **columns: Any) -> None:
    session.add(Ruling(revision_id=new_revision(session, price_set, columns["day"]), **columns))
