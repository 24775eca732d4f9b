"""The pass of the ingest service's checks, through a server."""

import pytest
import sqlalchemy as sa

from peerage.services.ingest.jobs import cited_works
from peerage.services.ingest.pdfs import citations
from peerage.shared.domain.scope import Scope
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import digest_of
from tests.services.ingest.checks.papers import Typesetter, found, paper
from tests.support import dblp
from tests.support.folders import read_csv, reference
from tests.support.notices import messages, told

TITLE = "Counting the spores of moss on wet stones"


def listed(client, conference, check):
    return [(each.paper, each.strength) for each in client.findings(conference, check=check)]


@pytest.mark.everywhere
def test_imported_pdfs_are_checked_and_their_pages_drawn(client, conference, upload, tmp_path):
    miscited = f"Tam Oakes and Mei Lin. {TITLE}. Heath, 2020."
    files = {
        "pdfs/1.pdf": Typesetter().prose(5).references(miscited).pdf(),
        "pdfs/2.pdf": paper(pages=3),
        "pdfs/3.pdf": b"moss",
    }
    upload(files, prepare=False)
    publication = {"reviewer": "r1", "title": TITLE, "authors": ["Ada Quill", "Cy Moss"]}
    client.save(conference, "archives", [publication])
    run = client.check(conference).wait()
    assert {"no_page_limit", "template_unclear"} <= set(told(run))
    assert listed(client, conference, "length") == []
    assert listed(client, conference, "unreadable") == [("3", "strong")]
    assert listed(client, conference, "reference") == [("1", "strong")]

    run = client.check(conference, max_pages=2, template_paper="2").wait()
    assert any("10.0 pt type on lines 12.0 pt apart" in message for message in messages(run))
    [finding] = client.findings(conference, check="length")
    client.download_picture(conference, finding.id, tmp_path / "page.png")
    assert (finding.paper, (tmp_path / "page.png").read_bytes()[:4]) == ("2", b"\x89PNG")


class TestOnTheEmbeddedStore:
    @pytest.fixture
    def stack(self, embedded):
        return embedded

    def test_only_submissions_are_inspected_and_an_old_inspection_is_renewed(
        self, stack, client, conference, upload
    ):
        submitted, archived = paper(pages=2, left=101), paper(pages=2, left=102)
        ours = schema.inspections.c.pdf.in_([digest_of(submitted), digest_of(archived)])
        upload({"pdfs/1.pdf": submitted, "archives/r1/old.pdf": archived}, prepare=False)
        with stack.database.write() as tx:
            inspected = list(tx.scalars(sa.select(schema.inspections.c.pdf).where(ours)))
            tx.execute(schema.inspections.update().where(ours).values(version=0, content="?"))
        assert inspected == [digest_of(submitted)]
        client.check(conference, max_pages=1).wait()
        assert listed(client, conference, "length") == [("1", "strong")]


def test_dblps_dump_is_scanned_only_for_new_titles(database, tmp_path, monkeypatch):
    dump, memo, steps = tmp_path / "dblp.xml", {}, []
    dump.write_bytes(dblp.DUMP.replace(b"Sedge roots", TITLE.encode()))
    monkeypatch.setattr(cited_works.check_passes, "memo", lambda *_: memo)
    config = Config.model_construct(dblp_dump=str(dump))
    work = Work("", Scope("o", "c"), {}, config, database, None, lambda *step: steps.append(step))
    known, unknown = map(citations.title_key, (TITLE, "Ferns of the far north"))

    def look_up(*titles):
        steps.clear()
        lookups = cited_works.in_dblp(work, set(titles))
        memo.update(lookups.memo)
        return [[each.families for each in lookups.works[key]] for key in titles], bool(steps)

    assert look_up(known) == ([["moller lin oakes"]], True)
    assert look_up(known, unknown) == ([["moller lin oakes"], []], True)
    assert look_up(known, unknown) == ([["moller lin oakes"], []], False)
    dump.write_bytes(b"<dblp>")
    lookups = cited_works.in_dblp(work, {known})
    assert (lookups.works, lookups.notices[0].code) == (None, "dblp_dump_unreadable")


@pytest.mark.parametrize(
    ("check", "share"), [("length", 0.9), ("layout", 0.75), ("hidden_text", 1), ("anonymity", 0.6)]
)
def test_iclr_2026s_desk_rejections_are_found(iclr_2026, check, share):
    pdfs, reasons = iclr_2026
    findings = found(check, pdfs, max_pages=9)
    strong = {finding.paper for finding in findings if finding.is_strong}
    flagged = {finding.paper for finding in findings} if check == "anonymity" else strong
    rejected = {name for name, reason in reasons.items() if reason == check}
    assert len(flagged & rejected) >= share * len(rejected) > 0
    assert [name for name in strong if not reasons[name]] == []


@pytest.fixture(scope="module")
def iclr_2026():
    rows = read_csv(reference("iclr2026-outcomes.csv"))
    pdfs = {file.stem: file.read_bytes() for file in (reference("iclr2026") / "pdfs").glob("*.pdf")}
    return pdfs, {row["paper"]: row["desk_rejected_for"] for row in rows}
