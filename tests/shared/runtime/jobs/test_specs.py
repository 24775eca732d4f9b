"""A job kind's declaration is true, and what waits for what follows from it."""

import importlib
import json
import re
import zipfile
from contextlib import closing

import pytest
import sqlalchemy as sa

from peerage.shared.api.assignments import Audit, Refill, Swaps
from peerage.shared.api.jobs import EVENTS, WORKERS, Kind
from peerage.shared.api.problems import ProblemType
from peerage.shared.api.records import Override
from peerage.shared.api.resources import ExportRequest, HarvestRequest, Link
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.api.settings.scoring import (
    ElicitationSettings,
    EvaluationSettings,
    ScoringSettings,
)
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.records import versions
from peerage.shared.records.found_conflicts import migrate
from peerage.shared.records.kinds import PAIR_KINDS
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.runtime.jobs.requests import (
    ArchiveImport,
    FileImport,
    FolderImport,
    OverrideWithdrawal,
    OwnArchiveImport,
    PaperPdfImport,
)
from peerage.shared.runtime.jobs.specs import SPECS, Data
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import open_blobs
from peerage.shared.storage.database import Database
from tests.release.freeze import DATA

IMPORT = specs.IMPORT.job(FolderImport(upload="blob"))
DRY_RUN = specs.IMPORT.job(FolderImport(upload="blob", dry_run=True))
OWN_UPLOAD = specs.IMPORT.job(OwnArchiveImport(upload="blob", reviewer="r1", several=True))
HARVEST = specs.HARVEST.job(HarvestRequest(links=[Link(reviewer="r1", url="ftp://x.example")]))
SCORES = specs.SCORES.job(ScoringSettings())
MATCH = specs.ASSIGNMENT.job(MatchingSettings())
SWAP = specs.SWAP.job(Swaps(swaps=[{"paper": "1", "remove": "r1"}]))
REFILL = specs.REFILL.job(Refill())
DECIDE = specs.DECISIONS.job(DecisionSettings(draws=100))
OVERRIDE = specs.OVERRIDE.job(Override(paper="1", decision="reject", note="Agreed", author="PC"))
EXPORT = specs.EXPORT.job(ExportRequest(platform="cmt"))

TABLES = {
    **dict.fromkeys(("papers", "reviewers", "signals", "apart"), Data.RECORDS),
    **{kind.table.name: Data.RECORDS for kind in PAIR_KINDS},
    **dict.fromkeys(("publications", "deleted_publications"), Data.ARCHIVES),
    "overrides": Data.OVERRIDES,
    "current_assignments": Data.ASSIGNMENT,
    "paper_decisions": Data.DECISIONS,
}


def handlers_of(service):
    return importlib.import_module(f"peerage.services.{service}.jobs").HANDLERS


def test_every_kind_is_declared_and_has_a_handler_in_its_service():
    handled = {kind: service for service in WORKERS for kind in handlers_of(service)}
    assert handled == {kind: SPECS[kind].service for kind in Kind}


def test_a_webhook_can_ask_for_the_end_of_every_users_job():
    successes = {spec.success_event for spec in SPECS.values() if not spec.is_internal}
    assert set(EVENTS) == successes | {"job.failed", "job.cancelled"}


@pytest.mark.parametrize(
    ("spec", "request_"),
    [
        (specs.IMPORT, FolderImport(upload="blob", encoding="cp1250")),
        (specs.IMPORT, FileImport(upload="blob", name="bids.csv")),
        (specs.IMPORT, PaperPdfImport(upload="blob", paper="1")),
        (specs.IMPORT, ArchiveImport(upload="blob", reviewer="r")),
        (specs.IMPORT, OwnArchiveImport(upload="blob", reviewer="r", several=True)),
        (specs.OVERRIDE, Override(paper="1", decision="accept", note="Agreed", author="PC")),
        (specs.OVERRIDE, OverrideWithdrawal(paper="1")),
    ],
)
def test_a_request_comes_back_from_its_row_as_the_same_type(spec, request_):
    assert spec.parse(json.loads(json.dumps(spec.job(request_).request))) == request_


