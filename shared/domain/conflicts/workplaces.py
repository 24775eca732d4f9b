"""Conflicts between people who work at the same place, by e-mail domain and by institution."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from peerage.shared.domain import addresses
from peerage.shared.domain.conflicts import pairings, place_cells
from peerage.shared.domain.conflicts.evidence import Cause, Evidence, Ground, Question, trait
from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.conflicts.identities import Person
from peerage.shared.domain.index import Posting
from peerage.shared.domain.institutions import known, places, readings
from peerage.shared.domain.institutions.affiliations import institutions_in
from peerage.shared.domain.institutions.places import DOMAIN, NAME, Place, Reading
from peerage.shared.domain.institutions.words import key_of
from peerage.shared.domain.names import LONGEST, fold
from peerage.shared.domain.people import Member, Paper

SHARED_HOSTS = "mail hosts that anybody can use"
COMMITTEE_HOSTS = "domains at which most of the committee has an address"
PLACEHOLDERS = "institution fields that name no employer"
VAGUE_NAMES = "short names that fit too many institutions"

_FEWEST_FOR_MOST = 3  # members
_LONGEST_BARE = 4  # letters; a word this short may be an acronym, even in small letters

# How a member is tied to a place.
Tie = Literal["declared", "address", "listed"]


def post_answer(facts: Facts, one: str, other: str, is_same: bool) -> None:
    """Posts an answer under what it calls the first place.

    An answer with one domain twice says whether an address there shows an employer. One with a
    name twice says whether everybody who gives that name means the same institution.
    """
    facts.post(f"answered {fold(one)} | {fold(other)}", ("same" if is_same else "",))
    if one == other:
        exact = {each.spelling.exact for each in institutions_in(one)}
        for key in (f"address answer {fold(one)}", *(f"name answer {name}" for name in exact)):
            facts.post(key, ("same" if is_same else "",))
        return
    theirs = _handles_in_answer(facts, other, one)
    for handle in _handles_in_answer(facts, one, other):
        facts.post(f"place answer {handle}", (other, "same" if is_same else "", *sorted(theirs)))


def post_member(facts: Facts, member: Member) -> None:
    """Posts where a member works, which their own papers then have too."""
    hosts = [*member.domains, *member.addresses]
    for kind, text in [(NAME, member.institution), *((DOMAIN, host) for host in hosts)]:
        facts.post(f"workplace {Person.of(member).trait}", (kind, text))
    for reading in _ties(facts, member):
        for handle in reading.place.handles:
            facts.post(f"member at {handle}", ())
    at = _domains(facts, member.addresses)
    if member.addresses:
        for domain in ("", *(reading.place.label for reading in at)):
            facts.post("address domains", (domain,))
    names = _names(facts, [member.institution])
    pairings.post(
        facts, names, _domains(facts, member.domains) or at, [*member.addresses, member.id][0]
    )
    for reading in names:
        facts.outcome.postings |= facts.shared(_postings_of_member, reading)


def post_committee_hosts(facts: Facts) -> None:
    """Posts any domain that most members have, such as the conference's own mail server."""
    members_at = facts.find("address domains")
    for [domain], count in members_at.items():
        if domain and count >= _FEWEST_FOR_MOST and 2 * count > members_at["",]:
            facts.post(f"committee host {domain}", ())
            facts.set_aside(COMMITTEE_HOSTS, domain)


def post_paper(facts: Facts, paper: Paper, authors: Sequence[Person]) -> list[Place]:
    """Posts the places of a paper's authors, and returns them."""
    cells = [*paper.institutions]
    cells += [remark for name in paper.author_names for remark in place_cells.places_after(name)]
    names = _names(facts, cells)
    domains = _domains(facts, [*(a for a in paper.authors if "@" in a), *paper.domains])
    pairings.post(facts, names, domains, [*paper.authors, paper.id][0])
    found = [*names, *domains]
    for author in authors:
        if author.member:
            found += _workplaces_of(facts, author)
        elif "@" in author.identifier and _domains(facts, [author.identifier]):
            facts.post(f"workplace {author.trait}", (DOMAIN, author.identifier))
        else:
            for cell in cells:
                facts.post(f"workplace {author.trait}", (NAME, cell))
    for reading in found:
        facts.outcome.postings |= facts.shared(_postings, reading)
    return [reading.place for reading in found]


