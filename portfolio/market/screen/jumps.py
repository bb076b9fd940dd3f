"""Large moves, judged one ticker at a time and in the order in which they became known."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from portfolio.market.findings import Episode, Kind, Outcome
from portfolio.market.history import Status
from portfolio.market.screen.clues import MEMORY_DAYS, Clues, is_large_jump, log_size
from portfolio.market.screen.worksheet import HOLD_DAYS, Worksheet, is_notable
from portfolio.units import Mask

# A move by this factor is more often an error than a crash, so it waits for later prices.
HELD_FACTOR = 7.77
# The share of a jump that may remain after the move that undoes it.
SMALL_SPIKE_REMAINDER, _NEXT_DAY_REMAINDER, _LATER_REMAINDER = 0.15, 0.22, 0.08


@dataclass
class _Jump:
    """A recent jump that a later move or split record may yet explain.

    booked_on: the day on which it reached the books.
    unbooked: the factor of it that was kept out of them.
    """

    episode: Episode
    ratio: float
    booked_on: int
    unbooked: float = 1.0
    reported: bool = True


class JumpJudge:
    """Rewrites one ticker's row of the worksheet, and collects its episodes."""

    def __init__(
        self, sheet: Worksheet, column: int, clues: Clues, accepted: Collection[int], odd_days: Mask
    ) -> None:
        self.episodes: list[Episode] = []
        self._sheet, self._column, self._clues, self._accepted = sheet, column, clues, accepted
        self._recent: list[_Jump] = []
        self._odd_days = odd_days
        self._judged_until = -1
        # A confirmed move that goes into the books together with the jump that followed it.
        self._owed = 1.0

    def judge_move(self, day: int, previous_day: int) -> None:
        if day <= self._judged_until or day in self._accepted:
            return
        ratio = self._ratio(day, previous_day)
        self._forget_old_jumps(day)
        if earlier := next((j for j in self._recent[::-1] if self._undoes(j, day, previous_day)), None):
            self._reverse(earlier, day, ratio)
            return
        episode = Episode(self._column, day, Kind.LARGE_MOVE, f"the price moved by {ratio - 1:+.1%}")
        jump = _Jump(episode, ratio, day)
        if factor := self._clues.earlier_split(day, ratio):
            self._rebase(jump, day, ratio, factor, Kind.MISSED_SPLIT)
        elif log_size(ratio) >= math.log(HELD_FACTOR) or self._clues.split_by_volume(day, ratio, day):
            self._hold(jump, previous_day)
        elif self._needs_confirming(day, ratio) and previous_day not in self._accepted:
            self._hold(jump, previous_day, until_next_price=True)
        elif is_large_jump(ratio):
            self._book_as_real(jump, day, ratio)
        else:
            jump.reported = False
        if jump.reported:
            self.episodes.append(episode)
        if episode.outcome != Outcome.REVERSED:
            self._recent.append(jump)

    def judge_split_record(self, day: int) -> None:
        """Give back a jump that was booked as real before its split was on record."""
        if day <= self._judged_until:
            return
        self._forget_old_jumps(day)
        for jump in self._recent:
            factor = self._clues.recorded_split(jump.episode.day, jump.ratio, day)
            if factor and jump.episode.outcome == Outcome.BOOKED:
                self._withdraw(jump, day)
                self._rebase(jump, day, 1 + self._sheet.booked[self._column, day], factor, Kind.MISSED_SPLIT)
                return

    def _needs_confirming(self, day: int, ratio: float) -> bool:
        """Out of a calm, shares crash far more often than they leap, so only the leap waits."""
        leap = ratio > 1 and is_large_jump(ratio)
        doubted = leap and not (self._clues.is_rebound(day) or self._clues.amid_turmoil(day, ratio))
        return self._owed == 1 and (doubted or bool(self._odd_days[day]))

    def _undoes(self, jump: _Jump, day: int, previous_day: int) -> bool:
        start = jump.episode.day
        remainder = log_size(jump.ratio * self._ratio(day, previous_day)) / log_size(jump.ratio)
        if not jump.reported:
            undone = start == previous_day and remainder <= SMALL_SPIKE_REMAINDER
            return undone and self._clues.stands_out(start, jump.ratio)
        if jump.unbooked == 1 and self._clues.amid_turmoil(start, jump.ratio):
            return False
        if start == previous_day:
            return remainder <= _NEXT_DAY_REMAINDER
        # Days apart, two real moves can match by chance, but the price between them rarely stays put.
        stayed_put = log_size(self._ratio(previous_day, start)) <= log_size(jump.ratio) / 3
        return stayed_put and remainder <= _LATER_REMAINDER

    def _reverse(self, jump: _Jump, day: int, ratio: float) -> None:
        self._recent.remove(jump)
        self._withdraw(jump, day)
        self._book(day, ratio * jump.unbooked, Status.GOOD)
        self._settle(jump, day, Kind.SPIKE if jump.unbooked == 1 else jump.episode.kind, Outcome.REVERSED)
        if not jump.reported:
            self.episodes.append(jump.episode)

    def _hold(self, jump: _Jump, last_good_day: int, *, until_next_price: bool = False) -> None:
        """Book nothing until the price comes back, a split is recorded, or HOLD_DAYS have passed."""
        start, ratio = jump.episode.day, jump.ratio
        unit = self._clues.unit_change(start, jump.ratio)
        if unit:
            jump.episode.kind = Kind.UNIT_ERROR
        elif self._clues.split_by_volume(start, jump.ratio, start):
            jump.episode.kind = Kind.MISSED_SPLIT
        for day in range(start, min(start + HOLD_DAYS + 1, self._sheet.length)):
            self._judged_until = day
            if self._sheet.priced[self._column, day]:
                ratio = self._ratio(day, last_good_day)
            if log_size(ratio) <= log_size(jump.ratio) / 3:
                self._book_remainder(day, ratio)
                self._settle(jump, day, Kind.UNIT_ERROR if unit else Kind.SPIKE, Outcome.REVERSED)
                return
            if factor := self._clues.recorded_split(start, jump.ratio, day):
                self._rebase(jump, day, ratio, factor, Kind.MISSED_SPLIT)
                return
            if until_next_price and day > start and self._sheet.priced[self._column, day]:
                self._confirm(jump, day, ratio)
                return
            if day < start + HOLD_DAYS:
                self._book(day, 1.0, Status.SUSPECT)
            else:
                self._settle_lasting(jump, day, ratio, unit)

    def _confirm(self, jump: _Jump, day: int, ratio: float) -> None:
        """Book a move that the next price bore out. That price may be a jump in need of judging itself."""
        step = self._ratio(day, jump.episode.day)
        jumps_again = is_large_jump(step) or self._clues.recorded_split(day, step, day)
        if jumps_again and is_notable(self._sheet.booked[self._column, day]) and day not in self._accepted:
            self._owed, self._judged_until = jump.ratio, day - 1
        else:
            self._book(day, ratio, Status.GOOD, usable=True)
        jump.booked_on = day
        self._settle(jump, day, Kind.LARGE_MOVE, Outcome.BOOKED)

    def _settle_lasting(self, jump: _Jump, day: int, ratio: float, unit: float | None) -> None:
        start = jump.episode.day
        # The first day's volume must fit too: in the week after a crash it falls to what a split's would be.
        split = jump.episode.kind == Kind.MISSED_SPLIT and self._clues.split_by_volume(start, jump.ratio, day)
        if factor := unit or split:
            self._rebase(jump, day, ratio, factor, jump.episode.kind)
        else:
            self._book_as_real(jump, day, ratio)

    def _book_as_real(self, jump: _Jump, day: int, ratio: float) -> None:
        self._book(day, ratio, Status.PAUSED, usable=True)
        jump.booked_on = day
        self._settle(jump, day, Kind.LARGE_MOVE, Outcome.BOOKED)

    def _rebase(self, jump: _Jump, day: int, ratio: float, factor: float, kind: Kind) -> None:
        self._book_remainder(day, ratio / factor, real=jump.episode.outcome != Outcome.BOOKED)
        jump.booked_on, jump.unbooked, jump.reported = day, factor, True
        self._settle(jump, day, kind, Outcome.REBASED)

    def _book_remainder(self, day: int, ratio: float, *, real: bool = True) -> None:
        """What is left once an error is taken out can itself be a crash."""
        crash = real and is_large_jump(ratio)
        self._book(day, ratio, Status.PAUSED if crash else Status.GOOD, usable=crash)

    def _book(self, day: int, ratio: float, status: Status, *, usable: bool = False) -> None:
        cell = self._column, day
        if self._owed != 1 and status != Status.SUSPECT:
            ratio, usable, self._owed = ratio * self._owed, True, 1.0
        self._sheet.booked[cell], self._sheet.usable[cell] = ratio - 1, usable
        has_price = self._sheet.priced[cell] or status == Status.SUSPECT
        self._sheet.status[cell] = status if has_price else Status.MISSING

    def _settle(self, jump: _Jump, day: int, kind: Kind, outcome: Outcome) -> None:
        jump.episode.kind, jump.episode.settled_on, jump.episode.outcome = kind, day, outcome

    def _withdraw(self, jump: _Jump, day: int) -> None:
        cell = self._column * self._sheet.length + jump.booked_on
        self._sheet.withdraw(np.array([cell]), np.array([day]))

    def _forget_old_jumps(self, day: int) -> None:
        self._recent = [jump for jump in self._recent if day - jump.booked_on <= MEMORY_DAYS]

    def _ratio(self, day: int, earlier_day: int) -> float:
        return float(self._clues.prices[day] / self._clues.prices[earlier_day])
