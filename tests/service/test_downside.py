"""The objectives on bad days and the either-or limits, in the job."""

import numpy as np
import pytest

import portfolio
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, run_on, write_prices

TICKERS = [f"T{number}" for number in range(20)]


@pytest.mark.parametrize(
    ("keys", "binding"),
    [
        ({"objective": "min_cvar", "confidence": 0.9, "min_position": 0.08}, "min_position"),
        ({"objective": "min_cdar", "risk_aversion": 0.05, "ucits": True}, "ucits"),
        ({"objective": "min_semivariance", "max_holdings": 4, "max_turnover": 0.1}, "max_holdings"),
        ({"objective": "equal_weight", "max_cvar": 0.014}, "max_cvar"),
    ],
)
def test_the_job_equals_the_backtest_and_replays(home, keys, binding):
    prices = made_up_prices(TICKERS)
    prices.loc[:"2022-10-14", "T0"] = prices.loc["2023-01-10":"2023-01-12", "T1"] = np.nan
    write_prices(prices)
    configure("\n".join(f"{key} = {value!r}".replace("True", "true") for key, value in keys.items()))
    days = ["2023-01-31", "2023-02-28", "2023-03-31"]
    assert [run_on(day)["outcome"] for day in days] == ["published"] * 3

    result = portfolio.backtest(
        prices, start=days[0], end="2023-04-14", estimator="ledoit_wolf", window=100, **keys
    )
    for stored, decision in zip(rebalancer("history", "core", "--json").json, result.decisions, strict=True):
        assert stored["weights"] == pytest.approx(decision.weights.to_dict(), abs=1e-8)
        assert stored["forecast_risk"] == pytest.approx(decision.forecast_risk)
    assert [each["differences"] for each in rebalancer("replay", "core", "--all", "--json").json] == [[]] * 3
    assert any(name.startswith(binding) for name in rebalancer("explain", "core", "--json").json["binding"])
