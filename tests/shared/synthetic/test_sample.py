"""The sample conference is the same for a seed, and does not contradict itself."""

import pytest

from peerage.shared.synthetic import prose, sample


def test_a_seed_gives_one_conference():
    assert sample.draw(10, 1).tables() == sample.draw(10, 1).tables() != sample.draw(10, 2).tables()


@pytest.mark.parametrize("size", [5, 60, 200])
def test_titles_and_names_are_distinct_and_archives_are_dated(size):
    drawn = sample.draw(size)
    papers, members = drawn.papers(), drawn.reviewers()
    publications = [each for _, archive in drawn.archives() for each in archive]
    texts = [*papers, *publications]
    assert len({each["title"] for each in texts}) == len(texts)
    assert len({member["name"] for member in members}) == len(members)
    assert all(each["abstract"].endswith(prose.DISCLAIMER) for each in texts)
    assert all(each["year"] and each["authors"] for each in publications)


def test_an_author_on_the_committee_has_the_same_name_and_address_there():
    drawn = sample.draw()
    address_of = {member["name"]: member["email"] for member in drawn.reviewers()}
    authors = [
        author
        for paper in drawn.papers()
        for author in zip(paper["author_names"], paper["authors"], strict=True)
    ]
    on_committee = [(name, address) for name, address in authors if name in address_of]
    assert len(on_committee) == (drawn.author >= 0).sum() > 0
    assert all(address_of[name] == address for name, address in on_committee)
    assert all(address.endswith(".example") for _, address in authors)


def test_the_checks_find_the_planted_faults_and_nothing_else(client):
    conference = client.load_sample().wait().conference
    client.configure(conference, {"scoring": {"model": "lm"}})
    client.score(conference).wait()
    client.match(conference).wait()
    for late in (True, False):
        client.receive_sample_reviews(conference, late=late)
    client.check(conference).wait()
    assert sorted((finding.check, finding.paper) for finding in client.findings(conference)) == [
        ("copied", sample.WITH_COPIED_REVIEW),
        ("copied", sample.WITH_COPIED_REVIEW),
        ("duplicate", sample.RESUBMISSION),
        ("placeholder", sample.PLACEHOLDER),
        ("terse", sample.WITH_TERSE_REVIEW),
        ("wrong_paper", sample.WITH_WRONG_REVIEW),
    ]


def test_a_handful_of_its_panels_have_a_concern(client):
    conference = client.load_sample().wait().conference
    client.configure(conference, {"scoring": {"model": "lm"}})
    troubled = list(client.panels(client.match(conference).wait(), with_concerns=True))
    assert 2 <= len(troubled) <= 8
    assert not any(".example" in each.text for panel in troubled for each in panel.concerns)
