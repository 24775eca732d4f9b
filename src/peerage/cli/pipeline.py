"""What the stage commands do. They are REST clients, with or without a server of their own."""

import shutil
import signal
import tempfile
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from peerage.cli import (
    added_columns,
    earlier,
    inheritance,
    out_folder,
    progress,
    reports,
    result_files,
    sendable,
    summaries,
)
from peerage.cli.connections import connect, require_conference
from peerage.cli.earlier import Earlier
from peerage.cli.following import follow
from peerage.cli.ingestion import import_folder, ingest
from peerage.cli.inheritance import Choices
from peerage.cli.options import Options, check
from peerage.cli.out_folder import OutFolder
from peerage.cli.result_files import (
    ASSIGNMENT,
    CHANGES,
    DECISION_CHANGES,
    DECISIONS,
    FOUND_CONFLICTS,
    IMPORT_CHANGES,
    REPORT,
    SEATS,
    SENIORS,
)
from peerage.cli.terminal import say, say_warnings
from peerage.client import ApiError, BadInputError, Client, Pending
from peerage.client.api import path as url_of
from peerage.client.pending import Result
from peerage.live import folder as pulled
from peerage.shared.api.resources import ExportedSeat
from peerage.shared.api.results import AssignmentRun, DecisionsRun, Run, ScoresRun
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import Fault, counted

INFEASIBLE = 3

_LAST_SERVICE = {
    "score": "scoring",
    "match": "matching",
    "decide": "decisions",
    "progress": "matching",
}
# The files that each command can continue from.
_CONTINUED = {
    "match": [ASSIGNMENT],
    "progress": [ASSIGNMENT],
    "decide": [DECISIONS, ASSIGNMENT],
    "run": [ASSIGNMENT, DECISIONS],
}
# The stages whose files each command writes. It checks them before it does any work.
_WRITING = {
    "run": ["matching", "decisions"],
    "score": ["scoring"],
    "evaluate": ["evaluation"],
    "elicit": ["elicitation"],
    "match": ["matching"],
    "audit": ["audit"],
    "decide": ["decisions"],
    "progress": ["progress"],
}
_MOST_CHANGES_NAMED = 50
_EXPORT_ONLY_ADDS = (
    "The export has the whole assignment, and takes nobody off, as the folder does not say what "
    "the platform has: there, remove the pairs that changes.csv lists as removed, and any that you "
    "took off by hand"
)
_LASTING_RUNS: dict[str, type[Run]] = {
    "scores": ScoresRun,
    "assignment": AssignmentRun,
    "decisions": DecisionsRun,
}
_STAGES: dict[str, tuple[str, Callable[..., Pending[Any]], Callable[[Any], dict[str, str]]]] = {
    "scoring": ("Scoring", Client.score, summaries.scores),
    "evaluation": ("Evaluating", Client.evaluate, summaries.evaluation),
    "elicitation": ("Choosing papers", Client.elicit, summaries.elicitation),
    "audit": ("Auditing", Client.audit, summaries.audit),
}


