import gc
import os
import sys
from pathlib import Path

# Before any test imports Prefect, which reads these once.
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
os.environ["DO_NOT_TRACK"] = "1"
# Tests run side by side, on matrices too small to gain from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Child processes import the tests' helpers too, and one of the peers installs a `tests` package of its own.
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])

import pytest
from hypothesis import settings

import tests.support.yahoo  # noqa: F401  Once imported, yfinance can reach nothing but a stand-in.
from tests.support.databases import share_sql
from tests.support.servers import Postgres, prefect_server

REAL_STATE = ("REBALANCER_DATABASE_URL", "REBALANCER_CONFIG", "PREFECT_API_URL", "PREFECT_API_KEY")

# A worker takes a file at a time. The long ones go first, so that none is left to finish alone, and those
# that need Prefect go together and late, since its server keeps working for as long as it is up.
ORDER = (
    *("deployments/test_serve.py", "web/", "service/", "test_manual.py", "monitoring/", "cli/", "store/"),
    *("deployments/", "test_memory.py", "flows/", "own_code/", "test_open_core.py", "research/", ""),
)

# Python's default would spend a tenth of the time on searching for garbage.
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    def place(item):
        return next(
            at for at, start in enumerate(ORDER) if item.nodeid.removeprefix("tests/").startswith(start)
        )

    items.sort(key=place)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="module", autouse=True)
def _shared_sql(request):
    with pytest.MonkeyPatch.context() as patches:
        if request.path.parent.name != "store":
            share_sql(patches)
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_real_state(tmp_path_factory):
    """Nothing that a test or a wider fixture does may reach the developer's own state or servers."""
    with pytest.MonkeyPatch.context() as environment:
        for name in REAL_STATE:
            environment.delenv(name, raising=False)
        for name in ("REBALANCER_HOME", "PREFECT_HOME"):
            environment.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        yield


@pytest.fixture(autouse=True)
def _no_code_of_another_test():
    yield
    sys.modules.pop("mine", None)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty working folder, with a state folder of its own."""
    monkeypatch.setenv("REBALANCER_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def backend(request, home, monkeypatch):
    """Runs the test once on each kind of database, empty."""
    if request.param == "postgres":
        monkeypatch.setenv("REBALANCER_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    return request.param


@pytest.fixture(scope="session")
def prefect_api(tmp_path_factory):
    """The address of a real Prefect server, started once."""
    with prefect_server(tmp_path_factory.mktemp("prefect")) as api_url:
        yield api_url
