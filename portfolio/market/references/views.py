"""Views on returns, and which of them are in force on a day."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import BeforeValidator, TypeAdapter, ValidationInfo

from portfolio.files import FileSetting
from portfolio.files.file_format import names_a_file
from portfolio.files.group_names import group_key
from portfolio.files.views import Basket, View, read_views, views_from_frame
from portfolio.market.references.reference import DATE_KEYS, Reference
from portfolio.market.renames import Names

# A view is of a yearly return, so after a year it has had its day.
_LIFE = timedelta(days=365)
_EXAMPLE = '[{ assets = "AAPL", versus = "MSFT", expected_return = 0.02, confidence = 0.5 }]'


def _file_or_views(value: Any, info: ValidationInfo) -> Any:
    if names_a_file(value):
        return FileSetting.model_validate(value, context=info.context)
    if not isinstance(value, list | tuple) or not all(isinstance(each, Mapping | View) for each in value):
        raise ValueError(f"give a file's path, or a list of tables such as {_EXAMPLE}")
    return TypeAdapter(tuple[View, ...]).validate_python(value)


@dataclass(frozen=True, eq=False)
class Views(Reference):
    views: tuple[View, ...]

    description = (
        "Your views on returns, as a list or a file, for `expected_returns = "
        '"black_litterman"`. See docs/views.md.'
    )
    setting = Annotated[FileSetting | tuple[View, ...], BeforeValidator(_file_or_views)]
    layout = ""
    format_keys = DATE_KEYS

    @classmethod
    def from_file(cls, key: str, file: FileSetting) -> Self:
        return cls(key, read_views(file.path, file))

    @classmethod
    def from_table(cls, key: str, table: Any) -> Self:
        return cls(key, views_from_frame(table) if isinstance(table, pd.DataFrame) else table)

    def following(self, names: Names) -> Self:
        def renamed(side: Basket, on: date | None) -> Basket:
            amounts = names.amounts(side if isinstance(side, dict) else dict.fromkeys(side, 1), on)
            return dict(amounts) if isinstance(side, dict) else tuple(amounts)

        views = (
            view.model_copy(
                update={key: renamed(getattr(view, key), view.date) for key in ("assets", "versus")}
            )
            for view in self.views
        )
        return replace(self, views=tuple(views))

    def on(self, day: pd.Timestamp, tickers: Sequence[str]) -> list[View]:
        """For each subject, the views of its latest date, unless they have ended."""
        today, latest = day.date(), dict[frozenset[frozenset[str]], list[View]]()
        for view in sorted(self.views, key=lambda view: view.date or date.min):
            if (view.date or today) <= today:
                subject = frozenset(frozenset(map(group_key, side)) for side in (view.assets, view.versus))
                latest[subject] = [
                    *(each for each in latest.get(subject, ()) if each.date == view.date),
                    view,
                ]
        return [
            view
            for views in latest.values()
            for view in views
            if view.expected_return is not None and today <= (view.until or (view.date or today) + _LIFE)
        ]

    def snapshot(self, day: pd.Timestamp, tickers: Sequence[str], first_day: pd.Timestamp) -> dict[str, Any]:
        return {self.key: [view.model_dump(mode="json") for view in self.on(day, tickers)]}

    @classmethod
    def from_snapshot(cls, key: str, day: pd.Timestamp, seen: Mapping[str, Any]) -> Self | None:
        if key not in seen:
            return None
        # Their tickers are those of the decision's day.
        return cls(key, tuple(View.parse(view | {"date": day.date()}) for view in seen[key]))
