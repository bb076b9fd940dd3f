"""Reading what users' code returns. Labels say where a number belongs, and a doubtful answer is refused."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from portfolio.units import Matrix, Vector
from portfolio.user_code import UserCode
from portfolio.wording import first_few

_MOST_NAMED = 5


def by_ticker(
    code: UserCode, what: str, answer: object, tickers: Sequence[str], *, absent: float | None = None
) -> Vector:
    """One number for each ticker, from a Series, a mapping or an array.

    absent: the value of a ticker that the answer leaves out; without it, none may be left out. No other
        value may be infinite.
    """
    if isinstance(answer, Mapping | pd.Series):
        series = pd.Series(answer, dtype=object)
        require_labels(code, what, series.index, tickers, complete=absent is None)
        answer = series.reindex(tickers, fill_value=absent).to_numpy()
    values = as_numbers(code, what, answer, (len(tickers),), "a Series by ticker")
    unusable = ~np.isfinite(values) & (values != absent)
    if unusable.any():
        names = first_few([str(tickers[column]) for column in np.flatnonzero(unusable).tolist()], _MOST_NAMED)
        raise code.fault(f"gave {what} that are not finite numbers, for {names}")
    return values


def require_labels(
    code: UserCode, what: str, labels: pd.Index, tickers: Sequence[str], *, complete: bool = True
) -> None:
    problems = {
        "twice for": labels[labels.duplicated()],
        "for tickers that it was not given:": labels.difference(tickers, sort=False),
        "that leave out": pd.Index(tickers).difference(labels, sort=False) if complete else [],
    }
    for problem, names in problems.items():
        if len(names):
            raise code.fault(f"gave {what} {problem} {first_few(list(map(str, names)), _MOST_NAMED)}")


def as_numbers(code: UserCode, what: str, answer: object, shape: tuple[int, ...], wanted: str) -> Matrix:
    """A copy, so that the function cannot change it afterwards."""
    try:
        values = None if answer is None or np.iscomplexobj(answer) else np.array(answer, dtype=float)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        values = None
    if values is None or values.shape != shape:
        size = "" if values is None else f" of shape {values.shape}"
        given = "None" if answer is None else f"a {type(answer).__name__}{size}"
        raise code.fault(f"must give {what} as numbers of shape {shape}, such as {wanted}, but gave {given}")
    return values
