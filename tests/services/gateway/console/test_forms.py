"""The console's forms go through the same actions as REST, and so get the same answers."""

import re
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from bs4 import BeautifulSoup

from peerage.services.gateway.console.toolkit.recipes import RECIPES
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.storage import schema
from tests import test_docs
from tests.support.folders import scores_csv, zipped
from tests.support.processes import until

MATCH = {"weight text": "1", "reviewers_per_paper": "2"}
PLACES = "id,institution,region\nr0,North,Asia\nr1,North,Europe\nr2,South,Asia"


@pytest.fixture
def client(stack, organisation):
    with stack.client(stack.new_key(organisation)) as client:
        yield client


@pytest.fixture
def post(web, conference):
    """Sends one of the conference's forms, as its chair."""
    browser, token = web
    return lambda page, form, **more: browser.post(
        f"/conferences/{conference}/{page}", data=form | {"token": token}, **more
    )


@pytest.mark.parametrize(
    ("stored", "form", "words"),
    [
        ({"min_paper_score": 1}, {"objective": "fair"}, "“Aim” fair cannot be combined"),
        ({}, {"spread": "0.1", "objective": "concave"}, "“Spread of the draw” cannot be combined"),
        ({}, {"soft": "distinct.region = 0.1"}, "“Different regions”, which is not set"),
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


@pytest.mark.everywhere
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


@pytest.mark.everywhere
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


@pytest.fixture
def get(web, conference):
    return lambda page: BeautifulSoup(
        web[0].get(f"/conferences/{conference}/{page}").text, "html.parser"
    )


def as_sent(form):
    """Returns what a browser sends for a form that nobody has touched."""
    sent = {}
    for field in form.select("input[name]:not([type=checkbox]), input[checked], option[selected]"):
        name = field.get("name") or field.parent["name"]
        sent.setdefault(name, []).append(field["value"])
    return sent


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipes_form_asks_for_the_settings_that_the_manual_gives(
    client, conference, upload, get, post, recipe
):
    committee = "id,groups\n" + "".join(f"r{n},{'Senior' if n % 2 else ''}\n" for n in range(8))
    upload({"scores.csv": scores_csv([range(8)]), "reviewers.csv": committee})
    post("assignment", as_sent(get(f"assignment/new?start={recipe}").select_one("main form")))
    until(lambda: all(job.finished for job in client.jobs(conference)))
    documented = tomllib.loads(dict(test_docs.RECIPES)[RECIPES[recipe].name])["matching"]
    wanted, used = MatchingSettings(**documented), client.assignment(conference).settings
    used.weights = {source: weight for source, weight in used.weights.items() if weight}
    assert (used.seed is not None) == wanted.is_drawn
    used.seed = None  # A draw records the secret one that it took.
    assert used.model_dump(mode="json") == wanted.model_dump(mode="json")


@pytest.mark.everywhere
def test_a_form_that_is_sent_several_times_at_once_is_carried_out_once(client, web):
    browser, token = web

    def create(once):
        return browser.post(
            "/conferences", data={"token": token, "once": once, "name": "Twice"}
        ).url

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(create, ["first"] * 4))) == 1
    assert create("second") != create("first")
    assert [each.name for each in client.conferences()].count("Twice") == 2


@pytest.mark.everywhere
def test_a_reload_makes_no_second_key_and_no_receipt_has_the_secret(stack, web):
    browser, token = web
    form = {"token": token, "once": "1", "name": "Synthetic platform"}
    [secret] = re.findall(r"peerage_[\w-]{20,}", browser.post("/keys", data=form).text)
    again = browser.post("/keys", data=form).text
    assert (again.count("Synthetic platform"), secret in again) == (1, False)
    assert "created already" in again
    with stack.database.read() as tx:
        assert secret not in str(tx.execute(schema.form_receipts.select()).all())


@pytest.mark.everywhere
def test_a_form_that_was_refused_can_be_sent_again(client, conference, upload, post):
    form = {"once": "1", "chosen": "p0", "action": "withdrawn"}
    assert post("papers", form).status_code == 404
    upload({"papers.csv": "id\np0\n"})
    assert "Paper p0 is withdrawn" in post("papers", form).text


@pytest.mark.everywhere
def test_names_are_found_and_sorted_as_a_reader_would(upload, get):
    names = ["adam", "Émile", "Łukasz", "Özdemir", "Sam 2", "Sam 10", "Zoë"]
    rows = "".join(f"r{number},{name}\n" for number, name in enumerate(reversed(names)))
    upload({"reviewers.csv": f"id,name\n{rows}"})

    def listed(query):
        return [link.text for link in get(f"reviewers?{query}").select("tbody a")]

    assert (listed(""), listed("sort=-name")) == (names, names[::-1])
    for typed in ("özdemir", "OZDEMIR", "O\u0308zd"):
        assert listed(f"q={typed}") == ["Özdemir"]
    assert (listed("q=lukasz"), listed("q=%25")) == (["Łukasz"], [])
    assert listed("size=3&page=9") == ["Zoë"]


@pytest.mark.parametrize(
    ("typed", "outcome"),
    [
        ("r1", "r1"),
        ("Ria Vale (r0)", "r0"),
        ("ada  quill", "r2"),
        ("ADA@one.example", "r2"),
        ("Ria Vale", "Ria Vale (r0), Ria Vale (r1)"),
        ("Quill", "Choose one from the list: Ada Quill (r2)"),
        ("Ada Quil (r9)", "There is no committee member"),
    ],
)
def test_a_person_is_never_guessed_from_part_of_a_name(
    client, conference, upload, post, typed, outcome
):
    committee = "id,name,email\nr0,Ria Vale,\nr1,Ria Vale,\nr2,Ada Quill,ada@one.example\n"
    upload({"papers.csv": "id\np0\n", "reviewers.csv": committee})
    page = post("pairs/bids", {"paper": "p0", "reviewer": typed, "bid": "eager"})
    stored = [bid["reviewer"] for bid in client.records(conference, "bids")]
    assert stored == [outcome] if page.is_success else (stored, outcome in page.text) == ([], True)


