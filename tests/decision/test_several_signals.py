from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import DataError, InputError
from tests.support.commands import rebalancer
from tests.support.factor_market import factor_market
from tests.support.research_prices import configure, made_up_prices

PRICES = made_up_prices(days=161)
KEYS = {"objective": "mean_variance", "expected_returns": "signal", "estimator": "sample", "window": 100}
VOLATILITIES = PRICES.pct_change().iloc[-100:].std() * 252**0.5
FIRST, SECOND = np.array([3, 1, 4, 1, 5, 9.0]), np.array([2, 7, 1, 8, 2, np.nan])


def dated(values, row=-1):
    return pd.DataFrame([values], PRICES.index[[row]], PRICES.columns)


def z(values):
    return np.nan_to_num((values - np.nanmean(values)) / np.nanstd(values))


def decision(signals, **keys):
    return portfolio.optimize(PRICES, signals=signals, **KEYS | keys)


def expected(signals, **keys):
    return 252 * decision(signals, **keys).expected.daily


def test_the_blend_is_the_weighted_mean_of_each_signals_returns():
    house = np.linspace(0.03, 0.08, 6)
    signals = {
        "first": {"frame": dated(FIRST), "weight": 2},
        "second": {"frame": dated(SECOND), "weight": -1, "information_coefficient": 0.2},
        "house": {"frame": dated(house), "signal_kind": "return"},
    }
    keys = {"signal_kind": "score", "information_coefficient": 0.1, "risk_free_rate": 0.02}
    by_hand = 0.02 + (VOLATILITIES * (2 * 0.1 * z(FIRST) - 0.2 * z(SECOND)) + house - 0.02) / 4
    np.testing.assert_allclose(expected(signals, **keys), by_hand)
    np.testing.assert_allclose(
        decision(signals, **keys).weights,
        decision(dated(by_hand.to_numpy()), risk_free_rate=0.02).weights,
        atol=1e-9,
    )
    assert "These lack the signal second, and go by their others: S5." in decision(signals, **keys).notes


def test_one_signal_means_the_same_under_a_name_twice_over_or_beside_one_that_is_watched():
    alone = decision(dated(SECOND), signal_kind="score").weights
    watched = {"frame": dated(FIRST, row=0), "weight": 0}
    for signals in ({"a": dated(SECOND)}, {"a": dated(SECOND), "b": dated(10 * SECOND), "old": watched}):
        pd.testing.assert_series_equal(decision(signals, signal_kind="score").weights, alone)


def test_a_missing_return_is_the_tickers_other_return_and_never_that_of_others():
    signals = {"house": dated([0.03, 0.1, 0.1, 0.1, 0.1, 0.1]), "street": dated([np.nan, *[0.2] * 5])}
    np.testing.assert_allclose(expected(signals), [0.03, *[0.15] * 5])


def test_a_ticker_needs_one_signal_and_every_required_one():
    first = dated([np.nan, *FIRST[1:]])
    second = dated([np.nan, *SECOND[1:]])
    assert list(decision({"a": first, "b": second}, signal_kind="score").excluded) == ["S0"]
    strict = {"a": first, "b": {"frame": second, "required": True}}
    assert list(decision(strict, signal_kind="score").excluded) == ["S0", "S5"]


def test_each_signal_has_its_own_age_and_one_that_fails_stops_the_rebalance():
    slow = {"frame": dated(SECOND, row=-31)}
    keys = {"signal_kind": "score", "signal_max_age": 5}
    assert len(decision({"fast": dated(FIRST), "slow": slow | {"signal_max_age": 30}}, **keys).weights) == 6
    with pytest.raises(DataError, match="The signal slow is stale"):
        decision({"fast": dated(FIRST), "slow": slow}, **keys)
    with pytest.raises(DataError, match=r"signals\.late has no value"):
        decision({"early": dated(FIRST, row=-2), "late": dated(SECOND)}, as_of=PRICES.index[-2], **keys)


def test_columns_of_one_table_go_by_their_names(tmp_path):
    table = pd.DataFrame(
        {"date": PRICES.index[-1], "ticker": PRICES.columns, "value": FIRST, "Mom 12": SECOND}
    )
    table.to_csv(tmp_path / "alphas.csv", index=False)
    apart = expected({"a": dated(FIRST), "b": dated(SECOND)}, signal_kind="score")
    for source in (table, table.set_index(["date", "ticker"]), tmp_path / "alphas.csv"):
        signals = {"value": source, "momentum": {"path": source, "signal_column": "Mom 12"}}
        np.testing.assert_allclose(expected(signals, signal_kind="score"), apart)
        with pytest.raises(InputError, match=r"signals\.quality"):
            expected({"value": source, "quality": source}, signal_kind="score")


def test_own_code_sees_a_column_for_each():
    def of_the_second(view):
        return view.signals["b"].fillna(0) / 100

    seen = expected({"a": dated(FIRST), "b": dated(SECOND)}, expected_returns=of_the_second)
    np.testing.assert_allclose(seen, np.nan_to_num(SECOND) / 100)


