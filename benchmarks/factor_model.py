"""The estimator `factor` against skfolio's CharacteristicsFactorModel, and its growth with the assets.

    python -m benchmarks.factor_model DATA_FOLDER [--part NAME]

The parts `risk` and `speed` need the `peers` dependency group. Times are processor times.
"""

import math
import resource
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import portfolio
from benchmarks.study import best_seconds, print_table, read_panel, run_study
from portfolio.allocation import AllocationSettings, Universe, allocate
from portfolio.covariance.factors.styles import STYLES
from portfolio.decision import Fitter
from portfolio.decision.arguments.market import prepare

WINDOW, MONTH = 1000, 21
MANDATES = {"long only": {}, "short selling": {"mandate": "long_short", "max_gross": math.inf}}


class Market:
    """S&P 500 members with complete prices, volumes and market caps from 2010, as each library takes them."""

    def __init__(self, folder: Path, columns: slice = slice(None)) -> None:
        caps = pd.read_parquet(folder / "sp500_cap_weights.parquet")
        caps = caps.pivot(index="date", columns="ticker", values="market_cap")
        prices = read_panel(folder, "sp500_close").loc["2010-02":].ffill(limit=3).dropna(axis="columns")
        sectors = pd.read_csv(folder / "sp500_sectors.csv", index_col="ticker")["sector"]
        kept = prices.columns.intersection(caps.dropna(axis="columns").columns).intersection(sectors.index)
        prices, self.sectors = prices[kept[columns]], sectors[kept[columns]]
        volume = read_panel(folder, "sp500_volume").reindex_like(prices)
        self.data, self.strategy = prepare(
            prices, volume=volume, groups=self.sectors, market_caps=caps, estimator="factor"
        )
        self.days, self.tickers = prices.index, prices.columns
        self.everyone = np.ones(len(self.tickers), dtype=bool)
        caps.index = pd.DatetimeIndex(caps.index)
        self.fields = {
            "returns": np.array(self.data.history.booked),
            "market_cap": caps[self.tickers].reindex(self.days, method="ffill").to_numpy(),
            "liquidity": np.log((prices * volume).rolling(63, min_periods=1).mean().to_numpy()),
        }

    def ours(self, fitter: Fitter, day: int, **changes: Any) -> Any:
        return fitter.fit(day, WINDOW, self.everyone, self.strategy.varied(**changes)).estimate.risk

    def panel(self, rows: slice) -> Any:
        from skfolio.containers import AssetPanel

        fields = {name: values[rows] for name, values in self.fields.items()}
        panel = AssetPanel(fields, observations=self.days[rows].to_numpy(), asset_names=self.tickers.tolist())
        codes, levels = pd.factorize(self.sectors)
        panel.add_categorical_field(
            "sector", np.tile(codes, (len(fields["returns"]), 1)), levels=levels.tolist()
        )
        return panel


def skfolio_model(**options: Any) -> Any:
    """With our styles, from its own descriptors where it has them."""
    from skfolio import descriptor as of
    from skfolio.factor_exposure import FixedWeightedFactor, GlobalFactor, OneHotCategoricalFactors
    from skfolio.prior import CharacteristicsFactorModel

    descriptors = (
        of.EWMarketBeta(half_life=63),
        of.RollingMomentum(window=231, skip=21),
        of.Reversal(window=21),
        of.EWResidualVolatility(half_life=63, beta_half_life=63),
        of.Passthrough("liquidity"),
        of.LogMarketCap(),
    )
    styles = [
        (name, FixedWeightedFactor(descriptors=[(name, each)]))
        for name, each in zip(STYLES, descriptors, strict=True)
    ]
    sectors = OneHotCategoricalFactors(category="sector", family="sector")
    return CharacteristicsFactorModel(
        factors=[("market", GlobalFactor()), ("sector", sectors), *styles],
        constrained_families=[("sector", None)],
        **options,
    )


