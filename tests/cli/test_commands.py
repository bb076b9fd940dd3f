import subprocess
import sys
from pathlib import Path

import pytest

import portfolio
from portfolio.config import load_config
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, write_prices


@pytest.fixture(autouse=True)
def prices(home):
    return write_prices(made_up_prices())


def imported_by(*commands):
    script = (
        "import sys\nfrom cli.main import app\n"
        f"for command in {[command.split() for command in commands]}: app(command, standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    assert imported_by("--help").isdisjoint({"numpy", "pandas", "pydantic", "sqlalchemy", "prefect"})


def test_reading_and_dry_runs_do_not_import_prefect():
    configure()
    rebalancer("run", "--as-of", "2023-01-31")
    assert imported_by("status", "weights core", "history core", "explain core").isdisjoint(
        {"prefect", "pandas"}
    )
    others = [
        "metrics",
        "rebalance core --dry-run --as-of 2023-02-01",
        "optimize prices.parquet",
        "replay core",
    ]
    assert imported_by(*others).isdisjoint({"prefect", "cvxpy", "yfinance"})


def test_init_writes_a_valid_configuration_with_a_cap_and_never_overwrites():
    rebalancer("init")
    assert load_config().portfolio("core").max_weight == 0.1
    Path("rebalancer.toml").write_text("mine")
    rebalancer("init", status=2)
    assert Path("rebalancer.toml").read_text() == "mine"


def test_optimize_equals_the_python_function_and_stores_nothing(prices, home):
    prices.to_csv("prices.csv", date_format="%d/%m/%Y")
    options = "--estimator upgma --window 90 --max-weight 0.3 --as-of 2023-06-30"
    options += " --market H --set bounds={A=[0,0.1]}"
    printed = rebalancer("optimize", "prices.csv", *options.split(), "--json").json
    keys = {"estimator": "upgma", "window": 90, "max_weight": 0.3, "bounds": {"A": [0, 0.1]}}
    decision = portfolio.optimize(prices.drop(columns="H"), market=prices["H"], as_of="2023-06-30", **keys)
    assert printed["weights"] == pytest.approx(decision.weights.to_dict())
    assert (printed["as_of"], printed["excluded"]) == ("2023-06-30", {})
    assert printed["forecast_risk"] == pytest.approx(decision.forecast_risk)
    assert not home.exists()


def test_paths_are_relative_to_the_configuration_wherever_the_option_stands(tmp_path, monkeypatch):
    configure()
    monkeypatch.chdir(tmp_path.parent)
    rebalancer("--config", tmp_path / "rebalancer.toml", "run", "--as-of", "2023-01-31")
    rebalancer("run", "--as-of", "2023-02-28", "--config", tmp_path / "rebalancer.toml")
    assert len(rebalancer("history", "core", "--json").json) == 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("max_wieght = 0.1", "portfolios.core.max_wieght: unknown key. Did you mean 'max_weight'?"),
        (
            'mandate = "longonly"',
            "portfolios.core.mandate: 'longonly' is not valid. Did you mean 'long_only'?",
        ),
        ('schedule = "montly"', "Did you mean 'monthly'?"),
        ('calendar = "XNY"', "Did you mean 'XNYS'?"),
        ("max_weight = 5", "portfolios.core.max_weight: "),
        ("guards = { max_postion = 1 }", "guards.max_postion: unknown key. Did you mean 'max_position'?"),
        ('mandate = "market_neutral"\nobjective = "min_variance"', "beta_neutral"),
        ("tickers = [7203]", "each in quotes"),
        ('tickers = ["A", "A"]', "A is listed twice"),
        ('tickers = ""', "portfolios.core.tickers"),
        ("max_weight = 10%", "line 7"),
        ('[portfolios."my book"]', "letters, digits"),
    ],
)
def test_a_mistake_in_the_configuration_names_its_key_and_the_nearest_value(keys, message):
    configure(keys)
    assert message in rebalancer("run", status=2).err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run cor", "Did you mean 'core'"),
        ("weights core", "rebalancer run"),
        ("run --config absent.toml", "rebalancer init"),
        ("run --as-of 31/01/2023", "YYYY-MM-DD"),
        ("optimize absent.csv", "absent.csv"),
        ("optimize prices.parquet --estimator ledoitwolf", "Did you mean 'ledoit_wolf'"),
        ("optimize prices.parquet --set max_weight", "KEY=VALUE"),
        ("orders core --output orders.txt", ".csv or .json"),
    ],
)
def test_a_mistaken_command_exits_with_2_and_says_why(command, message):
    configure()
    assert message in rebalancer(*command.split(), status=2).err


def test_a_configuration_saved_on_windows_reads_the_same():
    configure("max_weight = 0.2")
    clean, path = load_config(), Path("rebalancer.toml")
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_config() == clean
