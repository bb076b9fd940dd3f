"""Prefect flows: they order tasks and hold no finance."""

import sys
from pathlib import Path

# Prefect puts its working folder first on the path, where a user may have a tasks.py or a portfolio.py.
sys.path.insert(0, _ours := str(Path(__file__).parents[1]))
try:
    import portfolio  # noqa: F401
    import tasks  # noqa: F401  It also switches telemetry off, which must come before Prefect is imported.
finally:
    sys.path.remove(_ours)
