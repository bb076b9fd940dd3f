"""Says why no portfolio meets the limits."""

import math
from dataclasses import replace

import numpy as np

from portfolio.allocation.limits import SLACK, Limits
from portfolio.allocation.result import Record
from portfolio.allocation.solvers.linear import is_feasible, linear_problem, nearest_feasible
from portfolio.allocation.solvers.problem import NoFeasibleWeightsError
from portfolio.allocation.solvers.programme import Programme
from portfolio.allocation.solvers.sampling import sample
from portfolio.allocation.solvers.tracking import least_tracking_problem
from portfolio.allocation.tails import Tail
from portfolio.errors import InfeasibleError


def refuse_short_caps(limits: Limits) -> None:
    """The commonest conflict, which needs no solver to see."""
    total, needed = limits.upper.sum(), limits.net.low
    if total < needed - SLACK:
        causes = [box.name for box in limits.boxes if np.any(box.high == limits.upper)]
        causes += ["locked positions"] if limits.locked is not None else []
        raise InfeasibleError(
            f"The caps total {_percent(total)} over {len(limits.upper)} assets ({', '.join(causes)}), but "
            f"the weights must sum to {_percent(needed)}. Raise the caps or add tickers."
        )


def explain_conflict(limits: Limits, outside_gross: float) -> InfeasibleError:
    """Drops each limit in turn and keeps it out if the rest still conflict: all that remain are to blame."""
    limits = replace(limits, max_traded=math.inf)
    core = replace(limits, tracking=None)
    if tail_conflict := _explain_tails(limits):
        return tail_conflict
    if is_feasible(limits):
        if tracking_conflict := _explain_tracking(limits):
            return tracking_conflict
        if limits.least_size or limits.large_cap:
            return _explain_choices(limits)
        if limits.max_holdings is None:
            return InfeasibleError("The limits leave too little room to be met to 1e-8. Loosen one of them.")
        return _explain_holdings(limits, limits.max_holdings)
    for band in reversed(limits.bands):
        core = _if_infeasible(replace(core, bands=tuple(b for b in core.bands if b is not band)), core)
    for curve in limits.curves:
        core = _if_infeasible(replace(core, curves=tuple(c for c in core.curves if c is not curve)), core)
    core = _if_infeasible(replace(core, locked=None), core)
    for box in limits.boxes:
        core = _if_infeasible(replace(core, boxes=tuple(b for b in core.boxes if b is not box)), core)
    core = _if_infeasible(replace(core, max_gross=math.inf), core)

    names = list(dict.fromkeys(core.names))
    if core.max_gross < math.inf:
        names.append(f"max_gross {core.max_gross * limits.invested + outside_gross:g}")
    message = f"No portfolio meets these together: {'; '.join(names)}."
    if (crossed := core.lower > core.upper).any():
        message += f" They leave no weight for {core.name_some(crossed)}."
    leanest = nearest_feasible(replace(limits, max_gross=math.inf), np.zeros(len(limits.current)))
    if leanest is None:
        return InfeasibleError(_without_tickers(core) or f"{message} Loosen one of them.")
    least = math.ceil((np.abs(leanest).sum() * limits.invested + outside_gross) * 1000 - 1e-6) / 1000
    return InfeasibleError(f"{message} The least max_gross that would do is {least:g}.")


def _explain_tails(limits: Limits) -> InfeasibleError | None:
    flat = replace(limits, curves=())
    for name, tail, most in limits.curves:
        safest = Programme(linear_problem(flat), tail).solve() if isinstance(tail, Tail) else None
        if safest is not None and (least := tail.at(safest * limits.invested)[0]) > most:
            return InfeasibleError(
                f"No portfolio meets {name}: the least that the other limits allow on this window is "
                f"{math.ceil(least * 1e5) / 1e5:g}. Raise it, add safer tickers, or allow cash with net_band."
            )
    return None


def _explain_tracking(limits: Limits) -> InfeasibleError | None:
    if (cap := limits.tracking) is None:
        return None
    try:
        least = cap.forecast(sample(least_tracking_problem(limits), Record()) * limits.invested)
    except NoFeasibleWeightsError:
        return None
    if least <= cap.most:
        return None
    count = f", raise max_holdings from {limits.max_holdings}" * bool(limits.max_holdings)
    return InfeasibleError(
        f"No portfolio meets {cap.name}: with the eligible tickers and the other limits, the nearest to the "
        f"benchmark has a forecast of {math.ceil(least * 1e4) / 1e4:g}. Raise it{count}, add members of the "
        "benchmark to the tickers, or loosen the other limits."
    )


def _explain_choices(limits: Limits) -> InfeasibleError:
    if (cap := limits.large_cap) is not None:
        fewest = round(cap.most / cap.largest) + math.ceil(
            (limits.net.low - cap.most) / cap.threshold - SLACK
        )
        issuers = len(set(cap.issuers.tolist()))
        if (allowed := min(issuers, limits.max_holdings or math.inf)) < fewest:
            what = "positions" if issuers == len(cap.issuers) else "issuers"
            return InfeasibleError(
                f"ucits needs at least {fewest} {what}, and only {allowed} can be held. Add tickers"
                f"{', raise max_holdings' * bool(limits.max_holdings)}, or allow cash with net_band."
            )
    names = [row.name for row in (limits.least_size, limits.large_cap) if row is not None]
    names += [f"max_holdings {limits.max_holdings}"] * bool(limits.max_holdings)
    return InfeasibleError(
        f"No portfolio was found that meets {' and '.join(names)} beside {'; '.join(limits.names)}. "
        "Loosen one of them."
    )


def _without_tickers(core: Limits) -> str | None:
    """A floor on a group of which nothing can be held conflicts all by itself."""
    if len(core.names) > 1 or not core.bands or core.rows.any():
        return None
    return (
        f"No portfolio meets {core.names[0]}: it asks for a position, and none of its tickers is eligible. "
        "Add one to the tickers or the fixed weights, or loosen it."
    )


def _explain_holdings(limits: Limits, most: int) -> InfeasibleError:
    total = np.sort(limits.upper)[-most:].sum()
    if total < limits.net.low - SLACK:
        cause = f"the caps of {most} positions total {_percent(total)}"
    else:
        names = limits.names + ["max_gross"] * (limits.max_gross < math.inf)
        cause = f"no portfolio so small was found that meets {'; '.join(names)}"
    return InfeasibleError(f"max_holdings of {most} is too few: {cause}. Raise it, or loosen those limits.")


def _if_infeasible(looser: Limits, otherwise: Limits) -> Limits:
    return otherwise if is_feasible(looser) else looser


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.6g}%"