@pytest.fixture(scope="module")
def full_conference(tmp_path_factory):
    """The configuration and the scope of a store that has records and runs of every kind."""
    folder = tmp_path_factory.mktemp("store")
    with zipfile.ZipFile(min(DATA.iterdir()) / "sqlite.zip") as archive:
        archive.extractall(folder)
    config = Config.embedded(folder)
    settled = json.loads((folder / "contents.json").read_text())["settled"]
    with closing(Database(config.database_url)) as database:
        migrate(database)
        with database.read() as tx:
            scope = Scope(keys.find(tx, settled["key"]).organisation, settled["conference"])
        yield config, database, scope


@pytest.mark.parametrize(
    "job",
    [
        *(HARVEST, SCORES, MATCH, REFILL, DECIDE, OVERRIDE, EXPORT),
        specs.EVALUATION.job(EvaluationSettings(models=["lm"])),
        specs.ELICITATION.job(ElicitationSettings()),
        specs.AUDIT.job(Audit()),
    ],
    ids=lambda job: job.kind,
)
def test_a_job_reads_no_table_that_its_kind_does_not_declare(full_conference, job):
    config, database, scope = full_conference
    spec, statements = SPECS[job.kind], []
    with database.write() as tx:  # Or else what an earlier job has read would come from memory.
        versions.advance(tx, scope, *schema.metadata.tables, "archives")
        job_id = lifecycle.submit(tx, scope, job)
        lifecycle.cancel(tx, scope.conference, job_id)  # It is run here, and by no worker.

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    blobs = open_blobs(config.blob_url, scope.organisation)
    work = Work(job_id, scope, job.request, config, database, blobs, lambda *_: None)
    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        handlers_of(spec.service)[job.kind](work)
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
    tables = set(re.findall(r"(\w+)\.\w+", " ".join(statements))) & TABLES.keys()
    assert "papers" in tables
    assert {table for table in tables if TABLES[table] not in spec.reads} == set()


@pytest.mark.parametrize(
    ("first", "second", "after_a_failure"),
    [
        (IMPORT, EXPORT, "failed"),
        (MATCH, EXPORT, "failed"),
        (REFILL, EXPORT, "failed"),
        (DECIDE, EXPORT, "failed"),
        (SCORES, MATCH, "failed"),
        (MATCH, DECIDE, "failed"),
        (IMPORT, HARVEST, "failed"),
        (DRY_RUN, MATCH, "queued"),
        (DRY_RUN, EXPORT, "queued"),
        (OWN_UPLOAD, MATCH, "queued"),
        (HARVEST, SCORES, "queued"),
        (HARVEST, DECIDE, "queued"),
        (SWAP, EXPORT, "queued"),
        (SWAP, MATCH, "queued"),
        (MATCH, SWAP, "queued"),
        (OVERRIDE, EXPORT, "queued"),
        (OVERRIDE, DECIDE, "queued"),
    ],
    ids=lambda value: getattr(value, "kind", value),
)
def test_a_job_waits_for_what_it_reads_and_fails_only_with_what_it_needs(
    database, scope, row, first, second, after_a_failure
):
    with database.write() as tx:
        _, job = (lifecycle.submit(tx, scope, request) for request in (first, second))
    assert (row(job).state, row(job).step[:7]) == ("waiting", "Waiting")
    with database.write() as tx:
        claim = lifecycle.claim(tx, SPECS[first.kind].service, 60)
        lifecycle.fail(tx, claim, ProblemType.BAD_INPUT("no"))
    assert (row(job).state, row(job).step) == (after_a_failure, "")


@pytest.mark.parametrize("requests", [(HARVEST, IMPORT), (MATCH, IMPORT), (DECIDE, MATCH)])
def test_a_job_does_not_wait_for_what_it_does_not_read(database, scope, row, requests):
    with database.write() as tx:
        jobs = [lifecycle.submit(tx, scope, request) for request in requests]
    assert {row(job).state for job in jobs} == {"queued"}
