"""Costs and liquidity in one decision and in a backtest."""

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.allocation.methods import METHODS
from portfolio.errors import DataError, InfeasibleError, InputError
from tests.support.allocation_cases import tight_minimum
from tests.support.liquidity import day_volumes, impact_rates, made_up_volumes, returns_of_an_account
from tests.support.portfolios import TICKERS, made_up_prices

PRICES = made_up_prices()
VOLUMES = made_up_volumes(PRICES)
DAY = "2023-06-30"
QUICK = {"estimator": "sample", "window": 100, "volume": VOLUMES}
SPREADS = pd.Series(np.linspace(12, 1, 8), TICKERS)
FEES = pd.Series(np.linspace(900, 30, 8), TICKERS)
EVEN = dict.fromkeys(TICKERS, 0.125)


def decided(**keys):
    return portfolio.optimize(PRICES, as_of=DAY, **QUICK | keys)


def scores(persistence, seed=0):
    rng, rows = np.random.default_rng(seed), [np.zeros(60)]
    for _ in PRICES.index:
        rows.append(persistence * rows[-1] + rng.normal(size=60))
    return pd.DataFrame(rows[1:], PRICES.index, [f"T{number}" for number in range(60)])


@pytest.mark.parametrize("objective", ["mean_variance", "max_sharpe"])
def test_the_optimiser_weighs_the_documented_costs(objective):
    held = pd.Series(np.linspace(0.45, -0.2, 8), TICKERS)
    keys = {"cost_bps": SPREADS, "borrow_bps": FEES, "impact": 0.8, "capital": 5e7, "holding_period": 40}
    decision = decided(objective=objective, mandate="long_short", current=held, **keys)
    window = PRICES.pct_change().loc[:DAY].iloc[-100:]
    rates, weights = impact_rates(PRICES, VOLUMES, DAY, 0.8, 5e7).to_numpy(), cp.Variable(8)
    sizes = cp.abs(weights - held.to_numpy())
    once = SPREADS.to_numpy() / 1e4 @ sizes + rates @ sizes**1.5
    borrowing = FEES.to_numpy() / 1e4 @ cp.neg(weights)
    net = window.mean().to_numpy() @ weights - once / 40 - borrowing / 252
    variance = cp.quad_form(weights, window.cov().to_numpy())
    weights.value = decision.weights.to_numpy()
    assert decision.expected_cost == pytest.approx(once.value)
    assert decision.expected_costs.borrowing == pytest.approx(borrowing.value)
    # Only the best ratio's portfolio is also best at a risk aversion of half its return over its variance.
    aversion = 50 if objective == "mean_variance" else net.value / variance.value / 2
    tight_minimum(
        1e4 * (aversion * variance - net),
        [cp.sum(weights) == 1, cp.norm1(weights) <= 2, cp.abs(weights) <= 1],
    )
    assert decision.weights.to_numpy() == pytest.approx(weights.value, abs=1e-5)


def test_plain_rates_move_the_weights_only_when_asked_to():
    keys = {"objective": "mean_variance", "current": EVEN}
    free = decided(cost_bps=0, **keys)
    assert decided(cost_bps=100, **keys).weights.equals(free.weights)
    assert decided(cost_bps=100, weigh_costs=True, holding_period=5, **keys).turnover < 0.9 * free.turnover
    assert decided(impact=1, capital=1e9, weigh_costs=False, **keys).weights.equals(free.weights)


@pytest.mark.parametrize("lag", [0, 1])
def test_a_backtest_pays_what_a_separate_ledger_does(lag):
    fees = pd.DataFrame([FEES, 3 * FEES], pd.to_datetime(["2022-01-03", "2023-09-13"]))
    keys = {"cost_bps": SPREADS, "impact": 1.0, "capital": 2e8}
    book = {"mandate": "market_neutral", "objective": "max_return", "risk_target": 0.06, "schedule": "weekly"}
    result = portfolio.backtest(
        PRICES, start=DAY, execution_lag=lag, borrow_bps=fees, **book, **keys, **QUICK
    )
    daily_fees = fees.reindex(PRICES.index, method="ffill")
    expected = returns_of_an_account(PRICES, VOLUMES, result.weights, lag=lag, borrow_bps=daily_fees, **keys)
    assert result.returns.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-12)
    assert result.summary["annual_cost"] > 0.01


