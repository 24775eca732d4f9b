"""A seeded, synthetic conference whose records are as messy as real ones, with known truth.

Invented people work in small teams at invented places. The records spell each of them in many
ways and leave much out. The truth comes from the hidden identities, and uses none of the
detector's code.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random
from typing import NamedTuple

from peerage.shared.domain.conflicts.collaboration import Authorship
from peerage.shared.domain.people import Member, Paper
from tests.shared.domain.conflicts.messy_names import CULTURES, Name, draw_name, spell_name
from tests.shared.domain.conflicts.messy_places import (
    NO_PLACE,
    draw_places,
    spell_domain,
    spell_host,
    spell_place,
)
from tests.shared.domain.conflicts.records import records_of

SHARED_HOSTS = (
    "gmail.com gmail.com gmail.com 163.com qq.com outlook.com hotmail.com yahoo.co.in mail.ru "
    "naver.com gmx.de foxmail.com 126.com ieee.org acm.org example.com"
).split()
PUBLICATIONS, RECENT_SHARE = 20, 0.35
TEAM_SIZE, PEOPLE_PER_REVIEWER, PEOPLE_PER_PLACE = 8, 5, 25


@dataclass(eq=False)
class Person:
    name: Name
    places: list
    addresses: list[str]  # at work, then at a shared host
    team: int


@dataclass
class Shown:
    """What one record lets on: who is named or addressed, and which places, in which way."""

    people: list[Person]
    named: set = field(default_factory=set)
    addresses: set = field(default_factory=set)
    places: set = field(default_factory=set)  # each a way and a place's number


class Quality(NamedTuple):
    recall: float
    false_certain: float
    false_suspected: float
    recall_by_kind: dict[str, float]


class MessyConference:
    def __init__(self, papers, reviewers, seed):
        self.random = random = Random(seed)
        self._populate(reviewers * PEOPLE_PER_REVIEWER)
        self.shown = {}  # by the id of a paper or a member
        self.coauthors, self.listed = defaultdict(set), defaultdict(set)  # by a member's id
        chosen = random.sample(self.people, reviewers)
        self.member_ids = {person: f"r{number}" for number, person in enumerate(chosen)}
        committee = {name: self._member(name, person) for person, name in self.member_ids.items()}
        submissions = {f"p{number}": self._paper(f"p{number}") for number in range(papers)}
        authorships = [entry for person in chosen for entry in self._publications(person)]
        self.records = records_of(submissions.values(), committee.values(), authorships)

    def _populate(self, count):
        random, self.people, self.teams = self.random, [], []
        places = draw_places(random, max(40, count // PEOPLE_PER_PLACE))
        # The largest places have a hundred times the people of the smallest.
        sizes = list(accumulate(1 / (0.01 + random.random()) for _ in places))
        while len(self.people) < count:
            place, team = random.choices(places, cum_weights=sizes)[0], []
            for number in range(len(self.people), len(self.people) + TEAM_SIZE):
                is_local = random.random() < (0.97 if place.country == "China" else 0.75)
                name = draw_name(random, place.country if is_local else random.choice([*CULTURES]))
                hosts = spell_host(random, place), random.choice(SHARED_HOSTS)
                posts = [place, random.choice(places)] if random.random() < 0.06 else [place]
                addresses = [f"synthetic{number}@{host}" for host in hosts]
                is_independent = random.random() < 0.02
                if is_independent:
                    posts, addresses = [], addresses[1:]
                team.append(Person(name, posts, addresses, len(self.teams)))
            self.teams.append(team)
            self.people += team

    def _partner(self, person):
        """Somebody of the person's team, or of one of the two teams that it works with."""
        step = self.random.choices([0, 1, -1], [6, 1, 1])[0]
        return self.random.choice(self.teams[(person.team + step) % len(self.teams)])

    def _with_partners(self, person):
        partners = [self._partner(person) for _ in range(self.random.randint(1, 6))]
        return list(dict.fromkeys([person, *partners]))

    def _address(self, person, shown):
        address = person.addresses[0 if self.random.random() < 0.75 else -1]
        shown.addresses.add(address)
        if person.places and address == person.addresses[0]:
            shown.places.add(("domain", person.places[0].number))
        return address.replace("@", "+conf@") if self.random.random() < 0.02 else address

    def _institution(self, person, shown):
        shown.places.update(("name", place.number) for place in person.places)
        names = [spell_place(self.random, place) for place in person.places]
        joint = self.random.choice(["; ", "; ", " / ", " and ", ", ", " & "])
        return joint.join(names) or self.random.choice(NO_PLACE)

    def _domains(self, person, shown):
        shown.places.update(("domain", place.number) for place in person.places)
        domains = [spell_domain(self.random, place) for place in person.places]
        return domains + self.random.sample(SHARED_HOSTS, self.random.random() < 0.1)

    def _member(self, name, person):
        chance, shown = self.random.random, Shown([person], {person})
        self.shown[name] = shown
        return Member(
            **dict.fromkeys(("groups", "subjects", "tracks", "links"), ()),
            id=name,
            person_id=name,
            name=spell_name(self.random, person.name, initials=0.01),
            email=self._address(person, shown) if chance() < 0.97 else "",
            aliases=[self._address(person, shown)] if chance() < 0.15 else [],
            role="reviewer",
            institution=self._institution(person, shown) if chance() < 0.9 else "",
            domains=self._domains(person, shown) if chance() < 0.5 else [],
            region="",
            collaborators=self._collaborators(name, person) if chance() < 0.15 else [],
            min_load=None,
            max_load=None,
        )

    def _collaborators(self, name, person):
        entries = []
        for _ in range(self.random.randint(1, 5)):
            other = self.random.choice(self.people)
            other = self._partner(person) if self.random.random() < 0.5 else other
            place = spell_place(self.random, other.places[0]) if other.places else ""
            if place and self.random.random() < 0.1:
                self.listed[name].add(("name", other.places[0].number))
                entries.append(f"All ({place})")
            else:
                self.listed[name].add(other)
                entry = spell_name(self.random, other.name)
                entries.append(f"{entry} ({place})" if place else entry)
        return entries

    def _author_names(self, people):
        random = self.random
        if random.random() < 0.08:
            names = [spell_name(random, person.name, may_invert=False) for person in people]
            last = random.choice([", ", " and ", ", and ", " & "])
            return [last.join(filter(None, [", ".join(names[:-1]), names[-1]]))]
        names = [spell_name(random, person.name) for person in people]
        if random.random() < 0.08:
            return [
                f"{name} ({spell_place(random, person.places[0])})" if person.places else name
                for name, person in zip(names, people, strict=True)
            ]
        return names

    def _paper(self, name):
        chance, people = self.random.random, self._with_partners(self.random.choice(self.people))
        self.shown[name] = shown = Shown(people, set(people) if chance() < 0.95 else set())
        addressed = people if chance() < 0.85 else people[:1]
        placed = people if chance() < 0.85 else []
        return Paper(
            id=name,
            title=f"Synthetic paper {name}",
            abstract="",
            authors=[self._address(person, shown) for person in addressed],
            author_names=self._author_names(people) if shown.named else [],
            institutions=list(dict.fromkeys(self._institution(one, shown) for one in placed)),
            domains=self._domains(people[0], shown) if chance() < 0.4 else [],
            subjects=[],
            track="",
            reviewers_needed=None,
            pdf=None,
        )

    def _publications(self, person):
        random, reviewer = self.random, self.member_ids[person]
        for number in range(PUBLICATIONS):
            if random.random() < RECENT_SHARE:
                people, key = self._with_partners(person), f"{reviewer}-{number}"
                self.coauthors[reviewer].update(people)
                initials = 1 if random.random() < 0.12 else 0  # A citation style applies to all.
                names = [spell_name(random, one.name, initials=initials) for one in people]
                year = random.randint(2024, 2026)
                yield Authorship(reviewer, key, f"Synthetic study {key}", year, names)

    def truth(self):
        """Every real conflict, and by kind those of which the records give some evidence."""
        wrote, at_place, showing = defaultdict(list), defaultdict(set), defaultdict(set)
        for paper in self.records.papers:
            shown = self.shown[paper]
            for person in shown.people:
                wrote[person].append(paper)
                for place in person.places:
                    at_place[place.number].add(paper)
            for sign in (*shown.named, *shown.addresses, *shown.places):
                showing[sign].add(paper)

        def recognised(*records, among):
            """The papers that show some of these people in a way that one of the records does."""
            signs = [person for record in records for person in record.named if person in among]
            addresses = {address for record in records for address in record.addresses}
            signs += [a for person in among for a in person.addresses if a in addresses]
            return {paper for sign in signs for paper in showing[sign]}

        real, evident = set(), {}
        for person, reviewer in self.member_ids.items():
            entry, listed = self.shown[reviewer], self.listed[reviewer]
            own = recognised(entry, among={person})
            submitters = {other for paper in wrote[person] for other in self.shown[paper].people}
            kinds = {
                "author": own,
                "colleague": {paper for sign in entry.places for paper in showing[sign]},
                "co-submitter": recognised(*(self.shown[p] for p in own), among=submitters),
                "listed": {paper for sign in listed for paper in showing[sign]},
                "co-author": {p for other in self.coauthors[reviewer] for p in showing[other]},
            }
            for kind, papers in kinds.items():
                for paper in papers:
                    evident.setdefault((paper, reviewer), kind)
            close = submitters | self.coauthors[reviewer] | listed
            places = [place.number for place in person.places]
            places += [sign[1] for sign in listed if isinstance(sign, tuple)]
            real.update((paper, reviewer) for other in close for paper in wrote[other])
            real.update((paper, reviewer) for place in places for paper in at_place[place])
            for other in self.coauthors[reviewer] & self.member_ids.keys():
                real.update((paper, self.member_ids[other]) for paper in wrote[person])
        return real, evident

    def quality(self, conflicts):
        real, evident = self.truth()
        certain, suspected = set(conflicts.certain), set(conflicts.suspected)
        found = Counter(k for pair, k in evident.items() if pair in certain or pair in suspected)
        return Quality(
            found.total() / len(evident),
            len(certain - real) / max(len(certain), 1),
            len(suspected - real) / max(len(suspected), 1),
            {kind: found[kind] / count for kind, count in Counter(evident.values()).items()},
        )
