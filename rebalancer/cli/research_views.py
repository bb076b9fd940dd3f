"""Backtests, rankings, frontiers and networks as tables in the terminal."""

from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from portfolio.reports.labels import (
    CAPACITY_KEY,
    MEASURES,
    SIGNAL_KEY,
    capacity_cells,
    frontier_cells,
    gap_text,
    measure_text,
    network_cells,
    p_value_text,
    signal_tables,
    written,
)
from rebalancer.cli.output import print_table, say

if TYPE_CHECKING:
    import pandas as pd

    from portfolio.research.backtest import Backtest
    from portfolio.research.capacity import Capacity
    from portfolio.research.comparison import Ranking
    from portfolio.research.frontier import Frontier
    from portfolio.research.network import MarketNetwork
    from portfolio.research.signal_report import SignalReport

_MOST_ROWS = 10
_MOST_NAMED = 8
_RANKING_KEY = (
    "Risk and return are yearly, and after costs. "
    "Turnover, Error, N_eff, forecasts and active share are means over the decisions. "
    "Error is how far the estimated risk was from the risk that followed. "
    "N_eff is the number of equal positions that would be as concentrated. "
    "p is the chance of so large a gap between two equally good candidates, and does not allow for how many "
    "were tried."
)
_RANKED_MEASURES = {
    "realized_risk": "Risk",
    "turnover": "Turnover",
    "annual_return": "Return",
    "relative_reliability": "Error",
    "effective_positions": "N_eff",
}
_ACTIVE_MEASURES = {
    "tracking_error": "Tracking\nerror",
    "forecast_tracking_error": "Forecast",
    "information_ratio": "Information\nratio",
    "active_share": "Active\nshare",
}


def show_backtest(result: "Backtest") -> None:
    summary = result.summary
    cells = [(MEASURES[name][0], measure_text(name, summary[name])) for name in MEASURES if name in summary]
    half = (len(cells) + 1) // 2
    rows = [(*left, *right) for left, right in zip_longest(cells[:half], cells[half:], fillvalue=("", ""))]
    print_table(["Measure", "Value"] * 2, rows, f"Backtest, {_span(result.facts())}")
    last = result.decisions[-1]
    say(f"The last targets, of {last.as_of}, have a forecast risk of {written(last.forecast_risk, '.2%')}.")
    _show_first("Doubts for which the job would have held a decision", result.doubts[["date", "detail"]])
    _show_first("Days on which a due rebalance failed", result.waits)
    _show_first("Positions sold at their last good price", result.exits)
    excluded = [
        [reason, len(tickers), _some(tickers)]
        for reason, tickers in result.exclusions.groupby("reason")["ticker"]
    ]
    if excluded:
        print_table(["Reason", "Count", "Tickers"], excluded, "Left out of at least one decision")
    if faults := result.findings.value_counts("kind").to_dict():
        say(f"\nThe price screen found: {', '.join(f'{count} {kind}' for kind, count in faults.items())}.")
    _show_first("Notes", result.notes)


def show_ranking(ranking: "Ranking") -> None:
    """Several tables a mandate, so that each fits 80 columns."""
    criterion = ranking.plan.criterion
    noun = criterion.noun[0].upper() + criterion.noun[1:]
    shown = {criterion.name: noun} | _RANKED_MEASURES
    for mandate, table in ranking.table.groupby("mandate", sort=False):
        rows = list(table.itertuples())
        measures = [
            [*_candidate(row), *(measure_text(name, getattr(row, name)) for name in shown)] for row in rows
        ]
        print_table(["", "Candidate", *shown.values()], measures, f"{mandate}, {_span(ranking.facts())}")
        if "active_share" in table:
            active = [
                [*_candidate(row), *(measure_text(name, getattr(row, name)) for name in _ACTIVE_MEASURES)]
                for row in rows
            ]
            print_table(["", "Candidate", *_ACTIVE_MEASURES.values()], active, "Against the benchmark")
        against = ["leader", *["sample"] * bool(table["p_vs_sample"].notna().any())]
        tests = [
            [
                *_candidate(row),
                gap_text(row, criterion),
                *(p_value_text(getattr(row, f"p_vs_{other}")) for other in against),
            ]
            for row in rows
        ]
        side = "below" if criterion.higher_is_better else "above"
        print_table(
            ["", "Candidate", "Gap (95% interval)", *(f"p\n{other}" for other in against)],
            tests,
            f"{noun} {side} the leader{'' if criterion.is_ratio else ', in points'}",
        )
    starred = "* is the portfolio as configured. " if ranking.table["current"].any() else ""
    say(f"\n{starred}{_RANKING_KEY}", "dim")
    if len(ranking.failures):
        failed = ranking.failures[["mandate", "candidate", "cause"]]
        print_table(_headings(failed), failed.to_numpy().tolist(), "Candidates that failed")
    for note in ranking.notes:
        say(f"\n{note}")
    for mandate, verdict in ranking.verdicts.items():
        say(f"\n{verdict}")
        say(f"\n{ranking.recommendations[mandate]}", "bold")


def show_frontier(frontier: "Frontier") -> None:
    print_table(*frontier_cells(frontier), f"Frontier on {frontier.as_of}, by {frontier.risk_measure}")
    for note in frontier.notes:
        say(f"\n{note}")
    say(
        "\nRisk and expected return are in-sample and before costs. --csv and --json give every weight.",
        "dim",
    )


def show_capacity(capacity: "Capacity") -> None:
    title = "Capacity from {start:%Y-%m-%d} to {end:%Y-%m-%d}".format(**capacity.facts())
    print_table(*capacity_cells(capacity), title)
    say(f"\n{CAPACITY_KEY}", "dim")


def show_signals(report: "SignalReport") -> None:
    say(_span(report.facts()), "bold")
    for title, headings, rows in signal_tables(report):
        print_table(headings, rows, title)
    say(f"\n{SIGNAL_KEY}", "dim")
    for note in report.notes:
        say(f"\n{note}")


def show_network(network: "MarketNetwork") -> None:
    title = f"The {network.window} days to {network.as_of}"
    print_table(*network_cells(network), title)
    central_first = network.nodes.sort_values("eigenvector_centrality", ascending=False, kind="stable")
    for similarity, nodes in central_first.groupby("similarity"):
        members = nodes.groupby("community")["ticker"]
        communities = [
            [number, len(tickers), _some(tickers)] for number, tickers in members if len(tickers) > 1
        ]
        if communities:
            columns = ["Community", "Size", "Tickers, most central first"]
            print_table(columns, communities, f"Communities by {similarity}")


def _candidate(row: Any) -> list[Any]:
    return [row.rank, f"{row.candidate}{' *' * row.current}"]


def _show_first(title: str, table: "pd.DataFrame") -> None:
    if len(table):
        rows = table.head(_MOST_ROWS).itertuples(index=False)
        cells = [[written(cell, ".2%" if isinstance(cell, float) else "") for cell in row] for row in rows]
        more = f", the first {_MOST_ROWS} of {len(table)} (--csv writes all)" * (len(table) > _MOST_ROWS)
        print_table(_headings(table), cells, title + more)


def _headings(table: "pd.DataFrame") -> list[str]:
    return list(table.columns.str.capitalize())


def _some(tickers: "pd.Series") -> str:
    return ", ".join(tickers.head(_MOST_NAMED)) + ", ..." * (len(tickers) > _MOST_NAMED)


def _span(facts: dict[str, Any]) -> str:
    return f"{written(facts['start'])} to {written(facts['end'])}"
