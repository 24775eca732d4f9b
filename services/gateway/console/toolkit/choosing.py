"""Picking a person or a paper by typing: suggestions, and resolving the typed text to an id."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from peerage.services.gateway.console.toolkit.listing import matching, plain_letters
from peerage.services.gateway.reporting.glossary import CONFLICT_MARKS
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member, Paper
from peerage.shared.errors import BadInputError, listed, shown

_MOST_SUGGESTED = 10


class Choice(NamedTuple):
    id: str
    name: str
    detail: str = ""  # an institution or a track, to tell namesakes apart
    address: str = ""

    @property
    def label(self) -> str:
        """The text that the input field holds once this choice is picked."""
        return f"{' '.join(self.name.split())} ({self.id})" if self.name else self.id


def people(members: Iterable[Member], *, with_addresses: bool = True) -> list[Choice]:
    return [
        Choice(member.id, member.name, member.institution, member.email if with_addresses else "")
        for member in members
    ]


def papers(records: Iterable[Paper], hidden: Collection[str]) -> list[Choice]:
    return [
        Choice(paper.id, paper.title, paper.track) for paper in records if paper.id not in hidden
    ]


def suggestions(
    choices: Iterable[Choice], typed: str, conflict_of: Callable[[str], str | None] = lambda _: None
) -> list[dict[str, str]]:
    """Returns the first choices that contain the typed words, as JSON for the script.

    `conflict_of` gives the certainty of a choice's conflict with the page's paper or person.
    """
    found = sorted(containing(choices, typed), key=lambda choice: choice.id != typed)

    def detail(choice: Choice) -> str:
        mark = CONFLICT_MARKS.get(conflict_of(choice.id) or "", "").capitalize()
        return ", ".join(filter(None, [mark, choice.detail, choice.address]))

    return [{"label": each.label, "detail": detail(each)} for each in found[:_MOST_SUGGESTED]]


def chosen(choices: list[Choice], typed: str, noun: str) -> str:
    """Returns the id of the choice that the text names in full. A partial name is refused."""
    if not (typed := typed.strip()):
        raise BadInputError(f"Choose a {noun}.")
    if any(choice.id == typed for choice in choices):
        return typed
    plain = plain_letters(typed).split()
    near = containing(choices, typed)
    exact = [choice for choice in near if choice.label == typed] or [
        choice
        for choice in near
        if plain in (plain_letters(choice.name).split(), [choice.address], [choice.id.lower()])
    ]
    if len(exact) == 1:
        return exact[0].id
    if labels := listed((choice.label for choice in exact or near), 5):
        raise BadInputError(f"Which {noun} is {shown(typed)}? Choose one from the list: {labels}.")
    raise BadInputError(f"There is no {noun} called {shown(typed)}.")


def tracks(papers: Iterable[Paper]) -> list[str]:
    """Returns the papers' tracks, listing only one spelling of each."""
    spellings = sorted({paper.track for paper in papers} - {""})
    return list({fold(track): track for track in spellings}.values())


def containing(choices: Iterable[Choice], typed: str) -> list[Choice]:
    return matching(choices, typed.replace("(", " ").replace(")", " "), Choice._fields)