@pytest.mark.parametrize(
    ("signals", "keys", "message"),
    [
        ({}, {}, "several of those by name"),
        ({"a": 3}, {}, "signals.a"),
        ({"a": {"weight": 1}}, {}, "give the `path`"),
        ({"a": "a.csv", "weight": 2}, {}, "key of one signal"),
        ({"a": {"path": "a.csv", "wieght": 2}}, {}, "Did you mean 'weight'"),
        ({"a": {"path": "a.csv", "weight": 0}}, {}, "every weight is 0"),
        ({"a": {"path": "a.csv", "weight": -1}}, {}, "only a score"),
        (
            {"a": {"path": "a.csv", "information_coefficient": 0.1}},
            {},
            "signals.a.information_coefficient would",
        ),
        ({"a": {"path": "a.csv", "information_coefficient": 5}}, {}, "Write 5% as 0.05"),
        (
            {"a": {"path": "a.csv", "signal_kind": "return"}},
            {"signal_kind": "score"},
            "each signal has its own",
        ),
        ({"a": "absent.csv"}, {}, "signals.a.*absent.csv"),
        ({"a": dated(FIRST / 100), "b": dated(FIRST)}, {}, "signals.b: S5 has 9"),
        ({"a": dated(FIRST / 100).add_prefix("x")}, {}, "signals.a: none of its tickers"),
    ],
)
def test_mistakes_name_the_signal(signals, keys, message):
    with pytest.raises(InputError, match=message):
        decision(signals, **keys)


def test_the_job_equals_the_backtest_and_replays_without_the_files(home):
    table = (
        'objective = "mean_variance"\nexpected_returns = "signal"\nsignal_kind = "score"\n'
        "[portfolios.core.signals]\n"
        'slow = { path = "slow.csv", weight = 3, information_coefficient = 0.2 }\nfast = "fast.csv"'
    )
    prices = configure(home.parent, PRICES, table)
    for name, days in (("slow", 40), ("fast", 5)):
        prices.pct_change(days).iloc[40::5].assign(**{"S0": np.nan} if name == "fast" else {}).to_csv(
            f"{name}.csv"
        )
    tested = rebalancer("backtest", "--json").json["weights"]
    for each in tested[:3]:
        rebalancer("run", "--as-of", each["as_of"])
        live = rebalancer("weights", "core", "--json").json["weights"]
        assert live == pytest.approx(dict.fromkeys(live, 0) | each["weights"])
    for name in ("slow", "fast"):
        Path(f"{name}.csv").unlink()
    rebalancer("replay", "core", "--all")
    assert "lack the signal fast" in rebalancer("explain", "core").out


def test_a_slow_column_lasts_through_the_dates_of_a_fast_one():
    columns = {"slow": dated(FIRST, row=-9), "fast": pd.concat([dated(FIRST, row=-9), dated(SECOND)])}
    table = pd.concat({name: each.stack() for name, each in columns.items()}, axis=1)
    table = table.rename_axis(["date", "ticker"])
    together = expected({"slow": table, "fast": table}, signal_kind="score")
    np.testing.assert_allclose(together, expected(columns, signal_kind="score"))


def test_each_signal_follows_a_rename():
    actions = pd.DataFrame(
        {"date": [PRICES.index[-20]], "ticker": ["OLD"], "action": ["rename"], "into": ["S0"]}
    )
    signals = {"a": dated(FIRST), "b": dated(SECOND, row=-30)}
    renamed = signals | {"b": signals["b"].rename(columns={"S0": "OLD"})}
    np.testing.assert_allclose(
        expected(renamed, signal_kind="score", actions=actions), expected(signals, signal_kind="score")
    )


def test_one_frame_of_dates_by_tickers_may_serve_two_signals():
    frame = dated(FIRST)
    signals = {"plain": frame, "bold": {"frame": frame, "information_coefficient": 0.15}}
    np.testing.assert_allclose(expected(signals, signal_kind="score"), 0.1 * VOLATILITIES * z(FIRST))


def test_a_code_for_a_missing_score_is_refused_and_a_long_tail_is_not():
    prices = factor_market(120, 20)[0]
    scores = pd.DataFrame([[40, *np.linspace(-1, 1, 19)]], prices.index[-1:], prices.columns)
    accepted = portfolio.optimize(prices, signals=scores, signal_kind="score", **KEYS)
    assert accepted.expected_returns.idxmax() == "T00"
    with pytest.raises(DataError, match="T00 has the score -999"):
        portfolio.optimize(prices, signals=scores.replace(40, -999), signal_kind="score", **KEYS)


def test_a_lone_signal_is_the_column_of_its_name_among_several():
    table = pd.DataFrame({"first": dated(FIRST).stack(), "second": dated(SECOND).stack()})
    table = table.rename_axis(["date", "ticker"])
    by_hand = VOLATILITIES * 0.05 * z(FIRST)
    np.testing.assert_allclose(expected({"first": table}, signal_kind="score"), by_hand)
    with pytest.raises(InputError, match="Set signal_column to one of 'first', 'second'"):
        expected({"third": table}, signal_kind="score")
