"""Which of a broker's rows a journal already has: by their keys, from another kind of export, or by hand.

A row's `detail` names its `export`. It may have the broker's `id`, and its `part` of a summed account.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal

from portfolio.accounting.journal import IN_TRANSIT, ZERO, Entry, Kind
from portfolio.errors import BlockedError
from portfolio.wording import first_few

# One export dates cash when it is booked, and another when it settles, perhaps over a long weekend.
_SETTLING = timedelta(days=4)
# One export may round a price to cents, or a mean price to four or five digits.
_PRICE_STEP, _PRICE_SHARE = Decimal("0.005"), Decimal("0.00005")


def first_day_to_compare(rows: Iterable[Entry]) -> date:
    """No entry before it can be the same as one of the rows. A person's reference may be of any day."""
    return min(date.min if "by_hand" in row.detail and row.key else row.day - IN_TRANSIT for row in rows)


def without_repeats(rows: Sequence[Entry], stated: Sequence[Entry]) -> list[Entry]:
    """The rows to book. One that `stated` has from elsewhere becomes a confirmation, which moves nothing."""
    by_id = {each.id: each for each in stated}
    in_force = [each for each in stated if all(meant in by_id for meant in each.detail.get("confirms", ()))]
    known, new = {each.key: each for each in in_force if each.key}, []
    seen: set[int | None] = set()
    for row in rows:
        if (same := known.get(row.key)) is None:
            new.append(row)
        else:
            seen.update(same.detail.get("confirms") or [_require_alike(same, row).id])
    if not new or "by_hand" in new[0].detail:
        return new
    unseen = [each for each in in_force if each.id not in seen and (each.shares or each.cash)]
    _refuse_corrections(new, unseen)
    # An entry stands for one row of each export.
    used = {(meant, each.detail["export"]) for each in in_force for meant in each.detail.get("confirms", ())}
    others, alike = defaultdict(list), defaultdict(list)
    for each in unseen:
        others[_sort_of(each)].append(each)
    for row in new:
        if (sort := _sort_of(row)) in others:
            alike[sort, row.detail["export"], row.detail.get("part")].append(row)
    meant: dict[str, list[Entry]] = {}
    for (sort, export, part), own in alike.items():
        candidates = [
            each
            for each in others[sort]
            if each.detail.get("export") != export
            and (each.id, export) not in used
            and (part is None or each.detail.get("part", part) == part)
        ]
        meant |= (_same_trades if own[0].kind == Kind.FILL else _same_cash)(own, candidates)
        used |= {(each.id, export) for row in own for each in meant.get(row.key, ())}
    return [_confirmation(row, meant[row.key]) if row.key in meant else row for row in new]


def refuse_what_a_broker_listed(flow: Entry, stated: Sequence[Entry]) -> None:
    """Cash that is entered by hand after the broker's file had it, unless it has a reference of its own."""
    for each in () if flow.key else stated:
        is_near = timedelta(0) <= each.day - flow.day <= IN_TRANSIT
        if is_near and "export" in each.detail and _sort_of(each) == _sort_of(flow):
            raise BlockedError(
                f"Entry {each.id}, from the broker's file, already has this {flow.kind} on {each.day}. "
                "If yours is another one, give it a reference."
            )


def _sort_of(entry: Entry) -> tuple[object, ...]:
    """What any two accounts of one event agree on."""
    if entry.kind != Kind.FILL:
        return entry.kind, frozenset(entry.cash.items())
    return entry.day, bool(entry.shares), *((name, n > 0) for name, n in _received(entry).items())


def _received(fill: Entry) -> dict[str, Decimal]:
    """The shares of a trade, or the money that an exchange brought."""
    return dict(fill.shares) or {code: amount for code, amount in fill.cash.items() if amount > 0}


def _same_cash(rows: Sequence[Entry], candidates: list[Entry]) -> dict[str, list[Entry]]:
    """The nearest in time are paired first."""
    pairs = sorted(
        (abs(each.day - row.day), at, each.id, each)
        for at, row in enumerate(rows)
        for each in candidates
        if abs(each.day - row.day) <= (IN_TRANSIT if "by_hand" in each.detail else _SETTLING)
        and len({each.detail.get("ticker"), row.detail.get("ticker")} - {None}) < 2
    )
    meant, taken = {}, set()
    for _, at, number, entry in pairs:
        if rows[at].key not in meant and number not in taken:
            meant[rows[at].key] = [entry]
            taken.add(number)
    return meant


def _same_trades(rows: Sequence[Entry], candidates: list[Entry]) -> dict[str, list[Entry]]:
    """One by one, and then the rest together: one export lists executions, and another whole orders."""
    meant, rest = {}, []
    for row in rows:
        if same := next((each for each in candidates if _are_one([row], [each])), None):
            candidates.remove(same)
            meant[row.key] = [same]
        else:
            rest.append(row)
    if not (rest and candidates):
        return meant
    if not _are_one(rest, candidates):
        (theirs, price), (ours, booked_at) = _total(rest), _total(candidates)
        at = [f" at {each:.6g}" * bool(each) for each in (price, booked_at)]
        what = " ".join(_received(rest[0]))
        raise BlockedError(
            f"The file trades {theirs.normalize():+,f} {what}{at[0]} on {rest[0].day}, "
            f"but another kind of export gave {ours.normalize():+,f}{at[1]} in {_named(candidates)}. If they "
            "are the same trades, reverse what is wrong. If not, import both from one kind of export."
        )
    return meant | {row.key: candidates for row in rest}


def _are_one(some: Sequence[Entry], others: Sequence[Entry]) -> bool:
    (count, price), (other_count, other_price) = _total(some), _total(others)
    return count == other_count and abs(price - other_price) <= max(_PRICE_STEP, price * _PRICE_SHARE)


def _total(fills: Sequence[Entry]) -> tuple[Decimal, Decimal]:
    """How much was received, and its mean price."""
    counts = [sum(_received(each).values(), ZERO) for each in fills]
    cost = sum(
        (n * Decimal(each.detail.get("price", 0)) for n, each in zip(counts, fills, strict=True)), ZERO
    )
    return (count := sum(counts, ZERO)), cost / count if count else ZERO


def _confirmation(row: Entry, meant: Sequence[Entry]) -> Entry:
    detail = {"confirms": [each.id for each in meant], "export": row.detail["export"]}
    day, note = max(each.day for each in (row, *meant)), f"the broker booked {_named(meant)} on {row.day}"
    return Entry(day, Kind.CONFIRMATION, key=row.key, note=note, detail=detail)


def _named(entries: Sequence[Entry]) -> str:
    return f"{'entries' if len(entries) > 1 else 'entry'} {first_few([str(each.id) for each in entries])}"


def _refuse_corrections(rows: Sequence[Entry], unseen: Sequence[Entry]) -> None:
    """A trade that comes again under its id, with another price or size."""

    def identity(fill: Entry) -> tuple[object, ...]:
        return fill.day, *map(fill.detail.get, ("export", "part", "id")), *fill.shares

    by_identity = {identity(each): each for each in unseen if "id" in each.detail}
    for row in rows if by_identity else ():
        if booked := by_identity.get(identity(row)):
            _require_alike(booked, row)


def _require_alike(booked: Entry, again: Entry) -> Entry:
    def amounts(entry: Entry) -> list[Decimal]:
        return sorted([*entry.shares.values(), *entry.cash.values()])

    if amounts(booked) != amounts(again):
        raise BlockedError(
            f"The {again.kind} of {again.day} has the reference of entry {booked.id}, but other amounts. "
            "If it corrects that entry, reverse that first."
        )
    return booked
