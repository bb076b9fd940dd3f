"""How each measure is named and written for people, in the terminal and in reports."""

import math
from datetime import date
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from portfolio.research.capacity import Capacity
    from portfolio.research.criteria import Criterion
    from portfolio.research.frontier import Frontier
    from portfolio.research.network import MarketNetwork
    from portfolio.research.signal_report import SignalReport

MEASURES = {
    "realized_risk": ("Realised risk", ".2%"),
    "forecast_risk": ("Mean forecast risk", ".2%"),
    "predicted_risk": ("Mean in-sample risk", ".2%"),
    "forecast_error": ("Mean forecast error", ".0%"),
    "absolute_reliability": ("Mean reliability, absolute", ".2%"),
    "relative_reliability": ("Mean reliability, relative", ".0%"),
    "total_return": ("Total return", ".2%"),
    "annual_return": ("Return a year", ".2%"),
    "cumulative_log_return": ("Cumulative log-return", ".1%"),
    "sharpe_ratio": ("Sharpe ratio", ".2f"),
    "sortino_ratio": ("Sortino ratio", ".2f"),
    "semideviation": ("Semideviation", ".2%"),
    "max_drawdown": ("Largest drawdown", ".1%"),
    "value_at_risk": ("Daily VaR, 95%", ".2%"),
    "expected_shortfall": ("Daily shortfall, 95%", ".2%"),
    "skewness": ("Skewness", ".2f"),
    "excess_kurtosis": ("Excess kurtosis", ".1f"),
    "beta": ("Beta", ".2f"),
    "active_return": ("Active return a year", ".2%"),
    "tracking_error": ("Tracking error", ".2%"),
    "forecast_tracking_error": ("Mean forecast tracking error", ".2%"),
    "information_ratio": ("Information ratio", ".2f"),
    "active_share": ("Mean active share", ".1%"),
    "turnover": ("Mean turnover a rebalance", ".1%"),
    "annual_turnover": ("Turnover a year", ".0%"),
    "annual_cost": ("Costs a year", ".2%"),
    "positions": ("Mean positions", ".1f"),
    "effective_positions": ("Mean effective positions", ".1f"),
    "n90": ("Mean positions in 90% of exposure", ".1f"),
    "gross_exposure": ("Mean gross exposure", ".0%"),
    "short_ratio": ("Mean short over long", ".2f"),
    "d_l0": ("Mean share of assets held", ".2f"),
    "d_w": ("Mean evenness of weights", ".2f"),
    "d_r": ("Mean evenness of risk", ".2f"),
    "d_er": ("Mean evenness of shortfall", ".2f"),
    "decisions": ("Decisions", "d"),
    "waits": ("Days a rebalance failed", "d"),
    "fallbacks": ("Decisions with a fallback", "d"),
}
UNDEFINED = "-"
CAPACITY_KEY = "Return, costs and risk are yearly. The largest trade is a share of a day's volume."
SIGNAL_KEY = (
    "The coefficient is the mean rank correlation of a signal with the returns that followed. Yearly is the "
    "information_coefficient that would have fitted, and Added the same for the days since the horizon "
    "before. Each ± is one standard error. The half-life is in trading days."
)


def written(value: Any, spec: str = "") -> str:
    if isinstance(value, float):
        # "z", which follows any "+", keeps a value that rounds to zero from showing a minus sign.
        spec = f"+z{spec[1:]}" if spec.startswith("+") else f"z{spec}"
        return format(value, spec) if math.isfinite(value) else UNDEFINED
    return f"{value:%Y-%m-%d}" if isinstance(value, date) else format(value, spec)


def measure_text(name: str, value: float) -> str:
    return written(value, MEASURES[name][1])


def p_value_text(value: float) -> str:
    return "<0.001" if value < 0.001 else written(value, ".3f")


def gap_text(row: Any, criterion: "Criterion") -> str:
    """By how much a ranking's row is worse than the leader, with the interval."""
    gap, low, high = map(criterion.gap_text, (row.gap, row.gap_low, row.gap_high))
    if row.rank == 1:
        return UNDEFINED
    return gap if math.isnan(row.gap_low) else f"{gap} ({low} to {high})"


def frontier_cells(frontier: "Frontier") -> tuple[list[str], list[list[Any]]]:
    """The headings and the rows of its points, and then of the present portfolio."""
    columns = {
        "risk": ("Risk", ".2%"),
        "expected_return": ("Expected return", ".2%"),
        "forecast_risk": ("Forecast risk", ".2%"),
        **({"turnover": ("Turnover", ".1%")} if "held" in frontier.present.index else {}),
        "positions": ("Positions", ".0f"),
    }
    largest = {
        point: ", ".join(f"{ticker} {row[ticker]:.0%}" for ticker in row[row != 0].abs().nlargest(3).index)
        for point, row in frontier.weights.iterrows()
    }
    rows = [
        [name, *(written(float(row[key]), spec) for key, (_, spec) in columns.items()), largest.get(name, "")]
        for table in (frontier.table, frontier.present)
        for name, row in table.iterrows()
    ]
    return ["Point", *(heading for heading, _ in columns.values()), "Largest weights"], rows


def capacity_cells(capacity: "Capacity") -> tuple[list[str], list[list[str]]]:
    shown = {
        "net_return": ("Net return", ".2%"),
        "annual_cost": ("Costs", ".2%"),
        "realized_risk": ("Risk", ".2%"),
        "sharpe_ratio": ("Sharpe", ".2f"),
        "gross_exposure": ("Gross", ".0%"),
        "largest_volume_share": ("Largest trade", ".1%"),
    }
    rows = [
        [f"{capital:,.0f}", *(written(row[key], form) for key, (_, form) in shown.items())]
        for capital, row in capacity.table.iterrows()
    ]
    return ["Capital", *(label for label, _ in shown.values())], rows


def network_cells(network: "MarketNetwork") -> tuple[list[str], list[list[str]]]:
    rows = [
        [
            name.replace("_", " ").capitalize(),
            *(written(value, ".3f" if values.dtype.kind == "f" else "d") for value in values),
        ]
        for name, values in network.summary.items()
    ]
    return ["Measure", *network.summary.index.str.capitalize()], rows


def signal_tables(report: "SignalReport") -> list[tuple[str, list[str], list[list[str]]]]:
    """Titles, headings and rows."""

    def figure(value: float, error: float) -> str:
        return written(value, ".3f") + (f" ± {error:.3f}" if math.isfinite(error) else "")

    def both(row: Any) -> list[str]:
        return [figure(row.coefficient, row.standard_error), figure(row.yearly_coefficient, row.yearly_error)]

    summary = [
        [
            row.Index,
            written(row.weight, "g"),
            *both(row),
            written(row.assumed_coefficient, "g"),
            written(row.half_life, ".0f"),
            written(row.coverage, ".0%"),
        ]
        for row in report.summary.itertuples()
    ]
    decay = [
        [
            row.signal,
            str(row.horizon),
            *both(row),
            figure(row.added_coefficient, row.added_error),
            written(row.persistence, ".2f"),
        ]
        for row in report.decay.itertuples()
    ]
    return [
        (
            f"Signals against the next {report.horizon} {'day' if report.horizon == 1 else 'days'}",
            ["Signal", "Weight", "Coefficient", "Yearly", "Assumed", "Half-life", "Coverage"],
            summary,
        ),
        ("By horizon", ["Signal", "Days", "Coefficient", "Yearly", "Added", "Persistence"], decay),
    ]
