import pytest

from tests.support.portfolios import configure, made_up_prices, write_prices


@pytest.fixture
def prices(home):
    configure()
    return write_prices(made_up_prices())
