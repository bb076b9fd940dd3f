"""Rebalancer's library. Names load on first use, so that a command imports only what it needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from portfolio.api import backtest, optimize
    from portfolio.covariance import estimate_covariance
    from portfolio.files import read_prices

_MODULES = {
    "backtest": "portfolio.api",
    "estimate_covariance": "portfolio.covariance",
    "optimize": "portfolio.api",
    "read_prices": "portfolio.files",
}
__all__ = ["backtest", "estimate_covariance", "optimize", "read_prices"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'portfolio' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
