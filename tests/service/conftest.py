import pytest

from tests.support.accounts import DAY, HALVES
from tests.support.portfolios import configure, made_up_prices, write_prices


@pytest.fixture
def prices(home):
    configure()
    return write_prices(made_up_prices())


@pytest.fixture
def at_100(prices):
    configure(HALVES)
    return write_prices(prices / prices.loc[DAY] * 100)