def test_a_position_is_taken_to_last_as_long_as_its_forecast():
    prices = made_up_prices(scores(0).columns)
    keys = {
        "mandate": "market_neutral",
        "expected_returns": "signal",
        "signal_kind": "score",
        "weigh_costs": True,
    }
    lives = [
        portfolio.optimize(
            prices, signals=signals, estimator="ledoit_wolf", **keys
        ).expected_costs.holding_days
        for signals in (
            scores(0),
            scores(0.95),
            scores(0.999),
            scores(0).iloc[[0] * len(prices)].set_axis(prices.index),
            scores(0)[-1:],
        )
    ]
    assert lives[0] < 30
    now, before = (
        prices.pct_change().iloc[: end + 1].std() * (row - row.mean())
        for end, row in ((end, scores(0.95).iloc[end]) for end in (len(prices) - 1, len(prices) - 22))
    )
    assert 25 < lives[1] < 60
    assert lives[1] == pytest.approx(21 / (1 - now.corr(before)), rel=0.01)
    assert lives[2:] == [63, 63, 63]


def test_trades_and_positions_stay_within_their_shares_of_volume():
    most = day_volumes(PRICES, VOLUMES, DAY) / 1e8
    free = decided(current=EVEN).weights
    capped = decided(current=EVEN, capital=1e8, max_trade_volume_share=0.1)
    assert ((capped.weights - 0.125).abs() / most).max() == pytest.approx(0.1)
    assert capped.expected_costs.largest_volume_share == pytest.approx(0.1)
    assert (free / most).max() > 1
    assert (decided(capital=1e8, max_position_volume_share=0.5).weights / most).max() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("held", "keys"),
    [
        (0.02, {"membership": pd.DataFrame({"ticker": TICKERS[1:], "start": "2020-01-01", "end": None})}),
        (0.02, {"bounds": {"A": [0, 0]}}),
        (-0.02, {"mandate": "long_short", "objective": "mean_variance", "shortable": {"default": 1, "A": 0}}),
    ],
)
def test_a_sale_too_large_for_one_rebalance_is_spread_over_several(held, keys):
    most = 0.1 * day_volumes(PRICES, VOLUMES, DAY)["A"] / 1e8
    weights = pd.Series({"A": held, "G": 0.5 - held, "H": 0.5})
    if "shortable" in keys:
        keys = keys | {"bounds": {"A": [-1, 0]}}
    for step in range(1, int(0.02 / most) + 1):
        decision = decided(current=weights, capital=1e8, max_trade_volume_share=0.1, **keys)
        weights = decision.weights
        assert weights["A"] == pytest.approx(held - np.sign(held) * step * most)
        assert weights.sum() == pytest.approx(1)
        assert "trades_spread" in decision.allocation.fallbacks
        assert any("later rebalances" in note and "A (" in note for note in decision.notes)
        assert "A" not in decision.excluded
    last = decided(current=weights, capital=1e8, max_trade_volume_share=0.1, **keys)
    assert last.weights.get("A", 0) == 0
    assert not last.allocation.fallbacks


def test_only_what_can_be_borrowed_is_sold_short():
    flags = pd.Series(True, TICKERS)
    free = decided(mandate="long_short", shortable=flags).weights
    flags[free.idxmin()] = False
    dated = pd.DataFrame([flags, ~flags], pd.to_datetime([DAY, "2023-07-03"]))
    assert free.min() < -0.01
    for table in (flags, flags.to_dict(), dated, flags[flags].astype(int)):
        assert decided(mandate="long_short", shortable=table).weights[free.idxmin()] == 0


