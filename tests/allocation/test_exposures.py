"""`exposure_bounds` and `group_neutral`, against sums and styles worked out here."""

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.decision.arguments.market import prepare
from portfolio.decision.watching import drift_beyond_limits
from portfolio.errors import DataError, InputError
from tests.support.factor_market import factor_market

PRICES, KEYS, _ = factor_market(400, 30)
GROUPS = pd.Series(KEYS["groups"]).where(lambda each: each.index < "T20", "Banks")
DURATION = pd.Series(np.linspace(1, 12, 30), PRICES.columns)


def score(values):
    drawn_in = ((values - values.mean()) / values.std(ddof=0)).clip(-3, 3)
    return (drawn_in - drawn_in.mean()) / drawn_in.std(ddof=0)


@pytest.mark.parametrize("estimator", ["factor", "adaptive_peers", "ledoit_wolf"])
@pytest.mark.parametrize("scale", [1, 1e9])
def test_the_users_exposure_is_bounded_as_written(estimator, scale):
    bounds = {"duration": [9 * scale, 10 * scale]}
    decision = portfolio.optimize(
        PRICES, estimator=estimator, exposures={"duration": scale * DURATION}, exposure_bounds=bounds
    )
    assert decision.weights @ DURATION == pytest.approx(9)


def test_styles_are_scores_against_the_universe():
    styles = {
        "momentum": np.log(PRICES.iloc[-22] / PRICES.iloc[-253]),
        "reversal": -np.log(PRICES.iloc[-1] / PRICES.iloc[-22]),
        "liquidity": np.log((PRICES * KEYS["volume"]).iloc[-63:].mean()),
        "size": np.log(KEYS["market_caps"].iloc[-1]),
    }
    wanted = dict(zip(styles, [0.3, -0.2, 0.1, 0.0], strict=True))
    weights = portfolio.optimize(
        PRICES,
        volume=KEYS["volume"],
        market_caps=KEYS["market_caps"],
        exposure_bounds={name: [level, level] for name, level in wanted.items()},
    ).weights
    assert {name: weights @ score(each) for name, each in styles.items()} == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"exposure_bounds": {"momentun": [0, 0]}}, "'momentun' is neither a style.*momentum"),
        ({"exposure_bounds": {"size": [0, 0]}}, "size needs `market_caps`"),
        ({"exposure_bounds": {"liquidity": [0, 0]}}, "liquidity needs volumes"),
        ({"group_neutral": True}, "group_neutral needs `groups`"),
        ({"group_neutral": "country", "groups": GROUPS}, "'country' is not a grouping"),
    ],
)
def test_what_cannot_be_measured_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        portfolio.optimize(PRICES, **keys)


@pytest.mark.parametrize("estimator", ["factor", "adaptive_peers"])
def test_a_neutral_book_has_nothing_in_any_group(estimator):
    keys = {"mandate": "market_neutral", "groups": GROUPS, "estimator": estimator}
    weights = portfolio.optimize(PRICES, group_neutral=True, **keys).weights
    assert weights.abs().sum() > 0.1
    assert weights.groupby(GROUPS).sum().tolist() == pytest.approx([0, 0, 0], abs=1e-9)


@pytest.mark.parametrize("keys", [{}, {"objective": "risk_parity"}, {"risk_target": 0.05}])
def test_without_a_benchmark_each_group_has_its_share_of_the_tickers(keys):
    weights = portfolio.optimize(PRICES, groups=GROUPS, group_neutral=True, **keys).weights
    shares = weights.groupby(GROUPS).sum() / weights.sum()
    assert shares.to_dict() == pytest.approx(GROUPS.value_counts(normalize=True).to_dict())


def test_with_a_benchmark_each_group_has_its_weight_even_that_of_members_not_held():
    benchmark = DURATION / DURATION.sum()
    weights = portfolio.optimize(
        PRICES, tickers=PRICES.columns[:15], groups=GROUPS, group_neutral=True, benchmark=benchmark
    ).weights
    assert weights.groupby(GROUPS).sum().to_dict() == pytest.approx(benchmark.groupby(GROUPS).sum().to_dict())


def test_several_groupings_are_neutral_at_once():
    groups = pd.DataFrame({"sector": GROUPS, "country": np.where(DURATION > 5, "US", "JP")})
    weights = portfolio.optimize(
        PRICES, mandate="market_neutral", groups=groups, group_neutral=["sector", "country"]
    ).weights
    assert max(weights.groupby(labels).sum().abs().max() for _, labels in groups.items()) < 1e-9


@pytest.mark.parametrize("key", ["exposures", "market_caps"])
def test_a_table_that_nothing_reads_is_refused(key):
    with pytest.raises(InputError, match=f"{key} would have no effect"):
        portfolio.optimize(PRICES, **{key: KEYS[key]})


def test_a_ticker_without_a_limited_exposure_is_sold_and_most_stop_the_rebalance():
    keys = {"exposure_bounds": {"duration": [5, 6]}, "current": {"T00": 1.0}}
    decision = portfolio.optimize(PRICES, exposures={"duration": DURATION.drop("T00")}, **keys)
    assert "no value for an exposure" in decision.excluded["T00"]
    with pytest.raises(DataError, match="Most tickers have no exposure to duration"):
        portfolio.optimize(PRICES, exposures={"duration": DURATION[:10]}, **keys)


def test_drift_from_neutral_groups_is_measured_against_the_benchmark():
    benchmark = DURATION / DURATION.sum()
    market, strategy = prepare(PRICES, groups=GROUPS, group_neutral=True, benchmark=benchmark)
    excess = drift_beyond_limits(market, len(PRICES) - 1, strategy, benchmark.to_numpy(), None)
    assert excess["group"] == pytest.approx(0, abs=1e-12)
