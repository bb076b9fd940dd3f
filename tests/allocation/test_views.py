"""Equilibrium and Black-Litterman returns, through `optimize` and `backtest`."""

import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.errors import InputError

# He and Litterman, The Intuition Behind Black-Litterman Model Portfolios, tables 1 and 2.
COUNTRIES = ["AU", "CA", "FR", "DE", "JP", "UK", "US"]
MARKET = pd.Series([1.6, 2.2, 5.2, 5.5, 11.6, 12.4, 61.5], COUNTRIES) / 100
VOLATILITIES = np.array([16.0, 20.3, 24.8, 27.1, 21.0, 20.0, 18.7]) / 100
CORRELATIONS = np.eye(7)
CORRELATIONS[np.tril_indices(7, -1)] = [
    *(0.488, 0.478, 0.664, 0.515, 0.655, 0.861, 0.439, 0.310, 0.355, 0.354, 0.512),
    *(0.608, 0.783, 0.777, 0.405, 0.491, 0.779, 0.668, 0.653, 0.306, 0.652),
]
COVARIANCE = np.maximum(CORRELATIONS, CORRELATIONS.T) * np.outer(VOLATILITIES, VOLATILITIES)
GERMANY = {"assets": "DE", "versus": ["FR", "UK"], "expected_return": 0.05}
CANADA = {"assets": "CA", "versus": "US", "expected_return": 0.03}


@pytest.fixture(scope="module")
def prices():
    """Their last 500 returns have exactly the paper's covariance."""
    noise = np.random.default_rng(0).standard_normal((500, 7))
    noise -= noise.mean(axis=0)
    white = noise @ np.linalg.inv(np.linalg.cholesky(np.cov(noise.T))).T
    returns = white @ np.linalg.cholesky(COVARIANCE / 252).T
    levels = 100 * np.cumprod(1 + np.vstack([np.zeros(7), returns]), axis=0)
    return pd.DataFrame(levels, pd.bdate_range("2020-01-01", periods=501), COUNTRIES)


def decide(prices, views, **keys):
    usual = {
        "objective": "mean_variance",
        "mandate": "long_short",
        "estimator": "sample",
        "benchmark": MARKET,
    }
    return portfolio.optimize(prices, expected_returns="black_litterman", views=views, **usual | keys)


def by_the_paper(picks, stated, confidences, tau=0.05, cash=0.0):
    """Its equations 8, 9 and 13, with every inverse written out."""
    picks, confidences, inverse = np.array(picks, float), np.array(confidences), np.linalg.inv
    omega = np.diag(np.diag(picks @ (tau * COVARIANCE) @ picks.T) * (1 - confidences) / confidences)
    doubt = inverse(inverse(tau * COVARIANCE) + picks.T @ inverse(omega) @ picks)
    prior, excess = 2.5 * COVARIANCE @ MARKET.to_numpy(), stated - cash * picks.sum(axis=1)
    returns = doubt @ (inverse(tau * COVARIANCE) @ prior + picks.T @ inverse(omega) @ excess)
    return returns + cash, inverse(2.5 * (COVARIANCE + doubt)) @ returns


def test_equilibrium_returns_are_the_published_ones(prices):
    decision = portfolio.optimize(
        prices, objective="max_sharpe", expected_returns="equilibrium", estimator="sample", benchmark=MARKET
    )
    assert (100 * decision.expected_returns).round(1).tolist() == [3.9, 6.9, 8.4, 9.0, 4.3, 6.8, 7.6]


