import subprocess
import sys
from pathlib import Path

import pytest
from rich.text import Text

import portfolio
from portfolio.settings.configuration import load_config
from tests.support.commands import rebalancer
from tests.support.portfolios import configure, made_up_prices, write_prices


@pytest.fixture(autouse=True)
def prices(home):
    return write_prices(made_up_prices())


def imported_by(*commands):
    script = (
        "import sys\nfrom rebalancer.cli.main import app\n"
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
        ("max_weight = 5", "max_weight: must be less than or equal to 1, not 5. Write 5% as 0.05."),
        ("max_turnover = 20", "max_turnover: 20 would mean 2,000%. Write 20% as 0.2."),
        ("drift_trigger = 5", "Write 5% as 0.05"),
        ("bounds = { A = [0, 5] }", "bounds.A: 5 would mean 500%"),
        ("net_band = [90, 100]", "net_band: 100 would mean"),
        ('mandate = "long_short"\nmax_gross = 160', "Write 160% as 1.6"),
        ("guards = { max_turnover = 50 }", "guards.max_turnover: 50 would mean"),
        ("guards = { max_position = 15 }", "guards.max_position: 15 would mean"),
        ("guards = { max_forecast_risk = 20 }", "guards.max_forecast_risk: 20 would mean"),
        ('no_short = "A"', "no_short: must be a list"),
        ("guards = { max_postion = 1 }", "guards.max_postion: unknown key. Did you mean 'max_position'?"),
        ('mandate = "market_neutral"\nobjective = "min_variance"', "beta_neutral"),
        ("max_weight = true", "max_weight is not a switch"),
        ("tickers = [7203]", "each in quotes"),
        ('tickers = ["A", "A"]', "A is listed twice"),
        ('tickers = "A, B"', "A list is written as"),
        ('tickers = ""', "portfolios.core.tickers"),
        ("max_weight = 10%", "line 7"),
        ('[portfolios."my book"]', "letters, digits"),
        ("fee = 1", "core.fee: it belongs under [portfolios.NAME.orders] or under [accounts.NAME]."),
        ('accounts_file = "a.csv"', "core.accounts_file: it belongs at the top, before any table."),
        ("[portfolios.core.orders]\nschedule = 5", "orders.schedule: it belongs under [portfolios.NAME]."),
        ("weight = 1", "weight: unknown key. Did you mean 'weights'?"),
        ("min_weight = 0.02", "give its range in 'bounds'"),
        ("zzz = 1", "zzz: unknown key. docs/settings.md lists every key."),
        ('schedule = "semiannual"', "126 for half a year"),
        ("weights = { A = 0.6,\nB = 0.4 }", "must close on the same line"),
        ("objective = \u201cfixed\u201d", "curly quotes"),
        ('benchmark = "A"', 'One ticker is written as { "A" = 1 }'),
    ],
)
def test_a_mistake_in_the_configuration_names_its_key_and_the_nearest_value(keys, message):
    configure(keys)
    assert message in rebalancer("run", status=2).err


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("optimize", "date,A\n01/02/2023,1\n01/03/2023,2\n"),
        ("init --config new.toml --prices", "date,A\n01/02/2023,1\n01/03/2023,2\n"),
        ("fills core", "date,ticker,shares,price\n01/02/2023,A,1,100\n"),
        ("holdings core", "ticker,pieces\nA,1\n"),
    ],
)
def test_a_command_says_how_to_give_the_key_that_its_file_needs(command, text):
    configure()
    Path("given.csv").write_text(text)
    said = " ".join(rebalancer(*command.split(), "given.csv", status=2).err.split())
    assert f"add --file-option {'day_first' if '/' in text else 'shares_column'}=VALUE" in said


def test_status_asks_nothing_for_a_portfolio_that_was_taken_out():
    configure("[portfolios.old]\nrequire_approval = true")
    rebalancer("run", "--as-of", "2023-01-31")
    assert "old: decision" in rebalancer("status").out
    configure()
    rebalancer("run", "--as-of", "2023-02-01")
    said = rebalancer("status").out
    assert ("old (retired)" in said, "old: " in said) == (True, False)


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
        ("optimize prices.parquet --set tickers=[A,B]", "needs quotes"),
        ("optimize prices.parquet --set prices=3", "prices: unknown key"),
        ("backtest core --set penalty.q=0.3", "--set 'penalty={q = 0.3}'"),
        ("backtest core --report prices.parquet", "end its name in .html"),
        ("backtest core --csv prices.parquet", "--csv takes a folder"),
        ("approve core --reason=", "--reason is empty"),
        ("actions cor", "no portfolio 'cor'"),
        ("orders core --output orders.txt", ".csv or .json"),
    ],
)
def test_a_mistaken_command_exits_with_2_and_says_why(command, message):
    configure()
    assert message in rebalancer(*command.split(), status=2).err


def test_large_limits_stand_where_the_leverage_allows_them():
    configure(
        'mandate = "beta_neutral"\nmax_gross = 150\nmax_turnover = 6\nbounds = { A = [-inf, 3] }\n'
        "guards = { max_turnover = 12, turnover_days = 252 }"
    )
    assert load_config().portfolio("core").bounds["A"][1] == 3


@pytest.mark.parametrize("command", ["run", "rebalance core --dry-run", "holdings core --cash 100"])
def test_files_that_end_early_are_named_with_the_date_to_use(command):
    configure()
    assert "add --as-of 2023-12-29" in rebalancer(*command.split(), status=1).err
    rebalancer(*command.split(), "--as-of", "2023-12-29")


def test_a_narrow_terminal_breaks_no_date_and_no_word(monkeypatch):
    configure("require_approval = true", a_second_portfolio="")
    for day in ("2023-01-31", "2023-02-15"):
        rebalancer("run", "--as-of", day)
    piped = rebalancer("status").out
    for name, value in {"TTY_COMPATIBLE": "1", "COLUMNS": "80", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    narrow = Text.from_ansi(rebalancer("status").out).plain
    assert max(map(len, narrow.splitlines())) <= 80 < max(map(len, piped.splitlines()))
    assert sorted(narrow.replace("─", "").split()) == sorted(piped.replace("─", "").split())


def test_a_configuration_saved_on_windows_reads_the_same():
    configure("max_weight = 0.2")
    clean, path = load_config(), Path("rebalancer.toml")
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_config() == clean
