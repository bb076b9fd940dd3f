"""A strategy's files of groups, membership and signals, and whether its keys fit them."""

from portfolio.errors import InputError
from portfolio.files import read_groups, read_membership, read_signals
from portfolio.market.data import MarketData
from portfolio.market.references import References
from portfolio.registry import user_code_in
from portfolio.settings.strategy import Strategy


def read_references(strategy: Strategy) -> References:
    groups, membership, signals = strategy.groups, strategy.membership, strategy.signals
    return References(
        None if groups is None else read_groups(groups.path, groups),
        None if membership is None else read_membership(membership.path, membership),
        None if signals is None else read_signals(signals.path, signals),
    )


def check_references(strategy: Strategy, market: MarketData) -> None:
    """Refuse a limit that names no known ticker or group: a typing slip would silently lift it."""
    references, tickers, policy = market.references, market.history.tickers, strategy.policy
    needs_signals = policy.expected_returns.needs_signals
    if needs_signals and references.signals is None:
        raise InputError(
            f"expected_returns = '{strategy.expected_returns}' needs `signals`, a file of dated forecasts."
        )
    sees_the_view = any(user_code_in((strategy.objective, strategy.expected_returns, strategy.constraints)))
    if references.signals is not None and not (needs_signals or sees_the_view):
        raise InputError("`signals` is used only with expected_returns = 'signal', or by your own code.")
    groups = None if references.groups is None else set(references.groups.values())
    for constraint in policy.constraints:
        constraint.check_names(tickers, groups)
