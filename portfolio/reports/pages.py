"""Filling the templates. Jinja escapes everything but the charts."""

from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from portfolio.errors import RebalancerError
from portfolio.files import FileSetting
from portfolio.market.references.named_signals import NamedSignal
from portfolio.market.references.vendor_model import VendorFiles
from portfolio.reports import charts, labels
from portfolio.reports.analysis_tables import sections_of
from portfolio.reports.drawing import short
from portfolio.reports.frontier_chart import frontier_chart, frontier_weights_chart
from portfolio.reports.graph_chart import graph_chart
from portfolio.reports.signal_charts import decay_chart, over_time_chart
from portfolio.research.comparison import Ranking
from portfolio.research.frontier import Frontier
from portfolio.research.measures import growth, realized_risk
from portfolio.research.record import PortfolioRecord, backtest_record
from portfolio.research.signal_report import SignalReport
from portfolio.research.summary import Summary, performance
from portfolio.settings.strategy import Strategy
from portfolio.units import TRADING_DAYS

if TYPE_CHECKING:
    from portfolio.service.api import Live

_LARGEST_HOLDINGS = 20
_LEADERS_DRAWN = 4


def portfolio_page(record: PortfolioRecord, name: str) -> str:
    risk, present_risk = record.risk and cache(record.risk), None
    # The section on risk says why, if there is no forecast.
    with suppress(RebalancerError):
        present_risk = risk().forecast_risk if risk and record.positions.any() else None
    return render(
        "portfolio.html",
        present_risk=present_risk,
        name=name,
        simulated=record.simulated,
        warnings=record.warnings,
        first_day=record.weights.index[0],
        last_day=record.last_day,
        settings=_shown_settings(record.strategy) | {code.name: code.version for code in record.code},
        record=record,
        track=_track_record_section(record) if len(record.daily) > 1 else None,
        detail=_decision_charts(record),
        holdings=_holdings(record),
        reasons=record.reasons(),
        signals=None if record.signals is None else _signal_section(record.signals()),
        analysis=sections_of(record.attribution, risk),
    )


def account_page(account: "Live", name: str, simulated: bool) -> str:
    return render(
        "account.html",
        name=name,
        simulated=simulated,
        warnings=(),
        settings={"portfolio": account.workspace.config.account(account.name).portfolio},
        analysis=sections_of(account.attribution_report, account.risk),
    )


def comparison_page(ranking: Ranking, name: str, simulated: bool) -> str:
    settings = _shown_settings(ranking.plan.strategy)
    varied = ["estimator", "window", "mandate", *["objective"] * ranking.plan.varies_objectives]
    return render(
        "comparison.html",
        name=name,
        simulated=simulated,
        warnings=ranking.warnings,
        first_day=ranking.returns.index[0],
        last_day=ranking.returns.index[-1],
        settings={key: settings[key] for key in settings if key not in varied},
        ranking=ranking,
        sections=[
            _mandate_section(ranking, rows, simulated)
            for _, rows in ranking.table.groupby("mandate", sort=False)
        ],
    )


def frontier_page(frontier: Frontier, name: str, simulated: bool) -> str:
    headings, rows = labels.frontier_cells(frontier)
    return render(
        "frontier.html",
        name=name,
        simulated=simulated,
        warnings=frontier.warnings,
        settings=_shown_settings(frontier.strategy),
        frontier=frontier,
        curve=frontier_chart(frontier),
        weights=frontier_weights_chart(frontier),
        headings=headings,
        rows=rows,
    )


def signals_page(report: SignalReport, name: str, simulated: bool) -> str:
    return render(
        "signals.html",
        name=name,
        simulated=simulated,
        warnings=(),
        first_day=report.start,
        last_day=report.end,
        settings=_shown_settings(report.strategy),
        signals=_signal_section(report),
    )


def _signal_section(report: SignalReport) -> dict[str, Any]:
    has_a_year = len(report.daily) > TRADING_DAYS
    return {
        "notes": report.notes,
        "tables": labels.signal_tables(report),
        "decay": decay_chart(report) if len(report.daily) else None,
        "over_time": over_time_chart(report, TRADING_DAYS) if has_a_year else None,
    }


def _mandate_section(ranking: Ranking, rows: pd.DataFrame, simulated: bool) -> dict[str, Any]:
    leader = backtest_record(ranking.backtest(rows.index[0]), simulated)
    shown = rows[(rows["rank"] <= _LEADERS_DRAWN) | rows["current"]]
    names = list(shown["candidate"])
    returns = ranking.returns.iloc[:, shown.index].set_axis(names, axis=1)
    returns[_market_label(leader)] = _yardstick(leader)
    return {
        "rows": list(rows.itertuples()),
        "trade_off": charts.trade_off_chart(rows, ranking.plan.criterion),
        "growth": charts.growth_chart(returns),
        "drawdown": charts.drawdown_chart(returns),
        "leader": names[0],
        "yardstick": _what_the_market_is(leader),
        "detail": _decision_charts(leader),
    }


