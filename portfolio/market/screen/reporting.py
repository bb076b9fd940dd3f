"""The screen's episodes and the operator's rulings, as the findings that people read."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pandas as pd

from portfolio.files.quotes import Quotes
from portfolio.market.findings import OUTCOME_OF_ACTION, Episode, Finding, Kind, Outcome, Verdict
from portfolio.market.history import Event, History
from portfolio.market.screen.runs import find_stale_runs, non_positive_episodes, stale_episodes
from portfolio.market.screen.verdicts import Rulings
from portfolio.market.screen.worksheet import open_worksheet
from portfolio.units import Mask


def list_findings(
    ruled: Quotes,
    rulings: Rulings,
    jumps: list[Episode],
    events: list[Event],
    closed: Mask | None,
    screen_unruled: Callable[[], History],
) -> list[Finding]:
    # Opened afresh, so that a history whose findings nobody reads does not keep a worksheet in memory.
    sheet = open_worksheet(np.ascontiguousarray(ruled.adjusted.to_numpy(float).T))
    episodes = [
        *jumps,
        *stale_episodes(sheet, find_stale_runs(sheet, ruled, closed)),
        *non_positive_episodes(sheet),
    ]
    days, tickers = pd.DatetimeIndex(ruled.adjusted.index).date, ruled.adjusted.columns
    findings = [
        Finding(
            tickers[episode.column],
            days[episode.day],
            episode.kind,
            episode.detail,
            None if episode.settled_on is None else days[episode.settled_on],
            episode.outcome,
        )
        for episode in episodes
        if (episode.column, episode.day) not in rulings
    ]
    findings += [
        Finding(tickers[column], days[row], Kind.CORPORATE_ACTION, str(action), days[row], Outcome.APPLIED)
        for row, column, _, action, _ in events
    ]
    return sorted(
        findings + _ruled_findings(screen_unruled, list(rulings.values())), key=attrgetter("day", "ticker")
    )


def _ruled_findings(screen_unruled: Callable[[], History], verdicts: list[Verdict]) -> list[Finding]:
    """What the screen would have said without the operator, closed with the operator's ruling."""
    if not verdicts:
        return []
    unruled = {(f.ticker, f.day): f for f in screen_unruled().findings}
    findings = []
    for verdict in verdicts:
        manual = Finding(verdict.ticker, verdict.day, Kind.MANUAL, "passed by the screen", None, Outcome.OPEN)
        finding = unruled.get((verdict.ticker, verdict.day), manual)
        findings.append(replace(finding, settled_on=verdict.day, outcome=OUTCOME_OF_ACTION[verdict.action]))
    return findings
