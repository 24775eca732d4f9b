"""The stored conflicts, which are kept current piece by piece, against detection from scratch."""

import os
from random import Random

import pytest
import sqlalchemy as sa

from peerage.shared.domain.conflicts import detection
from peerage.shared.domain.conflicts.pairs import Conflicts, JoinedCauses
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import DeploymentError
from peerage.shared.records import (
    conflict_backlog,
    conflicts,
    detection_inputs,
    found_conflicts,
    person_moves,
    queries,
    writer,
)
from peerage.shared.records.kinds import APART, ARCHIVES, CLEARED, CONFLICTS, PAPERS, REVIEWERS
from peerage.shared.storage import schema
from peerage.shared.storage.database import now, upsert
from tests.support.stores import Store

NAMES = ["Ada Quill", "A. Quill", "Quill, Ada", "Tom Ash", "Tom B. Ash", "Una Reed", "Wei Wang"]
PLACES = ["Yew University", "Yew Univeristy", "YU", "Vetch Labs", "Vetch", "Google", "DeepMind"]
DOMAINS = ["yew.example", "vetch.example", "google.com", "deepmind.com", "gmail.com"]
ADDRESSES = [f"{own}@{domain}" for own in ("ada.quill", "tom", "una") for domain in DOMAINS]
TITLES = ["Editorial", "On the growth of ferns", "On the depth of peat"]
PAPER_IDS, MEMBER_IDS = [f"p{n}" for n in range(5)], [f"r{n}" for n in range(6)]


class Editor:
    """Makes random changes to a conference."""

    def __init__(self, store, random):
        self.store, self.random, self.tx, self.scope = store, random, store.tx, store.scope

    def some(self, values, most=2):
        return self.random.sample(values, self.random.randint(0, most))

    def some_fields(self, **fields):
        return dict(self.random.sample(sorted(fields.items()), self.random.randint(1, len(fields))))

    def stored(self, kind):
        keys = self.store.read(kind)
        return self.random.choice(keys) if keys else None

    def paper(self):
        fields = self.some_fields(
            authors=self.some(ADDRESSES, 3),
            author_names=self.some(NAMES, 3),
            institutions=self.some(PLACES),
            status=self.random.choice(["active", "active", "withdrawn"]),
        )
        self.store.edit(PAPERS, id=self.random.choice(PAPER_IDS), **fields)

    def member(self):
        fields = self.some_fields(
            name=self.random.choice(NAMES),
            email=self.random.choice(ADDRESSES),
            aliases=self.some(ADDRESSES, 1),
            institution=self.random.choice(["", *PLACES]),
            domains=self.some(DOMAINS, 1),
            collaborators=self.some([*NAMES, *ADDRESSES, "All (Vetch Labs)"]),
        )
        self.store.edit(REVIEWERS, id=self.random.choice(MEMBER_IDS), **fields)

    def publication(self):
        if member := self.stored(REVIEWERS):
            title, year = self.random.choice(TITLES), self.random.choice([2018, 2026])
            authors = self.some(NAMES, 3)
            self.store.edit(ARCHIVES, reviewer=member, title=title, year=year, authors=authors)

    def archive_deletion(self):
        if member := self.stored(REVIEWERS):
            person = self.store.read(REVIEWERS, "person_id")[member]
            by_owner = self.random.random() < 0.5
            writer.delete_publications(self.tx, self.scope, person, None, by_owner=by_owner)

    def pair(self):
        suspected = sorted(conflicts.conflicts_of(self.tx, self.scope).suspected)
        if suspected:
            paper, reviewer = self.random.choice(suspected)
            kind = self.random.choice([CLEARED, CLEARED, CONFLICTS])
            self.store.edit(kind, paper=paper, reviewer=reviewer)

    def couple(self):
        if (first := self.stored(REVIEWERS)) != (second := self.stored(REVIEWERS)):
            self.store.edit(APART, first=first, second=second)

    def deletion(self):
        kind = self.random.choice([PAPERS, REVIEWERS, CLEARED, CLEARED, APART])
        if key := self.stored(kind):
            self.store.delete(kind, **dict(zip(kind.key, key.split(), strict=True)))

    def merge_or_split(self):
        persons = set(self.store.read(REVIEWERS, "person_id").values())
        if len(listings := person_moves.listings_of(self.tx, persons)) > 1:
            one, other = self.random.sample(listings, 2)
            if one.person != other.person and self.random.random() < 0.6:
                person_moves.merge(self.tx, self.scope, one.person, other.person)
            else:
                person_moves.split(self.tx, Scope(self.scope.organisation, one.conference), one)
            found_conflicts.catch_up(self.tx, self.scope.organisation)

    def answer(self):
        asked = [each[0] for each in conflicts.conflicts_of(self.tx, self.scope).questions()]
        asked += detection_inputs.answers(self.tx, self.scope)
        if asked:
            row = self.random.choice(sorted(asked))._asdict()
            row |= {
                "conference_id": self.scope.conference,
                "same": self.random.choice([1, 0, None]),
            }
            upsert(self.tx, schema.same, [row | {"answered_at": self.tx.scalar(sa.select(now()))}])
            conflict_backlog.note(self.tx, self.scope.conference, "conference")
            found_conflicts.catch_up(self.tx, self.scope.organisation)

    def setting(self):
        window = {"year": 2026, "coauthor_years": self.random.choice([0, 4, 10])}
        writer.change_conference(self.tx, self.scope, None, {"conflicts": window})

    def change_something(self):
        common = [self.paper, self.member, self.publication] * 3 + [self.answer, self.pair] * 2
        rare = [
            self.archive_deletion,
            self.couple,
            self.deletion,
            self.merge_or_split,
            self.setting,
        ]
        self.random.choice(common + rare)()


