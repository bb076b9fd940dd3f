"""What a factor model is fitted on: a whole universe's window, and what is known about each ticker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from portfolio.units import Mask, Matrix

# The values in force on some rows of the window, as days by tickers; NaN where there is none.
ByDay = Callable[[slice], Matrix]


@dataclass(frozen=True, eq=False, kw_only=True)
class Characteristics:
    """Arrays are days by tickers, oldest first, with NaN for gaps.

    The tickers are all the portfolio's, eligible or not, so that a past day's regression stays as it was
    when one of them stops being eligible.

    in_universe: the tickers that set the factors' returns and the styles' scale. Others only get exposures.
    groups: each group's members. A ticker may be in several, or in none.
    first_row: the window's place in the history.
    """

    returns: Matrix
    in_universe: Mask
    first_row: int = 0
    traded_value: Matrix | None = None
    market_caps: ByDay | None = None
    own: Mapping[str, ByDay] = field(default_factory=dict)
    groups: Mapping[str, Sequence[int]] = field(default_factory=dict)
