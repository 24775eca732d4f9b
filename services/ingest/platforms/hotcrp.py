"""Reads HotCRP's downloads and writes its bulk updates. A person's id is their email address."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from peerage.services.ingest.platforms.decisions import PlatformDecisions, note_decision
from peerage.services.ingest.platforms.formats import ExportedFile, Format, columns
from peerage.services.ingest.platforms.outgoing import OutgoingResults
from peerage.services.ingest.platforms.responses import Response, ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation, identifier, split
from peerage.services.ingest.readers.headings import spelling
from peerage.services.ingest.readers.matrices import score_in
from peerage.services.ingest.readers.notes import objects_in
from peerage.services.ingest.readers.rows import Table
from peerage.shared.api.records import highest_role
from peerage.shared.domain import scales
from peerage.shared.domain.fields import keyword
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import Place, shown
from peerage.shared.files.spreadsheets import unescape_formula, upload_bytes
from peerage.shared.notices import ExportNotice, FileNotice
from peerage.shared.records.kinds import (
    BIDS,
    CONFLICTS,
    EXPERTISE,
    META_REVIEWS,
    PROPOSED,
    REVIEWS,
)

RECOGNITION_ORDER = 10
TAKES_REMOVALS = True
GOES_BY_ADDRESS = True
TAKES_SENIORS = True

_REVIEW_TYPES = "primary secondary optional pc external".split()
_ROLE_OF_ACTION = {
    **{f"{kind}{ending}": "reviewer" for kind in _REVIEW_TYPES for ending in ("", "review")},
    "review": "reviewer",
    "meta": "area_chair",
    "metareview": "area_chair",
    "lead": SENIOR,
}

_ROLES = re.compile("((unlistedpc|pc|chair|sysadmin)_?)+")
_NAMES = {"first": "given_name", "last": "family_name"}
_EXPERTISE = {"X": 3, "Y": 2, "Z": 1}
_CONFLICTED = -100

_ROLE_TAGS = {
    **dict.fromkeys(("ac", "areachair", "area_chair", "metareviewer"), "area_chair"),
    **dict.fromkeys(("sac", "seniorareachair", "senior_area_chair"), SENIOR),
}
_REPEATED = "title|given_name|family_name|first|last"  # also in other files, so not warned of
_NOT_QUESTIONS = "title|decision|review|reviewername"

# HotCRP has no senior area chairs. Its discussion lead also reads reviews without writing one.
ACTIONS = {"reviewer": "primary", "area_chair": "metareview", SENIOR: "lead"}
_DECISIONS = {"accept": "Accepted", "reject": "Rejected"}


@dataclass
class _Assignments:
    """HotCRP's assignments and reviews. Only the assignments show which are metareviews."""

    held: dict[tuple[str, str, str], Place] = field(default_factory=dict)  # paper, address, role
    written: list[Response] = field(default_factory=list)

    def finish(self, translation: Translation) -> None:
        role_of = self._roles(translation)
        for (paper, address, role), place in self.held.items():
            if role == role_of[address]:
                translation.add_pair(PROPOSED, place, paper, address)
            elif role == SENIOR:
                translation.report.ignore(
                    place.file, "discussion lead", "the person is not a senior area chair"
                )
            else:
                # HotCRP allows a person one seat per paper, so a new seat would overwrite this one.
                reason = "has a seat of another kind on it"
                translation.add_decline(place, paper, address, reason)
                translation.report.ignore(place.file, "seat", "the member has another role")
        for response in self.written:
            seat = identifier(response.paper), identifier(response.reviewer), "area_chair"
            responses = translation.meta_reviews if seat in self.held else translation.reviews
            responses.append(response)

    def _roles(self, translation: Translation) -> dict[str, str]:
        """Returns each assigned person's role. Somebody with only metareviews is an area chair."""
        kinds = defaultdict(set)
        for _, address, role in self.held:
            kinds[address].add(role)
        role_of, promoted = {}, []
        for address, own in kinds.items():
            entry = translation.reviewers.get(address)
            role_of[address] = translation.role_of(address)
            is_open = role_of[address] == "reviewer" and not translation.stated_role_of(address)
            if is_open and own - {SENIOR} == {"area_chair"}:
                role_of[address] = "area_chair"
                if entry:
                    entry.values["role"] = "area_chair"
                    promoted.append(address)
        translation.report.note(*(FileNotice.TAKEN_FOR_AREA_CHAIRS(person=p) for p in promoted))
        return role_of


def _read_assignments(translation: Translation, table: Table) -> None:
    translation.expect(PROPOSED)
    for place, row in table.records():
        action = row["action"].lower()
        if action == "clearreview" and "@" not in row["email"]:
            continue  # The download starts each paper with such a row.
        if "@" not in row["email"]:
            translation.report.skip(table.file, "row", "the email address is missing")
        elif action == "conflict":
            translation.add_pair(CONFLICTS, place, row["paper"], row["email"])
        elif action == "declined":  # Only a pull writes these rows.
            translation.add_decline(place, row["paper"], row["email"], "left the site")
        elif role := _ROLE_OF_ACTION.get(action):
            seat = identifier(row["paper"]), identifier(row["email"]), role
            translation.deferred(_Assignments).held[seat] = place
        else:
            translation.report.ignore(table.file, "row", f"the action is {shown(action)}")


