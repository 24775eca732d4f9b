"""Long embedding, one job at a time: what it says, and how it is interrupted or given up."""

from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from peerage.services.scoring.jobs import HANDLERS, time_left
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.records import writer
from peerage.shared.records.kinds import PAPERS, REVIEWERS
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import attempts, lifecycle, specs
from peerage.shared.runtime.jobs.requests import PreparationRequest
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.blobs import open_blobs
from peerage.shared.storage.schema import conferences, feature_packs, jobs

DOCUMENTS = 160


class Scoring:
    """A conference, and a worker with one slot that the test moves on by hand."""

    def __init__(self, database, folder):
        self.database, self.blobs = database, open_blobs(str(folder), "test")
        with database.write() as tx:
            organisation = keys.organisation_named(tx, "test")
            self.scope = Scope(organisation, writer.create_conference(tx, organisation, "c", {}))
            papers = [{"id": str(n), "title": f"Moss {n}"} for n in range(DOCUMENTS)]
            writer.save_records(tx, self.scope, PAPERS, papers)
            writer.save_records(tx, self.scope, REVIEWERS, [{"id": "reviewer"}])

    def submit(self, **settings):
        with self.database.write() as tx:
            return lifecycle.submit(tx, self.scope, specs.SCORES.job(ScoringSettings(**settings)))

    def prepare(self):
        with self.database.write() as tx:
            lifecycle.submit_in_background(
                tx, self.scope, specs.PREPARATION.job(PreparationRequest())
            )
        self.run_next()

    def run_next(self, took=0):
        """Runs a job. The store is told that it was claimed `took` seconds earlier than it was."""
        with self.database.write() as tx:
            claim = lifecycle.claim(tx, "scoring", 60)
            if took:
                claimed = tx.scalar(sa.select(jobs.c.claimed_at).filter_by(id=claim.id))
                earlier = claimed - timedelta(seconds=took)
                tx.execute(jobs.update().filter_by(id=claim.id).values(claimed_at=earlier))
        config = Config(database_url="", blob_url="", slots=1)
        work = Work(
            claim.id, self.scope, claim.job.request, config, self.database, self.blobs, print
        )
        outcome = HANDLERS[claim.job.kind](work)
        with self.database.write() as tx:
            attempts.save_outcome(tx, claim, outcome)

    def run_until_features_are_there(self, job):
        while self.row(job).state == "waiting":
            self.run_next()

    def row(self, job):
        with self.database.read() as tx:
            return tx.execute(jobs.select().filter_by(id=job)).one()

    def embedded(self):
        """Returns the key of every stored embedding."""
        query = feature_packs.select().where(feature_packs.c.extractor.startswith("embedding"))
        with self.database.read() as tx:
            return [key for pack in tx.execute(query).mappings() for key in pack["keys"]]


@pytest.fixture
def scoring(database, tmp_path):
    return Scoring(database, tmp_path)


@pytest.fixture
def seconds_for_a_document(monkeypatch):
    """Gives the planner a clock that moves on by so much whenever it is read."""

    def set_pace(seconds):
        clock = SimpleNamespace(perf_counter=count(step=seconds).__next__)
        monkeypatch.setattr(time_left, "time", clock)

    return set_pace


@pytest.mark.parametrize(
    ("seconds", "state", "advises"),
    [(45, "about 2 hours left", True), (0.75, "about 2 minutes left", False)],
)
def test_the_time_is_told_before_any_shard_runs(
    scoring, seconds_for_a_document, seconds, state, advises
):
    seconds_for_a_document(seconds)
    job = scoring.submit()
    scoring.run_next()
    first, _, advice = scoring.row(job).step.partition(". ")
    assert first == f"Embedding 160 documents: {state}"
    assert ("`scoring.model` to tfidf" in advice) == advises
    assert scoring.embedded() == []


def test_the_time_left_follows_the_shards_pace_also_in_a_match(scoring, seconds_for_a_document):
    seconds_for_a_document(45)
    with scoring.database.write() as tx:
        match = lifecycle.submit(tx, scoring.scope, specs.ASSIGNMENT.job(MatchingSettings()))
        claim = lifecycle.claim(tx, "matching", 60)
        lifecycle.wait(tx, claim, [specs.SCORES.job(ScoringSettings())], "Scoring", 0.6)
    scoring.run_next()
    scoring.run_next()  # It counts words.
    assert scoring.row(match).step.startswith("Embedding 160 documents: about 2 hours left. To ")
    scoring.run_next(took=3600)
    assert len(scoring.embedded()) == 20
    assert scoring.row(match).step.startswith("Embedding 160 documents: about 7 hours")
    while len(scoring.embedded()) < DOCUMENTS:
        scoring.run_next()
    assert scoring.row(match).step == "Scoring"


def test_a_job_that_joins_a_preparation_is_told_its_time(scoring, seconds_for_a_document):
    seconds_for_a_document(45)
    scoring.prepare()
    job = scoring.submit()
    scoring.run_next()
    assert "about 2 hours left" in scoring.row(job).step
    scoring.run_next()
    scoring.run_next(took=3600)
    assert "about 7 hours" in scoring.row(job).step


def test_an_interrupted_run_embeds_only_what_is_left(scoring):
    first = scoring.submit()
    for _ in range(4):
        scoring.run_next()
    kept = len(scoring.embedded())
    assert 0 < kept < DOCUMENTS
    with scoring.database.write() as tx:
        lifecycle.cancel(tx, scoring.scope.conference, first)
    second = scoring.submit()
    scoring.run_next()
    assert scoring.row(second).step.startswith(f"Embedding {DOCUMENTS - kept} documents")
    scoring.run_until_features_are_there(second)
    assert len(scoring.embedded()) == len(set(scoring.embedded())) == DOCUMENTS


@pytest.mark.parametrize("is_configured", [True, False])
@pytest.mark.parametrize(
    "settings", [{"quick": True, "encoder_documents": 9}, {"model": "tfidf"}], ids=str
)
def test_a_quicker_choice_does_not_wait_for_the_slow_preparation(scoring, settings, is_configured):
    scoring.prepare()
    if is_configured:
        with scoring.database.write() as tx:
            tx.execute(conferences.update().values(settings={"scoring": settings}))
    job = scoring.submit(**settings)
    scoring.run_next()
    scoring.run_until_features_are_there(job)
    assert scoring.row(job).state == "queued"
    assert len(scoring.embedded()) == settings.get("encoder_documents", 0)


def test_overlapping_work_counts_once_and_an_outage_not_at_all():
    start = datetime(2030, 1, 1, tzinfo=UTC)
    spans = [(5000, 5010), (0, 10), (2, 4), (5, 12)]
    moments = [tuple(start + timedelta(seconds=second) for second in span) for span in spans]
    assert time_left.busy_seconds(moments) == 22


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (5, "less than a minute"),
        (61, "about 1 minute"),
        (1330, "about 20 minutes"),
        (3590, "about 1 hour"),
        (5500, "about 1 hour 30 minutes"),
    ],
)
def test_times_are_rounded(seconds, words):
    assert (
        time_left.embedding_step(2, seconds, ScoringSettings())
        .split(": ")[1]
        .startswith(f"{words} left")
    )


def test_advice_names_quick_only_where_it_would_save_time():
    def advises_quick(documents, **settings):
        return "quick" in time_left.embedding_step(documents, 3600, ScoringSettings(**settings))

    assert advises_quick(5000)
    assert not advises_quick(2000)
    assert not advises_quick(5000, quick=True)
