"""The client, which has a method for each use of the REST API."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

from pydantic import BaseModel

from peerage.client.packing import packed
from peerage.client.pending import Pending, Result
from peerage.client.replies import read, read_each
from peerage.client.session import Session
from peerage.shared.api.assignments import (
    CURRENT,
    AssignedPair,
    Candidate,
    Candidates,
    Comparison,
    Swap,
    SwapVerdict,
)
from peerage.shared.api.conflicts import Doubts, FoundConflict, Moved
from peerage.shared.api.decisions import CalibratedReview, PaperDecision, ReviewerBias
from peerage.shared.api.expertise import Explanation, RankedPair, ScoreTable
from peerage.shared.api.progress import Progress
from peerage.shared.api.resources import Conference, Inventory, Job, Platform, Saved
from peerage.shared.api.results import (
    COLLECTIONS,
    AssignmentRun,
    AuditRun,
    DecisionsRun,
    ElicitationRun,
    EvaluationRun,
    ExportRun,
    HarvestRun,
    ImportRun,
    Run,
    ScoresRun,
)
from peerage.shared.files.disk import file_chunks

Records = Literal[
    "papers",
    "reviewers",
    "archives",
    "bids",
    "expertise",
    "conflicts",
    "assigned",
    "apart",
    "cleared",
    "declines",
    "proposed",
    "reviews",
    "meta-reviews",
]


class Client:
    """A client of one peerage server.

    Conferences are named by their ids. Further options go to `httpx.Client`.
    """

    def __init__(self, url: str, key: str, *, retries: int = 5, **options: Any) -> None:
        self.session = Session(url, key, retries, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.session.http.close()

    # Conferences

    def create_conference(self, name: str, settings: Mapping[str, Any] | None = None) -> Conference:
        body = {"name": name, "settings": settings or {}}
        return read(Conference, self.session.call("POST", "/v1/conferences", json=body))

    def conferences(self) -> Iterator[Conference]:
        return read_each(Conference, self.session.items("/v1/conferences"))

    def conference(self, conference: str) -> Conference:
        return read(Conference, self.session.call("GET", path(conference)))

    def configure(self, conference: str, settings: Mapping[str, Any]) -> Conference:
        """Changes some of a conference's settings, which are given by section."""
        reply = self.session.call("PATCH", path(conference), json={"settings": settings})
        return read(Conference, reply)

    def delete_conference(self, conference: str) -> None:
        self.session.call("DELETE", path(conference))

    def inventory(self, conference: str) -> Inventory:
        """Returns what a conference holds, and which stages it is ready for."""
        return read(Inventory, self.session.call("GET", path(conference, "inventory")))

    # Inputs

    def import_folder(
        self,
        conference: str,
        folder: Path | str,
        exclude: Collection[Path] = (),
        *,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        **options: bool,
    ) -> Pending[ImportRun]:
        """Imports a conference folder, without the subfolders in `exclude`, or a zip of one.

        The options are `dry_run`, `replace`, `sync` and `prepare`. `encoding` is that of the text
        files that are not Unicode; by default it is detected. `columns` says which column each of
        some headings means.
        """
        upload = "application/zip", lambda: packed(Path(folder), exclude)
        mapping = [f"{heading}={name}" for heading, name in (columns or {}).items()]
        params = {**options, **_without_none(encoding=encoding, column=mapping or None)}
        return self._start(ImportRun, path(conference, "imports"), upload=upload, params=params)

    def upload_paper(self, conference: str, paper: str, pdf: Path | str) -> Pending[ImportRun]:
        """Imports the PDF of one paper."""
        return self._upload(path(conference, "papers", paper, "pdf"), pdf)

    def upload_publications(
        self, conference: str, reviewer: str, file: Path | str, *, encoding: str | None = None
    ) -> Pending[ImportRun]:
        """Adds a file to a reviewer's archive: a PDF, BibTeX, RIS, JSON or a table."""
        url = path(conference, "archives", reviewer, "files")
        return self._upload(url, file, **_without_none(encoding=encoding))

    def harvest(
        self, conference: str, links: Iterable[tuple[str, str]] = ()
    ) -> Pending[HarvestRun]:
        """Starts filling archives from the web.

        `links` are pairs of a reviewer and a URL. Without any, all reviewers' own links are
        followed.
        """
        body = {"links": [{"reviewer": reviewer, "url": url} for reviewer, url in links]}
        return self._start(HarvestRun, path(conference, "harvests"), json=body)

    def exclude(self, conference: str, reviewer: str, key: str, *, excluded: bool = True) -> None:
        """Leaves a publication out of the scores, or with `excluded=False` takes it back in."""
        url = path(conference, "archives", reviewer, key)
        self.session.call("PATCH", url, json={"excluded": excluded})

    def save(
        self, conference: str, kind: Records, records: Iterable[BaseModel | Mapping[str, Any]]
    ) -> Saved:
        """Adds or updates records: all of them, or none."""
        body = [_given_fields(record) for record in records]
        return read(Saved, self.session.call("POST", path(conference, kind), json=body))

    def records(self, conference: str, kind: Records, **filters: str) -> Iterator[dict[str, Any]]:
        """Yields a conference's records of one kind."""
        return self.session.items(path(conference, kind), **filters)

    def delete(self, conference: str, kind: Records, *key: str, erase: bool = False) -> None:
        """Deletes one record.

        `key` is an id; or a paper and a reviewer; or a reviewer and a publication's key. A paper
        or a reviewer with reviews is only withdrawn or drops out, unless you `erase` the reviews.
        """
        query = {"erase": True} if erase else {}
        self.session.call("DELETE", path(conference, kind, *key), params=query)

    # People

    def found_conflicts(self, conference: str, **filters: str) -> Iterator[FoundConflict]:
        """Yields the conflicts, declared or not. It takes `certainty`, `paper` and `reviewer`."""
        rows = self.session.items(path(conference, "found-conflicts"), **filters)
        return read_each(FoundConflict, rows)

    def doubts(self, conference: str) -> Doubts:
        """Returns how far conflicts could be checked, and who may be on the committee twice."""
        return read(Doubts, self.session.call("GET", path(conference, "doubts")))

    def merge(
        self, conference: str, reviewer: str, same_as: str, *, dry_run: bool = False
    ) -> Moved:
        """Makes a reviewer one person with another, or with whoever has an address."""
        body = {"reviewer": reviewer, "same_as": same_as, "dry_run": dry_run}
        return read(Moved, self.session.call("POST", path(conference, "merges"), json=body))

    def split(self, conference: str, reviewer: str, *, dry_run: bool = False) -> Moved:
        """Makes a reviewer a person of their own."""
        body = {"reviewer": reviewer, "dry_run": dry_run}
        return read(Moved, self.session.call("POST", path(conference, "splits"), json=body))

    # Stages
    def score(self, conference: str, **settings: Any) -> Pending[ScoresRun]:
        """Starts scoring every reviewer's expertise on every paper."""
        return self._start(ScoresRun, path(conference, "scores"), json=settings)

    def evaluate(self, conference: str, **settings: Any) -> Pending[EvaluationRun]:
        """Starts comparing models of expertise."""
        return self._start(EvaluationRun, path(conference, "evaluations"), json=settings)

    def elicit(self, conference: str, **settings: Any) -> Pending[ElicitationRun]:
        """Starts choosing the papers that each reviewer is asked to rate."""
        return self._start(ElicitationRun, path(conference, "elicitations"), json=settings)

    def match(self, conference: str, **settings: Any) -> Pending[AssignmentRun]:
        """Starts assigning reviewers to papers."""
        return self._start(AssignmentRun, path(conference, "assignments"), json=settings)

    def refill(self, conference: str, **request: Any) -> Pending[AssignmentRun]:
        """Starts filling the open seats of an assignment.

        It takes `declines`, `dropouts`, `group`, `settings`, `base` and `if_current`; or in place
        of a base, `pairs`, `taken_off` and `seniors`.
        """
        return self._start(AssignmentRun, path(conference, "refills"), json=request)

    def swap(
        self, conference: str, *swaps: Swap | Mapping[str, str], **options: Any
    ) -> Pending[AssignmentRun]:
        """Starts making swaps in the current assignment.

        Each has a `paper`, and a reviewer to `remove`, to `add`, or both. The options are
        `base`, `if_current` and `raise_need`.
        """
        body = {"swaps": [_given_fields(swap) for swap in swaps], **options}
        return self._start(AssignmentRun, path(conference, "swaps"), json=body)

    def check_swaps(self, conference: str, *swaps: Mapping[str, str]) -> SwapVerdict:
        """Says which rules these swaps would break, without making them."""
        reply = self.session.call("POST", path(conference, "swap-checks"), json={"swaps": swaps})
        return read(SwapVerdict, reply)

    def restore(self, run: AssignmentRun, *, if_current: str | None = None) -> None:
        """Makes an earlier assignment the current one."""
        url = path(run.conference, "assignments", run.id, "restore")
        self.session.call("POST", url, params=_without_none(if_current=if_current))

    def audit(self, conference: str, **request: Any) -> Pending[AuditRun]:
        """Starts checking an assignment that was made elsewhere.

        It takes `pairs` and `settings`.
        """
        return self._start(AuditRun, path(conference, "audits"), json=request)

    def decide(self, conference: str, **settings: Any) -> Pending[DecisionsRun]:
        """Starts ranking papers by their reviews, and accepting them up to the cap."""
        return self._start(DecisionsRun, path(conference, "decisions"), json=settings)

    def override(
        self,
        conference: str,
        paper: str,
        decision: str,
        *,
        note: str,
        author: str,
        tier: str | None = None,
        if_current: str | None = None,
    ) -> Pending[DecisionsRun]:
        """Records the chair's own decision on a paper, and starts a decisions run with it."""
        body = {"paper": paper, "decision": decision, "note": note, "author": author}
        body |= _without_none(tier=tier, if_current=if_current)
        return self._start(DecisionsRun, path(conference, "overrides"), json=body)

    def start_next_phase(self, run: DecisionsRun) -> Pending[AssignmentRun]:
        """Saves a run's plan on the papers, and starts the refill that it calls for."""
        return self._start(AssignmentRun, path(run.conference, "decisions", run.id, "next-phase"))

    def withdraw_override(
        self, conference: str, paper: str, *, if_current: str | None = None
    ) -> Pending[DecisionsRun]:
        params = _without_none(if_current=if_current)
        job = self.session.call("DELETE", path(conference, "overrides", paper), params=params)
        return Pending(self.session, read(Job, job), DecisionsRun)

    def export(self, conference: str, platform: Platform, **options: Any) -> Pending[ExportRun]:
        """Starts writing the files that a platform imports."""
        body = {"platform": platform, **options}
        return self._start(ExportRun, path(conference, "exports"), json=body)

    def jobs(self, conference: str) -> Iterator[Job]:
        return read_each(Job, self.session.items(path(conference, "jobs")))

    # Results

    def reviewers_for(self, conference: str, paper: str, **filters: str) -> Iterator[RankedPair]:
        """Yields a paper's reviewers from the highest score, without those in conflict."""
        items = self.session.items(path(conference, "papers", paper, "reviewers"), **filters)
        return read_each(RankedPair, items)

    def papers_for(self, conference: str, reviewer: str, **filters: str) -> Iterator[RankedPair]:
        """Yields papers for a reviewer, from the highest score."""
        items = self.session.items(path(conference, "reviewers", reviewer, "papers"), **filters)
        return read_each(RankedPair, items)

    def scores_of(self, conference: str, papers: list[str], reviewers: list[str]) -> ScoreTable:
        """Returns the scores of these papers by these reviewers."""
        body = {"papers": papers, "reviewers": reviewers}
        reply = self.session.call("POST", path(conference, "score-requests"), json=body)
        return read(ScoreTable, reply)

    def acknowledge(self, conference: str, notice: str, *, undo: bool = False) -> None:
        """Keeps a group of notices out of `warnings` until it changes. `notice` is its id."""
        self.session.call("DELETE" if undo else "PUT", path(conference, "acknowledgements", notice))

    def explain(self, conference: str, paper: str, reviewer: str) -> Explanation:
        """Returns the evidence behind one pair's score."""
        url = path(conference, "papers", paper, "reviewers", reviewer)
        return read(Explanation, self.session.call("GET", url))

    def assignment(self, conference: str, run: str = CURRENT) -> AssignmentRun:
        reply = self.session.call("GET", path(conference, "assignments", run))
        return read(AssignmentRun, reply)

    def current(self, conference: str, kind: type[Result]) -> Result:
        """Returns the current run of a kind, such as `DecisionsRun`."""
        return self._run(conference, kind, CURRENT)

    def reread(self, run: Result) -> Result:
        """Returns a run again, with today's `stale`."""
        return self._run(run.conference, type(run), run.id)

    def compare(self, before: AssignmentRun, after: AssignmentRun) -> Comparison:
        """Returns what changed from one assignment to another."""
        url = path(after.conference, "assignments", after.id, "changes")
        return read(Comparison, self.session.call("GET", url, params={"since": before.id}))

    def progress(
        self, conference: str, pairs: Iterable[Mapping[str, str]] | None = None
    ) -> Progress:
        """Returns who owes reviews and which papers need attention: now, or under these pairs."""
        url = path(conference, "progress")
        if pairs is None:
            return read(Progress, self.session.call("GET", url))
        return read(Progress, self.session.call("POST", url, json={"pairs": list(pairs)}))

    def candidates(self, run: AssignmentRun, paper: str, **options: str | int) -> list[Candidate]:
        """Returns who else could review a paper. It takes `replacing` and `limit`."""
        url = path(run.conference, "assignments", run.id, "papers", paper, "candidates")
        return read(Candidates, self.session.call("GET", url, params=options)).items

    def pairs(self, run: AssignmentRun | ElicitationRun, **filters: str) -> Iterator[AssignedPair]:
        kind = "assignments" if isinstance(run, AssignmentRun) else "elicitations"
        items = self.session.items(path(run.conference, kind, run.id, "pairs"), **filters)
        return read_each(AssignedPair, items)

    def decisions(self, run: DecisionsRun) -> Iterator[PaperDecision]:
        items = self.session.items(path(run.conference, "decisions", run.id, "papers"))
        return read_each(PaperDecision, items)

    def calibrated_reviews(self, run: DecisionsRun, **filters: str) -> Iterator[CalibratedReview]:
        items = self.session.items(path(run.conference, "decisions", run.id, "reviews"), **filters)
        return read_each(CalibratedReview, items)

    def biases(self, run: DecisionsRun) -> Iterator[ReviewerBias]:
        items = self.session.items(path(run.conference, "decisions", run.id, "biases"))
        return read_each(ReviewerBias, items)

    def download(self, run: Run, name: str, folder: Path | str) -> Path:
        """Saves one of the run's `files` in the folder, and returns its path."""
        target = Path(folder, Path(name).name)
        self.session.download(run.files[name], target)
        return target

    def download_current(self, conference: str, name: str, folder: Path | str) -> Path:
        """Saves report.html, or a table of records such as papers.csv, and returns its path."""
        target = Path(folder, name)
        self.session.download(path(conference, name), target)
        return target

    def _run(self, conference: str, kind: type[Result], run: str) -> Result:
        [collection] = (each.path for each in COLLECTIONS.values() if each.model is kind)
        return read(kind, self.session.call("GET", path(conference, collection, run)))

    def _upload(self, url: str, file: Path | str, **params: str) -> Pending[ImportRun]:
        upload = "application/octet-stream", lambda: file_chunks(Path(file))
        return self._start(ImportRun, url, upload=upload, params=params)

    def _start(self, result: type[Result], url: str, **options: Any) -> Pending[Result]:
        job = read(Job, self.session.call("POST", url, **options))
        return Pending(self.session, job, result)


def path(conference: str, *segments: str) -> str:
    """Returns the URL path of something in a conference, with each segment escaped."""
    escaped = (quote(segment, safe="") for segment in (conference, *segments))
    # A segment of dots alone is escaped too, or it would be resolved as "." or "..".
    parts = (part if part.strip(".") else part.replace(".", "%2E") for part in escaped)
    return "/v1/conferences/" + "/".join(parts)


def _without_none(**params: str | list[str] | None) -> dict[str, Any]:
    return {name: value for name, value in params.items() if value is not None}


def _given_fields(record: BaseModel | Mapping[str, Any]) -> Mapping[str, Any]:
    """Returns the fields of a record that were set, as the body of a request has them."""
    if not isinstance(record, BaseModel):
        return record
    # A dump leaves out the fields of a reply, by which the server tells which record is meant.
    reply_fields = record.model_fields_set & {"key", "pages"}
    return record.model_dump(exclude_unset=True) | {
        name: getattr(record, name) for name in reply_fields
    }
