from peerage.services.ingest.jobs import extraction
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs.requests import ExtractionRequest
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.blobs import open_blobs
from peerage.shared.synthetic.typesetting import typeset


def test_of_two_readings_of_a_pdf_at_once_the_first_to_end_stands(database, tmp_path):
    blobs = open_blobs(str(tmp_path), "test")
    pdf = blobs.put(typeset("Synthetic moss", "We study moss.", ["It is green."]))
    with database.write() as tx:
        scope = Scope(keys.organisation_named(tx, "test"), "")
    for seconds in (60, 0.001):
        config = Config(database_url="", blob_url="", pdf_seconds=seconds)
        work = Work("", scope, {"pdfs": [pdf]}, config, database, blobs, print)
        done = extraction.run_extraction(work, ExtractionRequest(pdfs=[pdf]))
        with database.write() as tx:
            done.save(tx)
    assert extraction.errors_by_pdf(work, [pdf]) == {pdf: None}
