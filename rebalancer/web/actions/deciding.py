"""Previewing, making, approving and rejecting decisions."""

import tomllib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from pydantic import Field, create_model

from portfolio.describing import in_plain_text
from portfolio.errors import BlockedError, InputError
from portfolio.service.access.users import Role
from portfolio.service.deciding import approval, preview
from portfolio.service.deciding.recording import ManualRequest
from portfolio.service.reading.explanation import Explanation, explain
from portfolio.service.reading.status import note_action
from portfolio.service.running.job import Job, ReadyRun, RunRequest
from portfolio.service.running.outcomes import RunReport
from portfolio.service.workspace import Workspace
from portfolio.settings.configuration import PortfolioConfig
from portfolio.signature import Signature
from portfolio.validation import suggest
from rebalancer.web.declarations import Action, Name, Number, SignedAction
from rebalancer.web.site import Site

# Numbers and tickers only. Other keys can name a file or code on the server.
_LABELS = {
    "max_weight": "Largest weight",
    "min_position": "Smallest position",
    "max_holdings": "Most holdings",
    "max_turnover": "Most turnover",
    "max_gross": "Most gross exposure",
    "risk_target": "Risk target",
    "max_cvar": "Most loss on bad days",
    "max_tracking_error": "Most tracking error",
    "max_active_weight": "Largest active weight",
    "max_trade_volume_share": "Largest trade by volume",
    "max_position_volume_share": "Largest position by volume",
    "risk_aversion": "Risk aversion",
    "turnover_penalty": "Penalty on turnover",
}
_OTHER_LIMITS = (
    *("bounds", "group_bounds", "active_group_bounds", "exposure_bounds", "currency_bounds", "net_band"),
    *("beta_band", "group_neutral", "linear_constraints", "no_short", "do_not_trade", "ucits"),
)
LIMITS = frozenset({*_LABELS, *_OTHER_LIMITS})


class OnPortfolio(Action):
    portfolio: Name

    def summary(self) -> str:
        return self.portfolio

    def home(self) -> str:
        return f"/portfolios/{self.portfolio}"


def _input_for(key: str) -> Any:
    """The setting itself says what it means, and checks its range once the preview parses it."""
    setting = PortfolioConfig.model_fields[key]
    kind: Any = Number if int in get_args(setting.annotation) else float
    # Left out here, it is the configured value and not the setting's default.
    meaning = in_plain_text(setting).partition(" Left out,")[0]
    return kind | None, Field(None, title=_LABELS[key], description=f"{key}: {meaning}")


if TYPE_CHECKING:
    _WithLimits = OnPortfolio
else:
    _WithLimits = create_model(
        "WithLimits", __base__=OnPortfolio, **{key: _input_for(key) for key in _LABELS}
    )


class Preview(_WithLimits):
    """See what a rebalance would do now. A limit left empty stays as it is configured. Nothing is stored."""

    name, title, effect, slow, changes = "preview", "Preview", "preview", True, False

    other_limits: str = Field(
        "",
        title="Other limits",
        max_length=10_000,
        description="One a line, as in the configuration: bounds = { AAPL = [0, 0.02] }. "
        f"The keys are {', '.join(_OTHER_LIMITS)}.",
    )

    def perform(self, subject: Workspace, by: Signature) -> preview.Preview:
        return preview.preview(subject, self.portfolio, changes=self.limits())

    def limits(self) -> dict[str, Any]:
        try:
            limits = tomllib.loads(self.other_limits)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"Write each of the other limits as KEY = VALUE, in TOML: {error}.") from None
        for key in limits.keys() - LIMITS:
            raise InputError(f"'{key}' is not a limit that a preview can change. {suggest(key, LIMITS)}")
        return limits | self.model_dump(include=set(LIMITS), exclude_none=True)


@dataclass(frozen=True)
class _Fetched(Workspace):
    run: ReadyRun


class Rebalance(OnPortfolio, SignedAction):
    """Decide now, whether or not a rebalance is due. Guards, freezes and approvals still apply."""

    name, title, effect, slow = "rebalance", "Rebalance", "decision", True

    def prepare(self, site: Site, by: Signature) -> _Fetched:
        workspace = site.fresh_workspace()
        workspace.config.portfolio(self.portfolio)
        [run] = Job(workspace).fetch_prices([RunRequest(self.portfolio, None, ManualRequest(by))])
        if isinstance(run, RunReport):
            raise BlockedError(run.message, advice=run.advice)
        return _Fetched(workspace.config, workspace.config_path, workspace.database, run)

    def perform(self, subject: _Fetched, by: Signature) -> Explanation:
        report = Job(subject).run_portfolio(subject.run)
        if report.decision is None:
            raise BlockedError(report.message, advice=report.advice)
        note_action(subject.database, "rebalance", self.portfolio, f"decision {report.decision.id}", by)
        return explain(subject.database, self.portfolio, report.decision.id, top=None)

    def essence(self, result: Explanation) -> Any:
        # `follows` keeps two people who ask at once from publishing the same trades twice.
        when = result.follows, result.as_of, result.effective_on
        return when, result.status, result.weights, result.turnover


class OnProposal(OnPortfolio, SignedAction):
    role, effect = Role.APPROVER, "decision"
    settle: ClassVar[Any]

    decision: Number

    def perform(self, subject: Workspace, by: Signature) -> Explanation:
        subject.config.portfolio(self.portfolio)
        self.settle(subject, self.portfolio, by, self.decision)
        return explain(subject.database, self.portfolio, self.decision, top=None)

    def essence(self, result: Explanation) -> Any:
        return result.id, result.effective_on

    def summary(self) -> str:
        return f"decision {self.decision} of {self.portfolio}"

    def home(self) -> str:
        return f"/portfolios/{self.portfolio}/decisions/{self.decision}"


class Approve(OnProposal):
    """Publish this proposal as the portfolio's targets. If another has replaced it, nothing is approved."""

    name, title, settle = "approve", "Approve", staticmethod(approval.approve)


class Reject(OnProposal):
    """Turn down this proposal. The present targets stand until the next rebalance."""

    name, title, settle = "reject", "Reject", staticmethod(approval.reject)
