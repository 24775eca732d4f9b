"""A run as a push takes it. A stage leaves that beside its results, if the folder was pulled."""

from collections import defaultdict
from pathlib import Path

from pydantic import ValidationError

from peerage.cli.result_files import ASSIGNMENT, DECISIONS, FOR_PUSH, SENIORS
from peerage.client import Client
from peerage.live.results import Results, Verdict
from peerage.shared.api.decisions import contested
from peerage.shared.api.results import AssignmentRun, DecisionsRun
from peerage.shared.domain import held_decisions
from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.statuses import EARLY_REJECTED
from peerage.shared.errors import BadInputError, listed
from peerage.shared.files.disk import digest_of_file

TABLES = {"matching": (ASSIGNMENT, SENIORS), "decisions": (DECISIONS,)}


def of_run(client: Client, conference: str, run: AssignmentRun | DecisionsRun) -> Results:
    """Returns a run's results, without the papers that the site has settled already."""
    papers = list(client.records(conference, "papers"))
    on_site = {paper["id"]: paper.get("decided_as") for paper in papers}
    closed = {p["id"]: p.get("decided_as") for p in papers if p["status"] == EARLY_REJECTED}
    results = Results()
    if isinstance(run, DecisionsRun):
        rows = [
            r for r in client.decisions(run) if r.decision == "accept" or not closed.get(r.paper)
        ]
        held, in_play = defaultdict(list), contested(rows, run.pools) - closed.keys()
        for row in rows:
            if why := held_decisions.reason(
                row.decision,
                row.next_step,
                on_site.get(row.paper),
                is_override=bool(row.override),
                is_contested=row.paper in in_play,
            ):
                held[why].append(row.paper)
            else:
                results.decisions[row.paper] = Verdict(row.decision, row.tier)
        results.held_back = None if run.undecided is None else held_decisions.in_words(held)
        results.early = {r.paper for r in rows if r.paper in closed and r.decision == "reject"}
        results.decision_names = client.conference(conference).settings.export.decision_names
        sent = [row for row in rows if row.paper in results.decisions]
        if doubtful := [row.paper for row in sent if row.discuss and not row.override]:
            results.warnings.append(f"Marked for discussion, with no override: {listed(doubtful)}")
        return results
    for pair in client.pairs(run):
        if pair.paper not in closed and pair.paper not in run.held_back:
            results.seats.setdefault(pair.paper, []).append((pair.reviewer, pair.role, pair.score))
    results.held_back = [
        f"Left out, as paper {paper} {why}" for paper, why in run.held_back.items()
    ]
    results.senior_of = run.seniors
    results.addresses = addresses(client, conference)
    if run.shortage:
        results.warnings.append("The assignment is partial: some papers lack reviewers")
    return results


def addresses(client: Client, conference: str) -> dict[str, str]:
    """Returns the main address of each member who has one."""
    return {
        member["id"]: own[0]
        for member in client.records(conference, "reviewers")
        if (own := addresses_of(member["id"], member["email"], member["aliases"]))
    }


def write(out: Path, stage: str, results: Results) -> None:
    results.tables = _digests(out, stage)
    (out / FOR_PUSH[stage]).write_text(results.model_dump_json(exclude_defaults=True), "utf-8")


def read(out: Path, stage: str) -> Results:
    """Returns a stage's results. It refuses those whose tables were edited since."""
    command = "match" if stage == "matching" else "decide"
    try:
        results = Results.model_validate_json((out / FOR_PUSH[stage]).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        raise BadInputError(
            f"--results: {out} has no usable {FOR_PUSH[stage]}. `peerage {command}` writes it "
            "for a folder that was pulled."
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
