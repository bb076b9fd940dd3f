from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, query, run_on, track, write_prices

FIXED = 'objective = "fixed"\nschedule = "never"\n'


@pytest.mark.parametrize("trade_to", ["targets", "edge"])
def test_the_job_equals_the_backtest_and_replays(prices, trade_to):
    prices.loc["2022-01-25", "A"] = np.nan
    write_prices(prices)
    rows = [
        "2022-01-03,H,60%",
        "2022-01-03,A,40%",
        "2022-01-25,H,0.5",
        "2022-01-25,A,0.3",
        "2022-01-25,B,0.1",
    ]
    Path("weights.csv").write_text("\n".join(["date,ticker,weight", *rows]))
    bands = f'bands = {{ absolute = 0.004, trade_to = "{trade_to}" }}'
    configure(f'{FIXED}weights = "weights.csv"\ncooldown_days = 2\n{bands}')
    workspace = Workspace.open()
    for day in prices.loc[:"2022-02-15"].index:
        [report] = run_daily(workspace, "core", day.date())
        if report.outcome == "held":
            rebalancer("approve", "core", "--as-of", day.date(), "--reason", "checked")
    keys = {"bands": {"absolute": 0.004, "trade_to": trade_to}, "cooldown_days": 2, "window": 100}
    result = portfolio.backtest(
        prices, objective="fixed", weights="weights.csv", schedule="never", end="2022-02-15", **keys
    )
    history = rebalancer("history", "core", "--json").json
    assert [each["trigger"] for each in history] == result.periods["trigger"].tolist()
    assert {each["trigger"] for each in history} == {"first", "bands", "weights"}
    for stored, decision in zip(history, result.decisions, strict=True):
        assert stored["as_of"] == str(decision.as_of)
        assert stored["weights"] == pytest.approx(decision.weights.to_dict(), abs=1e-8)
        assert (stored["forecast_risk"] or np.nan) == pytest.approx(decision.forecast_risk, nan_ok=True)
    assert track()["daily_return"].to_numpy() == pytest.approx(result.returns.to_numpy(), abs=1e-9)
    assert "outside" in next(each["reason"] for each in history if each["trigger"] == "bands")
    assert rebalancer("status", "--json").json[0]["trigger"] == history[-1]["trigger"]
    Path("weights.csv").unlink()
    assert not any(each["differences"] for each in rebalancer("replay", "core", "--all", "--json").json)


def test_a_decision_without_history_has_no_risk_figures_and_an_edit_is_traded(backend, prices):
    configure(FIXED + "weights = { H = 0.6, A = 0.4 }")
    assert run_on("2022-01-03")["outcome"] == "published"
    assert query("SELECT forecast_risk, predicted_risk, beta FROM decision").isna().all(axis=None)
    assert "No risk forecast" in rebalancer("explain", "core").out
    assert run_on("2022-06-30")["outcome"] == "unchanged"
    configure(FIXED + "weights = { H = 0.5, B = 0.5 }")
    decision = run_on("2022-07-01")["decision"]
    assert (decision["trigger"], decision["weights"]) == ("weights", {"H": 0.5, "B": 0.5})
    assert decision["forecast_risk"] > 0


def test_weights_follow_a_rename_without_a_new_rebalance(prices):
    renamed = prices.assign(Z=prices["A"].loc["2022-03-01":], A=prices["A"].loc[:"2022-02-28"])
    write_prices(renamed)
    pd.DataFrame([{"date": "2022-03-01", "ticker": "A", "action": "rename", "into": "Z"}]).to_csv(
        "actions.csv", index=False
    )
    source = 'source = "files"\npath = "prices.parquet"\nactions = "actions.csv"'
    configure(FIXED + "weights = { H = 0.6, A = 0.4 }", source=source)
    run_on("2022-02-15")
    assert run_on("2022-03-15")["outcome"] == "unchanged"
    preview = rebalancer("rebalance", "core", "--dry-run", "--as-of", "2022-03-15", "--json").json
    assert preview["weights"] == {"H": 0.6, "Z": 0.4}


def test_a_study_refuses_a_misspelt_ticker_for_which_the_job_holds_its_decision(prices):
    configure(FIXED + "weights = { HH = 0.6, A = 0.4 }")
    for command in ("backtest", "compare", "frontier"):
        assert "no prices for 'HH'. Did you mean 'H'?" in rebalancer(command, status=2).err
    assert "60.0% in HH" in rebalancer("run", "--as-of", "2022-06-30", status=1).err
