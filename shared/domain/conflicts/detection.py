"""The stages that find conflicts of interest, each for one paper or one member at a time.

A stage reads its own record, and through `Facts` what earlier stages have posted. `find` runs them
all in memory. `records/found_conflicts.py` stores their outcomes, and repeats only what is due.
So a change to what any stage finds needs a migration that puts every conference in the backlog.
"""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from peerage.shared.domain.conflicts import (
    collaboration,
    entries,
    identities,
    place_answers,
    workplaces,
)
from peerage.shared.domain.conflicts.collaboration import Authorship, Cleared
from peerage.shared.domain.conflicts.evidence import (
    Answers,
    Cause,
    Evidence,
    Ground,
    Question,
    member_trait,
)
from peerage.shared.domain.conflicts.facts import Facts, Outcome
from peerage.shared.domain.conflicts.identities import Person
from peerage.shared.domain.index import Index
from peerage.shared.domain.institutions.directory import Directory
from peerage.shared.domain.people import Member, Paper

WHOLE = ""  # the one subject of a stage that is about the whole conference


@dataclass
class Records:
    """What conflicts are detected from. It need only have the subjects that a stage is run for."""

    papers: dict[str, Paper] = field(default_factory=dict)  # withdrawn ones too
    committee: dict[str, Member] = field(default_factory=dict)
    # These three are by member.
    archives: dict[str, list[Authorship]] = field(default_factory=dict)
    cleared: dict[str, Cleared] = field(default_factory=dict)
    apart: dict[str, list[str]] = field(default_factory=dict)
    answers: Answers = field(default_factory=dict)
    directory: Directory = field(default_factory=Directory)


class Stage(NamedTuple):
    name: str
    subjects: Literal["conference", "papers", "members"]
    work: Callable[[Facts, Records, str], None]

    def all_subjects(self, records: Records) -> Iterable[str]:
        by_kind = {"papers": records.papers.keys(), "members": records.committee.keys()}
        return by_kind.get(self.subjects, [WHOLE])

    def run(self, records: Records, index: Index, subjects: Iterable[str]) -> dict[str, Outcome]:
        """Returns the outcome for each subject. The caller posts them to the index."""
        facts, outcomes = Facts(index, records.directory), {}
        for subject in subjects:
            outcomes[subject] = facts.outcome = Outcome()
            self.work(facts, records, subject)
        return outcomes


def _answers(facts: Facts, records: Records, _: str) -> None:
    for (kind, first, second), is_same in records.answers.items():
        post = identities.post_answer if kind == "person" else place_answers.post
        post(facts, first, second, is_same)
        post(facts, second, first, is_same)


def _member(facts: Facts, records: Records, name: str) -> None:
    member = records.committee[name]
    identities.post_member(facts, member)
    workplaces.post_member(facts, member)
    entries.post_member(facts, member)
    person = Person.of(member)
    facts.post_all({person: {f"publication {each.key}" for each in records.archives.get(name, ())}})


def _committee(facts: Facts, _: Records, __: str) -> None:
    workplaces.post_committee_hosts(facts)


def _paper(facts: Facts, records: Records, name: str) -> None:
    paper = records.papers[name]
    authors = identities.post_authors(facts, paper)
    places = workplaces.post_paper(facts, paper, authors)
    facts.outcome.traits = {
        *(author.trait for author in authors),
        *map(workplaces.trait_of, places),
    }


def _people(facts: Facts, records: Records, name: str) -> None:
    member = records.committee[name]
    me = Person.of(member)
    facts.outcome.causes = _strongest(
        *collaboration.as_author(facts, me),
        *collaboration.with_collaborators(facts, me, member.collaborators),
        *collaboration.with_co_submitters(facts, me, records.cleared.get(name, {})),
        *collaboration.with_coauthors(facts, me, records.archives.get(name, ())),
        *_kept_apart(name, records.apart.get(name, ())),
    )


def _places(facts: Facts, records: Records, name: str) -> None:
    member, cleared = records.committee[name], records.cleared.get(name, {})
    causes = list(workplaces.of_member(facts, member))
    me = Person.of(member)
    for author in collaboration.confirmed_selves(facts, me):
        causes += workplaces.of_confirmed_self(facts, name, author)
    for author, doubt in collaboration.likely_selves(facts, me, cleared):
        causes += workplaces.of_likely_self(facts, name, author, doubt)
    facts.outcome.causes = _strongest(*causes)


def _entries(facts: Facts, records: Records, name: str) -> None:
    facts.outcome.causes = list(entries.of_member(facts, records.committee[name]))


ANSWERS = Stage("answers", "conference", _answers)
MEMBER = Stage("member", "members", _member)
COMMITTEE = Stage("committee", "conference", _committee)
PAPER = Stage("paper", "papers", _paper)
PEOPLE = Stage("people", "members", _people)
PLACES = Stage("places", "members", _places)
ENTRIES = Stage("entries", "members", _entries)
STAGES = ANSWERS, MEMBER, COMMITTEE, PAPER, PEOPLE, PLACES, ENTRIES


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, which would scan a million live objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Found(NamedTuple):
    traits: Mapping[str, Collection[str]]  # by paper
    causes: Sequence[Cause]
    unused: set[tuple[str, str]]


@collector_paused()
def find(records: Records) -> Found:
    """Runs every stage for every subject."""
    index, traits, causes, unused = Index(), {}, list[Cause](), set[tuple[str, str]]()
    for stage in STAGES:
        outcomes = stage.run(records, index, stage.all_subjects(records))
        index.replace(({}, outcome.postings) for outcome in outcomes.values())
        for subject, outcome in outcomes.items():
            if outcome.traits:
                traits[subject] = outcome.traits
            causes += outcome.causes
            unused.update(outcome.unused)
    return Found(traits, causes, unused)


def of_outsider(index: Index, directory: Directory, outsider: Member) -> list[Cause]:
    """Returns the conflicts of somebody who is not in the index, by their name and address."""
    facts, me = Facts(index, directory), Person.of(outsider)
    causes = [*collaboration.as_author(facts, me), *collaboration.with_co_submitters(facts, me, {})]
    for person in identities.namesakes(facts, outsider.name):
        evidence = Evidence(Ground.AUTHOR, f"may be its author {person.name}", is_certain=False)
        causes += [Cause(outsider.id, person.trait, evidence)] if person.member else []
    return _strongest(*causes, *workplaces.of_member(facts, outsider))


def unknown_sides(index: Index, directory: Directory, asked: Iterable[Question]) -> list[str]:
    """Returns the sides of these questions that no paper and no member has."""
    facts = Facts(index, directory)
    sides = {(kind == "person", text): None for kind, *texts in asked for text in texts}
    return [
        text
        for is_person, text in sides
        if not (identities if is_person else place_answers).is_known(facts, text)
    ]


def _kept_apart(member: str, partners: Iterable[str]) -> Iterator[Cause]:
    for partner in partners:
        evidence = Evidence(Ground.DECLARED, f"is kept apart from its author {partner}", True)
        yield Cause(member, member_trait(partner), evidence)


def _strongest(*causes: Cause) -> list[Cause]:
    """Keeps, of a member and a trait, the first certain cause, or the first for each question."""
    kept: dict[tuple[str, str], list[Cause]] = {}
    for cause in causes:
        if (own := kept.get(pair := cause[:2])) is None:
            kept[pair] = [cause]
        elif not own[0].evidence.is_certain:
            if cause.evidence.is_certain:
                own[:] = [cause]
            elif all(each.evidence.question != cause.evidence.question for each in own):
                own.append(cause)
    return [cause for own in kept.values() for cause in own]
