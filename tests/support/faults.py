"""What the processes in the fault tests do. They fork from a server that has imported this module."""

import os
import signal
from itertools import count
from pathlib import Path

import alembic.command  # noqa: F401  Imported once here, not in each process.
from sqlalchemy import Engine, event

from portfolio.market.calendars import trading_calendar
from portfolio.service.accounts.holdings import import_all_holdings
from portfolio.service.running.daily import run_daily
from portfolio.service.workspace import Workspace
from portfolio.signature import sign

trading_calendar("XNYS")


def _die_at(environment, fatal_point, points_passed):
    """kill -9 this process at the given point: before or after a statement, or at a commit."""
    os.environ.clear()
    os.environ.update(environment)
    points = count()

    def pass_a_point(*_):
        points_passed.value = next(points)
        if points_passed.value == fatal_point:
            os.kill(os.getpid(), signal.SIGKILL)

    for moment in ("before_cursor_execute", "after_cursor_execute", "commit"):
        event.listen(Engine, moment, pass_a_point)


def run_and_die(environment, days, fatal_point, points_passed):
    _die_at(environment, fatal_point, points_passed)
    for day in days:
        run_daily(Workspace.open(), "core", day)


def import_and_die(environment, day, fatal_point, points_passed):
    _die_at(environment, fatal_point, points_passed)
    import_all_holdings(Workspace.open(), sign("", "tester"), Path("positions.csv"), as_of=day)
    os.kill(os.getpid(), signal.SIGKILL)


def run_together(environment, day, barrier, outcomes):
    os.environ.clear()
    os.environ.update(environment)
    workspace = Workspace.open()
    barrier.wait()
    [report] = run_daily(workspace, "core", day)
    outcomes.put(report.message if report.exit_status else report.outcome.value)