def is_known(facts: Facts, text: str) -> bool:
    """Returns whether a side of an answer is some paper's or some member's place."""
    handles = _handles_in_answer(facts, text, "")
    return any(facts.find(f"place is {h}") or facts.find(f"member at {h}") for h in handles)


def trait_of(place: Place) -> str:
    """Returns the trait of the papers that have an author at a place."""
    return trait("|".join(place))


def of_member(facts: Facts, member: Member) -> Iterator[Cause]:
    """Yields a member's conflicts with the places where they work, or have listed as a whole."""
    for reading, tie in _ties(facts, member).items():
        for conflict in facts.shared(_conflicts_at, reading, tie):
            yield Cause(member.id, *conflict)


def _ties(facts: Facts, member: Member) -> dict[Reading, Tie]:
    listed = [text for entry in member.collaborators for text in place_cells.places_listed(entry)]
    declared = _domains(facts, [*member.domains, *place_cells.hosts_among(listed)])
    ties: dict[Reading, Tie] = {
        reading: "listed"
        for entry in member.collaborators
        for reading in place_cells.institutions_listed(entry, facts.directory)
    }
    ties |= dict.fromkeys(_domains(facts, member.addresses), "address")
    ties |= dict.fromkeys([*_names(facts, [member.institution]), *declared], "declared")
    return ties


def of_likely_self(facts: Facts, member: str, author: Person, doubt: Question) -> Iterator[Cause]:
    """Yields the suspicions that follow if a member is this author, who has another place."""
    for reading in _workplaces_of(facts, author):
        for place, is_certain in facts.shared(_matches, reading).items():
            if is_certain:
                text = f"may be {author.label}, who is at {place.label} like one of its authors"
                yield Cause(member, trait_of(place), Evidence(Ground.WORKPLACE, text, False, doubt))


def _conflicts_at(facts: Facts, own: Reading, tie: Tie) -> list[tuple[str, Evidence]]:
    """Returns the traits that a tie to a place conflicts with, each with the evidence."""
    label, address_doubt = own.place.label, None
    if tie == "address":  # It may be an old one, unless the chair has said how to take it.
        answers = facts.find(f"address answer {label}")
        if ("",) in answers or (not answers and facts.find(f"committee host {label}")):
            return []
        address_doubt = None if answers else Question("domain", label, label)
    conflicts = []
    for other, is_same in facts.shared(_matches, own).items():
        question = address_doubt if is_same else _question(facts, own.place, other)
        if question and not is_same:
            # Out of its affiliation, a name may be read as another place. Its answer still holds.
            answers = facts.find(f"answered {fold(question.first)} | {fold(question.second)}")
            if ("same",) in answers:
                is_same, question = True, address_doubt
            elif answers:
                continue
        text = _sentence(own.place, other, tie, is_same)
        conflicts.append(
            (trait_of(other), Evidence(Ground.WORKPLACE, text, not question, question))
        )
    return conflicts


def _sentence(own: Place, other: Place, tie: Tie, is_same: bool) -> str:
    if tie == "listed":
        return f"lists {own.label} as a collaborator, and an author is at {other.label}"
    start = f"has an address at {own.label}" if tie == "address" else f"is at {own.label}"
    if not is_same:
        return f"{start}, which may be the same as an author's {other.label}"
    if own.kind == other.kind == DOMAIN and own.label == other.label:
        shared = f"shares the domain {own.label} with an author"
        return f"{start}, an author's domain" if tie == "address" else shared
    if DOMAIN in (own.kind, other.kind):
        return f"{start}, which is the same as an author's {other.label}"
    return f"shares the institution {other.label} with an author"


def _question(facts: Facts, own: Place, other: Place) -> Question:
    """Asks whether two places are one, in the same words for all their spellings and towns."""
    if _is_one_name(own, other):
        name = facts.shared(_usual_name, own.exact) or own.label
        return Question("institution", name, name)
    sides = [facts.shared(_called, own), facts.shared(_called, other)]
    if fold(sides[0][1]) == fold(sides[1][1]):
        sides = [(place.kind != DOMAIN, place.in_full) for place in (own, other)]
    (is_name, first), (_, second) = sorted(sides)
    return Question("institution" if is_name else "domain", first, second)


