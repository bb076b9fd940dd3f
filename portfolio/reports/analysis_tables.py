"""Attribution and risk as tables of text, which the commands, the reports and the console all show."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from portfolio.errors import RebalancerError
from portfolio.reports.labels import written
from portfolio.research.attribution.result import Active, Attribution
from portfolio.research.risk.result import Liquidity, Risk

_BASES = {
    "prices": "own prices",
    "factors": "factors",
    "index": "betas to the index",
    "published": "betas alone: rough",
    "none": "nothing",
}
_WORST_NAMED, _ROWS_IN_A_REPORT = 3, 15


class TextTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str = ""


class Section(NamedTuple):
    headline: str
    notes: Sequence[str]
    tables: Sequence[TextTable]


def section_of(result: Attribution | Risk, most: int | None = None) -> Section:
    if isinstance(result, Risk):
        return Section(risk_headline(result), result.notes, risk_tables(result, most))
    return Section(attribution_headline(result), result.notes, attribution_tables(result, most))


def sections_of(
    attribution: Callable[[], Attribution] | None, risk: Callable[[], Risk] | None
) -> dict[str, Section]:
    """For a report, by heading. One that cannot be worked out says why, and spoils no other."""
    sections = {}
    for title, ask in (("Where the return came from", attribution), ("What the positions can lose", risk)):
        try:
            if ask is not None:
                sections[title] = section_of(ask(), _ROWS_IN_A_REPORT)
        except RebalancerError as error:
            sections[title] = Section("", [str(error)], [])
    return sections


_Row = tuple[str, Sequence[float | None]]


def attribution_headline(result: Attribution) -> str:
    currency = f" in {result.currency}" if result.currency else ""
    words = f"The return from {result.start} to {result.end} was {_signed(result.total_return)}{currency}."
    if (active := result.active) is None:
        return words
    return f"{words} The benchmark's was {_signed(active.benchmark_return)}."


def attribution_tables(result: Attribution, most: int | None = None) -> list[TextTable]:
    """Beyond the `most` rows that matter most, the others are summed in one."""
    tables = []
    apart: list[_Row] = [(part.name, (None, part.contribution)) for part in result.apart]
    for by, parts in result.by.items():
        rows = _with_rest_summed(
            [(part.name, (part.mean_weight, part.contribution)) for part in parts],
            most,
            sizes_add_up=by != "factor",
        )
        size = "Mean exposure" if by == "factor" else "Mean weight"
        cells = _cells([*rows, *apart, ("Total", (None, result.total_return))], _size_of(by), _signed)
        tables.append(TextTable(f"Return by {by}", [by.capitalize(), size, "Contribution"], cells))
    return tables + ([] if result.active is None else _active_tables(result.active, most))


def _active_tables(active: Active, most: int | None) -> list[TextTable]:
    tables = []
    for by, effects in active.by.items():
        rows: list[_Row] = [
            (
                each.name,
                (
                    each.weight,
                    each.benchmark_weight,
                    each.allocation,
                    each.selection,
                    each.allocation + each.selection,
                ),
            )
            for each in effects
        ]
        allocation, selection = (
            sum(each.allocation for each in effects),
            sum(each.selection for each in effects),
        )
        rows = [
            *_with_rest_summed(rows, most),
            *((part.name, (None, None, None, None, part.contribution)) for part in active.apart),
            ("Total", (None, None, allocation, selection, active.active_return)),
        ]
        tables.append(
            TextTable(
                f"Against the benchmark, by {by}",
                [by.capitalize(), "Mean weight", "Benchmark's", "Allocation", "Selection", "Total"],
                _cells(rows, _percent, _percent, _signed, _signed, _signed),
                "Allocation comes from the weight of a group, and selection from the choices within it.",
            )
        )
    return tables


def risk_headline(risk: Risk) -> str:
    worth = (
        f", on a value of {_money(risk.value)}{f' {risk.currency}' if risk.currency else ''}"
        if risk.value
        else ""
    )
    return (
        f"On {risk.as_of}, the {risk.of} have a forecast risk of {_percent(risk.forecast_risk)} a year. "
        f"They are {risk.gross:.0%} gross and {risk.net:z.0%} net{worth}."
    )


def risk_tables(risk: Risk, most: int | None = None) -> list[TextTable]:
    tables = []
    for by, parts in risk.by.items():
        rows = _with_rest_summed(
            [(part.name, (part.weight, part.contribution, part.share)) for part in parts],
            most,
            sizes_add_up=by != "factor",
        )
        headings = [by.capitalize(), "Exposure" if by == "factor" else "Weight", "Risk", "Share"]
        tables.append(
            TextTable(f"Forecast risk by {by}", headings, _cells(rows, _size_of(by), _percent, _percent))
        )
    tables += [_tail_table(risk), _replay_table(risk), _shock_table(risk)]
    return tables + ([] if risk.liquidity is None else [_liquidity_table(risk.liquidity, most)])


def _tail_table(risk: Risk) -> TextTable:
    rows = []
    for each in risk.tail:
        losses = each.value_at_risk, each.expected_shortfall
        money = [_money(loss * risk.value) for loss in losses] if risk.value else []
        rows.append(
            [
                f"{each.days} day{'s' * (each.days > 1)}",
                f"{each.confidence:.0%}",
                *map(_percent, losses),
                *money,
            ]
        )
    headings = ["Over", "Confidence", "Value at risk", "Expected shortfall"]
    return TextTable(
        "Value at risk",
        headings + ["At risk, in money", "Shortfall, in money"] * bool(risk.value),
        rows,
        "At 99%, one period in 100 should lose more than the value at risk, and on average the shortfall.",
    )


def _replay_table(risk: Risk) -> TextTable:
    rows = [
        [
            each.name,
            _signed(each.total_return),
            _signed(each.worst_return),
            f"{each.own_prices:.0%}",
            "" if each.basis == "prices" else _BASES[each.basis],
        ]
        for each in risk.replays
    ]
    notes = [
        f"{each.name}: {each.note}"
        if each.basis != "prices"
        else f"{each.name}: from {each.start} to {each.end}."
        for each in risk.replays
    ]
    return TextTable(
        "Past crises, replayed",
        ["Crisis", "Return", "At worst", "With own prices", "The rest by"],
        rows,
        "\n".join(notes),
    )


def _shock_table(risk: Risk) -> TextTable:
    rows = []
    for each in risk.shocks:
        losers = [f"{name} {_signed(gain)}" for name, gain in each.by_ticker.items() if gain < 0]
        rows.append(
            [
                each.name,
                _signed(each.total_return),
                _signed(each.direct_return),
                ", ".join(losers[:_WORST_NAMED]),
            ]
        )
    note = "In the return, the rest follows what is named, as it usually has. In the next column it does not."
    if any("market" in each.moves for each in risk.shocks):
        note += f" The market is {risk.market}."
    return TextTable("Shocks", ["Shock", "Return", "Of the named alone", "Largest losses"], rows, note)


def _liquidity_table(liquidity: Liquidity, most: int | None) -> TextTable:
    rows = [
        [
            sale.ticker,
            _percent(sale.weight),
            _money(sale.traded_value),
            "no volume" if sale.days is None else f"{sale.days:,.2f}",
        ]
        for sale in liquidity.positions[:most]
    ]
    sold = ", ".join(f"{share:.0%} in {days}" for days, share in liquidity.sold_within.items())
    shown = f" These are the slowest {len(rows)} of {len(liquidity.positions)}." * (
        len(rows) < len(liquidity.positions)
    )
    note = f"Trading {liquidity.volume_share:.0%} of each day's volume closes {sold} days.{shown}"
    return TextTable("Days to sell", ["Ticker", "Weight", "Traded a day", "Days"], rows, note)


def _with_rest_summed(rows: list[_Row], most: int | None, *, sizes_add_up: bool = True) -> list[_Row]:
    """The `most` rows whose last figure is largest, then the others. A size is a row's first figure."""
    if most is None or len(rows) <= most + 1:
        return rows
    kept = set(sorted(range(len(rows)), key=lambda at: -abs(rows[at][1][-1] or 0.0))[:most])
    rest = [figures for at, (_, figures) in enumerate(rows) if at not in kept]
    first, *sums = (sum(filter(None, column), 0.0) for column in zip(*rest, strict=True))
    return [
        *(rows[at] for at in sorted(kept)),
        (f"{len(rest)} others", (first if sizes_add_up else None, *sums)),
    ]


def _cells(rows: Sequence[_Row], *writers: Callable[[float | None], str]) -> list[list[str]]:
    return [
        [name, *(write(each) for write, each in zip(writers, figures, strict=True))] for name, figures in rows
    ]


def _size_of(by: str) -> Callable[[float | None], str]:
    return _plain if by == "factor" else _percent


def _writer(spec: str) -> Callable[[float | None], str]:
    return lambda value: "" if value is None else written(float(value), spec)


_percent, _signed, _plain, _money = map(_writer, (".2%", "+.2%", ".2f", ",.0f"))
