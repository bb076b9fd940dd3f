"""Replaying a stored decision from what it saw: the database, and any code of the user's own."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from importlib.metadata import version
from pathlib import Path

import numpy as np
from sqlmodel import Session

from portfolio.decision import Decision, decide
from portfolio.decision.explaining import reasons_for
from portfolio.decision.rules import FORECAST_CHANGED, changes_since, has_todays_forecast
from portfolio.errors import Advice, BlockedError, InputError, RebalancerError, Remedy, StorageError
from portfolio.market.eligibility import Outages
from portfolio.market.references import References
from portfolio.registry import user_code_in
from portfolio.service.database import database_of
from portfolio.service.deciding.reasoning import as_earlier, as_row
from portfolio.service.prices.markets import MarketLoader, PriceSelection
from portfolio.service.reading.decisions import find_decision
from portfolio.service.reading.explanation import Explanation, explanation_of
from portfolio.settings.configuration import load_config
from portfolio.settings.strategy import Strategy
from portfolio.settings.toml_file import find_config
from portfolio.store import decisions
from portfolio.store.tables import DecisionRecord

# A hundredth of a basis point: above what another processor's rounding causes, below what anyone trades.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Replay:
    decision_id: int
    as_of: date
    stored_version: str
    replayed_version: str
    largest_weight_difference: float | None
    differences: list[str]
    changed_code: list[str]
    changed_rules: list[str]


def replay_decisions(
    config_path: Path | None,
    name: str,
    decision_id: int | None = None,
    as_of: date | None = None,
    *,
    everything: bool = False,
    todays_prices: bool = False,
    allowed_code: Collection[str] = (),
) -> list[Replay]:
    """From the prices that each decision saw or, with `todays_prices`, as they are now known.

    The user's code is imported only if the configuration or `allowed_code` names it too.
    """
    markets = MarketLoader()
    with database_of(config_path).read() as session:
        records = [find_decision(session, name, decision_id, as_of)]
        if everything:
            records = decisions.list_decisions(session, name, decisions.STATUSES)
        replays = []
        for record in records:
            strategy = _strategy(record, find_config(config_path), allowed_code)
            try:
                replays.append(
                    _compare(session, record, _recompute(session, markets, record, strategy, todays_prices))
                )
            except RebalancerError as error:
                if not (rules := changes_since(record.inputs.get("rules", 0))) or isinstance(
                    error, StorageError
                ):
                    raise
                versions = record.code_version, version("portfolio-rebalancer")
                refusal = [f"It would now be refused: {error}"]
                replays.append(Replay(record.id, record.as_of, *versions, None, refusal, [], rules))
        return replays


def explain_afresh(
    config_path: Path | None, name: str, decision_id: int | None, as_of: date | None, top: int | None
) -> Explanation:
    """With the causes and the limits' costs worked out now, however long that takes. Nothing is stored."""
    with database_of(config_path).read() as session:
        record = find_decision(session, name, decision_id, as_of)
        strategy = _strategy(record, find_config(config_path), ())
        decision = _recompute(session, MarketLoader(), record, strategy, todays_prices=False)
        if (_compare(session, record, decision).largest_weight_difference or 0) > TOLERANCE:
            raise BlockedError(
                f"Decision {record.id} would now get other weights, so solving it again cannot explain it. "
                "A replay shows what differs."
            )
        previous = decisions.in_effect_before(session, record)
        reasons = reasons_for(decision, as_earlier(session, previous))
        return explanation_of(session, record, top, as_row(record, previous, reasons))


def _strategy(record: DecisionRecord, config_path: Path, allowed_code: Collection[str]) -> Strategy:
    """Whoever can write to the database must not thereby run code on an auditor's machine."""
    strategy = Strategy.parse(record.settings)
    named = {code.name for code in strategy.user_code if code.folders is None}
    if not named:
        return strategy
    unconfirmed = named.difference(allowed_code)
    if unconfirmed and config_path.exists():
        portfolios = tuple(load_config(config_path).portfolios.values())
        unconfirmed -= {code.name for code in user_code_in(portfolios)}
    if unconfirmed:
        raise InputError(
            f"Decision {record.id} was made with the code {min(unconfirmed)}, which the configuration does "
            "not name. The database alone may not name code to run.",
            advice=Advice(Remedy.ALLOW_CODE, min(unconfirmed)),
        )
    return Strategy.parse(record.settings, code_folders=[config_path.parent, Path.cwd()])


def _recompute(
    session: Session, markets: MarketLoader, record: DecisionRecord, strategy: Strategy, todays_prices: bool
) -> Decision:
    inputs = record.inputs
    selection = PriceSelection.model_validate(inputs)
    market = markets.load(session, selection.at_latest_revision(session) if todays_prices else selection)
    history = market.history
    market = replace(
        market,
        references=References.from_snapshot(history.days[-1], inputs["references"]),
        outages=Outages(**inputs["outages"]),
        frozen=frozenset(inputs["frozen"]),
    )
    if days := (record.expected_costs or {}).get("holding_days"):
        # It came from earlier signals, of which the decision keeps no more than this.
        strategy = strategy.varied(holding_period=days)
    held = {row.ticker: row.previous_weight for row in decisions.weight_rows(session, record.id)}
    current, by_bands = history.as_vector(held, record.as_of), record.triggered_by == "bands"
    return decide(market, len(history.days) - 1, strategy, current, by_bands=by_bands)


def _compare(session: Session, record: DecisionRecord, decision: Decision) -> Replay:
    history = decision.market.history
    stored = history.as_vector(decisions.targets(session, record.id), record.as_of)
    gaps = np.abs(decision.targets - stored)
    differences = [
        f"{history.tickers[column]}: stored {stored[column]:.6f}, replayed {decision.targets[column]:.6f}"
        for column in np.argsort(-gaps)
        if gaps[column] > TOLERANCE
    ]
    made_under = record.inputs.get("rules", 0)
    forecasts = ("forecast_risk", "forecast_tracking_error") if has_todays_forecast(made_under) else ()
    differences += [
        f"{name}: stored {getattr(record, name):.6f}, replayed {getattr(decision, name):.6f}"
        for name in (*forecasts, "predicted_risk", "turnover", "active_share", "expected_cost")
        if getattr(record, name) is not None
        and abs(getattr(record, name) - getattr(decision, name)) > TOLERANCE
    ]
    differences += [
        f"{ticker}: excluded only in the {'stored decision' if ticker in record.excluded else 'replay'}"
        for ticker in sorted(set(record.excluded) ^ set(decision.excluded))
    ]
    then = {(code["kind"], code["name"]): code["version"] for code in record.inputs.get("code", ())}
    changed_code = [
        f"The {code.kind} {code.name} was ({before}) and is now ({code.version})."
        for code in decision.code
        if (before := then.get((code.kind, code.name))) != code.version
    ]
    rules = changes_since(made_under) if differences else [] if forecasts else [FORECAST_CHANGED]
    versions = record.code_version, version("portfolio-rebalancer")
    return Replay(record.id, record.as_of, *versions, float(gaps.max()), differences, changed_code, rules)
