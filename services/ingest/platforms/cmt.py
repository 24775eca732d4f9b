"""Reads Microsoft CMT's exports and writes its imports. A person's id is their email address."""

import math
import re
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from peerage.services.ingest.platforms.decisions import note_decision
from peerage.services.ingest.platforms.formats import ExportedFile, Format, columns
from peerage.services.ingest.platforms.outgoing import OutgoingResults
from peerage.services.ingest.platforms.responses import Response, ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation, identifier, split
from peerage.services.ingest.readers.headings import spelling
from peerage.services.ingest.readers.matrices import score_in
from peerage.services.ingest.readers.rows import Table
from peerage.shared.api.assignments import AssignedPair
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import Place
from peerage.shared.files.spreadsheets import upload_bytes
from peerage.shared.notices import ExportNotice, FileNotice
from peerage.shared.records.kinds import BIDS, CONFLICTS, PROPOSED

RECOGNITION_ORDER = 30
GOES_BY_ADDRESS = True
TAKES_SENIORS = True

_QUESTION = re.compile(r"(Q\d+ \(.*?)( - Value)?\)", re.DOTALL)
_ORGANIZATION = re.compile(r"\((.{0,500}?)\)\*?(?=;|$)")  # after an author's name
_OLD_BIDS = {"0": "not willing", "1": "in a pinch", "2": "willing", "3": "eager"}
_NAME = "first_name last_name "
_AREAS = "primary_subject_area secondary_subject_areas "
_SEATS = "reviewer_emails metareviewer_emails senior_metareviewer_emails"
_LINKS = "google_scholar_url semantic_scholar_url dblp_url"

# CMT takes the role from the page on which a file is uploaded, so each role has a file.
_FILES = {
    "reviewer": "cmt-assignments.xml",
    "area_chair": "cmt-meta-assignments.xml",
    "senior_area_chair": "cmt-senior-meta-assignments.xml",
}
_SENIORS_OF_META_REVIEWERS = "cmt-seniors-of-meta-reviewers.txt"


def _subjects(row: dict[str, str]) -> list[str]:
    return [row.get("primary_subject_area", ""), *split(row.get("secondary_subject_areas", ""))]


def _read_papers(translation: Translation, table: Table) -> None:
    if "reviewer_emails" in table.columns:
        translation.expect(PROPOSED)
    for place, row in table.records():
        people = row.get("authors", "")
        names = row.get("author_names") or _ORGANIZATION.sub("", people)
        translation.add_paper(
            place,
            row["paper_id"],
            title=row["paper_title"],
            abstract=row.get("abstract", ""),
            authors=split(
                f"{row.get('author_emails', '')};{row.get('primary_contact_author_email', '')}"
            ),
            author_names=split(names),
            institutions=_ORGANIZATION.findall(people),
            subjects=_subjects(row),
            track=row.get("track_name", ""),
            status=row.get("status") or table.status_of_sheet,
        )
        note_decision(
            translation, row["paper_id"], row.get("status", table.status_of_sheet or None)
        )
        assigned = split(";".join(row.get(name, "") for name in _SEATS.split()))
        for address in assigned:
            translation.add_pair(PROPOSED, place, row["paper_id"], address)


def _responses(table: Table, writer: str) -> Iterator[Response]:
    """Yields each row as a review. A numeric question has a label column and a value column."""
    headings = [
        (column, match) for column in table.columns if (match := _QUESTION.fullmatch(column))
    ]
    for place, row in table.records():
        answers: dict[str, ReviewAnswer] = {}
        for column, match in headings:
            heading = f"{' '.join(match[1].split())})"
            part = {"code" if match[2] else "label": row[column]}
            answers[heading] = answers.get(heading, ReviewAnswer(""))._replace(**part)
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
    if re.search("senior.?(meta|area)", text, re.IGNORECASE):
        return SENIOR
    return "area_chair" if re.search("meta|area.?chair", text, re.IGNORECASE) else "reviewer"


def _read_committee(translation: Translation, table: Table) -> None:
    """Reads a list of reviewers. Only the file's name says which role and track it is for."""
    name = table.file.rpartition("/")[2]
    suffix = spelling(name.rpartition(".")[0].partition("-")[2])
    tracks = {paper.values.get("track", "") for paper in translation.papers.values()} - {""}
    served = [track for track in tracks if spelling(track) == suffix]
    if len(tracks) > 1 and not served:
        translation.report.note(FileNotice.TRACK_NOT_TOLD(file=table.file))
    for place, row in table.records():
        translation.add_reviewer(
            place, row["email"], **_person(row), role=_role(name), tracks=served
        )


