"""Everything that can be looked at. Each is a page at its path, and JSON at that path under /api."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import Query
from pydantic import BeforeValidator

from portfolio.errors import BlockedError
from portfolio.research.attribution.result import Attribution
from portfolio.research.risk.result import Risk
from portfolio.service.accounts import account_reports
from portfolio.service.analysis.attribution import attribution_of
from portfolio.service.analysis.risk import risk_report
from portfolio.service.prices import suspect_prices
from portfolio.service.reading import browsing, explanation
from portfolio.service.reading.attention import Attention, needing_attention
from portfolio.service.reading.browsing import Listing
from portfolio.service.reading.status import OperatorAction
from rebalancer.cli.options import shock_moves
from rebalancer.web.declarations import Day, Name, Number, read
from rebalancer.web.site import Site

# A form sends a day that was left empty as no text.
OptionalDay = Annotated[Day | None, BeforeValidator(lambda text: text or None)]
Shock = Annotated[
    str, Query(max_length=1000, description="Moves of your own, such as market=-0.1,Energy=-0.2.")
]


@read("/overview")
def overview(site: Site) -> Attention:
    """Everything that needs attention, and each portfolio at a glance."""
    return needing_attention(site.database)


@read("/portfolios/{name}")
def portfolio(site: Site, name: Name) -> browsing.PortfolioOverview:
    """A portfolio's risk against its forecast, return, turnover, weights and latest decisions."""
    return browsing.portfolio_overview(site.database, name)


@read("/portfolios/{name}/decisions")
def decisions(site: Site, name: Name, before: Number | None = None) -> Listing[browsing.DecisionRow]:
    """A portfolio's decisions, whatever became of them."""
    return browsing.list_decisions(site.database, name, before)


@read("/portfolios/{name}/decisions/{decision}")
def decision(site: Site, name: Name, decision: Number) -> explanation.Explanation:
    """A decision's trades with their causes, its binding limits and its risks."""
    return explanation.explain(site.database, name, decision, top=None)


@read("/portfolios/{name}/attribution", slow=True)
def attribution(site: Site, name: Name, start: OptionalDay = None, end: OptionalDay = None) -> Attribution:
    """Where the return of a portfolio's track record came from, between any two days."""
    return attribution_of(site.fresh_workspace(), name, start, end)


@read("/portfolios/{name}/risk", slow=True)
def risk(site: Site, name: Name, targets: bool = False, shock: Shock = "") -> Risk:
    """What a portfolio's positions, or its targets, can lose."""
    return risk_report(site.fresh_workspace(), name, targets=targets, shocks=_shocks(shock))


@read("/prices")
def prices(site: Site) -> list[suspect_prices.SuspectPrice]:
    """Suspect prices that are open or in doubt, or were settled in the last week."""
    return suspect_prices.suspect_prices(site.workspace)


@read("/price")
def price(site: Site, ticker: Name, day: Day | None = None) -> suspect_prices.PriceCase:
    """One ticker's closes around a day, with what is suspected of them and who holds it."""
    return suspect_prices.price_case(site.workspace, ticker, day)


@read("/accounts")
def accounts(site: Site) -> list[browsing.AccountRow]:
    """Every account, as it was last valued."""
    declared = {name: each.portfolio for name, each in site.workspace.config.all_accounts.items()}
    return browsing.stored_accounts(site.database, declared)


@dataclass(frozen=True)
class AccountPage:
    """`holdings` is None until it is opened, and while `state.problem` keeps it from being valued."""

    state: browsing.AccountRow
    holdings: account_reports.HoldingsReport | None


@read("/accounts/{name}", slow=True)
def account(site: Site, name: Name) -> AccountPage:
    """An account's value, returns, and positions against the targets."""
    workspace = site.fresh_workspace()
    [state] = browsing.stored_accounts(site.database, {name: workspace.config.account(name).portfolio})
    try:
        return AccountPage(
            state, account_reports.show_holdings(workspace, name) if state.confirmed_on else None
        )
    except BlockedError as error:
        return AccountPage(replace(state, problem=str(error)), None)


@read("/accounts/{name}/orders")
def orders(site: Site, name: Name, entry: Number | None = None) -> browsing.StoredOrders | None:
    """The orders in an entry of an account's journal; by default its latest, or null if it has none."""
    site.workspace.config.account(name)
    return browsing.stored_orders(site.database, name, entry)


@read("/accounts/{name}/journal")
def journal(site: Site, name: Name, before: Number | None = None) -> Listing[browsing.JournalRow]:
    """An account's imports, flows, fills and orders."""
    site.workspace.config.account(name)
    return browsing.journal_page(site.database, name, before)


@read("/accounts/{name}/attribution", slow=True)
def account_attribution(
    site: Site, name: Name, start: OptionalDay = None, end: OptionalDay = None
) -> Attribution:
    """Where an account's return came from, between any two days."""
    return attribution_of(site.fresh_workspace(), name, start, end, account=True)


@read("/accounts/{name}/risk", slow=True)
def account_risk(site: Site, name: Name, targets: bool = False, shock: Shock = "") -> Risk:
    """What an account's positions, or its targets, can lose."""
    return risk_report(site.fresh_workspace(), name, account=True, targets=targets, shocks=_shocks(shock))


@read("/runs")
def runs(
    site: Site, portfolio: Name | None = None, failed: bool = False, before: Number | None = None
) -> Listing[browsing.RunRow]:
    """How each run of the job ended."""
    return browsing.list_runs(site.database, portfolio, failed, before)


@read("/audit")
def audit(site: Site, portfolio: Name | None = None, before: Number | None = None) -> Listing[OperatorAction]:
    """Who did what, when and why. Without a portfolio it has the logins too."""
    return browsing.audit_trail(site.database, portfolio, before)


def _shocks(text: str) -> dict[str, Any] | None:
    moves = shock_moves([pair for pair in text.split(",") if pair.strip()])
    return {"Your own": moves} if moves else None
