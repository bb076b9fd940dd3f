"""The decision that a manual rebalance would make, even on a past day or under other settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from sqlmodel import Session

from portfolio.errors import InputError
from portfolio.market.renames import Names
from portfolio.reasons import SMALLEST_TRADE
from portfolio.registry import user_code_in
from portfolio.service.deciding.recording import ManualRequest, propose, record_decision
from portfolio.service.loading import load_portfolio
from portfolio.service.portfolio import Portfolio, explaining_waits, needs_of
from portfolio.service.prices.fetching import download
from portfolio.service.prices.markets import MarketLoader
from portfolio.service.reading.explanation import Explanation, explanation_of
from portfolio.service.workspace import Workspace
from portfolio.settings.configuration import PortfolioConfig
from portfolio.settings.strategy import Strategy
from portfolio.store import decisions

# The others say how a portfolio is run, and would change nothing that a preview shows.
CHANGEABLE_KEYS = frozenset({*Strategy.model_fields, "tickers", "guards"})


@dataclass(frozen=True)
class TargetChange:
    ticker: str
    present: float
    previewed: float


@dataclass(frozen=True)
class Difference:
    """From the targets of decision `decision_id`, whose own forecast was `forecast_risk`.

    moved: half the sum of the changes' sizes. targets: those that change, the largest change first.
    """

    decision_id: int
    as_of: date
    forecast_risk: float | None
    moved: float
    targets: list[TargetChange]


class Preview(Explanation):
    """`changes` has each key that was tried, as configured and as tried. No targets, no `difference`."""

    changes: dict[str, tuple[Any, Any]]
    difference: Difference | None


def preview(
    workspace: Workspace,
    name: str,
    as_of: date | None = None,
    manual: ManualRequest | None = None,
    *,
    changes: Mapping[str, Any] | None = None,
    code_folders: Sequence[Path] | None = None,
) -> Preview:
    """Nothing is stored. `changes` replace the portfolio's keys, and None or "" removes one.

    They may name a file or code only with `code_folders`, which a request from elsewhere must never get.
    """
    configured, markets = workspace.portfolio(name, as_of), MarketLoader()
    portfolio = _changed(configured, changes, code_folders) if changes else configured
    with workspace.database.read() as session:
        selection = needs_of(session, portfolio).prices
    downloaded = download(workspace.database, workspace.config.prices.feed, selection)
    with explaining_waits(portfolio), workspace.database.rehearsal() as rehearsal:
        downloaded.store(rehearsal, markets.bars)
        with replace(workspace, database=rehearsal).locked(name) as (session, _):
            loaded = load_portfolio(session, markets, portfolio, downloaded.outages)
            ledger = loaded.post(loaded.today).ledger
            record = record_decision(session, loaded, propose(session, loaded, ledger), "manual", manual)
            explained = explanation_of(session, record)
            names = loaded.market.history.names
            difference = _difference(session, portfolio, explained.weights, names)
    before, after = (
        each.settings.model_dump(mode="json", include=set(changes or ())) for each in (configured, portfolio)
    )
    return Preview(
        **dict(explained) | {"id": None, "status": "dry run", "expires_after": None},
        changes={key: (before[key], after[key]) for key in changes or ()},
        difference=difference,
    )


def _changed(
    portfolio: Portfolio, changes: Mapping[str, Any], code_folders: Sequence[Path] | None
) -> Portfolio:
    for key in changes:
        if key in PortfolioConfig.model_fields and key not in CHANGEABLE_KEYS:
            raise InputError(f"{key} cannot be tried in a dry run: it is about how the portfolio is run.")
    settings = portfolio.settings.with_changes(changes, code_folders)
    for key in changes if code_folders is None else ():
        value = getattr(settings, key)
        if any(user_code_in(value)) or any(_paths_in(value)):
            raise InputError(
                f"{key} names a file or code, which only the configuration file and the command line may do."
            )
    return replace(portfolio, config=portfolio.config.with_portfolio(portfolio.name, settings))


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | Mapping):
        yield from _paths_in(list(dict(value).values()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _paths_in(each)


def _difference(
    session: Session, portfolio: Portfolio, weights: Mapping[str, float], names: Names
) -> Difference | None:
    record = decisions.latest_decision(session, portfolio.name, up_to=portfolio.day)
    if record is None:
        return None
    present = names.amounts(decisions.targets(session, record.id), record.as_of)
    pairs = (
        TargetChange(each, present.get(each, 0.0), weights.get(each, 0.0)) for each in {*present, *weights}
    )
    sized = sorted(
        ((abs(each.previewed - each.present), each) for each in pairs),
        key=lambda pair: (-pair[0], pair[1].ticker),
    )
    targets = [each for size, each in sized if size > SMALLEST_TRADE]
    return Difference(
        record.id, record.as_of, record.forecast_risk, sum(size for size, _ in sized) / 2, targets
    )
