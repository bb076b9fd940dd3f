"""The charts of a track record and of its weights. Frames of returns have one column a line."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from portfolio.reports.drawing import (
    GREY,
    NAVY,
    ORANGE,
    PALETTE,
    by_date,
    chart,
    heighten,
    is_narrow,
    legend,
    legend_of_stack,
    short,
    weight_layers,
)
from portfolio.reports.labels import MEASURES
from portfolio.research.criteria import Criterion
from portfolio.research.measures import drawdowns, growth, rolling_risk
from portfolio.units import Vector

RISK_DAYS = 21
_MOST_DATES = 400
_LOG_SCALE_RATIO = 5


@chart(2.9)
def growth_chart(axes: Axes, returns: pd.DataFrame) -> None:
    values = returns.apply(lambda column: 100 * growth(column.to_numpy())[1:])
    _lines(axes, values, percent=False)
    if values.max(axis=None) > _LOG_SCALE_RATIO * values.min(axis=None) > 0:
        axes.set(yscale="log", ylabel="Logarithmic scale")
        axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.tick_params(axis="y", which="minor", length=0)


@chart(2.0)
def drawdown_chart(axes: Axes, returns: pd.DataFrame) -> None:
    depths = returns.apply(lambda column: -drawdowns(growth(column.to_numpy()))[1:])
    axes.fill_between(depths.index, depths.iloc[:, 0], color=NAVY, alpha=0.12, linewidth=0)
    _lines(axes, depths)


@chart(2.4)
def risk_chart(axes: Axes, returns: pd.Series, forecasts: pd.Series, year_days: int) -> None:
    (realized,) = axes.plot(
        returns.index, rolling_risk(returns.to_numpy(), RISK_DAYS, year_days), color=NAVY, linewidth=1
    )
    days = _until(forecasts.index, returns.index[-1])
    (forecast,) = axes.step(days, _held(forecasts.to_numpy()), where="post", color=ORANGE, linewidth=1.6)
    axes.set_ylim(bottom=0)
    legend(axes, [forecast, realized], ["Forecast at each decision", f"Realised over {RISK_DAYS} days"])
    by_date(axes, days)


@chart(1.8)
def turnover_chart(axes: Axes, turnover: pd.Series) -> None:
    width = float(np.clip((130 if is_narrow(axes) else 330) / len(turnover), 0.4, 9))
    axes.vlines(turnover.index, 0, turnover, color=NAVY, linewidth=width)
    axes.margins(x=0.015)
    axes.set_ylim(bottom=0)
    by_date(axes, turnover.index)


@chart(3.2)
def weights_chart(axes: Axes, weights: pd.DataFrame, last_day: pd.Timestamp) -> None:
    weights = weights.iloc[np.unique(np.linspace(0, len(weights) - 1, _MOST_DATES).round().astype(int))]
    stacks, colours, labels = weight_layers(weights)
    days = _until(weights.index, last_day)
    for layers in stacks:
        areas = axes.stackplot(days, *map(_held, layers), colors=colours, step="post", linewidth=0)
    legend_of_stack(axes, areas[: len(labels)], labels)
    by_date(axes, days)


@chart(2.7)
def contributions_chart(axes: Axes, holdings: pd.DataFrame) -> None:
    """`holdings` has a `weight` and a `risk_share` by ticker."""
    places, names = np.arange(len(holdings)), map(short, holdings.index)
    bar = axes.barh if is_narrow(axes) else axes.bar
    bars = [
        bar(places + shift, holdings[column], 0.38, color=colour)
        for column, shift, colour in (("weight", -0.2, NAVY), ("risk_share", 0.2, ORANGE))
    ]
    if is_narrow(axes):
        heighten(axes, 0.22 * len(holdings) - 1.8)
        axes.set_yticks(places, names)
        axes.set_ylim(len(holdings) - 0.4, -0.6)
        axes.yaxis.grid(False)
        axes.xaxis.grid(True)
        axes.locator_params("x", nbins=5)
    else:
        axes.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor")
    (axes.xaxis if is_narrow(axes) else axes.yaxis).set_major_formatter(PercentFormatter(1))
    legend(axes, bars, ["Target weight", "Share of risk"])


@chart(3.4)
def trade_off_chart(axes: Axes, rows: pd.DataFrame, criterion: Criterion) -> None:
    """A ranking's rows, each marked with its rank."""
    close = ~(rows["gap_low"] > 0)
    dots = [
        axes.scatter(
            group["turnover"], group[criterion.name], s=190, color=colour, edgecolors="white", zorder=order
        )
        for group, colour, order in ((rows[close], NAVY, 4), (rows[~close], GREY, 2))
    ]
    for row, order in zip(rows.itertuples(), np.where(close, 5, 3), strict=True):
        place = (row.turnover, getattr(row, criterion.name))
        axes.annotate(str(row.rank), place, ha="center", va="center", color="white", size=8.5, zorder=order)
    axes.set(xlabel=MEASURES["turnover"][0], ylabel=MEASURES[criterion.name][0])
    axes.margins(0.08 if is_narrow(axes) else 0.04, 0.1)
    axes.locator_params("x", nbins=4 if is_narrow(axes) else 9)
    for axis in [axes.xaxis] if criterion.is_ratio else [axes.xaxis, axes.yaxis]:
        axis.set_major_formatter(PercentFormatter(1))
    legend(axes, dots, ["The leader, and those within noise of it", "Clearly worse"])


@chart(2.7)
def bars_chart(axes: Axes, values: pd.Series, *, percent: bool = True) -> None:
    places = np.arange(len(values))
    axes.bar(places, values, 0.6, color=np.where(values < 0, ORANGE, NAVY))
    axes.set_xticks(places, map(short, values.index), rotation=45, ha="right", rotation_mode="anchor")
    if percent:
        axes.yaxis.set_major_formatter(PercentFormatter(1))


@chart(2.9)
def capacity_chart(axes: Axes, table: pd.DataFrame) -> None:
    lines = [
        axes.plot(table.index, table[column], color=colour, marker="o")[0]
        for column, colour in (("net_return", NAVY), ("annual_cost", ORANGE))
    ]
    axes.set(xscale="log", xlabel="Capital")
    axes.set_xticks(table.index, map("{:,.0f}".format, table.index))
    axes.minorticks_off()
    axes.margins(x=0.05)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend(axes, lines, ["Net return", "Costs"])


def _lines(axes: Axes, values: pd.DataFrame, *, percent: bool = True) -> None:
    """The last column is the market's."""
    colours = [*PALETTE[: values.shape[1] - 1], GREY]
    lines = [
        axes.plot(values.index, column, color=colour, zorder=20 - order, linewidth=0.9 if order else 1.4)[0]
        for order, (column, colour) in enumerate(zip(values.to_numpy().T, colours, strict=True))
    ]
    legend(axes, lines, list(values.columns), columns=3)
    by_date(axes, values.index, percent=percent)


def _until(days: pd.Index, last_day: pd.Timestamp) -> pd.Index:
    return days.append(pd.DatetimeIndex([max(last_day, days[-1] + pd.Timedelta(days=1))]))


def _held(values: Vector) -> Vector:
    return np.append(values, values[-1])
