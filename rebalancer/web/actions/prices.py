"""Ruling on prices."""

from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import Field

from portfolio.errors import BlockedError
from portfolio.files.corporate_action import ActionKind, CorporateAction
from portfolio.market.findings import Verdict
from portfolio.service.prices import price_review
from portfolio.service.prices.suspect_prices import AND, PriceCase, overtaken_proposals, price_case
from portfolio.service.workspace import Workspace
from portfolio.signature import Signature
from rebalancer.web.actions.deciding import OnPortfolio
from rebalancer.web.declarations import Day, Name, SignedAction


@dataclass(frozen=True)
class RulingEffect:
    """`overtaken` are the proposals that can then no longer be approved, by portfolio."""

    price: PriceCase
    replaces: str | None
    overtaken: dict[str, int]


class OnPrice(SignedAction):
    effect = "ruling"

    ticker: Name
    day: Day

    def perform(self, subject: Workspace, by: Signature) -> RulingEffect:
        earlier = price_case(subject, self.ticker, self.day).ruling
        self.rule(subject, by)
        case = price_case(subject, self.ticker, self.day)
        gone = (each for each in (earlier or "").split(AND) if each not in (case.ruling or "").split(AND))
        return RulingEffect(case, AND.join(gone) or None, overtaken_proposals(subject))

    def rule(self, workspace: Workspace, by: Signature) -> None:
        raise NotImplementedError

    def essence(self, result: RulingEffect) -> Any:
        return result.price.close, result.replaces

    def summary(self) -> str:
        return f"{self.ticker} on {self.day}"

    def home(self) -> str:
        return f"/price?{urlencode({'ticker': self.ticker, 'day': self.day})}"


class RuleOnPrice(OnPrice):
    """Say whether a price is right. The next run restates the track records that this touches."""

    name, title = "rule-on-price", "Rule on a price"

    ruling: Literal["accept", "reject", "correct"] = Field(
        description="Accept: book it and trade on it. Reject: treat it as missing. Correct: replace it."
    )
    price: float | None = Field(None, gt=0, le=1e12, title="Right close", description="Only to correct it.")

    def rule(self, workspace: Workspace, by: Signature) -> None:
        price_review.rule(workspace, Verdict(self.ticker, self.day, self.ruling, self.price), by)


class RecordCorporateAction(OnPrice):
    """Record a split, spin-off, rename, merger or write-off that took effect on that day."""

    name, title = "corporate-action", "Record a corporate action"

    kind: ActionKind
    ratio: float | None = Field(
        None, gt=0, le=1e9, description="New shares for each one held: 2 for 2-for-1."
    )
    cash: float | None = Field(None, gt=0, le=1e12, description="The money, or value, for each share held.")
    into: Name | None = Field(None, title="New ticker", description="The shares that holders get.")
    adjusted: bool | None = Field(None, title="The closes already allow for it")

    def rule(self, workspace: Workspace, by: Signature) -> None:
        price_review.rule(workspace, CorporateAction(**self.model_dump(exclude={"reason"})), by)


class CancelRuling(OnPrice):
    """Take back the ruling on that ticker and day."""

    name, title = "cancel-ruling", "Cancel a ruling"

    def rule(self, workspace: Workspace, by: Signature) -> None:
        price_review.cancel(workspace, self.ticker, self.day, by)


@dataclass(frozen=True)
class FetchEffect:
    """`bars` is how many daily prices are new or changed, and `objection` why they were not believed."""

    bars: int
    objection: str


class AcceptFetch(OnPortfolio, SignedAction):
    """Fetch all of the portfolio's history again, and store it although it was not believed."""

    name, title, effect, slow = "accept-fetch", "Accept the fetch", "fetch", True

    def perform(self, subject: Workspace, by: Signature) -> FetchEffect:
        [(_, saved)] = price_review.refetch(subject, self.portfolio, None, by)
        if saved.objection is None:
            raise BlockedError("Nothing speaks against the source's prices now. The next run stores them.")
        return FetchEffect(saved.bars, saved.objection)
