"""What the stage commands do. They are REST clients, with or without a server of their own."""

import shutil
import signal
import tempfile
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from peerage.cli import added_columns, earlier, plans, progress, sendable, summaries
from peerage.cli.connections import connect, require_conference
from peerage.cli.earlier import Earlier
from peerage.cli.following import follow
from peerage.cli.ingestion import IMPORT_CHANGES, import_folder, ingest
from peerage.cli.options import Options, check
from peerage.cli.terminal import progress_bar, say, say_warnings
from peerage.client import ApiError, BadInputError, Client, Pending
from peerage.client.pending import Result
from peerage.live import folder as pulled
from peerage.shared.api.assignments import EarlierPair
from peerage.shared.api.decisions import NEXT_PHASE
from peerage.shared.api.extensions import PLATFORMS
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
    "match": [earlier.ASSIGNMENT],
    "progress": [earlier.ASSIGNMENT],
    "decide": [earlier.DECISIONS],
    "run": [earlier.ASSIGNMENT, earlier.DECISIONS],
}
_FOUND_CONFLICTS = "found-conflicts.csv"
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
_DEMO_FOLDER = "synthetic-conference"
# A stage does not always write these, and then an earlier run's would be taken for its own.
_SOMETIMES_WRITTEN = {
    "scoring": ["scores.csv"],
    "matching": [
        *("assignment.csv", "alternates.csv", "probabilities.csv", "integrity.csv"),
        *("breaches.csv", "removals.csv", earlier.CHANGES, earlier.SEATS, earlier.SENIORS),
        sendable.FILES["matching"],
        *(name for platform in PLATFORMS.values() for name in platform.assignment_files.split()),
    ],
    "decisions": [
        earlier.DECISION_CHANGES,
        NEXT_PHASE,
        sendable.FILES["decisions"],
        *(name for platform in PLATFORMS.values() for name in platform.decision_files.split()),
    ],
}
_STAGES: dict[str, tuple[str, Callable[..., Pending[Any]], Callable[[Any], dict[str, str]]]] = {
    "scoring": ("Scoring", Client.score, summaries.scores),
    "evaluation": ("Evaluating", Client.evaluate, summaries.evaluation),
    "elicitation": ("Choosing papers", Client.elicit, summaries.elicitation),
    "audit": ("Auditing", Client.audit, summaries.audit),
    "decisions": ("Deciding", Client.decide, summaries.decisions),
}


def run(command: str, folder: Path, options: Options) -> int:
    """Runs a stage command on a folder, and returns the exit status."""
    check(options)
    if not folder.exists():
        raise BadInputError(f"There is no folder or zip at {folder}.")
    for table in (*options.tables.values(), *options.plans):
        if table and not table.is_file():
            raise BadInputError(f"There is no file at {table}.")
    if options.out.resolve() == folder.resolve():
        raise BadInputError("--out is the conference folder, whose files it would overwrite.")
    before = None
    if options.since:
        before = earlier.read(options.since, _CONTINUED[command], options.encoding)
        say_warnings([*before.warnings, *plans.forgotten(options.since, options.plans)])
    options.out.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up, as after Ctrl-C.
    fingerprint = pulled.fingerprint(folder) if pulled.is_pulled(folder) else None
    warm = ["ingest", _LAST_SERVICE.get(command, "ingest")]
    with connect(options.server, options.data, warm, options.conference) as client:
        conference = _conference(client, folder, options.conference)
        return _Pipeline(client, conference, options, before, fingerprint).run(command, folder)


def _conference(client: Client, folder: Path, chosen: str | None) -> str:
    """Returns the conference that was chosen, or else a new one that is named after the folder."""
    if chosen is None:
        name = " ".join(folder.resolve().name.encode(errors="replace").decode().split())[:250]
        return client.create_conference(name or "Conference").id
    return require_conference(client, chosen)


def run_demo(papers: int, seed: int, options: Options) -> int:
    """Generates a synthetic conference, runs all of its stages, and returns the exit status."""
    from peerage.shared import synthetic

    folder = options.out / _DEMO_FOLDER
    shutil.rmtree(folder, ignore_errors=True)
    with progress_bar("Generating a synthetic conference"):
        conference = synthetic.showcase(papers, seed)
        conference.write(folder, pdfs=True)
    say("Synthetic", f"the input is in {folder}")
    chased = [EarlierPair(**pair) for pair in conference.proposed()]
    return run("run", folder, replace(options, chased=chased))


