"""The console's forms go through the same actions as REST, and so get the same answers."""

import secrets

import pytest

from peerage.shared.identity import accounts, keys
from tests.release import sample
from tests.support.folders import scores_csv, zipped
from tests.support.processes import until

MATCH = {"weight text": "1", "reviewers_per_paper": "2"}
PLACES = "id,institution,region\nr0,North,Asia\nr1,North,Europe\nr2,South,Asia"


@pytest.fixture
def stack(embedded):
    return embedded


@pytest.fixture
def organisation():
    return secrets.token_hex(8)


@pytest.fixture
def client(stack, organisation):
    with stack.client(stack.new_key(organisation)) as client:
        yield client


@pytest.fixture
def post(stack, organisation, conference):
    """Sends one of the conference's forms, as its chair."""
    email = f"{organisation}@synthetic.example"
    with stack.database.write() as tx:
        link = accounts.invite(tx, keys.organisation_named(tx, organisation), email, organizer=True)
    sample.join(stack, organisation, f"/join/{link}")
    with sample.logged_in(stack, organisation, email) as (browser, token):
        yield lambda page, form, **more: browser.post(
            f"/conferences/{conference}/{page}", data=form | {"token": token}, **more
        )


@pytest.mark.parametrize(
    ("stored", "form", "words"),
    [
        ({"min_paper_score": 1}, {"objective": "fair"}, "objective fair cannot be combined"),
        ({}, {"spread": "0.1", "objective": "concave"}, "spread cannot be combined"),
        ({}, {"soft": "distinct.region = 0.1"}, "distinct.region, which is not set"),
    ],
)
def test_settings_that_cannot_be_combined_start_no_job(
    client, conference, upload, post, stored, form, words
):
    upload({"scores.csv": scores_csv([[1, 2, 3]]), "reviewers.csv": PLACES})
    client.configure(conference, {"matching": stored})
    page = post("assignment", MATCH | form)
    assert page.status_code == 422
    assert words in page.text
    assert [job.kind for job in client.jobs(conference)] == ["import"]


def test_the_form_has_every_matching_setting(client, conference, upload, post):
    upload({"scores.csv": scores_csv([[1, 2, 3]]), "reviewers.csv": PLACES})
    form = {"spread": "0.1", "seed": "7", "forbid_rings": "3", "cover_subjects": "0.5"}
    form |= {"min_positive_bids": "2", "soft": "distinct.region = 0.1", "bid_values": "willing = 1"}
    page = post("assignment", MATCH | form | {"distinct": ["region", "coauthors"]})
    assert page.status_code < 400
    until(lambda: all(job.finished for job in client.jobs(conference)))
    settings = client.assignment(conference).settings
    assert (settings.spread, settings.seed, settings.forbid_rings) == (0.1, 7, 3)
    assert (settings.soft, settings.bid_values) == ({"distinct.region": 0.1}, {"willing": 1})
    assert (settings.cover_subjects, settings.min_positive_bids) == (0.5, 2)
    assert settings.distinct == ["region", "coauthors"]


def test_the_encoding_that_a_chair_names_holds_for_the_dry_run_and_the_import(
    client, conference, post
):
    files = {
        "files": ("upload.zip", zipped({"reviewers.csv": "id,name\nr,Łukasz".encode("cp1250")}))
    }
    assert "such as cp1250" in post("import", {"encoding": "polish"}, files=files).text
    post("import", {"encoding": "Windows-1250"}, files=files)
    until(lambda: all(job.finished for job in client.jobs(conference)))
    post(f"import/{next(client.jobs(conference)).id}", {})
    [reviewer] = until(lambda: list(client.records(conference, "reviewers")))
    assert reviewer["name"] == "Łukasz"


def test_the_audit_log_names_the_chair_the_conference_and_the_job(
    client, conference, organisation, post
):
    post("decisions", {})
    *_, entry = client.session.items("/v1/audit-log", conference_id=conference)
    job = next(client.jobs(conference))
    assert (entry["actor"], entry["action"], entry["target"]) == (
        f"{organisation}@synthetic.example",
        "decide",
        f"/v1/jobs/{job.id}",
    )
