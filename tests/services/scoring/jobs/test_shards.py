import pytest

from peerage.services.scoring.jobs import HANDLERS, shards
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.records import writer
from peerage.shared.records.kinds import PAPERS
from peerage.shared.results import runs
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import attempts, lifecycle, specs
from peerage.shared.runtime.jobs.requests import FeaturesRequest, PreparationRequest
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import open_blobs


def test_a_shard_leaves_out_what_another_job_has_done_since_it_was_planned(database, tmp_path):
    config, blobs = Config(database_url="", blob_url=""), open_blobs(str(tmp_path), "test")
    with database.write() as tx:
        organisation = keys.organisation_named(tx, "test")
        for titles in (["Moss", "Ferns"], ["Ferns", "Lichen"]):
            made = writer.create_conference(tx, organisation, "c", {"scoring": {"model": "lm"}})
            scope = Scope(organisation, made)
            writer.save_records(
                tx, scope, PAPERS, [{"id": title, "title": title} for title in titles]
            )
            lifecycle.submit_in_background(tx, scope, specs.PREPARATION.job(PreparationRequest()))

    def run_next():
        with database.write() as tx:
            claim = lifecycle.claim(tx, "scoring", 60)
        work = Work(claim.id, claim.scope, claim.job.request, config, database, blobs, print)
        outcome = HANDLERS[claim.job.kind](work)
        with database.write() as tx:
            attempts.save_outcome(tx, claim, outcome)
        return claim.job.kind

    assert [run_next() for _ in range(3)] == [Kind.PREPARATION, Kind.PREPARATION, Kind.FEATURES]
    assert Kind.FEATURES in [run_next() for _ in range(3)]
    with database.read() as tx:
        packs = tx.execute(schema.feature_packs.select()).mappings().all()
    assert sorted(len(pack["keys"]) for pack in packs) == [1, 2]


def test_a_document_that_arrives_during_a_preparation_is_not_planned_twice(small):
    def claim_all():
        with small.database.write() as tx:
            return list(iter(lambda: lifecycle.claim(tx, "scoring", 60), None))

    with small.database.write() as tx:
        writer.change_conference(tx, small.scope, None, {"scoring": {"model": "lm"}})
    running = claim_all()
    assert [claim.job.kind for claim in running] == [Kind.PREPARATION]
    small.save(PAPERS, {"id": "late", "title": "Moss"})
    while running := running + claim_all():  # As many slots as jobs, which all run at once.
        outcomes = [(claim, small.handle(claim)) for claim in running]
        with small.database.write() as tx:
            for claim, outcome in outcomes:
                attempts.save_outcome(tx, claim, outcome)
        running = []
    with small.database.read() as tx:
        packs = tx.execute(schema.feature_packs.select()).mappings().all()
    counted = [key for pack in packs for key in pack["keys"]]
    assert len(counted) == len(set(counted)) == 24 + 48 + 1


@pytest.mark.parametrize(("count", "workers"), [(300, 2), (835, 2), (835, 4), (20_000, 16)])
def test_workers_that_take_embedding_shards_in_turn_end_together(count, workers):
    documents = [str(number) for number in range(count)]
    divided = list(shards.divide("embedding", documents, count))
    assert [document for shard in divided for document in shard] == documents
    assert len(divided) < count / 128 + 30
    loads = [0] * workers
    for shard in divided:
        loads[loads.index(min(loads))] += len(shard)
    assert count / max(loads) > 0.9 * workers


def test_a_shard_that_the_release_queued_gives_way_to_a_new_plan(small):
    texts = small.blobs.put(b'[["key", "Moss", "", null]]')
    quick = ScoringSettings(quick=True)
    old = FeaturesRequest(extractor="embedding-8-bit-128", encoder=quick, documents=texts, count=1)
    with small.database.write() as tx:
        job = lifecycle.submit(tx, small.scope, specs.SCORES.job(ScoringSettings(model="lm")))
        while (claim := lifecycle.claim(tx, "scoring", 60)).id != job:
            lifecycle.succeed(tx, claim)
        lifecycle.wait(tx, claim, [specs.FEATURES.job(old)], "Embedding", 0.8)
    small.collect()
    with small.database.read() as tx:
        assert runs.SCORES.find(tx, small.scope.conference, job).summary.papers == 24
