"""Real prices that may not be committed. Tests that need them skip where the folder is absent."""

from pathlib import Path

import pandas as pd
import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def shared_path(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"reference data ../shared/{relative} is absent")
    return path


def shared_panel(name):
    return pd.read_parquet(shared_path(f"data/{name}.parquet"))
