"""Finds what gives a submission's authors away."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.pdfs.citations import searchable
from peerage.services.ingest.pdfs.inspection import Clue, Inspection
from peerage.shared.domain import addresses
from peerage.shared.domain.conflicts.identities import listed_authors
from peerage.shared.domain.findings import Finding
from peerage.shared.domain.institutions.affiliations import institutions_in
from peerage.shared.domain.names import words_of
from peerage.shared.domain.people import Paper

_FEWEST_SIGNED = 4  # Fewer signed papers than this say nothing of the conference's rules.
_SHORTEST_HANDLE = 6  # letters; a shorter name is in too many links by chance

# What anonymous submissions and their templates print in place of the authors.
_PLACEHOLDER = re.compile(
    r"(?i)anon|blind|omitted|withheld|redacted|under review|submission|paper (?:id|#|number)"
    r"|\bauthors?\b|affiliation|first.?(?:name|last)|last.?name|surname|xxx|cranberry|hippocampus"
    r"|@(?:example|domain|email|address|institution|university|uni)\.(?:com|org|edu|net)\b"
    r"|^(?:e?mail|permissions|name|user(?:name)?|john.?doe|jane.?doe)@"
)
_ANONYMOUS_OWNER = re.compile(r"(?i)anon|blind|submission|review|xxx|username")
_INSTITUTION = re.compile(
    r"Universi|Institut|Department|Dept\.|Laborato|College|School of|Academy|\b(?:Inc|Research)\b"
)
_PERSON = re.compile(r"[^\W\d_a-z](?:\.|[a-zà-ž][\w-]*) (?:[A-Z]\. )*[^\W\d_a-z][a-zà-ž]+")
_ADDRESS = re.compile(r"[\w.+}-]+ ?@[\w-]+(?:\.[\w-]+)+")
_NO_PERSON = re.compile(r"(?i)user|admin|owner|microsoft|office|latex|windows|template|ieee|acm")


class _Authors(NamedTuple):
    """What the papers' table says of a paper's authors. Each is keyed by its `searchable` form."""

    names: dict[str, str]
    mailboxes: set[str]
    institutions: dict[str, str]
    handles: set[str]  # what an account of theirs may be called

    @classmethod
    def of(cls, paper: Paper) -> "_Authors":
        names: dict[str, str] = {}
        handles: set[str] = set()
        for author in listed_authors(paper):
            words = [searchable(word) for word in words_of(author.name)]
            if len(full := [word for word in words if len(word) > 1]) > 1:
                forms = words, full, (full[0], full[-1]), (full[-1], full[0])
                names |= {" ".join(form): author.name for form in forms}
                handles |= {"".join(form).replace(" ", "") for form in forms}
                handles.add(full[0][0] + full[-1])
        mailboxes = {addresses.mailbox(each) for each in paper.authors if "@" in each}
        found = (each.text for cell in paper.institutions for each in institutions_in(cell))
        places = {searchable(name): name for name in found if len(name) > 2}
        return cls(names, mailboxes, places, {h for h in handles if len(h) >= _SHORTEST_HANDLE})


def find(submissions: Submissions) -> Iterator[Finding]:
    if not submissions.settings.anonymous:
        return
    is_mostly_signed = signed_majority(submissions)
    for paper, inspection in submissions.readable():
        authors = _Authors.of(submissions.papers[paper])
        if is_mostly_signed:  # The conference probably allows it, and a notice asks the chair.
            for finding in _byline(paper, inspection, authors):
                yield replace(finding, is_strong=False, weight=0)
        else:
            yield from _of_paper(paper, inspection, authors)


def signed_majority(submissions: Submissions) -> int:
    """Returns how many PDFs name their authors under the title if most do, and otherwise 0."""
    signed = [
        any(_byline(paper, inspection, _Authors.of(submissions.papers[paper])))
        for paper, inspection in submissions.readable()
    ]
    return sum(signed) if sum(signed) >= _FEWEST_SIGNED and 2 * sum(signed) > len(signed) else 0


def _of_paper(paper: str, inspection: Inspection, authors: _Authors) -> Iterator[Finding]:
    byline = list(_byline(paper, inspection, authors))
    yield from byline
    if not any(finding.is_strong for finding in byline):
        yield from _addresses(paper, inspection, authors)
        yield from _mentions(paper, inspection, authors)
    yield from _metadata(paper, inspection, authors)
    yield from _links(paper, inspection, authors)
    for clue in _clues(inspection, "thanks")[:1]:
        if not re.search(r"(?i)anonym|omitted|redacted|xxx", clue.text):
            yield _finding(paper, clue, False, 0.65, "acknowledges a funder or a person")
    for clue in _clues(inspection, "own_work")[:1]:
        if "anonym" not in clue.text.lower():
            yield _finding(paper, clue, False, 0.5, "cites a work as the authors' own")


def _byline(paper: str, inspection: Inspection, authors: _Authors) -> Iterator[Finding]:
    for clue in _clues(inspection, "byline"):
        has_address = any(not _PLACEHOLDER.search(a) for a in _ADDRESS.findall(clue.text))
        is_named = bool(_found_in(_without_marks(clue.text), authors.names))
        # The first words may be a subtitle, such as "Deep Research Agents".
        has_institution = any(map(_INSTITUTION.search, re.split("[,;]", clue.text)[1:]))
        if is_named or (_is_signed(clue) and (has_address or has_institution)):
            yield _finding(paper, clue, True, 0.9, "names the authors under the title")
        elif has_address or _is_signed(clue) or _found_in(clue.text, authors.institutions):
            yield _finding(paper, clue, False, 0.8, "seems to name the authors under the title")


def _is_signed(clue: Clue) -> bool:
    """Returns whether a byline starts with a person's name, and has no placeholder."""
    text = re.sub(r"(?i)corresponding authors?|authors? contributed", "", clue.text)
    first_line = text.partition(";")[0]
    is_name = _PERSON.match(first_line) and not re.search(r"\b(?:for|of|in|the|with)\b", first_line)
    return bool(is_name) and not _PLACEHOLDER.search(text)


