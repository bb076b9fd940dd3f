"""Run a command, and stop it with all its descendants when standard input closes.

The pipe closes however the parent ends, even by kill -9, so no child outlives `serve`.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil

_GRACE_SECONDS = 10


def run_tethered(command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    ended = threading.Event()

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        ended.set()

    for wait in (child.wait, lambda: os.read(sys.stdin.fileno(), 1)):
        threading.Thread(target=end_after, args=[wait], daemon=True).start()
    family: set[psutil.Process] = set()
    # Noted as they appear, because the orphans of a crashed child can no longer be found through it.
    while not ended.wait(1):
        family = {process for process in family if process.is_running()} | _descendants()
    _stop(family | _descendants())
    return child.returncode or 0


def _descendants() -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True))


def _stop(family: set[psutil.Process]) -> None:
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with suppress(psutil.NoSuchProcess):
                end(process)
        family = set(psutil.wait_procs(family, _GRACE_SECONDS)[1]) | _descendants()


if __name__ == "__main__":
    sys.exit(run_tethered(sys.argv[1:]))
