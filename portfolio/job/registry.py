"""Keeping the database's list of portfolios in step with the configuration."""

from pathlib import Path
from typing import Any

from sqlmodel import Session, col, update

from portfolio.config import Config
from portfolio.errors import InputError
from portfolio.store.database import Database
from portfolio.store.portfolios import portfolio_lock
from portfolio.store.tables import PortfolioState


def register(session: Session, config: Config, config_path: Path, name: str) -> PortfolioState:
    """The portfolio's row, with today's settings. The caller holds the portfolio's lock."""
    settings, source = config.portfolio(name), config.prices.source
    current: dict[str, Any] = {
        "config_path": str(config_path),
        "active": True,
        "source": source,
        "calendar": settings.calendar,
        "run_delay_minutes": config.run_delay_minutes,
        "settings": settings.model_dump(mode="json", exclude={"tickers"}),
    }
    state = session.get(PortfolioState, name)
    if state is None:
        state = PortfolioState(name=name, **current)
        session.add(state)
    elif (state.source == "simulated") != (source == "simulated"):
        raise InputError(
            f"The stored portfolio '{name}' has {state.source} prices, and a track record never mixes "
            f"simulated prices with real ones. Give the {source} portfolio another name."
        )
    state.sqlmodel_update(current)
    session.flush()
    return state


def register_all(database: Database, config: Config, config_path: Path) -> None:
    """So that a portfolio whose first run never comes is reported as overdue."""
    for name in config.portfolios:
        with database.write(portfolio_lock(name)) as session:
            register(session, config, config_path, name)
    retire_removed(database, config, config_path)


def retire_removed(database: Database, config: Config, config_path: Path) -> None:
    """A portfolio taken out of its configuration keeps its history, and stops raising alerts."""
    removed = (
        col(PortfolioState.config_path) == str(config_path),
        col(PortfolioState.name).not_in(list(config.portfolios)),
    )
    with database.write("registry") as session:
        session.exec(update(PortfolioState).where(*removed).values(active=False))
