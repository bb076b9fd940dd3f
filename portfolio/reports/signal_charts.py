"""What each signal foretold, by horizon and over time."""

import numpy as np
from matplotlib.axes import Axes

from portfolio.reports.drawing import GREY, PALETTE, by_date, chart, legend, short
from portfolio.research.signal_report import SignalReport


@chart(3.0)
def decay_chart(axes: Axes, report: SignalReport) -> None:
    horizons, names = report.decay["horizon"].unique(), report.summary.index
    places, width = np.arange(len(horizons)), 0.8 / len(names)
    bars = [
        axes.bar(
            places + (order + 0.5) * width - 0.4,
            rows["added_coefficient"],
            0.9 * width,
            yerr=2 * rows["added_error"],
            color=PALETTE[order % len(PALETTE)],
            error_kw={"ecolor": GREY, "elinewidth": 1},
        )
        for order, (_, rows) in enumerate(report.decay.groupby("signal", sort=False))
    ]
    spans = zip([1, *horizons + 1], horizons, strict=False)
    axes.set_xticks(places, [str(last) if first == last else f"{first}-{last}" for first, last in spans])
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set(xlabel="Trading days after the trade", ylabel="Yearly coefficient")
    legend(axes, bars, list(map(short, names)))


@chart(2.6)
def over_time_chart(axes: Axes, report: SignalReport, days: int) -> None:
    means = report.daily.rolling(days, days // 2).mean()
    lines = [
        axes.plot(means.index, means[name], color=PALETTE[order % len(PALETTE)])[0]
        for order, name in enumerate(means)
    ]
    axes.axhline(0, color=GREY, linewidth=0.8)
    legend(axes, lines, list(map(short, means)))
    by_date(axes, means.index, percent=False)
