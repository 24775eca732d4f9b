"""An organizer in conflict with a paper can change neither its review nor the conflict."""

import json
import re

import pytest

from peerage.client import ApiError, BadInputError
from peerage.shared.synthetic import prose
from tests.services.gateway.http.screening.conftest import ACCOUNTS, FOLDER, OWN
from tests.support.folders import imported
from tests.support.notices import told

pytestmark = pytest.mark.everywhere

HIDDEN_EDIT = {"kind": "reviews", "key": {"paper": OWN, "reviewer": "r0"}, "values": None}


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "swaps", {"swaps": [{"paper": OWN, "remove": "r0", "add": "r1"}]}),
        ("POST", "swap-checks", {"swaps": [{"paper": OWN, "remove": "r0"}]}),
        ("POST", "score-requests", {"papers": [OWN], "reviewers": ["r0"]}),
        ("POST", "refills", {"declines": [{"paper": OWN, "reviewer": "r0"}]}),
        ("POST", "overrides", {"paper": OWN, "decision": "accept", "note": "x", "author": "x"}),
        ("POST", "decisions/current/next-phase", None),
        ("POST", "reviews", {"paper": OWN, "reviewer": "r0", "score": 10}),
        ("POST", "papers", {"id": OWN, "authors": []}),
        ("POST", "edits", {"edits": [HIDDEN_EDIT]}),
        ("POST", "undo", {"edits": [HIDDEN_EDIT]}),
        ("POST", "assignments/current/fixes/0", None),
        ("POST", "assignments/current/swaps", None),
        ("DELETE", f"overrides/{OWN}", None),
        ("DELETE", f"papers/{OWN}", None),
        ("DELETE", f"reviews/{OWN}/r0", None),
        ("DELETE", "reviewers/r0", None),
        ("DELETE", "", None),
    ],
)
def test_a_deputys_key_cannot_change_it(world, method, path, body):
    url = f"/v1/conferences/{world.conference}/{path}".rstrip("/")
    assert world.deputy.session.http.request(method, url, json=body).status_code == 403


def test_nor_can_their_account_or_a_retry(world):
    browser, here = world.browsers["deputy"], f"/conferences/{world.conference}"
    token = re.search(r'name="token" value="(\w+)"', browser.get(here).text)[1]
    form = {"token": token, "remove": "r0", "reviewer": "r0", "decision": "accept", "note": "x"}
    form |= {"paper": OWN, "chosen": OWN, "action": "withdrawn", "title": "x", "confirm": "delete"}
    of_paper = "swaps", "declines", "declines/undo", "override", "reviews", "meta-reviews", "delete"
    edit = {"kind": "reviews", "key": {"paper": OWN, "reviewer": "r0"}, "values": {}}
    form["change"] = json.dumps({"edits": [edit | {"seen": {"text": "another"}}]})
    others = "papers", f"papers/{OWN}", "pairs/bids", "conflicts/clear", "undo"
    for path in (*(f"papers/{OWN}/{action}" for action in of_paper), *others):
        assert browser.post(f"{here}/{path}", data=form).status_code == 403, path
    assert browser.get(f"{here}/decisions/meeting?paper={OWN}").status_code == 403
    assert browser.post(f"/jobs/{world.refused.job.id}/retry", data=form).status_code == 404
    reset = {"token": token, "email": ACCOUNTS["area chair"]}
    assert browser.post("/people", data=reset).status_code == 403


def test_their_export_and_import_leave_it_out_and_say_so(world):
    deputy, conference = world.deputy, world.conference
    export = deputy.export(conference, "easychair", changes_since="proposed").wait()
    assert any("This export is incomplete" in warning for warning in export.warnings)
    written = "".join(deputy.session.http.get(url).text for url in export.files.values())
    assert ("p2" in written, OWN in written) == (True, False)

    bids = {"bids.csv": f"paper,reviewer,bid\n{OWN},r1,eager\np2,r2,eager\n"}
    [warning] = imported(deputy, conference, bids, replace=True).warnings
    assert "skipped, as you are in conflict" in warning
    stored = {(bid["paper"], bid["reviewer"]) for bid in world.operator.records(conference, "bids")}
    assert stored == {(OWN, "r0"), ("p2", "r2")}
    with pytest.raises(BadInputError, match="Uploaded scores"):
        imported(deputy, conference, {"scores.csv": "paper,reviewer,score\np1,r0,1\n"})


def test_they_cannot_end_a_conflict_of_their_own(world):
    operator, deputy = world.operator, world.deputy
    conference = operator.create_conference("Another").id
    entry = {"id": "d", "email": "deputy@one.example", "institution": "North University"}
    operator.save(conference, "reviewers", [entry])
    operator.save(conference, "papers", [{"id": "1", "institutions": ["North Univ."]}])
    with pytest.raises(BadInputError, match="end a conflict of your own"):
        deputy.save(conference, "reviewers", [{"id": "d", "institution": ""}])
    with pytest.raises(BadInputError, match="end a conflict of your own"):
        imported(deputy, conference, {"reviewers.csv": "id,email\nd,other@else.example\n"})
    reviews = f"/v1/conferences/{conference}/reviews?paper=1"
    assert deputy.session.http.get(reviews).status_code == 403
    operator.save(conference, "reviewers", [{"id": "d", "institution": ""}])
    assert deputy.session.http.get(reviews).status_code == 200


