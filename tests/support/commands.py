"""Running `rebalancer` as a user does: in this process for speed, or as a real one."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from rebalancer.cli.main import main

COMMAND = [sys.executable, "-m", "rebalancer"]
# The same, for a script that first changes something.
LAUNCH = "from rebalancer.__main__ import launch; launch()"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def rebalancer(*arguments, status=0, one_stream=False):
    """With `one_stream`, `out` and `err` both hold all that a terminal would show, in its order."""
    out = io.StringIO()
    err = out if one_stream else io.StringIO()
    with (
        patch.object(sys, "argv", ["rebalancer", *map(str, arguments)]),
        patch.dict(os.environ),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit_:
            code = exit_.code or 0
    return _checked(Result(code, out.getvalue(), err.getvalue()), status)


def rebalancer_process(*arguments, status=0, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    return _checked(Result(done.returncode, done.stdout, done.stderr), status)


def _checked(result, status):
    assert "Traceback" not in result.err, result.err
    assert status in (None, result.status), f"exit status {result.status}\n{result.out}\n{result.err}"
    return result
