"""Whatever follows from an address can be put right."""

import random

import pytest
import sqlalchemy as sa

from peerage.shared.api.records import Paper
from peerage.shared.domain.identity import UNRECORDED, Listing
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, Place, ValidationReport
from peerage.shared.identity import keys
from peerage.shared.notices import PeopleNotice
from peerage.shared.records import person_moves, queries, writer
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.conflicts import conflicts_of, gaps_of
from peerage.shared.records.kinds import ARCHIVES, CONFLICTS, PAPERS, REVIEWERS, Entry
from peerage.shared.storage import schema

UNA, VIC, NEW = "una@a.example", "vic@b.example", "new@c.example"


class Conference:
    def __init__(self, tx):
        organisation = keys.organisation_named(tx, "Synthetic")
        self.tx = tx
        self.scope = Scope(organisation, writer.create_conference(tx, organisation, "Moss", {}))

    def save(self, kind, *records):
        return writer.save_records(self.tx, self.scope, kind, records).warnings

    def seat(self, **addresses):
        return self.save(REVIEWERS, *({"id": id, "email": at} for id, at in addresses.items()))

    def bring(self, **titles):
        self.save(ARCHIVES, *({"reviewer": id, "title": title} for id, title in titles.items()))

    def upload_own(self, reviewer, **publication):
        batch = RecordBatch(self.tx, self.scope, ValidationReport(), is_own_archive=True)
        batch.add(ARCHIVES, [Entry(Place(), {"reviewer": reviewer, **publication})])
        writer.save(self.tx, batch)

    def listing(self, reviewer):
        row = self.tx.execute(queries.committee(self.scope).filter_by(id=reviewer)).one()
        return Listing.of(row._asdict())

    @property
    def archives(self):
        titles = {row.id: set() for row in self.tx.execute(queries.committee(self.scope))}
        for row in self.tx.execute(queries.publications(self.scope)):
            titles[row.reviewer].add(row.title)
        return titles


@pytest.fixture
def tx(database):
    with database.write() as tx:
        yield tx


@pytest.fixture
def first(tx):
    return Conference(tx)


def archives_at(tx, **addresses):
    """What a later conference finds."""
    later = Conference(tx)
    later.seat(**addresses)
    return later.archives


def test_a_shared_address_is_corrected_and_each_has_their_own_archive(tx, first):
    [warning] = first.seat(una=UNA, vic=UNA)
    assert f"taken for one person: una and vic at {UNA}" in warning
    first.bring(una="Ferns", vic="Moss")
    assert first.archives["vic"] == {"Ferns", "Moss"}
    [warning] = first.seat(vic=VIC)
    assert "vic, with 1 publication" in warning
    assert (
        first.archives == archives_at(tx, una=UNA, vic=VIC) == {"una": {"Ferns"}, "vic": {"Moss"}}
    )


def test_two_names_at_one_address_are_two_people_in_later_conferences_too(tx, first):
    una = {"id": "una", "name": "Una Vale", "email": UNA}
    vic = {"id": "vic", "name": "Vic Ash", "email": UNA}
    [warning] = first.save(REVIEWERS, una, vic)
    assert "taken for different people: " in warning
    assert UNA in warning
    first.bring(una="Ferns", vic="Moss")
    assert first.save(REVIEWERS, una, vic) == []
    for committee in ([vic, una], [vic]):
        later = Conference(tx)
        later.save(REVIEWERS, *committee)
        assert later.archives.items() <= {"una": {"Ferns"}, "vic": {"Moss"}}.items()


def test_an_address_stays_with_the_name_that_had_it(tx, first):
    una = {"id": "una", "name": "Una Vale", "email": UNA}
    first.save(REVIEWERS, una)
    first.bring(una="Ferns")
    later = Conference(tx)
    later.save(REVIEWERS, {"id": "vic", "name": "Vic Ash", "email": UNA}, una)
    assert later.archives == {"una": {"Ferns"}, "vic": set()}


