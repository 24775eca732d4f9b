"""Run by Alembic, on the connection that `alembic_config` was given."""

from alembic import context

from peerage.shared.storage.schema import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
