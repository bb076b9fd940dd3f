"""A decision from Python: pandas in and out, with a portfolio's TOML keys as keywords."""

import logging
from collections.abc import Mapping
from typing import Any

import pandas as pd

from portfolio.decision.arguments.days import Day, row_as_of
from portfolio.decision.arguments.held import held_vector
from portfolio.decision.arguments.market import Prices, portfolio_keywords, prepare
from portfolio.decision.decide import decide
from portfolio.decision.doubts import Reviewer
from portfolio.decision.result import Decision
from portfolio.memory import explaining_memory


@portfolio_keywords
@explaining_memory()
def optimize(
    prices: Prices,
    *,
    as_of: Day | None = None,
    current: Mapping[str, float] | pd.Series | None = None,
    **settings: Any,
) -> Decision:
    """Choose target weights for one day, as the job would.

    The prices are screened, risk is estimated, and the weights are solved for and then checked. Nothing is
    stored. Where the job would hold the decision for a person, it has `doubts` and a warning is logged.

    prices: Adjusted closes, dates by tickers, or a source of your own.
    as_of: The day to work on, by default the last. No later price is seen.
    current: The weights held, as fractions by ticker. Without it, the portfolio is bought from cash.
    """
    decision = reviewed_decision(prices, as_of, current, **settings)
    for doubt in decision.doubts:
        logging.getLogger(__name__).warning("In doubt: %s", doubt.detail)
    return decision


def reviewed_decision(
    prices: Prices, as_of: Day | None, current: Mapping[str, float] | pd.Series | None, /, **settings: Any
) -> Decision:
    """What `optimize` gives, for a caller that shows the doubts itself."""
    data, strategy = prepare(prices, as_of, **settings)
    day = row_as_of(data.history.days, as_of)
    decision = decide(data, day, strategy, held_vector(data, strategy, current))
    # Nothing says since when `current` has been held, so the usual time between rebalances stands for it.
    Reviewer(data, day - strategy.holding_days).review(decision)
    return decision
