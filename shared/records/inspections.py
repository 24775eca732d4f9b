"""The stored inspections of submissions' PDFs, which only the ingest service can parse."""

from collections.abc import Iterable, Iterator, Mapping

import sqlalchemy as sa

from peerage.shared.domain.scope import Scope
from peerage.shared.storage.database import Query, Tx, rows_in, upsert
from peerage.shared.storage.schema import inspections

INSPECTOR_VERSION = 1  # Raise it when the inspection changes, so that PDFs are inspected again.

_READ_AT_ONCE = 200


def missing(tx: Tx, scope: Scope, pdfs: Iterable[str]) -> set[str]:
    """Returns the PDFs, among these, that have no current inspection."""
    wanted = set(pdfs)
    return wanted - {row.pdf for row in rows_in(tx, _current(scope, "pdf"), "pdf", wanted)}


def contents(tx: Tx, scope: Scope, pdfs: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yields each of these PDFs that has a current inspection, with its JSON."""
    ordered, query = sorted(set(pdfs)), _current(scope, "pdf", "content")
    for start in range(0, len(ordered), _READ_AT_ONCE):
        for row in rows_in(tx, query, "pdf", ordered[start : start + _READ_AT_ONCE]):
            yield row.pdf, row.content


def save(tx: Tx, scope: Scope, content_by_pdf: Mapping[str, str]) -> None:
    common = {"organisation_id": scope.organisation, "version": INSPECTOR_VERSION}
    rows = [common | {"pdf": pdf, "content": each} for pdf, each in sorted(content_by_pdf.items())]
    upsert(tx, inspections, rows)


def _current(scope: Scope, *columns: str) -> Query:
    query = sa.select(*inspections.c[columns])
    return query.filter_by(organisation_id=scope.organisation, version=INSPECTOR_VERSION)