def risk(folder: Path) -> None:
    """Minimum variance, held for a month. skfolio learns from all the days since 2010, month by month."""
    rows = {}
    for name, columns in {"all": slice(None), "every second": slice(0, None, 2)}.items():
        market = Market(folder, columns)
        peers = {
            "skfolio": skfolio_model(max_history=MONTH),
            "skfolio, reweighted": skfolio_model(max_history=MONTH, inv_idio_variance_weight_shrinkage=0.5),
        }
        fitter, seen, earned = Fitter(market.data), 1, dict[Any, list[Any]]()
        for day in range(WINDOW, len(market.days) - MONTH, MONTH):
            matrices = {"factor": market.ours(fitter, day)}
            for label, peer in peers.items():
                peer.partial_fit(characteristics=market.panel(slice(seen, day + 1)))
                matrices[label] = peer.return_distribution_.covariance
            matrices["adaptive_peers"] = market.ours(fitter, day, estimator="adaptive_peers")
            seen = day + 1
            for label, matrix in matrices.items():
                for mandate, keys in MANDATES.items():
                    universe = Universe(tickers=market.tickers.tolist(), matrix=matrix)
                    weights = allocate(AllocationSettings.parse(keys), universe).weights
                    month = market.fields["returns"][seen : seen + MONTH]
                    earned.setdefault((mandate, label), []).extend(month @ weights)
        for mandate in MANDATES:
            rows[f"{name} ({len(market.tickers)})", mandate] = {
                label: f"{np.std(earned[mandate, label]) * math.sqrt(252):.2%}" for label in matrices
            }
    print_table("Realised risk of minimum variance", pd.DataFrame(rows).T.rename_axis(["Shares", "Mandate"]))


seconds = partial(best_seconds, rounds=1)


def speed(folder: Path) -> None:
    """The best of five alternating rounds. Both get the 752 days that ours reads of its window."""
    market = Market(folder)
    day = len(market.days) - 2
    past, new = market.panel(slice(day - 751, day + 1)), market.panel(slice(day + 1, day + 2))
    rounds = []
    for _ in range(5):
        fitter, peer = Fitter(market.data), skfolio_model()
        steps = (
            lambda fitter=fitter: market.ours(fitter, day),
            lambda peer=peer: peer.partial_fit(characteristics=past),
            lambda fitter=fitter: market.ours(fitter, day + 1),
            lambda peer=peer: peer.partial_fit(characteristics=new),
        )
        rounds.append(list(map(seconds, steps)))
    times = 1e3 * np.min(rounds, axis=0).reshape(2, 2)
    table = pd.DataFrame(times, pd.Index(["From nothing", "One more day"], name="Fit"), ["factor", "skfolio"])
    title = f"Milliseconds to fit {len(market.tickers)} shares"
    print_table(title, table.assign(Multiple=table["skfolio"] / table["factor"]), 1)


def one_decision(assets: int) -> dict[str, float]:
    """On made-up shares in 11 groups, a fifth of which list late."""
    rng, days = np.random.default_rng(0), WINDOW + 1
    dates, tickers = pd.bdate_range("2020-01-01", periods=days), [f"S{number}" for number in range(assets)]
    group = np.arange(assets) % 11
    prices = rng.normal(0, 0.015, (days, assets))
    prices += rng.normal(0, 0.01, (days, 1)) * rng.uniform(0.5, 1.5, assets)
    prices += rng.normal(0, 0.005, (days, 11))[:, group]
    prices = 50 * np.cumprod(1 + prices, axis=0)
    prices[:400, ::5] = np.nan
    keys = {
        "estimator": "factor",
        "groups": dict(zip(tickers, map("G{}".format, group), strict=True)),
        "volume": pd.DataFrame(rng.lognormal(12, 1, prices.shape), dates, tickers),
    }
    frame = pd.DataFrame(prices, dates, tickers, copy=False)
    neutral = {"mandate": "market_neutral", "group_neutral": True, "exposure_bounds": {"momentum": [0, 0]}}
    portfolio.optimize(frame.iloc[:, :50], estimator="factor")  # Imports are not timed.
    return {
        "Long only, s": seconds(lambda: portfolio.optimize(frame, max_weight=0.02, **keys).notes),
        "Neutral, s": seconds(lambda: portfolio.optimize(frame, **neutral, **keys).notes),
        "Peak memory, GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
    }


def scale(_: Path) -> None:
    rows = {}
    for assets in (1250, 2500, 5000, 10_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            rows[assets] = fresh.submit(one_decision, assets).result()
    print_table(
        "One decision from prices, screen and doubts included", pd.DataFrame(rows).T.rename_axis("Assets")
    )


if __name__ == "__main__":
    run_study(__doc__, {"risk": risk, "speed": speed, "scale": scale})