@dataclass(frozen=True)
class _Pipeline:
    client: Client
    conference: str
    options: Options
    before: Earlier | None
    fingerprint: dict[str, str] | None  # of the folder, if it was pulled from a site

    def run(self, command: str, folder: Path) -> int:
        """Imports the folder, runs the command's stages, and returns the exit status."""
        client, conference, out = self.client, self.conference, self.options.out
        if self.options.dry_run:
            try:
                import_folder(
                    client, conference, folder, self.options, prepare=False, sync=True, dry_run=True
                )
            finally:
                if self.options.conference is None:  # It was made for this alone.
                    client.delete_conference(conference)
            say("Dry run", f"nothing was changed; {out / IMPORT_CHANGES} has every difference")
            return 0
        if command == "progress":
            self._report_progress(folder)
            return 0
        expected = self._run_to_revise()
        prepare = command == "ingest" and bool(self.options.server)
        ready = ingest(client, conference, folder, self.options, prepare=prepare)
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
        lists_conflicts = command in ("run", "ingest", "match")
        with self._listing_conflicts() if lists_conflicts else nullcontext():
            status = self._run_stages(stages, expected)
        plans.remember(out, self.options.plans)
        if command == "run" and not stages:
            say_warnings(["No stage has the data it needs: archives, scores, bids or reviews."])
        if self.options.chased:
            progress.report(client, conference, self.options.chased, out)
        if self.options.export:
            self._export("decisions" in stages or ("matching" in stages and status == 0))
        if self.options.conference:
            self._tell_what_is_stale()
        for name in ("papers.csv", "reviewers.csv", "report.html"):
            client.download_current(conference, name, out)
        say("Results", f"{out}, starting with report.html")
        return status

    @contextmanager
    def _listing_conflicts(self) -> Iterator[None]:
        """Has the gateway list the conflicts while the workers run the block's stages."""
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as pool:
            download = self.client.download_current
            listed = pool.submit(download, self.conference, _FOUND_CONFLICTS, scratch)
            yield
            shutil.move(listed.result(), self.options.out / _FOUND_CONFLICTS)

    def _report_progress(self, folder: Path) -> None:
        """Emergency reviewers are ranked by their scores, so it computes those first if it must."""
        client, conference = self.client, self.conference
        ready = ingest(client, conference, folder, self.options, prepare=False)
        if "scoring" in ready and not self._current(ScoresRun):
            follow("Scoring", lambda: client.score(conference))
        pairs = self.before.pairs if self.before else None
        progress.report(client, conference, pairs, self.options.out)
        say("Results", f"owed.csv and attention.csv, in {self.options.out}")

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
                f"keep them, make them in {earlier.ASSIGNMENT} too, or download the current "
                f"{earlier.ASSIGNMENT} into an empty folder and give that as --since.{discard} "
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
        client, conference, before, status = self.client, self.conference, self.before, 0
        for name in stages:
            if name == "matching":
                status = self._match(expected)
                continue
            if name == "scoring" and "matching" in stages and self._refills_stored_scores:
                continue
            title, start, summarise = _STAGES[name]
            result = follow(title, partial(start, client, conference))
            changes = None
            if name == "decisions" and before and before.decisions is not None:
                changes = earlier.decision_changes(before.decisions, client.decisions(result))
            self._save_results(result, summarise(result), name)
            if before and changes is not None:
                decided = self.options.out / earlier.DECISIONS
                say_warnings(added_columns.carry_over(before.tables[earlier.DECISIONS], decided))
                earlier.write_decision_changes(self.options.out, changes)
                count = counted(len(changes), "decision")
                say("Changes", f"{count}, in {earlier.DECISION_CHANGES}")
            if name == "decisions":
                for line in summaries.undecided(
                    client.decisions(result) if result.undecided else ()
                ):
                    say("Undecided", line)
                self._make_sendable(name, result)
        if "scoring" in stages and "matching" in stages and self._refills_stored_scores:
            scores = client.current(conference, ScoresRun)
            self._save_results(scores, summaries.scores(scores), "scoring")
        return status

    @property
    def _refills_stored_scores(self) -> bool:
        """Whether a refill will compute the scores that it lacks, which may be few."""
        return bool(self.options.conference and self.before and self.before.pairs is not None)

    def _match(self, expected: str | None) -> int:
        """Matches afresh, or continues from the earlier pairs. Returns the exit status.

        It continues only while the `expected` run, if there is one, is current.
        """
        client, conference, out = self.client, self.conference, self.options.out
        before = self.before if self.before and self.before.pairs is not None else None
        if before:
            request = before.refill_request() | {"if_current": expected}
            run = follow("Refilling", lambda: client.refill(conference, **request))
            say_warnings([*before.newly_taken_off(), *before.other_settings(run.settings)])
        else:
            if self.before:
                say_warnings([f"--since has no {earlier.ASSIGNMENT}, so this match starts afresh"])
            run = follow("Matching", lambda: client.match(conference))
        if run.status == "infeasible":
            # They may be the only copy of the chair's assignment, with its hand edits.
            is_in_place = bool(before and self.options.since and self.options.since.samefile(out))
            kept = [earlier.ASSIGNMENT, earlier.SEATS, earlier.SENIORS] if is_in_place else []
            self._save_results(run, summaries.assignment(run), "matching", kept)
            say_warnings([f"{out / earlier.ASSIGNMENT} is left as it was"] if kept else [])
            return INFEASIBLE
        written, table = self._pairs(run), out / earlier.ASSIGNMENT
        self._save_results(run, summaries.assignment(run), "matching", [earlier.SEATS])
        seats = earlier.Seats(
            written=written,
            taken_off=sorted(before.taken_off) if before else [],
            settings=run.settings.model_dump(mode="json"),
            columns=added_columns.header_of(table),
            seniors=sorted(set(run.seniors.values())),
            conference=conference,
            run=run.id,
        )
        (out / earlier.SEATS).write_text(seats.model_dump_json(), "utf-8")
        if before:
            edited = before.tables[earlier.ASSIGNMENT]
            say_warnings(added_columns.carry_over(edited, table, before.seats.columns))
            earlier.write_changes(out, run.changes)
            say("Changes", f"{summaries.changes(run)}, in {earlier.CHANGES}")
            has_left = before.taken_off or any(c.change == "removed" for c in run.changes)
            is_known = client.inventory(conference).counts.get("proposed")
            if self.options.export and has_left and not is_known:
                say_warnings([_EXPORT_ONLY_ADDS])
        self._make_sendable("matching", run)
        return 0

    def _make_sendable(self, stage: str, run: AssignmentRun | DecisionsRun) -> None:
        if self.fingerprint is not None:
            results = sendable.of_run(self.client, self.conference, run)
            results.folder = self.fingerprint
            results.conference = (
                self.conference if self.options.server or self.options.data else None
            )
            sendable.write(self.options.out, stage, results)

    def _tell_what_is_stale(self) -> None:
        for label, kind in _LASTING_RUNS.items():
            if run := self._current(kind):
                say_warnings([f"Stale {label}. {reason.message}" for reason in run.stale])

    def _export(self, has_results: bool) -> None:
        if not has_results:
            say_warnings(["There is no assignment or decision to export."])
            return
        platform = self.options.export
        export = follow("Exporting", lambda: self.client.export(self.conference, platform))
        self._save_results(export, {"Export": ", ".join(export.files) or "no files"}, "export")

    def _save_results(
        self, run: Run, summary: dict[str, str], stage: str, kept: Collection[str] = ()
    ) -> None:
        """Downloads a run's files in place of an earlier run's, and prints its summary."""
        for name in set(_SOMETIMES_WRITTEN.get(stage, [])) - {*run.files, *kept}:
            (self.options.out / name).unlink(missing_ok=True)
        for name in run.files.keys() - {"inputs.json"}:
            self.client.download(run, name, self.options.out)
        say_warnings([*run.warnings, *(f"Stale. {reason.message}" for reason in run.stale)])
        for label, text in summary.items():
            say(label, text)
