"""Reads EasyChair's exports and writes its assignment upload.

EasyChair has two sets of exports: the assignment page's files and the conference data download.
A reviewer's id is the number in the assignment page's `reviewer.csv`, which the upload needs.
The data download numbers members differently, so the two are joined by email address.
"""

import re
from collections.abc import Iterable, Sequence

from peerage.services.ingest.platforms.decisions import note_decision
from peerage.services.ingest.platforms.formats import (
    ANY_CELL,
    ExportedFile,
    Format,
    columns,
    headerless,
)
from peerage.services.ingest.platforms.outgoing import OutgoingResults
from peerage.services.ingest.platforms.responses import Response, ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation, identifier, split
from peerage.services.ingest.readers.rows import Table
from peerage.shared.domain.fields import keyword
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.identity import are_different_names
from peerage.shared.errors import Place
from peerage.shared.files.spreadsheets import upload_bytes
from peerage.shared.notices import ExportNotice
from peerage.shared.records.kinds import BIDS, CONFLICTS, PROPOSED, Entry

RECOGNITION_ORDER = 20
TAKES_SENIORS = True

_YES = ("yes", "✔")


def _roles(listed: Iterable[str]) -> dict[str, str]:
    """Maps each of a committee's roles to peerage's, or to "" for chairs, who get no papers.

    Associate chairs rank above senior PC members, so they are seniors only where there are both.
    """
    words = {text: keyword(text) for text in listed}
    above_pc = {text for text, own in words.items() if re.search("senior|spc", own)}
    associate = {text for text, own in words.items() if re.search("associate|area", own)}
    roles = {text: "" if "chair" in own else "reviewer" for text, own in words.items()}
    roles |= dict.fromkeys(associate, SENIOR if above_pc - associate else "area_chair")
    return roles | dict.fromkeys(above_pc - associate, "area_chair")


def _add_members(translation: Translation, members: Sequence[tuple[str, str, Entry]]) -> None:
    """Adds members, each given with their id and role. Who is nothing but a chair has no load."""
    working = {name for name, role, _ in members if role}
    for name, role, (place, values) in members:
        limit = {} if name in working else {"max_load": 0}
        translation.add_reviewer(place, name, **values, role=role or "reviewer", **limit)


def _member_id(translation: Translation, row: dict[str, str]) -> str:
    """Returns the reviewer id for the member number in a row of the conference data download."""
    number = identifier(row["member_#"])
    return translation.aliases.get(number, number)


def _add_bid(translation: Translation, place: Place, paper: str, reviewer: str, bid: str) -> None:
    if bid.lower() == "conflict":
        translation.add_pair(CONFLICTS, place, paper, reviewer, reason="declared in EasyChair")
    else:
        translation.add_pair(BIDS, place, paper, reviewer, bid=bid)


# The assignment page's files, which have no header


def _read_reviewers(translation: Translation, export: ExportedFile) -> None:
    rows = list(export.headless("id", "name", "email", "role").records())
    roles = _roles(row["role"] for _, row in rows)
    members = [(row.pop("id"), roles[row.pop("role")], Entry(place, row)) for place, row in rows]
    _add_members(translation, members)


def _read_page_pairs(translation: Translation, export: ExportedFile) -> None:
    for place, row in export.headless("reviewer", "paper", "bid").records():
        if row["bid"] or "conflict" in export.stem:
            _add_bid(translation, place, row["paper"], row["reviewer"], row["bid"] or "conflict")
        else:
            translation.add_pair(PROPOSED, place, row["paper"], row["reviewer"])


def _read_page_topics(translation: Translation, export: ExportedFile) -> None:
    translation.has_no_primary = True
    amend = translation.amend_paper if "submission" in export.stem else translation.amend_reviewer
    for place, row in export.headless("id", "topic").records():
        amend(place, row["id"], subjects=[row["topic"]])


# The conference data download


