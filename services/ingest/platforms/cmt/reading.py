"""Reading CMT's exports. A person's id is their address."""

import math
import re
from collections.abc import Iterator

from peerage.services.ingest.platforms.exports import Export, Format, columns
from peerage.services.ingest.platforms.responses import Answer, Response
from peerage.services.ingest.platforms.translation import Translation, identifier, split
from peerage.services.ingest.readers.matrices import score_in
from peerage.services.ingest.readers.tables import Table, spelling
from peerage.shared.domain.sources import TEXT
from peerage.shared.errors import Place
from peerage.shared.records.kinds import BIDS, CONFLICTS, PROPOSED

_QUESTION = re.compile(r"(Q\d+ \(.*?)( - Value)?\)", re.DOTALL)
_OLD_BIDS = {"0": "not willing", "1": "in a pinch", "2": "willing", "3": "eager"}
_NAME = "first_name last_name "
_AREAS = "primary_subject_area secondary_subject_areas "
_LINKS = "google_scholar_url semantic_scholar_url dblp_url"


def _subjects(row: dict[str, str]) -> list[str]:
    return [row.get("primary_subject_area", ""), *split(row.get("secondary_subject_areas", ""))]


def _papers(into: Translation, table: Table) -> None:
    for place, row in table.records():
        people = row.get("authors", "")
        names = row.get("author_names") or re.sub(r"\s*\(.*?\)\*?(?=;|$)", "", people)
        into.list_in(
            into.papers,
            place,
            row["paper_id"],
            title=row["paper_title"],
            abstract=row.get("abstract", ""),
            authors=split(
                f"{row.get('author_emails', '')};{row.get('primary_contact_author_email', '')}"
            ),
            author_names=split(names),
            institutions=re.findall(r"\((.*?)\)\*?(?=;|$)", people),
            subjects=_subjects(row),
            track=row.get("track_name", ""),
            status=row.get("status", ""),
        )
        assigned = split(f"{row.get('reviewer_emails', '')};{row.get('metareviewer_emails', '')}")
        for address in assigned:
            into.pair(PROPOSED, place, row["paper_id"], address)


def _responses(table: Table, writer: str) -> Iterator[Response]:
    """A question with numeric options has two columns: its label, and its value."""
    headings = [
        (column, found) for column in table.columns if (found := _QUESTION.fullmatch(column))
    ]
    for place, row in table.records():
        answers: dict[str, Answer] = {}
        for column, found in headings:
            heading = f"{' '.join(found[1].split())})"
            part = {"code" if found[2] else "label": row[column]}
            answers[heading] = answers.get(heading, Answer(""))._replace(**part)
        yield Response(place, row["paper_id"], row[writer], answers)


def _person(row: dict[str, str]) -> dict[str, object]:
    name = " ".join(f"{row.get('first_name', '')} {row.get('last_name', '')}".split())
    return {
        "name": name,
        "email": row["email"],
        "institution": row.get("organization", ""),
        "region": row.get("country", ""),
        "subjects": _subjects(row),
        "aliases": split(row.get("publication_emails", ""), ";,"),
        "domains": split(row.get("domain_conflicts", ""), ";,"),
        "links": [row[name] for name in _LINKS.split() if "/" in row.get(name, "")],
    }


def _role(text: str) -> str:
    return "area_chair" if re.search("meta|area.?chair", text, re.IGNORECASE) else "reviewer"


def _committee(into: Translation, table: Table) -> None:
    """A file for each role and track. Only its name tells which."""
    name = table.file.rpartition("/")[2]
    if re.search("senior", name, re.IGNORECASE):
        into.report.warn(f"{table.file}: senior meta-reviewers are not assigned, so it is not used")
        return
    suffix = spelling(name.rpartition(".")[0].partition("-")[2])
    tracks = {paper.values.get("track", "") for paper in into.papers.values()} - {""}
    own = [track for track in tracks if spelling(track) == suffix]
    if len(tracks) > 1 and not own:
        into.report.warn(
            f"{table.file}: its people serve every track, as its name ends in no track's"
        )
    for place, row in table.records():
        into.list_in(
            into.reviewers, place, row["email"], **_person(row), role=_role(name), tracks=own
        )


def _users(into: Translation, table: Table) -> None:
    for place, row in table.records():
        into.list_in(into.users, place, row["email"], **_person(row))
        for role in split(row.get("roles", ""), ";,"):
            if "reviewer" in role.lower() and "senior" not in role.lower():
                into.list_in(into.reviewers, place, row["email"], role=_role(role))


def _quotas(into: Translation, table: Table) -> None:
    for place, row in table.records():
        quota = {} if row["quota"] in ("", "-") else {"max_load": identifier(row["quota"])}
        if "user_type" in row:
            into.list_in(
                into.reviewers, place, row["email"], **_person(row), **quota, role=_role(table.file)
            )
        else:
            into.detail(into.reviewers, place, row["email"], **quota)


def _areas(into: Translation, table: Table) -> None:
    person = next(
        (column for column in table.columns if "mail" in column.lower()), table.columns[0]
    )
    primary_first = sorted(
        table.records(), key=lambda record: record[1]["is_primary"].lower() != "yes"
    )
    for place, row in primary_first:
        role = {"role": _role(table.file + person)}
        into.detail(into.reviewers, place, row[person], subjects=[row["subject_area"]], **role)


def _xml_pairs(into: Translation, export: Export) -> None:
    root = export.xml()
    for submission in root.iter("submission"):
        paper = submission.get("submissionId", "")
        for person in submission:
            address = person.get("email", "")
            if root.tag == "bids":
                into.pair(BIDS, Place(export.name), paper, address, bid=person.get("bid"))
            elif root.tag == "assignments":
                into.pair(PROPOSED, Place(export.name), paper, address)


