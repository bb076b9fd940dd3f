"""Each portfolio at a glance."""

from typing import Any

from sqlmodel import Session

from portfolio.store import decisions
from portfolio.store.controls import describe_freeze, freezes_on
from portfolio.store.portfolios import latest_run, track_record
from portfolio.store.tables import RISK_WINDOWS, PortfolioState


def portfolio_status(session: Session, state: PortfolioState) -> dict[str, Any]:
    name = state.name
    targets = decisions.latest_decision(session, name)
    proposal = decisions.latest_decision(session, name, (decisions.PROPOSED,))
    run = latest_run(session, name)
    day = next(iter(track_record(session, name, last=1)), None)
    return {
        "portfolio": name,
        "active": state.active,
        "simulated": state.source == "simulated",
        "mandate": state.settings["mandate"],
        "as_of": targets and targets.as_of,
        "forecast_risk": targets and targets.forecast_risk,
        "turnover": targets and targets.turnover,
        "tracked_on": state.tracked_on,
        "positions": len(state.weights),
        "value": day and day.value,
        "drawdown": day and day.drawdown,
        "drift": day and day.drift,
        "realized_risk": {str(days): day and getattr(day, f"risk_{days}") for days in RISK_WINDOWS},
        "suspect_tickers": state.suspect_tickers,
        "proposal": proposal and proposal.model_dump(include={"id", "as_of", "expires_after", "breaches"}),
        "freezes": [describe_freeze(freeze) for freeze in freezes_on(session, name)],
        "last_run": run and run.model_dump(include={"kind", "as_of", "outcome", "message", "finished_at"}),
    }
