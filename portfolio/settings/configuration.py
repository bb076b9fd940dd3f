"""The configuration file: one source of prices and any number of named portfolios."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from portfolio.accounting.orders import OrderSettings
from portfolio.allocation.constraints.exposures import MOST_GROSS
from portfolio.errors import InputError
from portfolio.files import FileSetting, read_tickers
from portfolio.market.calendars import ALWAYS_OPEN, CalendarName
from portfolio.market.references.targets import TargetWeights
from portfolio.settings.accounts import NAME, NAME_RULE, AccountSettings, all_accounts
from portfolio.settings.comparison import CompareSettings
from portfolio.settings.conditions import conditions_of
from portfolio.settings.guards import Guards
from portfolio.settings.idle import Condition, of_file, refuse_idle
from portfolio.settings.notifications import Receiver, refuse_addresses
from portfolio.settings.prices import PriceSettings
from portfolio.settings.risk import RiskSettings
from portfolio.settings.strategy import MOST_FRACTION, Strategy
from portfolio.settings.toml_file import find_config, read_toml
from portfolio.settings.variants import with_keys
from portfolio.validation import Settings, SettingsPath, refuse_percentages, suggest

MAX_PORTFOLIOS = 500
_MOST_DAILY_TURNOVER = 0.2
_MOST_GUARDED_TURNOVER = 4.0


class PortfolioConfig(Strategy, RiskSettings):
    """A strategy, and how it is run with real money."""

    # Built now, `Config` shares its validator. Otherwise pydantic would build it for each of the two.
    model_config = ConfigDict(defer_build=False)

    tickers: tuple[str, ...] | FileSetting | None = Field(
        None,
        description="The tickers that the portfolio may hold, as a list or a file. Left out, they are all "
        "those that have prices, or those of fixed `weights`. The source `yahoo` needs them.",
    )
    calendar: CalendarName = Field(
        "XNYS",
        description="The exchange whose trading days count, by its code in exchange_calendars, or `24/7`. "
        "Prices on other days count towards the next session. See docs/global.md#calendars.",
    )
    guards: Guards = Field(
        Guards(),
        description="Limits outside the optimiser. A decision that breaches one is held until a person "
        "approves it. See docs/operation.md#manual-rebalances-and-approval.",
    )
    require_approval: bool = Field(
        False, description="Holds every decision as a proposal until a person approves it."
    )
    separate_approver: bool = Field(
        False,
        description="If true, whoever asked for a decision cannot approve it. Only the console checks who a "
        "person is: the commands trust the name in `--by`.",
    )
    proposal_days: int = Field(
        3, ge=1, le=60, description="A proposal expires this many trading days after its date."
    )
    orders: OrderSettings = Field(
        OrderSettings(),
        description="How targets are turned into orders, for every account that follows the portfolio. See "
        "docs/orders.md.",
    )
    compare: CompareSettings | None = Field(
        None,
        description="Which candidates a comparison runs, what ranks them, and when it runs. See "
        "docs/research.md#compare.",
    )

    @field_validator("tickers", mode="before")
    @classmethod
    def _list_or_file(cls, tickers: Any, info: ValidationInfo) -> Any:
        if not isinstance(tickers, list | tuple):
            if tickers is None:
                return None
            if not isinstance(tickers, str | Path | Mapping | FileSetting) or tickers == "":
                raise ValueError("give a list of tickers, or the path of a file of them")
            return FileSetting.model_validate(tickers, context=info.context)
        if not tickers or not all(isinstance(ticker, str) and ticker.strip() for ticker in tickers):
            raise ValueError('give at least one ticker, each in quotes: ["AAPL", "7203.T"]')
        if len(set(tickers)) < len(tickers):
            raise ValueError(f"{next(name for name in tickers if tickers.count(name) > 1)} is listed twice")
        return tickers

    @model_validator(mode="after")
    def _guards_are_fractions(self) -> Self:
        guards = self.guards
        most_turnover = max(_MOST_GUARDED_TURNOVER, _MOST_DAILY_TURNOVER * guards.turnover_days)
        refuse_percentages({"guards.max_turnover": guards.max_turnover}, most_turnover)
        refuse_percentages({"guards.max_position": guards.max_position}, self.largest_plausible_size)
        refuse_percentages({"guards.max_forecast_risk": guards.max_forecast_risk}, MOST_FRACTION)
        refuse_percentages({"guards.max_gross": guards.max_gross}, MOST_GROSS)
        return self

    def without_idle_keys(self, tables: Collection[str] = (), among: Collection[str] | None = None) -> Self:
        """Itself, or InputError for a key that acts under neither its own setting nor one that it compares.

        This is no validator, since the settings of stored decisions and of candidates may hold idle keys.
        tables: the files that Python gave as tables. among: the keys to judge, by default all.
        """
        days_a_week = 7 if self.calendar == ALWAYS_OPEN else 5
        own, *others = (list(conditions_of(each, tables, days_a_week)) for each in self._as_compared())
        unmet_elsewhere = [{each.key for each in other if not each.met} for other in others]
        conditions = [
            *(each for each in own if all(each.key in unmet for unmet in unmet_elsewhere)),
            *of_file(self.tickers, "tickers", "tickers."),
            Condition(
                "guards.turnover_days", self.guards.max_turnover is not None, "Set guards.max_turnover"
            ),
        ]
        judged = (each for each in conditions if among is None or each.key.partition(".")[0] in among)
        refuse_idle(self, judged, tables)
        return self

    def with_changes(self, changes: Mapping[str, Any], code_folders: Sequence[Path] | None = None) -> Self:
        """To try other keys. One that they leave idle is let be, and None or "" removes one."""
        removed = {key for key in type(self).model_fields if changes.get(key, True) in (None, "")}
        keys = {key: getattr(self, key) for key in self.model_fields_set} | dict(changes)
        keys = {key: value for key, value in keys.items() if key not in removed}
        return self.parse(keys, code_folders=code_folders).without_idle_keys(among=changes)

    def _as_compared(self) -> Iterator[Strategy]:
        """Itself, then under the objectives and mandates that it compares."""
        yield self
        if self.compare is None:
            return
        mandates = [{"mandate": mandate} for mandate in self.compare.mandates] or [{}]
        for objective, mandate in product(self.compare.objectives or [None], mandates):
            with suppress(InputError):
                yield with_keys(
                    self,
                    mandate | (objective.settings if objective else {}),
                    *(objective.places if objective else ()),
                )

    def listed_tickers(self) -> list[str] | None:
        if isinstance(self.tickers, FileSetting):
            if not self.tickers.path.exists():
                raise InputError(
                    f'tickers: there is no file {self.tickers.path}. A list is written as ["AAPL", "XOM"].'
                )
            return read_tickers(self.tickers.path, self.tickers)
        return None if self.tickers is None else list(self.tickers)

    def tickers_of_weights(self, priced: Callable[[], Collection[str]]) -> list[str] | None:
        """What the objective `fixed` invests in unless `tickers` says more."""
        if not self.policy.method.is_given:
            return None
        weights = TargetWeights.read("weights", dict(self)["weights"])
        return None if weights is None else weights.to_buy(priced)

    def strategy_settings(self) -> dict[str, Any]:
        """The strategy's keys as JSON, defaults too, so that a later release's defaults cannot alter it."""
        return self.model_dump(mode="json", include=set(Strategy.model_fields))


_LivePortfolio = Annotated[PortfolioConfig, AfterValidator(lambda keys: keys.without_idle_keys())]


class Config(Settings):
    sqlite: SettingsPath | None = Field(
        None,
        description="A SQLite file for this configuration alone. It overrides `REBALANCER_DATABASE_URL`.",
    )
    run_delay_minutes: int = Field(
        60,
        ge=1,
        le=600,
        description="How many minutes after an exchange's regular close its daily job starts.",
    )
    workers: int = Field(
        1,
        ge=1,
        le=MAX_PORTFOLIOS,
        description="How many processes share the portfolios of the daily run. See "
        "docs/operation.md#many-portfolios.",
    )
    dask_address: str | None = Field(
        None,
        description="The address of a Dask scheduler, whose workers then share the portfolios in place of "
        "local processes.",
    )
    prices: PriceSettings = Field(
        default_factory=PriceSettings,
        description="Where prices come from, for all portfolios. See docs/prices.md.",
    )
    portfolios: dict[str, _LivePortfolio] = Field(
        default_factory=dict,
        validate_default=True,
        description="The portfolios, each in a table under its name. There may be up to 500.",
    )
    accounts: dict[str, AccountSettings] = Field(
        default_factory=dict,
        description="The accounts that follow the portfolios with real money, each in a table under its "
        "name. See docs/accounts.md#declaring-accounts.",
    )
    accounts_file: FileSetting | None = Field(
        None,
        description="A file of further accounts, with a row for each and a column for each key. See "
        "docs/accounts.md#declaring-accounts.",
    )
    notifications: Annotated[dict[str, Receiver], BeforeValidator(refuse_addresses)] = Field(
        default_factory=dict,
        description="Who is told of targets, proposals and failures, each in a table under a name. See "
        "docs/notifications.md.",
    )

    @field_validator("portfolios", mode="before")
    @classmethod
    def _usable_names(cls, portfolios: Any) -> Any:
        if isinstance(portfolios, dict):
            if not 1 <= len(portfolios) <= MAX_PORTFOLIOS:
                raise ValueError(f"give 1 to {MAX_PORTFOLIOS} portfolios, each as a [portfolios.NAME] table")
            for name, keys in portfolios.items():
                if name in PortfolioConfig.model_fields and not isinstance(keys, dict):
                    raise ValueError(f"{name} belongs to a portfolio: put it under a [portfolios.NAME] line")
                if not NAME.fullmatch(name):
                    raise ValueError(f"the name {name!r} {NAME_RULE}")
        return portfolios

    @model_validator(mode="after")
    def _workers_are_used(self) -> Self:
        remedy, cause = "Remove dask_address", "the Dask cluster's workers share the portfolios"
        refuse_idle(self, [Condition("workers", not self.dask_address, remedy, cause)])
        return self

    @model_validator(mode="after")
    def _receivers_name_portfolios(self) -> Self:
        for name, receiver in self.notifications.items():
            if not NAME.fullmatch(name):
                raise ValueError(f"notifications: the name {name!r} {NAME_RULE}")
            for unknown in sorted(set(receiver.portfolios or ()).difference(self.portfolios)):
                hint = suggest(unknown, self.portfolios)
                raise ValueError(f"notifications.{name}.portfolios: there is no '{unknown}'. {hint}")
        return self

    def portfolio(self, name: str) -> PortfolioConfig:
        if name not in self.portfolios:
            raise InputError(f"The configuration has no portfolio '{name}'. {suggest(name, self.portfolios)}")
        return self.portfolios[name]

    def with_portfolio(self, name: str, settings: PortfolioConfig) -> Self:
        return self.model_copy(update={"portfolios": {**self.portfolios, name: settings}})

    @cached_property
    def all_accounts(self) -> dict[str, AccountSettings]:
        """The file is read only when asked for, so that a fault in it stops no model."""
        return all_accounts(self.accounts, self.accounts_file, self.portfolios)

    def account(self, name: str) -> AccountSettings:
        if name not in self.all_accounts:
            hint = suggest(name, self.all_accounts)
            raise InputError(f"The configuration has no account or portfolio '{name}'. {hint}")
        return self.all_accounts[name]

    def accounts_under(self, name: str | None) -> list[str]:
        """All of them, those that follow a portfolio, or the one of that name."""
        if name is not None and self.account(name).portfolio != name:
            return [name]
        return [own for own, each in self.all_accounts.items() if name in (None, each.portfolio)]

    def universe(self, name: str) -> list[str]:
        portfolio, feed = self.portfolio(name), self.prices.feed
        priced = feed.tickers if feed.source.lists_tickers else list
        return portfolio.listed_tickers() or portfolio.tickers_of_weights(priced) or feed.tickers()


def load_config(path: Path | None = None) -> Config:
    path = find_config(path)
    values = read_toml(path)
    try:
        config = Config.parse(values, folder=path.parent, code_folders=[path.parent])
        all_accounts(config.accounts, None, config.portfolios)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for name, portfolio in config.portfolios.items():
        has_tickers = portfolio.tickers is not None or portfolio.policy.method.is_given
        if not has_tickers and not (source := config.prices.feed.source).lists_tickers:
            raise InputError(f"{path}: portfolios.{name}.tickers: {source} needs a list, or a file's path.")
    return config
