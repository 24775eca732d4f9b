"""Filling archives from a synthetic file in the format of DBLP's dump."""

import gzip

import pytest

from peerage import embedded
from peerage.client import PeerageError
from peerage.services.ingest.readers import dblp_dump
from tests.support import dblp
from tests.support.folders import imported
from tests.support.notices import told

COMMITTEE = """id,name,institution,links
linked,Somebody Else,,https://dblp.org/pid/2/2.html
only,Jurgen Moller,,
common,Mei Lin,South Lab,
moved,Tam Oakes,Heath College,
absent,Ida Fern,,
"""


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """Gives a client whose server has the dump, and a conference."""
    (tmp_path / "dblp.xml.gz").write_bytes(gzip.compress(dblp.DUMP))
    monkeypatch.setenv("PEERAGE_DBLP_DUMP", str(tmp_path / "dblp.xml.gz"))
    with embedded.start(tmp_path / "store", in_threads=["ingest"]) as client:
        conference = client.create_conference("Synthetic").id
        imported(client, conference, {"reviewers.csv": COMMITTEE}, prepare=False)
        yield client, conference


def archives(client, conference):
    return sorted((row["reviewer"], row["title"]) for row in client.records(conference, "archives"))


def test_a_committee_is_filled_and_its_namesakes_are_left_to_confirm(offline, tmp_path):
    client, conference = offline
    run = client.harvest(conference).wait()
    sure = [("linked", "Fern spores"), ("only", "On moss graphs"), ("only", "Sedge roots")]
    assert archives(client, conference) == sure
    assert [each.split(" (")[0] for each in told(run)["namesakes_in_dblp"]] == [
        "Mei Lin",
        "Tam Oakes",
    ]
    assert told(run)["not_in_dblp"] == ["Ida Fern (absent)"]

    north, south = client.dblp_namesakes(conference, "common")
    assert (south.name, south.latest_titles) == ("Mei Lin 0002", ["Fern spores"])
    (tmp_path / "dblp.xml.gz").rename(tmp_path / "away")  # Confirming does not read it.
    client.harvest(conference, [("common", north.url)]).wait()
    (tmp_path / "away").rename(tmp_path / "dblp.xml.gz")
    again = client.harvest(conference).wait()
    assert archives(client, conference) == [("common", "On moss graphs"), *sure]
    assert [each.is_confirmed for each in client.dblp_namesakes(conference, "common")] == [
        True,
        False,
    ]
    assert len(told(again)["namesakes_in_dblp"]) == 1
    client.harvest(conference, [("common", south.url)]).wait()
    assert archives(client, conference) == [("common", "Fern spores"), *sure]


@pytest.mark.parametrize(
    ("pid", "words"), [("l/MeiLin", "mixes several"), ("9/9", "no such person")]
)
def test_a_link_to_no_one_person_gives_nothing(offline, pid, words):
    client, conference = offline
    [visit] = client.harvest(conference, [("common", f"dblp.org/pid/{pid}")]).wait().visits
    assert (words in visit.notes[0], archives(client, conference)) == (True, [])


@pytest.mark.parametrize(
    "content",
    [gzip.compress(dblp.DUMP)[:-40], gzip.compress(b"<html/>"), b""],
    ids=["cut short", "no dump", "empty"],  # Gzip's bytes hold the time, so workers would differ.
)
def test_a_damaged_dump_fails_the_harvest_by_name_and_saves_nothing(offline, tmp_path, content):
    client, conference = offline
    (tmp_path / "dblp.xml.gz").write_bytes(content)
    with pytest.raises(PeerageError, match="PEERAGE_DBLP_DUMP"):
        client.harvest(conference).wait()
    assert archives(client, conference) == []


def test_records_are_whole_wherever_a_chunk_ends(tmp_path, monkeypatch):
    (dump := tmp_path / "dblp.xml").write_bytes(dblp.DUMP)
    monkeypatch.setattr(dblp_dump, "_CHUNK", 7)
    found = dblp_dump.publications(dump, {"Mei Lin 0001"}, lambda _: None)
    authors = ["Mei Lin", "Jürgen Möller"]
    assert list(found) == [
        ("Mei Lin 0001", {"title": "On moss graphs", "year": "2024", "authors": authors})
    ]