def test_a_fund_too_large_to_invest_at_once_holds_cash_meanwhile():
    most = 0.05 * day_volumes(PRICES, VOLUMES, DAY) / 1e8
    first = decided(objective="equal_weight", capital=1e8, max_trade_volume_share=0.05)
    assert first.weights.to_numpy() == pytest.approx(most.clip(upper=0.125).to_numpy())
    assert first.allocation.fallbacks == ("limits_deferred",)
    assert "Meanwhile, net exposure is" in first.notes[-1]


@pytest.mark.parametrize("missing", [0, np.nan])
def test_a_ticker_without_volume_is_not_traded(missing):
    volumes = VOLUMES.copy()
    volumes.loc["2023-05-01":, "A"] = missing
    keys = {"volume": volumes, "capital": 1e8, "impact": 1}
    assert "no volume" in decided(**keys).excluded["A"]
    assert decided(current=EVEN, **keys).weights["A"] == 0.125
    volumes.loc["2023-05-01":] = missing
    with pytest.raises(DataError, match="no volume"):
        decided(**keys)


def test_a_ticker_without_a_rate_pays_the_default_or_the_highest():
    keys = {"objective": "equal_weight"}
    assert decided(cost_bps={"A": 2, "default": 10}, **keys).expected_cost == pytest.approx(9e-4)
    highest = decided(cost_bps={"A": 2, "B": 10}, **keys)
    assert highest.expected_cost == pytest.approx(9e-4)
    assert "cost_bps has no rate for C, D" in " ".join(highest.notes)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"impact": 1}, "impact needs capital"),
        ({"max_trade_volume_share": 0.1}, "needs capital"),
        ({"max_trade_volume_share": 10, "capital": 1e8}, "max_trade_volume_share"),
        ({"capital": 1e8}, "capital would have no effect"),
        ({"capital": 200, "impact": 1}, "capital"),
        ({"capital": 1e8, "impact": 1, "volume": None}, "needs volumes"),
        ({"weigh_costs": True}, "weigh_costs would have no effect"),
        ({"objective": "min_cvar", "weigh_costs": True}, "no effect.*Set risk_aversion"),
        ({"objective": "mean_variance", "holding_period": 5}, "holding_period would have no effect"),
        ({"cost_bps": SPREADS / 1e4}, "looks like a fraction"),
        ({"cost_bps": -SPREADS}, "A has -12"),
        ({"cost_bps": {"a": 3, "A": 4}}, "Spell them alike"),
        ({"mandate": "long_short", "borrow_bps": FEES / 100}, "0.3 looks like a fraction or a percentage"),
        ({"borrow_bps": FEES}, "nothing can be short"),
        ({"mandate": "long_short", "shortable": {"A": 5000}}, "Give 1 where"),
        ({"objective": "max_return"}, "needs risk_target"),
        ({"cost_bps": {"defualt": 5, "A": 90}}, "'defualt' is not among.*Did you mean 'default'"),
        ({"mandate": "long_short", "shortable": {"default": 1, "A": 0, "BB": 0}}, "'BB' is not among"),
    ],
)
def test_bad_settings_are_refused(keys, words):
    with pytest.raises(InputError, match=words):
        decided(**keys)


def test_a_spreadsheets_error_is_not_taken_for_the_default_fee(tmp_path):
    (tmp_path / "fees.csv").write_text("ticker,borrow_bps\ndefault,30\nA,#REF!\nB,45\n")
    with pytest.raises(InputError, match=r"line 3.*spreadsheet's error"):
        decided(mandate="long_short", borrow_bps=tmp_path / "fees.csv")


def test_a_capacity_table_has_one_backtest_for_each_size():
    keys = {"objective": "mean_variance", "impact": 1, "start": DAY, **QUICK}
    table = portfolio.capacity(PRICES, capitals=[1e9, 1e6], **keys).table
    assert list(table.index) == [1e6, 1e9]
    for capital, row in table.iterrows():
        alone = portfolio.backtest(PRICES, capital=capital, **keys).summary
        assert [row["net_return"], row["annual_cost"]] == pytest.approx(
            [alone["annual_return"], alone["annual_cost"]]
        )
    assert table["annual_cost"].is_monotonic_increasing