def from_scratch(tx, scope):
    records = detection.Records(answers=detection_inputs.answers(tx, scope))
    detection_inputs.add_papers(tx, scope, records, PAPER_IDS)
    detection_inputs.add_members(tx, scope, records, MEMBER_IDS)
    detection_inputs.add_archives(tx, scope, records, MEMBER_IDS)
    found = detection.find(records)
    declared = [row[1:] for row in tx.execute(queries.pairs(scope, schema.conflicts))]
    return Conflicts(
        JoinedCauses(found.traits, found.causes), declared, conflicts.clearances_of(tx, scope)
    )


def require_current(tx, scope, member):
    expected = dict(from_scratch(tx, scope).found)
    assert dict(conflicts.of_papers(tx, scope, PAPER_IDS).found) == expected
    own = conflicts.of_members(tx, scope, [member]).found
    assert {p: own[p] for p in own if p[1] == member} == {
        pair: evidence for pair, evidence in expected.items() if pair[1] == member
    }
    active = {row.id for row in tx.execute(queries.active_papers(scope))}
    assert dict(conflicts.conflicts_of(tx, scope).found) == {
        pair: evidence for pair, evidence in expected.items() if pair[0] in active
    }
    return len(expected)


@pytest.mark.parametrize("seed", range(2))
def test_the_stored_conflicts_are_those_found_from_scratch_after_any_edits(database, seed):
    random, pairs_compared = Random(f"{seed} {os.environ.get('PEERAGE_TEST_SEED', '')}"), 0
    with database.write() as tx:
        stores = Store(tx), Store(tx)  # Two conferences of one organisation share their people.
        for _ in range(70):
            Editor(random.choices(stores, [3, 1])[0], random).change_something()
            for store in stores:
                pairs_compared += require_current(tx, store.scope, random.choice(MEMBER_IDS))
    assert pairs_compared > 100


def test_erasing_everybody_leaves_nothing_of_them(store):
    editor = Editor(store, Random(0))
    for _ in range(30):
        editor.random.choice([editor.paper, editor.member, editor.publication])()
    for kind in (PAPERS, REVIEWERS):
        for name in store.read(kind):
            store.delete(kind, id=name)
    for table in (schema.conflict_index, schema.conflict_causes, schema.paper_traits):
        assert not store.tx.execute(table.select()).all()


def test_conflicts_that_are_behind_are_not_read(store):
    conflict_backlog.note(store.tx, store.scope.conference, "everything")
    with pytest.raises(DeploymentError, match="peerage migrate"):
        conflicts.of_papers(store.tx, store.scope, ["p"])


def test_co_submitters_are_in_conflict_even_after_a_withdrawal(store):
    store.edit(REVIEWERS, id="r", email="pat@host.example")
    store.edit(PAPERS, id="p", authors=["sue@else.example", "tom@far.example"])
    authors = ["pat@host.example", "sue@else.example"]
    store.edit(PAPERS, id="first", authors=authors, status="withdrawn")
    assert list(conflicts.conflicts_of(store.tx, store.scope).certain) == [("p", "r")]


def test_coauthor_years_count_back_from_the_conferences_year(store):
    store.edit(REVIEWERS, id="r")
    store.edit(PAPERS, id="p", author_names=["Tom Ash"])
    store.edit(ARCHIVES, reviewer="r", title="Ferns", year=2011, authors=["Tom Ash"])
    for year, is_recent in ((2015, True), (2016, False)):
        writer.change_conference(store.tx, store.scope, None, {"conflicts": {"year": year}})
        assert bool(conflicts.conflicts_of(store.tx, store.scope).found) == is_recent