def _conflicts(into: Translation, table: Table) -> None:
    for place, row in table.records():
        into.pair(
            CONFLICTS, place, row["paper_id"], row["reviewer_email"], reason="declared in CMT"
        )


def _suggestions(into: Translation, table: Table) -> None:
    """The first is worth 1, and each later one less."""
    best: dict[tuple[str, str], tuple[float, int]] = {}
    for place, row in table.records():
        if (rank := score_in(row["rank"], table, place.row or 0, into.report)) is not None:
            pair = row["paper_id"], identifier(row["reviewer_email"])
            best[pair] = min(best.get(pair, (math.inf, 0)), (max(rank, 1), place.row or 0))
    for pair, (rank, number) in best.items():
        into.scores["suggestions"].add(table.file, number, *pair, 1 / math.log2(1 + rank))


def _old_bids(into: Translation, table: Table) -> None:
    for place, row in table.records():
        bid = _OLD_BIDS.get(identifier(row["bidvalue"]), row["bidvalue"])
        into.pair(BIDS, place, row["paperid"], row["email"], bid=bid)


def _old_scores(into: Translation, table: Table) -> None:
    for place, row in table.records():
        paper, number = row.pop("paperid"), place.row or 0
        for address, cell in row.items():
            if (
                cell not in ("", "N/A")
                and (score := score_in(cell, table, number, into.report)) is not None
            ):
                into.scores[TEXT].add(table.file, number, paper, identifier(address), score)


def _by_position(into: Translation, export: Export) -> None:
    """A paper and then addresses: old CMT's lists, or a newer one whose header we do not know."""
    kind = CONFLICTS if "conflict" in export.stem else PROPOSED
    for number, (paper, *addresses) in (row for row in export.ragged() if row[1]):
        for address in (cell for cell in addresses if "@" in cell):
            into.pair(kind, Place(export.name, number), paper, address)


def _is_by_position(export: Export) -> bool:
    rows = export.first_rows
    named = re.search("conflict|assignment", export.stem) and "\t" in export.start
    ours = any({"paper", "reviewer"} <= row for sheet in export.headings.values() for row in sheet)
    paired = all(row[0].isdecimal() and all("@" in c or not c for c in row[1:]) for row in rows[1:])
    return bool(named and rows and not ours and paired and any("@" in cell for cell in rows[-1]))


def _asks(export: Export) -> bool:
    spellings = (name for sheet in export.headings.values() for row in sheet for name in row)
    return any(re.match(r"q\d+_\(", name) for name in spellings)


_PERSON = f"{_NAME}{_AREAS}organization country domain_conflicts publication_emails {_LINKS}"
_SAME = {"e_mail": "email", "conflict_domains": "domain_conflicts", "country/region": "country"}
_MARKS = "author_emails primary_subject_area track_name primary_contact_author_email created"

FORMATS = [
    Format(
        "CMT meta-reviews",
        lambda into, table: into.meta_reviews.extend(_responses(table, "meta_reviewer_email")),
        columns("paper_id meta_reviewer_email", metareviewer_email="meta_reviewer_email"),
        test=_asks,
    ),
    Format(
        "CMT reviews",
        lambda into, table: into.reviews.extend(_responses(table, "reviewer_email")),
        columns("paper_id reviewer_email"),
        test=_asks,
    ),
    Format("CMT suggestions", _suggestions, columns("paper_id reviewer_email rank")),
    Format(
        "CMT conflicts",
        _conflicts,
        columns("paper_id reviewer_email"),
        test=lambda export: "conflict" in export.stem or max(map(len, export.first_rows)) == 2,
    ),
    Format(
        "CMT TPMS scores",
        lambda into, table: into.scores[TEXT].add_table(
            table, ("paper_id", "email", "tpms_score"), str.lower
        ),
        columns("paper_id email tpms_score", reviewer_email="email", e_mail="email"),
    ),
    Format(
        "CMT papers",
        _papers,
        columns(
            "paper_id paper_title",
            f"{_MARKS} {_AREAS}abstract authors author_names status "
            "reviewer_emails metareviewer_emails",
        ),
        _MARKS.split(),
        first=True,
    ),
    Format(
        "CMT quotas",
        _quotas,
        columns(
            "email quota",
            f"{_PERSON} user_type",
            primary="primary_subject_area",
            secondary="secondary_subject_areas",
            **_SAME,
        ),
    ),
    Format(
        "CMT reviewers",
        _committee,
        columns(f"{_NAME}email organization", _PERSON, **_SAME),
        test=lambda export: (
            not export.stem.startswith("user")
            and ("reviewer" in export.stem or not export.names("roles", "domain_conflicts"))
        ),
    ),
    Format(
        "CMT users",
        _users,
        columns("email", f"{_PERSON} roles", **_SAME),
        test=lambda export: (
            not export.ours and export.names("organization", "conflict_domains", "domain_conflicts")
        ),
    ),
    Format("CMT subject areas", _areas, columns("subject_area is_primary")),
    Format("CMT bids", _old_bids, columns("paperid email bidvalue")),
    Format(
        "CMT TPMS scores",
        _old_scores,
        columns("paperid"),
        test=lambda export: "@" in export.first_rows[0][-1],
    ),
    Format("CMT bids", _xml_pairs, test=lambda export: export.xml_root == "bids"),
    Format("CMT assignments", _xml_pairs, test=lambda export: export.xml_root == "assignments"),
    Format("CMT pairs", _by_position, test=_is_by_position),
]
