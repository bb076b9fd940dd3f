"""A decision's reasons as tables, for Python."""

import math
from dataclasses import dataclass
from datetime import date

import pandas as pd

from portfolio.decision import Decision
from portfolio.decision.arguments.days import Day, parse_day
from portfolio.decision.display import Displayable
from portfolio.decision.explaining import Earlier, reasons_for
from portfolio.errors import InputError
from portfolio.reasons import Cause, Reasons
from portfolio.research.backtest import Backtest
from portfolio.validation import wrong_type

_SHOWN_TRADES = 10


@dataclass(frozen=True, repr=False)
class Explained(Displayable):
    """Why a decision trades."""

    as_of: date
    reasons: Reasons

    @property
    def trades(self) -> pd.DataFrame:
        """By ticker, the largest first, with a column for each cause's part."""
        trades = self.reasons.trades
        columns = ["ticker", "previous_target", "drifted", "target", "kind", "cause", "stopped_by"]
        table = pd.DataFrame([vars(trade) | {"kind": trade.kind.value} for trade in trades], columns=columns)
        parts = {cause.value: [trade.parts.get(cause, 0.0) for trade in trades] for cause in Cause}
        return table.assign(**parts).set_index("ticker")

    @property
    def limits(self) -> pd.DataFrame:
        """One row for each binding limit. Each figure is that with the limit less that without."""
        limits = self.reasons.limits
        table = pd.DataFrame(map(vars, limits), columns=["limit", "tickers", "cost", "moved"])
        gaps = [
            {name: within - without for name, (within, without) in each.figures.items()} for each in limits
        ]
        return table.join(pd.DataFrame(gaps)).set_index("limit")

    def __repr__(self) -> str:
        trades = [
            f"{each.ticker}: {each.drifted:.2%} to {each.target:.2%}; {each.cause}"
            + f" ({each.parts_in_words})" * (len(each.parts) > 1)
            for each in self.reasons.trades[:_SHOWN_TRADES]
        ]
        limits = [f"{each.in_words}. {each.cost}" for each in self.reasons.limits]
        return "\n".join(
            [f"The largest trades of {self.as_of}", *trades, "Binding limits", *(limits or ["None."])]
        )


def explain(
    result: Decision | Backtest,
    *,
    since: Decision | None = None,
    as_of: Day | None = None,
    seconds: float = math.inf,
) -> Explained:
    """Say why a decision trades, and what each binding limit costs. It is solved again several times.

    result: What `optimize` or `backtest` returns.
    since: For a decision, the earlier one whose targets drifted to its `current`.
    as_of: For a backtest, the day whose latest decision is meant. By default, the last.
    seconds: The time after which no further solve starts.
    """
    if isinstance(result, Backtest):
        if since is not None:
            raise InputError("since: a backtest knows its earlier decisions. Choose one with as_of.")
        result, since = _decisions_up_to(result, as_of)
    elif not isinstance(result, Decision):
        raise wrong_type("result", "what optimize or backtest returns", result)
    elif as_of is not None:
        raise InputError("as_of chooses among a backtest's decisions, and this is a single decision.")
    if since is not None and not isinstance(since, Decision):
        raise wrong_type("since", "what optimize returns", since)
    if since is not None and since.as_of > result.as_of:
        raise InputError(f"since: it is of {since.as_of}, which is after the decision of {result.as_of}.")
    if not isinstance(seconds, int | float):
        raise wrong_type("seconds", "a number", seconds)
    earlier = None if since is None else Earlier.of(since)
    return Explained(result.as_of, reasons_for(result, earlier, seconds=seconds))


def _decisions_up_to(backtest: Backtest, as_of: Day | None) -> tuple[Decision, Decision | None]:
    """The latest, and the one then in effect."""
    day = date.max if as_of is None else parse_day(as_of, "as_of").date()
    made = [each for each in backtest.decisions if each.as_of <= day]
    if not made:
        raise InputError(f"as_of: the first decision is of {backtest.decisions[0].as_of}.")
    return made[-1], next((each for each in made[-2::-1] if each.trade().day <= made[-1].day), None)
