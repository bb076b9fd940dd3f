"""Give accounts a journal that is only appended to, and enter every stored import in it."""

from collections import Counter
from decimal import Decimal

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_REFUSAL = "The journal is only appended to. Undo an entry with a reversal."


def upgrade() -> None:
    accounts = op.create_table(
        "account",
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("portfolio", sa.String(), sa.ForeignKey("portfolio.name"), nullable=False, index=True),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("valued_on", sa.Date()),
        sa.Column("value", sa.Float()),
        sa.Column("drift", sa.Float()),
        sa.Column("off_since", sa.Date()),
        sa.Column("confirmed_on", sa.Date()),
        sa.Column("problem", sa.String()),
        sa.Column("refused_on", sa.Date()),
        sa.Column("refusal", sa.String()),
        sa.Column("priced", sa.JSON(), nullable=False),
    )
    journal = op.create_table(
        "journal_entry",
        sa.Column("account", sa.String(), sa.ForeignKey("account.name"), primary_key=True),
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("shares", sa.JSON(), nullable=False),
        sa.Column("cash", sa.JSON(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("detail", sa.JSON(), nullable=False),
        sa.Column("derived", sa.Boolean(), nullable=False),
        sa.Column("reverses", sa.Integer()),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("one_reversal_an_entry", "journal_entry", ["account", "reverses"], unique=True)
    op.add_column("holdings_import", sa.Column("entry_id", sa.Integer()))
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    _refuse_changes(on_sqlite)
    _create_views(on_sqlite)
    _enter_imports(accounts, journal)


def _refuse_changes(on_sqlite: bool) -> None:
    if on_sqlite:
        refuse = f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
        for change in ("update", "delete"):
            op.execute(f"CREATE TRIGGER journal_no_{change} BEFORE {change} ON journal_entry {refuse}")
        # INSERT OR REPLACE deletes without setting off the trigger above.
        same = "SELECT 1 FROM journal_entry WHERE account = NEW.account AND {0} = NEW.{0}"
        op.execute(
            "CREATE TRIGGER journal_no_replace BEFORE INSERT ON journal_entry "
            f"WHEN EXISTS ({same.format('id')}) OR EXISTS ({same.format('reverses')}) {refuse}"
        )
        return
    op.execute(
        "CREATE FUNCTION refuse_journal_change() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE EXCEPTION '{_REFUSAL}'; END $$"
    )
    op.execute(
        "CREATE TRIGGER journal_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON journal_entry "
        "FOR EACH STATEMENT EXECUTE FUNCTION refuse_journal_change()"
    )


def _create_views(on_sqlite: bool) -> None:
    # SQLite has no decimal type, so there an amount stays text.
    each, amount = ("json_each", "a.value") if on_sqlite else ("json_each_text", "CAST(a.value AS NUMERIC)")
    lines = [
        f"""
        SELECT e.account, e.id AS entry_id, e.day, e.kind, {ticker} AS ticker, {currency} AS currency,
               {amount} AS amount, e.derived, e.reverses, e.note, e.actor, e.reason, e.created_at
        FROM journal_entry e, {each}(e.{column}) a
        """
        for column, ticker, currency in (("shares", "a.key", "NULL"), ("cash", "NULL", "a.key"))
    ]
    op.execute(f"CREATE VIEW account_journal AS {' UNION ALL '.join(lines)}")
    op.execute(
        """
        CREATE VIEW account_overview AS
        SELECT name AS account, portfolio, valued_on, value, drift, off_since, confirmed_on, problem
        FROM account WHERE active
        """
    )


def _enter_imports(accounts: sa.Table, journal: sa.Table) -> None:
    """They were believed when they were made, so they count as accepted."""
    connection = op.get_bind()
    imports = sa.Table("holdings_import", sa.MetaData(), autoload_with=connection, resolve_fks=False)
    counts: Counter[str] = Counter()
    last_days, entries = {}, []
    for row in connection.execute(sa.select(imports).order_by(imports.c.day, imports.c.id)).all():
        counts[row.portfolio] += 1
        last_days[row.portfolio] = row.day
        detail = {
            "shares": _as_text(row.shares | row.unmanaged),
            "cash": _as_text({"": row.cash} | (row.foreign_cash or {})),
            "closes": row.prices,
            "priced_on": row.priced_on,
            "revision": row.revision_id,
            "unpriced": {},
            "tolerance": 0.002,
            "accepted": True,
        }
        entry = {"account": row.portfolio, "id": counts[row.portfolio], "day": row.day, "kind": "import"}
        entries.append(
            entry
            | {"shares": {}, "cash": {}, "key": "", "note": "from before the journal", "detail": detail}
            | {"derived": False, "actor": "", "reason": "", "created_at": row.created_at}
        )
        connection.execute(imports.update().where(imports.c.id == row.id).values(entry_id=entry["id"]))
    states = [
        {"name": name, "portfolio": name, "active": True, "confirmed_on": day, "priced": {}}
        for name, day in last_days.items()
    ]
    op.bulk_insert(accounts, states)
    op.bulk_insert(journal, entries)


def _as_text(amounts: dict[str, float]) -> dict[str, str]:
    exact = {name: round(Decimal(f"{amount:.15g}"), 12) for name, amount in amounts.items() if amount}
    return {name: f"{amount.normalize():f}" for name, amount in exact.items()}
