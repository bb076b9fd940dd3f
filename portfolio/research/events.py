"""What a backtest left out, sold without a price, or had to wait for, as tables and sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from portfolio.decision import Decision
from portfolio.decision.doubts import Doubt
from portfolio.research.walk import Walk


def exclusions(decisions: Sequence[Decision]) -> pd.DataFrame:
    """One row for each ticker and kind of reason, with the first and last decision that it applied to."""
    rows = (
        (ticker, reason.partition(":")[0], decision.as_of)
        for decision in decisions
        for ticker, reason in decision.excluded.items()
    )
    return _spans(_dated(rows, ["ticker", "reason", "date"]), ["ticker", "reason"])


def exits(decisions: Sequence[Decision]) -> pd.DataFrame:
    """Positions that left at their last good price."""
    rows = (
        (decision.as_of, ticker, decision.current[decision.market.history.tickers.index(ticker)], reason)
        for decision in decisions
        for ticker, reason in decision.exits.items()
    )
    return _dated(rows, ["date", "ticker", "weight", "reason"])


def doubts(by_decision: Iterable[tuple[Decision, list[Doubt]]]) -> pd.DataFrame:
    """`date` is the decision's, and `day` that of the evidence."""
    rows = (
        (decision.as_of, doubt.ticker or "", doubt.day, doubt.cause.value, doubt.detail)
        for decision, own in by_decision
        for doubt in own
    )
    return _dated(rows, ["date", "ticker", "day", "cause", "detail"]).astype({"day": "datetime64[s]"})


def waits(walk: Walk) -> pd.DataFrame:
    days = walk.market.history.days
    return _dated(((days[wait.day], str(wait.error)) for wait in walk.waits), ["date", "cause"])


def notes(decisions: Sequence[Decision]) -> pd.DataFrame:
    """One row for each kind of note, in its latest words. Notes that differ only in figures are one kind."""
    rows = (
        (re.sub(r"\d[\d.,e+-]*", "", note), note, decision.as_of)
        for decision in decisions
        for note in decision.notes
    )
    table = _dated(rows, ["kind", "note", "date"])
    return _spans(table.assign(note=table.groupby("kind")["note"].transform("last")), ["note"])


def findings(walk: Walk) -> pd.DataFrame:
    """The faults and large moves that the screen found, up to the backtest's last day."""
    history = walk.market.history
    last_day = history.days[walk.end].date()
    rows = (
        (finding.day, finding.ticker, finding.kind.value, finding.outcome.value, finding.detail)
        for finding in history.findings
        if finding.day <= last_day
    )
    return _dated(rows, ["date", "ticker", "kind", "outcome", "detail"])


def fallbacks(decisions: Sequence[Decision]) -> dict[str, int]:
    return dict(Counter(code for decision in decisions for code in decision.allocation.fallbacks))


def setbacks(walk: Walk, doubts: Sequence[str] = ()) -> list[str]:
    """Where the result is not of the strategy as it was set, the gravest first."""
    days, waits = walk.market.history.days, walk.waits
    sentences = [f"The portfolio lost all its value on {days[walk.end]:%Y-%m-%d}."] if walk.ruined else []
    sentences += doubts
    if waits:
        sentences.append(
            f"A due rebalance failed on {len(waits)} {'day' if len(waits) == 1 else 'days'}, and the "
            f"portfolio stayed as it was. First on {days[waits[0].day]:%Y-%m-%d}: {waits[0].error}"
        )
    for code, count in fallbacks(walk.decisions).items():
        sentences.append(f"{count} of {len(walk.decisions)} decisions used the fallback {code}.")
    return sentences


def _dated(rows: Iterable[tuple[object, ...]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=columns).astype({"date": "datetime64[s]"})


def _spans(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return table.groupby(keys)["date"].agg(first="min", last="max", decisions="size").reset_index()
