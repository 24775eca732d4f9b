"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "instances",
        sa.Column("id", ID, nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="instances_pk"),
    )
    op.create_table(
        "login_attempts",
        sa.Column("id", ID, nullable=False),
        sa.Column("subject", ID, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="login_attempts_pk"),
    )
    op.create_index("login_attempts_subject_ix", "login_attempts", ["subject"])
    op.create_table(
        "organisations",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("archives_version", sa.Text(), nullable=False),
        sa.Column("collect_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="organisations_pk"),
        sa.UniqueConstraint("name", name="organisations_name_uq"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", ID, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("job_id", ID, nullable=False),
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("announce_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="outbox_pk"),
    )
    op.create_table(
        "accounts",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("email", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("password", sa.Text(), nullable=False),
        sa.Column("organizer", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="accounts_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="accounts_pk"),
        sa.UniqueConstraint("email", "organisation_id", name="accounts_email_organisation_id_uq"),
    )
    op.create_index("accounts_organisation_id_ix", "accounts", ["organisation_id"])
    op.create_table(
        "conferences",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("versions", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="conferences_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="conferences_pk"),
    )
    op.create_index("conferences_organisation_id_ix", "conferences", ["organisation_id"])
    op.create_table(
        "extractions",
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("pdf", ID, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("abstract", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="extractions_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("organisation_id", "pdf", name="extractions_pk"),
    )
    op.create_table(
        "feature_packs",
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("extractor", ID, nullable=False),
        sa.Column("id", ID, nullable=False),
        sa.Column("blob", ID, nullable=False),
        sa.Column("keys", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="feature_packs_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("organisation_id", "extractor", "id", name="feature_packs_pk"),
    )
    op.create_table(
        "invitations",
        sa.Column("digest", ID, nullable=False),
        sa.Column("organisation_id", ID, nullable=True),
        sa.Column("email", ID, nullable=False),
        sa.Column("organizer", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="invitations_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("digest", name="invitations_pk"),
    )
    op.create_index("invitations_organisation_id_ix", "invitations", ["organisation_id"])
    op.create_table(
        "people",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation_id", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="people_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="people_pk"),
    )
    op.create_index("people_organisation_id_ix", "people", ["organisation_id"])
    op.create_table(
        "addresses",
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("address", ID, nullable=False),
        sa.Column("person_id", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="addresses_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="addresses_person_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("organisation_id", "address", name="addresses_pk"),
    )
    op.create_index("addresses_person_id_ix", "addresses", ["person_id"])
    op.create_table(
        "api_keys",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("digest", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("conference_id", ID, nullable=True),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="api_keys_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="api_keys_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="api_keys_pk"),
        sa.UniqueConstraint("digest", name="api_keys_digest_uq"),
    )
    op.create_index("api_keys_conference_id_ix", "api_keys", ["conference_id"])
    op.create_index("api_keys_organisation_id_ix", "api_keys", ["organisation_id"])
    op.create_table(
        "audit_log",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("conference_id", ID, nullable=True),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("request_id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="audit_log_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="audit_log_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="audit_log_pk"),
    )
    op.create_index("audit_log_conference_id_ix", "audit_log", ["conference_id"])
    op.create_index("audit_log_organisation_id_ix", "audit_log", ["organisation_id"])
    op.create_table(
        "jobs",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("parent_id", ID, nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("background", sa.Boolean(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("progress_after_wait", sa.Double(), nullable=False),
        sa.Column("parts", sa.Integer(), nullable=False),
        sa.Column("parts_left", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("error", sa.JSON(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("announce_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("announcements", sa.Integer(), nullable=False),
        sa.Column("requested_by", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("claimed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("lease_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["conference_id"], ["conferences.id"], name="jobs_conference_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="jobs_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["parent_id"], ["jobs.id"], name="jobs_parent_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="jobs_pk"),
    )
    op.create_index("jobs_conference_id_ix", "jobs", ["conference_id"])
    op.create_index("jobs_organisation_id_ix", "jobs", ["organisation_id"])
    op.create_index(
        "jobs_organisation_id_service_claimed_at_ix",
        "jobs",
        ["organisation_id", "service", "claimed_at"],
    )
    op.create_index("jobs_parent_id_ix", "jobs", ["parent_id"])
    op.create_index(
        "jobs_queue_ix", "jobs", ["state", "service", "organisation_id", "background", "id"]
    )
    op.create_table(
        "papers",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("id", ID, nullable=False),
        sa.Column("declared", sa.Boolean(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("abstract", sa.Text(), nullable=False),
        sa.Column("authors", sa.JSON(), nullable=False),
        sa.Column("author_names", sa.JSON(), nullable=False),
        sa.Column("institutions", sa.JSON(), nullable=False),
        sa.Column("domains", sa.JSON(), nullable=False),
        sa.Column("subjects", sa.JSON(), nullable=False),
        sa.Column("number", sa.Text(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("reviewers_needed", sa.Integer(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("pdf", ID, nullable=True),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="papers_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "id", name="papers_pk"),
    )
    op.create_table(
        "publications",
        sa.Column("person_id", ID, nullable=False),
        sa.Column("key", ID, nullable=False),
        sa.Column("id", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("abstract", sa.Text(), nullable=False),
        sa.Column("year", sa.Integer(), nullable=True),
        sa.Column("authors", sa.JSON(), nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.Column("pdf", ID, nullable=True),
        sa.Column("document", ID, nullable=False),
        sa.Column("coauthors", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name="publications_person_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("person_id", "key", name="publications_pk"),
    )
    op.create_table(
        "reviewers",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("id", ID, nullable=False),
        sa.Column("declared", sa.Boolean(), nullable=False),
        sa.Column("person_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("aliases", sa.JSON(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("groups", sa.JSON(), nullable=False),
        sa.Column("subjects", sa.JSON(), nullable=False),
        sa.Column("tracks", sa.JSON(), nullable=False),
        sa.Column("institution", sa.Text(), nullable=False),
        sa.Column("domains", sa.JSON(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.Column("links", sa.JSON(), nullable=False),
        sa.Column("min_load", sa.Integer(), nullable=True),
        sa.Column("max_load", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="reviewers_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="reviewers_person_id_fk"),
        sa.PrimaryKeyConstraint("conference_id", "id", name="reviewers_pk"),
    )
    op.create_index("reviewers_person_id_ix", "reviewers", ["person_id"])
    op.create_table(
        "sessions",
        sa.Column("digest", ID, nullable=False),
        sa.Column("account_id", ID, nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.id"], name="sessions_account_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name="sessions_pk"),
    )
    op.create_index("sessions_account_id_ix", "sessions", ["account_id"])
    op.create_table(
        "signals",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("name", ID, nullable=False),
        sa.Column("matrix", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="signals_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "name", name="signals_pk"),
    )
    op.create_table(
        "webhooks",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation_id", ID, nullable=False),
        sa.Column("conference_id", ID, nullable=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("events", sa.JSON(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="webhooks_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["organisation_id"],
            ["organisations.id"],
            name="webhooks_organisation_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="webhooks_pk"),
    )
    op.create_index("webhooks_conference_id_ix", "webhooks", ["conference_id"])
    op.create_index("webhooks_organisation_id_ix", "webhooks", ["organisation_id"])
    op.create_table(
        "assigned",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="assigned_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id", "reviewer"],
            ["reviewers.conference_id", "reviewers.id"],
            name="assigned_conference_id_reviewer_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="assigned_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("assigned_conference_id_reviewer_ix", "assigned", ["conference_id", "reviewer"])
    op.create_table(
        "bids",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("bid", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="bids_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id", "reviewer"],
            ["reviewers.conference_id", "reviewers.id"],
            name="bids_conference_id_reviewer_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="bids_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("bids_conference_id_reviewer_ix", "bids", ["conference_id", "reviewer"])
    op.create_table(
        "conflicts",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="conflicts_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id", "reviewer"],
            ["reviewers.conference_id", "reviewers.id"],
            name="conflicts_conference_id_reviewer_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="conflicts_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "conflicts_conference_id_reviewer_ix", "conflicts", ["conference_id", "reviewer"]
    )
    op.create_table(
        "declines",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="declines_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id", "reviewer"],
            ["reviewers.conference_id", "reviewers.id"],
            name="declines_conference_id_reviewer_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="declines_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("declines_conference_id_reviewer_ix", "declines", ["conference_id", "reviewer"])
    op.create_table(
        "deliveries",
        sa.Column("id", ID, nullable=False),
        sa.Column("webhook_id", ID, nullable=False),
        sa.Column("job_id", ID, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="deliveries_job_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["webhook_id"], ["webhooks.id"], name="deliveries_webhook_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="deliveries_pk"),
    )
    op.create_index("deliveries_job_id_ix", "deliveries", ["job_id"])
    op.create_index("deliveries_state_due_at_ix", "deliveries", ["state", "due_at"])
    op.create_index("deliveries_webhook_id_ix", "deliveries", ["webhook_id"])
    op.create_table(
        "expertise",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("expertise", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="expertise_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id", "reviewer"],
            ["reviewers.conference_id", "reviewers.id"],
            name="expertise_conference_id_reviewer_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="expertise_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "expertise_conference_id_reviewer_ix", "expertise", ["conference_id", "reviewer"]
    )
    op.create_table(
        "idempotent_replies",
        sa.Column("api_key_id", ID, nullable=False),
        sa.Column("key", ID, nullable=False),
        sa.Column("conference_id", ID, nullable=True),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=False),
        sa.Column("location", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["api_key_id"],
            ["api_keys.id"],
            name="idempotent_replies_api_key_id_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="idempotent_replies_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("api_key_id", "key", name="idempotent_replies_pk"),
    )
    op.create_index("idempotent_replies_conference_id_ix", "idempotent_replies", ["conference_id"])
    op.create_index("idempotent_replies_created_at_ix", "idempotent_replies", ["created_at"])
    op.create_table(
        "job_waits",
        sa.Column("awaited_id", ID, nullable=False),
        sa.Column("job_id", ID, nullable=False),
        sa.Column("must_succeed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["awaited_id"], ["jobs.id"], name="job_waits_awaited_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="job_waits_job_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("awaited_id", "job_id", name="job_waits_pk"),
    )
    op.create_index("job_waits_job_id_ix", "job_waits", ["job_id"])
    op.create_table(
        "meta_reviews",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("recommendation", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="meta_reviews_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id", "reviewer"],
            ["reviewers.conference_id", "reviewers.id"],
            name="meta_reviews_conference_id_reviewer_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="meta_reviews_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "meta_reviews_conference_id_reviewer_ix", "meta_reviews", ["conference_id", "reviewer"]
    )
    op.create_table(
        "overrides",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="overrides_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", name="overrides_pk"),
    )
    op.create_table(
        "proposed",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="proposed_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id", "reviewer"],
            ["reviewers.conference_id", "reviewers.id"],
            name="proposed_conference_id_reviewer_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="proposed_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("proposed_conference_id_reviewer_ix", "proposed", ["conference_id", "reviewer"])
    op.create_table(
        "reviews",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("score", sa.JSON(), nullable=True),
        sa.Column("recommendation", sa.JSON(), nullable=True),
        sa.Column("relevance", sa.JSON(), nullable=True),
        sa.Column("technical", sa.JSON(), nullable=True),
        sa.Column("novelty", sa.JSON(), nullable=True),
        sa.Column("presentation", sa.JSON(), nullable=True),
        sa.Column("award", sa.JSON(), nullable=True),
        sa.Column("answers", sa.JSON(), nullable=False),
        sa.Column("confidence", sa.JSON(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id", "paper"],
            ["papers.conference_id", "papers.id"],
            name="reviews_conference_id_paper_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["conference_id", "reviewer"],
            ["reviewers.conference_id", "reviewers.id"],
            name="reviews_conference_id_reviewer_fk",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("conference_id", "paper", "reviewer", name="reviews_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("reviews_conference_id_reviewer_ix", "reviews", ["conference_id", "reviewer"])
    op.create_table(
        "runs",
        sa.Column("id", ID, nullable=False),
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("summary", sa.JSON(), nullable=False),
        sa.Column("blobs", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"], ["conferences.id"], name="runs_conference_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["id"], ["jobs.id"], name="runs_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="runs_pk"),
    )
    op.create_index("runs_conference_id_ix", "runs", ["conference_id"])
    op.create_table(
        "assignment_pairs",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("kept", sa.Boolean(), nullable=False),
        sa.Column("parts", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="assignment_pairs_run_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name="assignment_pairs_pk"),
    )
    op.create_index("assignment_pairs_run_id_paper_ix", "assignment_pairs", ["run_id", "paper"])
    op.create_table(
        "calibrated_reviews",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("role", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("dequantized", sa.Double(), nullable=False),
        sa.Column("calibrated", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="calibrated_reviews_run_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "run_id", "paper", "role", "reviewer", name="calibrated_reviews_pk"
        ),
    )
    op.create_table(
        "current_assignments",
        sa.Column("conference_id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["conference_id"],
            ["conferences.id"],
            name="current_assignments_conference_id_fk",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="current_assignments_run_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("conference_id", name="current_assignments_pk"),
    )
    op.create_index("current_assignments_run_id_ix", "current_assignments", ["run_id"])
    op.create_table(
        "paper_decisions",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("paper", ID, nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("discuss", sa.Boolean(), nullable=False),
        sa.Column("reasons", sa.JSON(), nullable=False),
        sa.Column("score_index", sa.Double(), nullable=False),
        sa.Column("calibrated_index", sa.Double(), nullable=False),
        sa.Column("quality", sa.Double(), nullable=False),
        sa.Column("accept_probability", sa.Double(), nullable=False),
        sa.Column("quality_low", sa.Double(), nullable=False),
        sa.Column("quality_high", sa.Double(), nullable=False),
        sa.Column("change_probability", sa.Double(), nullable=False),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("review_score", sa.Double(), nullable=True),
        sa.Column("meta_score", sa.Double(), nullable=True),
        sa.Column("reviews", sa.Integer(), nullable=False),
        sa.Column("nominations", sa.Integer(), nullable=False),
        sa.Column("agenda", sa.Integer(), nullable=True),
        sa.Column("override", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="paper_decisions_run_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "rank", name="paper_decisions_pk"),
    )
    op.create_table(
        "reviewer_biases",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("role", ID, nullable=False),
        sa.Column("reviewer", ID, nullable=False),
        sa.Column("reviews", sa.Integer(), nullable=False),
        sa.Column("bias", sa.Double(), nullable=False),
        sa.Column("bias_low", sa.Double(), nullable=False),
        sa.Column("bias_high", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="reviewer_biases_run_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "role", "reviewer", name="reviewer_biases_pk"),
    )
