"""Runs a stage command's steps in order, as a REST client of a remote or an embedded server."""

import csv
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from peerage.cli import (
    checking,
    deciding,
    earlier_results,
    exporting,
    ingestion,
    letters,
    marked_findings,
    matching,
    out_folder,
    progress,
    push_files,
    recruiting,
    reports,
    result_files,
    sent_letters,
    summaries,
)
from peerage.cli.connections import connect, follow, require_conference
from peerage.cli.context import Context
from peerage.cli.earlier_results import EarlierResults
from peerage.cli.history import load_history
from peerage.cli.marked_findings import MarkedFindings
from peerage.cli.options import Options, check
from peerage.cli.out_folder import OutFolder
from peerage.cli.result_files import (
    ASSIGNMENT,
    DECISIONS,
    FINDINGS,
    FINDINGS_PAGE,
    FORECAST,
    FOUND_CONFLICTS,
    LETTERS,
    PAPERS,
    QUESTIONS,
    RECRUITS,
    REPORT,
    REVIEWERS,
)
from peerage.cli.terminal import say, say_warnings
from peerage.client import Client, Pending
from peerage.live import folder as pulled
from peerage.shared import operating_system
from peerage.shared.api.jobs import WORKERS
from peerage.shared.api.results import AssignmentRun, DecisionsRun, Run, ScoresRun
from peerage.shared.errors import counted

_LARGE_BYTES = 20_000_000


class _Command(NamedTuple):
    stages: Sequence[str] = ()  # Their files in --out are checked before any work is done.
    last_service: str = "ingest"  # An embedded server starts this worker in advance.
    continues_from: Sequence[str] = ()  # the files that it reads in --since
    scores_first: bool = False  # if the conference has the texts for it
    report: str = REPORT  # the file to open first


