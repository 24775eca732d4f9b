"""The pass that checks the submissions' PDFs and authors, from the stored inspections."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from peerage.services.ingest.checks import anonymity, known_works
from peerage.services.ingest.checks.known_works import Citations
from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.jobs import cited_works
from peerage.services.ingest.pdfs.inspection import Inspection
from peerage.shared.notices import Notice
from peerage.shared.notices.of_checks import CheckNotice
from peerage.shared.records import inspections, queries
from peerage.shared.records.participants import participants_of
from peerage.shared.records.readings import reading_pdfs
from peerage.shared.results.checking import Material, run_pass
from peerage.shared.runtime.jobs.requests import CheckPassRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work


def run_pdf_checks(work: Work, request: CheckPassRequest) -> Done | Wait:
    return run_pass(work, request, "ingest", load)


def load(work: Work) -> Material | Wait:
    """Returns what the checks need, or the jobs that inspect the PDFs that still need it."""
    scope = work.scope
    with work.database.read() as tx:
        participants = participants_of(tx, scope)
        pdfs = {paper.id: paper.pdf for paper in participants.papers.values() if paper.pdf}
        if missing := inspections.missing(tx, scope, pdfs.values()):
            return reading_pdfs(missing, until=0.8, submissions=missing)
        stored = inspections.contents(tx, scope, pdfs.values())
        by_pdf = {pdf: Inspection.from_json(content) for pdf, content in stored}
        settings = queries.settings(tx, scope, {}).checks
        citations = Citations(by_pdf.values())
        archives = cited_works.in_archives(tx, scope, citations.titles)
    dblp = cited_works.in_dblp(work, citations.titles)
    submissions = Submissions(
        participants.papers,
        {paper: by_pdf[pdf] for paper, pdf in pdfs.items() if pdf in by_pdf},
        settings,
        datetime.now(UTC).date(),
        list(participants.committee.values()),
        archives,
        dblp.works,
        citations,
    )
    return Material(submissions, len(pdfs), [*notices(submissions), *dblp.notices], dblp.memo)


def notices(submissions: Submissions) -> Iterator[Notice]:
    """Yields what a chair should know about how the PDFs were checked."""
    settings = submissions.settings
    if not submissions.inspections:
        return
    if settings.max_pages is None:
        yield CheckNotice.NO_PAGE_LIMIT()
    yield from _of_template(submissions)
    if settings.anonymous and (signed := anonymity.signed_majority(submissions)):
        yield CheckNotice.PAPERS_NOT_ANONYMOUS(signed=signed)
    if (dblp := submissions.dblp) is not None:
        verdicts = Counter(
            known_works.verdict(reference, dblp.get(reference.title_key, ()))
            for _, inspection in submissions.readable()
            for reference in inspection.references()
            if reference.title_key
        )
        yield CheckNotice.REFERENCES_LOOKED_UP(
            verified=verdicts["verified"],
            contradicted=verdicts["contradicted"],
            not_found=verdicts["not_found"],
        )


def _of_template(submissions: Submissions) -> Iterator[Notice]:
    template, named = submissions.template, submissions.settings.template_paper
    if named is not None and not (template and template.is_named):
        yield CheckNotice.TEMPLATE_PAPER_UNUSABLE(name=named)
    if template is None:
        return
    if not template.is_trusted:
        yield CheckNotice.TEMPLATE_UNCLEAR()
        return
    measures = template.measures
    yield CheckNotice.TEMPLATE_LEARNED(
        agreeing=template.paper_count,
        page="{:.0f} × {:.0f}".format(*template.page_size),
        columns=measures.columns,
        block=f"{measures.line_length:.0f} × {measures.height:.0f}",
        type_size=f"{measures.type_size:.1f}",
        leading=f"{measures.leading:.1f}",
    )
