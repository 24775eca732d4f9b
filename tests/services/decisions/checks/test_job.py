"""The checks of reviews through their job, and the similar reviews of a decisions run."""

import pytest

from peerage.client import BadInputError
from tests.shared.domain.texts import invented
from tests.shared.domain.texts.invented import rewritten, text


def save(client, conference, reviews):
    papers = [{"id": p.id, "title": p.title, "abstract": p.abstract} for p in invented.papers(8)]
    client.save(conference, "papers", papers)
    rows = [review._asdict() | {"score": 1 + at % 5} for at, review in enumerate(reviews)]
    client.save(conference, "reviews", rows)


@pytest.mark.everywhere
def test_each_kind_of_fault_in_reviews_is_found(client, conference, upload):
    titles = ["Counting Moss on Old Stones", "Lichen and Its Many Uses"]
    archive = "".join(f'{{"title": "{title}"}}\n' for title in titles)
    committee = "\n".join(["id", *(review.reviewer for review in invented.reviews(8))])
    upload({"reviewers.csv": committee, "archives/r6a.jsonl": archive}, prepare=False)
    texts = {"r1a": text(5, 180, 8), "r2a": text(2, 180, 2), "r3a": "Fine.", "r4a": ""}
    texts["r6a"] = f"{text(6, 180, 1)} Cite {' and '.join(titles)}."
    save(client, conference, rewritten(invented.reviews(8), **texts))
    assert client.check(conference).wait().reviews == 23
    assert {(f.check, f.reviewer, f.other_paper) for f in client.findings(conference)} == {
        ("wrong_paper", "r1a", "5"),
        ("copied", "r2a", "2"),
        ("copied", "r2b", "2"),
        ("terse", "r3a", None),
        ("citations", "r6a", None),
    }


def test_reviews_that_cannot_be_scored_are_checked_all_the_same(client, conference):
    save(client, conference, rewritten(invented.reviews(8), r3a="Fine."))
    form = {"questions": {"merit": {"labels": {"low": 0, "high": 1}}}}
    client.configure(conference, {"decisions": {"form": form}})
    with pytest.raises(BadInputError):
        client.decide(conference).wait()
    client.check(conference).wait()
    assert [finding.check for finding in client.findings(conference)] == ["terse"]


def test_a_decisions_run_lists_similar_reviews_until_their_finding_is_dismissed(client, conference):
    def listed():
        groups = client.decide(conference).wait().similar_reviews
        return [[pair.reviewer for pair in group.reviews] for group in groups]

    save(
        client, conference, rewritten(invented.reviews(8), r2a=text(2, 180, 2), r7a=text(5, 180, 1))
    )
    assert listed() == [["r2a", "r2b"], ["r5a", "r7a"]]
    client.check(conference).wait()
    [finding] = client.findings(conference, check="copied", paper="7")
    client.settle(conference, "dismissed", finding.id)
    assert listed() == [["r2a", "r2b"]]
