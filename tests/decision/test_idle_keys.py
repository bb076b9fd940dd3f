import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError
from portfolio.settings.configuration import Config, PortfolioConfig
from portfolio.settings.strategy import Strategy
from tests.support.portfolios import TICKERS, made_up_prices

PRICES = made_up_prices()
SIGNAL = {"objective": "mean_variance", "expected_returns": "signal", "signals": "signals.csv"}
SHORTS = {"mandate": "long_short"}
FILES = {"source": "files", "path": "prices.csv"}

# The idle key, the keys in which it is idle, those that make it act, and words of the remedy.
CASES = [
    (
        "expected_returns",
        SIGNAL | {"objective": "min_variance"},
        SIGNAL,
        "mean_variance, max_sharpe or max_return",
    ),
    ("expected_returns", {"expected_returns": "momentum"}, {"mandate": "market_neutral"}, "max_sharpe"),
    ("risk_aversion", {"risk_aversion": 5, "objective": "max_sharpe"}, SIGNAL, "mean_variance"),
    ("signals", {"signals": "signals.csv"}, SIGNAL, 'expected_returns = "signal"'),
    ("signal_kind", {"signal_kind": "score"}, SIGNAL, 'expected_returns = "signal"'),
    ("signal_max_age", {"signal_max_age": 5}, SIGNAL, "Set signals"),
    ("information_coefficient", SIGNAL | {"information_coefficient": 0.1}, {"signal_kind": "score"}, "score"),
    ("liquidity_window", {"liquidity_window": 20}, {"most_liquid": 3}, "most_liquid"),
    ("cooldown_days", {"cooldown_days": 2}, {"risk_trigger": 0.2}, "drift_trigger or risk_trigger"),
    ("drift_trigger", {"drift_trigger": 0.1, "schedule": "weekly"}, {"cooldown_days": 4}, "cooldown_days"),
    ("drift_trigger", {"drift_trigger": 0.1, "schedule": "weekly"}, {"calendar": "24/7"}, "less often"),
    ("risk_trigger", {"risk_trigger": 0.1, "schedule": 5}, {"schedule": 6}, "less often"),
    ("borrow_bps", {"borrow_bps": 50}, SHORTS, "long_short"),
    ("borrow_bps", {"borrow_bps": 50}, {"compare": {"mandates": ["long_short"]}}, "long_short"),
    ("borrow_bps", {"borrow_bps": 50, "max_gross": 1, **SHORTS}, {"max_gross": 1.6}, "max_gross"),
    ("no_short", {"no_short": ["A"]}, SHORTS, "long_short"),
    ("max_gross", {"max_gross": 1.6}, SHORTS, "long_short"),
    ("penalty", {"penalty": "l1"}, SHORTS, "lq, log or l2"),
    (
        "guards.turnover_days",
        {"guards": {"turnover_days": 5}},
        {"guards": {"turnover_days": 5, "max_turnover": 1}},
        "guards.max_turnover",
    ),
    (
        "groups.price_column",
        {"groups": {"path": "a.csv", "price_column": "x"}},
        {"groups": "a.csv"},
        "prices",
    ),
]


def load(keys, prices=FILES, **top):
    return Config.parse({"prices": prices, "portfolios": {"core": keys}, **top})


@pytest.mark.parametrize(("key", "idle", "cure", "remedy"), CASES)
def test_an_idle_key_is_refused_until_something_makes_it_act(key, idle, cure, remedy):
    message = f"{key} would have no effect.*{remedy}"
    with pytest.raises(InputError, match=f"^portfolios.core: {message}"):
        load(idle)
    with pytest.raises(InputError, match=f"^{message}"):
        portfolio.optimize(PRICES, **idle)
    load(idle | cure)


@pytest.mark.parametrize("idle", [case[1] for case in CASES])
def test_a_stored_decision_may_hold_idle_keys(idle):
    stored = PortfolioConfig.parse(idle).strategy_settings()
    assert Strategy.parse(stored).model_dump(mode="json") == stored


def test_every_key_may_be_written_at_its_default():
    config = load({})
    assert (
        load(config.portfolio("core").model_dump(), config.prices.model_dump()).portfolio("core").window
        == 1000
    )


@pytest.mark.parametrize(
    ("prices", "message"),
    [
        (FILES | {"retries": 5}, 'retries would have no effect. Set source = "yahoo"'),
        (FILES | {"seed": 5}, 'Set source = "simulated"'),
        ({"day_first": True}, 'Set source = "files"'),
        ({"source": "mine:warehouse", "timeout_seconds": 3}, 'Set source = "yahoo"'),
        (FILES | {"signal_column": "x"}, "file of signals"),
        (FILES | {"volume": {"path": "v.csv", "add_dividends": True}}, "volume.add_dividends would"),
    ],
)
def test_a_key_of_another_source_or_file_is_refused(prices, message):
    with pytest.raises(InputError, match=message):
        load({}, prices)


def test_workers_do_nothing_beside_a_cluster():
    with pytest.raises(InputError, match="workers would have no effect"):
        load({}, workers=2, dask_address="tcp://scheduler.invalid:8786")


def test_a_table_of_signals_that_nothing_reads_is_refused():
    with pytest.raises(InputError, match="signals would have no effect"):
        portfolio.optimize(PRICES, signals=pd.DataFrame(0.1, PRICES.index, TICKERS))


def test_ones_own_objective_must_declare_the_expected_returns_that_are_set():
    with pytest.raises(InputError, match=r"would have no effect.*@portfolio.needs"):
        portfolio.optimize(PRICES, objective=lambda view, inputs: {"A": 1}, expected_returns="momentum")


def test_a_comparison_takes_keys_that_only_some_of_its_mandates_use():
    common = {"estimators": ["ledoit_wolf"], "window": 100, "start": "2023-06-30"}
    keys = {"borrow_bps": 50, "expected_returns": "momentum", **common}
    both = portfolio.compare(PRICES, mandates=["long_only", "market_neutral"], **keys)
    assert both.table["mandate"].tolist() == ["long_only", "market_neutral"]
    assert both.returns.iloc[:, 0].tolist() == portfolio.compare(PRICES, **common).returns.iloc[:, 0].tolist()
    with pytest.raises(InputError, match="expected_returns would have no effect"):
        portfolio.compare(PRICES, mandates=["long_only", "long_short"], **keys)


def test_a_trial_may_leave_a_configured_key_idle_but_may_not_add_one():
    own = load({"borrow_bps": 50, **SHORTS}).portfolio("core")
    assert own.with_changes({"mandate": "long_only"}).mandate == "long_only"
    with pytest.raises(InputError, match=r"^cooldown_days would have no effect"):
        own.with_changes({"cooldown_days": 2})
