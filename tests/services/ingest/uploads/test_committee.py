"""Committees as chairs have them: without ids or addresses, and in several lists."""

import pytest

from peerage.shared.errors import BadInputError
from peerage.shared.records.kinds import BIDS, PAPERS, REVIEWERS
from tests.support.notices import told

HEADER = "First Name,Last Name,Email,Affiliation\n"
ODA, IVO, BO = "Oda,Brisk,,One College\n", "Ivo,Brisk,,Two Lab\n", "Bo,Fern,,Three Lab\n"
ENTRY = "@article{a, title={Sedge roots}, author={Oda Brisk}, year={2025}}"


def test_members_without_addresses_are_known_by_name(store):
    [note] = store.upload({"reviewers.csv": HEADER + ODA + IVO + BO})
    assert store.read(REVIEWERS) == ["Bo Fern", "Ivo Brisk", "Oda Brisk"]
    assert note.startswith("3 members have no address, and will be known by name: Oda Brisk, Ivo")
    assert "a suspected conflict and not a certain one" in note


@pytest.mark.parametrize("sync", [False, True])
def test_a_corrected_list_finds_the_same_members(store, sync):
    store.upload({"reviewers.csv": HEADER + ODA + IVO + BO})
    corrected = "Bo,Fern,,Four Lab\nOda,Brisk,oda@one.example,One College\n" + IVO
    store.upload({"reviewers.csv": HEADER + corrected}, sync=sync)
    assert store.read(REVIEWERS, "institution") == {
        "Oda Brisk": "One College",
        "Ivo Brisk": "Two Lab",
        "Bo Fern": "Four Lab",
    }
    assert store.read(REVIEWERS, "email")["Oda Brisk"] == "oda@one.example"


def test_namesakes_stay_apart_in_one_list_and_in_a_later_one(store):
    store.upload({"reviewers.csv": f"{HEADER}{ODA}Wei,Wang,,North Lab\nWei,Wang,,South Lab\n"})
    for _ in range(2):
        store.upload({"reviewers.csv": f"{HEADER}Oda,Brisk,,Five Lab\n{BO}Wei,Wang,,South Lab\n"})
    assert store.read(REVIEWERS, "institution") == {
        "Oda Brisk": "One College",
        "Oda Brisk (Five Lab)": "Five Lab",
        "Bo Fern": "Three Lab",
        "Wei Wang (North Lab)": "North Lab",
        "Wei Wang (South Lab)": "South Lab",
    }


@pytest.mark.parametrize("order", [1, -1])
def test_a_shared_address_is_nobodys_id(store, order):
    rows = [
        "Oda,Brisk,office@one.example,\n",
        "Ivo,Petrak,office@one.example,\n",
        "Bo,Fern,bo@x.example,\n",
    ]
    for _ in range(2):
        store.upload({"reviewers.csv": HEADER + "".join(rows[::order])})
        assert store.read(REVIEWERS) == ["Ivo Petrak", "Oda Brisk", "bo@x.example"]


def test_other_files_name_a_member_by_address_or_by_a_name_that_is_theirs_alone(store):
    members = "id,name,email\nr1,Oda Brisk,oda@one.example\nr2,Wei Wang,\nr3,Wei Wang,\n"
    bids = 'paper,reviewer,bid\n1,ODA@one.example,yes\n2,"Brisk, Oda",no\n'
    store.upload({"reviewers.csv": members, "bids.csv": bids})
    assert store.read(BIDS) == ["1 r1", "2 r1"]
    with pytest.raises(BadInputError, match="'Wei Wang' is not the id of any reviewer"):
        store.upload({"bids.csv": "paper,reviewer,bid\n1,Wei Wang,yes\n"})


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Area chairs.csv", "area_chair"),
        ("acs.csv", "area_chair"),
        ("Meta-Reviewers 2027.csv", "area_chair"),
        ("SeniorAreaChairs.csv", "senior_area_chair"),
    ],
)
def test_a_list_for_one_role_joins_the_committee(store, name, role):
    store.upload({"reviewers.csv": HEADER + ODA + IVO, name: HEADER + IVO + BO})
    expected = {"Oda Brisk": "reviewer", "Ivo Brisk": role, "Bo Fern": role}
    assert store.read(REVIEWERS, "role") == expected
    store.upload({name: HEADER + IVO + BO}, sync=True)
    assert store.read(REVIEWERS, "role") == expected


def test_a_list_of_area_chairs_alone_leaves_room_for_reviewers(store):
    store.upload({"Area chairs.csv": HEADER + BO, "bids.csv": "paper,reviewer,bid\n1,r1,yes\n"})
    assert store.read(REVIEWERS, "role") == {"Bo Fern": "area_chair", "r1": "reviewer"}


def test_two_lists_that_number_different_people_alike_are_refused(store):
    with pytest.raises(BadInputError, match="'Bo Fern' contradicts 'Oda Brisk'"):
        store.upload({"reviewers.csv": "id,name\n1,Oda Brisk", "acs.csv": "id,name\n1,Bo Fern"})


@pytest.mark.parametrize("name", ["Oda Brisk.bib", "brisk_oda.bib", "OdaBrisk.bib", "lists/r1.bib"])
def test_a_loose_file_that_is_named_after_a_member_is_their_archive(upload, listing, name):
    members = {"reviewers.csv": "id,name\nr1,Oda Brisk\nr2,Bo Fern"}
    run = upload(members | {name: ENTRY, "refs.bib": ENTRY})
    assert told(run)["archives_told_by_name"] == [f"{name} for Oda Brisk (r1)"]
    assert run.unrecognised == ["refs.bib"]
    upload({"Bo Fern.csv": "Authors,Title,Year\nBo Fern,Fern spores,2024\n"})
    assert listing("archives", "reviewer", "title") == [
        ("r1", "Sedge roots"),
        ("r2", "Fern spores"),
    ]


def test_papers_without_ids_get_lasting_ones_unless_a_column_may_be_theirs(store):
    for titles in ("On sedge\nOn moss", "On Moss.\nOn sedge"):
        store.upload({"papers.csv": f"Title\n{titles}"})
        assert [name[:-7] for name in store.read(PAPERS)] == ["on-moss", "on-sedge"]
    for title in ("\u00dcber Moos", "U\u0308ber Moos"):
        store.upload({"papers.csv": f"Title\n{title}"})
        assert len(store.read(PAPERS)) == 3
    with pytest.raises(BadInputError, match="--column Ref=id"):
        store.upload({"papers.csv": "Ref,Title\n17,On sedge\n18,On moss"})
