"""Every metric about a portfolio. Labels take few values: there is none for a ticker or a message."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from operator import itemgetter
from typing import Any

from prometheus_client.core import Metric

from monitoring.snapshot import Snapshot
from portfolio.market.doubt import stored_doubts
from portfolio.service.running.outcomes import FAILURES, SUCCESSES, Outcome
from portfolio.store.controls import frozen_tickers, whole_freeze
from portfolio.store.tables import RISK_WINDOWS, SIMULATED, now


@dataclass(frozen=True)
class Measure:
    """`read` gives a value, or with `label` one for each value of that label. None is left out."""

    name: str
    meaning: str
    read: Callable[[Snapshot], Any]
    label: str | None = None
    kind: str = "gauge"


def _column(row: str, column: str, convert: Callable[[Any], Any] = float) -> Callable[[Snapshot], Any]:
    def read(snapshot: Snapshot) -> Any:
        value = getattr(getattr(snapshot, row), column, None)
        return None if value is None else convert(value)

    return read


def _realized_risk(snapshot: Snapshot) -> dict[int, float | None]:
    return {days: getattr(snapshot.day, f"risk_{days}", None) for days in RISK_WINDOWS}


def _forecast_error(snapshot: Snapshot) -> dict[int, float]:
    realized = _realized_risk(snapshot)
    return {
        days: risk / window.forecast_variance**0.5 - 1
        for days, window in snapshot.windows.items()
        if (risk := realized[days]) is not None and window.forecast_variance
    }


def _against_benchmark(snapshot: Snapshot, column: str) -> float | None:
    day = snapshot.day
    return None if day is None or day.benchmark_return is None else getattr(day, column)


def _tracking_error(snapshot: Snapshot) -> dict[int, float | None]:
    return {days: _against_benchmark(snapshot, f"tracking_error_{days}") for days in RISK_WINDOWS}


def _expected_tracking_error(snapshot: Snapshot) -> dict[int, float]:
    variances = {days: window.forecast_active_variance for days, window in snapshot.windows.items()}
    return {days: variance**0.5 for days, variance in variances.items() if variance is not None}


def _returns(snapshot: Snapshot) -> dict[int, float]:
    if snapshot.day is None:
        return {}
    longer = {
        days: snapshot.day.value / window.first_value - 1
        for days, window in snapshot.windows.items()
        if window.first_value > 0
    }
    return {1: snapshot.day.daily_return, **longer}


def _costs(snapshot: Snapshot) -> dict[int, float]:
    return {days: window.costs for days, window in snapshot.windows.items()}


def _due(close: str) -> Callable[[Snapshot], float]:
    """The scheduled run after that close. A portfolio that has none yet is due from its creation."""

    def read(snapshot: Snapshot) -> float:
        state = snapshot.state
        return (getattr(state, close) or state.created_at).timestamp() + 60 * state.run_delay_minutes

    return read


def _age_seconds(moment: datetime) -> float:
    return (now() - moment).total_seconds()


def _midnight(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()


def _largest(weights: dict[str, float]) -> float:
    return max(map(abs, weights.values()), default=0.0)


def _flags(codes: list[str]) -> dict[str, int]:
    return dict.fromkeys(codes, 1)


def _last_outcome(snapshot: Snapshot) -> dict[Outcome, bool]:
    last = snapshot.last_run and snapshot.last_run.outcome
    return {outcome: outcome == last for outcome in (*SUCCESSES, *FAILURES)}


def _run_counts(snapshot: Snapshot) -> dict[Outcome, int]:
    return {outcome: snapshot.run_counts.get(outcome, 0) for outcome in Outcome}


def _doubts(snapshot: Snapshot) -> int:
    return len(stored_doubts(snapshot.state.doubts, getattr(snapshot.proposal, "doubts", ())))


def _restated_by(restatement: dict[str, Any]) -> float:
    return restatement["value_after"] / restatement["value_before"] - 1


_PERFORMANCE = (
    Measure("realized_risk", "Annualised risk of the last daily returns.", _realized_risk, "window"),
    Measure("forecast_error", "Realised risk over its forecast, less 1.", _forecast_error, "window"),
    Measure("return", "Return after costs over the last trading days.", _returns, "window"),
    Measure("costs", "Costs of the last trading days, as a fraction of value.", _costs, "window"),
    Measure("value", "What 1 invested at the start is worth.", _column("day", "value")),
    Measure("drawdown", "Loss from the highest value so far.", _column("day", "drawdown")),
    Measure(
        "restatement",
        "What the last restatement did to the value.",
        _column("state", "restatement", _restated_by),
    ),
    Measure(
        "restatement_timestamp_seconds",
        "When it was made.",
        _column("state", "restatement", itemgetter("at")),
    ),
)
_POSITIONS = (
    Measure("drift", "One-way turnover that would restore the targets.", _column("day", "drift")),
    Measure("net_exposure", "Longs less shorts.", _column("day", "net")),
    Measure("gross_exposure", "Longs plus shorts.", _column("day", "gross")),
    Measure("beta", "Beta of the drifted weights.", _column("state", "beta")),
    Measure("positions", "Tickers held.", _column("state", "weights", len)),
    Measure("largest_weight", "The largest position, long or short.", _column("state", "weights", _largest)),
    Measure(
        "currency_exposure",
        "Net weight in a currency.",
        _column("state", "currency_exposure", dict),
        "currency",
    ),
    Measure("limit_excess", "How far a limit is exceeded.", _column("state", "limit_excess", dict), "limit"),
)
_BENCHMARK = (
    Measure("tracking_error", "Annualised risk of the last daily active returns.", _tracking_error, "window"),
    Measure(
        "expected_tracking_error", "What was forecast for those days.", _expected_tracking_error, "window"
    ),
    Measure(
        "forecast_tracking_error",
        "Annualised tracking error forecast for the latest targets.",
        _column("targets", "forecast_tracking_error"),
    ),
    Measure(
        "max_tracking_error",
        "The configured limit on it.",
        lambda each: each.state.settings.get("max_tracking_error"),
    ),
    Measure(
        "information_ratio",
        "Active return over tracking error, in the last 252 trading days.",
        lambda each: _against_benchmark(each, "information_ratio_252"),
    ),
    Measure("active_share", "The share that differs from the benchmark.", _column("state", "active_share")),
)
_TARGETS = (
    Measure("decision_id", "The id of the latest targets.", _column("targets", "id")),
    Measure(
        "trigger",
        "1 for what triggered them.",
        _column("targets", "triggered_by", lambda name: {name: 1}),
        "trigger",
    ),
    Measure("forecast_risk", "Annualised risk forecast for them.", _column("targets", "forecast_risk")),
    Measure(
        "risk_target", "The configured yearly risk.", lambda each: each.state.settings.get("risk_target")
    ),
    Measure("turnover", "One-way turnover of the latest targets.", _column("targets", "turnover")),
    Measure("usual_turnover", "Mean turnover of the 12 before.", _column("targets", "usual_turnover")),
    Measure(
        "first_purchase", "1 if the targets were bought from cash.", _column("targets", "first_purchase")
    ),
    Measure(
        "effective_positions", "1 over the sum of squared targets.", _column("targets", "effective_positions")
    ),
    Measure("excluded_tickers", "Tickers left out of the targets.", _column("targets", "excluded", len)),
    Measure("fallbacks", "Fallbacks that the targets needed.", _column("targets", "fallbacks", len)),
    Measure("fallback_used", "1 for each of those.", _column("targets", "fallbacks", _flags), "fallback"),
    Measure(
        "published_timestamp_seconds",
        "When the targets were published.",
        _column("targets", "published_at", datetime.timestamp),
    ),
)
_CONTROLS = (
    Measure("proposal_waiting", "1 if a decision awaits approval.", lambda each: each.proposal is not None),
    Measure("proposal_breaches", "Guards that it breaches.", _column("proposal", "breaches", len)),
    Measure("doubts", "Unsettled doubts about the positions or a proposal.", _doubts),
    Measure("frozen", "1 if the portfolio is frozen.", lambda each: whole_freeze(each.freezes) is not None),
    Measure("frozen_tickers", "Tickers frozen in it.", lambda each: len(frozen_tickers(each.freezes))),
)
_PRICES = (
    Measure(
        "data_age_seconds",
        "Time since the last priced close.",
        _column("state", "priced_close", _age_seconds),
    ),
    Measure("next_prices_timestamp_seconds", "When the next prices are due.", _due("next_price_close")),
    Measure("suspect_tickers", "Tickers whose price is held back.", _column("state", "suspect_tickers")),
    Measure(
        "fetch_held", "1 if the last fetch was not believed.", lambda each: each.state.held_fetch is not None
    ),
    Measure("unpriced_tickers", "Tickers with no price that day.", _column("state", "unpriced_tickers")),
)
_RUNS = (
    Measure("runs", "Runs that have ended.", _run_counts, "outcome", "counter"),
    Measure("last_run_outcome", "1 for how the last run ended.", _last_outcome, "outcome"),
    Measure(
        "step_duration_seconds", "The last run's steps.", _column("last_run", "step_seconds", dict), "step"
    ),
    Measure(
        "last_run_timestamp_seconds",
        "When a run last ended.",
        _column("last_run", "finished_at", datetime.timestamp),
    ),
    Measure(
        "last_success_timestamp_seconds",
        "When a run last succeeded.",
        _column("last_success", "finished_at", datetime.timestamp),
    ),
    Measure("next_run_timestamp_seconds", "When the next trading day's run is due.", _due("next_run_close")),
)
_COMPARISON = (
    Measure(
        "setting_beaten",
        "1 if the latest comparison clearly beat its setting.",
        _column("comparison", "beaten"),
    ),
    Measure(
        "comparison_timestamp_seconds",
        "When that was stored.",
        _column("comparison", "created_at", datetime.timestamp),
    ),
)
_ACCOUNTS = (
    Measure("accounts", "Open accounts that follow it.", _column("accounts", "opened")),
    Measure("accounts_value", "What they are worth, in its base currency.", _column("accounts", "value")),
    Measure("accounts_largest_drift", "The largest drift among them.", _column("accounts", "drift")),
    Measure("accounts_off_targets", "Those that are off their targets.", _column("accounts", "off_targets")),
    Measure("accounts_blocked", "Those that get no orders.", _column("accounts", "blocked")),
    Measure(
        "accounts_off_targets_timestamp_seconds",
        "The earliest day since which one has been off its targets.",
        _column("accounts", "off_since", _midnight),
    ),
    Measure(
        "accounts_confirmed_timestamp_seconds",
        "The day of the last import of the one that has waited longest.",
        _column("accounts", "confirmed_on", _midnight),
    ),
)
_NOTIFICATIONS = (
    Measure(
        "notifications_undelivered",
        "Notifications that wait in the outbox.",
        lambda each: getattr(each.undelivered, "waiting", 0),
    ),
    Measure(
        "notifications_undelivered_timestamp_seconds",
        "When the oldest of them was written.",
        _column("undelivered", "since", datetime.timestamp),
    ),
)
MEASURES = (
    *_PERFORMANCE,
    *_POSITIONS,
    *_BENCHMARK,
    *_TARGETS,
    *_CONTROLS,
    *_PRICES,
    *_RUNS,
    *_COMPARISON,
    *_ACCOUNTS,
    *_NOTIFICATIONS,
)


def portfolio_metrics(snapshots: Sequence[Snapshot]) -> Iterator[Metric]:
    yield _info(snapshots)
    for measure in MEASURES:
        family = Metric(f"rebalancer_{measure.name}", measure.meaning, measure.kind)
        sample_name = family.name + ("_total" if measure.kind == "counter" else "")
        for snapshot in snapshots:
            for labels, value in _samples(measure, snapshot):
                if value is not None:
                    family.add_sample(sample_name, {"portfolio": snapshot.state.name, **labels}, value)
        yield family


def _info(snapshots: Sequence[Snapshot]) -> Metric:
    family = Metric("rebalancer_portfolio_info", "What the portfolio is, in labels.", "gauge")
    for state in (snapshot.state for snapshot in snapshots):
        labels = {
            "portfolio": state.name,
            "simulated": str(state.source == SIMULATED).lower(),
            "source": state.source,
            "calendar": state.calendar,
            "mandate": state.settings["mandate"],
            "objective": state.settings["objective"],
            "estimator": state.settings["estimator"]["name"],
        }
        family.add_sample(family.name, labels, 1)
    return family


def _samples(measure: Measure, snapshot: Snapshot) -> list[tuple[dict[str, str], Any]]:
    reading = measure.read(snapshot)
    if measure.label is None:
        return [({}, reading)]
    return [({measure.label: str(key)}, value) for key, value in (reading or {}).items()]
