"""What is made from the code is current, and the code has what it is made from."""

import inspect
import pydoc
import subprocess
import sys

import jedi
import pytest

import portfolio
from portfolio.covariance import Estimator
from portfolio.decision.arguments.market import MARKET_KEYWORDS, prepare
from portfolio.files import FileFormat
from portfolio.settings.configuration import PortfolioConfig
from reference.outputs import OUTPUTS, ROOT
from reference.python import own_docstring
from reference.settings import tables_within
from tests.support.manual import table_rows
from tests.support.portfolios import made_up_prices

WITH_SETTINGS = [
    "optimize",
    "backtest",
    "compare",
    "frontier",
    "capacity",
    "risk",
    "signal_report",
    "network",
]
FUNCTIONS = [name for name in portfolio.__all__ if name.islower() and name != "needs"]


@pytest.mark.parametrize("path", OUTPUTS)
def test_a_generated_file_is_current(path):
    is_current = (ROOT / path).read_text(encoding="utf-8") == OUTPUTS[path]()
    assert is_current, f"{path} is out of date. Run `python -m reference`, and commit what it writes."


def test_every_setting_is_described_in_sentences():
    models = {model for model, _ in tables_within()} | set(Estimator.options_by_name().values())
    fields = {
        f"{model.__name__}.{key}": field for model in models for key, field in model.model_fields.items()
    }
    assert {"Guards.max_gross", "Receiver.events", "View.until", "Options.half_life"} <= fields.keys()
    texts = {key: field.description or "" for key, field in fields.items()}
    lacking = [key for key, text in texts.items() if not (text[:1].isupper() and text.endswith("."))]
    assert not lacking, "Give each a `description` in its field, and run `python -m reference`."


def test_every_option_of_a_command_has_help():
    rows = [row for row in table_rows(ROOT / "docs/commands.md") if "Give" in row]
    assert len(rows) > 200
    assert [row["Give"] for row in rows if not row["Meaning"]] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_describes_each_of_its_arguments(name):
    function = getattr(portfolio, name)
    own = inspect.signature(inspect.unwrap(function), follow_wrapped=False).parameters
    for argument in own.keys() - getattr(function, "gathered_keywords", {}) - {"settings"}:
        assert f"\n{argument}: " in own_docstring(function)


def test_the_keywords_for_the_market_are_those_that_are_taken():
    taken = {
        name for name, each in inspect.signature(prepare).parameters.items() if each.kind is each.KEYWORD_ONLY
    }
    assert taken - PortfolioConfig.model_fields.keys() == MARKET_KEYWORDS.keys()


@pytest.mark.parametrize("name", WITH_SETTINGS)
def test_help_shows_every_keyword_with_its_meaning(name):
    function = getattr(portfolio, name)
    assert {*PortfolioConfig.model_fields, *MARKET_KEYWORDS} <= inspect.signature(function).parameters.keys()
    shown = pydoc.render_doc(function, renderer=pydoc.plaintext)
    assert "window=1000" in shown
    assert "max_weight: The largest size of a position" in shown


def test_the_defaults_that_help_shows_change_nothing():
    prices = made_up_prices(list("ABCD")).iloc[-90:]
    keywords = list(inspect.signature(portfolio.optimize).parameters.values())[1:]
    defaults = {each.name: each.default for each in keywords if repr(each.default) != "..."}
    del defaults["calendar"]  # Left out, the prices keep their own dates.
    assert portfolio.optimize(prices, **defaults).weights.equals(portfolio.optimize(prices).weights)


def test_an_editor_completes_keywords_and_members_without_running_anything(tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))

    def offered(code):
        script = jedi.Script(
            f"import portfolio\n{code}", project=jedi.Project(ROOT), environment=jedi.InterpreterEnvironment()
        )
        return {each.name for each in script.complete()}

    assert {"max_weight=", "max_turnover=", "max_cvar="} <= offered("portfolio.backtest(prices, max_")
    assert {f"{key}=" for key in FileFormat.model_fields if key[0] == "d"} <= offered(
        "portfolio.read_prices('a', d"
    )
    assert {"forecast_risk"} <= offered("portfolio.optimize(prices).fore")


def test_importing_the_package_loads_nothing_else():
    code = (
        "import sys, portfolio; print([m for m in sys.modules if m.startswith(('portfolio.', 'pydantic'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "[]"
