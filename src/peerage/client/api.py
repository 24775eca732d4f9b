"""The client."""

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
    SwapVerdict,
)
from peerage.shared.api.decisions import CalibratedReview, PaperDecision, ReviewerBias
from peerage.shared.api.expertise import Explanation, RankedPair, ScoreTable
from peerage.shared.api.resources import Conference, Inventory, Job, Platform, Saved
from peerage.shared.api.results import (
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
from peerage.shared.files.chunks import file_chunks

Records = Literal[
    "papers",
    "reviewers",
    "archives",
    "bids",
    "expertise",
    "conflicts",
    "assigned",
    "declines",
    "proposed",
    "reviews",
    "meta-reviews",
]


class Client:
    """Conferences are named by their ids. Further options go to `httpx.Client`."""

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
        """Change some settings, given by section."""
        answer = self.session.call("PATCH", path(conference), json={"settings": settings})
        return read(Conference, answer)

    def delete_conference(self, conference: str) -> None:
        self.session.call("DELETE", path(conference))

    def inventory(self, conference: str) -> Inventory:
        return read(Inventory, self.session.call("GET", path(conference, "inventory")))

    # Inputs

    def import_folder(
        self,
        conference: str,
        folder: Path | str,
        exclude: Collection[Path] = (),
        *,
        encoding: str | None = None,
        **options: bool,
    ) -> Pending[ImportRun]:
        """Upload a conference folder, without the subfolders in `exclude`, or a zip of one.

        The options are `dry_run`, `replace` and `prepare`. `encoding` is that of the text files
        that are not Unicode; by default it is detected.
        """
        upload = "application/zip", lambda: packed(Path(folder), exclude)
        params = {**options, **_named(encoding=encoding)}
        return self._start(ImportRun, path(conference, "imports"), upload=upload, params=params)

    def upload_paper(self, conference: str, paper: str, pdf: Path | str) -> Pending[ImportRun]:
        return self._upload(path(conference, "papers", paper, "pdf"), pdf)

    def upload_publications(
        self, conference: str, reviewer: str, file: Path | str, *, encoding: str | None = None
    ) -> Pending[ImportRun]:
        """A PDF, BibTeX, RIS, JSON or a table."""
        url = path(conference, "archives", reviewer, "files")
        return self._upload(url, file, **_named(encoding=encoding))

    def harvest(
        self, conference: str, links: Iterable[tuple[str, str]] = ()
    ) -> Pending[HarvestRun]:
        """Follow these reviewers' URLs, or else all reviewers' own links."""
        body = {"links": [{"reviewer": reviewer, "url": url} for reviewer, url in links]}
        return self._start(HarvestRun, path(conference, "harvests"), json=body)

    def exclude(self, conference: str, reviewer: str, key: str, *, excluded: bool = True) -> None:
        url = path(conference, "archives", reviewer, key)
        self.session.call("PATCH", url, json={"excluded": excluded})

    def save(
        self, conference: str, kind: Records, records: Iterable[BaseModel | Mapping[str, Any]]
    ) -> Saved:
        """Add or update records: all of them, or none."""
        body = [_given_fields(record) for record in records]
        return read(Saved, self.session.call("POST", path(conference, kind), json=body))

    def records(self, conference: str, kind: Records, **filters: str) -> Iterator[dict[str, Any]]:
        return self.session.items(path(conference, kind), **filters)

    def delete(self, conference: str, kind: Records, *key: str) -> None:
        """`key` is an id; or a paper and a reviewer; or a reviewer and a publication's key."""
        self.session.call("DELETE", path(conference, kind, *key))

    # Stages

    def score(self, conference: str, **settings: Any) -> Pending[ScoresRun]:
        return self._start(ScoresRun, path(conference, "scores"), json=settings)

    def evaluate(self, conference: str, **settings: Any) -> Pending[EvaluationRun]:
        return self._start(EvaluationRun, path(conference, "evaluations"), json=settings)

    def elicit(self, conference: str, **settings: Any) -> Pending[ElicitationRun]:
        return self._start(ElicitationRun, path(conference, "elicitations"), json=settings)

    def match(self, conference: str, **settings: Any) -> Pending[AssignmentRun]:
        return self._start(AssignmentRun, path(conference, "assignments"), json=settings)

    def refill(self, conference: str, **request: Any) -> Pending[AssignmentRun]:
        """Takes `declines`, `dropouts`, `group`, `settings` and `base`."""
        return self._start(AssignmentRun, path(conference, "refills"), json=request)

    def swap(self, conference: str, *swaps: Mapping[str, str]) -> Pending[AssignmentRun]:
        """Each has a `paper`, and a reviewer to `remove`, to `add`, or both."""
        return self._start(AssignmentRun, path(conference, "swaps"), json={"swaps": swaps})

    def check_swaps(self, conference: str, *swaps: Mapping[str, str]) -> SwapVerdict:
        answer = self.session.call("POST", path(conference, "swap-checks"), json={"swaps": swaps})
        return read(SwapVerdict, answer)

    def restore(self, run: AssignmentRun) -> None:
        """Make it the current one."""
        self.session.call("POST", path(run.conference, "assignments", run.id, "restore"))

    def audit(self, conference: str, **request: Any) -> Pending[AuditRun]:
        """Takes `pairs` and `settings`."""
        return self._start(AuditRun, path(conference, "audits"), json=request)

    def decide(self, conference: str, **settings: Any) -> Pending[DecisionsRun]:
        return self._start(DecisionsRun, path(conference, "decisions"), json=settings)

    def override(
        self, conference: str, paper: str, decision: str, *, note: str, author: str
    ) -> Pending[DecisionsRun]:
        body = {"paper": paper, "decision": decision, "note": note, "author": author}
        return self._start(DecisionsRun, path(conference, "overrides"), json=body)

    def withdraw_override(self, conference: str, paper: str) -> Pending[DecisionsRun]:
        job = self.session.call("DELETE", path(conference, "overrides", paper))
        return Pending(self.session, read(Job, job), DecisionsRun)

    def export(self, conference: str, platform: Platform, **options: Any) -> Pending[ExportRun]:
        body = {"platform": platform, **options}
        return self._start(ExportRun, path(conference, "exports"), json=body)

    def jobs(self, conference: str) -> Iterator[Job]:
        return read_each(Job, self.session.items(path(conference, "jobs")))

    # Results

    def reviewers_for(self, conference: str, paper: str, **filters: str) -> Iterator[RankedPair]:
        """From the highest score, without those in conflict."""
        items = self.session.items(path(conference, "papers", paper, "reviewers"), **filters)
        return read_each(RankedPair, items)

    def papers_for(self, conference: str, reviewer: str, **filters: str) -> Iterator[RankedPair]:
        items = self.session.items(path(conference, "reviewers", reviewer, "papers"), **filters)
        return read_each(RankedPair, items)

    def scores_of(self, conference: str, papers: list[str], reviewers: list[str]) -> ScoreTable:
        body = {"papers": papers, "reviewers": reviewers}
        answer = self.session.call("POST", path(conference, "score-requests"), json=body)
        return read(ScoreTable, answer)

    def explain(self, conference: str, paper: str, reviewer: str) -> Explanation:
        url = path(conference, "papers", paper, "reviewers", reviewer)
        return read(Explanation, self.session.call("GET", url))

    def assignment(self, conference: str, run: str = CURRENT) -> AssignmentRun:
        answer = self.session.call("GET", path(conference, "assignments", run))
        return read(AssignmentRun, answer)

    def compare(self, before: AssignmentRun, after: AssignmentRun) -> Comparison:
        url = path(after.conference, "assignments", after.id, "changes")
        return read(Comparison, self.session.call("GET", url, params={"since": before.id}))

    def candidates(self, run: AssignmentRun, paper: str, **options: str | int) -> list[Candidate]:
        """Takes `replacing` and `limit`."""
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
        """Save one of the run's `files` in the folder."""
        target = Path(folder, Path(name).name)
        self.session.download(run.files[name], target)
        return target

    def download_current(self, conference: str, name: str, folder: Path | str) -> Path:
        """Save report.html, or a table of records such as papers.csv, in the folder."""
        target = Path(folder, name)
        self.session.download(path(conference, name), target)
        return target

    def _upload(self, url: str, file: Path | str, **params: str) -> Pending[ImportRun]:
        upload = "application/octet-stream", lambda: file_chunks(Path(file))
        return self._start(ImportRun, url, upload=upload, params=params)

    def _start(self, result: type[Result], url: str, **options: Any) -> Pending[Result]:
        job = read(Job, self.session.call("POST", url, **options))
        return Pending(self.session, job, result)


def path(conference: str, *segments: str) -> str:
    """The URL of something in a conference."""
    escaped = (quote(segment, safe="") for segment in (conference, *segments))
    return "/v1/conferences/" + "/".join(s if s.strip(".") else "%2E" * len(s) for s in escaped)


def _named(**params: str | None) -> dict[str, str]:
    return {name: value for name, value in params.items() if value is not None}


def _given_fields(record: BaseModel | Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(record, BaseModel):
        return record
    # A dump leaves out the fields of a reply, by which the server tells which record is meant.
    of_a_reply = record.model_fields_set & {"key", "pages"}
    return record.model_dump(exclude_unset=True) | {
        name: getattr(record, name) for name in of_a_reply
    }
