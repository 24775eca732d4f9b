"""Reading HotCRP's downloads. A person's id is their address."""

from collections import defaultdict
from typing import Any

from peerage.services.ingest.platforms.exports import Export, Format, columns
from peerage.services.ingest.platforms.responses import Answer, Response
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.matrices import score_in
from peerage.services.ingest.readers.tables import Table
from peerage.shared.domain import scales
from peerage.shared.errors import Place
from peerage.shared.records.kinds import BIDS, CONFLICTS, EXPERTISE, PROPOSED

_NAMES = {"first": "given_name", "last": "family_name"}
_EXPERTISE = {"X": 3, "Y": 2, "Z": 1}
_CONFLICTED = -100
_REVIEW_ACTIONS = {"primary", "secondary", "pcreview", "metareview", "external", "review"}
_NOT_QUESTIONS = "title decision review reviewername"


def _name(person: dict[str, Any]) -> str:
    parts = (person.get(key) for key in ("name", "given_name", "first", "family_name", "last"))
    return " ".join(str(part) for part in parts if part)


def _papers(into: Translation, export: Export) -> None:
    for number, paper in enumerate(export.json(), 1):
        place = Place(f"{export.name}, item {number}")
        if not isinstance(paper, dict) or "pid" not in paper or "error" in paper:
            into.report.tally(export.name, "skipped, as they are not papers")
            continue
        authors = [author for author in _items(paper.get("authors")) if isinstance(author, dict)]
        contacts = [person for person in _items(paper.get("contacts")) if isinstance(person, dict)]
        into.list_in(
            into.papers,
            place,
            paper["pid"],
            title=str(paper.get("title") or ""),
            abstract=str(paper.get("abstract") or ""),
            authors=[str(person.get("email") or "") for person in authors + contacts],
            author_names=[_name(author) for author in authors],
            institutions=[str(author.get("affiliation") or "") for author in authors],
            subjects=[str(topic) for topic in _items(paper.get("topics"))],
            # A draft was never submitted.
            status="withdrawn" if paper.get("status") == "draft" else str(paper.get("status")),
        )
        conflicts = paper.get("pc_conflicts")
        for address in _items(conflicts):
            if why := conflicts[address] if isinstance(conflicts, dict) else True:
                reason = why if isinstance(why, str) else "declared in HotCRP"
                into.pair(CONFLICTS, place, paper["pid"], address, reason=reason)


def _items(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else []


def _committee(into: Translation, table: Table) -> None:
    topics = [column for column in table.columns if column.lower().startswith("topic:")]
    for place, row in table.records():
        if not {"pc", "unlistedpc"} & {*row["roles"].lower().split()}:
            into.report.tally(table.file, "skipped, as they are not on the committee")
            continue
        interest = {t.partition(":")[2].strip(): Answer(row[t]).number for t in topics if row[t]}
        if unread := [*interest.values()].count(None):
            into.report.tally(table.file, "interests in topics skipped, as not numbers", unread)
        liked = {topic: level for topic, level in interest.items() if level and level > 0}
        tags = row.get("tags", "").replace(" #", " ").lstrip("#").split()
        disabled = row.get("disabled", "").lower() in ("yes", "y", "1", "true")
        into.list_in(
            into.reviewers,
            place,
            row["email"],
            name=_name(row),
            email=row["email"],
            aliases=[row.get("preferred_email", "")],
            institution=row["affiliation"],
            region=row.get("country", ""),
            groups=[tag.partition("#")[0] for tag in tags],
            subjects=sorted(liked, key=lambda topic: -liked[topic]),
            **({"max_load": 0} if disabled else {}),
        )


def _preferences(into: Translation, table: Table) -> None:
    """Each reviewer has a scale of their own: their highest is eager, their lowest unwilling."""
    given = defaultdict(list)
    for place, row in table.records():
        pair, cell = (row["paper"], row["email"]), row["preference"].upper()
        if expertise := _EXPERTISE.get(row.get("expertise", "").upper() or cell[-1:]):
            into.pair(EXPERTISE, place, *pair, expertise=expertise)
        value = score_in(cell.rstrip("XYZ") or "0", table, place.row or 0, into.report) or 0
        if row.get("conflict"):
            into.pair(CONFLICTS, place, *pair, reason="")
        elif value <= _CONFLICTED:
            into.pair(CONFLICTS, place, *pair, reason="preference of -100 or less")
        elif value:
            given[identifier(row["email"])].append((place, pair, value))
    neutral = scales.BIDS.weight(scales.NO_BID)
    for own in given.values():
        lowest, highest = (extreme(value for *_, value in own) for extreme in (min, max))
        for place, pair, value in own:
            shift = (1 - neutral) * value / highest if value > 0 else -neutral * value / lowest
            into.pair(BIDS, place, *pair, bid=round(neutral + shift, 6))


def _conflicts(into: Translation, table: Table) -> None:
    for place, row in table.records():
        into.pair(CONFLICTS, place, row["paper"], row["email"], reason=row["conflicttype"])


def _topics(into: Translation, table: Table) -> None:
    for place, row in table.records():
        topics = [] if row["topic"] == "<none>" else [row["topic"]]
        into.detail(into.papers, place, row["paper"], title=row["title"], subjects=topics)


def _reviews(into: Translation, table: Table) -> None:
    if "email" not in table.columns:
        into.report.warn(f"{table.file}: has no addresses, so reviewers cannot be calibrated")
    for place, row in table.records():
        paper, address = row.pop("paper"), row.pop("email", "")
        writer = address or f"review {row.get('review') or f'{paper}-{place.row}'}"
        answers = {h: Answer(cell) for h, cell in row.items() if h not in _NOT_QUESTIONS.split()}
        into.reviews.append(Response(place, paper, writer, answers))


def _assignments(into: Translation, table: Table) -> None:
    for place, row in table.records():
        action = row["action"].lower()
        if "@" not in row["email"]:
            continue
        if action == "conflict":
            into.pair(CONFLICTS, place, row["paper"], row["email"])
        elif action in _REVIEW_ACTIONS or action.endswith("aryreview"):
            into.pair(PROPOSED, place, row["paper"], row["email"])


FORMATS = [
    Format("HotCRP papers", _papers, test=lambda export: export.is_json_with("pid")),
    Format("HotCRP assignments", _assignments, columns("paper action email")),
    Format("HotCRP conflicts", _conflicts, columns("paper email conflicttype")),
    Format(
        "HotCRP preferences", _preferences, columns("paper email preference", "conflict expertise")
    ),
    Format("HotCRP topics", _topics, columns("paper title topic")),
    Format(
        "HotCRP reviews",
        _reviews,
        columns("paper title", f"email {_NOT_QUESTIONS}"),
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
        _committee,
        columns(
            "email affiliation roles",
            "given_name family_name tags country disabled preferred_email",
            **_NAMES,
        ),
    ),
]
