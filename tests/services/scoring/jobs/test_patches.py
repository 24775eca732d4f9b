"""Late papers and reviewers patch the stored scores."""

import numpy as np
import pytest

from peerage.services.scoring.jobs import patches
from peerage.shared.records import corpus, erasure
from peerage.shared.records.kinds import ARCHIVES, CONFLICTS, EXPERTISE, PAPERS, REVIEWERS
from peerage.shared.results import runs, scores
from peerage.shared.storage import schema
from tests.services.scoring.jobs.conftest import title


def best_scores(conference, run):
    return np.frombuffer(conference.blobs.get(run.blobs[runs.BEST_SCORES]), np.float32)


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "lm"},
        {"model": "tfidf"},
        {"model": "auto"},
        {"encoder_documents": 30},
        {"encoder_documents": 12},
        {"encoder_documents": 12, "quick": True},
    ],
    ids=str,
)
def test_a_late_twin_scores_as_its_original_and_no_other_score_moves(small, settings):
    before = small.scores(small.score(**settings))
    small.save(PAPERS, {"id": "late", "title": title(1, 4)}, {"id": "blank"})
    small.save(REVIEWERS, {"id": "twin"}, {"id": "empty"})
    small.save(ARCHIVES, *({"reviewer": "twin", "title": title(1, 104 + k)} for k in range(4)))
    run = small.update()
    after = small.scores(run)
    assert run.summary.is_extension
    assert {pair: after[pair] for pair in before} == before
    for (paper, reviewer), score in after.items():
        original = before.get((paper.replace("late", "p4"), reviewer.replace("twin", "r1")), np.nan)
        assert score == pytest.approx(original, abs=0.005, nan_ok=True)  # The blank moves idf.
    assert run.summary.coverage.papers_without_text == ["blank"]
    assert run.summary.coverage.reviewers_without_archive == ["empty"]
    with small.database.read() as tx:
        assert scores.due(tx, small.scope, small.blobs, exactly=False) is None


def test_only_the_late_documents_are_read(small, monkeypatch):
    small.score(model="lm")
    read, full_text = [], corpus.full_text
    monkeypatch.setattr(corpus, "full_text", lambda *a: read.append(a[-1].title) or full_text(*a))
    small.save(PAPERS, {"id": "late", "title": "Moss on a camera"})
    assert small.update().summary.is_extension
    assert read == ["Moss on a camera"]


def test_nothing_is_prepared_for_a_late_paper_if_only_its_words_are_needed(small, monkeypatch):
    small.score(model="lm")
    loads, load = [], corpus.load
    monkeypatch.setattr(corpus, "load", lambda *given: loads.append(given) or load(*given))
    small.save(PAPERS, {"id": "late", "title": "Moss on a camera"})
    assert small.update().summary.is_extension
    assert len(loads) == 1


def test_a_word_that_only_a_late_paper_and_a_later_archive_share_counts(small):
    small.score(model="lm")
    small.save(PAPERS, {"id": "late", "title": "Moss and lichen"})
    small.update()
    small.save(REVIEWERS, {"id": "botanist"})
    small.save(ARCHIVES, {"reviewer": "botanist", "title": "Moss"})
    row = {r: score for (p, r), score in small.scores(small.update()).items() if p == "late"}
    assert row.pop("botanist") > max(row.values()) + 0.5


def test_late_reviewers_rank_by_their_archives_whenever_each_came(small):
    earlier = small.scores(small.score(model="embedding"))
    # Each archive is closer to p0 than any earlier archive is to any paper.
    for reviewer, ending in (("closer", "image"), ("closest", ""), ("close", "in real time")):
        small.save(REVIEWERS, {"id": reviewer})
        small.save(ARCHIVES, {"reviewer": reviewer, "title": f"{title(0, 0)} {ending}"})
        run = small.update()
    assert run.summary.is_extension
    close, closer, closest = (small.scores(run)["p0", r] for r in ("close", "closer", "closest"))
    assert max(earlier.values()) < close < closer < closest < 1


def test_patches_stay_few_and_outlast_collection_and_backups(small, monkeypatch):
    monkeypatch.setattr(patches, "MOST_PATCHES", 2)
    small.score(model="lm")
    depths = []
    for number in range(5):
        small.save(PAPERS, {"id": f"late{number}", "title": title(0, 50 + number)})
        run = small.update()
        depths.append(sum(name.startswith(runs.MATRIX_BASE) for name in run.blobs))
    assert depths == [1, 2, 1, 2, 1]
    small.save(PAPERS, {"id": "last", "title": title(0, 60)})
    before = small.scores(run := small.update())
    with small.database.write() as tx:  # So that only the last run refers to the matrices.
        tx.execute(schema.runs.delete().where(schema.runs.c.id != run.id))
        assert erasure.blobs_in_use(tx, small.scope.organisation) >= set(run.blobs.values())
    small.collect()
    assert small.scores(run) == before
    assert not np.isnan(list(before.values())).any()


def test_ratings_are_placed_rescaled_and_withdrawn(small):
    before = small.scores(small.score(model="lm"))
    small.save(EXPERTISE, {"paper": "p0", "reviewer": "r1", "expertise": 1})
    assert small.scores(small.update())["p0", "r1"] == 0
    small.save(EXPERTISE, {"paper": "p1", "reviewer": "r1", "expertise": -1})  # Now 1 is the top.
    rated = small.scores(small.update())
    assert (rated["p0", "r1"], rated["p1", "r1"]) == (1, 0)
    small.delete(EXPERTISE, paper="p0", reviewer="r1")
    small.delete(EXPERTISE, paper="p1", reviewer="r1")
    run = small.update()
    assert run.summary.is_extension
    assert small.scores(run) == pytest.approx(before, abs=1e-6)


def test_best_scores_follow_who_has_come_and_gone(small):
    small.save(CONFLICTS, {"paper": "p0", "reviewer": "r3"})
    small.score(model="lm")
    small.save(PAPERS, {"id": "p0", "title": title(0, 112)})  # one of r3's own publications
    small.delete(REVIEWERS, id="r1")
    small.add_reviewers(14)
    run = small.update()
    best = {}
    for pair, score in small.scores(run).items():
        if pair != ("p0", "r3"):
            best[pair[0]] = max(score, best.get(pair[0], 0))
    assert run.summary.is_extension
    assert best_scores(small, run).tolist() == list(best.values())


@pytest.mark.parametrize("cause", ["many papers", "erasure"])
def test_all_pairs_are_scored_again_where_a_patch_cannot_serve(small, cause):
    small.score(model="lm")
    if cause == "erasure":
        small.delete(PAPERS, id="p3")
        small.collect()
    count = 1 if cause == "erasure" else 9
    small.save(PAPERS, *({"id": f"late{n}", "title": title(0, 50 + n)} for n in range(count)))
    run = small.update()
    assert not run.summary.is_extension
    assert small.scores(run) == small.scores(small.score())