def _read_submissions(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        status = "withdrawn" if row.get("deleted", "").lower() in _YES else row.get("decision", "")
        fields = {"title": row["title"], "abstract": row.get("abstract", ""), "status": status}
        note_decision(translation, row["#"], row.get("decision"))
        names = split(row["authors"].replace(" and ", ","), ",")
        translation.add_paper(
            place,
            row["#"],
            **fields,
            author_names=names,
            keywords=", ".join(split(row.get("keywords", ""), "\n")),
            track=row.get("track_name", ""),
        )


def _read_authors(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        name = f"{row['first_name']} {row['last_name']}"
        paper = row["submission_#"]
        about = {"author_names": [name], "institutions": [row.get("affiliation", "")]}
        translation.amend_paper(place, paper, authors=[row["email"]], **about)
        if member := translation.aliases.get(f"person {identifier(row.get('person_#', ''))}"):
            translation.add_pair(CONFLICTS, place, paper, member, reason="is an author")


def _read_committee(translation: Translation, table: Table) -> None:
    """Reads the committee, which has a row and a number for each of a member's tracks and roles.

    A member gets one entry for each role, as each has its own bids and papers.
    """
    rows = list(table.records())
    roles = _roles(row["role"] for _, row in rows)
    ids = {
        (identifier(values.get("email", "")), values.get("role")): name
        for name, (_, values) in translation.reviewers.items()
    }
    assignment_page_ids = set(ids.values())
    names_by_address: dict[str, str] = {}  # Different people may share an address.
    members = []
    for place, row in rows:
        number, address, role = identifier(row["#"]), identifier(row["email"]), roles[row["role"]]
        full_name = f"{row['first_name']} {row['last_name']}"
        first_holder = names_by_address.setdefault(address, full_name)
        is_another = are_different_names(first_holder, full_name)
        key = f"{full_name} {address}" if is_another else address, role or "reviewer"
        if key not in ids and number in assignment_page_ids:
            number = f"member {number}"  # The assignment page gives that number to someone else.
        name = ids.setdefault(key, number) if address else number
        translation.aliases[identifier(row["#"])] = name
        if row.get("person_#"):
            translation.aliases[f"person {identifier(row['person_#'])}"] = name
        about = {
            "name": full_name,
            "email": address,
            "institution": row.get("affiliation", ""),
            "region": row.get("country", ""),
            "tracks": [row.get("track_name", "")],
            "links": [row.get("web_page", "")],
        }
        members.append((name, role, Entry(place, about)))
    _add_members(translation, members)


def _read_pairs(translation: Translation, table: Table) -> None:
    conflicts = "conflict" in table.file.rpartition("/")[2].lower()
    for place, row in table.records():
        pair = row["submission_#"], _member_id(translation, row)
        if row.get("bid") or conflicts:
            _add_bid(translation, place, *pair, row.get("bid") or "conflict")
        elif "bid" not in row:
            translation.add_pair(PROPOSED, place, *pair)


def _read_topics(translation: Translation, table: Table) -> None:
    translation.has_no_primary = True
    for place, row in table.records():
        if "member_#" in row:
            translation.amend_reviewer(place, _member_id(translation, row), subjects=[row["topic"]])
        else:
            translation.amend_paper(place, row["submission_#"], subjects=[row["topic"]])


def _read_reviews(translation: Translation, table: Table) -> None:
    """Reads the last version of each review, and the scores of its first."""
    latest: dict[tuple[str, str], Response] = {}
    by_version = sorted(
        table.records(), key=lambda record: ReviewAnswer(record[1].get("version", "")).number or 0
    )
    for place, row in by_version:
        lines = (line.rpartition(":") for line in row["scores"].splitlines())
        answers = {name.strip(): ReviewAnswer(value.strip()) for name, _, value in lines if name}
        pair = identifier(row["submission_#"]), _member_id(translation, row)
        first = latest[pair].earlier if pair in latest else answers
        latest[pair] = Response(place, *pair, answers, row.get("text", ""), first)
    translation.reviews.extend(latest.values())


def _read_meta_reviews(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        answers = {"recommendation": ReviewAnswer(row["recommendation"])}
        translation.meta_reviews.append(
            Response(place, row["submission_#"], _member_id(translation, row), answers)
        )


_NUMBER = r"[0-9]+(\.0)?"

FORMATS = [
    Format(
        "EasyChair reviewers",
        _read_reviewers,
        test=headerless(_NUMBER, ANY_CELL, f"{ANY_CELL}@{ANY_CELL}", "[a-z ]*"),
        read_first=True,
    ),
    Format(
        "EasyChair committee",
        _read_committee,
        columns(
            "# first_name last_name email role", "country affiliation web_page person_# track_name"
        ),
        read_first=True,
        combines=True,
    ),
    Format(
        "EasyChair reviews",
        _read_reviews,
        columns("submission_# member_# scores", "text version"),
        combines=True,
    ),
    Format(
        "EasyChair meta-reviews",
        _read_meta_reviews,
        columns("submission_# member_# recommendation"),
        combines=True,
    ),
    Format("EasyChair bids", _read_pairs, columns("submission_# member_# bid"), combines=True),
    Format(
        "EasyChair submissions",
        _read_submissions,
        columns("# title authors", "abstract keywords decision deleted track_name"),
        ["submitted", "keywords", "last_updated"],
        combines=True,
    ),
    Format(
        "EasyChair authors",
        _read_authors,
        columns("submission_# first_name last_name email", "affiliation person_#"),
        combines=True,
    ),
    Format("EasyChair topics", _read_topics, columns("member_# topic"), combines=True),
    Format("EasyChair topics", _read_topics, columns("submission_# topic"), combines=True),
    Format(
        "EasyChair pairs",
        _read_pairs,
        columns("submission_# member_#"),
        test=lambda export: re.search("conflict|assign", export.stem),
    ),
    Format(
        "EasyChair bids",
        _read_page_pairs,
        test=headerless(_NUMBER, _NUMBER, "yes|maybe|no|conflict"),
    ),
    Format(
        "EasyChair pairs",
        _read_page_pairs,
        test=headerless(_NUMBER, _NUMBER, named="conflict|assign"),
    ),
    Format(
        "EasyChair topics",
        _read_page_topics,
        test=headerless(_NUMBER, "(?s:.*)", named="(reviewer|submission)_topic"),
    ),
]


def write(results: OutgoingResults) -> dict[str, bytes]:
    if results.decisions:
        results.report.note(ExportNotice.DECISIONS_NOT_TAKEN())
    pairs = [(pair.reviewer, pair.paper) for pair in results.pairs]
    if not all(reviewer.isdigit() for reviewer, _ in pairs):
        results.report.note(ExportNotice.REVIEWER_IDS_NOT_NUMBERS())
    return {"easychair-assignments.csv": upload_bytes(None, pairs)} if pairs else {}
