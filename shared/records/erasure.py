"""Deleting a conference, and garbage-collecting an organisation's unused rows and blobs."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.jobs import Kind
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus
from peerage.shared.records.versions import lock_records
from peerage.shared.runtime.jobs import UNFINISHED, specs
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx, insert_many, lock, now
from peerage.shared.storage.schema import (
    conferences,
    extractions,
    feature_packs,
    jobs,
    organisations,
    people,
    unused_blobs,
)

UPLOADS_KEPT_SECONDS = 7 * 24 * 3600  # so that an import can be tried again
_SECONDS_BETWEEN_COLLECTIONS = 24 * 3600


def erase_conference(tx: Tx, scope: Scope) -> None:
    """Deletes a conference with its records, jobs and runs.

    Archives stay, as they belong to people. The next garbage collection deletes the blobs.
    """
    lock_records(tx, scope)
    lock(tx, f"jobs of {scope.conference}")
    tx.execute(conferences.delete().filter_by(id=scope.conference))
    fitted = {"organisation_id": scope.organisation, "extractor": corpus.fitted_packs(scope)}
    tx.execute(feature_packs.delete().filter_by(**fitted))
    collect_soon(tx, scope.organisation)


def collect_soon(tx: Tx, organisation: str) -> None:
    """Makes the collection of an organisation's unused blobs due now."""
    tx.execute(organisations.update().filter_by(id=organisation).values(collect_at=now()))


def due(tx: Tx) -> list[str]:
    """Returns the organisations whose blobs are due to be collected."""
    late = organisations.c.collect_at <= now()
    return list(tx.scalars(sa.select(organisations.c.id).where(late)))


def block_collection(tx: Tx, organisation: str) -> None:
    """Keeps an organisation's blobs from being collected until the transaction ends."""
    lock(tx, f"blobs of {organisation}")


def collect(tx: Tx, organisation: str, blobs: Blobs, grace_seconds: float = 0) -> int | None:
    """Deletes the rows and blobs that an organisation no longer uses. Returns the count of blobs.

    A blob is deleted only once it has been unused for `grace_seconds`. While any job is unfinished,
    this does nothing and returns None, because no row refers to that job's blobs yet.
    """
    block_collection(tx, organisation)
    started = datetime.now(UTC)
    owned = {"organisation_id": organisation}
    unfinished_jobs = sa.select(jobs.c.id).filter_by(**owned).where(jobs.c.state.in_(UNFINISHED))
    if tx.scalar(unfinished_jobs.limit(1)):
        return None
    unreferenced = [
        ~sa.exists().where(table.c.person_id == people.c.id)
        for table in (schema.addresses, schema.reviewers)
    ]
    tx.execute(people.delete().filter_by(**owned).where(*unreferenced))

    pdfs, documents = corpus.in_use(tx, organisation)
    for table in (extractions, schema.inspections):
        for pdf in set(tx.scalars(sa.select(table.c.pdf).filter_by(**owned))) - pdfs:
            tx.execute(table.delete().filter_by(**owned, pdf=pdf))
    used = pdfs | _conference_blobs(tx, organisation)
    for pack in tx.execute(feature_packs.select().filter_by(**owned)).mappings().all():
        if documents.issuperset(pack["keys"]):
            used.add(pack["blob"])
        else:  # The pack's other features are computed again when they are next needed.
            tx.execute(
                feature_packs.delete().filter_by(
                    **owned, extractor=pack["extractor"], id=pack["id"]
                )
            )
    unused = set(blobs.written_before(started)) - used
    expired = _expired(tx, organisation, unused, grace_seconds)
    for digest in expired:
        blobs.delete(digest)
    wait = grace_seconds if unused - expired else _SECONDS_BETWEEN_COLLECTIONS
    tx.execute(organisations.update().filter_by(id=organisation).values(collect_at=now(wait)))
    return len(expired)


def blobs_in_use(tx: Tx, organisation: str) -> set[str]:
    """Returns the blobs that an organisation's rows refer to."""
    packs = sa.select(feature_packs.c.blob).filter_by(organisation_id=organisation)
    pdfs, _ = corpus.in_use(tx, organisation)
    return pdfs | _conference_blobs(tx, organisation) | set(tx.scalars(packs))


def _expired(tx: Tx, organisation: str, unused: set[str], grace_seconds: float) -> set[str]:
    """Returns the unused blobs whose grace period is over. Records when the rest became unused."""
    owned, moment = {"organisation_id": organisation}, tx.execute(sa.select(now())).scalar_one()
    noted = tx.execute(unused_blobs.delete().filter_by(**owned).returning(unused_blobs))
    since = dict.fromkeys(unused, moment) | {r.digest: r.since for r in noted if r.digest in unused}
    expired = {
        digest for digest in unused if (moment - since[digest]).total_seconds() >= grace_seconds
    }
    rows = [owned | {"digest": digest, "since": since[digest]} for digest in unused - expired]
    insert_many(tx, unused_blobs, rows)
    return expired


def _conference_blobs(tx: Tx, organisation: str) -> set[str]:
    """Returns the blobs of an organisation's recent uploads, signals, findings and runs."""
    conference_ids = sa.select(conferences.c.id).filter_by(organisation_id=organisation)

    def column(table: sa.Table, name: str) -> sa.Select[Any]:
        return sa.select(table.c[name]).where(table.c.conference_id.in_(conference_ids))

    recent = jobs.c.created_at > now(-UPLOADS_KEPT_SECONDS)
    imports = tx.scalars(column(jobs, "request").filter_by(kind=Kind.IMPORT).where(recent))
    return {
        *(specs.IMPORT.parse(request).upload for request in imports),
        *tx.scalars(column(schema.signals, "matrix")),
        *filter(None, tx.scalars(column(schema.findings, "pdf"))),
        *(
            digest
            for run_blobs in tx.scalars(column(schema.runs, "blobs"))
            for digest in run_blobs.values()
        ),
    }
