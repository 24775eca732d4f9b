"""Decisions do not depend on the order of rows, or on ids."""

import random

import pytest

SETTINGS = {"draws": 100, "tiers": {"oral": 0.3}, "track_rates": {"B": 0.5}}


@pytest.fixture
def stack(embedded):
    return embedded


def drawn(rng):
    """Returns papers, reviews and meta-reviews on so coarse a scale that many papers tie."""
    count, reviewers = rng.randint(8, 40), rng.choice([3, 8, 60])
    papers = [{"id": n, "track": "AB"[n % 2]} for n in range(count)]
    reviews = [
        {"paper": paper, "reviewer": reviewer, "score": min(paper % 3 + rng.randint(1, 2), 3)}
        for paper in range(count)
        for reviewer in rng.sample(range(reviewers), rng.choice([0, 1, 2, 2, 2, 3]))
    ]
    labels = rng.choice([[], ["accept", "accept", "reject"]])
    metas = [
        {"paper": paper, "reviewer": 60 + paper % 2, "recommendation": rng.choice(labels)}
        for paper in range(count if labels else 0)
    ]
    return {"papers": papers, "reviews": reviews, "meta-reviews": metas}


def decided(client, records, rng):
    """Decides under new ids and in a new order. Returns the rows by the papers' first numbers."""
    ids = [str(number) for number in rng.sample(range(1, 1000), 62)]
    conference = client.create_conference("Synthetic").id
    for kind, rows in records.items():
        renamed = [
            row | {key: ids[row[key]] for key in ("id", "paper", "reviewer") if key in row}
            for row in rng.sample(rows, len(rows))
        ]
        if renamed:
            client.save(conference, kind, renamed)
    run = client.decide(conference, **SETTINGS).wait()
    return {ids.index(row.paper): row for row in client.decisions(run)}


@pytest.mark.parametrize("seed", range(12))
def test_decisions_do_not_depend_on_the_order_of_rows_or_on_ids(client, seed):
    rng = random.Random(seed)
    records = drawn(rng)
    first, second = (decided(client, records, rng) for _ in range(2))
    for paper, row in first.items():
        other = second[paper]
        assert (row.decision, row.tier, row.reasons) == (other.decision, other.tier, other.reasons)
        assert row.accept_probability == pytest.approx(other.accept_probability)
