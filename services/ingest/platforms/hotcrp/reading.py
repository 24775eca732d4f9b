"""Reads HotCRP's downloads. A person's id is their address."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from peerage.services.ingest.platforms.decided import Decided
from peerage.services.ingest.platforms.exports import Export, Format, columns
from peerage.services.ingest.platforms.hotcrp.seats import Seats, read_assignments
from peerage.services.ingest.platforms.responses import Response, ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation, identifier, split
from peerage.services.ingest.readers.matrices import score_in
from peerage.services.ingest.readers.tables import Table
from peerage.shared.api.records import ROLES
from peerage.shared.domain import scales
from peerage.shared.domain.fields import keyword
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.errors import Place
from peerage.shared.files.spreadsheets import unescape_formula
from peerage.shared.records.kinds import BIDS, CONFLICTS, EXPERTISE, META_REVIEWS, REVIEWS

_NAMES = {"first": "given_name", "last": "family_name"}
_EXPERTISE = {"X": 3, "Y": 2, "Z": 1}
_CONFLICTED = -100

_ROLE_TAGS = {
    **dict.fromkeys(("ac", "areachair", "area_chair", "metareviewer"), "area_chair"),
    **dict.fromkeys(("sac", "seniorareachair", "senior_area_chair"), SENIOR),
}
_REPEATED = "title|given_name|family_name|first|last"  # Other files have these.
_NOT_QUESTIONS = "title decision review reviewername"


def _name(person: dict[str, Any]) -> str:
    parts = (person.get(key) for key in ("name", "given_name", "first", "family_name", "last"))
    return " ".join(str(part) for part in parts if part)


def _read_papers(translation: Translation, export: Export) -> None:
    translation.expect(CONFLICTS)
    decided = translation.gathered(Decided)
    for number, paper in enumerate(_unwrapped(export.json()), 1):
        place = Place(f"{export.name}, item {number}")
        if not isinstance(paper, dict) or "pid" not in paper or "error" in paper:
            translation.report.tally(export.name, "skipped, as they are not papers")
            continue
        authors = [author for author in _items(paper.get("authors")) if isinstance(author, dict)]
        contacts = [person for person in _items(paper.get("contacts")) if isinstance(person, dict)]
        translation.list_in(
            translation.papers,
            place,
            paper["pid"],
            title=str(paper.get("title") or ""),
            abstract=str(paper.get("abstract") or ""),
            authors=[str(person.get("email") or "") for person in authors + contacts],
            author_names=[_name(author) for author in authors],
            institutions=[str(author.get("affiliation") or "") for author in authors],
            subjects=[str(topic) for topic in _items(paper.get("topics"))],
            # A draft was never submitted.
            status=str(paper.get("status") or ""),
        )
        translation.has_no_primary |= bool(paper.get("topics"))
        if name := paper.get("decision"):
            accepts = {"accept": True, "reject": False}.get(str(paper.get("status")))
            decided.add(paper["pid"], str(name), accepts=accepts)
        conflicts = paper.get("pc_conflicts")
        for address in _items(conflicts):
            declared = conflicts[address] if isinstance(conflicts, dict) else True
            if declared:
                reason = declared if isinstance(declared, str) else "declared in HotCRP"
                translation.pair(CONFLICTS, place, paper["pid"], address, reason=reason)


def _unwrapped(values: list[Any]) -> Iterator[Any]:
    """Yields the papers of a download, or of an answer of the API, which lists them under a key."""
    for value in values:
        is_answer = isinstance(value, dict) and "pid" not in value and "ok" in value
        yield from _items(value.get("papers", [value.get("paper")])) if is_answer else [value]


def _read_paper_list(translation: Translation, table: Table) -> None:
    """Reads the CSV of a list of papers. The JSON has more, so its papers stay as they are."""
    decided = translation.gathered(Decided)
    for place, row in table.records():
        if identifier(row["id"]) in translation.papers:
            continue
        status = row.get("status", "")
        if verdict_of(status) is not None:
            decided.add(row["id"], status)
        texts = {name: row[name] for name in ("title", "abstract") if name in row}
        translation.list_in(translation.papers, place, row["id"], **texts, status=status)


def _read_authors(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        about = {"author_names": [_name(row)], "institutions": [row.get("affiliation", "")]}
        translation.detail(
            translation.papers,
            place,
            row["paper"],
            title=row.get("title", ""),
            authors=[row["email"]],
            **({} if row.get("iscontact") == "nonauthor" else about),
        )


def _items(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else []


def _read_committee(translation: Translation, table: Table) -> None:
    topics = [column for column in table.columns if column.lower().startswith("topic:")]
    for place, row in table.records():
        if {"pc", "unlistedpc"}.isdisjoint(row["roles"].lower().split()):
            translation.report.tally(table.file, "skipped, as they are not on the committee")
            continue
        interest = {
            topic.partition(":")[2].strip(): ReviewAnswer(row[topic]).number
            for topic in topics
            if row[topic]
        }
        if unread := list(interest.values()).count(None):
            translation.report.tally(
                table.file, "interests in topics skipped, as not numbers", unread
            )
        liked = {topic: level for topic, level in interest.items() if level and level > 0}
        tags = row.get("tags", "").replace(" #", " ").lstrip("#").split()
        groups = [tag.partition("#")[0] for tag in tags]
        roles = [_ROLE_TAGS[word] for word in map(keyword, groups) if word in _ROLE_TAGS]
        disabled = row.get("disabled", "").lower() in ("yes", "y", "1", "true")
        translation.list_in(
            translation.reviewers,
            place,
            row["email"],
            name=_name(row),
            email=identifier(row["email"]),
            aliases=[row.get("preferred_email", "")],
            institution=row["affiliation"],
            region=row.get("country", ""),
            groups=groups,
            **({"role": max(roles, key=(*ROLES, SENIOR).index)} if roles else {}),
            collaborators=split(row.get("collaborators", ""), "\n"),
            subjects=sorted(liked, key=lambda topic: -liked[topic]),
            **({"max_load": 0} if disabled else {}),
        )


def _read_preferences(translation: Translation, table: Table) -> None:
    """Reads preferences as bids, each reviewer's highest as eager and their lowest as unwilling.

    Every reviewer has a scale of their own.
    """
    translation.expect(BIDS)
    by_reviewer = defaultdict(list)
    for place, row in table.records():
        pair = row["paper"], row["email"]
        cell = row["preference"].upper()
        if expertise := _EXPERTISE.get(row.get("expertise", "").upper() or cell[-1:]):
            translation.pair(EXPERTISE, place, *pair, expertise=expertise)
        value = score_in(cell.rstrip("XYZ") or "0", table, place.row or 0, translation.report) or 0
        if row.get("conflict"):
            translation.pair(CONFLICTS, place, *pair, reason="")
        elif value <= _CONFLICTED:
            translation.pair(CONFLICTS, place, *pair, reason="preference of -100 or less")
        elif value:
            by_reviewer[identifier(row["email"])].append((place, pair, value))
    neutral = scales.BIDS.weight(scales.NO_BID)
    for preferences in by_reviewer.values():
        lowest = min(value for _, _, value in preferences)
        highest = max(value for _, _, value in preferences)
        for place, pair, value in preferences:
            shift = (1 - neutral) * value / highest if value > 0 else -neutral * value / lowest
            translation.pair(BIDS, place, *pair, bid=round(neutral + shift, 6))


def _read_conflicts(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        translation.pair(CONFLICTS, place, row["paper"], row["email"], reason=row["conflicttype"])


def _read_topics(translation: Translation, table: Table) -> None:
    translation.has_no_primary = True
    for place, row in table.records():
        topics = [] if row["topic"] == "<none>" else [row["topic"]]
        translation.detail(
            translation.papers, place, row["paper"], title=row["title"], subjects=topics
        )


def _read_reviews(translation: Translation, table: Table) -> None:
    translation.expect(REVIEWS, META_REVIEWS)
    if "email" not in table.columns:
        translation.report.warn(
            f"{table.file}: has no addresses, so reviewers cannot be calibrated"
        )
    for place, row in table.records():
        paper = row.pop("paper")
        address = row.pop("email", "")
        writer = address or f"review {row.get('review') or f'{paper}-{place.row}'}"
        answers = {
            heading: ReviewAnswer(unescape_formula(cell))
            for heading, cell in row.items()
            if heading not in _NOT_QUESTIONS.split()
        }
        translation.gathered(Seats).written.append(Response(place, paper, writer, answers))


FORMATS = [
    Format("HotCRP papers", _read_papers, test=lambda export: export.is_json_with("pid")),
    Format(
        "HotCRP list of papers",
        _read_paper_list,
        columns("id title", "status abstract"),
        test=lambda export: (
            not export.has_standard_name
            and (re.search(r"(^|_)data(?![a-z])", export.stem) or export.names("ovemer"))
        ),
    ),
    Format(
        "HotCRP authors",
        _read_authors,
        columns("paper given_name family_name email", "title affiliation iscontact", **_NAMES),
        test=lambda export: export.names("iscontact") or "author" in export.stem,
    ),
    Format("HotCRP assignments", read_assignments, columns("paper action email", used=_REPEATED)),
    Format(
        "HotCRP conflicts", _read_conflicts, columns("paper email conflicttype", used=_REPEATED)
    ),
    Format(
        "HotCRP preferences",
        _read_preferences,
        columns("paper email preference", "conflict expertise", _REPEATED),
    ),
    Format("HotCRP topics", _read_topics, columns("paper title topic")),
    Format(
        "HotCRP reviews",
        _read_reviews,
        columns("paper title", f"email {_NOT_QUESTIONS}", ".*"),
        test=lambda export: (
            not export.names("reviewer")
            and (
                export.names("review", "reviewername")
                or export.stem.endswith(("reviews", "scores"))
            )
        ),
    ),
    Format(
        "HotCRP committee",
        _read_committee,
        columns(
            "email affiliation roles",
            "given_name family_name tags country disabled preferred_email collaborators name",
            "topic:.*",
            **_NAMES,
        ),
    ),
]
