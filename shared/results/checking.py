"""Running one service's checks, and storing what they find in place of what they found before."""

import importlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.extensions import CHECKS
from peerage.shared.domain.fields import storable
from peerage.shared.domain.findings import Finding
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import Notice
from peerage.shared.records import check_passes, queries, versions
from peerage.shared.records.participants import participants_of
from peerage.shared.runtime.jobs.requests import CheckPassRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, Values, insert_many, upsert

_LONGEST_TEXT = 20_000  # characters
_WEIGHT_STEPS = 1000


@dataclass(frozen=True)
class Material:
    """What a service has loaded for its checks."""

    subject: Any  # what the function `find` of each of its checks is given
    count: int  # how many PDFs, abstracts or reviews it has
    notices: Sequence[Notice] = ()
    memo: Mapping[str, Any] = field(default_factory=dict)  # JSON to keep for the next pass


def run_pass(
    work: Work, request: CheckPassRequest, service: str, load: Callable[[Work], Material | Wait]
) -> Done | Wait:
    """Does a job that runs a service's checks, which are the modules of its package `checks`."""
    started, scope = time.perf_counter(), work.scope
    with work.database.read() as tx:
        if request.only_if_due and service not in check_passes.due(tx, scope):
            return Done(lambda _: None)
        # Read before the material, so that a change in between makes the next pass due.
        read = check_passes.versions_read(tx, scope, service)
        pdfs = {paper.id: paper.pdf for paper in participants_of(tx, scope).papers.values()}
    if isinstance(material := load(work), Wait):
        return material
    names, rows = [name for name, check in CHECKS.items() if check.service == service], {}
    for done, name in enumerate(names):
        work.progress(done / len(names), f"Checking: {CHECKS[name].title.lower()}")
        check = importlib.import_module(f"peerage.services.{service}.checks.{name}")
        for finding in check.find(material.subject):
            row = _row(scope, name, finding, pdfs.get(finding.paper))
            rows[row["id"]] = row
    record = {
        "conference_id": scope.conference,
        "service": service,
        "versions": read,
        "checked": material.count,
        "notices": check_passes.NOTICES.dump_python(list(material.notices), mode="json"),
        "memo": material.memo,
        "seconds": time.perf_counter() - started,
    }

    def save(tx: Tx) -> None:
        versions.lock_records(tx, scope)
        is_outdated = read != check_passes.versions_read(tx, scope, service)
        if is_outdated and service not in check_passes.due(tx, scope):
            return  # A pass that started later has ended first.
        _replace_findings(tx, scope, names, rows.values())
        upsert(tx, schema.check_passes, [record])

    return Done(save)


def _row(scope: Scope, check: str, finding: Finding, pdf: str | None) -> dict[str, Any]:
    lightness = round((1 - min(max(finding.weight, 0), 1)) * (_WEIGHT_STEPS - 1))
    other_conference = finding.other_conference or scope.conference
    return {
        "conference_id": scope.conference,
        "id": finding.identity(check),
        "check_name": check,
        "paper": finding.paper,
        "reviewer": finding.reviewer or None,
        "pdf": None if finding.reviewer else pdf,
        "other_conference": other_conference if finding.other_paper else None,
        "other_paper": finding.other_paper or None,
        "other_reviewer": finding.other_reviewer or None,
        "strength": "strong" if finding.is_strong else "weak",
        "priority": lightness + (0 if finding.is_strong else _WEIGHT_STEPS),
        "evidence": storable(finding.evidence),
        "text": storable(finding.text[:_LONGEST_TEXT]),
        "other_text": storable(finding.other_text[:_LONGEST_TEXT]),
        "page": finding.page,
        "boxes": [list(box) for box in finding.boxes],
        "phrases": [storable(phrase) for phrase in finding.phrases],
    }


def _replace_findings(tx: Tx, scope: Scope, checks: Sequence[str], rows: Iterable[Values]) -> None:
    """Replaces the findings, but not those of a desk-rejected paper or of a review set aside."""
    table, declines = schema.findings, schema.declines
    is_set_aside = sa.exists().where(
        declines.c.set_aside, *(table.c[column.name] == column for column in declines.primary_key)
    )
    taking_part = queries.active_papers(scope).with_only_columns(schema.papers.c.id)
    of_checks = table.delete().where(table.c.check_name.in_(checks), table.c.paper.in_(taking_part))
    tx.execute(of_checks.filter_by(conference_id=scope.conference).where(~is_set_aside))
    kept = set(tx.scalars(sa.select(table.c.id).filter_by(conference_id=scope.conference)))
    new = [row for row in rows if row["id"] not in kept]
    insert_many(tx, table, list(_of_stored_records(tx, scope, new)))


def _of_stored_records(tx: Tx, scope: Scope, rows: Sequence[Values]) -> Iterator[Values]:
    """Yields the findings whose papers and reviews have not gone while the checks ran."""
    conferences = {scope.conference, *filter(None, (row["other_conference"] for row in rows))}
    stored: set[tuple[str | None, ...]] = {(None, None, None)}
    for conference in conferences:
        papers = queries.active_papers(Scope(scope.organisation, conference))
        ids = tx.scalars(papers.with_only_columns(schema.papers.c.id))
        stored.update((conference, paper, None) for paper in ids)
    if any(row["reviewer"] for row in rows):
        reviews = queries.active_pairs(scope, schema.reviews)
        keys: sa.Select[Any] = reviews.with_only_columns(*schema.reviews.primary_key)
        stored.update(map(tuple, tx.execute(keys)))
    for row in rows:
        own = row["conference_id"], row["paper"], row["reviewer"]
        other = row["other_conference"], row["other_paper"], row["other_reviewer"]
        if own in stored and other in stored:
            yield row