def _read_users(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        translation.add_user(place, row["email"], **_person(row))
        for role in split(row.get("roles", ""), ";,"):
            if "reviewer" in role.lower():
                translation.add_reviewer(place, row["email"], role=_role(role))


def _quota(row: dict[str, str]) -> dict[str, str]:
    return {} if row["quota"] in ("", "-") else {"max_load": identifier(row["quota"])}


def _read_quotas(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        translation.amend_reviewer(place, row["email"], **_quota(row))


def _read_managed_reviewers(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        about = {"role": _role(table.file), "groups": [row["user_type"]]}
        translation.add_reviewer(place, row["email"], **_person(row), **_quota(row), **about)


def _read_areas(translation: Translation, table: Table) -> None:
    person = next(
        (column for column in table.columns if "mail" in column.lower()), table.columns[0]
    )
    primary_first = sorted(
        table.records(), key=lambda record: record[1]["is_primary"].lower() != "yes"
    )
    for place, row in primary_first:
        # Even the file of ordinary meta-reviewers has the heading "Senior Meta-Reviewer Email".
        role = _role(table.file + re.sub("(?i)senior", "", person))
        translation.amend_reviewer(place, row[person], subjects=[row["subject_area"]], role=role)


def _read_xml_pairs(translation: Translation, export: ExportedFile) -> None:
    root, place = export.xml(), Place(export.name)
    translation.expect(BIDS if root.tag == "bids" else PROPOSED)
    for submission in root.iter("submission"):
        paper = submission.get("submissionId", "")
        for person in submission:
            address = person.get("email", "")
            if root.tag == "bids":
                translation.add_pair(BIDS, place, paper, address, bid=person.get("bid"))
            elif root.tag == "assignments":
                translation.add_pair(PROPOSED, place, paper, address)


def _read_conflicts(translation: Translation, table: Table) -> None:
    translation.expect(CONFLICTS)
    for place, row in table.records():
        translation.add_pair(
            CONFLICTS, place, row["paper_id"], row["reviewer_email"], reason="declared in CMT"
        )


def _read_suggestions(translation: Translation, table: Table) -> None:
    """Reads ranked reviewer suggestions as scores of 1 / log2(1 + rank)."""
    best: dict[tuple[str, str], tuple[float, int]] = {}
    for place, row in table.records():
        if (rank := score_in(row["rank"], table, place.row)) is not None:
            pair = row["paper_id"], identifier(row["reviewer_email"])
            best[pair] = min(best.get(pair, (math.inf, 0)), (max(rank, 1), place.row or 0))
    for pair, (rank, number) in best.items():
        translation.scores["suggestions"].add(table.file, number, *pair, 1 / math.log2(1 + rank))


def _read_old_bids(translation: Translation, table: Table) -> None:
    for place, row in table.records():
        bid = _OLD_BIDS.get(identifier(row["bidvalue"]), row["bidvalue"])
        translation.add_pair(BIDS, place, row["paperid"], row["email"], bid=bid)


def _read_old_scores(translation: Translation, table: Table) -> None:
    """Reads old CMT's TPMS scores, which have a column for each reviewer."""
    for place, row in table.records():
        paper = row.pop("paperid")
        number = place.row or 0
        for address, cell in row.items():
            if cell not in ("", "N/A") and (score := score_in(cell, table, number)) is not None:
                translation.scores[TEXT].add(table.file, number, paper, identifier(address), score)


def _read_by_position(translation: Translation, export: ExportedFile) -> None:
    """Reads rows of a paper id and email addresses, from old CMT or under an unknown header."""
    kind = CONFLICTS if "conflict" in export.stem else PROPOSED
    for number, (paper, *addresses) in (row for row in export.ragged() if row[1]):
        for address in (cell for cell in addresses if "@" in cell):
            translation.add_pair(kind, Place(export.name, number), paper, address)


def _is_by_position(export: ExportedFile) -> bool:
    rows = export.first_rows
    named = re.search("conflict|assignment", export.stem) and "\t" in export.start
    has_standard_header = any({"paper", "reviewer"} <= row for row in export.header_rows)
    paired = all(
        row[0].isdecimal() and all("@" in cell or not cell for cell in row[1:]) for row in rows[1:]
    )
    return bool(
        named
        and rows
        and not has_standard_header
        and paired
        and any("@" in cell for cell in rows[-1])
    )


def _has_questions(export: ExportedFile) -> bool:
    """Returns whether the file has columns of review questions, such as "Q1 (Summary)"."""
    return any(re.match(r"q\d+_\(", name) for row in export.header_rows for name in row)


_PERSON = f"{_NAME}{_AREAS}organization country domain_conflicts publication_emails {_LINKS}"
_SYNONYMS = {"conflict_domains": "domain_conflicts", "country/region": "country"}
# A chair's own sheets have many of CMT's headings too. They are read as a folder's tables, unless
# they have one of these.
_PAPER_MARKS = "primary_subject_area track_name primary_contact_author_email created".split()
_PERSON_MARKS = (
    *("primary_subject_area", "middle_initial_(optional)", "publication_emails"),
    *("domain_conflicts", "conflict_domains"),
)
_NOT_CMTS = "id topics subjects track keywords institutions domains reviewers_needed".split()

FORMATS = [
    Format(
        "CMT meta-reviews",
        lambda translation, table: translation.meta_reviews.extend(
            _responses(table, "meta_reviewer_email")
        ),
        columns(
            "paper_id meta_reviewer_email",
            used=_QUESTION.pattern,
        ),
        test=_has_questions,
    ),
    Format(
        "CMT reviews",
        lambda translation, table: translation.reviews.extend(_responses(table, "reviewer_email")),
        columns("paper_id reviewer_email", used=_QUESTION.pattern),
        test=_has_questions,
    ),
    Format("CMT suggestions", _read_suggestions, columns("paper_id reviewer_email rank")),
    Format(
        "CMT conflicts",
        _read_conflicts,
        columns("paper_id reviewer_email"),
        test=lambda export: "conflict" in export.stem or max(map(len, export.first_rows)) == 2,
    ),
    Format(
        "CMT TPMS scores",
        lambda translation, table: translation.scores[TEXT].add_table(
            table, ("paper_id", "email", "tpms_score"), str.lower
        ),
        columns("paper_id email tpms_score", reviewer_email="email"),
    ),
    Format(
        "CMT papers",
        _read_papers,
        columns(
            "paper_id paper_title",
            f"author_emails track_name primary_contact_author_email {_AREAS}abstract authors "
            f"author_names status {_SEATS}",
        ),
        [*_PAPER_MARKS, "author_emails"],
        test=lambda export: (
            export.has_column(*_PAPER_MARKS)
            or not (export.has_column(*_NOT_CMTS) or export.file.columns)
        ),
        read_first=True,
    ),
    Format(
        "CMT quotas",
        _read_managed_reviewers,
        columns(
            "email quota user_type",
            _PERSON,
            primary="primary_subject_area",
            secondary="secondary_subject_areas",
            **_SYNONYMS,
        ),
    ),
    Format(
        "CMT quotas",
        _read_quotas,
        columns("email quota"),
        test=lambda export: max(map(len, export.first_rows)) == 2,
    ),
    Format(
        "CMT reviewers",
        _read_committee,
        columns(f"{_NAME}email organization", _PERSON, **_SYNONYMS),
        test=lambda export: (
            not export.stem.startswith("user")
            and export.has_column(*_PERSON_MARKS)
            and ("reviewer" in export.stem or not export.has_column("roles", "domain_conflicts"))
        ),
    ),
    Format(
        "CMT users",
        _read_users,
        columns("email", f"{_PERSON} roles", **_SYNONYMS),
        test=lambda export: (
            not export.has_standard_name
            and (export.stem.startswith("user") or export.has_column(*_PERSON_MARKS))
        ),
    ),
    Format("CMT subject areas", _read_areas, columns("subject_area is_primary", used=".*mail.*")),
    Format("CMT bids", _read_old_bids, columns("paperid email bidvalue")),
    Format(
        "CMT TPMS scores",
        _read_old_scores,
        columns("paperid", used=".*@.*"),
        test=lambda export: "@" in export.first_rows[0][-1],
    ),
    Format("CMT bids", _read_xml_pairs, test=lambda export: export.xml_root == "bids"),
    Format(
        "CMT assignments", _read_xml_pairs, test=lambda export: export.xml_root == "assignments"
    ),
    Format("CMT pairs", _read_by_position, test=_is_by_position),
]


def write(results: OutgoingResults) -> dict[str, bytes]:
    results.require_addresses()
    files = {
        name: _assignments(panels, results.addresses)
        for role, name in _FILES.items()
        if (panels := results.panels(role))
    }
    if results.senior_of:
        addresses = results.addresses
        links = [
            (addresses[chair], addresses[senior])
            for chair, senior in results.senior_of.items()
            if chair in addresses and senior in addresses
        ]
        header = "Meta-Reviewer Email", "Senior Meta-Reviewer Email"
        files[_SENIORS_OF_META_REVIEWERS] = upload_bytes(header, links, "\t")
        results.report.note(ExportNotice.SENIORS_IN_TWO_WAYS())
    if results.decisions:
        statuses = results.named_decisions({"accept": "Accept", "reject": "Reject"})
        files["cmt-statuses.txt"] = upload_bytes(None, statuses, "\t")
    return files


def _assignments(panels: Mapping[str, list[AssignedPair]], addresses: Mapping[str, str]) -> bytes:
    root = ElementTree.Element("assignments")
    for paper, panel in panels.items():
        submission = ElementTree.SubElement(root, "submission", submissionId=paper)
        for pair in panel:
            ElementTree.SubElement(submission, "user", email=addresses[pair.reviewer])
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
