import pytest

from portfolio import estimate_covariance
from portfolio.errors import InputError
from tests.support.portfolios import made_up_prices


def test_prices_are_not_taken_for_returns():
    prices = made_up_prices()
    with pytest.raises(InputError, match="returns is always above zero"):
        estimate_covariance(prices)
    with pytest.raises(InputError, match="market is always above zero"):
        estimate_covariance(prices.pct_change(), "single_index", market=prices["A"])
