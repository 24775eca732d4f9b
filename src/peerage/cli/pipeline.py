"""What the stage commands do. They are REST clients, with or without a server of their own."""

import os
import shutil
import signal
import tempfile
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from peerage.cli import overrides, summaries
from peerage.cli.terminal import progress_bar, say, say_warnings
from peerage.client import BadInputError, Client, PeerageError, Pending
from peerage.client.pending import Result
from peerage.shared.api.extensions import PLATFORMS
from peerage.shared.api.resources import FileOptions
from peerage.shared.api.results import Run
from peerage.shared.errors import explain

INFEASIBLE = 3

_LAST_SERVICE = {"score": "scoring", "match": "matching", "decide": "decisions"}
_DEMO_FOLDER = "synthetic-conference"
# A stage does not always write these, and then an earlier run's would be taken for its own.
_SOMETIMES_WRITTEN = {
    "scoring": ["scores.csv"],
    "matching": [
        *("assignment.csv", "alternates.csv", "probabilities.csv"),
        *(name for platform in PLATFORMS.values() for name in platform.assignment_files.split()),
    ],
    "decisions": [
        name for platform in PLATFORMS.values() for name in platform.decision_files.split()
    ],
}
_STAGES: dict[str, tuple[str, Callable[..., Pending[Any]], Callable[[Any], dict[str, str]]]] = {
    "scoring": ("Scoring", Client.score, summaries.scores),
    "evaluation": ("Evaluating", Client.evaluate, summaries.evaluation),
    "elicitation": ("Choosing papers", Client.elicit, summaries.elicitation),
    "matching": ("Matching", Client.match, summaries.assignment),
    "audit": ("Auditing", Client.audit, summaries.audit),
    "decisions": ("Deciding", Client.decide, summaries.decisions),
}


@dataclass(frozen=True)
class Options:
    """The options that the stage commands share."""

    out: Path
    data: Path | None
    overrides: list[str]
    export: Any
    server: str | None
    tables: Mapping[str, Path | None] = field(default_factory=dict)  # beside the folder's own
    harvest: bool = False
    encoding: str | None = None


def run(command: str, folder: Path, options: Options) -> int:
    """Runs a stage command on a folder, as a new conference, and returns the exit status."""
    _check_options(options)
    if not folder.exists():
        raise BadInputError(f"There is no folder or zip at {folder}.")
    for table in options.tables.values():
        if table and not table.is_file():
            raise BadInputError(f"There is no file at {table}.")
    if options.out.resolve() == folder.resolve():
        raise BadInputError("--out is the conference folder, whose files it would overwrite.")
    options.out.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up, as after Ctrl-C.
    with _connect(command, options) as client:
        name = " ".join(folder.resolve().name.encode(errors="replace").decode().split())[:250]
        conference = client.create_conference(name or "Conference").id
        return _Pipeline(client, conference, options).run(command, folder)


def run_demo(papers: int, seed: int, options: Options) -> int:
    """Generates a synthetic conference, runs all of its stages, and returns the exit status."""
    from peerage.shared import synthetic

    folder = options.out / _DEMO_FOLDER
    shutil.rmtree(folder, ignore_errors=True)
    with progress_bar("Generating a synthetic conference"):
        synthetic.generate(papers=papers, seed=seed).write(folder, pdfs=True)
    say("Synthetic", f"the input is in {folder}")
    return run("run", folder, options)


def _check_options(options: Options) -> None:
    """Finds typing mistakes now, so that they need not wait for the upload."""
    overrides.parse(options.overrides, {})
    try:
        FileOptions(encoding=options.encoding)
    except ValidationError as invalid:
        raise BadInputError(f"--encoding: {explain(invalid.errors()[0])}") from None


def _connect(command: str, options: Options) -> AbstractContextManager[Client]:
    """Opens a client of the server that was named, or else of an embedded one."""
    if options.server is None:
        from peerage import embedded

        return embedded.start(options.data, warm=["ingest", _LAST_SERVICE.get(command, "ingest")])
    if not (key := os.environ.get("PEERAGE_API_KEY", "").strip()):
        raise BadInputError("--server needs an API key in PEERAGE_API_KEY.")
    return Client(options.server, key)


