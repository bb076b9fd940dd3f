"""Made-up universes, random mandates, and a cvxpy oracle written straight from the documented formulas."""

import math
import warnings

import cvxpy as cp
import numpy as np

from portfolio.allocation import AllocationSettings, Universe, allocate


def allocate_with(universe, **keys):
    return allocate(AllocationSettings.parse(keys), universe)


def shrunk_covariance(returns, shrinkage=0.1):
    sample = np.atleast_2d(np.cov(np.nan_to_num(returns).T))
    return (1 - shrinkage) * sample + shrinkage * np.diag(sample).mean() * np.eye(len(sample))


def make_universe(size=12, *, seed=0, days=250, shrinkage=0.1, **overrides):
    """Assets T0, T1... in groups G0 to G2, driven by a market and their group."""
    rng = np.random.default_rng(seed)
    group = np.arange(size) % 3
    returns = (
        0.01 * rng.normal(size=(days, 1)) * rng.uniform(0.2, 1.8, size)
        + 0.005 * rng.normal(size=(days, 3))[:, group]
        + rng.normal(size=(days, size)) * rng.uniform(0.005, 0.025, size)
    )
    matrix = shrunk_covariance(returns, shrinkage)
    fields = {
        "tickers": [f"T{index}" for index in range(size)],
        "matrix": matrix,
        "returns": returns,
        "expected": rng.normal(4e-4, 6e-4, size),
        "betas": matrix.mean(axis=1) / matrix.mean(),
        "current": np.zeros(size),
        "groups": [f"G{index}" for index in group],
        "refit": shrunk_covariance,
    }
    return Universe(**fields | overrides)


def universe_of(matrix, **fields):
    matrix = np.asarray(matrix, dtype=float)
    arrays = {key: np.asarray(value) if isinstance(value, list) else value for key, value in fields.items()}
    return Universe(tickers=list("ABCDEFGH"[: len(matrix)]), matrix=matrix, **arrays)


def random_case(seed, sizes=(2, 3, 5, 10, 20, 40, 100)):
    """Settings and a universe with a random mix of limits, some degenerate and some infeasible."""
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    size = pick(*sizes)
    mandate = pick("long_only", "long_only", "long_short", "beta_neutral", "market_neutral")
    net = float(mandate != "market_neutral")
    current = rng.dirichlet(np.ones(size)) * (rng.random(size) < pick(0.3, 1))
    current = pick(current / (current.sum() or 1), np.full(size, 1 / size))
    if mandate != "long_only":
        tilt = rng.normal(size=size) / size * pick(0.3, 1.5)
        current = net * current + tilt - tilt.mean()
    options = {
        "max_weight": min(1.0, pick(1, 2, 2.5, 5) / size),
        "max_gross": pick(1.0, 1.6, 3.0, math.inf),
        "risk_aversion": pick(1.0, 10.0, 500.0),
        "bounds": {"T0": pick((0.05, 0.2), (0.1, 0.1), (0.0, 0.0)), "T1": (-0.02, 0.3)},
        "no_short": [f"T{index}" for index in range(0, size, pick(1, 2, 3))],
        "group_bounds": {"G0": pick((0.1, 0.3), (0.25, 0.25), (0.0, 0.0)), "G1": (-0.1, 0.5)},
        "beta_band": pick((-0.1, 0.1), (0.8, 1.0), (0.9, 0.9)),
        "net_band": (net - 0.2, net + pick(0.0, 0.1)),
        "max_turnover": pick(0.0, 0.02, 0.1, 0.5),
        "turnover_penalty": pick(1e-4, 1e-2, 1.0),
    }
    keys = {key: value for key, value in options.items() if rng.random() < 0.3}
    objective = pick("min_variance", "mean_variance") if net else "mean_variance"
    days, shrinkage = pick((250, 0.1), (250, 0.1), (size + 5, 1e-4), (max(size // 2, 3), 1e-6))
    universe = make_universe(
        size,
        seed=seed,
        days=days,
        shrinkage=shrinkage,
        current=current,
        locked=rng.random(size) < pick(0, 0, 0.15),
        forced_turnover=pick(0.0, 0.0, 0.03),
    )
    return AllocationSettings.parse({"mandate": mandate, "objective": objective, **keys}), universe


def objective_of(settings, universe, weights):
    """A cvxpy expression, in units of the average variance, for a variable or for an array."""
    unit = np.diag(universe.matrix).mean()
    value = cp.sum_squares(np.linalg.cholesky(universe.matrix / unit).T @ weights)
    if settings.objective.name == "mean_variance":
        value = (
            settings.risk_aversion * value - (universe.expected - universe.daily_risk_free) / unit @ weights
        )
    if settings.turnover_penalty:
        value += settings.turnover_penalty / 252 / unit * cp.norm1(weights - universe.current) / 2
    return value


def constraints_of(settings, universe, weights, scale=1.0):
    """Limits on `weights` / `scale`; a variable scale turns maximum Sharpe into a quadratic problem."""
    size, mandate = len(universe.tickers), settings.mandate
    cap = settings.max_weight or (1 if mandate == "long_short" else math.inf)
    locked = np.zeros(size, bool) if universe.locked is None else universe.locked
    ranges = [(cp.sum(weights), *(settings.net_band or [float(mandate != "market_neutral")] * 2))]
    low, high = np.array(
        [settings.bounds.get(ticker, (-math.inf, math.inf)) for ticker in universe.tickers]
    ).T
    floor = np.where(np.isin(universe.tickers, settings.no_short) | (mandate == "long_only"), 0, -cap)
    low, high = np.where(locked, universe.current, [np.maximum(low, floor), np.minimum(high, cap)])
    for ends in sorted(set(zip(low, high, strict=True))):
        ranges.append((weights[(low == ends[0]) & (high == ends[1])], *ends))
    if settings.beta_band or "neutral" in mandate:
        ranges.append((universe.betas @ weights, *(settings.beta_band or (0, 0))))
    for group, ends in settings.group_bounds.items():
        ranges.append((np.array([label == group for label in universe.groups]) @ weights, *ends))
    gross = settings.max_gross or {"long_only": math.inf, "beta_neutral": 4}.get(mandate, 2)
    ranges.append((cp.norm1(weights), -math.inf, gross))
    if settings.max_turnover is not None:
        allowed = settings.max_turnover - universe.forced_turnover
        ranges.append((cp.norm1(weights - scale * universe.current) / 2, -math.inf, allowed))
    return [
        *(value == low * scale for value, low, high in ranges if low == high),
        *(value >= low * scale for value, low, high in ranges if low != high and low > -math.inf),
        *(value <= high * scale for value, low, high in ranges if low != high and high < math.inf),
    ]


def tight_minimum(objective, constraints):
    """Infinite if the constraints conflict."""
    problem = cp.Problem(cp.Minimize(objective), constraints)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-14, tol_gap_rel=1e-10, tol_feas=1e-10)


def worst_violation(settings, universe, weights):
    return max(
        np.max(limit.violation()) for limit in constraints_of(settings, universe, cp.Constant(weights))
    )
