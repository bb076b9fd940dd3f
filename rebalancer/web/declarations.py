"""A read or an action is declared once, and `routes` makes both its page and its API route from that."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from portfolio.service.access.users import Role
from portfolio.signature import MAX_TEXT, Signature
from rebalancer.web.site import Site

Function = TypeVar("Function", bound=Callable[..., Any])
_FIRST_DAY, _LAST_DAY = date(1900, 1, 1), date(2199, 12, 31)


def _plausible(day: date) -> date:
    if not _FIRST_DAY <= day <= _LAST_DAY:
        raise ValueError(f"give a day from {_FIRST_DAY} to {_LAST_DAY}")
    return day


Name = Annotated[str, StringConstraints(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f]*$")]
Number = Annotated[int, Field(ge=1, le=2**31 - 1)]
Day = Annotated[date, AfterValidator(_plausible)]


@dataclass(frozen=True)
class Read:
    """`function` takes the site, then what the path and the query give. Its template has its name.

    slow: it computes from prices. That is done in the background, and kept until the database changes.
    """

    path: str
    function: Callable[..., Any]
    slow: bool


READS: list[Read] = []


def read(path: str, *, slow: bool = False) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        READS.append(Read(path, function, slow))
        return function

    return declare


ACTIONS: dict[str, type["Action"]] = {}


class Action(BaseModel):
    """Its fields are its form, and the body of its API route. Its docstring says what it does.

    `perform` is first rehearsed, and its result shown by the template `effect`. Once confirmed it is run
    again, and what it wrote is kept only if the `essence` of its result is still what was shown.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    name: ClassVar[str]
    title: ClassVar[str]
    effect: ClassVar[str]
    role: ClassVar[Role] = Role.OPERATOR
    # Slow actions have threads of their own, so that a freeze never queues behind them.
    slow: ClassVar[bool] = False
    # With False there is only the effect, and nothing to confirm.
    changes: ClassVar[bool] = True

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "name" in vars(cls):
            ACTIONS[cls.name] = cls

    def prepare(self, site: Site, by: Signature) -> Any:
        """What `perform` works on. No transaction is open yet, so a vendor may be asked."""
        return site.fresh_workspace()

    def perform(self, subject: Any, by: Signature) -> Any:
        """`subject` has a `database`, whose writes can still be undone."""
        raise NotImplementedError

    def essence(self, result: Any) -> Any:
        return result

    def before_confirming(self, result: Any) -> Any:
        """As much of a rehearsal's result as is given out."""
        return result

    def file_of(self, result: Any) -> tuple[str, str] | None:
        """The name and the text of a CSV file that its page offers."""
        return None

    def summary(self) -> str:
        """What it is about, in a few words."""
        return ""

    def heading(self) -> str:
        return ": ".join(filter(None, [self.title, self.summary()]))

    def home(self) -> str:
        """The page to go back to."""
        return "/"


class SignedAction(Action):
    reason: str = Field(min_length=1, max_length=MAX_TEXT, description="It is kept in the audit trail.")
