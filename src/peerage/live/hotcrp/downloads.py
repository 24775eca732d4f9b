"""Writes a HotCRP site's data in the formats of HotCRP's own downloads."""

import csv
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO

from peerage.live.folder import PDFS, Pull
from peerage.live.hotcrp.api import Api, Json, search
from peerage.live.site import Progress, pages
from peerage.live.state import SiteState
from peerage.services.ingest.platforms.hotcrp import ACTIONS
from peerage.shared.errors import listed
from peerage.shared.files.spreadsheets import escape_formula

_PAGE = 250  # papers
_CELLS = 500_000  # the most paper-member pairs in one reply
_BATCH = 50  # PDFs
_PDF_NAME = re.compile(r"paper([0-9]+)\.pdf$")
_PREFERENCES = ("paper", "email", "conflict", "preference", "expertise")
_SIGNAL = ("paper", "reviewer", "score")
_WHOLE_TOPIC_SCORE = 20  # roughly a member's score with high interest in all 4 of a paper's topics
_SETTINGS = """[matching]
# `topics` is HotCRP's own score of a member's interest in a paper's topics.
weights = { text = 0.3, topics = 0.5, bids = 0.2 }
"""

Row = Mapping[str, str]


def write(
    api: Api,
    pull: Pull,
    papers: list[Json],
    snapshot: SiteState,
    progress: Progress,
) -> None:
    """Writes the tables, and tells the pull which PDFs the site has."""
    with pull.table("hotcrp-data.json") as file:
        json.dump(papers, file, indent=1)
    members = [{**member, "roles": "pc"} for member in api.get("pc")["pc"]]
    _table(pull, "hotcrp-pcinfo.csv", ("email", "name", "affiliation", "roles"), members)
    seats = [(seat.paper, ACTIONS[seat.role], seat.person) for seat in snapshot.seats]
    seats += [(paper, "declined", who) for paper, who in pull.before.declines(snapshot)]
    header = "paper", "action", "email"
    rows = (dict(zip(header, seat, strict=True)) for seat in sorted(seats))
    _table(pull, "hotcrp-pcassignments.csv", header, rows)
    numbers = [paper["pid"] for paper in papers if paper["status"] != "draft"]
    per_page = max(1, min(_PAGE, _CELLS // max(1, len(members))))
    has_topics = any(paper.get("topics") for paper in papers)
    _preferences(api, pull, pages(numbers, per_page, progress, "Reading preferences"), has_topics)
    _possible_conflicts(
        api, pull, pages(numbers, per_page, progress, "Reading conflicts"), snapshot
    )
    _reviews(api, pull, pages(numbers, _PAGE, progress, "Reading reviews"))
    documents = {str(paper["pid"]): paper.get("submission") or {} for paper in papers}
    pull.expect(
        PDFS,
        {
            paper: document["hash"]
            for paper, document in documents.items()
            if paper in snapshot.papers and document.get("mimetype") == "application/pdf"
        },
    )
    if has_topics:
        pull.suggest("conference.toml", _SETTINGS)


@contextmanager
def _writer(pull: Pull, name: str, header: Sequence[str]) -> Iterator[Callable[[Row], object]]:
    with pull.table(name) as file:
        writer = csv.writer(file)
        writer.writerow(header)
        yield lambda row: writer.writerow([escape_formula(row.get(name, "")) for name in header])


def _table(pull: Pull, name: str, header: Sequence[str], rows: Iterable[Row]) -> None:
    with _writer(pull, name, header) as write_row:
        for row in rows:
            write_row(row)


def _preferences(api: Api, pull: Pull, paging: Iterable[Sequence[int]], has_topics: bool) -> None:
    """Writes preferences, and topic scores as a signal: the API does not list topic interests."""
    with ExitStack() as stack:
        write_preference = stack.enter_context(_writer(pull, "hotcrp-allprefs.csv", _PREFERENCES))
        if has_topics:
            write_score = stack.enter_context(_writer(pull, "signals/topics.csv", _SIGNAL))
        for row in (row for page in paging for row in api.rows("allrevpref", page)):
            if row.get("preference") or row.get("expertise"):
                write_preference(row)
            if has_topics and row.get("topic_score"):
                share = min(max(float(row["topic_score"]) / _WHOLE_TOPIC_SCORE, 0), 1)
                write_score(
                    {"paper": row["paper"], "reviewer": row["email"], "score": f"{share:g}"}
                )


def _possible_conflicts(
    api: Api, pull: Pull, paging: Iterable[Sequence[int]], snapshot: SiteState
) -> None:
    """Writes the potential conflicts that HotCRP finds, as the API does not list collaborators."""
    seated = {seat[:2] for seat in snapshot.seats}
    found, passed = [], []
    for page in paging:
        reply = api.get("search", f="potentialconflict:pc", format="json", **search(page))
        for paper in reply.get("papers", ()):
            number = str(paper.pop("pid"))
            for column, text in paper.items():
                pair = number, column.partition(":")[2].lower()
                matches = text and [line for line in text.splitlines() if "≈" in line]
                if matches and pair in seated:
                    passed.append(f"{pair[1]} on paper {number} ({matches[0]})")
                elif matches and pair not in snapshot.conflicts:
                    reason = f"possible, by HotCRP: {matches[0]}"
                    found.append({"paper": number, "email": pair[1], "conflicttype": reason})
    _table(pull, "hotcrp-pcconflicts.csv", ("paper", "email", "conflicttype"), found)
    if passed:
        pull.warnings.append(
            f"Assigned on the site despite a possible conflict: {listed(passed, 30)}"
        )


def _reviews(api: Api, pull: Pull, paging: Iterable[Sequence[int]]) -> None:
    """Writes the submitted reviews. A page has only the columns that one of its rows uses."""
    rows = [row for page in paging for row in api.rows("revcsv", page)]
    usual = ("paper", "title", "review", "email")
    header = list(dict.fromkeys([*usual, *(column for row in rows for column in row)]))
    _table(pull, "hotcrp-reviews.csv", header, rows)


def pdfs(api: Api, papers: Sequence[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
    for page in pages(list(map(int, papers)), _BATCH, progress, "Fetching PDFs"):
        with api.download("searchaction", action="get/paper", **search(page)) as file:
            yield from ((str(number), data) for number, data in _documents(file, page))


def _documents(file: IO[bytes], papers: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """Yields each paper's PDF from a zip. For a single paper, HotCRP sends the bare PDF."""
    start = file.read(1024)
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                if (named := _PDF_NAME.search(name)) and int(named[1]) in papers:
                    yield int(named[1]), archive.read(name)
    elif b"%PDF" in start and len(papers) == 1:
        yield papers[0], start + file.read()