@pytest.mark.parametrize(
    ("views", "returns", "weights"),
    [
        ([GERMANY], [4.3, 7.6, 9.3, 11.0, 4.5, 7.0, 8.1], [1.5, 2.1, -4.0, 35.4, 11.0, -9.5, 58.6]),
        ([GERMANY, CANADA], [4.4, 8.7, 9.5, 11.2, 4.6, 7.0, 7.5], [1.5, 41.9, -3.4, 33.6, 11.0, -8.2, 18.8]),
        (
            [GERMANY, CANADA | {"expected_return": 0.04}],
            [4.4, 9.1, 9.5, 11.3, 4.6, 7.0, 7.3],
            [1.5, 53.3, -3.3, 33.1, 11.0, -7.8, 7.3],
        ),
        (
            [GERMANY | {"confidence": 1 / 3}, CANADA | {"expected_return": 0.04}],
            [4.3, 8.9, 9.3, 10.6, 4.6, 6.9, 7.2],
            [1.5, 53.9, -0.5, 23.6, 11.0, -1.1, 6.8],
        ),
    ],
    ids=["table 4", "table 5", "table 6", "table 7"],
)
@pytest.mark.parametrize("objective", ["mean_variance", "max_sharpe"])
def test_he_and_littermans_example(prices, objective, views, returns, weights):
    decision = decide(prices, views, objective=objective)
    assert 100 * decision.expected_returns.to_numpy() == pytest.approx(returns, abs=0.051)
    assert 100 * decision.weights.to_numpy() / 1.05 == pytest.approx(weights, abs=0.06)
    picks = [[0, 0, -5.2 / 17.6, 1, 0, -12.4 / 17.6, 0], [0, 1, 0, 0, 0, 0, -1]][: len(views)]
    stated, confidences = (
        [view.get(key, 0.5) for view in views] for key in ("expected_return", "confidence")
    )
    exact_returns, exact_weights = by_the_paper(picks, stated, confidences)
    assert decision.expected_returns.to_numpy() == pytest.approx(exact_returns, abs=1e-10)
    assert decision.weights.to_numpy() / 1.05 == pytest.approx(exact_weights, abs=1e-7)


