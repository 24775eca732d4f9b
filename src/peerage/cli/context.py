"""What the steps of one stage command share, and how each step saves its results."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

from peerage.cli import added_columns, push_files, result_files, sent_letters
from peerage.cli.added_columns import EarlierTable
from peerage.cli.earlier_results import EarlierResults
from peerage.cli.history import Inheritance
from peerage.cli.marked_findings import MarkedFindings
from peerage.cli.options import Options
from peerage.cli.out_folder import OutFolder
from peerage.cli.terminal import say, say_warnings
from peerage.client import ApiError, Client
from peerage.client.methods.inputs import Records
from peerage.client.pending import Result
from peerage.shared.api.assignments import EarlierPair
from peerage.shared.api.records import Extension
from peerage.shared.api.results import AssignmentRun, DecisionsRun, Run

AnyPair = TypeVar("AnyPair", EarlierPair, Extension)


@dataclass
class Context:
    client: Client
    conference: str
    folder: Path
    options: Options
    out: OutFolder
    earlier: EarlierResults | None  # the results in --since
    fingerprint: dict[str, str] | None  # of the conference folder, if it was pulled from a site
    marked: MarkedFindings  # the findings that the chair has dismissed in earlier results
    inheritance: Inheritance  # The import adds this command's own --set and --plan.

    def current(self, kind: type[Result]) -> Result | None:
        """Returns the conference's current run of this kind, or None if it has none."""
        try:
            return self.client.current(self.conference, kind)
        except ApiError as error:
            if error.problem.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def letter_logs(self) -> list[Path]:
        """Returns the folders whose logs say what has been sent, the user's own first."""
        own = sent_letters.users_own(self.folder, self.client.conference(self.conference).name)
        results = filter(None, (self.out.path, self.options.since))
        return [own, *dict.fromkeys(each.resolve() for each in results)]

    def save_results(
        self, run: Run, summary: dict[str, str], stage: str, kept: Collection[str] = ()
    ) -> None:
        """Downloads a run's files and prints its summary. The stage's other old files go.

        The files named in `kept` stay, although the run has no new version of them.
        """
        old = *result_files.ALWAYS.get(stage, ()), *result_files.SOMETIMES.get(stage, ())
        self.out.outdate(name for name in old if name not in kept)
        for name in run.files.keys() - {"inputs.json"}:
            self.client.download(run, name, self.out.scratch)
        self.out.notices.print(run)
        say_warnings((reason.message for reason in run.stale), "Stale")
        for label, text in summary.items():
            say(label, text)

    def known(self, pairs: Iterable[AnyPair]) -> list[AnyPair]:
        """Returns the pairs whose paper and reviewer the conference has."""
        papers, members = self.labels("papers", "title"), self.labels("reviewers", "name")
        return [pair for pair in pairs if pair.paper in papers and pair.reviewer in members]

    def restore_seats(self, pairs: Iterable[EarlierPair]) -> None:
        """Gives a new conference the seats of earlier results, as the platform's."""
        if seats := [{"paper": p.paper, "reviewer": p.reviewer} for p in self.known(pairs)]:
            self.client.save(self.conference, "proposed", seats)

    def labels(self, kind: Records, field: str) -> dict[str, str]:
        """Returns the papers' titles or the members' names, by id."""
        return {each["id"]: each[field] for each in self.client.records(self.conference, kind)}

    def carry_over_columns(
        self, earlier: EarlierTable, name: str, own_columns: Collection[str] = ()
    ) -> None:
        """Copies the columns that the chair added to an earlier table into its new version."""
        path = self.out.scratch / name
        if said := added_columns.carry_over(earlier, path, own_columns):
            self.out.with_edits.add(name)
            say("Kept", said[0])
            say_warnings(said[1:])

    def pass_choices_on(self) -> None:
        """Records the choices of --set and --plan for later commands."""
        self.out.history.folder = str(self.folder.resolve())
        self.out.history.inheritance = self.inheritance

    def hand_on(self, stage: str, run: AssignmentRun | DecisionsRun) -> None:
        """Records what --since and `peerage push` need of a new assignment or new decisions."""
        self.pass_choices_on()
        if self.fingerprint is not None:
            results = push_files.of_run(self.client, self.conference, run)
            results.folder = self.fingerprint
            results.conference = self.conference if self.options.is_stored else None
            push_files.write(self.out.scratch, stage, results)
