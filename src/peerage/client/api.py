"""The client, which has a method for each use of the REST API."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote, urlencode

from pydantic import BaseModel

from peerage.client.packing import packed
from peerage.client.pending import Pending, Result
from peerage.client.replies import Model, read
from peerage.client.session import Session
from peerage.shared.api.access import Account, ApiKey, Invitation, Invitations, OpenInvitation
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
from peerage.shared.api.edits import Edit, SavedEdits, Settled, Undo
from peerage.shared.api.expertise import Explanation, RankedPair, ScoreTable
from peerage.shared.api.findings import Finding, Outcome
from peerage.shared.api.integration import Webhook
from peerage.shared.api.letters import Letter, MailingStatus
from peerage.shared.api.panels import Panel
from peerage.shared.api.progress import Progress
from peerage.shared.api.questions import Answered, OpenQuestion, Same
from peerage.shared.api.recruiting import Forecast, StoredProspect
from peerage.shared.api.resources import (
    Conference,
    DblpNamesake,
    Inventory,
    Invited,
    Job,
    Platform,
    Saved,
)
from peerage.shared.api.results import (
    COLLECTIONS,
    AssignmentRun,
    AuditRun,
    CheckRun,
    DecisionsRun,
    ElicitationRun,
    EvaluationRun,
    ExportRun,
    HarvestRun,
    ImportRun,
    Mailing,
    RecruitingRun,
    Run,
    ScoresRun,
    TrialRun,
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
    "extensions",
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
        return self._post(Conference, "/v1/conferences", json=body)

    def conferences(self) -> Iterator[Conference]:
        return self._list(Conference, "/v1/conferences")

    def conference(self, conference: str) -> Conference:
        return self._get(Conference, path(conference))

    def configure(
        self, conference: str, settings: Mapping[str, Any], *, name: str | None = None
    ) -> Conference:
        """Changes some of a conference's settings, which are given by section, or its name."""
        body = {"settings": settings, **_without_none(name=name)}
        return read(Conference, self.session.call("PATCH", path(conference), json=body))

    def delete_conference(self, conference: str) -> None:
        self.session.call("DELETE", path(conference))

    def inventory(self, conference: str) -> Inventory:
        """Returns what a conference holds, and which stages it is ready for."""
        return self._get(Inventory, path(conference, "inventory"))

    def load_sample(self) -> Pending[ImportRun]:
        """Starts creating the synthetic sample. The run's `conference` is its id."""
        return self._start(ImportRun, "/v1/conferences/sample")

    def receive_sample_reviews(self, conference: str, *, late: bool = True) -> Saved:
        """Has the sample's assigned members write their reviews. With `late`, a few stay owed."""
        return self._post(Saved, path(conference, "sample-reviews"), params={"late": late})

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

        The options are `dry_run`, `replace`, `sync`, `prepare` and `check`. `encoding` is that of
        the text files that are not Unicode; by default it is detected. `columns` says which column
        each heading in the files means.
        """
        upload = "application/zip", lambda: packed(Path(folder), exclude, self.session.link_token)
        mapping = [f"{heading}={name}" for heading, name in (columns or {}).items()]
        params = {**options, **_without_none(encoding=encoding, column=mapping or None)}
        return self._start(ImportRun, path(conference, "imports"), upload=upload, params=params)

    def check_import(self, conference: str, job: str, **options: Any) -> Pending[ImportRun]:
        """Starts a dry run of an earlier import's files, with some of its options replaced."""
        return self._start(ImportRun, path(conference, "imports", job, "check"), json=options)

    def confirm_import(self, dry_run: ImportRun, *, force: bool = False) -> Pending[ImportRun]:
        """Imports the files of a dry run. A stale dry run is refused, unless you `force` it."""
        url = path(dry_run.conference, "imports", dry_run.id, "confirm")
        return self._start(ImportRun, url, params={"force": force})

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
        """Starts filling archives from pairs of a reviewer and a URL, or else members' links."""
        body = {"links": [{"reviewer": reviewer, "url": url} for reviewer, url in links]}
        return self._start(HarvestRun, path(conference, "harvests"), json=body)

    def dblp_namesakes(self, conference: str, reviewer: str) -> list[DblpNamesake]:
        """Returns the people in DBLP whom a member may be. Harvest the `url` of the right one."""
        url = path(conference, "reviewers", reviewer, "dblp-namesakes")
        return [DblpNamesake(**each) for each in self.session.call("GET", url)]

    def exclude(self, conference: str, reviewer: str, key: str, *, excluded: bool = True) -> None:
        """Leaves a publication out of the scores, or with `excluded=False` takes it back in."""
        url = path(conference, "archives", reviewer, key)
        self.session.call("PATCH", url, json={"excluded": excluded})

    def save(
        self, conference: str, kind: Records, records: Iterable[BaseModel | Mapping[str, Any]]
    ) -> Saved:
        """Adds or updates records: all of them, or none."""
        body = [_given_fields(record) for record in records]
        return self._post(Saved, path(conference, kind), json=body)

    def records(self, conference: str, kind: Records, **filters: str) -> Iterator[dict[str, Any]]:
        """Yields a conference's records of one kind."""
        return self.session.items(path(conference, kind), **filters)

    def delete(self, conference: str, kind: Records, *key: str, erase: bool = False) -> None:
        """Deletes one record, or with only a reviewer as the key of `archives`, a whole archive.

        `key` is an id; or a paper and a reviewer; or a reviewer and a publication's key. A paper
        or a reviewer with reviews is only withdrawn or drops out, unless you `erase` the reviews.
        """
        query = {"erase": True} if erase else {}
        self.session.call("DELETE", path(conference, kind, *key), params=query)

    def edit(self, conference: str, *edits: Edit | Mapping[str, Any]) -> SavedEdits:
        """Changes papers, members and pairs together. The reply's `undo` takes that back."""
        body = {"edits": [_given_fields(edit) for edit in edits]}
        return self._post(SavedEdits, path(conference, "edits"), json=body)

    def undo(self, conference: str, change: Undo | Mapping[str, Any]) -> Undo:
        """Takes back edits or a change to the assignment, and returns what would redo them."""
        body = change.model_dump() if isinstance(change, Undo) else change
        return self._post(Undo, path(conference, "undo"), json=body)

    # People

    def found_conflicts(self, conference: str, **filters: str) -> Iterator[FoundConflict]:
        """Yields the conflicts, declared or not. It takes `certainty`, `paper` and `reviewer`."""
        return self._list(FoundConflict, path(conference, "found-conflicts"), **filters)

    def questions(self, conference: str) -> Iterator[OpenQuestion]:
        """Yields a question for each cause of suspected conflicts, the most pressing first."""
        return self._list(OpenQuestion, path(conference, "questions"))

    def answer(self, conference: str, answers: Iterable[Same | Mapping[str, Any]]) -> Answered:
        """Saves answers, each with `kind`, `first`, `second` and `same`. None takes one back."""
        body = [_given_fields(answer) for answer in answers]
        return self._post(Answered, path(conference, "same"), json=body)

    def answers(self, conference: str) -> list[Same]:
        """Returns the answers that were given, from the latest."""
        return [read(Same, each) for each in self.session.call("GET", path(conference, "same"))]

    def doubts(self, conference: str) -> Doubts:
        """Returns what could not be checked for conflicts, and who may be listed twice."""
        return self._get(Doubts, path(conference, "doubts"))

    def merge(
        self, conference: str, reviewer: str, same_as: str, *, dry_run: bool = False
    ) -> Moved:
        """Records that a member is the same person as `same_as`, which is an id or an address."""
        body = {"reviewer": reviewer, "same_as": same_as, "dry_run": dry_run}
        return self._post(Moved, path(conference, "merges"), json=body)

    def split(self, conference: str, reviewer: str, *, dry_run: bool = False) -> Moved:
        """Makes a member a separate person from whoever they were merged with."""
        body = {"reviewer": reviewer, "dry_run": dry_run}
        return self._post(Moved, path(conference, "splits"), json=body)

    # Stages

    def check(self, conference: str, **settings: Any) -> Pending[CheckRun]:
        """Starts checking the submissions and reviews. The settings become the conference's."""
        return self._start(CheckRun, path(conference, "checks"), json=settings)

    def findings(self, conference: str, **filters: str) -> Iterator[Finding]:
        """Yields the findings, strongest first. It takes `state`, `check`, `strength`, `paper`."""
        return self._list(Finding, path(conference, "findings"), **filters)

    def settle(
        self, conference: str, state: Outcome, *findings: str, **options: str | None
    ) -> Settled:
        """Gives findings a state: those with these ids, or all open ones of a `check`.

        It also takes `strength` and `note`. The reply's `undo` takes that back.
        """
        body = {"state": state, **options, **({"findings": findings} if findings else {})}
        return self._post(Settled, path(conference, "settlements"), json=body)

    def download_picture(self, conference: str, finding: str, target: Path | str) -> None:
        """Saves a PNG of a finding's page, with the place marked."""
        self.session.download(path(conference, "findings", finding, "picture.png"), Path(target))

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

    def trial(self, conference: str, **changes: Any) -> Pending[TrialRun]:
        """Starts assigning with these changes to the current run's settings. That run stays."""
        return self._start(TrialRun, path(conference, "trials"), json=changes)

    def adopt(self, trial: TrialRun) -> Pending[AssignmentRun]:
        """Starts making a trial current. Refused if the assignment has changed since the trial."""
        return self._start(AssignmentRun, path(trial.conference, "trials", trial.id, "adopt"))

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
        return self._post(SwapVerdict, path(conference, "swap-checks"), json={"swaps": swaps})

    def restore(self, run: AssignmentRun, *, if_current: str | None = None) -> None:
        """Makes an earlier assignment the current one."""
        url = path(run.conference, "assignments", run.id, "restore")
        self.session.call("POST", url, params=_without_none(if_current=if_current))

    def apply_fix(self, run: AssignmentRun, number: int = 0) -> Pending[AssignmentRun]:
        """Applies one of `run.shortage.fixes`, and starts assigning again."""
        url = path(run.conference, "assignments", run.id, "fixes", str(number))
        return self._start(AssignmentRun, url)

    def apply_swaps(self, run: AssignmentRun) -> Pending[AssignmentRun]:
        """Starts making the swaps in `run.shortage.swaps`."""
        return self._start(AssignmentRun, path(run.conference, "assignments", run.id, "swaps"))

    def audit(self, conference: str, **request: Any) -> Pending[AuditRun]:
        """Starts checking an assignment made elsewhere. It takes `pairs` and `settings`."""
        return self._start(AuditRun, path(conference, "audits"), json=request)

    def decide(self, conference: str, **settings: Any) -> Pending[DecisionsRun]:
        """Starts ranking papers by their reviews, and accepting them up to the cap."""
        return self._start(DecisionsRun, path(conference, "decisions"), json=settings)

    def decide_again(self, conference: str) -> Pending[DecisionsRun]:
        """Starts deciding on today's reviews, with the settings of the latest decisions."""
        return self._start(DecisionsRun, path(conference, "decisions", "again"))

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
        """Applies a run's plan for a second phase, and starts assigning the extra reviews."""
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

    # Recruiting

    def save_prospects(
        self, conference: str, records: Iterable[BaseModel | Mapping[str, Any]]
    ) -> Saved:
        """Adds or updates prospects. Each has a reviewer's fields, and perhaps an `archive`."""
        body = [_given_fields(record) for record in records]
        return self._post(Saved, path(conference, "prospects"), json=body)

    def prospects(self, conference: str) -> Iterator[StoredProspect]:
        return self._list(StoredProspect, path(conference, "prospects"))

    def delete_prospect(self, conference: str, prospect: str) -> None:
        self.session.call("DELETE", path(conference, "prospects", prospect))

    def forecast(self, conference: str) -> Forecast:
        """Returns whether today's committee is large enough, and how many to invite."""
        return self._get(Forecast, path(conference, "forecast"))

    def recruit(self, conference: str, **settings: Any) -> Pending[RecruitingRun]:
        """Starts finding the gaps, the prospects who would help most, and the unmet duties."""
        return self._start(RecruitingRun, path(conference, "recruitments"), json=settings)

    def invite_prospects(self, conference: str, *prospects: str, by: str = "link") -> Invited:
        """Marks prospects as invited, and starts drafting their letters. Nothing is sent."""
        body = {"prospects": prospects, "by": by}
        return self._post(Invited, path(conference, "prospect-invitations"), json=body)

    def invitations_drafted(self, invited: Invited) -> Mailing | None:
        """Waits for the letters of `invite_prospects`. There are none if the platform invites."""
        return Pending(self.session, invited.job, Mailing).wait() if invited.job else None

    def record_answers(self, conference: str, state: str, *prospects: str) -> Saved:
        """Records that prospects have `accepted` or `declined`, or makes them `listed` again."""
        body = {"prospects": prospects, "state": state}
        return self._post(Saved, path(conference, "prospect-answers"), json=body)

    def download_invitees(
        self, conference: str, platform: str, file: Path | str, *, role: str = "reviewer"
    ) -> None:
        """Saves the list of those whom the platform is to invite, in its format."""
        query = urlencode({"platform": platform, "role": role})
        self.session.download(f"{path(conference, 'invitees')}?{query}", Path(file))

    def download_letters(self, mailing: Mailing, name: str, folder: Path | str) -> Path:
        """Saves letters.csv or letters.zip. Without a mail server, they have the personal links."""
        self.session.download(_of_mailing(mailing, name), target := Path(folder, name))
        return target

    # Letters

    def draft_letters(self, conference: str, kind: str, **options: Any) -> Pending[Mailing]:
        """Starts drafting a letter to each person who has news of this kind. It takes `only`."""
        return self._start(Mailing, path(conference, "mailings"), json={"kind": kind, **options})

    def letters(self, mailing: Mailing, **filters: str) -> Iterator[Letter]:
        """Yields a mailing's letters, each with its state. It takes `state`."""
        return self._list(Letter, _of_mailing(mailing, "letters"), **filters)

    def send_test_copy(self, mailing: Mailing, letter: str) -> None:
        """Sends a copy of one letter to the organizer who made the key."""
        self.session.call("POST", _of_mailing(mailing, "letters", letter, "test-copy"))

    def send_letters(self, mailing: Mailing, *letters: str, by_hand: bool = False) -> MailingStatus:
        """Puts all drafts, or these letters, in the outbox. `by_hand` only records them as sent."""
        body = {"letters": letters, "by_hand": by_hand}
        return self._post(MailingStatus, _of_mailing(mailing, "send"), json=body)

    def stop_letters(self, mailing: Mailing) -> MailingStatus:
        return self._post(MailingStatus, _of_mailing(mailing, "stop"))

    def mailing_status(self, mailing: Mailing) -> MailingStatus:
        return self._get(MailingStatus, _of_mailing(mailing, "status"))

    # Jobs

    def jobs(self, conference: str) -> Iterator[Job]:
        return self._list(Job, path(conference, "jobs"))

    def job(self, job: str) -> Job:
        return self._get(Job, _url("jobs", job))

    def rename(self, job: str, name: str) -> Job:
        """Names a job and its run, which have the same id."""
        return read(Job, self.session.call("PATCH", _url("jobs", job), json={"name": name}))

    def cancel(self, job: str) -> Job:
        return self._post(Job, _url("jobs", job, "cancel"))

    def retry(self, job: str) -> Pending[Run]:
        """Starts a failed or cancelled job again."""
        return self._start(Run, _url("jobs", job, "retry"))

    # Webhooks

    def create_webhook(self, url: str, **options: Any) -> Webhook:
        """Adds a webhook, and returns it with its secret. It takes `events` and `conference_id`."""
        return self._post(Webhook, _url("webhooks"), json={"url": url, **options})

    def webhooks(self) -> Iterator[Webhook]:
        return self._list(Webhook, _url("webhooks"))

    def resume_webhook(self, webhook: str) -> Webhook:
        """Takes over a webhook that was suspended when the organizer who made it was removed."""
        return self._post(Webhook, _url("webhooks", webhook, "resume"))

    def delete_webhook(self, webhook: str) -> None:
        self.session.call("DELETE", _url("webhooks", webhook))

    # Accounts and keys, which only a key that an organizer has made can manage

    def accounts(self) -> Iterator[Account]:
        return self._list(Account, _url("accounts"))

    def remove_account(self, account: str) -> None:
        self.session.call("DELETE", _url("accounts", account))

    def invitations(self) -> Iterator[OpenInvitation]:
        return self._list(OpenInvitation, _url("invitations"))

    def invite(self, email: str, *, organizer: bool = False) -> Invitation:
        """Makes a link that creates an account, or resets its password."""
        body = {"email": email, "organizer": organizer}
        return self._post(Invitation, _url("invitations"), json=body)

    def invite_committee(self, conference: str) -> list[Invitation]:
        """Makes a link for each committee member who has an address and no account."""
        return self._post(Invitations, path(conference, "invitations")).items

    def withdraw_invitation(self, email: str) -> None:
        self.session.call("DELETE", _url("invitations", email))

    def hand_over(self, conference: str, email: str) -> None:
        """Makes another organizer the conference's owner."""
        self.session.call("PUT", path(conference, "owner"), json={"email": email})

    def api_keys(self) -> Iterator[ApiKey]:
        return self._list(ApiKey, _url("keys"))

    def create_key(self, name: str, **limits: Any) -> ApiKey:
        """Makes a key, and returns it with its secret. `limits` are the fields of NewApiKey."""
        return self._post(ApiKey, _url("keys"), json={"name": name, **limits})

    def revoke_key(self, key: str) -> None:
        self.session.call("DELETE", _url("keys", key))

    # Results

    def reviewers_for(self, conference: str, paper: str, **filters: str) -> Iterator[RankedPair]:
        """Yields a paper's reviewers from the highest score, except any in conflict with it."""
        return self._list(RankedPair, path(conference, "papers", paper, "reviewers"), **filters)

    def papers_for(self, conference: str, reviewer: str, **filters: str) -> Iterator[RankedPair]:
        """Yields papers for a reviewer, from the highest score."""
        return self._list(RankedPair, path(conference, "reviewers", reviewer, "papers"), **filters)

    def scores_of(self, conference: str, papers: list[str], reviewers: list[str]) -> ScoreTable:
        """Returns the scores of these papers by these reviewers."""
        body = {"papers": papers, "reviewers": reviewers}
        return self._post(ScoreTable, path(conference, "score-requests"), json=body)

    def acknowledge(self, conference: str, notice: str, *, undo: bool = False) -> None:
        """Keeps a group of notices out of `warnings` until it changes. `notice` is its id."""
        self.session.call("DELETE" if undo else "PUT", path(conference, "acknowledgements", notice))

    def explain(self, conference: str, paper: str, reviewer: str) -> Explanation:
        """Returns the evidence behind one pair's score."""
        url = path(conference, "papers", paper, "reviewers", reviewer)
        return self._get(Explanation, url)

    def assignment(self, conference: str, run: str = CURRENT) -> AssignmentRun:
        return self._get(AssignmentRun, path(conference, "assignments", run))

    def current(self, conference: str, kind: type[Result]) -> Result:
        """Returns the current run of a kind, such as `DecisionsRun`."""
        return self._run(conference, kind, CURRENT)

    def reread(self, run: Result) -> Result:
        """Returns a run again, with today's `stale`."""
        return self._run(run.conference, type(run), run.id)

    def compare(
        self, before: AssignmentRun | TrialRun, after: AssignmentRun | TrialRun
    ) -> Comparison:
        """Returns what changed from one assignment or trial to another."""
        url = path(after.conference, "assignments", after.id, "changes")
        return self._get(Comparison, url, since=before.id)

    def progress(
        self, conference: str, pairs: Iterable[Mapping[str, str]] | None = None
    ) -> Progress:
        """Returns who owes reviews and which papers need attention: now, or under these pairs."""
        url = path(conference, "progress")
        if pairs is None:
            return self._get(Progress, url)
        return self._post(Progress, url, json={"pairs": list(pairs)})

    def panels(self, run: AssignmentRun, **filters: Any) -> Iterator[Panel]:
        """Yields each paper's panel, the worst first. It takes `paper` and `with_concerns`."""
        return self._list(Panel, path(run.conference, "assignments", run.id, "panels"), **filters)

    def candidates(self, run: AssignmentRun, paper: str, **options: str | int) -> list[Candidate]:
        """Returns who else could review a paper. It takes `replacing` and `limit`."""
        url = path(run.conference, "assignments", run.id, "papers", paper, "candidates")
        return self._get(Candidates, url, **options).items

    def pairs(
        self, run: AssignmentRun | TrialRun | ElicitationRun, **filters: str
    ) -> Iterator[AssignedPair]:
        kind = _collection_of(type(run))
        return self._list(AssignedPair, path(run.conference, kind, run.id, "pairs"), **filters)

    def decisions(self, run: DecisionsRun) -> Iterator[PaperDecision]:
        return self._list(PaperDecision, path(run.conference, "decisions", run.id, "papers"))

    def calibrated_reviews(self, run: DecisionsRun, **filters: str) -> Iterator[CalibratedReview]:
        return self._list(
            CalibratedReview, path(run.conference, "decisions", run.id, "reviews"), **filters
        )

    def biases(self, run: DecisionsRun) -> Iterator[ReviewerBias]:
        return self._list(ReviewerBias, path(run.conference, "decisions", run.id, "biases"))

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
        return self._get(kind, path(conference, _collection_of(kind), run))

    def _upload(self, url: str, file: Path | str, **params: str) -> Pending[ImportRun]:
        upload = "application/octet-stream", lambda: file_chunks(Path(file))
        return self._start(ImportRun, url, upload=upload, params=params)

    def _start(self, result: type[Result], url: str, **options: Any) -> Pending[Result]:
        return Pending(self.session, self._post(Job, url, **options), result)

    def _get(self, model: type[Model], url: str, **params: str | int) -> Model:
        return read(model, self.session.call("GET", url, params=params))

    def _post(self, model: type[Model], url: str, **options: Any) -> Model:
        return read(model, self.session.call("POST", url, **options))

    def _list(self, model: type[Model], url: str, **filters: str) -> Iterator[Model]:
        return (read(model, item) for item in self.session.items(url, **filters))