@pytest.mark.parametrize("has_left", [False, True])
def test_an_address_under_another_name_is_another_person_until_a_merge(tx, first, has_left):
    def size(conference):
        return tx.execute(queries.reviewers(conference.scope)).one().publications

    first.save(REVIEWERS, {"id": "una", "name": "Una Vale", "email": UNA})
    first.save(ARCHIVES, {"reviewer": "una", "title": "Unpublished moss draft"})
    second, third = Conference(tx), Conference(tx)
    assert second.save(REVIEWERS, {"id": "u", "name": "Vale, U.", "email": UNA}) == []
    una = tx.execute(queries.committee(second.scope)).one().person_id
    for conference, name in ((first, "una"), (second, "u")) if has_left else ():
        writer.delete(tx, conference.scope, REVIEWERS, {"id": name})
    [warning] = third.save(REVIEWERS, {"id": "vic", "name": "Vic Ash", "email": UNA})
    assert "knows under a different name" in warning
    assert size(third) == 0

    vic = tx.execute(queries.committee(third.scope)).one().person_id
    person_moves.merge(tx, third.scope, vic, una)
    fourth = Conference(tx)
    assert fourth.save(REVIEWERS, {"id": "v", "name": "Vic Ash", "email": UNA}) == []
    assert (size(third), size(fourth)) == (1, 1)


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("email", [UNA, UNA.replace("@", "+pc@")]),
        ("institution", ["Oslo University", "University of Oslo"]),
        ("institution", ["MIT", "Massachusetts Institute of Technology"]),
    ],
)
def test_a_likely_duplicate_is_suspected_of_the_others_conflicts(tx, first, field, values):
    first.save(
        REVIEWERS,
        *(
            {"id": id, "name": "Una Vale", field: value}
            for id, value in zip("ab", values, strict=True)
        ),
    )
    first.save(CONFLICTS, {"paper": "1", "reviewer": "a"})
    assert list(conflicts_of(tx, first.scope).suspected) == [("1", "b")]


@pytest.mark.parametrize("at_once", [True, False])
def test_swapped_addresses_are_corrected(tx, first, at_once):
    first.save(
        REVIEWERS, {"id": "una", "email": VIC, "aliases": [NEW]}, {"id": "vic", "email": UNA}
    )
    first.bring(una="Ferns", vic="Moss")
    for correction in [{"una": UNA, "vic": VIC}] if at_once else [{"una": UNA}, {"vic": VIC}]:
        first.seat(**correction)
    assert (
        first.archives == archives_at(tx, una=UNA, vic=VIC) == {"una": {"Ferns"}, "vic": {"Moss"}}
    )
    assert archives_at(tx, alias=NEW) == {"alias": {"Ferns"}}


@pytest.mark.parametrize("order", [["una", "vic"], ["vic", "una"]])
def test_an_owners_upload_is_theirs_once_swapped_addresses_are_corrected_in_turn(first, order):
    una = {"id": "una", "name": "Una Vale", "email": VIC}
    first.save(REVIEWERS, una, {"id": "vic", "name": "Vic Ash", "email": UNA})
    first.bring(una="Ferns", vic="Moss")
    first.upload_own("vic", title="Lichen")  # Una, signed in with her own address
    for reviewer in order:
        first.seat(**{reviewer: {"una": UNA, "vic": VIC}[reviewer]})
    assert first.archives == {"una": {"Ferns", "Lichen"}, "vic": {"Moss"}}


def test_a_correction_names_the_conferences_that_still_have_the_slip(tx, first):
    first.seat(una=VIC)
    first.bring(una="Ferns")
    Conference(tx).seat(una=VIC)
    assert "una in 'Moss'" in first.seat(una=UNA)[-1]


def test_publications_with_no_year_are_said_to_be_unchecked(tx, first):
    first.seat(r=UNA)
    first.upload_own("r", title="Ferns", authors=["Ria Vale"])
    assert gaps_of(tx, first.scope)[-1] == PeopleNotice.PUBLICATIONS_UNDATED(count=1)


@pytest.mark.parametrize("cell", ["Una Vale ({}), Vic Ash ({})", "Una Vale <{}>; Vic Ash ({}.)"])
def test_authors_are_read_with_their_addresses_in_any_brackets(cell):
    paper = Paper(id="1", authors=cell.format(UNA, VIC))
    assert (paper.authors, paper.author_names) == ([UNA, VIC], ["Una Vale", "Vic Ash"])


def test_what_the_old_owner_uploaded_stays_theirs(tx, first):
    first.seat(r=UNA)
    first.bring(r="Ferns")
    first.upload_own("r", title="Moss")
    first.seat(r=NEW)
    assert archives_at(tx, old=UNA, new=NEW) == {"old": {"Moss"}, "new": {"Ferns"}}


