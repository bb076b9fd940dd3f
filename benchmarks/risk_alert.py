"""How often the risk alert would have fired on the history of the S&P 500.

python -m benchmarks.risk_alert FOLDER, where FOLDER holds sp500_close.parquet.
"""

import re
from pathlib import Path

import pandas as pd
import yaml

import portfolio
from benchmarks.forecast import signals_of
from benchmarks.study import print_table, read_panel, run_study
from portfolio.research.backtest import Backtest
from portfolio.research.measures import rolling_risk

RULES = Path(__file__).parents[1] / "monitoring" / "prometheus" / "rules.yml"
WINDOW_DAYS = 21
CRISES = {"autumn 2008": ("2008-09-01", "2008-11-30"), "March 2020": ("2020-03-01", "2020-03-31")}
PORTFOLIOS = {
    "defaults": {},
    "max_weight 0.05": {"max_weight": 0.05},
    "weekly": {"schedule": "weekly"},
    "equal_weight": {"objective": "equal_weight"},
    "ledoit_wolf": {"estimator": "ledoit_wolf"},
    "beta_neutral": {"mandate": "beta_neutral"},
}


def _threshold(alert: str, pattern: str) -> float:
    """Read from the rule, so that the evidence is always about what is deployed."""
    rules = [rule for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"]]
    match = re.search(pattern, next(rule["expr"] for rule in rules if rule["alert"] == alert))
    assert match is not None, "the rule has changed its form"
    return float(match[1])


def risk_threshold(*, neutral: bool = False) -> float:
    above = rf'rebalancer_forecast_error{{window="{WINDOW_DAYS}"}} > ([\d.]+)'
    return _threshold(
        "RebalancerRiskAboveForecast", rf"{above}\s+and .*market_neutral" if neutral else f"^{above}"
    )


def forecast_errors(result: Backtest) -> pd.Series:
    """rebalancer_forecast_error on each day: realised risk against the forecasts in effect meanwhile."""
    days = result.walk.market.history.days
    forecasts = result.periods["forecast_risk"].reindex(days).shift(result.strategy.execution_lag + 1).ffill()
    expected = forecasts.pow(2).rolling(WINDOW_DAYS).mean().pow(0.5)
    realized = pd.Series(rolling_risk(result.returns.to_numpy(), WINDOW_DAYS), result.returns.index)
    return (realized / expected - 1).dropna()


def firing_record(errors: pd.Series, threshold: float) -> dict[str, object]:
    firing = errors > threshold
    record: dict[str, object] = {}
    others = firing
    for name, (first, last) in CRISES.items():
        days = firing[first:last]
        record[f"First in {name}"] = f"{days.idxmax():%Y-%m-%d}" if days.any() else "never"
        others = others.drop(days.index)
    starts = firing & ~firing.shift(1, fill_value=False)
    return record | {"Other days, %": 100 * others.mean(), "Other alerts": int(starts[others.index].sum())}


def risk(folder: Path) -> None:
    prices, threshold = read_panel(folder, "sp500_close"), risk_threshold()
    errors = {name: forecast_errors(portfolio.backtest(prices, **keys)) for name, keys in PORTFOLIOS.items()}
    days = errors["defaults"].index
    print(f"{len(days):,} days, {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}.\n")
    levels = {level: firing_record(errors["defaults"], level) for level in (0.5, 0.75, 1.0, 1.25, 1.5, 2.0)}
    print_table("Default settings", pd.DataFrame.from_dict(levels, "index").rename_axis("Threshold"))
    records = {name: firing_record(series, threshold) for name, series in errors.items()}
    print_table(f"At {threshold:g}", pd.DataFrame.from_dict(records, "index").rename_axis("Portfolio"))


def neutral(folder: Path) -> None:
    """On every third share."""
    prices = read_panel(folder, "sp500_close").iloc[:, ::3]
    scores = {"expected_returns": "signal", "signal_kind": "score", "signals": signals_of(prices)["mix"]}
    targeted = {
        "objective": "max_return",
        "risk_target": 0.06,
        "max_gross": 6,
        "schedule": "weekly",
        "cost_bps": 0,
    }
    factor = {"estimator": "factor", "groups": folder / "sp500_sectors.csv"}
    books = {"historical means": {}, "signals": scores, "signals, 6% target": scores | targeted | factor}
    results = {
        name: portfolio.backtest(prices, mandate="market_neutral", **keys) for name, keys in books.items()
    }
    records = {
        (name, 1 + level): firing_record(forecast_errors(result), level)
        for name, result in results.items()
        for level in (risk_threshold(neutral=True), risk_threshold())
    }
    table = pd.DataFrame.from_dict(records, "index").rename_axis(["Book", "Realised over forecast"])
    print_table("Market-neutral books", table)

    returns = results["signals, 6% target"].returns
    shares = pd.Series(rolling_risk(returns.to_numpy(), 63), returns.index).dropna() / targeted["risk_target"]
    above = _threshold("RebalancerRiskAboveTarget", r'window="63".* > ([\d.]+)')
    print(f"Risk over 63 days ran from {shares.min():.2f} to {shares.max():.2f} of the target.")
    print(f"Above {above:g}: {firing_record(shares, above)}\n")


if __name__ == "__main__":
    run_study(__doc__, {"risk": risk, "neutral": neutral})
