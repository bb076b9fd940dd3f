"""Showing a decision in the Prefect UI."""

import re

from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from portfolio.service.decisions import DecisionSummary

_MOST_ROWS = 500


@task(cache_policy=NO_CACHE, persist_result=False, retries=1)
def show_decision(decision: DecisionSummary) -> None:
    key = artifact_key("decision", decision.portfolio)
    create_markdown_artifact(
        decision_markdown(decision), key=key, description=f"Decision of {decision.as_of}"
    )


def artifact_key(kind: str, portfolio: str) -> str:
    return f"{kind}-{re.sub(r'[^a-z0-9]', '-', portfolio.lower())}"


def decision_markdown(decision: DecisionSummary) -> str:
    positions = sorted(decision.weights.items(), key=lambda item: -abs(item[1]))
    figures = {
        "Status": decision.status,
        "Effective at the close of": str(decision.effective_on or "not yet set"),
        "Trigger": f"{decision.trigger}, by {decision.actor}",
        "Reason": decision.reason,
        **{f"The {code.kind} {code.name}": code.version for code in decision.code},
        "Forecast risk": f"{decision.forecast_risk:.2%}",
        "Turnover": "bought from cash" if decision.first_purchase else f"{decision.turnover:.2%}",
    }
    sections = [
        f"# {as_text(decision.portfolio)} on {decision.as_of}",
        "**Simulated prices.**" if decision.simulated else "",
        *map(as_text, [*decision.breaches, *decision.notes]),
        markdown_table(f"Decision {decision.id or ''}", "", figures),
        markdown_table(
            "Ticker", "Weight", {ticker: f"{weight:.2%}" for ticker, weight in positions if weight}
        ),
        markdown_table("Kept", "Reason", decision.kept),
        markdown_table("Excluded", "Reason", decision.excluded),
    ]
    return "\n\n".join(filter(None, sections))


def as_text(text: str) -> str:
    """Character references are shown as written, and never read as Markdown or HTML."""
    return re.sub(
        r"[^\w ,.%'-]|_|(?<=\D)\.(?=\S)", lambda match: f"&#{ord(match[0])};", " ".join(text.split())
    )


def markdown_table(left: str, right: str, rows: dict[str, str]) -> str:
    lines = [f"| {as_text(key)} | {as_text(value)} |" for key, value in list(rows.items())[:_MOST_ROWS]]
    if len(rows) > _MOST_ROWS:
        lines.append(f"| and {len(rows) - _MOST_ROWS} more | |")
    return "\n".join([f"| {left} | {right} |", "|---|---|", *lines]) if rows else ""
