"""What the console's forms do, the REST API and its client do too."""

import secrets

import pytest

from peerage.client import ApiError, BadInputError, Undo
from peerage.shared.identity import accounts, keys
from tests.support.folders import imported, scores_csv

pytestmark = pytest.mark.everywhere

FOLDER = {
    "papers.csv": "id,title\np0,Moss\np1,Ferns\n",
    "reviewers.csv": "id,email\nr0,r0@a.example\nr1,r1@b.example\nr2,\n",
    "scores.csv": scores_csv([[0.9, 0.5, 0.1], [0.1, 0.5, 0.9]]),
    "archives/r0.jsonl": '{"title": "Moss"}\n{"title": "Lichens"}',
    "conference.toml": "[matching]\nreviewers_per_paper = 1\n",
}


@pytest.fixture
def chair(stack):
    """A client with a key that an organizer has made."""
    name = secrets.token_hex(8)
    with stack.database.write() as tx:
        link = accounts.invite(tx, keys.organisation_named(tx, name), "a@c.example", organizer=True)
        account = accounts.accept(tx, link, "Chair", "hash", email="", organisation="")
        key = keys.create(tx, name, owner=account, manages_accounts=True)
    with stack.client(key) as client:
        yield client


@pytest.fixture
def filled(chair):
    conference = chair.create_conference("Synthetic").id
    imported(chair, conference, FOLDER)
    return conference


def refusal(call, *arguments):
    with pytest.raises(ApiError) as raised:
        call(*arguments)
    return raised.value.problem.status


def retitled(title):
    return {"kind": "papers", "key": {"id": "p0"}, "values": {"title": title}}


def test_edits_are_undone_and_redone_unless_they_were_built_on(chair, filled):
    def state():
        return next(chair.records(filled, "papers"))["title"], len([*chair.records(filled, "bids")])

    bid = {"kind": "bids", "key": {"paper": "p0", "reviewer": "r1"}, "values": {"bid": "eager"}}
    saved = chair.edit(filled, retitled("Liverworts"), bid)
    redo = chair.undo(filled, saved.undo)
    assert state() == ("Moss", 0)
    chair.undo(filled, redo)
    assert state() == ("Liverworts", 1)
    chair.edit(filled, retitled("Hornworts"))
    assert refusal(chair.undo, filled, saved.undo) == 409
    for wrong in ({"values": {"bid": "keen?"}}, {"kind": "cats"}, {"key": {"id": "p0"}}):
        with pytest.raises(BadInputError):
            chair.edit(filled, retitled("Algae"), bid | wrong)
    assert state() == ("Hornworts", 1)


def test_a_run_is_fixed_named_and_undone(chair, filled):
    first = chair.match(filled).wait()
    short = chair.match(filled, reviewers_per_paper=2, max_load=1).wait()
    fixed = chair.apply_fix(short).wait()
    assert (short.status, fixed.pairs) == ("infeasible", 4)
    assert refusal(chair.apply_swaps, fixed) == 404
    chair.rename(fixed.id, "With two reviewers")
    assert chair.job(fixed.id).name == "With two reviewers"
    chair.undo(filled, Undo(made=fixed.id, earlier=first.id))
    assert chair.assignment(filled).id == first.id


def test_an_upload_is_checked_again_and_confirmed_while_the_check_is_fresh(chair, filled):
    files = {"papers.csv": "id,Heading\np0,Algae\n"}
    unread = imported(chair, filled, files, dry_run=True)
    checked = chair.check_import(filled, unread.id, column=["Heading=title"]).wait()
    assert [(each.old, each.new) for each in checked.differences] == [("Moss", "Algae")]
    chair.edit(filled, retitled("Hornworts"))
    assert refusal(chair.confirm_import, checked) == 409
    assert not chair.confirm_import(checked, force=True).wait().dry_run


def test_deciding_again_keeps_the_latest_settings(chair, filled):
    chair.save(
        filled, "reviews", [{"paper": f"p{n}", "reviewer": "r1", "score": n} for n in (0, 1)]
    )
    chair.decide(filled, acceptance_count=2, draws=100).wait()
    assert chair.decide_again(filled).wait().settings.acceptance_count == 2


def test_a_failed_job_is_retried_and_an_archive_erased(chair, filled):
    failing = chair.swap(filled, {"paper": "p0", "add": "r1"})
    with pytest.raises((BadInputError, ApiError)):
        failing.wait()
    assert chair.cancel(failing.job.id).state == "failed"
    assert chair.retry(failing.job.id).job.id != failing.job.id
    chair.delete(filled, "archives", "r0")
    assert list(chair.records(filled, "archives")) == []


def test_accounts_keys_and_webhooks_are_managed(stack, chair, filled):
    link = chair.invite("Deputy@c.example", organizer=True).link
    assert [each.email for each in chair.invite_committee(filled)] == [
        "r0@a.example",
        "r1@b.example",
    ]
    chair.withdraw_invitation("r0@a.example")
    listed = [(each.email, each.organizer, each.link) for each in chair.invitations()]
    assert listed == [("deputy@c.example", True, None), ("r1@b.example", False, None)]
    with stack.database.write() as tx:
        deputy = accounts.accept(
            tx, link.rpartition("/")[2], "D", "hash", email="", organisation=""
        )
    chair.hand_over(filled, "deputy@c.example")
    chair.remove_account(deputy)
    assert [each.email for each in chair.accounts()] == ["a@c.example"]

    key = chair.create_key("A script", read_only=True)
    assert {(each.made_by, each.secret) for each in chair.api_keys()} == {("a@c.example", None)}
    with stack.client(key.secret) as script:
        assert script.conference(filled).name == "Synthetic"
        assert refusal(next, script.api_keys()) == 403
        chair.revoke_key(key.id)
        assert refusal(script.conference, filled) == 401

    hook = chair.create_webhook("http://127.0.0.1:9/never", events=["audit.completed"])
    assert chair.resume_webhook(hook.id).secret is None
    chair.delete_webhook(hook.id)
    assert list(chair.webhooks()) == []


def test_the_samples_reviews_come_from_the_assigned_reviewers(chair, filled):
    loaded = chair.load_sample().wait()
    sample = loaded.conference
    chair.match(filled).wait()
    for unready_or_real in (sample, filled):
        with pytest.raises(BadInputError, match="No synthetic review is owed"):
            chair.receive_sample_reviews(unready_or_real)
    chair.configure(sample, {"scoring": {"model": "lm"}})
    run = chair.match(sample).wait()
    first = chair.receive_sample_reviews(sample)
    assert len(chair.progress(sample).owed) == 6
    chair.receive_sample_reviews(sample)
    seats = {(pair.paper, pair.reviewer) for pair in chair.pairs(run) if pair.role == "reviewer"}
    assert {(each["paper"], each["reviewer"]) for each in chair.records(sample, "reviews")} == seats
    decided = chair.decide(sample, draws=100).wait()
    assert [*loaded.warnings, *run.warnings, *first.warnings, *decided.warnings] == []
    assert (chair.doubts(sample).notes, chair.reread(run).stale) == ([], [])


def test_a_key_manages_accounts_only_if_it_was_made_for_that(chair, stack):
    with stack.client(chair.create_key("For a platform").secret) as platform:
        assert refusal(platform.invite, "b@c.example") == 403
        assert refusal(platform.create_key, "Another") == 403
        assert refusal(lambda: list(platform.accounts())) == 403