_ALL_RESULTS = [ASSIGNMENT, DECISIONS, FINDINGS]
_COMMANDS = {
    "run": _Command(["checks", "matching", "decisions"], continues_from=_ALL_RESULTS),
    "ingest": _Command(),
    "check": _Command(["checks"], "scoring", _ALL_RESULTS, report=FINDINGS_PAGE),
    "score": _Command(["scoring"], "scoring"),
    "evaluate": _Command(["evaluation"]),
    "elicit": _Command(["elicitation"], scores_first=True),
    "match": _Command(["matching"], "matching", [ASSIGNMENT], scores_first=True),
    "audit": _Command(["audit"], scores_first=True),
    "decide": _Command(["decisions"], "decisions", [DECISIONS, ASSIGNMENT]),
    "recruit": _Command(["recruiting"], "matching", [FORECAST, ASSIGNMENT], report=FORECAST),
    "letters": _Command(["letters"], "ingest", [ASSIGNMENT, DECISIONS], report=LETTERS),
    "progress": _Command(
        ["progress"], "matching", [ASSIGNMENT], report="owed.csv and attention.csv"
    ),
}
_LISTING_CONFLICTS = "run", "ingest", "match"
_RUNS_THAT_GO_STALE: dict[str, type[Run]] = {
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
    check(options, folder, decides=command in ("decide", "run"))
    earlier = None
    if options.since:
        wanted, history = _COMMANDS[command].continues_from, load_history(options.since, folder)
        wanted = [RECRUITS] if options.kind == "invitation" else wanted
        earlier = earlier_results.read(options.since, wanted, options.encoding, history)
    operating_system.interrupt_when_ended()
    fingerprint = pulled.fingerprint(folder) if pulled.is_pulled(folder) else None
    with out_folder.opened(options.out, folder) as out:
        stages = list(_COMMANDS[command].stages)
        if command == "match" and (options.export or fingerprint):  # It is to go to a platform.
            stages.insert(0, "checks")
        marked = _marked_findings(out, options, earlier) if "checks" in stages else MarkedFindings()
        _refuse_to_overwrite(out, command, stages, options)
        inherited = out.history.inherited_without_since(command, folder)
        if earlier and options.since:
            sent_letters.carry_over(options.since, out.path)
            inherited = earlier.history.inheritance
            out.history.acknowledged.update(earlier.history.acknowledged)
        with _connect(command, folder, options) as client:
            conference = _conference(client, folder, options.conference)
            context = Context(
                client, conference, folder, options, out, earlier, fingerprint, marked, inherited
            )
            if options.dry_run:
                ingestion.dry_run(context)
                return 0
            status = _run_command(context, command, stages)
            for notice in out.notices.acknowledge() if options.acknowledge else ():
                client.acknowledge(conference, notice)
    say("Results", f"{options.out}, starting with {_COMMANDS[command].report}")
    return status


def _connect(command: str, folder: Path, options: Options) -> AbstractContextManager[Client]:
    """Opens the client. On a temporary store, small jobs run in this process.

    Starting a process takes longer than a small conference's jobs. A large conference gains from
    the second core, and from the memory that a process gives back.
    """
    in_threads: Sequence[str] = ()
    if not (options.server or options.data):
        files = [folder] if folder.is_file() else (p for p in folder.rglob("*") if p.is_file())
        sizes = accumulate(file.stat().st_size for file in files)
        in_threads = ["ingest"] if any(size > _LARGE_BYTES for size in sizes) else WORKERS
    warm = {"ingest", _COMMANDS[command].last_service}
    if _COMMANDS[command].scores_first and (folder / "archives").is_dir():
        warm.add("scoring")
    return connect(options.server, options.data, options.conference, warm, in_threads)


def _marked_findings(
    out: OutFolder, options: Options, earlier: EarlierResults | None
) -> MarkedFindings:
    """Reads the dismissals in --since, or else in --out."""
    results, history = out.path, out.history
    if options.since and earlier and earlier.history.findings:
        results, history = options.since, earlier.history
    if FINDINGS in history.files:
        out.mark_as_input(results / FINDINGS)
    return marked_findings.read(results, history, options.encoding)


def _refuse_to_overwrite(out: OutFolder, command: str, stages: list[str], options: Options) -> None:
    """Refuses at once if one of the command's result files would overwrite somebody's work."""
    if options.dry_run:
        return
    names = [name for stage in stages for name in result_files.ALWAYS[stage]]
    names += () if command in ("progress", "letters", "recruit") else result_files.OF_CONFERENCE
    names += [QUESTIONS] if command in _LISTING_CONFLICTS else []
    if options.since:
        for name in (name for stage in stages for name in push_files.TABLES.get(stage, ())):
            out.mark_as_input(options.since / name)
    for plan in options.plans:
        out.mark_as_input(plan)
    out.require_replaceable(names)


def _conference(client: Client, folder: Path, chosen: str | None) -> str:
    """Returns the id of the --conference, or else of a new one named after the folder."""
    if chosen is None:
        name = " ".join(folder.resolve().name.encode(errors="replace").decode().split())[:250]
        return client.create_conference(name or "Conference").id
    return require_conference(client, chosen)


def _run_command(context: Context, command: str, own_stages: list[str]) -> int:
    """Imports the folder, runs the command's stages, and returns the exit status."""
    options = context.options
    expected = matching.run_to_revise(context) if command in ("match", "run") else None
    ready = ingestion.ingest(context, prepare=command == "ingest" and bool(options.server))
    if command == "progress":
        _report_progress(context, ready)
    elif command == "recruit":
        recruiting.recruit(context)
    elif command == "letters":
        letters.write(context)
    else:
        stages = _stages_to_run(command, own_stages, ready, options)
        return _run_and_report(context, command, stages, expected)
    return 0


def _run_and_report(context: Context, command: str, stages: list[str], expected: str | None) -> int:
    client, conference = context.client, context.conference
    options, out, earlier = context.options, context.out, context.earlier
    if "decisions" in stages and earlier:
        deciding.prepare(context, earlier, will_match="matching" in stages)
    tables = [PAPERS, REVIEWERS] + ([FOUND_CONFLICTS] if command in _LISTING_CONFLICTS else [])
    with _downloading(context, tables):
        status = _run_stages(context, stages, expected)
    if FOUND_CONFLICTS in tables:
        _save_questions(context)
    if command == "run" and stages in ([], ["checks"]):
        advice = "add archives, scores or bids to match, or reviews to decide"
        say_warnings([f"Nothing was assigned or decided: {advice}"])
    if options.before_deciding and status == 0:
        options.before_deciding(client, conference)
        checking.check(context)
        deciding.decide(context)
    if options.export:
        if "decisions" in stages or ("matching" in stages and status == 0):
            exporting.export(context)
        else:
            say_warnings(["There is no assignment or decision to export."])
    if options.conference:
        _warn_of_stale_runs(context)
    client.download_current(conference, REPORT, out.scratch)
    if options.conference is None:  # A stored conference's report has every stage already.
        reports.carry_over(out.path, out.scratch / REPORT)
    return status


def _stages_to_run(command: str, own: list[str], ready: list[str], options: Options) -> list[str]:
    scoring = ["scoring"] if "scoring" in ready and _COMMANDS[command].scores_first else []
    stages = ready if command == "run" else [*scoring, *own]
    is_checked_later = options.before_deciding is not None  # once the demo's reviews are in
    if is_checked_later or (command != "check" and "checks" not in ready):
        return [name for name in stages if name != "checks"]
    return stages


def _report_progress(context: Context, ready: list[str]) -> None:
    """Scores first if need be, as emergency reviewers are ranked by their scores."""
    client, conference, earlier = context.client, context.conference, context.earlier
    if "scoring" in ready and not context.current(ScoresRun):
        follow("Scoring", lambda: client.score(conference))
    progress.report(context, earlier.pairs if earlier else None)


def _run_stages(context: Context, stages: list[str], expected: str | None) -> int:
    """Runs the stages in turn, saves their results, and returns the exit status."""
    client, conference, earlier, status = context.client, context.conference, context.earlier, 0
    # A stored conference's refill computes only the scores that it lacks, which may be few.
    is_refill = context.options.conference and earlier and earlier.pairs is not None
    refill_scores = is_refill and "scoring" in stages and "matching" in stages
    for name in stages:
        if name == "checks":
            checking.check(context)
        elif name == "matching":
            status = matching.match(context, expected)
        elif name == "decisions":
            deciding.decide(context)
        elif not (name == "scoring" and refill_scores):
            title, start, summarise = _STAGES[name]
            result = follow(title, partial(start, client, conference))
            context.save_results(result, summarise(result), name)
    if refill_scores:
        scores = client.current(conference, ScoresRun)
        context.save_results(scores, summaries.scores(scores), "scoring")
    return status


@contextmanager
def _downloading(context: Context, tables: Sequence[str]) -> Iterator[None]:
    """Downloads tables that no stage changes, while the block runs the stages."""
    with (
        tempfile.TemporaryDirectory(prefix=out_folder.SCRATCH, dir=context.out.path) as scratch,
        ThreadPoolExecutor(1) as pool,
    ):
        download = partial(context.client.download_current, context.conference, folder=scratch)
        downloads = pool.map(download, tables)
        yield
        for path in downloads:
            path.replace(context.out.scratch / path.name)


def _save_questions(context: Context) -> None:
    context.out.outdate([QUESTIONS])
    with (context.out.scratch / FOUND_CONFLICTS).open("rb") as file:
        if not any(line.endswith(b",suspected\r\n") for line in file):
            return
    path = context.client.download_current(context.conference, QUESTIONS, context.out.scratch)
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if not row["same"]]
    if not rows:
        path.unlink()
        return
    pressing = sum(row["assigned"] != "0" or row["wanted"] != "0" for row in rows)
    first = f", of which the first {pressing:,} bear on the assignment" if pressing else ""
    say(
        "Conflicts",
        f"{QUESTIONS} has {counted(len(rows), 'question')} about suspected conflicts{first}. "
        "Answer in its column `same`, and move it into the conference folder as same.csv. "
        "It includes your earlier answers, so it can replace an existing same.csv",
    )


def _warn_of_stale_runs(context: Context) -> None:
    for label, kind in _RUNS_THAT_GO_STALE.items():
        if run := context.current(kind):
            say_warnings((reason.message for reason in run.stale), f"Stale {label}")
