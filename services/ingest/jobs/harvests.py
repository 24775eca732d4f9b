"""The harvest job, which starts a visit job for each link and saves the publications found."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import sqlalchemy as sa

from peerage.services.ingest.jobs import extraction
from peerage.services.ingest.jobs.dblp_harvest import DblpHarvest
from peerage.services.ingest.readers import bibliographies
from peerage.services.ingest.readers.entries import checked
from peerage.shared.api.resources import Harvested, HarvestRequest, Link, Visit
from peerage.shared.domain.people import Member
from peerage.shared.errors import BadInputError, Place, ValidationReport, counted
from peerage.shared.notices import FileNotice
from peerage.shared.records import writer
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import ARCHIVES, Entry
from peerage.shared.records.participants import participants_of
from peerage.shared.records.readings import reading_pdfs
from peerage.shared.results import runs
from peerage.shared.runtime import outbound
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

_PUBLICATIONS_BLOB = "found"
_MOST_NOTES = 20


def run_harvest(work: Work, request: HarvestRequest) -> Done | Wait:
    """Waits for the visits, then for their PDFs to be read, and then saves the publications."""
    report = ValidationReport()
    with work.database.read() as tx:
        children = sa.select(schema.jobs.c.id).filter_by(parent_id=work.id)
        visit_runs = tx.execute(
            schema.runs.select().where(schema.runs.c.id.in_(children)).order_by(schema.runs.c.id)
        ).all()
        committee = participants_of(tx, work.scope).committee
        links = _links(work, request, committee)
        dblp = DblpHarvest(tx, work, committee, links, of_everybody=not request.links)
        if dblp.on_the_web and not visit_runs:
            visit_jobs = [specs.VISIT.job(link) for link in dblp.on_the_web]
            return Wait(visit_jobs, f"Following {counted(len(visit_jobs), 'link')}", until=0.7)
        batch = RecordBatch(tx, work.scope, report)
    visits = [
        (Visit(**run.summary), json.loads(work.blobs.get(run.blobs[_PUBLICATIONS_BLOB])))
        for run in visit_runs
    ]
    pdfs = {item["pdf"] for _, items in visits for item in items if "pdf" in item}
    pdf_errors = extraction.errors_by_pdf(work, pdfs)
    if unread := pdfs - pdf_errors.keys():
        return reading_pdfs(unread, until=0.95)
    visits += dblp.visits(report)

    with batch.skipping_stale_rows():
        for visit, items in visits:
            entries = [entry for item in items if (entry := _entry(visit, item, pdf_errors))]
            batch.add(ARCHIVES, entries)
            visit.publications = len(entries)
            for note in visit.notes:
                report.note(FileNotice.LINKS_TROUBLED(person=visit.reviewer, problem=note))

    def save(tx: Tx) -> None:
        dblp.save(tx)
        changes = writer.save(tx, batch)
        summary = Harvested(changes=changes, visits=[visit for visit, _ in visits])
        tx.execute(schema.runs.delete().where(schema.runs.c.id.in_(children)))
        runs.HARVEST.save(tx, work, summary, report.notices, {})

    return Done(save)


def run_visit(work: Work, link: Link) -> Done:
    """Fetches the publications behind one link. A failing site adds a note, not an error."""
    from peerage.services.ingest.web import SOURCES
    from peerage.services.ingest.web.pace import Pace
    from peerage.services.ingest.web.visitor import LimitError, NotFetchedError, Visitor

    url = link.url if "://" in link.url else f"https://{link.url}"
    with outbound.client(work.config, timeout=20) as http:
        progress = partial(work.progress, 0.5)
        visitor = Visitor(http, work.config, Pace(work.database), work.blobs.put, progress)
        try:
            for follow in SOURCES:
                if follow(visitor, url):
                    break
        except (NotFetchedError, LimitError) as error:
            visitor.notes.insert(0, str(error))
    publications = visitor.publications
    notes = visitor.notes[:_MOST_NOTES]
    if (untold := len(visitor.notes) - _MOST_NOTES) > 0:
        notes.append(f"And {counted(untold, 'more problem')}")
    if not notes and not publications:
        notes = ["No publication was found at this link"]
    visit = Visit(**dict(link), publications=len(publications), notes=notes)
    blobs = {_PUBLICATIONS_BLOB: work.blobs.put(json.dumps(publications).encode())}
    blobs |= {item["pdf"]: item["pdf"] for item in publications if "pdf" in item}
    return Done(lambda tx: runs.VISIT.save(tx, work, visit, (), blobs))


def _links(work: Work, request: HarvestRequest, committee: Mapping[str, Member]) -> list[Link]:
    """Returns the links that the request gives, or else those of the whole committee."""
    stored = [
        Link(reviewer=member.id, url=url[:250])
        for member in committee.values()
        for url in member.links
    ]
    links = request.links or stored
    if not (links or work.config.dblp_dump):
        raise BadInputError(
            "There are no links to follow. Add some to the request, or to reviewers' `links`."
        )
    if unknown := [link.reviewer for link in links if link.reviewer not in committee]:
        raise BadInputError(f"Reviewer {unknown[0]!r} is not on the committee. Check the id.")
    return links


def _entry(visit: Visit, item: dict[str, Any], pdf_errors: dict[str, str | None]) -> Entry | None:
    """Returns a fetched publication as a batch entry, or None if it is invalid.

    The user cannot correct what a website says, so an invalid record is not reported as a fault.
    """
    place = Place(visit.url)
    if "pdf" not in item:
        return checked(
            ARCHIVES, bibliographies.publication(visit.reviewer, item), place, ValidationReport()
        )
    if error := pdf_errors[item["pdf"]]:
        visit.notes.append(f"{item['url']} {error}")
        return None
    return Entry(place, {"reviewer": visit.reviewer, "pdf": item["pdf"]})
