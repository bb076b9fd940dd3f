"""The schema for editors accepts what the configuration does, and marks mistakes."""

import json
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from portfolio.errors import InputError
from portfolio.settings.configuration import Config, PortfolioConfig
from portfolio.settings.schema import configuration_schema
from tests.support.commands import rebalancer
from tests.support.manual import PAGES, ROOT, blocks, configurations_in

SCHEMA = json.loads(configuration_schema())
SHORTHANDS = """\
penalty = "lq"
penalty = { name = "log", strength = 0.002 }
estimator = { name = "blend", parts = { qis = 0.7, upgma = 0.3 } }
estimator = { name = "mine:damped", keep = 0.5 }
objective = { name = "hrp" }
constraints = "mine:cap"
constraints = ["mine:cap", { name = "mine:floor", least = 0.1 }]
linear_constraints = "A <= 2 * B"
linear_constraints = { coefficients = { A = 1, sector.Energy = -1 }, low = -inf, high = 0 }
group_bounds = { sector.Energy = [0, inf] }
max_gross = inf
schedule = 10
schedule_month = "march"
tickers = { path = "tickers.xlsx", sheet = 2024 }
groups = ["sectors.csv", { path = "countries.csv", group_column = "land" }]
cost_bps = { BRK.B = 2, default = 5 }
benchmark = { BRK.B = 0.5, A = 0.5 }
shortable = { A = true, B = 0 }
signals = { one = "one.csv", two = { path = "two.csv", weight = 2 } }
risk_free_rate = { ticker = "BIL" }
shocks = { slump = { market = -0.2, sector.Energy = -0.3 } }
views = [{ assets = "A + B", expected_return = 0.1, until = 2030-06-30 }]
compare = { measure = "sharpe", objectives = ["hrp", { name = "min_cvar", confidence = 0.9 }] }"""
MISTAKES = """\
max_wieght = 0.1
max_weight = 5
max_weight = true
window = 2.5
mandate = "long"
objective = "min_varience"
estimator = { name = "ewma", halflife = 30 }
estimator = { name = "signature", level = 9 }
estimator = { name = "qis", level = 2 }
schedule = "fortnightly"
net_band = [0.5]
bounds = { A = 0.1 }
penalty = "l3"
guards = { max_turnovr = 0.5 }
membership = { sheet = "Members" }
cost_bps = [5]
constraints = "cap\""""


def faults(text):
    # An editor hands dates to the schema as text.
    values = json.loads(json.dumps(tomllib.loads(text), default=str))
    return [error.message for error in Draft7Validator(SCHEMA).iter_errors(values)]


def test_it_is_a_schema_with_each_keys_meaning_and_default():
    Draft7Validator.check_schema(SCHEMA)
    window = SCHEMA["$defs"]["PortfolioConfig"]["properties"]["window"]
    assert (window["default"], window["minimum"]) == (1000, 10)
    assert "trading days" in window["description"]


def test_every_example_of_the_manual_and_every_shipped_file_is_valid():
    examples = [text for page in PAGES for block in blocks(page, "toml") for text in configurations_in(block)]
    shipped = [path.read_text() for path in (ROOT / "deployments").rglob("*.toml")]
    assert min(len(examples), 6 * len(shipped)) >= 30
    assert {text: found for text in [*examples, *shipped] if (found := faults(text))} == {}


@pytest.mark.parametrize("line", SHORTHANDS.splitlines())
def test_a_shorthand_is_valid(line):
    PortfolioConfig.parse(tomllib.loads(line))
    assert faults(f"[portfolios.core]\n{line}") == []


def test_an_accounts_number_may_be_one_and_need_no_quotes():
    text = '[portfolios.core]\n[accounts.smith]\nportfolio = "core"\nnumber = 1234'
    assert Config.parse(tomllib.loads(text)).accounts["smith"].number == ("1234",)
    assert faults(text) == []


@pytest.mark.parametrize("line", MISTAKES.splitlines())
def test_a_mistake_is_marked_as_it_would_be_refused(line):
    with pytest.raises(InputError):
        PortfolioConfig.parse(tomllib.loads(line))
    assert faults(f"[portfolios.core]\n{line}")


def test_init_points_the_file_at_the_schema_that_the_command_prints(home):
    Path("desk").mkdir()
    rebalancer("init", "--config", "desk/own.toml")
    text = Path("desk/own.toml").read_text()
    named = Path("desk", text.splitlines()[0].removeprefix("#:schema "))
    assert json.loads(named.read_text()) == rebalancer("schema").json == SCHEMA
    assert "is JSON" in rebalancer("schema", "desk/own.toml", status=2).err
    assert Path("desk/own.toml").read_text() == text
