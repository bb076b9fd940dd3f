"""When an account's books get a new checkpoint, and what it keeps."""

from collections.abc import Iterable

from sqlmodel import Session

from portfolio.accounting.checkpoint import Checkpoint
from portfolio.accounting.journal import Kind, standing
from portfolio.service.accounts.account import Account
from portfolio.service.accounts.group import Assets
from portfolio.store.journals import replace_checkpoints

# Fewer entries are gone through more quickly than a checkpoint is written.
ENTRIES_A_CHECKPOINT = 20


def renew_checkpoints(session: Session, accounts: Iterable[Account]) -> None:
    renewed = {}
    for account in accounts:
        used = account.checkpoint
        if account.last_id - (used.last_entry if used else 0) >= ENTRIES_A_CHECKPOINT:
            new = _new_checkpoint(account)
            if new or not used:
                renewed[account.name] = new
    replace_checkpoints(session, renewed)


def _new_checkpoint(account: Account) -> Checkpoint | None:
    """For when the journal has all that follows."""
    entries, day = standing(account.journal), account.group.valuation.days[-1]
    # Orders that were just added are not in the books.
    is_whole = account.stated and sum(not each.derived for each in entries) == len(account.stated)
    if not is_whole or any(each.day > day for each in entries):
        return None
    if (books := account.books.kept()) is None:
        return None
    names_its_currency = next((each.id for each in account.stated if "currency" in each.detail), None)
    needed = books.entries | {account.stated[0].id, names_its_currency}
    kept = [
        each for each in account.stated if each.id in needed or (each.kind, each.day) == (Kind.IMPORT, day)
    ]
    assets = Assets.of(account.stated, [account.checkpoint] if account.checkpoint else [])
    prices = account.fingerprint(books, assets.currencies)
    return Checkpoint(account.last_id, kept, sorted(assets.tickers), sorted(assets.currencies), prices, books)
