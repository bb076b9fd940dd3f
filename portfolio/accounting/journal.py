"""An account's journal: entries that change shares and cash by exact amounts, and are never changed."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from enum import StrEnum
from typing import Any

from portfolio.errors import InputError

Amounts = Mapping[str, Decimal]

ZERO = Decimal(0)
# The currency of cash in books whose prices name none.
UNNAMED = ""
# Within these, sums keep every digit in Decimal's usual 28.
_SMALLEST, _LARGEST = Decimal("1e-12"), Decimal("1e15")
_CENT = Decimal("0.01")
# Cash that a person enters moves at the broker within this time of that day.
IN_TRANSIT = timedelta(days=14)


class Kind(StrEnum):
    IMPORT = "import"
    ORDERS = "orders"
    DEPOSIT = "deposit"
    WITHDRAWAL = "withdrawal"
    FILL = "fill"
    FEE = "fee"
    INTEREST = "interest"
    DIVIDEND = "dividend"
    SPLIT = "split"
    RENAME = "rename"
    SPIN_OFF = "spin_off"
    MERGER = "merger"
    WRITE_OFF = "write_off"
    OPENING = "opening"
    CASH_DIFFERENCE = "cash_difference"
    TRANSFER = "transfer"
    CONFIRMATION = "confirmation"
    REVERSAL = "reversal"


# What comes from outside, or leaves, and so is no return.
FLOWS = frozenset({Kind.DEPOSIT, Kind.WITHDRAWAL, Kind.OPENING, Kind.TRANSFER})


@dataclass(frozen=True, slots=True)
class Entry:
    """`shares` are by the ticker of its day, and `cash` is by currency. Imports and orders change neither.

    derived: it follows from the stated entries and the prices, and is reversed when it no longer does.
    key: what it stands for, so that nothing is booked twice. id: its number in the account, from 1.
    """

    day: date
    kind: Kind
    shares: Amounts = field(default_factory=dict)
    cash: Amounts = field(default_factory=dict)
    key: str = ""
    note: str = ""
    detail: Mapping[str, Any] = field(default_factory=dict)
    derived: bool = False
    reverses: int | None = None
    id: int = 0

    def reversal(self) -> "Entry":
        """It has the day of the mistake, so that the sums are right on every day."""
        shares, cash = ({name: -amount for name, amount in each.items()} for each in (self.shares, self.cash))
        note = f"undoes entry {self.id}"
        return Entry(self.day, Kind.REVERSAL, shares, cash, note=note, derived=self.derived, reverses=self.id)

    @property
    def substance(self) -> tuple[object, ...]:
        return self.day, self.kind, self.key, frozenset(self.shares.items()), frozenset(self.cash.items())


def exact(amount: Decimal | float) -> Decimal:
    """A float stands for its first 15 digits."""
    number = amount if isinstance(amount, Decimal) else Decimal(f"{amount:.15g}")
    if not (number.is_finite() and abs(number) < _LARGEST):
        raise InputError(f"{amount} is no amount that an account can hold.")
    return number.quantize(_SMALLEST)


def in_cents(amount: Decimal) -> Decimal:
    return amount.quantize(_CENT, ROUND_HALF_UP)


def as_text(amounts: Amounts) -> dict[str, str]:
    return {name: f"{amount.normalize():f}" for name, amount in amounts.items() if amount}


def from_text(amounts: Mapping[str, str]) -> dict[str, Decimal]:
    return {name: Decimal(text) for name, text in amounts.items()}


def summed(amounts: Iterable[tuple[str, Decimal]]) -> dict[str, Decimal]:
    totals: dict[str, Decimal] = {}
    for name, amount in amounts:
        totals[name] = totals.get(name, ZERO) + amount
    return {name: total for name, total in totals.items() if total}


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def order_id(account: str, entry_id: int, number: int) -> str:
    return f"{account}-{entry_id}-{number}"


def standing(journal: Sequence[Entry]) -> list[Entry]:
    """Without the reversals, and what they undid."""
    undone = {entry.reverses for entry in journal}
    return [entry for entry in journal if entry.reverses is None and entry.id not in undone]


def corrections(booked: Sequence[Entry], due: Sequence[Entry]) -> list[Entry]:
    """What to append so that the standing entries `booked` become those that are `due`."""
    lacking, reversals = Counter(entry.substance for entry in due), []
    for entry in booked:
        if lacking[substance := entry.substance]:
            lacking[substance] -= 1
        else:
            reversals.append(entry.reversal())
    added = []
    for entry in due if lacking.total() else ():
        if lacking[substance := entry.substance]:
            lacking[substance] -= 1
            added.append(entry)
    return reversals + added
