"""The key `signals`: one file, or several signals by name, each with keys of its own."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationInfo, model_validator

from portfolio.describing import TEXT, Shape, any_of
from portfolio.errors import InputError
from portfolio.files import FileFormat, FileSetting
from portfolio.files.file_format import names_a_file
from portfolio.files.layouts.roles import UnclearColumnError
from portfolio.files.signals import SignalTable, has_ticker_column, read_signal_table, signals_from_frame
from portfolio.validation import Settings, SettingsPath

SignalKind = Literal["return", "score"]
Coefficient = Annotated[float, Field(gt=0, le=1)]
MaxAge = Annotated[int, Field(ge=0, le=25_000)]
BLEND = "blend"
_LAYOUT = "a path, a DataFrame of dates by tickers, or several of those by name"


class SignalTerms(Settings):
    """How one signal counts. What is None is taken from the portfolio's key of the same name."""

    weight: float = Field(
        1.0,
        allow_inf_nan=False,
        description="Its share of the blend. A negative weight turns a score round. At 0 the signal is "
        "reported on, but not traded.",
    )
    required: bool = Field(False, description="If true, a ticker that lacks this signal is not eligible.")
    signal_kind: SignalKind | None = Field(
        None, description="Replaces the portfolio's `signal_kind` for this signal."
    )
    information_coefficient: Coefficient | None = Field(
        None, description="Replaces the portfolio's `information_coefficient` for this signal."
    )
    signal_max_age: MaxAge | None = Field(
        None, description="Replaces the portfolio's `signal_max_age` for this signal, in trading days."
    )

    def max_age(self, of_the_portfolio: int | None) -> int | None:
        return of_the_portfolio if self.signal_max_age is None else self.signal_max_age

    @property
    def counts(self) -> bool:
        """Otherwise it is only watched, in reports."""
        return bool(self.weight) or self.required


@dataclass(frozen=True, eq=False)
class _ComparedByIdentity:
    """Settings are compared with ==, which a frame answers cell by cell."""

    frame: pd.DataFrame


class NamedSignal(FileFormat, SignalTerms):
    """In Python, a table stands in `frame` or in `path`."""

    path: SettingsPath | None = Field(
        None, description="The signal's file. Signals that share a file are the columns of their names."
    )
    _given: _ComparedByIdentity | None = None

    @classmethod
    def with_shorthands(cls, table: Shape) -> Shape:
        return any_of(TEXT, table)

    @model_validator(mode="wrap")
    @classmethod
    def _file_or_frame(cls, values: Any, validate: Any) -> Self:
        if isinstance(values, cls):
            return values
        keys = _as_table(values)
        frame = keys.pop("path") if isinstance(keys.get("path"), pd.DataFrame) else None
        signal: Self = validate(keys)
        if frame is None and signal.path is None:
            raise ValueError("give the `path` of its file or, in Python, its `frame`")
        signal._given = None if frame is None else _ComparedByIdentity(frame)
        return signal

    def read_as(self, name: str) -> SignalTable:
        """Among several columns that could be meant, it is the one of its own name."""
        try:
            return self._read()
        except UnclearColumnError:
            with suppress(InputError):
                return self.model_copy(update={"signal_column": self.signal_column or name})._read()
            raise

    def _read(self) -> SignalTable:
        if self._given is not None:
            table = signals_from_frame(self._given.frame, self)
        else:
            assert self.path is not None
            table = read_signal_table(self.path, self)
        if self.signal_column is None:
            return table
        # A monthly column beside a daily one is empty on most dates, which are no updates of it.
        updated = table.values.notna().any(axis=1).to_numpy()
        return SignalTable(table.values[updated], table.stated[updated])


def _as_table(given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        return {"path": given}
    if "frame" in given and "path" in given:
        raise ValueError("give a `path` or a `frame`, not both")
    return {"path" if key == "frame" else key: value for key, value in given.items()}


def _one_or_several(given: Any, info: ValidationInfo) -> Any:
    if names_a_file(given):
        return FileSetting.model_validate(given, context=info.context)
    if not isinstance(given, Mapping) or not given:
        hint = " Convert it with .to_pandas()." * hasattr(type(given), "to_pandas")
        raise ValueError(f"pass {_LAYOUT}, not a value of type {type(given).__name__}.{hint}")
    for name, value in given.items():
        if name in NamedSignal.model_fields and not isinstance(value, Mapping | pd.DataFrame | NamedSignal):
            raise ValueError(f"{name} is a key of one signal. Put it in a table with that signal's `path`")
        if name == BLEND:
            raise ValueError(f"reports call all the signals together '{BLEND}'. Give this one another name")
    signals = _by_name().validate_python(given, context=info.context)
    if not any(each.weight for each in signals.values()):
        raise ValueError("every weight is 0")
    return _with_columns(signals)


@cache
def _by_name() -> TypeAdapter[dict[str, NamedSignal]]:
    return TypeAdapter(dict[str, NamedSignal])


def _with_columns(signals: dict[str, NamedSignal]) -> dict[str, NamedSignal]:
    """Signals that share a table are the columns of their own names, unless they say otherwise."""

    def source(signal: NamedSignal) -> Any:
        frame = None if signal._given is None else signal._given.frame
        if frame is not None and frame.columns.nlevels == 1 and not has_ticker_column(frame):
            # Its columns are tickers, so it is one signal however often it is given.
            return id(signal)
        return signal.path, signal.sheet, signal.table, signal._given and id(signal._given.frame)

    sharing = Counter(map(source, signals.values()))
    return {
        name: each.model_copy(update={"signal_column": name})
        if sharing[source(each)] > 1 and each.signal_column is None
        else each
        for name, each in signals.items()
    }


SignalsSetting = Annotated[FileSetting | dict[str, NamedSignal], BeforeValidator(_one_or_several)]
