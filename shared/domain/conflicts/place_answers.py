"""The questions about institutions and domains, and what a chair's answers to them mean."""

from peerage.shared.domain.conflicts.evidence import Question
from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.conflicts.place_cells import read_answer
from peerage.shared.domain.institutions import known, places
from peerage.shared.domain.institutions.affiliations import institutions_in
from peerage.shared.domain.institutions.places import DOMAIN, Place, Reading
from peerage.shared.domain.names import fold


def post(facts: Facts, one: str, other: str, is_same: bool) -> None:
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


def is_known(facts: Facts, text: str) -> bool:
    """Returns whether a side of an answer is some paper's or some member's place."""
    handles = _handles_in_answer(facts, text, "")
    return any(facts.find(f"place is {h}") or facts.find(f"member at {h}") for h in handles)


def question(facts: Facts, own: Place, other: Place) -> Question:
    """Asks whether two places are one, in the same words for all their spellings and towns."""
    if is_one_name(own, other):
        name = facts.shared(_usual_name, own.exact) or own.label
        return Question("institution", name, name)
    sides = [facts.shared(_called, own), facts.shared(_called, other)]
    if fold(sides[0][1]) == fold(sides[1][1]):
        sides = [(place.kind != DOMAIN, place.in_full) for place in (own, other)]
    (is_name, first), (_, second) = sorted(sides)
    return Question("institution" if is_name else "domain", first, second)


def is_one_name(one: Place, other: Place) -> bool:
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
    is_answerable = any(each.place.name_key == place.exact for each in read_answer(facts, usual))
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


def followed_from(facts: Facts, own: Reading) -> tuple[list[Reading], set[str], set[str]]:
    """Follows the chair's answers from a place, to the places that are the same, and so on.

    Returns the readings of all those, their handles, and the handles of those that are different.
    """
    equals, same, different = [own], set[str](), set[str]()
    for reading in equals:  # The list grows meanwhile.
        for handle in sorted(reading.place.handles):
            for other, is_same, *handles in sorted(facts.find(f"place answer {handle}")):
                further = read_answer(facts, other) if is_same else []
                employers = {each.place.employer for each in (*equals, *further)} - {""}
                if len(employers) > 1 and not reading.place.employer and reading is not own:
                    continue  # An acronym that stands for two institutions does not join them.
                (same if is_same else different).update(handles)
                equals += [each for each in further if each not in equals]
    return equals, same, different


def _handles_in_answer(facts: Facts, text: str, other: str) -> set[str]:
    """Returns the handles of the places that one side of an answer is about.

    That is a whole institution, with all its names and domains, unless the other side is in it too.
    """
    theirs = {reading.place.employer for reading in read_answer(facts, other)}
    handles = {fold(text)}
    for reading in read_answer(facts, text):
        place = reading.place
        if place.kind != places.UNIT:
            handles.add(place.name_key if place.employer in {"", *theirs} else place.employer_key)
    return handles - {""}
