"""What tells a server to stop."""

import signal
import threading


def stop_on_signals() -> threading.Event:
    """Ctrl+C and `kill` set it. So does closing the terminal, unless the command runs under nohup."""
    stop, numbers = threading.Event(), [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda *_: stop.set())
    return stop
