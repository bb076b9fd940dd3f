"""What each event's message says. It is put into the outbox in the caller's transaction."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from sqlmodel import Session

from portfolio.service.reading.explanation import Explanation, explanation_of
from portfolio.service.running.outcomes import FAILURES, RunReport
from portfolio.settings.notifications import Event
from portfolio.store import outbox
from portfolio.store.tables import DecisionRecord, Notification
from portfolio.wording import first_few

if TYPE_CHECKING:
    from portfolio.settings.configuration import Config

_MOST_TRADES, _MOST_ACCOUNTS, _LONGEST_LINE = 50, 20, 1000
# Chat services would call everyone to a reason or a ticker that is spelt like a mention.
_MENTION = re.compile(r"@(?=everyone|here|channel|all\b|room\b)|<(?=[@!])")


def tell_of_decision(session: Session, config: "Config", record: DecisionRecord) -> None:
    """Of new targets if it is published, and of a proposal if not."""
    name = record.portfolio
    event: Event = "proposal" if record.published_at is None else "targets"
    if not _receivers(config, event, name):
        return
    if event == "targets":
        title = f"{name}: new targets, to be traded at the close of {record.effective_on}"
    else:
        title = f"{name}: decision {record.id} awaits approval until {record.expires_after}"
    lines = _decision_lines(explanation_of(session, record), is_proposal=event == "proposal")
    _queue(session, config, event, name, f"{event} {record.id}", title, lines)


def tell_of_run(session: Session, config: "Config", report: RunReport) -> None:
    """A failure that is repeated for the same day is told once."""
    if report.outcome in FAILURES:
        key = f"failure {report.as_of} {hashlib.sha256(report.message.encode()).hexdigest()[:16]}"
        title = f"{report.portfolio}: the run{f' for {report.as_of}' if report.as_of else ''} did not succeed"
        _queue(session, config, "failure", report.portfolio, key, title, report.message.splitlines())


def tell_of_accounts(session: Session, config: "Config", portfolio: str, problems: Mapping[str, str]) -> None:
    """`problems` are by account, for those that have just ceased to reconcile."""
    if not problems:
        return
    names = list(problems)
    title = f"{portfolio}: {first_few(names, 3)} {'does' if len(names) == 1 else 'do'} not reconcile"
    lines = [
        line
        for name in names[:_MOST_ACCOUNTS]
        for line in (f"Account {name}", *problems[name].splitlines(), "")
    ]
    if rest := names[_MOST_ACCOUNTS:]:
        lines.append(f"Likewise {first_few(rest, _MOST_ACCOUNTS)}.")
    lines.append("There are no orders until that is mended.")
    _queue(session, config, "account", portfolio, None, title, lines)


def as_plain_text(lines: Iterable[str]) -> str:
    """Users' text cannot start a line of its own, nor call anyone."""
    printable = (
        "".join(each if each.isprintable() else " " for each in line[:_LONGEST_LINE]) for line in lines
    )
    return _MENTION.sub("\\g<0>\N{ZERO WIDTH SPACE}", "\n".join(printable)).strip()


def _decision_lines(decision: Explanation, *, is_proposal: bool) -> Iterator[str]:
    if is_proposal:
        yield "This is a proposal: nothing is to be traded until it is approved."
    if decision.simulated:
        yield "These prices are simulated."
    yield f"Decision {decision.id} of {decision.as_of}, by {decision.actor}. {decision.reason}"
    yield from decision.standing()
    risk = (
        "No risk forecast"
        if decision.forecast_risk is None
        else f"Forecast risk {decision.forecast_risk:.2%} a year"
    )
    yield f"{risk}; {'bought from cash' if decision.first_purchase else f'turnover {decision.turnover:.2%}'}."
    yield from (*(doubt.detail for doubt in decision.doubts), *decision.breaches, *decision.notes, "")
    trades = decision.largest_trades
    if len(trades) > _MOST_TRADES:
        yield f"The {_MOST_TRADES} largest of {len(trades)} trades, as shares of the portfolio:"
    else:
        yield "Trades, as shares of the portfolio:" if trades else "There is nothing to trade."
    for trade in trades[:_MOST_TRADES]:
        side = "Buy" if trade.target > trade.drifted else "Sell"
        yield f"{side} {trade.ticker}: {trade.drifted:z.2%} to {trade.target:z.2%} ({trade.cause})"


def _receivers(config: "Config", event: Event, portfolio: str) -> list[str]:
    return [name for name, receiver in config.notifications.items() if receiver.wants(event, portfolio)]


def _queue(
    session: Session,
    config: "Config",
    event: Event,
    portfolio: str,
    key: str | None,
    title: str,
    lines: Iterable[str],
) -> None:
    text: dict[str, Any] = {"title": as_plain_text([title]), "body": as_plain_text(lines)}
    for receiver in _receivers(config, event, portfolio):
        outbox.add(
            session, Notification(portfolio=portfolio, receiver=receiver, event=event, key=key, **text)
        )