def test_a_new_record_is_never_taken_for_one_that_is_spelled_alike(
    client, conference, upload, post
):
    upload({"reviewers.csv": "id,name\nria@one.example,Ria Vale\n"})
    post("reviewers/-/new", {"id": "RIA@one.example", "name": "Somebody Else"})
    assert "Ria Vale" in [each["name"] for each in client.records(conference, "reviewers")]


def test_the_overview_counts_the_owed_reviews_as_progress_does(client, conference, upload, get):
    upload({"scores.csv": scores_csv([[1, 2, 3, 4]] * 4)})
    first, second, *_, last = client.pairs(client.match(conference, reviewers_per_paper=2).wait())
    client.save(conference, "reviews", [{"paper": "p0", "reviewer": first.reviewer, "score": 1}])
    client.save(conference, "declines", [{"paper": "p0", "reviewer": second.reviewer}])
    client.save(conference, "papers", [{"id": last.paper, "status": "early_rejected"}])
    assert len(client.progress(conference).owed) == 4
    assert "4 reviews owed" in get("").text


def test_an_address_without_a_page_gets_one_in_a_browser_and_a_problem_in_the_api(web):
    browser, html = web[0], {"Accept": "text/html"}
    replies = [browser.get(path, headers=html) for path in ("/nope", "/logout", "/v1/nope")]
    assert [reply.status_code for reply in replies] == [404] * 3
    assert ["no page at this address" in reply.text for reply in replies] == [True, True, False]
    assert replies[2].json()["status"] == 404


def test_a_refused_form_speaks_of_its_own_fields(chair, small):
    conference = small(
        reviews="paper,reviewer,score\np0,r0,5\np1,r2,3", conflicts="paper,reviewer\np0,r5"
    )
    chair.go(f"{conference.url}/decisions")
    chair.open("Tiers")
    chair.page.locator("input[name=tier]").first.fill("oral")
    chair.press("Rank the papers")
    chair.sees("Share of oral: is empty")
    chair.page.locator("input[name=tier]").first.fill("")
    chair.page.locator("input[name=share]").first.fill("0.1")
    chair.press("Rank the papers")
    chair.sees("A tier has a share and no name")
    chair.go(f"{conference.url}/papers/p0")
    pin = chair.page.locator("form[action$='pairs/assigned']").first
    pin.locator("[name=reviewer]").evaluate("field => field.value = 'r5'")
    pin.evaluate("form => form.requestSubmit()")
    refusal = chair.page.get_by_role("alert").inner_text()
    assert "conflict" in refusal
    assert not any(word in refusal for word in ("assigned", "Row", "row 1"))


def test_two_exports_in_one_minute_are_told_apart(chair, small):
    conference = small()
    for _ in range(2):
        conference.api.export(conference.id, "cmt").wait()
    chair.go(f"{conference.url}/exports")
    labels = chair.page.locator("option", has_text="since the export").all_inner_texts()
    assert [label[-7:] for label in labels] == ["(no. 2)", "(no. 1)"]


def test_a_member_who_is_added_twice_is_listed_and_a_deleted_one_is_not_counted(chair, api):
    conference = api.create_conference("Synthetic").id
    url, ada = f"/conferences/{conference}", {"name": "Ada Quill", "email": "ada@twice.example"}
    api.save(conference, "papers", [{"id": "1", "title": "Moss on stones"}])
    api.save(conference, "reviewers", [{"id": "a"} | ada, {"id": "b"} | ada, {"id": "c"}])
    api.save(conference, "archives", [{"reviewer": "c", "title": "Moss on walls"}])
    chair.go(f"{url}/conflicts")
    chair.sees("Ada Quill (a), Ada Quill (b)")
    api.score(conference, model="lm").wait()
    api.delete(conference, "reviewers", "b")
    chair.go(f"{url}/expertise")
    assert chair.row("Reviewers without archive").locator(".number").inner_text() == "1"


def test_the_papers_that_need_attention_are_as_many_as_the_chair_asks_for(chair, small):
    conference = small()
    conference.api.configure(conference.id, {"dates": {"reviews_due": "2020-03-01"}})
    chair.go(f"{conference.url}/progress?attention=1")
    assert chair.text.count("which is too few") == 1
    chair.fill(How_many_to_list=2)
    chair.press("List them")
    assert chair.text.count("which is too few") == 2


def test_a_rule_and_a_reviewer_have_their_names(chair, small):
    conference = small(reviews="paper,reviewer,score\np0,r0,5\np0,r1,4\np1,r2,3")
    api, north = conference.api, [{"id": name, "region": "North"} for name in ("r2", "r3")]
    api.match(conference.id, distinct=["region"]).wait()
    api.save(conference.id, "reviewers", [*north, {"id": "r0", "name": "Ada Quill"}])
    api.save(conference.id, "conflicts", [{"paper": "p0", "reviewer": "r0"}])
    api.refill(conference.id).wait()
    chair.go(f"{conference.url}/assignment")
    chair.sees("paper p1 breaks “Different regions”")
    api.decide(conference.id).wait()
    chair.go(f"{conference.url}/decisions")
    chair.sees("the review by Ada Quill (r0) does not count")