NEEDED = {
    "max_return": {"risk_target": 0.17},
    "fixed": {"weights": EVEN},
    "min_tracking_error": {"benchmark": EVEN},
}
SEEKING_RETURN = {"min_cvar": 0.2, "min_cdar": 0.05, "min_semivariance": 100, "mean_variance": 50}


@pytest.mark.parametrize("objective", list(METHODS))
def test_every_objective_pays_its_costs_and_keeps_to_its_caps(objective):
    keys = {"objective": objective, **NEEDED.get(objective, {}), **QUICK}
    rates = {"cost_bps": SPREADS, "impact": 1.0, "capital": 2e7}
    result = portfolio.backtest(PRICES, start="2023-10-31", max_trade_volume_share=0.1, **rates, **keys)
    no_fees = pd.DataFrame(0.0, PRICES.index, TICKERS)
    expected = returns_of_an_account(PRICES, VOLUMES, result.weights, lag=1, borrow_bps=no_fees, **rates)
    assert result.returns.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-12)
    assert max(each.expected_costs.largest_volume_share for each in result.decisions) < 0.1 + 1e-6


@pytest.mark.parametrize(("objective", "aversion"), SEEKING_RETURN.items())
def test_an_objective_that_seeks_return_trades_less_at_a_larger_size(objective, aversion):
    keys = {"objective": objective, "risk_aversion": aversion, "current": EVEN, "impact": 1}
    small, large = (decided(capital=capital, holding_period=21, **keys) for capital in (1e6, 1e10))
    assert large.turnover < 0.7 * small.turnover
    assert decided(capital=1e10, weigh_costs=False, **keys).turnover > 0.99 * small.turnover


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"max_turnover": 0.01},
        {"risk_target": 0.06, "objective": "max_return"},
        {"risk_target": 0.06, "objective": "max_return", "impact": 1, "capital": 1e7},
        {"max_trade_volume_share": 1, "capital": 1e4},
    ],
)
def test_a_neutral_book_that_can_borrow_nothing_is_closed_once_a_person_agrees(keys):
    keys = keys | {"mandate": "market_neutral", "shortable": {"A": 0}}
    closed = decided(current={"A": -0.3, "B": 0.3}, **keys)
    assert not closed.weights.any()
    assert "all_cash" in closed.allocation.fallbacks
    assert "closes every position" in closed.doubts[0].detail
    with pytest.raises(InfeasibleError, match=r"holds nothing.*shortable lets no eligible ticker"):
        decided(**keys)


def test_days_on_which_the_feed_gave_no_volumes_do_not_shrink_the_market():
    volumes = VOLUMES.copy()
    volumes.loc["2023-06-12":] = np.nan
    usual = (PRICES * volumes).loc[:DAY].iloc[-21:].mean()
    capped = decided(objective="equal_weight", volume=volumes, capital=1e10, max_trade_volume_share=0.05)
    assert capped.weights.to_numpy() == pytest.approx(0.05 * usual.to_numpy() / 1e10)


def test_costs_are_named_when_they_stop_a_book_before_its_caps_do():
    keys = {"objective": "max_return", "mandate": "market_neutral", "risk_target": 0.06, "impact": 10}
    assert "Costs stopped it" in " ".join(decided(capital=1e11, max_trade_volume_share=1, **keys).notes)


def test_a_backtest_waits_in_cash_until_something_is_worth_holding():
    offered = pd.DataFrame({"default": [0, 1], "A": [0, 1]}, pd.to_datetime(["2022-01-03", "2023-07-10"]))
    result = portfolio.backtest(PRICES, mandate="market_neutral", shortable=offered, start=DAY, **QUICK)
    assert result.weights.index[0] == pd.Timestamp("2023-07-10")


