"""A risk model that someone else fitted: dated exposures, factor covariances and specific risks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
import pandas as pd
from pydantic import Field

from portfolio.errors import DataError, InputError
from portfolio.files import FileSetting
from portfolio.files.factor_tables import (
    NamedFrames,
    named_numbers_from,
    read_named_numbers,
    require_one_spelling,
)
from portfolio.files.file_format import names_a_file
from portfolio.files.ticker_numbers import UNDATED
from portfolio.market.references.exposures import Characteristic, Exposures, overdue_since
from portfolio.market.references.numbers import TickerNumbers
from portfolio.market.references.reference import Reference
from portfolio.market.renames import Names
from portfolio.units import Mask, Matrix, Vector
from portfolio.validation import Settings, suggest, wrong_type
from portfolio.wording import first_few

Units = Literal["daily", "daily_percent", "monthly", "monthly_percent", "yearly", "yearly_percent"]
UNITS: tuple[Units, ...] = get_args(Units)
_TABLES = ("exposures", "factor_covariance", "specific_risk")
# Vendors round their files, which can leave a mix of factors with a slightly negative variance.
_ROUNDING = 1e-3


def daily_variance_per_unit(units: str, year_days: int) -> float:
    period, _, percent = units.partition("_")
    return (1e-4 if percent else 1.0) / {"daily": 1, "monthly": year_days / 12, "yearly": year_days}[period]


class StatedUnits(Settings):
    units: Units = Field(
        description="The period of the vendor's numbers, with `_percent` if 20% is written as 20 and its "
        "variance as 400."
    )
    specific_risk_units: Units | None = Field(
        None, description="The units of `specific_risk`, if they differ from `units`."
    )


class VendorFiles(StatedUnits):
    exposures: FileSetting = Field(description="A file of each ticker's exposures to the factors, by date.")
    factor_covariance: FileSetting = Field(description="A file of the factors' covariances, by date.")
    specific_risk: FileSetting = Field(
        description="A file of each ticker's volatility apart from the factors, by date. It is not a "
        "variance."
    )


class VendorDay(NamedTuple):
    """The model on one day, in its own units. A ticker that it does not cover has NaN."""

    names: tuple[str, ...]
    exposures: Matrix
    covariance: Matrix
    specific_risk: Vector
    stated: StatedUnits

    @property
    def covered(self) -> Mask:
        return ~np.isnan(self.specific_risk + self.exposures[:, 0])


class _VendorExposures(Exposures):
    from_vendor = True


@dataclass(frozen=True, eq=False)
class _SpecificRisk(TickerNumbers):
    header = "(spec(ific)?|idio(syncratic)?|resid(ual)?|s)(risk|vol(atility)?)(pct|percent)?"

    def __post_init__(self) -> None:
        for _, column in np.argwhere(self.frame.to_numpy() < 0)[:1]:
            raise InputError(f"{self.key}: {self.tickers[column]} has a risk below 0.")


@dataclass(frozen=True, eq=False)
class VendorModel(Reference):
    """`covariances` are by date, of `names`, and NaN for a factor that the model lacked on that date."""

    exposures: Exposures
    names: tuple[str, ...]
    dates: pd.DatetimeIndex
    covariances: np.ndarray
    specific_risk: TickerNumbers
    stated: StatedUnits

    description = (
        "A vendor's factor model, which the estimator `factor` uses in place of fitting its "
        "own. See docs/factors.md#a-vendors-model."
    )
    setting = VendorFiles
    table_types = Mapping
    layout = "a mapping of exposures, factor_covariance, specific_risk and units"

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        raise InputError(f"{key}: give {cls.layout}.")

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        given, keys = dict(table), VendorFiles.model_fields
        for name in sorted(given.keys() - keys.keys()):
            raise InputError(f"{key}: unknown key '{name}'. {suggest(name, keys)}")
        for name in (name for name in (*_TABLES, "units") if name not in given):
            choices = f" Choose from: {', '.join(UNITS)}." if name == "units" else ""
            raise InputError(f"{key} needs `{name}`.{choices}")
        stated = StatedUnits.parse({name: given.get(name) for name in StatedUnits.model_fields})
        exposures, specific = (
            _read(kind, f"{key}.{name}", given[name])
            for kind, name in ((_VendorExposures, "exposures"), (_SpecificRisk, "specific_risk"))
        )
        names, dates, covariances = _covariances(f"{key}.factor_covariance", given["factor_covariance"])
        if unknown := [name for name in exposures.by_name if name not in names]:
            raise InputError(
                f"{key}: factor_covariance lacks {first_few(unknown, 5)}, which exposures has. "
                f"{suggest(unknown[0], names)}"
            )
        return cls(key, _row_by_row(exposures), names, dates, covariances, specific, stated)

    def following(self, names: Names) -> Self:
        return replace(
            self, exposures=self.exposures.following(names), specific_risk=self.specific_risk.following(names)
        )

    def check_names(self, tickers: Collection[str]) -> None:
        self.exposures.check_names(tickers)
        self.specific_risk.check_names(tickers)

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> VendorDay:
        # A decision asks who is covered, and then for the model.
        asked, model = self.__dict__.get("_last_day", (None, None))
        if asked != (day, tuple(tickers)):
            _, model = self.__dict__["_last_day"] = (day, tuple(tickers)), self._model_on(day, tickers)
        return model

    def _model_on(self, day: pd.Timestamp, tickers: Sequence[str]) -> VendorDay:
        self._require_current(day)
        covariance = self.covariances[self.dates.searchsorted(day, side="right") - 1]
        present, by_name = ~np.isnan(covariance.diagonal()), self.exposures.on(day, tickers)
        exposures = np.column_stack([by_name.get(name, np.zeros(len(tickers))) for name in self.names])
        exposures[np.isnan(next(iter(by_name.values())))] = np.nan
        for column in np.flatnonzero(~present & np.nan_to_num(exposures).any(axis=0)):
            raise DataError(f"{self.key}: factor_covariance lacks {self.names[column]} on {day:%Y-%m-%d}.")
        names = tuple(name for name, kept in zip(self.names, present, strict=True) if kept)
        covariance = covariance[np.ix_(present, present)]
        self._require_a_covariance(covariance, names, day)
        specific = self.specific_risk.on(day, tickers)
        return VendorDay(names, exposures[:, present], covariance, specific, self.stated)

    def _require_current(self, day: pd.Timestamp) -> None:
        for name, dates in self._updates.items():
            if day < dates[0]:
                raise DataError(f"{self.key}: {name} begins on {dates[0]:%Y-%m-%d}, after {day:%Y-%m-%d}.")
            if (last := overdue_since(dates, day)) is not None:
                raise DataError(
                    f"{self.key}: {name} is stale on {day:%Y-%m-%d}. Its last date is {last:%Y-%m-%d}, far "
                    "longer ago than is usual. Update the file."
                )

    def _require_a_covariance(self, matrix: Matrix, names: Sequence[str], day: pd.Timestamp) -> None:
        problem = None
        for row, column in np.argwhere(np.isnan(matrix))[:1]:
            problem = f"has nothing for {names[row]} with {names[column]}"
        scales = np.sqrt(np.maximum(np.abs(matrix.diagonal()), 1e-30))
        correlation = matrix / np.outer(scales, scales)
        for row, column in np.argwhere(np.abs(correlation - correlation.T) > _ROUNDING)[:1]:
            problem = f"has two values for {names[row]} with {names[column]}"
        if problem is None and np.linalg.eigvalsh(correlation)[0] < -_ROUNDING * len(names):
            problem = "gives some mix of factors a negative variance"
        if problem is None and len(names) > 1 and (matrix.diagonal() == 1).all():
            problem = "holds correlations, not covariances"
        if problem is not None:
            raise DataError(f"{self.key}: on {day:%Y-%m-%d}, factor_covariance {problem}.")

    @cached_property
    def _updates(self) -> dict[str, Any]:
        exposures = next(iter(self.exposures.by_name.values()))
        return dict(
            zip(_TABLES, (exposures.frame.index, self.dates, self.specific_risk.frame.index), strict=True)
        )

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        try:
            model = self.on(day, tickers)
        except DataError:
            # The decision was made without it, as one of fixed weights is.
            return {}
        seen = {
            "tickers": pd.Index(tickers)[model.covered].tolist(),
            "factors": model.names,
            "exposures": model.exposures[model.covered].tolist(),
            "factor_covariance": model.covariance.tolist(),
            "specific_risk": model.specific_risk[model.covered].tolist(),
        }
        return {self.key: seen | {"stated": self.stated.model_dump()}}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        if key not in seen:
            return None
        model, dates = seen[key], pd.DatetimeIndex([UNDATED]).as_unit("ns")

        def numbers(values: Any) -> Characteristic:
            return Characteristic(key, pd.DataFrame([values], dates, model["tickers"]), day.date())

        columns = map(numbers, np.transpose(model["exposures"]))
        return cls(
            key,
            _VendorExposures(key, dict(zip(model["factors"], columns, strict=True))),
            tuple(model["factors"]),
            dates,
            np.array([model["factor_covariance"]]),
            numbers(model["specific_risk"]),
            StatedUnits.parse(model["stated"]),
        )


def _read(kind: type[Reference], key: str, given: Any) -> Any:
    if names_a_file(given):
        return kind.from_file(key, FileSetting.parse(given))
    if not isinstance(given, kind.table_types):
        raise wrong_type(key, "a path or a table", given)
    return kind.from_table(key, given)


def _row_by_row(exposures: Exposures) -> Exposures:
    """Vendors leave out zeros, so a ticker's old industry must not stand once it has a new row."""
    frames = pd.concat({name: each.frame for name, each in exposures.by_name.items()}, axis=1, sort=True)
    stated = frames.notna().T.groupby(level=1).any().T
    by_name = {
        name: replace(each, frame=frames[name].reindex(columns=stated.columns).fillna(0.0).where(stated))
        for name, each in exposures.by_name.items()
    }
    return replace(exposures, by_name=by_name)


def _covariances(key: str, given: Any) -> tuple[tuple[str, ...], pd.DatetimeIndex, np.ndarray]:
    """Half of each matrix is enough."""
    frames: NamedFrames
    if names_a_file(given):
        file = FileSetting.parse(given)
        frames = read_named_numbers(file.path, file, by_ticker=False)
    elif isinstance(given, pd.DataFrame):
        frames = named_numbers_from(given, key, by_ticker=False)
    else:
        raise wrong_type(key, "a path or a DataFrame", given)
    names = list(dict.fromkeys([*frames, *(name for frame in frames.values() for name in frame.columns)]))
    require_one_spelling(names, key)
    dates = pd.DatetimeIndex(np.unique(np.concatenate([frame.index for frame in frames.values()])))
    halves = np.full((len(dates), len(names), len(names)), np.nan)
    for row, frame in enumerate(frames.values()):
        halves[:, row] = frame.reindex(index=dates, columns=names)
    return tuple(names), dates, np.where(np.isnan(halves), halves.mT, halves)
