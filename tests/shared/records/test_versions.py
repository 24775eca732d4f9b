"""What is kept in memory must follow every way in which records change."""

from datetime import UTC, datetime

import pytest

from peerage.client.paths import path
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.records import writer
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.kinds import BIDS, CONFLICTS, PAPERS
from peerage.shared.records.participants import participants_of

WITH_THE_AUTHOR = {"title": "Moss", "authors": ["Syn One"], "year": datetime.now(UTC).year}


@pytest.fixture
def conflicted(http, conference):
    def conflicted():
        rows = http.get(path(conference, "found-conflicts.csv")).text.splitlines()[1:]
        return [row.split(",")[1] for row in rows]

    return conflicted


@pytest.mark.everywhere
def test_conflicts_follow_each_change(client, conference, upload, conflicted):
    upload({"papers.csv": "id,author_names\n1,Syn One\n", "reviewers.csv": "id\nr\ns\n"})
    assert conflicted() == []
    client.save(conference, "conflicts", [{"paper": "1", "reviewer": "s"}])
    assert conflicted() == ["s"]
    client.delete(conference, "conflicts", "1", "s")
    assert conflicted() == []
    client.save(conference, "archives", [WITH_THE_AUTHOR | {"reviewer": "r"}])
    assert conflicted() == ["r"]
    client.configure(conference, {"conflicts": {"coauthor_years": 0}})
    assert conflicted() == []
    client.save(conference, "papers", [{"id": "1", "authors": ["s@synthetic.example"]}])
    client.save(conference, "reviewers", [{"id": "s", "email": "s@synthetic.example"}])
    assert conflicted() == ["s"]
    client.delete(conference, "papers", "1")
    assert conflicted() == []


@pytest.mark.everywhere
def test_they_follow_an_archive_that_another_conference_changes(client, conference, conflicted):
    other, member = client.create_conference("Other").id, {"id": "r", "email": "r@north.example"}
    client.save(conference, "papers", [{"id": "1", "author_names": ["Syn One"]}])
    for each in (conference, other):
        client.save(each, "reviewers", [member])
    assert (conflicted(), client.inventory(conference).counts["archives"]) == ([], 0)
    client.save(other, "archives", [WITH_THE_AUTHOR | {"reviewer": "r"}])
    assert (conflicted(), client.inventory(conference).counts["archives"]) == (["r"], 1)
    client.exclude(other, "r", key := next(client.records(other, "archives"))["key"])
    assert client.inventory(conference).counts["archives"] == 0
    client.delete(other, "archives", "r", key)
    assert conflicted() == []


def test_a_change_outdates_only_what_depends_on_it(database):
    with database.write() as tx:
        organisation = keys.organisation_named(tx, "test")
        ours, theirs = (
            Scope(organisation, writer.create_conference(tx, organisation, name, {}))
            for name in "ab"
        )
        pair = {"paper": "1", "reviewer": "r"}
        writer.save_records(tx, ours, BIDS, [pair | {"bid": "low"}])
        participants, conflicts = participants_of(tx, ours), conflicts_of(tx, ours)
        writer.save_records(tx, ours, BIDS, [pair | {"bid": "eager"}])
        writer.save_records(tx, theirs, PAPERS, [{"id": "2"}])
        assert conflicts_of(tx, ours) is conflicts
        writer.save_records(tx, ours, CONFLICTS, [pair])
        assert list(conflicts_of(tx, ours).certain) == [("1", "r")]
        assert participants_of(tx, ours) is participants
