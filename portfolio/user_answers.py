"""Reading what users' code returns. Labels say where a number belongs, and a doubtful answer is refused."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from portfolio.units import Matrix, Vector
from portfolio.user_code import UserCode
from portfolio.wording import first_few

_MOST_NAMED = 5


def by_ticker(code: UserCode, what: str, answer: object, tickers: Sequence[str]) -> Vector:
    """A finite number for each ticker, from a Series, a mapping or an array. Others are passed over."""
    if isinstance(answer, Mapping | pd.Series):
        series = pd.Series(answer, dtype=object)
        require_labels(code, what, series.index, tickers)
        answer = series.reindex(tickers).to_numpy()
    return _finite(code, what, answer, tickers, None)


def by_some_tickers(
    code: UserCode,
    what: str,
    answer: object,
    tickers: Sequence[str],
    absent: float,
    others: Collection[str] = (),
) -> Vector:
    """The same where a ticker may be left out, and then counts as `absent`, which alone may be infinite.

    A mistyped ticker would go unseen here, so only `others` are passed over.
    """
    if isinstance(answer, Mapping | pd.Series):
        series = pd.Series(answer, dtype=object)
        require_labels(code, what, series.index, ())
        known = {*tickers, *others}
        strangers = [label for label, value in series.items() if label not in known and value != absent]
        _refuse(code, f"{what} for tickers that are not in the day's view:", strangers)
        answer = series.reindex(tickers, fill_value=absent).to_numpy()
    return _finite(code, what, answer, tickers, absent)


def require_labels(code: UserCode, what: str, labels: pd.Index, needed: Sequence[str]) -> None:
    if labels.nlevels > 1:
        raise code.fault(f"gave {what} with {labels.nlevels} levels of labels. Label by ticker alone")
    _refuse(code, f"{what} twice for", labels[labels.duplicated()].tolist())
    given = set(labels.tolist())
    _refuse(code, f"{what} that leave out", [ticker for ticker in needed if ticker not in given])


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


def _finite(
    code: UserCode, what: str, answer: object, tickers: Sequence[str], absent: float | None
) -> Vector:
    values = as_numbers(code, what, answer, (len(tickers),), "a Series by ticker")
    unusable = np.flatnonzero(~np.isfinite(values) & (values != absent)).tolist()
    _refuse(code, f"{what} that are not finite numbers, for", [tickers[column] for column in unusable])
    return values


def _refuse(code: UserCode, problem: str, labels: Sequence[object]) -> None:
    if labels:
        raise code.fault(f"gave {problem} {first_few(list(map(str, labels)), _MOST_NAMED)}")
