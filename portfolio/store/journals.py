"""Reading accounts' journals and appending to them, for any number of accounts at once."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from pydantic_core import from_json
from sqlalchemy import Text, cast, insert
from sqlmodel import Session, SQLModel, col, select

from portfolio.accounting.checkpoint import Checkpoint
from portfolio.accounting.journal import Entry, Kind, as_text, from_text
from portfolio.signature import Signature
from portfolio.store.tables import AccountState, now

_JOURNAL = SQLModel.metadata.tables["journal_entry"]
_CHECKPOINTS = SQLModel.metadata.tables["account_checkpoint"]
_NAMES_A_QUERY = 5000
_ROWS_AT_ONCE = 5000
_KINDS = {kind.value: kind for kind in Kind}


def account_states(session: Session, names: Collection[str]) -> dict[str, AccountState]:
    queries = (select(AccountState).where(col(AccountState.name).in_(some)) for some in _batches(names))
    return {state.name: state for query in queries for state in session.exec(query)}


def read_journals(
    session: Session, names: Collection[str], checkpoints: Mapping[str, Checkpoint] | None = None
) -> dict[str, list[Entry]]:
    """Of an account with a checkpoint, only the entries after it."""
    journals: dict[str, list[Entry]] = {}
    by_start = defaultdict(list)
    for name in names:
        by_start[checkpoints[name].last_entry if checkpoints and name in checkpoints else 0].append(name)
    for after, own in by_start.items():
        journals |= _read_entries(session, own, _JOURNAL.c.id > after)
    return journals


def read_stated(session: Session, names: Collection[str], since: date) -> dict[str, list[Entry]]:
    """The entries from that day on, without the derived ones. A reversal has the day of what it undoes."""
    return _read_entries(session, names, _JOURNAL.c.day >= since, ~_JOURNAL.c.derived)


def _read_entries(session: Session, names: Collection[str], *conditions: Any) -> dict[str, list[Entry]]:
    journals: dict[str, list[Entry]] = {name: [] for name in names}
    # As text, since one call parses a column far quicker than a call for each cell.
    nested = (cast(_JOURNAL.c[name], Text) for name in ("shares", "cash", "detail"))
    plain = _JOURNAL.c["account", "day", "kind", "key", "note", "derived", "reverses", "id"]
    query: Any = select(*nested, *plain).where(*conditions).order_by(_JOURNAL.c.account, _JOURNAL.c.id)
    for some in _batches(names):
        found = session.connection().execute(query.where(_JOURNAL.c.account.in_(some)))
        for rows in found.partitions(_ROWS_AT_ONCE):
            columns = list(zip(*rows, strict=True))
            parsed = (from_json(f"[{','.join(texts)}]") for texts in columns[:3])
            for shares, cash, detail, account, day, kind, key, note, *rest in zip(
                *parsed, *columns[3:], strict=True
            ):
                journals[account].append(
                    Entry(day, _KINDS[kind], from_text(shares), from_text(cash), key, note, detail, *rest)
                )
    return journals


def read_recent(
    session: Session, names: Collection[str], up_to: date | None
) -> tuple[dict[str, list[Entry]], dict[str, Checkpoint]]:
    """The journals, and the checkpoints that they go on from: those of the day `up_to` or earlier."""
    found = _read_checkpoints(session, names if up_to else ())
    found = {name: each for name, each in found.items() if up_to and each.books.day <= up_to}
    journals = read_journals(session, names, found)
    checkpoints = {name: each for name, each in found.items() if each.is_followed_by(journals[name])}
    journals |= {name: each.entries + journals[name] for name, each in checkpoints.items()}
    return journals | read_journals(session, found.keys() - checkpoints.keys()), checkpoints


def _read_checkpoints(session: Session, names: Collection[str]) -> dict[str, Checkpoint]:
    queries = (_CHECKPOINTS.select().where(_CHECKPOINTS.c.account.in_(some)) for some in _batches(names))
    rows = (row for query in queries for row in session.connection().execute(query))
    return {name: checkpoint for name, text in rows if (checkpoint := Checkpoint.from_text(text))}


def replace_checkpoints(session: Session, checkpoints: Mapping[str, Checkpoint | None]) -> None:
    """None leaves an account without one."""
    for some in _batches(checkpoints):
        session.flush()
        session.connection().execute(_CHECKPOINTS.delete().where(_CHECKPOINTS.c.account.in_(some)))
    if rows := [{"account": name, "content": each.as_text()} for name, each in checkpoints.items() if each]:
        session.connection().execute(insert(_CHECKPOINTS), rows)


def stored_entries(session: Session, name: str, last: int | None = None) -> list[dict[str, Any]]:
    """Their columns, oldest first, with who made each, when and why."""
    query = _JOURNAL.select().where(_JOURNAL.c.account == name).order_by(_JOURNAL.c.id.desc()).limit(last)
    return [row._asdict() for row in session.connection().execute(query)][::-1]


def first_entry_day(session: Session, name: str) -> date | None:
    return session.scalar(select(_JOURNAL.c.day).where(_JOURNAL.c.account == name, _JOURNAL.c.id == 1))


def append_entries(session: Session, entries: Mapping[str, Sequence[Entry]], by: Signature | None) -> None:
    """The caller holds the locks of the accounts' portfolios, and has numbered the entries."""
    moment, signed = now(), {"actor": by.actor if by else "", "reason": by.reason if by else ""}
    rows = [
        {
            "account": account,
            "id": entry.id,
            "day": entry.day,
            "kind": entry.kind.value,
            "shares": as_text(entry.shares),
            "cash": as_text(entry.cash),
            "key": entry.key,
            "note": entry.note,
            "detail": entry.detail,
            "derived": entry.derived,
            "reverses": entry.reverses,
            "created_at": moment,
            **({"actor": "", "reason": ""} if entry.derived else signed),
        }
        for account, own in entries.items()
        for entry in own
    ]
    if rows:
        session.flush()
        session.connection().execute(insert(_JOURNAL), rows)


def _batches(names: Collection[str]) -> Iterator[list[str]]:
    listed = list(names)
    return (listed[start : start + _NAMES_A_QUERY] for start in range(0, len(listed), _NAMES_A_QUERY))
