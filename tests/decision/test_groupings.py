import math
from pathlib import Path

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import portfolio
from portfolio.allocation.inequalities import read_inequalities
from portfolio.decision.watching import drift_beyond_limits
from portfolio.errors import InfeasibleError, InputError
from portfolio.market.references import References
from portfolio.market.renames import Names
from tests.support.allocation_cases import allocate_with, make_universe, tight_minimum
from tests.support.commands import rebalancer
from tests.support.portfolios import TICKERS, configure, made_up_prices, write_prices

PRICES = made_up_prices()
EVEN = {"objective": "equal_weight", "window": 100}
TABLE = pd.DataFrame(
    {
        "class": ["Equity"] * 5 + ["Bonds"] * 2 + ["Other"],
        "country": ["United States"] * 3 + ["Japan", "Other"] + ["United States", "Japan", "Japan"],
    },
    pd.Index(TICKERS, name="ticker"),
)


def totals(decision, column):
    return decision.weights.groupby(TABLE[column]).sum().to_dict()


@pytest.fixture(params=["frame", "ticker column", "mappings", "file", "columns", "files"])
def groups(request, tmp_path):
    TABLE.assign(name="Some fund", size=1.5).to_csv(tmp_path / "all.csv")
    TABLE["class"].to_csv(tmp_path / "first.csv")
    TABLE["country"].to_csv(tmp_path / "country.csv", header=["group"])
    return {
        "frame": TABLE,
        "ticker column": TABLE.reset_index(),
        "mappings": TABLE.to_dict(),
        "file": tmp_path / "all.csv",
        "columns": {"path": tmp_path / "all.csv", "group_column": ["class", "country"]},
        "files": [tmp_path / "first.csv", str(tmp_path / "country.csv")],
    }[request.param]


def test_limits_on_several_groupings_hold_at_once(groups):
    bounds = {"equity": [0.4, 0.4], "Country: Japan": [0.1, 0.1], "class": {"Other": [0.03, 0.03]}}
    decision = portfolio.optimize(PRICES, groups=groups, group_bounds=bounds, **EVEN)
    assert totals(decision, "class") == pytest.approx({"Equity": 0.4, "Bonds": 0.57, "Other": 0.03})
    assert totals(decision, "country")["Japan"] == pytest.approx(0.1)
    with pytest.raises(InputError, match="Write 'class:Other' or 'country:Other'"):
        portfolio.optimize(PRICES, groups=groups, group_bounds={"Other": [0, 0.1]}, **EVEN)


def test_the_main_column_of_one_file_keeps_its_names(tmp_path):
    TABLE[["country", "class"]].set_axis(["country", "sector"], axis=1).to_csv(tmp_path / "all.csv")
    decision = portfolio.optimize(
        PRICES, groups=tmp_path / "all.csv", group_bounds={"Other": [0, 0.02]}, **EVEN
    )
    assert decision.weights.tolist() == pytest.approx([0.14] * 7 + [0.02])
    assert "taken as 'sector:Other', not 'country:Other'" in decision.notes[0]


def test_a_named_bound_overrides_the_default():
    bounds = {"class:*": [0.2, 0.3], "Equity": [0, 0.5]}
    wider = pd.concat([TABLE, pd.DataFrame({"class": ["Not held"]}, ["Z"])])
    decision = portfolio.optimize(PRICES, groups=wider, group_bounds=bounds, **EVEN)
    assert totals(decision, "class") == pytest.approx({"Equity": 0.5, "Bonds": 0.3, "Other": 0.2})
    alone = portfolio.optimize(PRICES, groups=TABLE["class"], group_bounds={"*": [0, 0.4]}, **EVEN)
    assert totals(alone, "class") == pytest.approx({"Equity": 0.4, "Bonds": 0.4, "Other": 0.2})


