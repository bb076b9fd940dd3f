"""How often the job holds a decision on real prices, and how many planted faults it catches.

The folder holds sp500_close.parquet, sp500_volume.parquet and etf_close.parquet.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.study import print_table, read_panel, run_study
from portfolio.service.deciding.approval import approve
from portfolio.service.reading.status import portfolio_statuses
from portfolio.service.running.daily import run_daily
from portfolio.service.running.outcomes import Outcome, RunReport
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature

MONTHS, FAULTS_A_MONTH, SEED = 12, 3, 2027
POINT = 0.01
SPLITS = (2, 2, 2, 3, 4, 10, 1.5, 4 / 3, 1.25, 0.1, 0.2)
NEW_TICKER = "RENAMED"


@dataclass
class Panel:
    prices: pd.DataFrame
    volume: pd.DataFrame | None = None

    @property
    def frames(self) -> list[pd.DataFrame]:
        return [self.prices] if self.volume is None else [self.prices, self.volume]

    def part(self, rows: slice) -> "Panel":
        parts = (frame.loc[rows] for frame in self.frames)
        return Panel(
            *(pd.DataFrame(part.to_numpy(float, copy=True), part.index, part.columns) for part in parts)
        )

    def month_ends(self, first: str) -> pd.DatetimeIndex:
        days = self.prices.loc[first:].index
        return days[:-1][np.diff(days.month) != 0]

    def write(self, folder: Path) -> None:
        for frame, name in zip(self.frames, ("prices", "volume"), strict=False):
            frame.to_parquet(folder / f"{name}.parquet")
        volume = 'volume = "volume.parquet"\n' * (self.volume is not None)
        source = f'[prices]\nsource = "files"\npath = "prices.parquet"\n{volume}'
        (folder / "rebalancer.toml").write_text(f'sqlite = "job.db"\n{source}[portfolios.core]\n')


@contextmanager
def workspace_in(folder: Path) -> Iterator[Workspace]:
    workspace = Workspace.open(folder / "rebalancer.toml")
    yield workspace
    workspace.database.close()


def run(workspace: Workspace, day: pd.Timestamp) -> RunReport:
    """A held decision is approved, as by a person who found nothing wrong."""
    [report] = run_daily(workspace, "core", day.date())
    if report.outcome == Outcome.HELD:
        approve(workspace, "core", Signature("benchmark", "Checked."), as_of=day.date())
    return report


def panels(folder: Path) -> dict[str, tuple[Panel, str]]:
    """Each with its first day."""
    shares = read_panel(folder, "sp500_close")
    few = np.random.default_rng(SEED).choice(shares.loc["2001":].dropna(axis=1).columns, 30, replace=False)
    return {
        "S&P 500, with volumes": (Panel(shares, read_panel(folder, "sp500_volume")), "2005"),
        "38 funds": (Panel(read_panel(folder, "etf_close")), "2008"),
        "30 shares, without volumes": (Panel(shares[few]), "2005"),
    }


def held(folder: Path) -> None:
    rows = {}
    for name, (panel, first) in panels(folder).items():
        with TemporaryDirectory() as place:
            panel.write(Path(place))
            with workspace_in(Path(place)) as workspace:
                reports = [run(workspace, day) for day in panel.month_ends(first)]
        stopped = [report for report in reports if report.outcome != Outcome.PUBLISHED]
        rows[name] = {
            "decisions": len(reports),
            "stopped": len(stopped),
            "share": len(stopped) / len(reports),
        }
        for report in stopped:
            print(f"{name}, {report.as_of}, {report.outcome}: {report.message}")
    print_table("Monthly runs that did not publish", pd.DataFrame(rows).T.rename_axis("panel"), 3)


def split(panel: Panel, ticker: str, day: pd.Timestamp, random: np.random.Generator) -> None:
    ratio = random.choice(SPLITS)
    panel.prices.loc[day:, ticker] /= ratio
    if panel.volume is not None and random.random() < 0.5:
        panel.volume.loc[day:, ticker] *= ratio


def rename(panel: Panel, ticker: str, day: pd.Timestamp, random: np.random.Generator) -> None:
    """The new column has the whole history, or begins where the old one ends."""
    whole = random.random() < 0.5
    for frame in panel.frames:
        frame[NEW_TICKER] = frame.pop(ticker) if whole else frame.loc[day:, ticker]
        if not whole:
            frame.loc[day:, ticker] = np.nan


def swap(panel: Panel, ticker: str, day: pd.Timestamp, random: np.random.Generator) -> None:
    """Throughout, or from the day on."""
    other = random.choice(panel.prices.iloc[-1].dropna().index.drop(ticker))
    rows = slice(None if random.random() < 0.5 else day, None)
    for frame in panel.frames:
        frame.loc[rows, [ticker, other]] = frame.loc[rows, [other, ticker]].to_numpy()


def stick(panel: Panel, ticker: str, day: pd.Timestamp, random: np.random.Generator) -> None:
    panel.prices.loc[day:, ticker] = panel.prices.loc[:day, ticker].iloc[-2]


def write_off(panel: Panel, ticker: str, day: pd.Timestamp, random: np.random.Generator) -> None:
    panel.prices.loc[day:, ticker] = random.choice([0.0, np.nan])


FAULTS: tuple[Callable[..., None], ...] = (split, rename, swap, stick, write_off)


def second_run(panel: Panel, first: Path, day: pd.Timestamp) -> tuple[RunReport, float]:
    """On a copy of the first run's database. The value is the track record's."""
    with TemporaryDirectory() as place:
        shutil.copy(first / "job.db", place)
        panel.write(Path(place))
        (first / "rebalancer.toml").unlink(missing_ok=True)
        with workspace_in(Path(place)) as workspace:
            [report] = run_daily(workspace, "core", day.date())
            return report, portfolio_statuses(workspace.database)[0].value or 1.0


def trials(
    panel: Panel, before: pd.Timestamp, day: pd.Timestamp, random: np.random.Generator
) -> Iterator[dict]:
    """Half of the faults are in a position, chosen by weight, and half in any ticker."""
    rows = slice(panel.prices.loc[:before].index[-1300:][0], day)
    with TemporaryDirectory() as place:
        panel.part(rows).write(Path(place))
        with workspace_in(Path(place)) as workspace:
            weights = pd.Series(run(workspace, before).decision.weights)
        clean, value = second_run(panel.part(rows), Path(place), day)
        if clean.outcome != Outcome.PUBLISHED:
            return
        for fault in FAULTS * FAULTS_A_MONTH:
            ticker = random.choice(
                weights.index, p=weights / weights.sum() if random.random() < 0.5 else None
            )
            spoilt, days = panel.part(rows), panel.prices.loc[before:day].index[2:]
            planted_on = days[random.integers(len(days))]
            fault(spoilt, ticker, planted_on, random)
            report, own_value = second_run(spoilt, Path(place), day)
            effect = np.inf
            if report.decision is not None:
                targets = (
                    pd.Series(report.decision.weights).rename({NEW_TICKER: ticker}).groupby(level=0).sum()
                )
                gaps = targets.sub(pd.Series(clean.decision.weights), fill_value=0).abs()
                effect = max(gaps.max(), abs(own_value / value - 1))
            yield {
                "fault": fault.__name__,
                "matters": effect >= POINT,
                "caught": report.outcome != Outcome.PUBLISHED,
                "effect": effect,
                "what": f"{ticker} ({weights[ticker]:.1%}) on {planted_on:%Y-%m-%d}, decided {day:%Y-%m-%d}",
            }


def planted(folder: Path) -> None:
    random = np.random.default_rng(SEED)
    for name, (panel, first) in panels(folder).items():
        ends = panel.month_ends(first)
        months = random.choice(np.arange(12, len(ends)), MONTHS, replace=False)
        table = pd.DataFrame([row for at in months for row in trials(panel, ends[at - 1], ends[at], random)])
        table["caught of those"] = table["matters"] & table["caught"]
        counts = table.assign(planted=1).groupby("fault")[["planted", "matters", "caught of those"]].sum()
        counts.loc["all"] = counts.sum()
        print_table(name, counts)
        for row in table[table["matters"] & ~table["caught"]].itertuples():
            print(f"Missed: {row.fault} of {row.what}, {row.effect:.1%}")


if __name__ == "__main__":
    run_study(__doc__, {"held": held, "planted": planted})
