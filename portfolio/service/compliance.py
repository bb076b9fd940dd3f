"""How far prices have carried a portfolio's positions beyond its mandate."""

from collections.abc import Mapping

from portfolio.allocation import AllocationSettings

_ANY = (float("-inf"), float("inf"))


def limit_excess(
    settings: AllocationSettings,
    weights: Mapping[str, float],
    beta: float | None,
    groups: Mapping[str, str] | None,
) -> dict[str, float]:
    """The largest breach of each kind of limit that applies, as a weight or a beta; 0 within it."""
    if not weights:
        return {}
    low, high = settings.net_range
    # A risk target may hold any share of the portfolio in cash.
    net_range = (low, high) if settings.risk_target is None else (min(low, 0.0), max(high, 0.0))
    excess = {
        "position": max(_position_excess(settings, ticker, weight) for ticker, weight in weights.items()),
        "net": _beyond(sum(weights.values()), net_range),
        "gross": _beyond(sum(map(abs, weights.values())), (0.0, settings.gross_cap)),
    }
    if beta is not None and settings.beta_range is not None:
        excess["beta"] = _beyond(beta, settings.beta_range)
    if groups is not None and settings.group_bounds:
        excess["group"] = max(
            _beyond(sum(weight for ticker, weight in weights.items() if groups.get(ticker) == group), bounds)
            for group, bounds in settings.group_bounds.items()
        )
    return excess


def _position_excess(settings: AllocationSettings, ticker: str, weight: float) -> float:
    cap = settings.max_weight or (1.0 if settings.mandate == "long_short" else _ANY[1])
    floor = 0.0 if settings.mandate == "long_only" or ticker in settings.no_short else -cap
    return max(_beyond(weight, (floor, cap)), _beyond(weight, settings.bounds.get(ticker, _ANY)))


def _beyond(value: float, interval: tuple[float, float]) -> float:
    return max(0.0, interval[0] - value, value - interval[1])