def run(command: str, folder: Path, options: Options) -> int:
    """Runs a stage command on a folder, and returns the exit status."""
    check(options, decides=command in ("decide", "run"))
    if not folder.exists():
        raise BadInputError(f"There is no folder or zip at {folder}.")
    for table in (*options.tables.values(), *options.plans):
        if table and not table.is_file():
            raise BadInputError(f"There is no file at {table}.")
    if options.out.resolve() == folder.resolve():
        raise BadInputError("--out is the conference folder, whose files it would overwrite.")
    before = None
    if options.since:
        history = inheritance.history_of(options.since, folder)
        before = earlier.read(options.since, _CONTINUED[command], options.encoding, history)
        say_warnings(before.warnings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up, as after Ctrl-C.
    fingerprint = pulled.fingerprint(folder) if pulled.is_pulled(folder) else None
    warm = ["ingest", _LAST_SERVICE.get(command, "ingest")]
    with out_folder.opened(options.out, inheritance.history_of(options.out, folder)) as out:
        _require_room(out, command, options)
        since = before.history if before else None
        inherited = inheritance.inherited(command, folder, out.history, since)
        with connect(options.server, options.data, warm, options.conference) as client:
            conference = _conference(client, folder, options.conference)
            pipeline = _Pipeline(client, conference, folder, options, out, before, fingerprint)
            status = pipeline.run(command, inherited)
    if not options.dry_run:
        first = "owed.csv and attention.csv" if command == "progress" else REPORT
        say("Results", f"{options.out}, starting with {first}")
    return status


def _require_room(out: OutFolder, command: str, options: Options) -> None:
    """Refuses at once if a file of the command's would overwrite somebody's work."""
    if options.dry_run:
        return
    stages = _WRITING.get(command, [])
    names = [name for stage in stages for name in result_files.ALWAYS[stage]]
    names += () if command == "progress" else result_files.OF_CONFERENCE
    if options.since:
        for name in (name for stage in stages for name in sendable.TABLES.get(stage, ())):
            out.take_in(options.since / name)
    for plan in options.plans:
        out.take_in(plan)
    out.require_replaceable(names)


def _conference(client: Client, folder: Path, chosen: str | None) -> str:
    """Returns the conference that was chosen, or else a new one that is named after the folder."""
    if chosen is None:
        name = " ".join(folder.resolve().name.encode(errors="replace").decode().split())[:250]
        return client.create_conference(name or "Conference").id
    return require_conference(client, chosen)


@dataclass
class _Pipeline:
    client: Client
    conference: str
    folder: Path
    options: Options
    out: OutFolder
    before: Earlier | None
    fingerprint: dict[str, str] | None  # of the folder, if it was pulled from a site
    choices: Choices = field(default_factory=Choices)

    def run(self, command: str, inherited: Choices) -> int:
        """Imports the folder, runs the command's stages, and returns the exit status."""
        client, conference, out = self.client, self.conference, self.out.scratch
        if self.options.dry_run:
            self._show_changes()
            return 0
        expected = self._run_to_revise() if command in ("match", "run") else None
        prepare = command == "ingest" and bool(self.options.server)
        ready, self.choices = ingest(
            client, conference, self.folder, self.options, self.out, inherited, prepare=prepare
        )
        if command == "progress":
            self._report_progress(ready)
            return 0
        scoring = ["scoring"] if "scoring" in ready else []
        stages = {
            "run": ready,
            "ingest": [],
            "score": ["scoring"],
            "evaluate": ["evaluation"],
            "elicit": [*scoring, "elicitation"],
            "match": [*scoring, "matching"],
            "audit": [*scoring, "audit"],
            "decide": ["decisions"],
        }[command]
        if "decisions" in stages and self.before:
            self._prepare_decisions(self.before, will_match="matching" in stages)
        lists_conflicts = command in ("run", "ingest", "match")
        with self._listing_conflicts() if lists_conflicts else nullcontext():
            status = self._run_stages(stages, expected)
        if command == "run" and not stages:
            say_warnings(
                ["Nothing was run: add archives, scores or bids to match, or reviews to decide"]
            )
        if self.options.before_deciding and status == 0:
            self.options.before_deciding(client, conference)
            self._run_stages(["decisions"], None)
        if self.options.export:
            self._export("decisions" in stages or ("matching" in stages and status == 0))
        if self.options.conference:
            self._tell_what_is_stale()
        for name in result_files.OF_CONFERENCE:
            client.download_current(conference, name, out)
        if self.options.conference is None:  # A stored conference's report has every stage.
            reports.carry_over(self.out.path, out / REPORT)
        return status

    def _show_changes(self) -> None:
        """Does a dry run."""
        try:
            how = {"prepare": False, "sync": True, "dry_run": True}
            import_folder(self.client, self.conference, self.folder, self.options, self.out, **how)
        finally:
            if self.options.conference is None:  # It was made for this alone.
                self.client.delete_conference(self.conference)
        listing = self.out.path / IMPORT_CHANGES
        say("Dry run", f"nothing was changed; {listing} has every difference")

    def _prepare_decisions(self, before: Earlier, *, will_match: bool) -> None:
        """Refuses to undo edited decisions, and gives a temporary store the earlier panels.

        By the panels, decisions tell who owes a review, and who wrote one without a seat.
        """
        overrides = self.client.session.items(url_of(self.conference, "overrides"))
        before.require_decisions_as_written(overrides)
        if before.pairs and not (will_match or self.options.server or self.options.data):
            papers, members = (
                {record["id"] for record in self.client.records(self.conference, kind)}
                for kind in ("papers", "reviewers")
            )
            seats = [
                {"paper": pair.paper, "reviewer": pair.reviewer}
                for pair in before.pairs
                if pair.paper in papers and pair.reviewer in members
            ]
            if seats:
                self.client.save(self.conference, "proposed", seats)

    def _remember_choices(self) -> None:
        """Notes what a new assignment or new decisions rest on, for --since."""
        history = self.out.history
        history.folder, history.conference = str(self.folder.resolve()), self.conference
        history.settings, history.planned = self.choices.settings, self.choices.planned
        history.exported = dict(self.choices.exported)

    @contextmanager
    def _listing_conflicts(self) -> Iterator[None]:
        """Has the gateway list the conflicts while the workers run the block's stages."""
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as pool:
            download = self.client.download_current
            listed = pool.submit(download, self.conference, FOUND_CONFLICTS, scratch)
            yield
            shutil.move(listed.result(), self.out.scratch / FOUND_CONFLICTS)

    def _report_progress(self, ready: list[str]) -> None:
        """Emergency reviewers are ranked by their scores, so it computes those first if it must."""
        client, conference = self.client, self.conference
        if "scoring" in ready and not self._current(ScoresRun):
            follow("Scoring", lambda: client.score(conference))
        pairs = self.before.pairs if self.before else None
        progress.report(client, conference, pairs, self.out.scratch)

    def _run_to_revise(self) -> str | None:
        """Returns the stored run that --since goes on from. It refuses to undo changes to that."""
        client, conference, before = self.client, self.conference, self.before
        if not (self.options.conference and before and before.seats.written):
            return None
        if (current := self._current(AssignmentRun)) is None:
            return None
        if current.id == before.seats.run:
            return current.id
        origin = before.seats.run if before.seats.conference == conference else None
        then = (
            self._pairs(client.assignment(conference, origin)) if origin else before.seats.written
        )
        if undone := before.would_undo(set(then), set(self._pairs(current))):
            named = [Fault(message=change) for change in undone[:_MOST_CHANGES_NAMED]]
            if len(undone) > len(named):
                named.append(Fault(message=f"and {len(undone) - len(named):,} more"))
            discard = f" To discard them, restore run {origin} first." if origin else ""
            raise BadInputError(
                f"--since: the current assignment, {current.id}, is not the one that "
                f"{self.options.since} came from, and going on would undo the changes below. To "
                f"keep them, make them in {ASSIGNMENT} too, or download the current "
                f"{ASSIGNMENT} into an empty folder and give that as --since.{discard} "
                "Nothing was changed.",
                named,
            )
        return current.id

    def _pairs(self, run: AssignmentRun) -> list[PairIds]:
        return [(pair.paper, pair.reviewer) for pair in self.client.pairs(run)]

    def _current(self, kind: type[Result]) -> Result | None:
        try:
            return self.client.current(self.conference, kind)
        except ApiError as error:
            if error.problem.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def _run_stages(self, stages: list[str], expected: str | None) -> int:
        """Runs the stages in turn, saves their results, and returns the exit status."""
        client, conference, status = self.client, self.conference, 0
        for name in stages:
            if name == "matching":
                status = self._match(expected)
                continue
            if name == "decisions":
                self._save_decisions(follow("Deciding", partial(client.decide, conference)))
                continue
            if name == "scoring" and "matching" in stages and self._refills_stored_scores:
                continue
            title, start, summarise = _STAGES[name]
            result = follow(title, partial(start, client, conference))
            self._save_results(result, summarise(result), name)
        if "scoring" in stages and "matching" in stages and self._refills_stored_scores:
            scores = client.current(conference, ScoresRun)
            self._save_results(scores, summaries.scores(scores), "scoring")
        return status

    def _save_decisions(self, run: DecisionsRun) -> None:
        before, out, rows = self.before, self.out, list(self.client.decisions(run))
        changes = None
        if before and before.decisions is not None:
            changes = earlier.decision_changes(before.decisions, rows)
        self._save_results(run, summaries.decisions(run), "decisions")
        for line in summaries.undecided(rows):
            say("Undecided", line)
        if before and changes is not None:
            self._carry_over_columns(before, DECISIONS)
            earlier.write_decision_changes(out.scratch, changes)
            say("Changes", f"{counted(len(changes), 'decision')}, in {DECISION_CHANGES}")
        out.history.decisions = {row.paper: (row.decision, row.tier or "") for row in rows}
        self._remember_choices()
        self._make_sendable("decisions", run)

    def _carry_over_columns(self, before: Earlier, name: str, own: Collection[str] = ()) -> None:
        if said := added_columns.carry_over(before.tables[name], self.out.scratch / name, own):
            self.out.with_edits.add(name)
            say("Kept", said[0])
            say_warnings(said[1:])

    @property
    def _refills_stored_scores(self) -> bool:
        """Whether a refill will compute the scores that it lacks, which may be few."""
        return bool(self.options.conference and self.before and self.before.pairs is not None)

    def _match(self, expected: str | None) -> int:
        """Matches afresh, or continues from the earlier pairs. Returns the exit status.

        It continues only while the `expected` run, if there is one, is current.
        """
        client, conference, out = self.client, self.conference, self.out.scratch
        before = self.before if self.before and self.before.pairs is not None else None
        if before:
            request = before.refill_request() | {"if_current": expected}
            run = follow("Refilling", lambda: client.refill(conference, **request))
            say_warnings(before.newly_taken_off())
        else:
            if self.before:
                say_warnings([f"--since has no {ASSIGNMENT}, so this match starts afresh"])
            run = follow("Matching", lambda: client.match(conference))
        if run.status == "infeasible":
            # They may be the only copy of the chair's assignment, with its hand edits.
            since, place = self.options.since, self.out.path
            is_in_place = bool(before and since and since.samefile(place))
            kept = [ASSIGNMENT, SEATS, SENIORS] if is_in_place else []
            self._save_results(run, summaries.assignment(run), "matching", kept)
            say_warnings([f"{place / ASSIGNMENT} is left as it was"] if kept else [])
            return INFEASIBLE
        written, table = self._pairs(run), out / ASSIGNMENT
        self._save_results(run, summaries.assignment(run), "matching")
        seats = earlier.Seats(
            written=written,
            taken_off=sorted(before.taken_off) if before else [],
            columns=added_columns.header_of(table),
            seniors=sorted(set(run.seniors.values())),
            conference=conference,
            run=run.id,
        )
        (out / SEATS).write_text(seats.model_dump_json(), "utf-8")
        if before:
            self._carry_over_columns(before, ASSIGNMENT, before.seats.columns)
            self.out.with_edits.update([ASSIGNMENT] if before.has_edited_seats else [])
            earlier.write_changes(out, run.changes)
            say("Changes", f"{summaries.changes(run)}, in {CHANGES}")
            has_left = before.taken_off or any(c.change == "removed" for c in run.changes)
            sent = self.choices.exported.get(self.options.export)
            is_known = sent or client.inventory(conference).counts.get("proposed")
            if self.options.export and has_left and not is_known:
                say_warnings([_EXPORT_ONLY_ADDS])
        self._remember_choices()
        self._make_sendable("matching", run)
        return 0

    def _make_sendable(self, stage: str, run: AssignmentRun | DecisionsRun) -> None:
        if self.fingerprint is not None:
            results = sendable.of_run(self.client, self.conference, run)
            results.folder = self.fingerprint
            results.conference = (
                self.conference if self.options.server or self.options.data else None
            )
            sendable.write(self.out.scratch, stage, results)

    def _tell_what_is_stale(self) -> None:
        for label, kind in _LASTING_RUNS.items():
            if run := self._current(kind):
                say_warnings([f"Stale {label}. {reason.message}" for reason in run.stale])

    def _export(self, has_results: bool) -> None:
        if not has_results:
            say_warnings(["There is no assignment or decision to export."])
            return
        client, conference, platform = self.client, self.conference, str(self.options.export)
        # A stored conference knows its own exports.
        sent = [] if self.options.conference else self.choices.exported.get(platform, [])
        known = {"exported_before": [seat.model_dump() for seat in sent]} if sent else {}
        export = follow("Exporting", lambda: client.export(conference, platform, **known))
        self._save_results(export, {"Export": ", ".join(export.files) or "no files"}, "export")
        if (self.out.scratch / ASSIGNMENT).is_file():
            seats = {tuple(dict(seat).values()): seat for seat in (*sent, *self._seats())}
            self.out.history.exported[platform] = list(seats.values())

    def _seats(self) -> Iterator[ExportedSeat]:
        """Yields the current assignment's seats, each with its reviewer's address."""
        address_of = sendable.addresses(self.client, self.conference)
        for pair in self.client.pairs(self.client.current(self.conference, AssignmentRun)):
            address = address_of.get(pair.reviewer, "")
            yield ExportedSeat(
                paper=pair.paper, reviewer=pair.reviewer, role=pair.role, address=address
            )

    def _save_results(
        self, run: Run, summary: dict[str, str], stage: str, kept: Collection[str] = ()
    ) -> None:
        """Downloads a run's files in place of an earlier run's, and prints its summary."""
        earlier_files = (
            *result_files.ALWAYS.get(stage, ()),
            *result_files.SOMETIMES.get(stage, ()),
        )
        self.out.outdate(name for name in earlier_files if name not in kept)
        for name in run.files.keys() - {"inputs.json"}:
            self.client.download(run, name, self.out.scratch)
        say_warnings([*run.warnings, *(f"Stale. {reason.message}" for reason in run.stale)])
        for label, text in summary.items():
            say(label, text)
