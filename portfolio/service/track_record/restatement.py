"""Noting a change to days that a track record already had."""

from typing import Any

import numpy as np
import pandas as pd
from sqlmodel import Session, col, select

from portfolio.service.running.outcomes import Restatement
from portfolio.signature import Signature
from portfolio.store.controls import log_action
from portfolio.store.tables import PortfolioState, TrackDay, now

# Returns that are worked out again from the same prices differ by far less.
SAME_RETURN = 1e-9


def note_restatement(session: Session, state: PortfolioState, days: pd.DataFrame) -> None:
    """Compare `days`, about to be written, with the stored ones."""
    first_day = days["day"].iloc[0]
    if state.tracked_on is None or first_day > state.tracked_on:
        return
    query = select(col(TrackDay.day), col(TrackDay.daily_return), col(TrackDay.value))
    stored = session.exec(query.where(TrackDay.portfolio == state.name, TrackDay.day >= first_day)).all()
    both = days.merge(pd.DataFrame(stored, columns=["day", "old_return", "old_value"]), on="day")
    changed = both["day"][np.abs(both["daily_return"] - both["old_return"]) > SAME_RETURN]
    if len(changed):
        last = both.iloc[-1]
        found = Restatement(
            changed.iloc[0], last["day"], len(changed), float(last["old_value"]), float(last["value"])
        )
        dates: dict[str, Any] = {"first_day": str(found.first_day), "last_day": str(found.last_day)}
        state.restatement = vars(found) | dates | {"at": now().timestamp()}
        by = Signature("scheduler", "A price, a ruling or an import changed.")
        log_action(session, "restate", state.name, str(found), by)