def _is_one_name(one: Place, other: Place) -> bool:
    """Returns whether two unresolved places have one name, and are not in two countries."""
    is_plain = one.kind != DOMAIN and not (one.employer or other.employer)
    is_near = known.are_in_one_country(one.country, other.country)
    return is_plain and is_near and one.exact == other.exact != ""


def _called(facts: Facts, place: Place) -> tuple[bool, str]:
    """Returns whether a question calls a place by a name and not by a domain, and the text."""
    if ours := known.table().by_id.get(place.employer):
        return True, ours.name
    if place.kind == DOMAIN:
        return False, place.employer if "." in place.employer else place.label
    usual = "" if place.employer else facts.shared(_usual_name, place.exact)
    is_answerable = any(each.place.name_key == place.exact for each in _read_answer(facts, usual))
    return True, usual if usual and is_answerable else place.label


def _usual_name(facts: Facts, exact: str) -> str:
    """Returns the plainest of the ways in which papers and members spell a name."""
    if not exact:
        return ""
    of_papers = map(Place._make, facts.find(f"place is {exact}"))
    labels = {place.label for place in of_papers if place.exact == exact and not place.employer}
    labels.update(label for [label] in facts.find(f"spelled {exact}"))
    return min(labels, key=_plainness, default="")


def _plainness(label: str) -> tuple[bool, int, str]:
    return label.isupper() or label.islower() or "." in label, len(label), label


def _matches(facts: Facts, own: Reading) -> dict[Place, bool]:
    """Returns the papers' places that may be this one, each with whether it certainly is."""
    equals, same, different = _by_answers(facts, own)
    found: dict[Place, bool] = {}
    for reading in _paired_with(facts, own):
        alike = facts.shared(_search, reading)
        found |= {place: False for place, is_same in alike.items() if is_same}
    is_resolved = any(reading.place.employer for reading in equals)
    for reading in equals:
        for place, is_same in facts.shared(_search, reading).items():
            # Once an acronym is said to be one institution, it is no guess at another.
            if is_same or reading.place.employer or not (is_resolved and place.employer):
                found[place] = is_same or found.get(place, False)
    for handle in same:
        found |= dict.fromkeys(map(Place._make, facts.find(f"place is {handle}")), True)
    # An answer that tells "Maple College, Teasel" from "Maple College" leaves each equal to itself.
    if different := different - own.place.handles:
        return {place: is_same for place, is_same in found.items() if not different & place.handles}
    return found


def _search(facts: Facts, own: Reading) -> dict[Place, bool]:
    """Returns the papers' places that match one, after any answer about its name's meaning."""
    place = own.place
    found = places.matches(
        own, lambda key: facts.find(f"place {key}"), lambda name: facts.set_aside(VAGUE_NAMES, name)
    )
    if not (namesakes := [other for other in found if _is_one_name(place, other)]):
        return found
    answers = facts.find(f"name answer {place.exact}")
    is_ambiguous = own.is_ambiguous or _is_shared_acronym(facts, place)
    for other in namesakes:
        if is_ambiguous and not (place.town and place.town == other.town):
            found[other] = False
        if answers and not found[other]:
            if ("same",) in answers:
                found[other] = True
            else:
                del found[other]
    return found


def _is_shared_acronym(facts: Facts, place: Place) -> bool:
    """Returns whether a name is an acronym that fits two of the conference's institutions."""
    if " " in place.exact or not (place.label.isupper() or len(place.exact) <= _LONGEST_BARE):
        return False
    key = key_of((place.exact,))
    meanings = {meaning for [meaning] in facts.find(f"stands for {key}")}
    longer = map(Place._make, facts.find(f"place short {key}"))
    meanings.update(_meaning(each) for each in longer if " " in each.wordings)
    return len(meanings) > 1


def _meaning(place: Place) -> str:
    return place.employer or key_of(tuple(place.wordings.partition("|")[0].split()))