def test_nor_from_another_conference(world):
    operator, deputy = world.operator, world.deputy
    one, other = (operator.create_conference(name).id for name in ("One", "Other"))
    for conference in (one, other):
        operator.save(conference, "reviewers", [{"id": "d", "email": ACCOUNTS["deputy"]}])
    operator.save(one, "papers", [{"id": "1", "author_names": ["Ria Vale"]}])
    joint = {"reviewer": "d", "title": "Ferns", "year": 9999, "authors": ["Ria Vale"]}
    operator.save(one, "archives", [joint])
    [stored] = deputy.records(other, "archives")
    with pytest.raises(BadInputError, match="end a conflict of your own"):
        deputy.delete(other, "archives", "d", stored["key"])
    with pytest.raises(BadInputError, match="end a conflict of your own"):
        deputy.delete(other, "archives", "d")
    with pytest.raises(BadInputError, match="end a conflict of your own"):
        deputy.save(other, "archives", [stored | {"year": 1990}])


def test_their_runs_leave_its_panel_alone_and_a_withdrawal_does_not_show_it(world):
    operator, deputy = world.operator, world.deputy
    conference = operator.create_conference("Another").id
    nobody_stays = {"assigned.csv": "paper,reviewer\n", "reviews.csv": "paper,reviewer,score\n"}
    imported(operator, conference, FOLDER | nobody_stays)
    first = operator.match(conference).wait()
    [seat] = operator.pairs(first, paper=OWN)
    deputy.refill(conference, dropouts=[seat.reviewer]).wait()
    deputy.match(conference).wait()
    [same] = operator.pairs(operator.assignment(conference), paper=OWN)
    assert same.reviewer == seat.reviewer

    operator.refill(conference).wait()
    with pytest.raises(ApiError) as refusal:
        deputy.restore(first)
    assert refusal.value.problem.status == 403
    assert "Make your changes as swaps" in str(refusal.value)
    operator.save(conference, "papers", [{"id": OWN, "status": "withdrawn"}])
    assert OWN not in deputy.assignment(conference).model_dump_json()
    assert OWN not in {pair.paper for pair in deputy.pairs(first)}


def test_the_console_asks_what_a_status_means_and_clears_an_organizer(people):
    operator, deputy, browsers = people
    conference, chair = operator.create_conference("Synthetic").id, browsers["chair"]
    with pytest.raises(BadInputError):
        imported(operator, conference, {"papers.csv": "id,authors,status\n1,x@one.example,Parked"})
    [failed] = operator.session.items(f"/v1/conferences/{conference}/jobs")
    page = chair.get(f"/jobs/{failed['id']}").text
    assert "What does the status “Parked” mean?" in page
    token = {"token": re.search(r'name="token" value="([^"]+)"', page)[1]}
    answer = token | {"word": "Parked", "status": "active"}
    assert chair.post(
        f"/conferences/{conference}/import/{failed['id']}/statuses", data=answer
    ).is_redirect
    imported(operator, conference, {"papers.csv": "id,authors,status\n1,x@one.example,Parked"})

    bids = f"/v1/conferences/{conference}/bids/1/r"
    assert deputy.session.http.get(bids).status_code == 403
    assert "has an address at one.example" in chair.get(f"/conferences/{conference}/conflicts").text
    cleared = token | {"paper": "1", "email": ACCOUNTS["deputy"], "name": "deputy"}
    assert chair.post(
        f"/conferences/{conference}/conflicts/clear-organizer", data=cleared
    ).is_redirect
    assert deputy.session.http.get(bids).status_code == 404


def test_the_samples_reviews_skip_a_hidden_paper(people):
    operator, deputy, _ = people
    conference = operator.create_conference("Synthetic").id
    papers = [{"id": name, "abstract": prose.DISCLAIMER} for name in (OWN, "p1")]
    operator.save(conference, "papers", [papers[0] | {"authors": [ACCOUNTS["deputy"]]}, papers[1]])
    operator.save(conference, "proposed", [{"paper": p["id"], "reviewer": "r"} for p in papers])
    deputy.receive_sample_reviews(conference)
    assert [review["paper"] for review in operator.records(conference, "reviews")] == ["p1"]


def test_other_organizers_are_told_when_a_dropout_frees_a_pin_on_a_hidden_paper(world):
    conference = world.operator.create_conference("Another").id
    files = {name: text for name, text in FOLDER.items() if "reviews" not in name}
    imported(world.operator, conference, files | {"assigned.csv": f"paper,reviewer\n{OWN},r0"})
    world.deputy.save(conference, "reviewers", [{"id": "r0", "dropped_out": True}])
    run = world.operator.match(conference).wait()
    [item] = told(run)["pins_of_dropouts"]
    assert "r0" in item
    assert item.endswith(f"on paper {OWN}")


def test_a_deputy_sees_no_question_of_a_hidden_paper_and_cannot_answer_it_open(people):
    operator, deputy, _ = people
    conference = operator.create_conference("Synthetic").id
    papers = f"id,authors,author_names\n{OWN},x@one.example,Ria Vale\np1,y@far.example,Tom Ash\n"
    committee = "id,name\nr0,Ria Vale\nr1,Tom Ash\n"
    imported(operator, conference, {"papers.csv": papers, "reviewers.csv": committee})
    assert [each.first for each in operator.questions(conference)] == ["r0", "r1"]
    assert [each.first for each in deputy.questions(conference)] == ["r1"]

    of_author = {"kind": "person", "first": "r0", "second": "x@one.example", "same": True}
    with pytest.raises(BadInputError, match="conflicts of a paper that you are in conflict with"):
        deputy.answer(conference, [of_author | {"same": False}])
    rows = "kind,first,second,same\nperson,r0,x@one.example,no\n"
    with pytest.raises(BadInputError, match="conflicts of a paper that you are in conflict with"):
        imported(deputy, conference, {"same.csv": rows})
    operator.answer(conference, [of_author])
    assert deputy.answers(conference) == []
    own = {"kind": "domain", "first": "one.example", "second": "one.example", "same": False}
    with pytest.raises(BadInputError, match="a conflict of your own"):
        deputy.answer(conference, [own])
