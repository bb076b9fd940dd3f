"""Showing a decision in the Prefect UI."""

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from portfolio.reasons import ExplainedTrade
from portfolio.service.reading.explanation import Explanation, explain
from portfolio.service.workspace import Workspace

_MOST_ROWS = 500

showing: Any = task(cache_policy=NO_CACHE, persist_result=False, retries=1)


@showing
def show_decision(workspace: Workspace, name: str, decision_id: int | None) -> None:
    decision = explain(workspace.database, name, top=None)
    # Prefect shows a key's newest artifact, which a retry of an old run must not supply.
    if decision.id == decision_id:
        _publish("decision", workspace, decision)


@showing
def show_preview(workspace: Workspace, decision: Explanation) -> None:
    _publish("preview", workspace, decision)


def _publish(kind: str, workspace: Workspace, decision: Explanation) -> None:
    create_markdown_artifact(
        decision_markdown(decision),
        key=artifact_key(kind, decision.portfolio, workspace.config.portfolios),
        description=f"{kind.title()} of {decision.as_of}",
    )


def artifact_key(kind: str, portfolio: str, portfolios: Iterable[str]) -> str:
    """Keys take so few characters that two of the `portfolios`, such as A_1 and a.1, could share one."""
    slug = _slug(portfolio)
    is_shared = slug != portfolio and sum(_slug(name) == slug for name in portfolios) > 1
    return f"{kind}-{slug}-{zlib.crc32(portfolio.encode()):08x}" if is_shared else f"{kind}-{slug}"


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "-", name.lower())


def decision_markdown(decision: Explanation) -> str:
    """An artifact is never updated, so it holds only what an approval or a later decision leaves true."""
    positions = sorted(decision.weights.items(), key=lambda item: -abs(item[1]))
    figures = {
        "Trigger": f"{decision.trigger}, by {decision.actor}",
        "Reason": decision.reason,
        **{f"The {code.kind} {code.name}": code.version for code in decision.code},
        "Forecast risk": "none" if decision.forecast_risk is None else f"{decision.forecast_risk:.2%}",
        "Turnover": "bought from cash" if decision.first_purchase else f"{decision.turnover:.2%}",
    }
    trades, limits = decision.largest_trades, decision.limits
    sections = [
        f"# {as_text(decision.portfolio)} on {decision.as_of}",
        _standing(decision),
        "**Simulated prices.**" if decision.simulated else "",
        *map(as_text, [*map(str, decision.doubts), *decision.breaches, *decision.notes]),
        markdown_table(
            ["Preview" if decision.id is None else f"Decision {decision.id}", ""], figures.items()
        ),
        markdown_table(["Trade", "Ticker", "From", "To", "Change", "Cause"], map(_trade_cells, trades)),
        markdown_table(["Binding limit", "What it costs"], [(each.in_words, each.cost) for each in limits]),
        markdown_table(
            ["Ticker", "Weight"], [(ticker, f"{weight:.2%}") for ticker, weight in positions if weight]
        ),
        markdown_table(["Kept", "Reason"], decision.kept.items()),
        markdown_table(["Excluded", "Reason"], decision.excluded.items()),
    ]
    return "\n\n".join(filter(None, sections))


def _standing(decision: Explanation) -> str:
    if decision.id is None:
        return "**A preview.** Nothing was stored, and nothing is to be traded."
    return (
        f"This is the decision as it was made. `rebalancer history {decision.portfolio} --all` says what "
        f"became of it, and `rebalancer weights {decision.portfolio}` gives the targets to trade."
    )


def _trade_cells(trade: ExplainedTrade) -> list[str]:
    change = trade.target - trade.drifted
    weights = (f"{weight:.2%}" for weight in (trade.drifted, trade.target, change))
    return ["Buy" if change > 0 else "Sell", trade.ticker, *weights, trade.cause]


def as_text(text: str) -> str:
    """Character references are shown as written, and never read as Markdown or HTML."""
    return re.sub(
        r"[^\w ,.%'-]|_|(?<=\D)\.(?=\S)", lambda match: f"&#{ord(match[0])};", " ".join(text.split())
    )


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = list(rows)
    if len(body) > _MOST_ROWS:
        body[_MOST_ROWS:] = [[f"and {len(body) - _MOST_ROWS} more"]]
    lines = [headings, ["---"] * len(headings), *([as_text(cell) for cell in row] for row in body)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if body else ""
