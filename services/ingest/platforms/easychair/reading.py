"""Reading both families of EasyChair's files.

A reviewer's id is the one that the upload takes: that of the assignment page's `reviewer.csv`.
The conference data download numbers members otherwise, and is joined to it by address.
"""

import re

from peerage.services.ingest.platforms.exports import ANY_CELL, Export, Format, columns, shaped
from peerage.services.ingest.platforms.responses import Answer, Response
from peerage.services.ingest.platforms.translation import Translation, identifier, split
from peerage.services.ingest.readers.tables import Table
from peerage.shared.errors import Place
from peerage.shared.records.kinds import BIDS, CONFLICTS, PROPOSED

_PERSON = "first_name last_name email country affiliation web_page person_# track_name"
_YES = ("yes", "✔")


def _role(text: str) -> str:
    is_senior = re.search("senior|spc|associate|area", text, re.IGNORECASE)
    return "area_chair" if is_senior else "reviewer"


def _member(into: Translation, row: dict[str, str]) -> str:
    number = identifier(row["member_#"])
    return into.aliases.get(number, number)


def _bid(into: Translation, place: Place, paper: str, reviewer: str, bid: str) -> None:
    if bid.lower() == "conflict":
        into.pair(CONFLICTS, place, paper, reviewer, reason="declared in EasyChair")
    else:
        into.pair(BIDS, place, paper, reviewer, bid=bid)


# The assignment page's files, which have no header


def _reviewers(into: Translation, export: Export) -> None:
    for place, row in export.headless("id", "name", "email", "role").records():
        into.list_in(
            into.reviewers,
            place,
            row["id"],
            name=row["name"],
            email=row["email"],
            role=_role(row["role"]),
        )


def _page_pairs(into: Translation, export: Export) -> None:
    for place, row in export.headless("reviewer", "paper", "bid").records():
        if row["bid"] or "conflict" in export.stem:
            _bid(into, place, row["paper"], row["reviewer"], row["bid"] or "conflict")
        else:
            into.pair(PROPOSED, place, row["paper"], row["reviewer"])


def _page_topics(into: Translation, export: Export) -> None:
    listing = into.papers if "submission" in export.stem else into.reviewers
    for place, row in export.headless("id", "topic").records():
        into.detail(listing, place, row["id"], subjects=[row["topic"]])


# The conference data download


def _submissions(into: Translation, table: Table) -> None:
    for place, row in table.records():
        status = "withdrawn" if row.get("deleted", "").lower() in _YES else row.get("decision", "")
        fields = {"title": row["title"], "abstract": row.get("abstract", ""), "status": status}
        names = split(row["authors"].replace(" and ", ","), ",")
        into.list_in(
            into.papers,
            place,
            row["#"],
            **fields,
            author_names=names,
            track=row.get("track_name", ""),
        )


def _authors(into: Translation, table: Table) -> None:
    for place, row in table.records():
        name, paper = f"{row['first_name']} {row['last_name']}", row["submission_#"]
        about = {"author_names": [name], "institutions": [row.get("affiliation", "")]}
        into.detail(into.papers, place, paper, authors=[row["email"]], **about)
        if member := into.aliases.get(f"person {identifier(row.get('person_#', ''))}"):
            into.pair(CONFLICTS, place, paper, member, reason="is an author")


def _committee(into: Translation, table: Table) -> None:
    """Someone who serves in several tracks has a row, and a number, in each."""
    ids = {identifier(e.values.get("email", "")): name for name, e in into.reviewers.items()}
    from_the_page = set(ids.values())
    for place, row in table.records():
        number, address = identifier(row["#"]), identifier(row["email"])
        if address not in ids and number in from_the_page:
            number = f"member {number}"  # The assignment page gives that number to someone else.
        name = ids.setdefault(address, number) if address else number
        into.aliases[identifier(row["#"])] = name
        if row.get("person_#"):
            into.aliases[f"person {identifier(row['person_#'])}"] = name
        into.list_in(
            into.reviewers,
            place,
            name,
            name=f"{row['first_name']} {row['last_name']}",
            email=address,
            role=_role(row["role"]),
            institution=row.get("affiliation", ""),
            region=row.get("country", ""),
            tracks=[row.get("track_name", "")],
            links=[row.get("web_page", "")],
        )


