"""What the benchmarks share: their command line, their data, their timing and their tables."""

import argparse
import math
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

import portfolio
from portfolio.errors import RebalancerError


def run_study(description: str | None, parts: Mapping[str, Callable[[Path], None]]) -> None:
    """Run the parts named on the command line, or all, and say how much processor time each took."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder of price files")
    parser.add_argument("--part", action="append", choices=list(parts), help="run only this part")
    arguments = parser.parse_args()
    for name in arguments.part or parts:
        started = time.process_time()
        try:
            parts[name](arguments.folder)
        except RebalancerError as error:
            sys.exit(str(error))
        print(f"Part `{name}` took {time.process_time() - started:.1f} s of processor time.\n", flush=True)


def read_panel(folder: Path, name: str) -> pd.DataFrame:
    return portfolio.read_prices(folder / f"{name}.parquet")


def gapless(prices: pd.DataFrame, first: str, last: str) -> pd.DataFrame:
    """The stocks that have a price on every day from `first` to `last`."""
    return prices.loc[first:last].dropna(axis="columns")


def best_seconds(work: Callable[[], object], rounds: int = 5, within: float = math.inf) -> float:
    """The least processor time of some rounds. None starts once they have taken `within` seconds."""
    times: list[float] = []
    while len(times) < rounds and sum(times) < within:
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def print_table(title: str, table: pd.DataFrame, digits: int = 2) -> None:
    """As Markdown, with the index as its first columns."""
    flat = table.reset_index().astype(object)
    cells = flat.map(lambda cell: f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell))
    rows = [list(map(str, flat.columns)), ["---"] * flat.shape[1], *cells.to_numpy().tolist()]
    print(f"## {title}\n", *(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)
