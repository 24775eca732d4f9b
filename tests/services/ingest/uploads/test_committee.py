"""Committees as chairs have them: without ids or addresses, and in several lists."""

import pytest

from peerage.shared.errors import BadInputError
from peerage.shared.files.spreadsheets import workbook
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


def test_a_column_of_reviewers_may_have_ids_addresses_or_names(store):
    store.upload(
        {"reviewers.csv": "id,name,email\nr1,Oda Brisk,\nr2,Bo Fern,bo@x.example\nr3,Ivo Ash,"}
    )
    store.upload({"reviewers.csv": "Reviewer,Quota\nr1,1\nbo@x.example,2\nIvo Ash,3\n"})
    assert store.read(REVIEWERS, "max_load") == {"r1": 1, "r2": 2, "r3": 3}
    assert list(store.read(REVIEWERS, "name").values()) == ["Oda Brisk", "Bo Fern", "Ivo Ash"]


def test_other_files_name_a_member_by_address_or_by_a_name_that_is_theirs_alone(store):
    members = "id,name,email\nr1,Oda Brisk,oda@one.example\nr2,Wei Wang,\nr3,Wei Wang,\n"
    bids = 'paper,reviewer,bid\n1,ODA@one.example,yes\n2,"Brisk, Oda",no\n'
    store.upload({"reviewers.csv": members, "bids.csv": bids})
    assert store.read(BIDS) == ["1 r1", "2 r1"]
    with pytest.raises(BadInputError, match="'Wei Wang' may be several: write one of 'r2', 'r3'"):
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


def test_a_name_that_is_one_namesakes_id_means_none_of_them(store):
    store.upload({"reviewers.csv": f"{HEADER}Wei,Wang,,North Lab\n"})
    namesake = {"reviewers.csv": f"{HEADER}Wei,Wang,wei@south.example,South Lab\n"}
    for files in ({"bids.csv": "paper,name,bid\n1,Wei Wang,yes\n"}, {"Wei Wang.bib": ENTRY}):
        with pytest.raises(BadInputError, match=r"write one of 'Wei Wang \(North Lab\)', 'wei@"):
            store.upload(namesake | files)
    store.upload(namesake | {"bids.csv": "paper,name,bid\n1,Wei Wang (North Lab),yes\n"})
    assert store.read(BIDS) == ["1 Wei Wang"]
    with pytest.raises(BadInputError, match="is not the id of any reviewer"):
        store.upload({"bids.csv": "paper,name,bid\n1,Wei Wang (West Lab),yes\n"})


def test_a_name_that_is_spelled_anew_keeps_its_member(store):
    store.upload({"reviewers.csv": f"{HEADER}{ODA}{IVO}Cy,Dunn,,Four Lab\n"})
    store.upload({"reviewers.csv": f"{HEADER}{ODA}{IVO}Cy,Dunne,,Four Lab\n"}, sync=True)
    assert store.read(REVIEWERS, "name")["Cy Dunn"] == "Cy Dunne"
    assert len(store.read(REVIEWERS)) == 3


def test_a_sync_of_the_reviewers_alone_keeps_the_area_chairs(store):
    store.upload({"reviewers.csv": HEADER + ODA + IVO, "Area chairs.csv": HEADER + BO})
    store.upload({"reviewers.csv": HEADER + ODA}, sync=True)
    assert store.read(REVIEWERS, "role") == {"Oda Brisk": "reviewer", "Bo Fern": "area_chair"}


def test_sheets_and_files_of_people_who_do_not_review_are_named_and_left_out(store):
    names = ["Reviewers", "Area Chairs", "Declined", "Reviewers 2025", "Program Chairs"]
    sheets = {name: [["Name"], [f"Syn {'abcde'[at] * 3}"]] for at, name in enumerate(names)}
    files = {"committee.xlsx": workbook(sheets), "Reviewers declined.csv": HEADER + ODA}
    said = " ".join(store.upload(files))
    assert store.read(REVIEWERS, "role") == {"Syn aaa": "reviewer", "Syn bbb": "area_chair"}
    assert all(name in said for name in (*names[2:], "Reviewers declined.csv"))


@pytest.mark.parametrize("heading", ["Status", "Will you serve on the committee?"])
def test_who_has_not_agreed_to_serve_gets_no_papers(store, heading):
    header = f"Timestamp,Your first name,Your last name,What is your affiliation?,{heading}\n"
    store.upload({"reviewers.csv": f"{header}1,Oda,Brisk,,Yes\n2,Bo,Fern,,No\n3,Cy,Dunn,,declined"})
    assert store.read(REVIEWERS, "dropped_out") == {
        "Oda Brisk": False,
        "Bo Fern": True,
        "Cy Dunn": True,
    }


def test_the_sections_of_a_list_give_roles_and_are_no_people(store):
    rows = (
        "Program Chairs,\nAl Reed,X\nArea Chairs,\nOda Brisk,Y\nReviewers,\nBo Fern,Z\nTotal: 3,\n"
    )
    store.upload({"reviewers.csv": f"Name,Affiliation\n{rows}"})
    assert store.read(REVIEWERS, "role") == {"Oda Brisk": "area_chair", "Bo Fern": "reviewer"}