@pytest.mark.parametrize("objective", ["mean_variance", "max_sharpe"])
@pytest.mark.parametrize("expected_returns", ["equilibrium", "black_litterman"])
@pytest.mark.parametrize("keys", [{}, {"risk_free_rate": 0.04, "market_risk_aversion": 4}])
def test_without_views_the_benchmark_comes_back(prices, objective, expected_returns, keys):
    decision = portfolio.optimize(
        prices, objective=objective, expected_returns=expected_returns, benchmark=100 * MARKET, **keys
    )
    assert decision.weights.to_numpy() == pytest.approx(MARKET.to_numpy(), abs=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_random_views_follow_the_papers_formula(prices, seed):
    random = np.random.default_rng(seed)
    views, picks = [], np.zeros((4, 7))
    for row, size in enumerate([1, 2, 3, 5]):
        chosen, shares = random.permutation(7)[:size], random.uniform(1, 3, size)
        long, short = slice((size + 1) // 2), slice((size + 1) // 2, None)
        view = {"expected_return": random.uniform(-0.05, 0.1), "confidence": random.uniform(0.05, 0.95)}
        for key, side, sign in (("assets", long, 1), ("versus", short, -1)):
            view[key] = dict(zip(MARKET.index[chosen[side]], shares[side].tolist(), strict=True))
            picks[row, chosen[side]] = sign * shares[side] / (shares[side].sum() or 1)
        views.append(view)
    frame = pd.DataFrame(views)
    expected, _ = by_the_paper(picks, frame["expected_return"].to_numpy(), frame["confidence"], cash=0.03)
    for given in (views, frame):
        found = decide(prices, given, risk_free_rate=0.03).expected_returns
        assert found.to_numpy() == pytest.approx(expected, abs=1e-10)


def test_a_certain_absolute_view_is_the_total_return(prices):
    decision = decide(
        prices, [{"assets": "JP", "expected_return": 0.06, "confidence": 1}], risk_free_rate=0.04
    )
    (view,) = decision.views
    assert decision.expected_returns["JP"] == pytest.approx(0.06) == view.blended
    assert view.equilibrium == pytest.approx(0.04 + 2.5 * COVARIANCE[4] @ MARKET)
    assert decision.weights["JP"] < MARKET["JP"]


def test_a_group_counts_in_the_benchmarks_proportions(prices):
    groups = {"FR": "Rest of Europe", "UK": "Rest of Europe", "US": "America"}
    by_group = decide(prices, [GERMANY | {"versus": "rest of europe"}], groups=groups)
    assert by_group.weights.to_numpy() == pytest.approx(decide(prices, [GERMANY]).weights.to_numpy())


def test_a_member_that_cannot_be_held_still_shapes_the_returns(prices):
    others = [name for name in COUNTRIES if name != "DE"]
    whole, part = decide(prices, [GERMANY]), decide(prices, [GERMANY], tickers=others)
    assert part.expected_returns.to_dict() == pytest.approx(whole.expected_returns[others].to_dict())
    assert "DE" not in part.weights


def test_a_view_on_a_ticker_that_has_stopped_trading_is_set_aside(prices):
    ended = prices.assign(XX=prices["AU"][::-1].to_numpy())
    ended.iloc[-30:, -1] = np.nan
    decision = decide(ended, [GERMANY | {"versus": "XX"}])
    assert "The view on DE versus XX is set aside: XX has no current prices or too few." in decision.notes
    assert decision.weights.to_numpy() == pytest.approx(MARKET.to_numpy(), abs=1e-7)


def test_a_dated_view_counts_from_its_date_until_it_ends(prices, tmp_path):
    path = tmp_path / "views.csv"
    path.write_text(
        "Date,Assets,Versus,Expected return,Confidence,Until,Comment\n"
        "2020-06-15,JP,,6%,,,lasts a year\n"
        "2020-08-15,DE,FR + UK,5%,50%,,\n"
        "2020-10-15,UK + FR,DE,-2%,50%,,replaces it\n"
        "2020-12-15,DE,FR + UK,,,,ends it\n"
        "2021-02-15,CA,0.5 US + 0.5 AU,3%,0.2,2021-03-31,\n"
    )
    keys = {"objective": "max_sharpe", "expected_returns": "black_litterman", "benchmark": MARKET}
    result = portfolio.backtest(prices, start="2020-05-01", views=path, **keys)
    seen = {
        f"{each.as_of:%Y-%m}": [round(view.stated, 9) for view in each.views] for each in result.decisions
    }
    assert [seen[month] for month in ("2020-05", "2020-06", "2020-08", "2020-10", "2020-12")] == [
        *([], [0.06], [0.06, 0.05], [0.06, -0.02], [0.06])
    ]
    assert [seen[month] for month in ("2021-03", "2021-04", "2021-06")] == [[0.06, 0.03], [0.06], []]


def certain(assets, expected_return, versus=()):
    return {"assets": assets, "versus": versus, "expected_return": expected_return, "confidence": 1}


def test_certain_views_may_repeat_each_other(prices):
    views = [certain("DE", 0.1), certain("FR", 0.07), certain("DE", 0.03, "FR")]
    assert decide(prices, views).expected_returns[["DE", "FR"]].tolist() == pytest.approx([0.1, 0.07])


@pytest.mark.parametrize(
    ("views", "message"),
    [
        ([GERMANY | {"expected_return": 5}], "Write 5% as 0.05"),
        ([GERMANY | {"expected_return": 0.75}], "Write 0.75% as 0.0075"),
        ([GERMANY | {"confidence": 50}], "Write 50% as 0.5"),
        ([GERMANY | {"assets": "DEE"}], "Did you mean 'DE'"),
        ([GERMANY | {"verses": "US"}], "Did you mean 'versus'"),
        ([GERMANY | {"assets": {"DE": 1, "US": -1}}], "under versus"),
        ({"DE": 0.05}, "a list of tables"),
        (pd.DataFrame([{"assets": "DE", "verses": "US", "expected_return": 0.05}]), "Did you mean 'versus'"),
        (
            [certain("DE", 0.1), certain("JP", 0.05), certain("FR", 0.07), certain("DE", 0.05, "FR")],
            "contradict each other .*: DE; FR; DE versus FR\\.",
        ),
    ],
)
def test_mistaken_views_are_refused(prices, views, message):
    with pytest.raises(InputError, match=message):
        decide(prices, views)


def test_views_and_equilibrium_need_their_other_keys(prices):
    with pytest.raises(InputError, match="needs `benchmark`"):
        portfolio.optimize(prices, objective="max_sharpe", expected_returns="equilibrium")
    with pytest.raises(InputError, match="views would have no effect"):
        portfolio.optimize(prices, objective="max_sharpe", views=[GERMANY])
