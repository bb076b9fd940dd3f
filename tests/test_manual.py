"""The manual's examples, taken from its Markdown and run on made-up prices that reach the last close."""

import re
import shlex
import shutil
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
import typer
from pydantic import BaseModel

import portfolio
from portfolio.covariance.registry import ESTIMATORS, Entry
from portfolio.market.calendars import trading_calendar
from portfolio.market.simulated import INDEX_TICKER, simulate_tickers, simulated_tickers
from portfolio.settings.configuration import Config, PortfolioConfig
from rebalancer.cli.main import app
from tests.support.commands import rebalancer
from tests.support.factor_market import vendor_model
from tests.support.manual import (
    OWN_CODE,
    PAGES,
    ROOT,
    anchors,
    blocks,
    code_spans,
    configurations_in,
    links,
    table_rows,
)
from tests.support.portfolios import query
from tests.support.tutorials import TUTORIALS, follow

CONFIGURATION, FILES = ROOT / "docs/configuration.md", ROOT / "docs/files.md"
SETTINGS, COMMANDS = ROOT / "docs/settings.md", ROOT / "docs/commands.md"
# These serve until stopped or need a server, so only their spelling is checked; their own tests run them.
ONLY_PARSED = {"demo", "serve", "console", "exporter", "seed", "grant-reader"}


def examples(language):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, language), 1)
    ]


