"""Alembic's entry point. The caller passes a connection that is already in a transaction."""

from alembic import context

from portfolio.store.tables import SQLModel

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=SQLModel.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
context.run_migrations()
