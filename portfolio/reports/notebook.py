"""Results in a notebook: a headline, one chart and a few tables, which take the notebook's own style."""

import base64
import io
from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from portfolio.decision import Decision
from portfolio.errors import InputError
from portfolio.reports import charts, labels
from portfolio.reports.analysis_tables import Section, TextTable, section_of
from portfolio.reports.drawing import Drawing, house_style
from portfolio.reports.frontier_chart import frontier_chart
from portfolio.reports.labels import measure_text, written
from portfolio.reports.pages import beside_yardstick, render
from portfolio.reports.signal_charts import decay_chart
from portfolio.research.attribution import Attribution
from portfolio.research.backtest import Backtest
from portfolio.research.capacity import Capacity
from portfolio.research.comparison import Ranking
from portfolio.research.explained import Explained
from portfolio.research.frontier import Frontier
from portfolio.research.network import MarketNetwork
from portfolio.research.record import backtest_record
from portfolio.research.risk import Risk
from portfolio.research.signal_report import SignalReport

_MOST_ROWS, _MOST_NOTES, _DOTS_AN_INCH = 12, 6, 150
_BACKTEST_MEASURES = {
    "Return and risk": ("annual_return", "realized_risk", "forecast_risk", "sharpe_ratio", "max_drawdown"),
    "Trading": ("decisions", "positions", "turnover", "annual_turnover", "annual_cost"),
    "Against the benchmark": ("active_return", "tracking_error", "information_ratio", "active_share"),
}


class _Shown(NamedTuple):
    section: Section
    caption: str
    drawing: Drawing | None


def html(result: object) -> str:
    section, caption, drawing = _shown(result)
    if (more := len(section.notes) - _MOST_NOTES) > 1:
        section = section._replace(notes=[*section.notes[:_MOST_NOTES], f"There are {more} more notes."])
    picture = io.BytesIO()
    if drawing is not None:
        # A notebook that is not trusted drops inline SVG.
        with house_style():
            _drawn(drawing, caption, Figure).figure.savefig(picture, format="png", dpi=_DOTS_AN_INCH)  # type: ignore[union-attr]
    encoded = base64.b64encode(picture.getvalue()).decode()
    return render("notebook.html", section=section, caption=caption, picture=encoded)


def plot(result: object) -> Axes:
    from matplotlib import pyplot

    _, caption, drawing = _shown(result)
    if drawing is None:
        raise InputError("This result has nothing to draw.")
    with house_style():
        return _drawn(drawing, caption, pyplot.figure)


def _drawn(drawing: Drawing, caption: str, new_figure: Callable[..., Figure]) -> Axes:
    axes = drawing.on(new_figure)
    axes.figure.suptitle(caption, x=0.005, ha="left", weight="bold", size=10)
    return axes


@singledispatch
def _shown(result: object) -> _Shown:
    raise NotImplementedError(type(result))


@_shown.register
def _decision(decision: Decision) -> _Shown:
    held = _largest(decision.weights, most=None)
    largest = pd.DataFrame({"weight": held, "risk_share": decision.risk_shares.reindex(held.index)})
    largest = largest.head(_MOST_ROWS)
    turnover = "" if decision.first_purchase else f" and a turnover of {decision.turnover:.1%}"
    headline = (
        f"The decision of {decision.as_of} holds {len(held)} positions, with a forecast risk of "
        f"{written(decision.forecast_risk, '.2%')} a year{turnover}."
    )
    rows = [[ticker, *(written(each, ".2%") for each in row)] for ticker, *row in largest.itertuples()]
    excluded = [list(pair) for pair in decision.excluded.items()]
    tables = [
        _first_rows("Targets", ["Ticker", "Weight", "Share of risk"], rows, len(held)),
        _first_rows("Excluded", ["Ticker", "Why"], excluded),
    ]
    notes = [*(f"In doubt: {doubt.detail}" for doubt in decision.doubts), *decision.notes]
    drawing = charts.contributions_chart.of(largest) if len(held) else None
    return _Shown(Section(headline, notes, tables), "The largest targets", drawing)


@_shown.register
def _backtest(backtest: Backtest) -> _Shown:
    summary, days = backtest.summary, backtest.returns.index
    headline = (
        f"The backtest from {backtest.decisions[0].as_of} to {days[-1].date()} returned "
        f"{measure_text('total_return', summary['total_return'])} in all, after costs."
    )
    names = set(summary)
    tables = [
        TextTable(
            title,
            ["Measure", "Value"],
            [[labels.MEASURES[key][0], measure_text(key, summary[key])] for key in keys if key in names],
        )
        for title, keys in _BACKTEST_MEASURES.items()
    ]
    drawing = charts.growth_chart.of(beside_yardstick(backtest_record(backtest, False)))
    return _Shown(Section(headline, backtest.warnings, tables), "Growth of 100", drawing)