def scripted_commands(page):
    lines = (line.removeprefix("uv run ") for block in blocks(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rebalancer ")]


def quoted_commands():
    return sorted({span for page in PAGES for span in code_spans(page) if span.startswith("rebalancer ")})


def run_command(arguments):
    is_bare_name = arguments in (["prices", ruling] for ruling in ("accept", "reject", "correct"))
    return rebalancer(*arguments, *["--help"] * (arguments[0] in ONLY_PARSED or is_bare_name))


@pytest.fixture(scope="module")
def user_files(tmp_path_factory):
    """The files that the manual speaks of. The configuration and the positions are its own examples."""
    folder = tmp_path_factory.mktemp("files")
    last_close = trading_calendar("XNYS").last_closed_session(pd.Timestamp.now("UTC"))
    stocks = simulated_tickers(24)
    market = simulate_tickers([*stocks, INDEX_TICKER], seed=0, until=last_close, calendar="XNYS")
    names = dict(zip([INDEX_TICKER, *stocks], ["SPY", "AAPL", "XOM", "TSLA"], strict=False))
    prices = market.adjusted.rename(columns=names).iloc[-1070:]
    prices.pop("SPY").to_csv(folder / "index.csv")
    prices.to_csv(folder / "prices.csv")
    prices.to_parquet(folder / "prices.parquet")
    (1e8 / prices).round().to_parquet(folder / "volume.parquet")
    sectors = {ticker: "Energy" if ticker == "XOM" else "Other" for ticker in prices}
    pd.Series(sectors, name="sector").to_csv(folder / "sectors.csv", index_label="ticker")
    prices.iloc[-1].rename("weight").to_csv(folder / "index_weights.csv", index_label="ticker")
    classes = {"class": ["Equity", "Equity", "Bonds", "Gold"] * 6, "region": ["US", "Japan", "World"] * 8}
    pd.DataFrame(classes, prices.columns).to_csv(folder / "classes.csv", index_label="ticker")
    scores = {"momentum": prices.shift(21) / prices.shift(252), "reversal": -prices.pct_change(5)}
    scores["momentum"].iloc[-300:].to_csv(folder / "momentum.csv")
    stacked = pd.DataFrame({name: each.iloc[-70:].stack() for name, each in scores.items()})
    stacked.to_csv(folder / "alphas.csv", index_label=["date", "ticker"])
    (0.2 * prices.pct_change().rolling(250).std() * 252**0.5).iloc[-70:].to_csv(folder / "house.csv")
    (1 / prices).iloc[::21].stack().rename("value").to_csv(
        folder / "exposures.csv", index_label=["date", "ticker"]
    )
    (folder / "vendor").mkdir()
    vendor = vendor_model(prices)
    for name in ("exposures", "factor_covariance", "specific_risk"):
        vendor[name].to_csv(folder / "vendor" / f"{name}.csv")
    (folder / "rebalancer.toml").write_text(blocks(CONFIGURATION, "toml")[0])
    (folder / "positions.csv").write_text(blocks(FILES, "csv")[0])
    (folder / "mine.py").write_text(OWN_CODE)
    return folder


@pytest.fixture
def new_user(home, user_files):
    shutil.copytree(user_files, Path.cwd(), dirs_exist_ok=True)


@pytest.fixture(scope="module")
def first_day(user_files, tmp_path_factory):
    """A folder in which core has targets and an account, and neutral a proposal, decision 2."""
    folder = shutil.copytree(user_files, tmp_path_factory.mktemp("operator"), dirs_exist_ok=True)
    with (folder / "rebalancer.toml").open("a") as configuration:
        configuration.write('[portfolios.core.compare]\nestimators = ["sample", "qis"]')
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("REBALANCER_HOME", str(folder / "state"))
        environment.chdir(folder)
        rebalancer("run")
        rebalancer("holdings", "core", "--cash", "100000")
    return folder


@pytest.fixture
def operator(home, first_day, monkeypatch):
    shutil.copytree(first_day / "state", home)
    monkeypatch.setenv("REBALANCER_CONFIG", str(first_day / "rebalancer.toml"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if scripted_commands(page)], ids=lambda page: page.stem
)
def test_a_pages_commands_succeed_in_the_order_given(page, new_user):
    for arguments in scripted_commands(page):
        result = run_command(arguments)
        assert result.out or result.err


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_shows_what_its_steps_print(page, home):
    assert len(blocks(page, "console")) > 3
    assert follow(page) == page.read_text(encoding="utf-8"), (
        "If the new output is right, run `python -m tests.support.tutorials`, and reread the text around it."
    )


@pytest.mark.parametrize("command", quoted_commands())
def test_a_command_quoted_in_the_text_succeeds(command, operator, user_files, monkeypatch):
    verb, *rest = shlex.split(command)[1:]
    blanks = {
        "NAME": "neutral" if verb in ("approve", "reject") else "core",
        "FILE": "copy.db" if verb == "backup" else user_files / "positions.csv",
        "ID": "2",
    }
    if verb == "unfreeze":
        rebalancer("freeze", "core", "--reason", "TEXT")
    if verb == "init":
        monkeypatch.delenv("REBALANCER_CONFIG")
    result = run_command([verb, *(blanks.get(word, word) for word in rest)])
    assert result.out or result.err


@pytest.mark.parametrize("example", examples("toml"))
def test_a_toml_example_gives_a_portfolio(example, new_user):
    for text in configurations_in(example):
        Path("rebalancer.toml").write_text(text)
        for name in set(re.findall(r"\[portfolios\.(\w+)", text)):
            assert any(rebalancer("rebalance", name, "--dry-run", "--json").json["weights"].values())


@pytest.mark.parametrize("example", examples("python"))
def test_a_python_example_runs(example, new_user, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    names = {}
    exec(example, names)
    assert {"prices", "damped"} & names.keys()


def test_the_example_estimator_works_once_it_is_registered(new_user, monkeypatch):
    names = {}
    exec(blocks(ROOT / "docs/estimators.md", "python")[-1], names)
    monkeypatch.setitem(ESTIMATORS, "damped", Entry(names["damped"]))
    returns = portfolio.read_prices("prices.csv")[["AAPL", "XOM"]].pct_change().dropna()
    expected = returns.cov() * np.array([[1, 0.25], [0.25, 1]])
    pd.testing.assert_frame_equal(portfolio.estimate_covariance(returns, "damped", keep=0.25), expected)


@pytest.mark.parametrize("example", examples("sql"))
def test_the_sql_example_gives_the_published_targets(example, operator):
    assert dict(query(example).to_numpy()) == rebalancer("weights", "core", "--json").json["weights"]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_every_relative_link_resolves(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" not in link:
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def keys_within(annotation, outer=()):
    if annotation in outer:
        return set()
    is_table = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    fields = annotation.model_fields if is_table else {}
    inner = [field.annotation for field in fields.values()] or get_args(annotation)
    return set(fields).union(*(keys_within(each, (*outer, annotation)) for each in inner))


def words_in_code(pages=PAGES):
    code = [
        text for page in pages for text in (*code_spans(page), *blocks(page, "toml"), *blocks(page, "sh"))
    ]
    return set(re.findall(r"[\w-]+", " ".join(code)))


def test_every_configuration_key_and_estimator_is_documented():
    keys = keys_within(Config)
    assert {"day_first", "lot_size", "phi", "cron"} <= keys
    # This one is worked out from a name, and is no key that a user writes.
    assert (keys - {"user_code"} | ESTIMATORS.keys()) - words_in_code() == set()


def test_every_command_is_documented():
    written = [page for page in PAGES if page != COMMANDS]
    assert typer.main.get_command(app).commands.keys() - words_in_code(written) == set()


def test_documented_defaults_are_the_real_ones():
    settings = Config.parse({"portfolios": {"core": {}}}).model_dump(mode="json")
    defaults = settings | pd.json_normalize(PortfolioConfig().model_dump(mode="json")).iloc[0].to_dict()
    defaults["estimator"] = defaults.pop("estimator.name")
    # The mandate and the objective set these, as their meanings say.
    del defaults["objective"], defaults["risk_aversion"]
    rows = {(row.get("Key"), row["Default"].strip("`").lower()) for row in table_rows(SETTINGS)}
    plain = {key: real for key, real in defaults.items() if not isinstance(real, dict | list)}
    assert len(plain) > 60
    for key, real in plain.items():
        written = "" if real is None else f"{real:g}" if isinstance(real, float) else str(real)
        assert (f"`{key.rpartition('.')[2]}`", written.lower()) in rows, key
