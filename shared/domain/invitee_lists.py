"""Lists of people to invite, as each platform's own form for inviting takes them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from peerage.shared.domain.addresses import is_address
from peerage.shared.errors import BadInputError, listed, shown
from peerage.shared.files.spreadsheets import upload_bytes


class Invitee(NamedTuple):
    name: str
    email: str
    institution: str


def _cmt(people: Sequence[Invitee]) -> bytes:
    """Tab-delimited: first name, middle initial, last name, address and organization."""

    def row(person: Invitee) -> list[str]:
        first, last = _first_and_last(person)
        return [first, "", last, person.email, _plain(person.institution, '"')]

    return upload_bytes(None, map(row, people), "\t")


def _openreview(people: Sequence[Invitee]) -> bytes:
    """Lines of an address and a name. The form refuses parentheses."""
    lines = (", ".join(filter(None, (p.email, _plain(_in_order(p.name), ",()")))) for p in people)
    return "".join(f"{line}\n" for line in lines).encode()


def _hotcrp(people: Sequence[Invitee]) -> bytes:
    """The table for the bulk update of users, which adds them to the committee at once."""
    rows = ((_plain(p.name), p.email, _plain(p.institution), "pc") for p in people)
    return upload_bytes(("name", "email", "affiliation", "roles"), rows)


def _easychair(people: Sequence[Invitee]) -> bytes:
    """Lines of First Last <address>, with quotation marks around a name of several words."""

    def line(person: Invitee) -> str:
        names = (f'"{name}"' if " " in name else name for name in _first_and_last(person))
        return f"{' '.join(names)} <{person.email}>\n"

    return "".join(map(line, people)).encode()


# By platform: the file's name, and what writes it.
LISTS: dict[str, tuple[str, Callable[[Sequence[Invitee]], bytes]]] = {
    "cmt": ("cmt-invitees.txt", _cmt),
    "openreview": ("openreview-invitees.txt", _openreview),
    "hotcrp": ("hotcrp-invitees.csv", _hotcrp),
    "easychair": ("easychair-invitees.txt", _easychair),
}


def write(platform: str, people: Sequence[Invitee]) -> tuple[str, bytes]:
    """Returns the name and the content of a platform's list, of the people with an address."""
    if platform not in LISTS:
        raise BadInputError(
            f"There is no list of invitees for {shown(platform)}: choose from {listed(LISTS)}."
        )
    name, writer = LISTS[platform]
    return name, writer([person for person in people if is_address(person.email)])


def _first_and_last(person: Invitee) -> tuple[str, str]:
    """Splits a name. The platforms need both parts, so the address stands in for a missing name."""
    name = _in_order(person.name) or person.email.partition("@")[0]
    if "," in person.name:
        last, _, first = person.name.partition(",")
    else:
        first, _, last = _plain(name, '<>"').rpartition(" ")
    first, last = (_plain(part, ',<>"') for part in (first, last))
    return first or last, last or first


def _in_order(name: str) -> str:
    last, _, first = name.partition(",")
    return _plain(f"{first} {last}")


def _plain(text: str, refused: str = "") -> str:
    """Returns a text on one line, without the `refused` characters."""
    return " ".join(re.sub(f"[\\s{re.escape(refused)}]", " ", text).split())