def _pairs(into: Translation, table: Table) -> None:
    conflicts = "conflict" in table.file.rpartition("/")[2].lower()
    for place, row in table.records():
        if row.get("bid") or conflicts:
            _bid(into, place, row["submission_#"], _member(into, row), row.get("bid") or "conflict")
        elif "bid" not in row:
            into.pair(PROPOSED, place, row["submission_#"], _member(into, row))


def _topics(into: Translation, table: Table) -> None:
    for place, row in table.records():
        if "member_#" in row:
            into.detail(into.reviewers, place, _member(into, row), subjects=[row["topic"]])
        else:
            into.detail(into.papers, place, row["submission_#"], subjects=[row["topic"]])


def _reviews(into: Translation, table: Table) -> None:
    """Of a review's versions, the last."""
    latest = {}
    by_version = sorted(table.records(), key=lambda r: Answer(r[1].get("version", "")).number or 0)
    for place, row in by_version:
        lines = (line.rpartition(":") for line in row["scores"].splitlines())
        answers = {name.strip(): Answer(value.strip()) for name, _, value in lines if name}
        pair = identifier(row["submission_#"]), _member(into, row)
        latest[pair] = Response(place, *pair, answers, row.get("text", ""))
    into.reviews.extend(latest.values())


def _meta_reviews(into: Translation, table: Table) -> None:
    for place, row in table.records():
        answers = {"recommendation": Answer(row["recommendation"])}
        into.meta_reviews.append(Response(place, row["submission_#"], _member(into, row), answers))


_NUMBER = r"[0-9]+(\.0)?"

FORMATS = [
    Format(
        "EasyChair reviewers",
        _reviewers,
        test=shaped(_NUMBER, ANY_CELL, f"{ANY_CELL}@{ANY_CELL}", "[a-z ]*"),
        first=True,
    ),
    Format(
        "EasyChair committee",
        _committee,
        columns("# first_name last_name email role", _PERSON),
        first=True,
        shares=True,
    ),
    Format(
        "EasyChair reviews",
        _reviews,
        columns("submission_# member_# scores", "text version"),
        shares=True,
    ),
    Format(
        "EasyChair meta-reviews",
        _meta_reviews,
        columns("submission_# member_# recommendation"),
        shares=True,
    ),
    Format("EasyChair bids", _pairs, columns("submission_# member_# bid"), shares=True),
    Format(
        "EasyChair submissions",
        _submissions,
        columns("# title authors", "abstract decision deleted track_name"),
        ["submitted", "keywords", "last_updated"],
        shares=True,
    ),
    Format(
        "EasyChair authors",
        _authors,
        columns("submission_# first_name last_name email", _PERSON),
        shares=True,
    ),
    Format("EasyChair topics", _topics, columns("member_# topic"), shares=True),
    Format("EasyChair topics", _topics, columns("submission_# topic"), shares=True),
    Format(
        "EasyChair pairs",
        _pairs,
        columns("submission_# member_#"),
        test=lambda export: re.search("conflict|assign", export.stem),
    ),
    Format("EasyChair bids", _page_pairs, test=shaped(_NUMBER, _NUMBER, "yes|maybe|no|conflict")),
    Format("EasyChair pairs", _page_pairs, test=shaped(_NUMBER, _NUMBER, named="conflict|assign")),
    Format(
        "EasyChair topics",
        _page_topics,
        test=shaped(_NUMBER, "(?s:.*)", named="(reviewer|submission)_topic"),
    ),
]
