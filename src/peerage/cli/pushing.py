"""`peerage push`: previewing an assignment or decisions against a site, and sending them."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import typer

from peerage.cli import push_files
from peerage.cli.connections import connect, require_conference
from peerage.cli.logins import open_site
from peerage.cli.result_files import write_csv
from peerage.cli.terminal import progress_bar, say, say_warnings
from peerage.client import Client
from peerage.live import folder as pulled
from peerage.live import pushes
from peerage.live.pushes import Push
from peerage.live.results import Results
from peerage.live.site import PreparedPush, Site
from peerage.live.state import PullState
from peerage.shared.api.results import AssignmentRun, DecisionsRun
from peerage.shared.domain.statuses import ACTIVE
from peerage.shared.errors import BadInputError, PeerageError, counted, listed

_MOST_SHOWN = 40
_PREVIEW = "push-changes.csv"


@dataclass(frozen=True)
class Source:
    """Where the results to push are: in a results folder, or in a stored conference."""

    results: Path | None
    conference: str | None
    data: Path | None
    server: str | None
    only_early: bool = False  # whether to send only the early rejections


def run(
    platform: str, folder: Path, stage: str, source: Source, *, is_confirmed: bool, dry_run: bool
) -> None:
    state = pulled.load_state(folder)
    pulled.require_origin(folder, state.origin.model_copy(update={"platform": platform}))
    results, stale = _results(folder, stage, source)
    _require_up_to_date(results, stale, stage)
    results = _only_early(results) if source.only_early else results
    say_warnings(results.held_back or (), "Held back")
    say("Site", str(state.origin))
    with open_site(state.origin) as site:
        push = _planned(site, state, stage, results)
        push.require_site_unchanged()
        if not push.changes:
            say_warnings(push.warnings)
            say("Site", "has these results already; nothing was changed")
            return
        sending = push.prepare()
        _show(push, stage, (source.results or folder / pulled.OWN) / _PREVIEW)
        say_warnings([*results.warnings, *push.warnings, *sending.warnings])
        for note in sending.notes:
            say("Note", note)
        if dry_run:
            say("Site", "was not changed")
            return
        if sending.is_done:
            say("Site", "needs no further proposal")
            return
        if not is_confirmed:
            _confirm()
            later = _planned(site, state, stage, results)  # The question may have waited for hours.
            later.require_site_unchanged()
            if later.changes != push.changes:
                raise BadInputError(
                    "The site changed while you were being asked, so nothing was sent. Push again."
                )
        # Saved first: even if sending fails, a pull must not take these removals for declines.
        state.taken_off |= push.removed
        for paper, name in push.decided.items():
            state.sent.setdefault(paper, set()).add(name)
        pulled.update_state(
            folder,
            taken_off=state.taken_off,
            sent=state.sent,
            early=state.early | results.early,
            decided_here=(state.decided_here | results.decisions.keys()) - results.early,
        )
        refused = _send(sending)
        done = _planned(site, state, stage, results)
    taken_off = state.taken_off - done.found.seats
    pulled.update_state(folder, snapshot=push.after(done.found), taken_off=taken_off)
    _say_outcome(push, sending, refused, done)


def _say_outcome(push: Push, sending: PreparedPush, refused: list[str], done: Push) -> None:
    """Says what the site now has. Raises if it lacks a change that was not merely proposed."""
    if sending.proposed:
        say("Sent", "a proposal, which takes effect once you deploy it")
    if refused:
        raise pushes.refusal(
            "These changes were not made, and all the others were. Remove the cause on the site "
            "and push again, or give those papers somebody else.",
            refused,
        )
    if left := [change for change in done.changes if change[1:] not in sending.proposed]:
        raise PeerageError(
            "The site accepted the changes, but still differs from the results. Make these "
            f"changes on the site by hand: {listed(' '.join(change[:3]) for change in left)}."
        )
    if made := len(push.changes) - len(sending.proposed):
        say("Sent", f"{counted(made, 'change')}, which the site now shows")


def _require_up_to_date(results: Results, stale: list[str], stage: str) -> None:
    if stale:
        message = (
            "The results are stale, so nothing was changed. Match or decide again with --since, "
            "and then push."
        )
        raise pushes.refusal(message, stale)
    if stage == "decisions" and results.held_back is None:
        raise BadInputError(
            "An earlier version of peerage made these decisions, and rejected papers that it could "
            "not decide. Decide again; nothing was changed."
        )


def _send(sending: PreparedPush) -> list[str]:
    try:
        with progress_bar("Sending") as progress:
            return sending.send(progress)
    except (PeerageError, KeyboardInterrupt):
        say_warnings(
            ["The site may have received only some of the changes. Push again to send the rest"]
        )
        raise


def _results(folder: Path, stage: str, source: Source) -> tuple[Results, list[str]]:
    """Returns the results to push, and the reasons why they are stale, if they are."""
    if bool(source.results) == bool(source.conference):
        raise BadInputError("Say what to send with either --results or --conference.")
    if bool(source.conference) != bool(source.data or source.server):
        raise BadInputError(
            "Give --conference together with the --server or --data where it is stored."
        )
    if source.data and not source.data.is_dir():
        raise BadInputError(f"--data: there is no store in {source.data}.")
    if source.results is None:
        with connect(source.server, source.data, source.conference, ["ingest"]) as client:
            return _stored(
                client, require_conference(client, str(source.conference)), folder, stage
            )
    results = push_files.read(source.results, stage)
    if results.conference:
        raise BadInputError(
            "These results come from a stored conference, where they may have changed since. Push "
            f"them with --conference {results.conference} and its --server or --data."
        )
    then, now = results.folder, pulled.fingerprint(folder)
    changed = [name for name in sorted({*then, *now}) if then.get(name) != now.get(name)]
    return results, [f"{name} has changed since the run" for name in changed]


def _only_early(results: Results) -> Results:
    if not results.early:
        raise BadInputError(
            "There is no early rejection to send: the results have none that the site lacks."
        )
    decisions = {paper: results.decisions[paper] for paper in results.early}
    return results.model_copy(update={"decisions": decisions, "warnings": [], "held_back": []})


def _stored(client: Client, conference: str, folder: Path, stage: str) -> tuple[Results, list[str]]:
    run: AssignmentRun | DecisionsRun
    run = (
        client.current(conference, AssignmentRun)
        if stage == "matching"
        else client.current(conference, DecisionsRun)
    )
    stale = [reason.message for reason in run.stale]
    # A differing value may be a chair's correction in the store, so it counts only in reviews. A
    # record that the store lacks always counts.
    excluded = [folder / "pdfs", folder / "archives"]
    trial = client.import_folder(conference, folder, excluded, dry_run=True, prepare=False).wait()
    for kind, changes in trial.changes.items():
        if count := changes.added + (changes.changed if kind.endswith("reviews") else 0):
            stale.append(f"the conference lacks {count:,} of the folder's {kind}")
    if stage == "decisions":
        stale += _papers_behind(client, conference, pulled.load_state(folder))
    return push_files.of_run(client, conference, run), stale


def _papers_behind(client: Client, conference: str, state: PullState) -> Iterator[str]:
    """Describes what chairs and authors did on the site that the stored conference lacks."""
    on_site = state.made_on_site(state.snapshot)
    for paper in client.records(conference, "papers"):
        if paper["id"] in on_site and paper.get("decided_as") != on_site[paper["id"]]:
            yield f"paper {paper['id']} is {on_site[paper['id']]} on the site"
        elif paper["status"] == ACTIVE and paper["id"] not in state.snapshot.papers:
            yield f"paper {paper['id']} no longer takes part on the site"


def _planned(site: Site, state: PullState, stage: str, results: Results) -> Push:
    with progress_bar("Reading the site") as progress:
        now = site.snapshot(progress)
    plan = pushes.of_assignment if stage == "matching" else pushes.of_decisions
    return plan(site, state, now, results)


def _show(push: Push, stage: str, preview: Path) -> None:
    is_of_seats = stage == "matching"
    header = ("change", "paper", *(("reviewer", "role") if is_of_seats else ("decision", "before")))
    preview.touch(0o600)
    write_csv(preview, header, push.changes)
    for change, paper, what, detail in push.changes[:_MOST_SHOWN]:
        more = detail.replace("_", " ") if is_of_seats else f"was {detail or 'undecided'}"
        say(change.capitalize(), f"{paper}: {what} ({more})")
    counts = Counter(change[0] if is_of_seats else change[2] for change in push.changes)
    say(
        "In all",
        f"{', '.join(f'{name} {n:,}' for name, n in counts.items())}; each is in {preview}",
    )


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise BadInputError(
            "There is no terminal on which to confirm the push, so nothing was changed: add --yes."
        )
    if not typer.confirm("Make these changes on the site?", err=True):
        raise PeerageError("Nothing was changed.")
