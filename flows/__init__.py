"""Prefect flows: they order tasks and hold no finance."""

import tasks  # noqa: F401  It switches telemetry off, which must come before Prefect is imported.
