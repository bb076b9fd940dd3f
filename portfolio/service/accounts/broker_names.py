"""Which of our accounts and tickers a broker's file means."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from portfolio.errors import InputError, RebalancerError
from portfolio.service.workspace import Workspace
from portfolio.wording import first_few


def by_account(
    workspace: Workspace, name: str | None, labels: Sequence[str | None], source: object
) -> Mapping[str | None, str]:
    """The account that each of a file's labels stands for. Those of other accounts than `name` are left out.

    `name` is an account, or None for all that the file holds.
    """
    accounts = workspace.config.all_accounts
    owners = {label.casefold(): own for own, each in accounts.items() for label in (own, *each.number)}
    found = {label: owners.get((label or "").casefold()) for label in labels}
    unknown = first_few([f"{label!r:.40}" for label, owner in found.items() if label and not owner])
    if name is None:
        if None in found:
            raise InputError(f"{source} does not say whose each row is. Name the one account that it is for.")
        if unknown:
            shortened = {label.lstrip("0") for label in owners}.intersection(
                each for each in found if not found[each]
            )
            hint = " A spreadsheet may have dropped its leading zeros." * bool(shortened)
            raise InputError(f"{source} holds {unknown}, which no account has as its name or `number`.{hint}")
        return {label: owner for label, owner in found.items() if owner}
    settings = workspace.config.account(name)
    if own := {label: name for label, owner in found.items() if owner == name}:
        if None in found:
            raise InputError(f"{source} has rows of {name}, and rows that name no account. Fill those in.")
        return own
    # With no accounts declared there is only the one, whatever its parts are called.
    is_alone = len(found) == 1 or accounts.keys() == workspace.config.portfolios.keys()
    if is_alone and not any(found.values()) and not (settings.number and unknown):
        return dict.fromkeys(found, name)
    theirs = first_few([f"{label!r:.40}" for label in found if label])
    raise InputError(
        f"{source} holds {theirs}, and not {name}. Import the file for all accounts at once, "
        f"or give {name} the broker's `number`."
    )


@contextmanager
def naming(account: str | None) -> Iterator[None]:
    """Among many accounts, an error must say whose it is."""
    try:
        yield
    except RebalancerError as error:
        if account is None:
            raise
        raise type(error)(f"{account}: {error}", advice=error.advice) from None


def tickers_in_use(workspace: Workspace, name: str | None) -> set[str]:
    """Those of an account's portfolio, or of all. They decide between the listings of one ISIN."""
    config = workspace.config
    portfolios = config.portfolios if name is None else [config.account(name).portfolio]
    return {ticker for each in portfolios for ticker in config.universe(each)}


def other_spellings(names: Collection[str], known: Iterable[str]) -> list[tuple[str, str]]:
    """Each name that differs from a known one only in case, punctuation or its exchange, with that one."""

    def letters(ticker: str) -> str:
        return "".join(filter(str.isalnum, ticker)).upper()

    parts = ((part, ticker) for ticker in known if names for part in (ticker.rpartition(".")[0], ticker))
    spellings = {letters(part): ticker for part, ticker in parts}
    return [(name, spellings[letters(name)]) for name in names if letters(name) in spellings]


def refuse_other_spellings(
    unmanaged: Collection[str], universe: tuple[str, ...], where: str = "The file holds"
) -> None:
    """Were BRK.B not recognised as BRK-B, it would be bought a second time."""
    for ticker, ours in other_spellings(unmanaged, universe):
        if ours == ticker:
            raise InputError(f"{ticker} is held but has no price, so the account cannot be valued.")
        raise InputError(f"{where} '{ticker}', which the portfolio calls '{ours}'. Spell it alike.")
