"""Apprise, in a process of its own: that can be ended if a receiver hangs, and its logs reach nobody."""

import faulthandler
import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any, Self

SEND_SECONDS = 30.0


class Courier:
    """Sends to one address. The process starts with the first message."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process is not None:
            self._process.kill()
            with suppress(OSError):
                self._process.__exit__(None, None, None)
            self._process = None

    def send(self, address: str, title: str, body: str, *, is_bad_news: bool = False) -> str | None:
        """None if it arrived, and otherwise why not, in words that hold nothing of the address."""
        # Not on the command line, which every user of the machine can read.
        request = json.dumps([address, title, body, "warning" if is_bad_news else "info"])
        try:
            process = self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,
            )
        except OSError as error:
            return f"The sender could not be started: {error.strerror}."
        assert process.stdin is not None
        assert process.stdout is not None
        timer, answer = threading.Timer(SEND_SECONDS, process.kill), ""
        timer.daemon = True
        timer.start()
        with suppress(OSError):
            print(request, file=process.stdin, flush=True)
            answer = process.stdout.readline()
        timed_out = timer.finished.is_set()
        timer.cancel()
        if answer:
            return json.loads(answer)
        self.__exit__()
        return f"It did not finish within {SEND_SECONDS:g} seconds." if timed_out else "The sender stopped."


def _send(address: str, title: str, body: str, kind: str) -> str | None:
    import apprise

    service: Any = apprise.Apprise.instantiate(address)
    if service is None:
        return "Its address is not one that Apprise knows. Check its form."
    if service.overflow_mode == apprise.OverflowMode.UPSTREAM:
        # A service would otherwise refuse a long list of trades for ever.
        service.overflow_mode = apprise.OverflowMode.SPLIT
    result = apprise.Apprise(service).notify(body, title, kind, body_format=apprise.NotifyFormat.TEXT)
    if result:
        return None
    # These lines name hosts and users, so nothing but a status code is taken from them.
    said = " ".join(entry.message for entry in result.logs())
    if status := re.search(r"error=(\d{3})\b", said):
        return f"It answered with HTTP status {status[1]}."
    return "It could not be reached, did not answer, or refused the login or the message."


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        # Should its parent be killed, nobody else would end a sending that hangs.
        faulthandler.dump_traceback_later(2 * SEND_SECONDS, exit=True)
        print(json.dumps(_send(*json.loads(line))), file=answers, flush=True)
        faulthandler.cancel_dump_traceback_later()
