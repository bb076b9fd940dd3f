"""Importing a broker's actual positions."""

from collections.abc import Mapping
from datetime import date
from math import inf

from portfolio.errors import BlockedError, InputError
from portfolio.files import Holdings
from portfolio.market.facts import is_split_sized
from portfolio.market.history import History
from portfolio.market.shares import changed_unit, last_good_prices, trusted_closes
from portfolio.service.desk import Desk
from portfolio.service.fetching import download
from portfolio.service.scope import Scope, load_evidence
from portfolio.service.workspace import Workspace
from portfolio.store import decisions
from portfolio.store.controls import Signature, log_action
from portfolio.store.portfolios import holdings_imports
from portfolio.store.tables import HoldingsImport


def import_holdings(
    workspace: Workspace,
    desk: Desk,
    holdings: Holdings,
    cash: float,
    by: Signature,
    *,
    new_account: bool = False,
) -> None:
    """From the close of the desk's day, drift and turnover are measured from these positions."""
    database, name = workspace.database, desk.name
    held = {ticker: count for ticker, count in holdings.shares.items() if count}
    with database.read() as session:
        scope = desk.scope(session).including(held)
    downloaded = download(database, workspace.config.prices, scope)
    downloaded.store(database)
    downloaded.require_answers()
    with workspace.locked(name) as (session, state):
        latest = decisions.latest_decision(session, name, decisions.EVER_PUBLISHED)
        if latest is not None and desk.as_of < latest.as_of:
            raise BlockedError(f"Holdings of {desk.as_of} are older than the decision of {latest.as_of}.")
        if new_account and any(earlier.shares for earlier in holdings_imports(session, name)[-1:]):
            raise InputError(
                f"{name} holds positions, and --cash alone would erase them. Give their file too."
            )
        situation = desk.situation(session)
        desk.require_prices(situation, state, situation.today)
        scope = scope.at_latest_revision(session)
        history = load_evidence(session, scope).history
        imported = _valued(scope, name, history, held, cash)
        _check_prices(imported, history, holdings.prices)
        session.add(imported)
        log_action(session, "import holdings", name, f"{len(held)} positions on {desk.as_of}", by)
        # A waiting proposal was measured from other positions.
        decisions.expire_proposals(session, name)
        restated = workspace.desk(name, max(desk.as_of, state.tracked_on or date.min))
        restated.track(session, state, restate_from=desk.as_of)


def _valued(scope: Scope, name: str, history: History, held: dict[str, float], cash: float) -> HoldingsImport:
    closes, last_prices = trusted_closes(history), last_good_prices(history)
    prices = {ticker: last_prices[ticker] for ticker in held if ticker in last_prices}
    unmanaged = {ticker: count for ticker, count in held.items() if ticker not in prices}
    _refuse_other_spellings(unmanaged, scope.universe)
    value = cash + sum(held[ticker] * price for ticker, price in prices.items())
    if not 0 < value < inf:
        raise InputError(
            f"The positions and cash are worth {value:,.2f}. An account must be worth over zero."
        )
    last_days = {ticker: closes[ticker].last_valid_index().date() for ticker in prices}
    return HoldingsImport(
        portfolio=name,
        day=scope.as_of,
        revision_id=scope.revision,
        cash=cash,
        shares={ticker: held[ticker] for ticker in prices},
        prices=prices,
        priced_on={ticker: day.isoformat() for ticker, day in last_days.items() if day < scope.as_of},
        unmanaged=unmanaged,
    )


def _check_prices(imported: HoldingsImport, history: History, broker_prices: Mapping[str, float]) -> None:
    in_doubt = changed_unit(history)
    for ticker, close in imported.prices.items():
        if ticker in broker_prices and is_split_sized(abs(broker_prices[ticker]) / close):
            raise InputError(
                f"The file prices {ticker} at {broker_prices[ticker]:g}, but its close on {imported.day} was "
                f"{close:g}. Check --as-of and the units, or remove the file's prices and values."
            )
        if ticker in in_doubt and ticker not in broker_prices:
            raise InputError(
                f"The close of {ticker} has changed its unit, so {close:g} may be wrong. "
                "Give its price in the file too, as a check."
            )


def _refuse_other_spellings(unmanaged: Mapping[str, float], universe: tuple[str, ...]) -> None:
    """Were BRK.B not recognised as BRK-B, it would be bought a second time."""

    def letters(ticker: str) -> str:
        return "".join(filter(str.isalnum, ticker)).upper()

    spellings = {letters(part): ticker for ticker in universe for part in (ticker.rpartition(".")[0], ticker)}
    for ticker in unmanaged:
        if (ours := spellings.get(letters(ticker))) == ticker:
            raise InputError(f"{ticker} is held but has no price, so the account cannot be valued.")
        if ours is not None:
            raise InputError(
                f"The file holds '{ticker}', which the portfolio calls '{ours}'. Spell it alike."
            )
