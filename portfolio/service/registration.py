"""Keeping the database's list of portfolios in step with the configuration."""

from datetime import date
from pathlib import Path
from typing import Any

from sqlmodel import Session, col, select

from portfolio.errors import InputError
from portfolio.settings.configuration import Config, load_config
from portfolio.store.database import Database
from portfolio.store.portfolios import checkpoint_before, portfolio_lock, stored_portfolio
from portfolio.store.tables import Freeze, PortfolioState


def register(session: Session, config: Config, config_path: Path, name: str) -> PortfolioState:
    """The portfolio's row, with today's settings. The caller holds the portfolio's lock."""
    refuse_taken_names(session, config, config_path)
    settings, source = config.portfolio(name), config.prices.source.name
    current: dict[str, Any] = {
        "config_path": str(config_path),
        "active": True,
        "source": source,
        "price_set": price_set_of(session, config),
        "calendar": settings.calendar,
        "run_delay_minutes": config.run_delay_minutes,
        "settings": settings.model_dump(mode="json", exclude={"tickers"})
        | {"objective": settings.objective.name},
    }
    state = session.get(PortfolioState, name)
    if state is None:
        _retire(session, config, config_path)
        state = PortfolioState(name=name, **current)
        session.add(state)
    elif state.simulated != config.prices.feed.source.simulated:
        raise InputError(
            f"The stored portfolio '{name}' has {state.source} prices, and a track record never mixes "
            f"simulated prices with real ones. Give the {source} portfolio another name."
        )
    if state.price_set != current["price_set"]:
        state.final_until = state.tracked_on
    if state.calendar != settings.calendar:
        # Where two calendars meet, a move could count twice or not at all, so they meet at a trade.
        checkpoint = checkpoint_before(session, name, date.max)
        state.tracked_on = None if checkpoint is None else checkpoint.day
    state.sqlmodel_update(current)
    session.flush()
    return state


def price_set_of(session: Session | None, config: Config) -> str:
    """The name under which this configuration's prices and rulings are stored.

    Two configurations' files may differ for one ticker, so only a shared source has one set.
    Any other is found through its portfolios, and so follows a configuration or a file that is moved.
    """
    source = config.prices.source.name
    if config.prices.feed.source.shared:
        return source
    ours = (col(PortfolioState.name).in_(list(config.portfolios)), PortfolioState.source == source)
    oldest_first = select(PortfolioState.price_set).where(*ours).order_by(col(PortfolioState.created_at))
    stored = None if session is None else session.exec(oldest_first.limit(1)).first()
    return stored or f"{source} of {next(iter(config.portfolios))}"


def refuse_taken_names(session: Session, config: Config, config_path: Path) -> None:
    """Two portfolios under one name would replace each other's targets."""
    elsewhere = select(PortfolioState.name, PortfolioState.config_path).where(
        col(PortfolioState.name).in_(list(config.portfolios)), PortfolioState.config_path != str(config_path)
    )
    for name, path in session.exec(elsewhere):
        try:
            other = load_config(Path(path))
            theirs = other.prices, other.portfolio(name)
        except InputError:  # The file has moved, or has given up the name.
            continue
        if theirs != (config.prices, config.portfolio(name)) and not config_path.samefile(path):
            raise InputError(
                f"In this database '{name}' is the portfolio of {path}. Give one of the two another name, "
                "or give this configuration a database of its own with `sqlite`."
            )


def note_manual_deployment(database: Database, name: str, deployment_id: str) -> None:
    """The dashboard links to this deployment's form."""
    with database.write(portfolio_lock(name)) as session:
        stored_portfolio(session, name).manual_deployment_id = deployment_id


def register_all(database: Database, config: Config, config_path: Path) -> None:
    """So that a portfolio whose first run never comes is reported as overdue."""
    for name in config.portfolios:
        with database.write(portfolio_lock(name)) as session:
            register(session, config, config_path, name)
    retire_removed(database, config, config_path)


def retire_removed(database: Database, config: Config, config_path: Path) -> None:
    """A portfolio taken out of its configuration keeps its history, but has no targets and no alerts."""
    with database.write("registry") as session:
        _retire(session, config, config_path)


def _retire(session: Session, config: Config, config_path: Path) -> None:
    """A name that comes as another goes may be its new name, so it takes over the freezes."""
    name, names = col(PortfolioState.name), list(config.portfolios)
    ours = PortfolioState.config_path == str(config_path)
    for state in session.exec(
        select(PortfolioState).where(ours, PortfolioState.active, name.not_in(names))
    ).all():
        state.active = False
        newcomers = set(names) - set(session.exec(select(name)))
        for freeze in session.exec(select(Freeze).where(Freeze.portfolio == state.name)).all():
            for heir in sorted(newcomers):
                if session.get(Freeze, (heir, freeze.ticker)) is None:
                    reason = f"{freeze.reason} (kept from '{state.name}')"
                    session.add(Freeze.model_validate(freeze, update={"portfolio": heir, "reason": reason}))
