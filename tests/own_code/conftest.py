from pathlib import Path

import pytest

from tests.support.manual import OWN_CODE
from tests.support.portfolios import made_up_prices, write_prices


@pytest.fixture
def prices(home):
    """A folder with the manual's `mine.py`, and the prices that its source reads."""
    Path("mine.py").write_text(OWN_CODE)
    return write_prices(made_up_prices())