@dataclass(frozen=True)
class _Pipeline:
    client: Client
    conference: str
    options: Options

    def run(self, command: str, folder: Path) -> int:
        """Imports the folder, runs the command's stages, and returns the exit status."""
        client, conference, out = self.client, self.conference, self.options.out
        ready = self._ingest(folder, prepare=command == "ingest" and bool(self.options.server))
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
        status = 0
        for name in stages:
            title, start, summarise = _STAGES[name]
            result = self._follow(title, partial(start, client, conference))
            self._save_results(result, summarise(result), name)
            if getattr(result, "status", None) == "infeasible":
                status = INFEASIBLE
        if command == "run" and not stages:
            say_warnings(["No stage has the data it needs: archives, scores, bids or reviews."])
        if self.options.export:
            self._export("decisions" in stages or ("matching" in stages and status == 0))
        conflicts = ["found-conflicts.csv"] if command in ("run", "ingest", "match") else []
        for name in ("papers.csv", "reviewers.csv", *conflicts, "report.html"):
            client.download_current(conference, name, out)
        say("Results", f"{out}, starting with report.html")
        return status

    def _ingest(self, folder: Path, *, prepare: bool) -> list[str]:
        """Imports the inputs, applies `--set`, and returns the stages that are then ready."""
        client, conference = self.client, self.conference
        self._import(folder, prepare=prepare)
        for name, table in self.options.tables.items():
            if table:
                with tempfile.TemporaryDirectory() as scratch:
                    shutil.copyfile(table, Path(scratch, f"{name}.csv"))  # Its content decides.
                    # Ratings add to the folder's own. An assignment takes the place of its own.
                    self._import(Path(scratch), prepare=False, replace=name == "proposed")
        current = client.conference(conference)
        chosen = overrides.parse(self.options.overrides, current.settings.model_dump())
        client.configure(conference, chosen)
        if self.options.harvest:
            say_warnings(
                self._follow("Following links", lambda: client.harvest(conference)).warnings
            )
        inventory = client.inventory(conference)
        is_stored = self.options.server or self.options.data
        say("Conference", current.name + (f" ({conference})" if is_stored else ""))
        say("Read", summaries.inventory(inventory))
        return list(inventory.stages)

    def _import(self, folder: Path, **options: bool) -> None:
        excluded = [path for path in (self.options.out, self.options.data) if path]
        start = partial(
            self.client.import_folder,
            self.conference,
            folder,
            excluded,
            encoding=self.options.encoding,
            **options,
        )
        imported = self._follow("Importing", start)
        say_warnings(imported.warnings)
        say("Recognised", ", ".join(imported.recognised))

    def _export(self, has_results: bool) -> None:
        if not has_results:
            say_warnings(["There is no assignment or decision to export."])
            return
        platform = self.options.export
        export = self._follow("Exporting", lambda: self.client.export(self.conference, platform))
        self._save_results(export, {"Export": ", ".join(export.files) or "no files"}, "export")

    def _follow(self, title: str, start: Callable[[], Pending[Result]]) -> Result:
        """Starts a job, shows its progress, and returns its result. Ctrl-C cancels the job."""
        with progress_bar(title) as update:
            pending = start()
            try:
                return pending.wait(lambda job: update(job.progress, job.step))
            except KeyboardInterrupt:
                with suppress(PeerageError):
                    pending.cancel()
                raise

    def _save_results(self, run: Run, summary: dict[str, str], stage: str) -> None:
        """Downloads a run's files in place of an earlier run's, and prints its summary."""
        for name in _SOMETIMES_WRITTEN.get(stage, []):
            (self.options.out / name).unlink(missing_ok=True)
        for name in run.files.keys() - {"inputs.json"}:
            self.client.download(run, name, self.options.out)
        say_warnings(run.warnings)
        for label, text in summary.items():
            say(label, text)
