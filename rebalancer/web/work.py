"""Work that is done in the background: actions, from their rehearsal to their end, and slow reads.

It is kept in memory. After a restart an action is unknown, and so can never be carried out twice.
"""

import logging
import math
import secrets
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from cachetools import TTLCache
from fastapi import HTTPException

from portfolio.errors import BlockedError, RebalancerError, StorageError
from portfolio.memory import explaining_memory
from portfolio.service.access.users import User
from portfolio.signature import Signature, sign
from rebalancer.web.declarations import Action
from rebalancer.web.site import Site

logger = logging.getLogger(__name__)

UNEXPECTED = "Something unexpected went wrong. The console's log has the details."
_THREADS = 2
_MOST_UNFINISHED = 4
_KEPT_ACTIONS, _ACTION_SECONDS = 200, 3600
_KEPT_READS, _READ_SECONDS = 100, 600
# A hundredth of a basis point in a weight: far above a solver's noise, and far below a trade.
_SAME = 1e-6


class State(StrEnum):
    PREVIEWING = "previewing"
    READY = "ready"
    RUNNING = "running"
    DONE = "done"
    REFUSED = "refused"


@dataclass
class Submission:
    """One user's action. `result` is the effect that was shown, and in the end what was done."""

    action: Action
    user: str
    by: Signature
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    state: State = State.PREVIEWING
    step: str = "Waiting for other work to end"
    started: float = field(default_factory=time.monotonic)
    result: Any = None
    error: RebalancerError | None = None
    future: Future[None] = field(default_factory=Future)

    @property
    def is_busy(self) -> bool:
        return self.state in (State.PREVIEWING, State.RUNNING)

    def after_waiting(self, seconds: float) -> "Submission":
        """A copy, which does not change while it is being shown."""
        wait([self.future], seconds)
        return replace(self)


class Work:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._lock = threading.Lock()
        self._quick, self._slow, self._reading = (ThreadPoolExecutor(_THREADS) for _ in range(3))
        self._submissions = TTLCache[str, Submission](_KEPT_ACTIONS, _ACTION_SECONDS)
        self._reads = TTLCache[Hashable, tuple[Future[Any], float]](_KEPT_READS, _READ_SECONDS)

    def submit(self, action: Action, user: User) -> Submission:
        submission = Submission(action, user.name, sign(getattr(action, "reason", ""), user.name))
        with self._lock:
            own = (each for each in self._submissions.values() if each.user == user.name)
            if action.slow and sum(each.is_busy for each in own) >= _MOST_UNFINISHED:
                raise HTTPException(
                    429, f"You have {_MOST_UNFINISHED} actions under way. Wait for one to end."
                )
            self._start(submission)
        return submission

    def find(self, kind: type[Action], submission_id: str, user: User) -> Submission:
        with self._lock:
            submission = self._submissions.get(submission_id)
        if submission is None or submission.user != user.name or type(submission.action) is not kind:
            raise HTTPException(
                404,
                "You have no such action. One is forgotten after an hour, and when the console restarts. "
                "The audit trail and the decisions show what was carried out.",
            )
        return submission

    def confirm(self, submission: Submission) -> None:
        """Only the first call does anything."""
        with self._lock:
            if submission.state == State.PREVIEWING:
                raise BlockedError("Its effect has not been worked out yet. Look at that first.")
            if submission.state == State.READY:
                submission.state, submission.started = State.RUNNING, time.monotonic()
                self._start(submission)

    def read(self, key: Hashable, compute: Callable[[], Any]) -> tuple[Future[Any], float]:
        """Its result and when it was started. All who ask before anything changes share them."""
        key = key, self._site.version()
        with self._lock:
            known = self._reads.get(key)
            if known is None or (known[0].done() and isinstance(known[0].exception(), StorageError)):
                if sum(not future.done() for future, _ in self._reads.values()) >= _KEPT_READS // 4:
                    raise HTTPException(429, "Too many pages are being worked out. Try again in a moment.")
                known = self._reads[key] = self._reading.submit(compute), time.monotonic()
            return known

    def close(self) -> None:
        """What has begun is finished."""
        for threads in (self._quick, self._slow, self._reading):
            threads.shutdown(cancel_futures=True)

    def _start(self, submission: Submission) -> None:
        submission.step = Submission.step
        self._submissions[submission.id] = submission
        submission.future = (self._slow if submission.action.slow else self._quick).submit(
            self._run, submission
        )

    def _run(self, submission: Submission) -> None:
        for_real = submission.state == State.RUNNING
        try:
            with explaining_memory():
                submission.result = self._perform(submission, for_real)
        except Exception as error:
            if not isinstance(error, RebalancerError):
                logger.error("Unexpected failure of %s", submission.action.name, exc_info=error)
            submission.error = error if isinstance(error, RebalancerError) else RebalancerError(UNEXPECTED)
            submission.result, submission.state = None, State.REFUSED
        else:
            submission.state = State.DONE if for_real or not submission.action.changes else State.READY

    def _perform(self, submission: Submission, for_real: bool) -> Any:
        action, by = submission.action, submission.by
        submission.step = "Reading the settings and the prices"
        subject = action.prepare(self._site, by)
        if not action.changes:
            submission.step = "Working it out"
            return action.perform(subject, by)
        submission.step = "Carrying it out" if for_real else "Working out the effect"
        with self._site.database.rehearsal(keep=for_real) as database:
            result = action.perform(replace(subject, database=database), by)
            if for_real and not _alike(action.essence(result), action.essence(submission.result)):
                raise BlockedError(
                    "Something has changed since the effect was shown, and it would now be another. "
                    "Start again to see it."
                )
        return result if for_real else action.before_confirming(result)


def _alike(one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, abs_tol=_SAME)
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_alike(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_alike, one, other))
    return bool(one == other)
