"""Many symbols from Yahoo: a few at a time, with retries, and in bounded time whatever Yahoo does."""

import json
import threading
import time
import zlib
from collections.abc import Mapping
from datetime import date
from queue import Empty, SimpleQueue

import tenacity
from yfinance.exceptions import YFRateLimitError

from portfolio.files.quotes import Quotes
from portfolio.home import home_folder
from portfolio.market.sources.source import Fetched, join_quotes
from portfolio.market.sources.yahoo import Yahoo
from portfolio.market.sources.yahoo_bars import UnknownSymbolError, configure_yfinance, request_quotes

# Yahoo is plainly down once this many symbols in a row have used up their retries,
FAILURES_IN_A_ROW = 8
# or once no symbol has had an answer for this many timeouts, on top of the waits between retries.
SILENT_TIMEOUTS = 4
_LONGEST_BACKOFF_SECONDS = 60

Answer = Quotes | Exception


def fetch_from_yahoo(settings: Yahoo, since: Mapping[str, date | None], until: date) -> Fetched:
    configure_yfinance(home_folder() / "cache" / "yfinance")
    download = _Download(settings, since, until)
    answers, why_stopped = download.run()
    parts, failed, unknown = [], {}, {}
    for symbol in since:
        answer = answers.get(symbol)
        if isinstance(answer, Quotes):
            parts.append(answer)
        elif isinstance(answer, UnknownSymbolError):
            unknown[symbol] = str(answer)
        else:
            failed[symbol] = why_stopped if answer is None else _cause(answer)
    return Fetched(join_quotes(parts), failed, unknown)


class _Download:
    """Daemon threads do the work: a pool's threads would keep the process alive while a request hangs."""

    def __init__(self, settings: Yahoo, since: Mapping[str, date | None], until: date) -> None:
        self._settings, self._since, self._until = settings, since, until
        self._waiting: SimpleQueue[str] = SimpleQueue()
        self._answers: SimpleQueue[tuple[str, Answer]] = SimpleQueue()
        self._stopped = threading.Event()
        self._last_cause = "no request finished"

    def run(self) -> tuple[dict[str, Answer], str]:
        """The answers that came, and why the other symbols have none."""
        # Scrambled, so that broken symbols that are neighbours in the list do not look like an outage.
        for symbol in sorted(self._since, key=lambda symbol: zlib.crc32(symbol.encode())):
            self._waiting.put(symbol)
        for _ in range(min(self._settings.concurrency, len(self._since))):
            threading.Thread(target=self._work, name="yahoo", daemon=True).start()
        answers: dict[str, Answer] = {}
        try:
            why_stopped = self._collect(answers)
        finally:
            self._stopped.set()
        return answers, why_stopped

    def _collect(self, answers: dict[str, Answer]) -> str:
        settings = self._settings
        waits = (
            min(settings.backoff_seconds * 2**n, _LONGEST_BACKOFF_SECONDS) for n in range(settings.retries)
        )
        patience = SILENT_TIMEOUTS * settings.timeout_seconds + sum(waits)
        last_heard = time.monotonic()
        deadline = last_heard + settings.deadline_seconds
        failures = 0
        while len(answers) < len(self._since):
            if failures >= FAILURES_IN_A_ROW:
                return f"gave up after {failures} symbols in a row failed: {self._last_cause}"
            try:
                wait = min(deadline, last_heard + patience) - time.monotonic()
                symbol, answer = self._answers.get(timeout=max(wait, 0))
            except Empty:
                if deadline <= last_heard + patience:
                    return f"not fetched within deadline_seconds = {settings.deadline_seconds:g}"
                return f"gave up after {patience:g} s without an answer from Yahoo: {self._last_cause}"
            answers[symbol] = answer
            if isinstance(answer, Quotes | UnknownSymbolError):
                failures, last_heard = 0, time.monotonic()
            else:
                failures += 1
        return ""

    def _work(self) -> None:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_not_exception_type(UnknownSymbolError),
            wait=tenacity.wait_exponential(self._settings.backoff_seconds, max=_LONGEST_BACKOFF_SECONDS),
            stop=tenacity.stop_after_attempt(self._settings.retries + 1),
            sleep=self._wait,
            reraise=True,
        )
        while not self._stopped.is_set():
            try:
                symbol = self._waiting.get_nowait()
            except Empty:
                return
            try:
                self._answers.put((symbol, retrying(self._request, symbol)))
            except Exception as error:
                self._answers.put((symbol, error))

    def _wait(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise TimeoutError

    def _request(self, symbol: str) -> Quotes:
        try:
            return request_quotes(symbol, self._since[symbol], self._until, self._settings.timeout_seconds)
        except Exception as error:
            if not isinstance(error, UnknownSymbolError):
                self._last_cause = _cause(error)
            raise


def _cause(error: Exception) -> str:
    if isinstance(error, YFRateLimitError):
        return "Yahoo limits the rate of requests (HTTP 429); try later, or lower `concurrency`"
    if isinstance(error, json.JSONDecodeError):
        return "Yahoo answered with an error page instead of prices"
    if isinstance(error, OSError):  # The HTTP client's errors derive from it.
        detail = str(error).partition(" See https://")[0].removeprefix("Failed to perform, ")
        return f"Yahoo could not be reached or did not answer ({detail:.160})"
    return f"Yahoo's answer could not be used ({type(error).__name__}: {error!s:.160})"