@pytest.mark.parametrize(
    ("keys", "is_held"),
    [
        ({"group_bounds": {"Equity": [0, 0.5]}}, True),
        ({"linear_constraints": ["Equity <= 3 * Bonds", "A <= B"]}, True),
        ({"group_bounds": {"country:*": [0, 0.5]}}, False),
        ({"linear_constraints": "Japan <= 0.3"}, False),
    ],
)
def test_a_ticker_needs_a_group_only_where_one_is_limited(keys, is_held):
    gappy = TABLE.assign(country=TABLE["country"].drop("A"))
    assert ("A" in portfolio.optimize(PRICES, groups=gappy, **keys, **EVEN).weights) == is_held


def test_own_code_sees_every_grouping():
    seen = []
    portfolio.optimize(PRICES, groups=TABLE, constraints=lambda view: seen.append(view) or [], **EVEN)
    assert seen[0].groupings.to_dict() == TABLE.to_dict()
    assert seen[0].groups.to_dict() == TABLE["class"].to_dict()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Equity <= 2 * Bonds", [({"Equity": 1, "Bonds": -2}, -math.inf, 0)]),
        (
            "BRK-B+7203.T - Real Estate>=-5%",
            [({"BRK-B": 1, "7203.T": 1, "Real Estate": -1}, -0.05, math.inf)],
        ),
        ("AA+ + A- == 1e-1", [({"AA+": 1, "A-": 1}, 0.1, 0.1)]),
        ("GC=F + ^GSPC/2 = EUR/USD", [({"GC=F": 1, "^GSPC": 0.5, "EUR/USD": -1}, 0, 0)]),
        ("A <= 0.25*(A + B) + .1", [({"A": 0.75, "B": -0.25}, -math.inf, 0.1)]),
        (
            """'7203' - "Oil - Gas (US)" ≥ Moody's""",
            [({"7203": 1, "Oil - Gas (US)": -1, "Moody's": -1}, 0, math.inf)],
        ),
        ("0.2 <= M&M.NS * 2 <= 0.4", [({"M&M.NS": 2}, 0.2, math.inf), ({"M&M.NS": 2}, -math.inf, 0.4)]),
    ],
)
def test_text_is_read_as_arithmetic(text, expected):
    assert list(read_inequalities(text)) == expected


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ("A + B", "compares nothing"),
        ("A * B <= 0.1", "only by a number"),
        ("A / 0 <= 1", "divides by zero"),
        ("A <= ", "missing at the end"),
        ("(A <= 1", "not closed"),
        ("(" * 900 + "A", "too deeply"),
        ("7203 <= 0.1", "goes in quotes"),
        ("A <= 1e999", "too large"),
        ("0 <= A >= B", "different ways"),
        ("print('A') <= 1", "a sign is missing"),
        ("Equity <= 60", "Write 60% as 0.6"),
        ("Equty <= 0.6", "Did you mean 'Equity'"),
        ("country <= 0.6", "is a grouping"),
        ({"coefficients": {"A": 1}}, "give low, high or both"),
        ({"coefficients": {"A": 1}, "hihg": 1}, "Did you mean 'high'"),
    ],
)
def test_a_faulty_constraint_is_refused(constraint, message):
    with pytest.raises(InputError, match=message):
        portfolio.optimize(PRICES, groups=TABLE, linear_constraints=[constraint], **EVEN)


@pytest.mark.parametrize("seed", range(15))
def test_linear_constraints_match_cvxpy(seed):
    rng, universe = np.random.default_rng(seed), make_universe(9, seed=seed)
    ratio, unit, loadings = rng.uniform(0.2, 3), 10.0 ** rng.integers(-4, 7), rng.normal(size=9)
    table = {"coefficients": dict(zip(universe.tickers, unit * loadings, strict=True))}
    constraints = [f"G0 + T0 == {ratio} * (G1 - T4)", table | {"high": unit * np.quantile(loadings, 0.3)}]
    weights = allocate_with(
        universe, mandate="long_short", max_gross=math.inf, linear_constraints=constraints
    ).weights
    w = cp.Variable(9)
    limits = [cp.sum(w[::3]) + w[0] == ratio * (w[1] + w[7]), loadings @ w <= np.quantile(loadings, 0.3)]
    least = tight_minimum(cp.quad_form(w, 1e4 * universe.matrix), [*limits, cp.sum(w) == 1, cp.abs(w) <= 1])
    assert 1e4 * weights @ universe.matrix @ weights == pytest.approx(least, rel=1e-6)