def _addresses(paper: str, inspection: Inspection, authors: _Authors) -> Iterator[Finding]:
    """Yields an author's address anywhere, or else anybody's on the first page."""
    clues = _clues(inspection, "address")
    byline = " ".join(clue.text for clue in _clues(inspection, "byline"))
    others = [c for c in clues if c.page == 1 and c.text not in byline]
    if own := [c for c in clues if not authors.mailboxes.isdisjoint(_mailboxes_in(c.text))]:
        yield _finding(paper, own[0], True, 0.9, "has an author's e-mail address")
    elif others := [clue for clue in others if not _PLACEHOLDER.search(clue.text)]:
        yield _finding(paper, others[0], False, 0.7, "has an e-mail address")


def _mailboxes_in(address: str) -> set[str]:
    """Returns the mailbox of an address, or each of those in "{ada, ben}@north.example"."""
    users, _, host = address.rpartition("@")
    return {addresses.mailbox(f"{user}@{host}") for user in re.findall(r"[\w.+-]+", users)}


def _mentions(paper: str, inspection: Inspection, authors: _Authors) -> Iterator[Finding]:
    """Yields the authors' names and institutions in the text, which may be in the third person."""
    if not (authors.names or authors.institutions):
        return
    pages = inspection.names_by_page()
    for what, known in (
        ("an author", authors.names),
        ("an author's institution", authors.institutions),
    ):
        found = [(n, _found_in_searchable(page, known)) for n, page in enumerate(pages, 1)]
        if found := [(number, names) for number, names in found if names]:
            page, names = found[0]
            yield Finding(
                paper=paper,
                is_strong=False,
                weight=0.6 if known is authors.names else 0.4,
                evidence=f"Page {page} names {what} outside the references: {', '.join(names)}.",
                grounds=" ".join(sorted({name for _, own in found for name in own})),
                page=page,
                phrases=names,
            )


def _metadata(paper: str, inspection: Inspection, authors: _Authors) -> Iterator[Finding]:
    for clue in _clues(inspection, "metadata"):
        is_author = bool(_found_in(clue.text, authors.names))
        is_placeholder = _PLACEHOLDER.search(clue.text) or _NO_PERSON.search(clue.text)
        if is_author or (len(searchable(clue.text)) > 3 and not is_placeholder):
            yield Finding(
                paper=paper,
                is_strong=is_author,
                weight=0.7 if _PERSON.search(clue.text) else 0.3,
                evidence=f"The PDF's properties give its author as “{clue.text}”.",
                grounds=f"metadata {clue.text}",
                text=clue.text,
            )


def _links(paper: str, inspection: Inspection, authors: _Authors) -> Iterator[Finding]:
    def has_handle(clue: Clue) -> bool:
        parts = re.split(r"[/.~0-9]", re.sub(r"[_-]", "", clue.text.lower()))
        return not authors.handles.isdisjoint(parts)

    offered = [c for c in _clues(inspection, "own_link") if not _is_anonymous_link(c.text)]
    if named := list(filter(has_handle, offered)):
        yield _finding(
            paper, named[0], True, 0.8, "offers its work at a link with an author's name"
        )
    elif offered:
        yield _finding(
            paper, offered[0], False, 0.75, "offers its work at a link that may name the authors"
        )
    elif named := list(filter(has_handle, _clues(inspection, "link"))):
        yield _finding(paper, named[0], False, 0.6, "has a link with an author's name")


def _is_anonymous_link(url: str) -> bool:
    """Returns whether a link's account is anonymous. Its repository's name does not matter."""
    host, *path = url.rpartition("//")[2].split("/")
    owner = next((part for part in path if part not in ("datasets", "spaces", "view")), "")
    return "view_only" in url or bool(_ANONYMOUS_OWNER.search(f"{host}/{owner}"))


def _finding(paper: str, clue: Clue, is_strong: bool, weight: float, fact: str) -> Finding:
    return Finding(
        paper=paper,
        is_strong=is_strong,
        weight=weight,
        evidence=f"Page {clue.page} {fact}: “{clue.text}”",
        grounds=f"{clue.kind} {clue.text}",
        page=clue.page,
        boxes=[clue.box] if clue.box else [],
    )


def _clues(inspection: Inspection, kind: str) -> list[Clue]:
    return [clue for clue in inspection.clues if clue.kind == kind]


def _found_in(text: str, known: dict[str, str]) -> list[str]:
    return _found_in_searchable(searchable(text), known) if known else []


def _found_in_searchable(text: str, known: dict[str, str]) -> list[str]:
    padded = f" {text} "
    return list(dict.fromkeys(typed for form, typed in known.items() if f" {form} " in padded))


def _without_marks(byline: str) -> str:
    """Returns a byline without the numbers and signs that tie names to institutions."""
    return re.sub(r"[0-9*∗⋆†‡§¶]", " ", byline)
