"""Every failure that a user can cause or must act on. Anything else is a bug."""

from dataclasses import dataclass
from enum import StrEnum


class Remedy(StrEnum):
    """Something that a person can do next. Each interface says it in its own terms."""

    WRITE_CONFIGURATION = "write_configuration"
    RUN = "run"
    RUN_AGAIN = "run_again"
    CHOOSE_DAY = "choose_day"
    REBALANCE = "rebalance"
    PREVIEW = "preview"
    REVIEW = "review"
    BACKTEST = "backtest"
    SEE_STATUS = "see_status"
    SEE_HISTORY = "see_history"
    SEE_FINDINGS = "see_findings"
    ACCEPT_FETCH = "accept_fetch"
    IMPORT_HOLDINGS = "import_holdings"
    OPEN_ACCOUNT = "open_account"
    RECONCILE = "reconcile"
    ACCEPT_ORDERS = "accept_orders"
    GIVE_CASH = "give_cash"
    GIVE_FILE_OPTION = "give_file_option"
    ALLOW_CODE = "allow_code"
    NEW_LINK = "new_link"


@dataclass(frozen=True)
class Advice:
    """`subject` is what the remedy applies to: a portfolio's name, a day, a key or the name of some code."""

    remedy: Remedy
    subject: str = ""


class RebalancerError(Exception):
    """The message names the cause and, where there is one, the fix."""

    def __init__(self, *message: object, advice: Advice | None = None) -> None:
        super().__init__(*message)
        self.advice = advice


class InputError(RebalancerError, ValueError):
    """A setting, file or argument is wrong. Commands exit with status 2."""


class InfeasibleError(InputError):
    """No portfolio meets the constraints; the message names those that conflict."""


class NothingToHoldError(InfeasibleError):
    """Cash is the best portfolio today. Another day's forecasts may be worth a trade."""


class DataError(RebalancerError):
    """Prices are too few, too poor or out of reach to decide on."""


class SolverError(RebalancerError):
    """No solver gave weights that pass the independent check."""


class PluginError(RebalancerError):
    """The user's own code could not be loaded, raised an error, or gave an answer that cannot be used."""


class BlockedError(RebalancerError):
    """The request is valid, but the stored state forbids it now."""


class StorageError(RebalancerError):
    """The database is unreachable or cannot be used by this release."""