@pytest.mark.parametrize(
    "text",
    [
        "ticker,shortable\ndefault,TRUE\nTRUE,TRUE\n{0},FALSE\n",
        "date;ticker;shortable\n2023-01-03;default;Yes\n2023-01-03;{0};Yes\n2023-02-01;{0};No\n",
        "date,default,{0}\n2023-01-03,true,true\n2023-02-01,,false\n",
    ],
)
def test_a_spreadsheets_true_and_false_say_what_can_be_borrowed(tmp_path, text):
    shorted = decided(mandate="long_short").weights.idxmin()
    (tmp_path / "borrow.csv").write_text(text.format(shorted))
    found = decided(mandate="long_short", shortable=tmp_path / "borrow.csv").weights
    assert found.equals(decided(mandate="long_short", shortable={"default": 1, shorted: 0}).weights)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"cost_bps": 0.0005}, "cost_bps of 0.0005 is in basis points"),
        ({"borrow_bps": 0.3}, "borrow_bps of 0.3 is in basis points"),
        ({"shortable": PRICES.loc[:"2023-03-31"] * 0 + 1}, "The last date of shortable is 2023-03-31"),
        ({"risk_target": 0.5}, 'Set objective = "max_return"'),
    ],
)
def test_a_setting_that_hardly_acts_is_pointed_out(keys, words):
    assert not decided(mandate="market_neutral").notes
    assert words in " ".join(decided(mandate="market_neutral", **keys).notes)


@pytest.mark.parametrize(
    ("key", "number", "others", "note"),
    [
        ("cost_bps", 5, ["default"], "cost_bps has no rate for H, so its default applies."),
        ("borrow_bps", 30, ["default"], "borrow_bps has no rate for H, so its default applies."),
        ("borrow_bps", 30, [], "borrow_bps has no rate for H, so its highest applies."),
        ("shortable", 1, ["default"], "shortable has no entry for H, so its default applies."),
        ("shortable", 1, [], "shortable has no entry for H, so they cannot be sold short."),
    ],
)
def test_the_notes_name_the_eligible_tickers_that_a_file_lacks(tmp_path, key, number, others, note):
    def notes(names):
        pd.Series(number, [*names, *others], name=key).rename_axis("ticker").to_csv(tmp_path / "terms.csv")
        decision = decided(mandate="long_short", **{key: tmp_path / "terms.csv"})
        return [each for each in decision.notes if each.startswith(key)]

    assert notes([*TICKERS[:-1], "HH"]) == [note]
    assert notes([*TICKERS, "HH"]) == []


def test_a_typed_table_with_a_default_needs_no_note():
    assert "no rate" not in " ".join(decided(cost_bps={"A": 2, "default": 10}).notes)


SLOW = {"capital": 1e9, "max_trade_volume_share": 0.05}


def test_a_position_on_its_way_out_counts_among_the_positions():
    last, leaves = TICKERS[-1], PRICES.index[-60]
    ends = [leaves if ticker == last else None for ticker in TICKERS]
    keys = (
        QUICK
        | SLOW
        | {"membership": pd.DataFrame({"ticker": TICKERS, "start": PRICES.index[0], "end": ends})}
    )
    result = portfolio.backtest(PRICES, objective="equal_weight", **keys)
    assert any(decision.unwinding for decision in result.decisions)
    assert np.allclose(result.periods["gross_exposure"], result.weights.sum(axis=1))
    assert result.periods["positions"].tolist() == (result.weights != 0).sum(axis=1).tolist()

    frontier = portfolio.frontier(PRICES, points=3, current=EVEN, **keys)
    assert np.allclose(frontier.weights.sum(axis=1), 1)


def test_a_fund_that_is_still_being_bought_does_not_stop_at_the_edge_of_its_bands():
    bands = {"relative": 0.02, "trade_to": "edge"}
    result = portfolio.backtest(PRICES, bands=bands, end=PRICES.index[140], **QUICK | SLOW)
    assert result.waits.empty
    assert "bands" in result.periods["trigger"].tolist()
    assert all((decision.targets == decision.centre).all() for decision in result.decisions)