def _name(person: dict[str, Any]) -> str:
    parts = (person.get(key) for key in ("name", "given_name", "first", "family_name", "last"))
    return " ".join(str(part) for part in parts if part)


def _read_papers(translation: Translation, export: ExportedFile) -> None:
    translation.expect(CONFLICTS)
    decided = translation.deferred(PlatformDecisions)
    for number, paper in enumerate(_unwrapped(export.json()), 1):
        place = Place(f"{export.name}, item {number}")
        if not isinstance(paper, dict) or "pid" not in paper or "error" in paper:
            translation.report.skip(
                export.name, "item", "the JSON has something other than a paper"
            )
            continue
        authors = objects_in(paper.get("authors"))
        contacts = objects_in(paper.get("contacts"))
        translation.add_paper(
            place,
            paper["pid"],
            title=str(paper.get("title") or ""),
            abstract=str(paper.get("abstract") or ""),
            authors=[str(person.get("email") or "") for person in authors + contacts],
            author_names=[_name(author) for author in authors],
            institutions=[str(author.get("affiliation") or "") for author in authors],
            subjects=[str(topic) for topic in _items(paper.get("topics"))],
            # "draft" means that the paper was never submitted.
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
                translation.add_pair(CONFLICTS, place, paper["pid"], address, reason=reason)


def _unwrapped(values: list[Any]) -> Iterator[Any]:
    """Yields the papers in a JSON download, or in an API reply, which nests them under a key."""
    for value in values:
        is_answer = isinstance(value, dict) and "pid" not in value and "ok" in value
        yield from _items(value.get("papers", [value.get("paper")])) if is_answer else [value]


def _read_paper_list(translation: Translation, table: Table) -> None:
    """Reads the CSV list of papers, skipping papers already read from the fuller JSON."""
    for place, row in table.records():
        if identifier(row["id"]) in translation.papers:
            continue
        status = row.get("status", "")
        note_decision(translation, row["id"], status)
        texts = {name: row[name] for name in ("title", "abstract") if name in row}
        topics = split(row.get("topics", ""))
        translation.has_no_primary |= bool(topics)
        translation.add_paper(place, row["id"], **texts, status=status, subjects=topics)


def _read_authors(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        about = {"author_names": [_name(row)], "institutions": [row.get("affiliation", "")]}
        translation.amend_paper(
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
            translation.report.ignore(table.file, "row", "the person is not on the committee")
            continue
        interest = {
            topic.partition(":")[2].strip(): ReviewAnswer(row[topic]).number
            for topic in topics
            if row[topic]
        }
        if unread := list(interest.values()).count(None):
            translation.report.skip(
                table.file, "topic interest", "the value is not a number", unread
            )
        liked = {topic: level for topic, level in interest.items() if level and level > 0}
        tags = row.get("tags", "").replace(" #", " ").lstrip("#").split()
        groups = [tag.partition("#")[0] for tag in tags]
        roles = [_ROLE_TAGS[word] for word in map(keyword, groups) if word in _ROLE_TAGS]
        disabled = row.get("disabled", "").lower() in ("yes", "y", "1", "true")
        translation.add_reviewer(
            place,
            row["email"],
            name=_name(row),
            email=identifier(row["email"]),
            aliases=[row.get("preferred_email", "")],
            institution=row.get("affiliation", ""),
            region=row.get("country", ""),
            groups=groups,
            **({"role": highest_role(*roles)} if roles else {}),
            collaborators=split(row.get("collaborators", ""), "\n"),
            subjects=sorted(liked, key=lambda topic: -liked[topic]),
            **({"max_load": 0} if disabled else {}),
        )


def _read_preferences(translation: Translation, table: Table) -> None:
    """Reads preferences as bids: each reviewer's highest is eager, and their lowest unwilling.

    They are scaled per reviewer, as HotCRP lets everyone choose their own range.
    """
    translation.expect(BIDS)
    by_reviewer = defaultdict(list)
    for place, row in table.records():
        pair = row["paper"], row["email"]
        cell = row["preference"].upper()
        if expertise := _EXPERTISE.get(row.get("expertise", "").upper() or cell[-1:]):
            translation.add_pair(EXPERTISE, place, *pair, expertise=expertise)
        value = score_in(cell.rstrip("XYZ") or "0", table, place.row) or 0
        if row.get("conflict"):
            translation.add_pair(CONFLICTS, place, *pair, reason="")
        elif value <= _CONFLICTED:
            translation.add_pair(CONFLICTS, place, *pair, reason="preference of -100 or less")
        elif value:
            by_reviewer[identifier(row["email"])].append((place, pair, value))
    neutral = scales.BIDS.weight(scales.NO_BID)
    for preferences in by_reviewer.values():
        lowest = min(value for _, _, value in preferences)
        highest = max(value for _, _, value in preferences)
        for place, pair, value in preferences:
            shift = (1 - neutral) * value / highest if value > 0 else -neutral * value / lowest
            translation.add_pair(BIDS, place, *pair, bid=round(neutral + shift, 6))


def _read_conflicts(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        translation.add_pair(
            CONFLICTS, place, row["paper"], row["email"], reason=row["conflicttype"]
        )


def _read_topics(translation: Translation, table: Table) -> None:
    translation.has_no_primary = True
    for place, row in table.records():
        topics = [] if row["topic"] == "<none>" else [row["topic"]]
        translation.amend_paper(place, row["paper"], title=row["title"], subjects=topics)


def _read_reviews(translation: Translation, table: Table) -> None:
    translation.expect(REVIEWS, META_REVIEWS)
    if "email" not in table.columns:
        remedy = "Download the reviews with their reviewers' addresses"
        translation.report.note(FileNotice.REVIEWS_ANONYMOUS(file=table.file, remedy=remedy))
    for place, row in table.records():
        paper = row.pop("paper")
        address = row.pop("email", "")
        writer = address or f"review {row.get('review') or f'{paper}-{place.row}'}"
        answers = {
            heading: ReviewAnswer(unescape_formula(cell))
            for heading, cell in row.items()
            if not re.fullmatch(_NOT_QUESTIONS, spelling(heading))
        }
        translation.deferred(_Assignments).written.append(Response(place, paper, writer, answers))


def _has_hotcrps_roles(export: ExportedFile) -> bool:
    """Tells HotCRP's list from a chair's own, whose roles are words such as "PC member"."""
    cells = (cell for row in export.header_rows for cell in row)
    return export.has_column("follow") or any(map(_ROLES.fullmatch, cells))


FORMATS = [
    Format("HotCRP papers", _read_papers, test=lambda export: export.is_json_with("pid")),
    Format(
        "HotCRP list of papers",
        _read_paper_list,
        columns("id title", "status abstract topics"),
        test=lambda export: (
            not export.has_standard_name
            and (re.search(r"(^|_)data(?![a-z])", export.stem) or export.has_column("ovemer"))
        ),
    ),
    Format(
        "HotCRP authors",
        _read_authors,
        columns("paper given_name family_name email", "title affiliation iscontact", **_NAMES),
        test=lambda export: export.has_column("iscontact") or "author" in export.stem,
    ),
    Format(
        "HotCRP assignments", _read_assignments, columns("paper action email", redundant=_REPEATED)
    ),
    Format(
        "HotCRP conflicts",
        _read_conflicts,
        columns("paper email conflicttype", redundant=_REPEATED),
    ),
    Format(
        "HotCRP preferences",
        _read_preferences,
        columns("paper email preference", "conflict expertise", redundant=_REPEATED),
    ),
    Format("HotCRP topics", _read_topics, columns("paper title topic")),
    Format(
        "HotCRP reviews",
        _read_reviews,
        columns("paper", "email", ".*", _NOT_QUESTIONS),
        test=lambda export: (
            export.has_column("title")
            and not export.has_column("reviewer")
            and (
                export.has_column("review", "reviewername")
                or export.stem.endswith(("reviews", "scores"))
            )
        ),
    ),
    Format(
        "HotCRP committee",
        _read_committee,
        columns(
            "email roles",
            "given_name family_name affiliation country preferred_email collaborators tags "
            "disabled",
            "topic:.*",
            **_NAMES,
        ),
        test=_has_hotcrps_roles,
    ),
]


def write(results: OutgoingResults) -> dict[str, bytes]:
    results.require_addresses()
    files = {}
    if results.pairs or results.removed:
        addresses, former = results.addresses, {**results.addresses, **results.former_addresses}
        leads = set(results.removed_seniors)
        actions = [
            (paper, "clearlead" if (paper, name) in leads else "clearreview", former[name])
            for paper, name in results.removed
            if name in former
        ]
        unknown = (pair for pair in results.removed if pair[1] not in former)
        results.report.note(*(ExportNotice.REMOVE_BY_HAND(*pair) for pair in unknown))
        actions += [
            (pair.paper, ACTIONS[pair.role], addresses[pair.reviewer]) for pair in results.pairs
        ]
        files["hotcrp-assignments.csv"] = upload_bytes(("paper", "action", "email"), actions)
    doubled = (paper for paper, own in results.panels(SENIOR).items() if len(own) > 1)
    results.report.note(*map(ExportNotice.ONE_LEAD_ONLY, doubled))
    if results.decisions:
        rows = ((paper, "decision", name) for paper, name in results.named_decisions(_DECISIONS))
        files["hotcrp-decisions.csv"] = upload_bytes(("paper", "action", "decision"), rows)
    papers = [pair.paper for pair in results.pairs] + [row.paper for row in results.decisions]
    if not all(paper.isdigit() for paper in papers):
        results.report.note(ExportNotice.PAPER_IDS_NOT_NUMBERS())
    return files
