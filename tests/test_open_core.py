"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import json
import re
import shutil
import subprocess
import sys

import pytest

from portfolio.errors import Advice, Remedy
from rebalancer.cli.advice import with_advice
from tests.support.commands import LAUNCH
from tests.support.manual import ROOT
from tests.support.portfolios import configure, made_up_prices, write_prices

OBJECTIVE = """
import numpy as np
from portfolio.allocation.methods.method import Method
from portfolio.allocation.nearest import nearest_allowed

class Ladder(Method):
    steepness: float = 1.0

    def weights(self, task):
        steps = np.arange(1, len(task.limits.current) + 1) ** self.steepness
        return nearest_allowed(task.limits, steps / steps.sum(), task.record)
"""
LIMIT = """
import numpy as np
from portfolio.allocation.constraints.constraint import Constraint
from portfolio.allocation.limits import Band
from portfolio.allocation.measure import Measure

class LastTwo(Constraint):
    watched_as = "last_two"
    max_last_two: float | None = None

    def rows(self, universe):
        last_two = 1.0 * (np.arange(len(universe.tickers))[::-1] < 2)
        yield Band("max_last_two", last_two, -np.inf, self.max_last_two)

    def measure(self, universe, weights):
        yield Measure("max_last_two", "their weight", weights[-2:].sum(), None, self.max_last_two)
"""


def test_a_built_in_objective_or_limit_is_one_module_and_one_registry_line(home, tmp_path):
    copy = shutil.copytree(ROOT / "portfolio", tmp_path / "checkout" / "portfolio") / "allocation"
    for package, source, line in (
        ("methods", OBJECTIVE, 'METHODS["ladder"] = new.Ladder'),
        ("constraints", LIMIT, 'CONSTRAINTS["max_last_two"] = new.LastTwo'),
    ):
        (copy / package / "new.py").write_text(source)
        with (copy / package / "__init__.py").open("a") as registry:
            registry.write(f"from portfolio.allocation.{package} import new\n{line}\n")
    write_prices(made_up_prices(list("ABCD")))
    configure('objective = "ladder"\nsteepness = 2\nmax_last_two = 0.5\nexecution_lag = 0')

    def rebalancer(*arguments):
        script = f"import sys; sys.path.insert(0, {str(copy.parents[1])!r}); {LAUNCH}"
        done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    rebalancer("run", "--as-of", "2023-01-31")
    explained = json.loads(rebalancer("explain", "core", "--json"))
    assert list(explained["weights"].values()) == pytest.approx([0.1, 0.4, 0.18, 0.32])
    assert explained["binding"] == ["max_last_two"]
    assert 'limit="last_two"' in rebalancer("metrics")
    assert "is reproduced" in rebalancer("replay", "core")


def source_trees(*packages):
    return [(file, ast.parse(file.read_text())) for name in packages for file in (ROOT / name).rglob("*.py")]


def test_the_library_quotes_no_command_line():
    texts = [
        (file.name, node.value)
        for file, tree in source_trees("portfolio")
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert len(texts) > 1000
    quoting = [each for each in texts if re.search(r"`rebalancer |(?<!pg_dump) --[a-z]", each[1])]
    assert quoting == []


@pytest.mark.parametrize("remedy", Remedy)
def test_the_command_line_has_words_for_each_remedy(remedy):
    assert re.search("`rebalancer |--", with_advice("No.", Advice(remedy, "core")))


def test_only_telemetry_is_set_in_the_environment():
    writing = re.compile(r"os\.environ(\.(update|setdefault|pop)\(|\[[^\]]+\] =)|os\.putenv")
    packages = ("portfolio", "tasks", "flows", "monitoring", "deployments", "rebalancer")
    writers = [
        file.relative_to(ROOT).as_posix()
        for file, _ in source_trees(*packages)
        if writing.search(file.read_text())
    ]
    assert writers == ["tasks/__init__.py"]
