"""Following a tutorial as its reader does. Run as a module, it refreshes the output that each one shows.

A block with `title="NAME"` after its language is a file to save. In a `console` block, each line that starts
with `$ ` is a command, and the lines beneath are all that it prints. A last line `...` cuts them short.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.support.commands import rebalancer
from tests.support.manual import PAGES, fences

TUTORIALS = [page for page in PAGES if page.stem.startswith("tutorial-")]
_CUT = "..."


def follow(page):
    """Take the page's steps in the current folder, and return its text with what they really print."""
    lines = page.read_text(encoding="utf-8").splitlines(keepends=True)
    printed = {}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with patch.dict(os.environ, LOGNAME="you", PATH=path):
        for block in fences(page):
            if title := re.search(r'title="(.+)"', block.info):
                Path(title[1]).write_text(block.content, encoding="utf-8")
            elif block.info == "console":
                steps = re.split(r"^\$ ", block.content, flags=re.MULTILINE)[1:]
                printed[tuple(block.map)] = "".join(_retaken(*step.splitlines()) for step in steps)
    for (opening, after), text in reversed(printed.items()):
        lines[opening + 1 : after - 1] = [text]
    return "".join(lines)


def _retaken(command, *shown):
    lines = [line.rstrip() for line in _output(command).strip("\n").splitlines()]
    if shown[-1:] == (_CUT,) and len(lines) >= len(shown):
        lines[len(shown) - 1 :] = [_CUT]
    return "".join(f"{line}\n" for line in [f"$ {command}", *lines])


def _output(command):
    """A command that is meant to fail says so in a comment, such as `# exit status 1`."""
    if not command.startswith("rebalancer "):
        return _shell(command)
    own, _, pipe = command.partition(" | ")
    status = re.search(r"# exit status (\d)", command)
    arguments = shlex.split(own, comments=True)[1:]
    result = rebalancer(*arguments, status=int(status[1]) if status else 0, one_stream=not pipe)
    return result.err + _shell(pipe, result.out) if pipe else result.out


def _shell(command, given=""):
    done = subprocess.run(
        command, shell=True, input=given, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


if __name__ == "__main__":
    from tests.conftest import REAL_STATE

    for name in REAL_STATE:
        os.environ.pop(name, None)
    for tutorial in TUTORIALS:
        with TemporaryDirectory() as folder, chdir(folder):
            os.environ["REBALANCER_HOME"] = str(Path(folder, "home"))
            tutorial.write_text(follow(tutorial), encoding="utf-8")
