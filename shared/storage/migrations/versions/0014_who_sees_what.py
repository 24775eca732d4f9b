"""What a clearance covers, whose name an address has, and who made each webhook."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("cleared", sa.Column("evidence", sa.JSON(none_as_null=True)))
    op.add_column("addresses", sa.Column("name", sa.Text(), nullable=False, server_default=""))
    op.execute(
        "UPDATE addresses SET name = COALESCE("
        "(SELECT MAX(name) FROM reviewers WHERE reviewers.person_id = addresses.person_id), '')"
    )
    op.add_column("webhooks", sa.Column("owner_id", _ID))
    op.add_column(
        "webhooks", sa.Column("suspended", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute(
        "UPDATE webhooks SET owner_id = (SELECT MIN(api_keys.owner_id) FROM audit_log "
        "JOIN api_keys ON api_keys.id = audit_log.actor WHERE audit_log.action = 'create_webhook' "
        "AND audit_log.target = '/v1/webhooks/' || webhooks.id)"
    )