def path(conference: str, *segments: str) -> str:
    """Returns the URL path of something in a conference, with each segment escaped."""
    return _url("conferences", conference, *segments)


def _collection_of(kind: type[Run]) -> str:
    [collection] = (each.path for each in COLLECTIONS.values() if each.model is kind)
    return collection


def _of_mailing(mailing: Mailing, *segments: str) -> str:
    return path(mailing.conference, "mailings", mailing.id, *segments)


def _url(*segments: str) -> str:
    escaped = (quote(segment, safe="") for segment in segments)
    # A segment of dots alone is escaped too, or it would be resolved as "." or "..".
    return "/v1/" + "/".join(
        part if part.strip(".") else part.replace(".", "%2E") for part in escaped
    )


def _without_none(**params: str | list[str] | None) -> dict[str, Any]:
    return {name: value for name, value in params.items() if value is not None}


def _given_fields(record: BaseModel | Mapping[str, Any]) -> Mapping[str, Any]:
    """Returns the fields of a record that were set, as the body of a request has them."""
    if not isinstance(record, BaseModel):
        return record
    # A dump omits read-only fields, but the server needs these to recognise a posted-back record.
    reply_fields = record.model_fields_set & {"key", "pages"}
    return record.model_dump(exclude_unset=True) | {
        name: getattr(record, name) for name in reply_fields
    }