def _decision_charts(record: PortfolioRecord) -> dict[str, Any]:
    """A chart is None while there is nothing to draw."""
    targets = record.weights.iloc[-1]
    held = targets[targets != 0].sort_values(key=abs, ascending=False)
    holdings = pd.DataFrame({"weight": held, "risk_share": record.risk_shares.reindex(held.index)})
    moving = record.window_returns.loc[:, record.window_returns.std() > 0]
    turnover, forecasts = record.decisions["turnover"].dropna(), record.decisions["forecast_risk"]
    return {
        "as_of": record.weights.index[-1],
        "positions": len(holdings),
        "currencies": record.currency_exposure,
        "largest": holdings.head(_LARGEST_HOLDINGS),
        "risk": charts.risk_chart(record.daily["return"], forecasts, record.year_days)
        if len(record.daily) > 1
        else None,
        "turnover": charts.turnover_chart(turnover) if len(turnover) else None,
        "weights": charts.weights_chart(record.weights, record.last_day),
        "contributions": charts.contributions_chart(holdings.head(_LARGEST_HOLDINGS)),
        "graph": graph_chart(moving, targets)
        if moving.shape[1] > 1 and held.index.isin(moving.columns).any()
        else None,
    }


def _holdings(record: PortfolioRecord) -> pd.DataFrame:
    """Every ticker that is held or is to be, the largest first."""
    table = pd.DataFrame({"position": record.positions, "target": record.weights.iloc[-1]}).fillna(0.0)
    table = table[table.any(axis=1)].assign(risk_share=record.risk_shares)
    return table.loc[table[["position", "target"]].abs().max(axis=1).sort_values(ascending=False).index]


def beside_yardstick(record: PortfolioRecord) -> pd.DataFrame:
    """Its daily returns, and the benchmark's or the market's."""
    return pd.DataFrame({"Portfolio": record.daily["return"], _market_label(record): _yardstick(record)})


def _track_record_section(record: PortfolioRecord) -> dict[str, Any]:
    returns = beside_yardstick(record)
    yardstick, market = _yardstick(record).to_numpy(), record.daily["market_return"]
    measures = performance(yardstick, market.to_numpy, record.risk_free_rate, record.year_days, yardstick)
    by_year = returns.groupby(returns.index.year)
    totals = by_year.agg(lambda days: growth(days.to_numpy())[-1] - 1)
    return {
        "growth": charts.growth_chart(returns),
        "drawdown": charts.drawdown_chart(returns),
        "market": Summary(measures),
        "yardstick": _yardstick(record).name,
        "meaning": _what_the_market_is(record),
        "years": pd.concat([by_year.size(), totals, by_year.agg(realized_risk, record.year_days)], axis=1),
    }


def _shown_settings(strategy: Strategy) -> dict[str, Any]:
    """The main keys, and any other that is not at its default. A file is shown by its name alone."""
    main = ("objective", "mandate", "estimator", "window", "schedule", "execution_lag", "cost_bps")
    others = strategy.model_dump(
        mode="json", include=set(Strategy.model_fields).difference(main), exclude_defaults=True, fallback=repr
    )
    settings = {key: getattr(strategy, key) for key in main} | others
    return {key: _file_names(getattr(strategy, key)) or value for key, value in settings.items()}


def _file_names(setting: object) -> str:
    if isinstance(setting, dict | VendorFiles):
        named = (pair for pair in dict(setting).items() if isinstance(pair[1], FileSetting | NamedSignal))
        return ", ".join(name + (f" ({each.path.name})" if each.path else "") for name, each in named)
    files = setting if isinstance(setting, tuple) else (setting,)
    return ", ".join(dict.fromkeys(each.path.name for each in files if isinstance(each, FileSetting)))


def _yardstick(record: PortfolioRecord) -> pd.Series:
    """The benchmark's returns if it had one on every day, and else the market's."""
    benchmark = record.daily.get("benchmark_return")
    if benchmark is None or benchmark.hasnans:
        return record.daily["market_return"].rename("Market")
    return benchmark.rename("Benchmark")


def _what_the_market_is(record: PortfolioRecord) -> str:
    market = (
        f"the index {record.market_name}, as the prices give it"
        if record.market_name
        else "this portfolio's own tickers in equal weights, restored daily and free of costs"
    )
    if _yardstick(record).name == "Benchmark":
        return (
            f"The benchmark is the portfolio's own, free of costs. Beta is to the market, which is {market}."
        )
    return f"The market is {market}."


def _market_label(record: PortfolioRecord) -> str:
    if _yardstick(record).name == "Benchmark":
        return "Benchmark"
    return f"Market ({short(record.market_name or 'all tickers, equally')})"


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.globals.update(labels=labels, version=version("portfolio-rebalancer"))
    environment.filters["written"] = labels.written
    return environment.get_template(template).render(values)
