"""Scoring with a student: what is embedded, and what is kept."""

import shutil
from contextlib import closing

import pytest

from peerage import embedded
from peerage.services.scoring.features.cache import VectorCache
from peerage.services.scoring.queries.explanation import explain
from peerage.shared.api.expertise import ExplanationQuery
from peerage.shared.domain.archives import text_key
from peerage.shared.records import erasure
from peerage.shared.records.kinds import ARCHIVES, PAPERS, REVIEWERS
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.rpc import QueryContext
from peerage.shared.storage.database import Database
from peerage.shared.storage.schema import feature_packs
from tests.services.scoring.jobs.conftest import Conference, title
from tests.support import folders


def texts_among(encoded):
    return [item for item in encoded if isinstance(item, str)]


@pytest.mark.parametrize(
    ("settings", "count", "student_embeds"),
    [
        ({}, 72, "nothing"),
        ({"encoder_documents": 30}, 30, "publications"),
        ({"encoder_documents": 12}, 24, "publications"),
        ({"encoder_documents": 12, "quick": True}, 12, "all"),
    ],
)
def test_the_encoder_reads_the_papers_and_a_sample_and_experts_are_found(
    small, encoded, settings, count, student_embeds
):
    run = small.score(model="embedding", **settings)
    assert (len(texts_among(encoded)), run.summary.student_embeds) == (count, student_embeds)
    scores = small.scores(run)
    for paper in range(24):
        ranked = sorted(range(12), key=lambda reviewer: -scores[f"p{paper}", f"r{reviewer}"])
        assert {reviewer % 3 for reviewer in ranked[:4]} == {paper % 3}


@pytest.mark.parametrize(("documents", "has_8_bits"), [(24, False), (23, True)])
def test_the_encoder_has_8_bit_weights_if_the_papers_alone_are_too_many(
    small, documents, has_8_bits
):
    run = small.score(encoder_documents=documents)
    assert run.summary.embeddings.endswith("8-bit") == has_8_bits


def test_scores_do_not_depend_on_which_embeddings_happen_to_be_stored(small):
    first = small.scores(small.score(encoder_documents=30))
    small.score(encoder_documents=2000)
    assert small.scores(small.score(encoder_documents=30)) == first


def test_a_late_paper_is_encoded_and_a_late_archive_is_not(small, encoded):
    small.score(encoder_documents=30)
    encoded.clear()
    small.save(PAPERS, {"id": "late", "title": title(0, 99)})
    small.add_reviewers(12)
    scores = small.scores(small.update())
    assert encoded == [f"{title(0, 99)} "]
    assert scores["late", "r12"] > 0.6 > max(scores["late", "r1"], scores["p1", "r12"])


def test_a_late_paper_scores_as_in_a_run_of_all_pairs(small):
    small.save(REVIEWERS, {"id": "botanist"})
    titles = ["Moss spores", "Lichen and moss on rocks", "Spores of ferns", "Lichen growth"]
    small.save(ARCHIVES, *({"reviewer": "botanist", "title": text} for text in titles))
    small.score(encoder_documents=12)
    small.save(PAPERS, {"id": "late", "title": "Moss and lichen spores"})
    run = small.update()
    assert run.summary.is_extension
    patched, whole = small.scores(run), small.scores(small.score())
    for reviewer in ("botanist", *(f"r{number}" for number in range(12))):
        # The whole run's scale differs a little, as the late paper has its best and worst pairs.
        assert patched["late", reviewer] == pytest.approx(whole["late", reviewer], abs=0.02)


def test_why_this_score_names_the_closest_publications_by_the_student(small):
    small.score(encoder_documents=30)
    small.add_reviewers(12)
    same = {"reviewer": "r12", "title": title(1, 500)}
    small.save(ARCHIVES, same)
    small.update()
    with small.database.read() as tx:
        context = QueryContext(small.scope, small.config, tx, small.blobs)
        closest, *others = explain(
            context, ExplanationQuery(paper="p1", reviewer="r12")
        ).publications
    assert closest.title == same["title"]
    # They share no word with the paper, so by tf-idf their similarity would be 0.
    assert all(0.01 < other.similarity < closest.similarity for other in others)


@pytest.mark.parametrize("erased", ["paper", "conference"])
def test_erasure_deletes_the_student(small, tmp_path, erased):
    small.score(encoder_documents=30)
    small.collect()
    with small.database.read() as tx:
        is_fitted = feature_packs.c.extractor.startswith("fitted")
        [pack] = tx.execute(feature_packs.select().where(is_fitted)).all()
    assert small.blobs.exists(pack.blob)
    if erased == "paper":
        small.delete(PAPERS, id="p3")
    else:
        Conference(small.database, tmp_path)  # It has the same documents, whose features stay.
        with small.database.write() as tx:
            erasure.erase_conference(tx, small.scope)
    small.collect()
    assert not small.blobs.exists(pack.blob)


def test_a_second_temporary_store_embeds_nothing(tmp_path, sqlite_template, encoded):
    scores = []
    for name in ("first", "second"):
        encoded.clear()
        path = shutil.copy(sqlite_template, tmp_path / f"{name}.db")
        with closing(Database(f"sqlite:///{path}")) as database:
            conference = Conference(database, tmp_path / name, feature_cache=str(tmp_path))
            scores.append(conference.scores(conference.score(encoder_documents=30)))
        assert bool(encoded) == (name == "first")
    assert scores[0] == scores[1]


def test_a_temporary_store_uses_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("PEERAGE_FEATURE_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with embedded.start() as client:
        conference = client.create_conference("Synthetic").id
        files = {"papers.csv": "id,title\n1,Moss", "archives/r.jsonl": '{"title": "Ferns"}'}
        folders.imported(client, conference, files, prepare=False)
        run = client.score(conference).wait()
    cache = VectorCache(tmp_path / "peerage" / "features", run.embeddings)
    assert len(cache.find([text_key("Moss", ""), text_key("Ferns", "")])) == 2


def test_a_lasting_store_has_no_cache_and_a_user_can_turn_it_off(tmp_path, monkeypatch):
    monkeypatch.setenv("PEERAGE_FEATURE_CACHE", str(tmp_path))
    assert Config.embedded(tmp_path).cache_folder is None
    monkeypatch.setenv("PEERAGE_FEATURE_CACHE", "none")
    assert Config.embedded(tmp_path, is_temporary=True).cache_folder is None
