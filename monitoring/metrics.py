"""Every metric about a portfolio. Labels take few values: there is none for a ticker or a message."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from prometheus_client.core import Metric

from monitoring.snapshot import WINDOWS, Snapshot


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


def _timestamp(moment: date) -> float:
    return (moment if isinstance(moment, datetime) else datetime.combine(moment, time(), UTC)).timestamp()


def _realized_risk(snapshot: Snapshot) -> dict[int, float | None]:
    return {days: getattr(snapshot.day, f"risk_{days}", None) for days in WINDOWS}


def _forecast_error(snapshot: Snapshot) -> dict[int, float]:
    realized = _realized_risk(snapshot)
    return {
        days: risk / window.forecast_variance**0.5 - 1
        for days, window in snapshot.windows.items()
        if (risk := realized[days]) is not None and window.forecast_variance
    }


def _returns(snapshot: Snapshot) -> dict[int, float]:
    if snapshot.day is None:
        return {}
    longer = {
        days: snapshot.day.value / window.first_value - 1
        for days, window in snapshot.windows.items()
        if window.first_value > 0
    }
    return {1: snapshot.day.daily_return, **longer}


MEASURES = (
    Measure("realized_risk", "Annualised risk of the last daily returns.", _realized_risk, "window"),
    Measure(
        "forecast_risk",
        "Annualised risk forecast for the latest targets.",
        _column("targets", "forecast_risk"),
    ),
    Measure(
        "forecast_error",
        "Realised risk over the forecasts in effect meanwhile, less 1.",
        _forecast_error,
        "window",
    ),
    Measure("return", "Return after costs over the last trading days.", _returns, "window"),
    Measure("value", "What 1 invested at the start is worth.", _column("day", "value")),
    Measure("drawdown", "Loss from the highest value so far.", _column("day", "drawdown")),
    Measure("turnover", "One-way turnover of the latest targets.", _column("targets", "turnover")),
    Measure(
        "last_success_timestamp_seconds",
        "When a run last succeeded.",
        _column("last_success", "finished_at", _timestamp),
    ),
)


def portfolio_metrics(snapshots: Sequence[Snapshot]) -> Iterator[Metric]:
    for measure in MEASURES:
        family = Metric(f"rebalancer_{measure.name}", measure.meaning, measure.kind)
        sample_name = family.name + ("_total" if measure.kind == "counter" else "")
        for snapshot in snapshots:
            for labels, value in _samples(measure, snapshot):
                if value is not None:
                    family.add_sample(sample_name, {"portfolio": snapshot.state.name, **labels}, value)
        yield family


def _samples(measure: Measure, snapshot: Snapshot) -> list[tuple[dict[str, str], Any]]:
    reading = measure.read(snapshot)
    if measure.label is None:
        return [({}, reading)]
    return [({measure.label: str(key)}, value) for key, value in (reading or {}).items()]
