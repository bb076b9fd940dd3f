"""Emptying the outbox. No transaction is open while a receiver is spoken to."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC

from sqlmodel import select

from portfolio.errors import InputError, RebalancerError, StorageError
from portfolio.service.notifying.courier import Courier
from portfolio.service.notifying.messages import as_plain_text
from portfolio.service.running.outcomes import FAILURES, RunReport
from portfolio.service.workspace import Workspace
from portfolio.settings.configuration import Config, load_config
from portfolio.settings.notifications import Receiver
from portfolio.store import outbox
from portfolio.store.tables import Notification, PortfolioState
from portfolio.validation import suggest

logger = logging.getLogger(__name__)
_PASS_SECONDS, _BETWEEN_PASSES, _STOP_SECONDS = 60.0, 10.0, 5.0


@dataclass(frozen=True)
class Sent:
    """How many messages reached a receiver, and why the next did not."""

    receiver: str
    delivered: int
    error: str | None


def deliver(
    workspace: Workspace, *, at_once: bool = False, stop: threading.Event | None = None
) -> list[Sent]:
    """What is due, to all receivers side by side. A receiver's first failure ends its turn.

    at_once: also what would wait for its next try. Only a failure of the database is raised.
    """
    names = list(workspace.config.notifications)
    if not names:
        return []
    with workspace.database.read() as session:
        ours = select(PortfolioState.name).where(PortfolioState.config_path == str(workspace.config_path))
        sender = _Sender(workspace, {*workspace.config.portfolios, *session.exec(ours)}, at_once, stop)
    with ThreadPoolExecutor(len(names)) as pool:
        return list(pool.map(sender.send_to, names))


def deliver_after(workspace: Workspace, reports: Sequence[RunReport] = ()) -> None:
    """After work that is done whatever happens here. Without the database, its failures are sent directly."""
    try:
        results = deliver(workspace)
    except StorageError:
        results = list(_send_unstored(workspace.config, reports))
    for each in (each for each in results if each.error):
        logger.warning("A notification did not reach %s. %s", each.receiver, each.error)


@contextmanager
def delivering(workspace: Workspace) -> Iterator[None]:
    """In the background, for a server. The configuration is read again whenever something waits."""
    stop = threading.Event()

    def keep_delivering() -> None:
        while not stop.is_set():
            # The job and the exporter report a faulty configuration and a database that is down.
            with suppress(RebalancerError):
                with workspace.database.read() as session:
                    is_needed = outbox.any_due(session)
                if is_needed:
                    config = _with_known_addresses(load_config(workspace.config_path))
                    deliver(replace(workspace, config=config), stop=stop)
            stop.wait(_BETWEEN_PASSES)

    thread = threading.Thread(target=keep_delivering, name="notifications", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_STOP_SECONDS)


def _with_known_addresses(config: Config) -> Config:
    """A server that was not given an address must not use up the tries of another that was."""
    known = {}
    for name, receiver in config.notifications.items():
        with suppress(InputError):
            receiver.address()
            known[name] = receiver
    return config.model_copy(update={"notifications": known})


def send_test(config: Config, name: str | None = None) -> list[Sent]:
    """Past the outbox, to one receiver or to all."""
    if not config.notifications:
        raise InputError("The configuration has no receiver. Add a [notifications.NAME] table.")
    if name is not None and name not in config.notifications:
        raise InputError(f"The configuration has no such receiver. {suggest(name, config.notifications)}")
    results = []
    for own, receiver in config.notifications.items():
        if name in (None, own):
            body = f"The receiver {own} works. It is told of: {', '.join(receiver.events)}."
            with Courier() as courier:
                error = _send(courier, receiver, "A test from Rebalancer", body)
            results.append(Sent(own, int(error is None), error))
    return results


@dataclass(frozen=True)
class _Sender:
    workspace: Workspace
    portfolios: set[str]
    at_once: bool
    stop: threading.Event | None

    def send_to(self, name: str) -> Sent:
        receiver, delivered, error = self.workspace.config.notifications[name], 0, None
        deadline = time.monotonic() + _PASS_SECONDS
        with Courier() as courier:
            while error is None and time.monotonic() < deadline and (message := self._claim(name)):
                written = f"{message.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
                body = f"{message.body}\n\nNotification {message.id}, of {written}."
                error = _send(courier, receiver, message.title, body, message.event != "targets")
                with self.workspace.database.write(outbox.LOCK) as session:
                    outbox.settle(session, message.id, error)
                delivered += error is None
        return Sent(name, delivered, error)

    def _claim(self, name: str) -> Notification | None:
        database = self.workspace.database
        # On SQLite even an idle writer waits for the job.
        with database.read() as session:
            is_due = outbox.next_due(session, name, self.portfolios, at_once=self.at_once) is not None
        if not is_due or (self.stop is not None and self.stop.is_set()):
            return None
        with database.write(outbox.LOCK) as session:
            if message := outbox.next_due(session, name, self.portfolios, at_once=self.at_once):
                outbox.claim(message)
            return message


def _send(
    courier: Courier, receiver: Receiver, title: str, body: str, is_bad_news: bool = False
) -> str | None:
    try:
        return courier.send(receiver.address(), title, body, is_bad_news=is_bad_news)
    except InputError as error:
        return str(error)


def _send_unstored(config: Config, reports: Sequence[RunReport]) -> Iterator[Sent]:
    failed = [report for report in reports if report.outcome in FAILURES]
    for name, receiver in config.notifications.items():
        if own := [report for report in failed if receiver.wants("failure", report.portfolio)]:
            body = as_plain_text(f"{report.portfolio}: {report.message}" for report in own)
            with Courier() as courier:
                error = _send(
                    courier, receiver, "The run failed, and the database cannot be used", body, True
                )
            yield Sent(name, int(error is None), error)