def test_a_wrong_alias_is_taken_back_from_a_later_conference(tx, first):
    first.save(REVIEWERS, {"id": "una", "email": UNA, "aliases": [VIC]})
    first.bring(una="Ferns")
    later = Conference(tx)
    later.seat(vic=VIC)
    later.bring(vic="Moss")
    first.save(REVIEWERS, {"id": "una", "aliases": []})
    assert first.archives | later.archives == {"una": {"Ferns"}, "vic": {"Moss"}}


def test_a_publication_that_two_entries_brought_stays_with_both(first):
    first.seat(una=UNA, vic=UNA)
    first.bring(una="Ferns", vic="Ferns")
    first.seat(vic=VIC)
    assert first.archives == {"una": {"Ferns"}, "vic": {"Ferns"}}


def test_a_publication_of_unrecorded_origin_stays_where_it_is(tx, first):
    first.seat(una=UNA, vic=UNA, solo="typo@a.example")
    first.bring(una="Ferns", vic="Moss", solo="Lichen")
    tx.execute(schema.publications.update().values(origins=[UNRECORDED]))
    first.seat(vic=VIC, solo=NEW)
    assert first.archives == {"una": {"Ferns", "Moss"}, "vic": set(), "solo": {"Lichen"}}


@pytest.mark.parametrize("leaver", ["una", "vic"])
def test_a_split_undoes_a_merge(tx, first, leaver):
    first.seat(una=UNA, vic=VIC)
    first.bring(una="Ferns", vic="Moss")
    tx.execute(schema.publications.update().values(origins=[UNRECORDED]))
    first.upload_own("vic", title="Lichen")
    other = Conference(tx)
    other.seat(again=VIC)
    apart = first.archives | other.archives

    person_moves.merge(tx, first.scope, first.listing("vic").person, first.listing("una").person)
    first.seat(una=UNA, vic=VIC)
    assert first.archives["una"] == other.archives["again"] == {"Ferns", "Moss", "Lichen"}
    person_moves.split(tx, first.scope, first.listing(leaver))
    assert first.archives | other.archives == apart
    assert archives_at(tx, una=UNA, vic=VIC).items() <= apart.items()


@pytest.mark.parametrize("seed", range(12))
def test_any_slips_once_corrected_leave_what_no_slip_would_have(tx, seed):
    rng = random.Random(seed)
    right = {f"r{n}": f"r{n}@a.example" for n in range(5)}
    wrong = [*right.values(), NEW, "other@c.example"]
    conferences = [Conference(tx) for _ in range(3)]
    for number, conference in enumerate(conferences):
        conference.seat(**{id: rng.choice([at, *wrong]) for id, at in right.items()})
        conference.bring(**{id: f"{id} in {number}" for id in right})
    corrections = [(conference, id) for conference in conferences for id in right]
    rng.shuffle(corrections)
    for conference, id in corrections:
        conference.seat(**{id: right[id]})

    expected = {id: {f"{id} in {number}" for number in range(3)} for id in right}
    assert [conference.archives for conference in conferences] == [expected] * 3
    assert archives_at(tx, **right) == expected
    assert tx.scalar(sa.select(sa.func.count()).select_from(schema.addresses)) == len(right)


@pytest.mark.parametrize("edit", [False, True])
def test_a_conflict_stays_when_its_reviewer_removes_the_evidence(tx, first, edit):
    first.save(PAPERS, {"id": "1", "author_names": ["Ria Vale"]})
    first.seat(r=UNA)
    first.upload_own("r", title="Ferns", year=9999, authors=["Ria Vale"])
    person = first.listing("r").person
    if edit:
        first.upload_own("r", title="Ferns", year=1990, authors=["Tom Ash"])
    else:
        writer.delete_publications(tx, first.scope, person, None, by_owner=True)
    assert list(conflicts_of(tx, first.scope).suspected) == [("1", "r")]
    writer.delete_publications(tx, first.scope, person, None)
    assert not conflicts_of(tx, first.scope).found


def test_an_address_that_cannot_be_one_is_kept_with_a_warning_or_refused(first):
    [warning] = first.seat(bob="bob at b.example")
    assert "may hide a conflict: 'bob at b.example' in row 1, email" in warning
    assert first.save(PAPERS, {"id": "1", "authors": ["Pat Lee", "~Pat_Lee1", UNA]}) == []
    [warning] = first.save(PAPERS, {"id": "1", "authors": ["una@a", "una [at] a.example"]})
    assert warning.startswith("2 email addresses are malformed")
    with pytest.raises(BadInputError) as refusal:
        first.seat(bob="bob\x0b@b.example")
    assert [(fault.row, fault.field) for fault in refusal.value.faults] == [(1, "email")]
