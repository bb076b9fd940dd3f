"""Freezes, and the log of what operators did."""

import getpass
import os
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from portfolio.errors import InputError
from portfolio.store.tables import Action, Freeze

EVERY = ""
MAX_TEXT = 2000


@dataclass(frozen=True)
class Signature:
    """Who acts, and why."""

    actor: str
    reason: str

    def __post_init__(self) -> None:
        for label, text in (("name", self.actor), ("reason", self.reason)):
            if len(text) > MAX_TEXT or not "".join(text.split()).isprintable():
                raise InputError(f"The {label} must be printable text of at most {MAX_TEXT} characters.")


def sign(reason: str, actor: str | None = None) -> Signature:
    return Signature(actor or _login_name(), reason.strip())


def log_action(session: Session, kind: str, portfolio: str | None, subject: str, by: Signature) -> None:
    session.add(Action(kind=kind, portfolio=portfolio, subject=subject, actor=by.actor, reason=by.reason))


def list_actions(session: Session, portfolio: str | None, last: int | None) -> list[Action]:
    query = select(Action).order_by(col(Action.id).desc()).limit(last)
    if portfolio is not None:
        query = query.where((col(Action.portfolio) == portfolio) | col(Action.portfolio).is_(None))
    return list(session.exec(query))[::-1]


def freezes_on(session: Session, portfolio: str) -> Sequence[Freeze]:
    return session.exec(select(Freeze).where(col(Freeze.portfolio).in_((portfolio, EVERY)))).all()


def whole_freeze(freezes: Sequence[Freeze]) -> Freeze | None:
    return next((freeze for freeze in freezes if freeze.ticker == EVERY), None)


def describe_freeze(freeze: Freeze) -> str:
    when = f"{freeze.created_at:%Y-%m-%d %H:%M} UTC"
    return (
        f"{freeze_scope(freeze.portfolio, freeze.ticker)} frozen by {freeze.actor} at {when}: {freeze.reason}"
    )


def freeze_scope(portfolio: str, ticker: str) -> str:
    if ticker == EVERY:
        return portfolio or "everything"
    return f"{ticker} in {portfolio or 'every portfolio'}"


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under an id that has no name.
        return f"uid {os.getuid()}"