def test_a_ticker_and_a_group_of_one_name_must_be_told_apart():
    keys = {"groups": dict.fromkeys("ABCD", "A") | dict.fromkeys("EFGH", "BBB"), **EVEN}
    with pytest.raises(InputError, match="'ticker:A' or 'group:A'"):
        portfolio.optimize(PRICES, linear_constraints="A <= 0.1", **keys)
    weights = portfolio.optimize(
        PRICES, linear_constraints=["ticker:A == 0.1", "group:A == 0.7"], **keys
    ).weights
    assert weights.tolist() == pytest.approx([0.1] + [0.2] * 3 + [0.075] * 4)


def test_names_follow_a_rename():
    actions = pd.DataFrame({"date": ["2023-03-01"], "ticker": ["OLD"], "action": ["rename"], "into": ["A"]})
    keys = {"actions": actions, "window": 100}
    tied = portfolio.optimize(PRICES, linear_constraints="OLD == 0.3", **keys)
    budgeted = portfolio.optimize(PRICES, objective="risk_parity", risk_budgets={"OLD": 0.3}, **keys)
    assert (tied.weights["A"], budgeted.risk_shares["A"]) == pytest.approx((0.3, 0.3))


def test_a_conflict_names_the_constraints_at_fault_alone():
    constraints = ["Equity <= Bonds", "A <= 0.9", {"name": "tilt", "coefficients": {"A": 1}, "low": 0.6}]
    with pytest.raises(InfeasibleError, match=r"Equity <= Bonds; linear constraint tilt;") as raised:
        portfolio.optimize(PRICES, groups=TABLE, linear_constraints=constraints, **EVEN)
    assert "0.9" not in str(raised.value)


def test_drift_is_measured():
    decision = portfolio.optimize(PRICES, groups=TABLE, linear_constraints="Equity <= 2 * Bonds", **EVEN)
    drift = drift_beyond_limits(decision.market, decision.day, decision.strategy, np.full(8, 0.125), None)
    assert drift["linear"] == pytest.approx(0.625 - 2 * 0.25)


def test_an_old_decision_may_name_a_group_that_it_did_not_store():
    stored = References.from_snapshot(pd.Timestamp(0), {"groups": {"A": "Oil", "B": "OIL"}})
    known = stored.get("groups").directory(TICKERS, Names())
    assert (known.group("oil").tickers, known.group("Tech").tickers) == ({"A", "B"}, set())


def test_the_job_explains_and_replays_without_the_files(home):
    write_prices(PRICES)
    TABLE["class"].to_csv("classes.csv")
    pd.concat([TABLE["country"], pd.Series({"Z": "Peru"})]).to_csv(
        "countries.csv", header=["country"], index_label="ticker"
    )
    configure(
        'objective = "equal_weight"\ngroups = ["classes.csv", "countries.csv"]\n'
        'group_bounds = { country."*" = [0, 0.45], Peru = [0, 0.1] }\n'
        'linear_constraints = ["Equity <= Bonds", { coefficients = { A = 1, class.Other = -1 }, low = 0.01 }]'
    )
    rebalancer("run", "--as-of", "2023-06-30")
    weights = pd.Series(rebalancer("weights", "core", "--json").json["weights"])
    assert weights[list("ABCDE")].sum() == pytest.approx(weights[["F", "G"]].sum())
    explained = " ".join(rebalancer("explain", "core").out.split())
    assert "linear constraint Equity <= Bonds" in explained
    assert "group_bounds for country:United States" in explained
    for name in ("classes.csv", "countries.csv"):
        Path(name).unlink()
    assert rebalancer("replay", "core", "--json").json[0]["differences"] == []
