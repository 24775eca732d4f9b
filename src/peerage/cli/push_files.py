"""The files that `peerage push` reads. `match` and `decide` write them for a pulled folder."""

from pathlib import Path

from pydantic import ValidationError

from peerage.cli.result_files import ASSIGNMENT, DECISIONS, FOR_PUSH, SENIORS
from peerage.client import Client
from peerage.live.results import Results, Verdict
from peerage.shared.api.decisions import contested
from peerage.shared.api.findings import open_findings
from peerage.shared.api.notices import worded
from peerage.shared.api.results import AssignmentRun, DecisionsRun
from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.statuses import EARLY_REJECTED, is_turned_down, why_held_back
from peerage.shared.errors import BadInputError, listed
from peerage.shared.files.disk import digest_of_file
from peerage.shared.notices import MatchNotice

TABLES = {"matching": (ASSIGNMENT, SENIORS), "decisions": (DECISIONS,)}


def of_run(client: Client, conference: str, run: AssignmentRun | DecisionsRun) -> Results:
    """Returns a run's results for a push, without the papers that the site has settled already."""
    papers = list(client.records(conference, "papers"))
    on_site = {paper["id"]: paper.get("decided_as") for paper in papers}
    closed = {paper["id"] for paper in papers if paper["status"] == EARLY_REJECTED}
    strong = client.findings(conference, state="open", strength="strong")
    results = Results(warnings=worded(open_findings(strong)).warnings)
    if isinstance(run, DecisionsRun):
        rejected_there = {paper for paper in closed if is_turned_down(on_site[paper])}
        rows = [
            r
            for r in client.decisions(run)
            if r.decision == "accept" or r.paper not in rejected_there
        ]
        held, in_play = [], contested(rows, run) - closed
        for row in rows:
            if notice := why_held_back(
                row.paper,
                row.decision,
                row.next_step,
                on_site.get(row.paper),
                is_override=bool(row.override),
                is_contested=row.paper in in_play,
            ):
                held.append(notice)
            else:
                results.decisions[row.paper] = Verdict(row.decision, row.tier)
        results.held_back = None if run.undecided is None else worded(held).warnings
        results.early = {r.paper for r in rows if r.paper in closed and r.decision == "reject"}
        results.overridden = {row.paper for row in rows if row.override}
        results.decision_names = client.conference(conference).settings.export.decision_names
        sent = [row for row in rows if row.paper in results.decisions]
        if doubtful := [row.paper for row in sent if row.discuss and not row.override]:
            results.warnings.append(
                "These papers are marked for discussion, and no chair has settled them with an "
                f"override: {listed(doubtful)}"
            )
        return results
    for pair in client.pairs(run):
        if pair.paper not in closed and pair.paper not in run.held_back:
            results.seats.setdefault(pair.paper, []).append((pair.reviewer, pair.role, pair.score))
    panels = (MatchNotice.PANELS_HELD_BACK(p, problem=why) for p, why in run.held_back.items())
    results.held_back = worded(panels).warnings
    results.senior_of = run.seniors
    results.addresses = addresses(client, conference)
    if run.shortage:
        results.warnings.append("The assignment is partial: some papers lack reviewers")
    return results


def addresses(client: Client, conference: str) -> dict[str, str]:
    """Returns the main email address of each committee member who has one."""
    return {
        member["id"]: own[0]
        for member in client.records(conference, "reviewers")
        if (own := addresses_of(member["id"], member["email"], member["aliases"]))
    }


def write(out: Path, stage: str, results: Results) -> None:
    results.tables = _digests(out, stage)
    (out / FOR_PUSH[stage]).write_text(results.model_dump_json(exclude_defaults=True), "utf-8")


def read(out: Path, stage: str) -> Results:
    """Reads a stage's results for a push. Refuses them if their CSV files were edited since."""
    command = "match" if stage == "matching" else "decide"
    try:
        results = Results.model_validate_json((out / FOR_PUSH[stage]).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        raise BadInputError(
            f"--results: {out} has no usable {FOR_PUSH[stage]}. `peerage {command}` writes it "
            "when its conference folder comes from `peerage pull`."
        ) from None
    if results.tables != _digests(out, stage):
        remedy = (
            f"Have the edits checked with `peerage match --since {out}`"
            if stage == "matching"
            else "Put the changes in the folder's overrides.csv, and decide again"
        )
        raise BadInputError(
            f"{' or '.join(results.tables)} in {out} has changed since it was written. {remedy}; "
            "nothing was changed."
        )
    return results


def _digests(out: Path, stage: str) -> dict[str, str]:
    return {name: digest_of_file(out / name) for name in TABLES[stage] if (out / name).is_file()}