@_shown.register
def _ranking(ranking: Ranking) -> _Shown:
    criterion, tables = ranking.plan.criterion, []
    others = [key for key in ("realized_risk", "annual_return", "turnover") if key != criterion.name]
    headings = ["Candidate", *(labels.MEASURES[key][0] for key in (criterion.name, *others)), "Gap"]
    by_mandate = list(ranking.table.groupby("mandate", sort=False))
    for mandate, group in by_mandate:
        rows = [
            [
                f"{row.rank}. {row.candidate}{' (current)' * row.current}",
                *(measure_text(key, getattr(row, key)) for key in (criterion.name, *others)),
                labels.gap_text(row, criterion),
            ]
            for row in group.itertuples()
        ]
        tables.append(_first_rows(f"Ranking under {mandate}", headings, rows, most=2 * _MOST_ROWS))
    advice = [each.text for each in ranking.recommendations.values()]
    notes = [*ranking.verdicts.values(), *advice, *ranking.failure_lines, *ranking.warnings, *ranking.notes]
    headline = f"{len(ranking.table)} candidates on the same days, ranked by realised {criterion.noun}."
    mandate, group = by_mandate[0]
    drawing = charts.trade_off_chart.of(group, criterion)
    return _Shown(Section(headline, notes, tables), f"Each candidate under {mandate}, by its rank", drawing)


@_shown.register
def _frontier(frontier: Frontier) -> _Shown:
    headline = f"The least {frontier.risk_measure} for each expected return, on {frontier.as_of}."
    table = TextTable("Points", *labels.frontier_cells(frontier))
    section = Section(headline, [*frontier.warnings, *frontier.notes], [table])
    return _Shown(section, "Expected return against risk", frontier_chart.of(frontier))


@_shown.register
def _attribution(attribution: Attribution) -> _Shown:
    by = next(iter(attribution.by))
    return _with_bars(section_of(attribution, _MOST_ROWS), f"Return by {by}", attribution.contributions(by))


@_shown.register
def _risk(risk: Risk) -> _Shown:
    return _with_bars(section_of(risk, _MOST_ROWS), "Forecast risk by ticker", risk.contributions())


@_shown.register
def _explained(explained: Explained) -> _Shown:
    trades, limits = explained.reasons.trades, explained.reasons.limits
    rows = [[each.ticker, f"{each.drifted:z.2%}", f"{each.target:z.2%}", each.cause] for each in trades]
    tables = [
        _first_rows("Trades", ["Ticker", "Held", "Target", "Cause"], rows),
        TextTable("Binding limits", ["Limit", "Cost"], [[each.in_words, each.cost] for each in limits]),
    ]
    section = Section(f"Why the decision of {explained.as_of} trades.", [], tables)
    sizes = pd.Series({each.ticker: each.target - each.drifted for each in trades}, dtype=float)
    return _with_bars(section, "The largest trades, as a share of the portfolio", sizes)


@_shown.register
def _capacity(capacity: Capacity) -> _Shown:
    headline = "The backtest from {start:%Y-%m-%d} to {end:%Y-%m-%d}, at each size of the fund."
    table = TextTable("Capacity", *labels.capacity_cells(capacity), labels.CAPACITY_KEY)
    section = Section(headline.format(**capacity.facts()), capacity.warnings, [table])
    return _Shown(section, "Return and costs a year", charts.capacity_chart.of(capacity.table))


@_shown.register
def _signals(report: SignalReport) -> _Shown:
    first, *others = (TextTable(*each) for each in labels.signal_tables(report))
    headline = f"How well each signal foretold returns, from {report.start} to {report.end}."
    section = Section(headline, report.notes, [first._replace(note=labels.SIGNAL_KEY), *others])
    return _Shown(section, "Decay", decay_chart.of(report) if len(report.daily) else None)


@_shown.register
def _network(network: MarketNetwork) -> _Shown:
    headline = f"The market's graphs over the {network.window} days to {network.as_of}."
    section = Section(headline, [], [TextTable("Graphs", *labels.network_cells(network))])
    nodes = network.nodes[network.nodes["similarity"] == "correlation"].set_index("ticker")
    central = _largest(nodes["eigenvector_centrality"])
    drawing = charts.bars_chart.of(central, percent=False) if len(central) else None
    return _Shown(section, "The most central tickers, by correlation", drawing)


def _with_bars(section: Section, caption: str, values: pd.Series) -> _Shown:
    largest = _largest(values)
    return _Shown(section, caption, charts.bars_chart.of(largest) if len(largest) else None)


def _largest(values: pd.Series, most: int | None = _MOST_ROWS) -> pd.Series:
    return values[values.abs() > 0].sort_values(key=abs, ascending=False, kind="stable").iloc[:most]


def _first_rows(
    title: str, headings: list[str], rows: Sequence[list[Any]], count: int = 0, most: int = _MOST_ROWS
) -> TextTable:
    """`count` is that of all the rows, if they are cut already."""
    count = max(count, len(rows))
    note = f"These are the first {most} of {count}." * (count > most)
    return TextTable(title, headings, list(rows[:most]), note)
