"""Where state lives."""

import os
from pathlib import Path


def home_folder() -> Path:
    """`REBALANCER_HOME`, or `.rebalancer` in the user's home. It may not exist yet."""
    return Path(os.environ.get("REBALANCER_HOME") or "~/.rebalancer").expanduser().absolute()