def _by_answers(facts: Facts, own: Reading) -> tuple[list[Reading], set[str], set[str]]:
    """Follows the chair's answers from a place, to the places that are the same, and so on.

    Returns the readings of all those, their handles, and the handles of those that are different.
    """
    equals, same, different = [own], set[str](), set[str]()
    for reading in equals:  # The list grows meanwhile.
        for handle in reading.place.handles:
            for other, is_same, *handles in facts.find(f"place answer {handle}"):
                (same if is_same else different).update(handles)
                further = _read_answer(facts, other) if is_same else ()
                equals += [each for each in further if each not in equals]
    return equals, same, different


def _handles_in_answer(facts: Facts, text: str, other: str) -> set[str]:
    """Returns the handles of the places that one side of an answer is about.

    That is a whole institution, with all its names and domains, unless the other side is in it too.
    """
    theirs = {reading.place.employer for reading in _read_answer(facts, other)}
    handles = {fold(text)}
    for reading in _read_answer(facts, text):
        place = reading.place
        if place.kind != places.UNIT:
            handles.add(place.name_key if place.employer in {"", *theirs} else place.employer_key)
    return handles - {""}


def _paired_with(facts: Facts, own: Reading) -> list[Reading]:
    texts = pairings.partners(facts, own.place)
    if texts and any(facts.find(f"committee host {each}") for each in (own.place.label, *texts)):
        return []
    return [reading for text in texts for reading in _read_answer(facts, text)]


def _postings(_: Facts, reading: Reading) -> set[Posting]:
    return {(f"place {key}", value) for key, value in reading.postings()}


def _postings_of_member(_: Facts, reading: Reading) -> set[Posting]:
    """Returns how a member spells an institution, and what its initials then stand for."""
    own = reading.place
    posted: set[Posting] = set()
    if own.exact and not own.employer:
        posted.add((f"spelled {own.exact}", (own.label,)))
    for place in [keys.place for keys in reading.keys[:1] if own.kind == NAME]:
        if " " in (words := place.wordings.partition("|")[0]):
            initials = key_of(("".join(word[0] for word in words.split()),))
            posted.add((f"stands for {initials}", (_meaning(place),)))
    return posted


def _workplaces_of(facts: Facts, person: Person) -> list[Reading]:
    posted = sorted(facts.find(f"workplace {person.trait}"))
    names = _names(facts, [text for kind, text in posted if kind == NAME])
    return names + _domains(facts, [text for kind, text in posted if kind == DOMAIN])


def _names(facts: Facts, cells: Iterable[str]) -> list[Reading]:
    return [reading for cell in cells for reading in facts.shared(_read_cell, cell)]


def _domains(facts: Facts, cells: Iterable[str]) -> list[Reading]:
    """Returns the organisations' domains in some cells, without shared hosts such as Gmail."""
    found = []
    for cell in cells:
        is_one_address = cell.count("@") == 1 and " " not in cell and "," not in cell
        found += facts.shared(_read_hosts, cell.partition("@")[2] if is_one_address else cell)
    return found


def _read_answer(facts: Facts, text: str) -> list[Reading]:
    """Reads one side of an answer. A main name in our table means that institution alone."""
    if employer := known.titled(text):
        return [readings.of_employer(text, employer)]
    return facts.shared(_read_cell, text)


def _read_cell(facts: Facts, cell: str) -> list[Reading]:
    """Reads a cell that should name institutions, but may have a domain in place of a name."""
    hosts = place_cells.hosts_among([cell])
    named = readings.of_names(cell, facts.directory) if hosts != cell.split() else []
    if cell.strip() and not (named or hosts):
        facts.set_aside(PLACEHOLDERS, cell.strip()[:LONGEST])
    return named + _domains(facts, hosts)


def _read_hosts(facts: Facts, text: str) -> list[Reading]:
    found = []
    for host in addresses.hosts_in(text):
        if addresses.is_shared_host(host):
            facts.set_aside(SHARED_HOSTS, host)
        elif addresses.organisation_domain(host):
            found.append(readings.of_host(host, facts.directory))
    return found
