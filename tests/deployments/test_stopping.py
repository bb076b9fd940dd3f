import subprocess
import sys

import pytest

HANG_UP = """
import signal
from deployments.stopping import stop_on_signals
signal.signal(signal.SIGHUP, signal.{})
stop = stop_on_signals()
signal.raise_signal(signal.SIGHUP)
print(stop.is_set())
"""


@pytest.mark.parametrize(("inherited", "stops"), [("SIG_DFL", True), ("SIG_IGN", False)])
def test_closing_the_terminal_stops_a_server_unless_it_runs_under_nohup(inherited, stops):
    printed = subprocess.check_output([sys.executable, "-c", HANG_UP.format(inherited)], text=True)
    assert printed.strip() == str(stops)
