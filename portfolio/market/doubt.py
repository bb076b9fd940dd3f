"""One doubt, as people and programs read it."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any

# A doubt that is worth less than this in weight is not worth a person's time.
MATERIAL = 0.004


class Cause(StrEnum):
    MOVE = "move"
    SWAP = "swap"
    ZERO = "zero"
    SILENT = "silent"
    ENDED = "ended"
    STUCK = "stuck"
    RENAME = "rename"
    COPY = "copy"
    ACTION = "action"
    FLOOR = "floor"
    BENCHMARK = "benchmark"
    TURNOVER = "turnover"
    RISK = "risk"


@dataclass(frozen=True)
class Doubt:
    """`ticker` is None for a doubt about the decision as a whole, which only an approval settles.

    command: the ruling that settles it if the likeliest cause is the true one, which `likeliest` names.
    """

    cause: Cause
    ticker: str | None
    day: date
    detail: str
    likeliest: str | None = None
    command: str | None = None

    @property
    def key(self) -> str:
        """The same for as long as it is about the same evidence."""
        if self.cause == Cause.BENCHMARK:
            return f"{self.day} the {self.cause}"
        if self.ticker is None or self.cause == Cause.COPY:
            return f"{self.cause} {self.ticker}"
        # To go on through a short silence says nothing of what a long one means.
        return evidence_key(self.ticker, self.day) + " silent" * (self.cause == Cause.SILENT)

    def __str__(self) -> str:
        return f"{self.detail} If {self.likeliest}: `{self.command}`." if self.command else self.detail

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"day": self.day.isoformat()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Doubt":
        typed: dict[str, Any] = {"cause": Cause(stored["cause"]), "day": date.fromisoformat(stored["day"])}
        return cls(**stored | typed)


def evidence_key(ticker: str, day: date) -> str:
    return f"{day} {ticker}"


def ruling(*words: object) -> str:
    return shlex.join(["rebalancer", "prices", *map(str, words), "--reason", "TEXT"])


def stored_doubts(*lists: Iterable[dict[str, Any]]) -> list[Doubt]:
    """Each once, in its first wording."""
    by_key: dict[str, Doubt] = {}
    for doubt in (Doubt.from_json(each) for stored in lists for each in stored):
        by_key.setdefault(doubt.key, doubt)
    return list(by_key.values())
