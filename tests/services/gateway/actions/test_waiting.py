"""A platform need not wait between its requests."""

import pytest

from peerage.client import BadInputError, ExportRun
from peerage.shared.api.assignments import Swaps
from peerage.shared.api.resources import ExportRequest
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.synthetic.typesetting import typeset
from tests.support.folders import scores_csv, write
from tests.support.notices import told
from tests.support.stacks import key_of

pytestmark = pytest.mark.everywhere

SCORES = {"scores.csv": scores_csv([[0.9, 0.5], [0.1, 0.8]])}


@pytest.fixture
def assigned(client, conference, upload):
    """p0 has r0, and p1 has r1."""
    upload(SCORES | {"conference.toml": "[matching]\nreviewers_per_paper = 1\nmax_load = 1"})
    return client.match(conference).wait()


def exported(client, run):
    return client.session.http.get(run.files["easychair-assignments.csv"]).text.split()


def test_an_export_does_not_overtake_the_import_of_a_conflict(
    client, conference, assigned, tmp_path
):
    files = {
        "conflicts.csv": "paper,reviewer\np0,r0",
        "pdfs/p0.pdf": typeset("Moss", "On moss.", []),
    }
    client.import_folder(conference, write(tmp_path / "late", files))
    export = client.export(conference, "easychair").wait()
    assert exported(client, export) == ["r1,p1"]


def test_what_is_queued_behind_a_dry_run_that_fails_still_runs(
    client, conference, assigned, tmp_path
):
    folder = write(tmp_path / "wrong", {"bids.csv": "paper,reviewer,bid\np0,r0,keen"})
    dry_run = client.import_folder(conference, folder, dry_run=True)
    match, export = client.match(conference), client.export(conference, "easychair")
    with pytest.raises(BadInputError):
        dry_run.wait()
    assert match.wait().total == assigned.total
    assert exported(client, export.wait()) == ["r0,p0", "r1,p1"]


def test_an_export_behind_a_refused_swap_runs_and_says_what_it_lacks(
    stack, client, conference, assigned
):
    with stack.database.write() as tx:  # In one transaction, so that the swap cannot end first.
        scope = Scope(keys.find(tx, key_of(client)).organisation, conference)
        swaps = Swaps(swaps=[{"paper": "p0", "remove": "r0", "add": "r1"}])
        swap = lifecycle.submit(tx, scope, specs.SWAP.job(swaps))
        job = lifecycle.submit(tx, scope, specs.EXPORT.job(ExportRequest(platform="easychair")))
    result = client.session.call("GET", f"/v1/jobs/{job}", params={"wait": 60})["result"]
    export = ExportRun(**client.session.call("GET", result))
    assert exported(client, export) == ["r0,p0", "r1,p1"]
    assert told(export)["earlier_job_failed"] == [f"the swap {swap}"]


def test_a_failed_import_is_named_by_later_runs_until_another_succeeds(
    client, conference, assigned, upload
):
    def lacking(pending):
        return told(pending.wait()).get("earlier_job_failed", [])

    with pytest.raises(BadInputError):
        upload({"conflicts.csv": "paper\np0"})
    assert len(lacking(client.match(conference))) == 1
    assert len(lacking(client.export(conference, "easychair"))) == 1
    upload({"conflicts.csv": "paper,reviewer\np0,r1"})
    assert lacking(client.match(conference)) == []


def test_what_starts_from_an_older_assignment_says_so(client, conference, assigned):
    infeasible = client.match(conference, reviewers_per_paper=2).wait()
    warning = f"{infeasible.id}, found no full assignment, so this export is without it. "
    first = client.export(conference, "easychair").wait().warnings[0]
    assert first.endswith(warning + infeasible.shortage.explanation.rstrip("."))

    with pytest.raises(BadInputError):
        client.match(conference, weights={"misspelt": 1}).wait()
    [failed] = told(client.refill(conference).wait())["earlier_job_failed"]
    assert failed.startswith("the assignment job_")
    later = told(client.export(conference, "easychair").wait())
    assert later.keys().isdisjoint({"earlier_job_failed", "assignment_infeasible"})
