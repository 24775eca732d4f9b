"""An organizer who is in conflict with a paper sees nothing of its review, and cannot change it."""

import io
import json
import re
import secrets
import zipfile
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from fastapi.routing import APIRoute

from peerage.client import ApiError, BadInputError, DecisionsRun
from peerage.services.gateway import app
from peerage.services.gateway.console.toolkit.rendering import COOKIE
from peerage.shared.api.results import COLLECTIONS
from peerage.shared.identity import accounts, keys
from peerage.shared.records import kinds
from peerage.shared.synthetic import prose
from tests.support.commands import peerage
from tests.support.folders import imported, write
from tests.support.notices import told
from tests.support.stacks import key_of

pytestmark = pytest.mark.everywhere

OWN = "own-paper"
PAPERS = [OWN, "p1", "p2", "p3"]
# Nobody else gives this score or writes this.
SECRETS = re.compile(rf"{OWN}|(?<!\d)9\.75|hidden remark")
FOLDER = {
    "papers.csv": f"id,title,authors\n{OWN},Moss graphs,deputy+cmt@one.example\n"
    "p1,Moss kernels,\np2,Fern graphs,\np3,Fern kernels,\n",
    "reviewers.csv": "id,email,role\nr0,r0@two.example,\nr1,r1@three.example,\nr2,,\nr3,,\n"
    "ac,ac@four.example,area_chair\n",
    **{f"archives/r{n}.jsonl": '{"title": "Moss and fern graphs and kernels"}' for n in range(4)},
    "bids.csv": f"paper,reviewer,bid\n{OWN},r0,eager\np1,r1,eager\n",
    "conflicts.csv": f"paper,reviewer\n{OWN},r3\n{OWN},ac\n",
    "assigned.csv": f"paper,reviewer\n{OWN},r0\np1,r1\n",
    "proposed.csv": f"paper,reviewer\n{OWN},r3\n",
    "reviews.csv": f"paper,reviewer,score,text\n{OWN},r0,9.75,hidden remark\n"
    "p1,r1,7,\np2,r0,5,\np3,r1,2,\n",
    "conference.toml": '[scoring]\nmodel = "lm"\n[decisions]\nacceptance_count = 2\n'
    "[matching]\nreviewers_per_paper = 1\nmax_load = 2\nallow_shortfall = true\n",
}
ACCOUNTS = {
    "chair": "chair@five.example",
    "deputy": "deputy@one.example",
    "reviewer": "r1@three.example",
    "area chair": "ac@four.example",
}

HIDDEN_EDIT = {"kind": "reviews", "key": {"paper": OWN, "reviewer": "r0"}, "values": None}
# The routes that may name the paper: they list submissions, which its author knows of anyway.
LISTS_PAPERS = {"list_papers", "get_from_papers", "download_papers", "show_papers"}
MAY_NAME_IT = {"deputy": LISTS_PAPERS, "reviewer": {"show_ratings"}}  # They were asked to rate it.

FOR_ANYONE = {"home", "show_invitation", "accept_invitation", "log_in", "log_out"}
FOR_MEMBERS = set(
    """
    show_home show_archive download_archive upload_publications follow_link change_archive
    show_ratings save_expertise show_job get_progress show_paper show_why swap show_progress
    download_owed download_pdf suggest_candidates decline undo_decline save_meta_review
    declare_conflict
    """.split()
)
# The routes that write: those that refuse or skip a hidden paper, and those that need not.
CHECK_THE_SCREEN = {
    f"{verb}_{kind.name}"
    for verb in ("save", "delete_from")
    for kind in (kinds.PAPERS, kinds.REVIEWERS, kinds.ARCHIVES, kinds.APART, *kinds.PAIR_KINDS)
} | set(
    """
    import_folder try_import confirm_import deposit upload_paper_pdf upload_publications export
    start_next_phase check_progress_of_pairs
    swap check_swaps refill decline apply_fix audit override override_decision withdraw_override
    request_scores delete_signal confirm_conflict clear_conflict reopen_conflict merge_people
    split_person settle_identity change_archive change_conference delete_conference cancel_job
    retry_job invite apply_swaps delete_reviewer try_import_again change_papers add_paper
    edit_paper replace_pdf delete_paper change_reviewers add_reviewer edit_reviewer change_pair
    undo undo_decline save_review save_meta_review change_members_archive upload_to_archive
    add_publication clear_organizer explain_statuses invite_committee edit_records erase_archive
    check_import_again receive_sample_reviews
    """.split()
)
CONCERN_NO_ONE_PAPER = set(
    """
    score evaluate elicit match decide restore_assignment harvest follow_link exclude_publication
    create_conference load_sample hand_over resume_webhook remove_account
    set_rating_scale create_key revoke_key acknowledge acknowledge_notice withdraw_acknowledgement
    create_webhook delete_webhook get_receipt refuse_change log_in log_out accept_invitation
    name_run decide_again withdraw_invitation follow_members_link declare_conflict rename_job
    """.split()
)


@pytest.fixture(scope="module")
def people(request, deployment):
    """The operator's client, that of a deputy's key, and a browser for each kind of account."""
    stack, name = request.getfixturevalue(deployment), secrets.token_hex(8)
    sessions = {}
    with stack.database.write() as tx:
        organisation = keys.organisation_named(tx, name)
        for role, email in ACCOUNTS.items():
            link = accounts.invite(tx, organisation, email, organizer=role in ("chair", "deputy"))
            account = accounts.accept(tx, link, role, "hash", email="", organisation="")
            sessions[role] = {COOKIE: accounts.start_session(tx, account)}
            if role == "deputy":
                deputys_key = keys.create(tx, name, owner=account, manages_accounts=True)
    with ExitStack() as opened:
        operator, deputy = map(stack.client, (stack.new_key(name), deputys_key))
        browsers = {
            role: opened.enter_context(
                httpx.Client(base_url=stack.url, cookies=cookies, trust_env=False)
            )
            for role, cookies in sessions.items()
        }
        yield opened.enter_context(operator), opened.enter_context(deputy), browsers


@pytest.fixture(scope="module")
def world(people):
    """A conference with a run of each kind and a failed job, where the deputy wrote a paper."""
    operator, deputy, browsers = people
    conference = operator.create_conference("Synthetic").id
    runs = [imported(operator, conference, FOLDER)]
    for start in (operator.score, operator.elicit, operator.match, operator.audit, operator.decide):
        runs.append(start(conference).wait())
    override = operator.override(conference, OWN, "accept", note="hidden remark", author="chair")
    runs += [override.wait(), operator.export(conference, "easychair").wait()]
    operator.rename(runs[0].id, f"Import of {OWN}")
    refused = operator.swap(conference, {"paper": OWN, "remove": "r0", "add": "r3"})
    with pytest.raises(BadInputError):
        refused.wait()
    return SimpleNamespace(
        operator=operator,
        deputy=deputy,
        browsers=browsers,
        conference=conference,
        runs=runs,
        refused=refused,
    )


def all_routes():
    return [
        route for router in app.ROUTERS for route in router.routes if isinstance(route, APIRoute)
    ]


def urls(world, route):
    """Yields the route's URL for the hidden paper and an open one, with every run and file."""
    values = {
        "conference": [world.conference],
        "job": [world.runs[0].id, world.refused.job.id],
        "paper": [OWN, "p1"],
        "id": [OWN],
        "reviewer": ["r0"],
        "what": ["people", "papers"],
    }
    collections = {f"/{collection.path}/" for collection in COLLECTIONS.values()}
    for run in world.runs if "{run}" in route.path else world.runs[3:4]:
        own = re.search(r"/[a-z]+/(?={run})", route.path)
        if own and own[0] in collections and run.files and own[0] not in str(run.files):
            continue
        found = [route.path.replace("{run}", run.id)]
        for name, options in (values | {"name": list(run.files)}).items():
            found = [url.replace(f"{{{name}}}", option) for url in found for option in options]
        for url in dict.fromkeys(found):
            yield re.sub(r"{[^}]+}", "x", url) + f"?since={world.runs[3].id}"
            if route.name == "show_import":
                yield f"{url}?run={world.runs[0].id}"


def text_of(reply):
    if reply.content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(reply.content))
        parts = b"".join(archive.read(name) for name in archive.namelist())
        return parts.replace(b"\0", b"").decode(errors="replace")
    return reply.text


def test_no_route_tells_a_deputy_or_a_member_of_the_hidden_paper(world):
    told, answered = set(), set()
    for route in (route for route in all_routes() if "GET" in route.methods):
        is_api = route.path.startswith(("/v1", "/sword"))
        if is_api:
            free, screened = world.operator.session.http, {"deputy": world.deputy.session.http}
        else:
            screened = dict(world.browsers)
            free = screened.pop("chair")
        for url in urls(world, route):
            if OWN not in url and SECRETS.search(text_of(free.get(url))):
                told.add(route.name)
            for role, http in screened.items():
                reply = http.get(url)
                assert reply.status_code < 500, url
                if reply.is_success and route.name not in MAY_NAME_IT.get(role, ()):
                    assert OWN not in url, url
                    assert not SECRETS.search(text_of(reply)), url
                    answered.add(route.name)
    assert len(told) > 30  # So the search finds what there is to find.
    assert told - answered <= LISTS_PAPERS | {
        "get_audit_run",
        "list_audit_runs",
        "download_audit_file",
        "download_export_file",
        "get_deposited_file",
    }


def test_every_route_has_a_rule_for_every_role(world):
    """A page is for organizers unless it is listed, and a route that writes must be listed."""
    writing = {route.name for route in all_routes() if route.methods != {"GET"}}
    assert writing == CHECK_THE_SCREEN | CONCERN_NO_ONE_PAPER

    with httpx.Client(base_url=world.browsers["chair"].base_url, trust_env=False) as stranger:
        for route in all_routes():
            url = re.sub(r"{[^}]+}", "1", route.path.replace("{conference}", world.conference))
            is_page = not route.path.startswith(("/v1", "/sword"))
            for method in route.methods if not (is_page and route.name in FOR_ANYONE) else ():
                assert stranger.request(method, url).status_code == 401, url
                for role in ("reviewer", "area chair"):
                    browser = world.browsers[role]
                    token = re.search(r'name="token" value="(\w+)"', browser.get("/me").text)[1]
                    if not (is_page and route.name in FOR_MEMBERS):
                        status = browser.request(method, url, data={"token": token}).status_code
                        assert status == (403 if is_page else 401), (role, url)


def test_no_figure_gives_it_away_by_subtraction(world):
    deputy, conference = world.deputy, world.conference
    run = deputy.assignment(conference)
    pairs = [pair for pair in deputy.pairs(run) if pair.role == "reviewer"]
    assert (run.pairs, run.total) == (3, pytest.approx(sum(pair.score for pair in pairs)))
    assert sum(load * count for load, count in run.loads.items()) == 3
    for candidate in deputy.candidates(run, "p1", replacing="r1"):
        assert candidate.load == sum(pair.reviewer == candidate.reviewer for pair in pairs)

    base = f"/v1/conferences/{conference}"
    decided = deputy.session.call("GET", f"{base}/decisions/current")
    rows = list(deputy.session.items(f"{base}/decisions/current/papers", limit=1))
    assert [(row["paper"], row["rank"]) for row in rows] == [("p1", 1), ("p2", 2), ("p3", 3)]
    assert [row["quality"] for row in rows] == [round(row["quality"], 1) for row in rows]
    assert (decided["accepted"], decided["reviews"]) == (1, 3)
    assert deputy.inventory(conference).counts["reviews"] == 3
    assert deputy.session.http.get(f"{base}/decisions/current/biases").status_code == 403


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
        imported(deputy, conference, {"reviewers.csv": "id,email\nd,other@one.example\n"})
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


def test_the_index_of_the_others_does_not_show_that_it_leads(world):
    rows = world.deputy.decisions(world.deputy.current(world.conference, DecisionsRun))
    assert [row.score_index for row in rows] == pytest.approx([100, 60, 0])


def test_a_conflicted_review_of_it_shows_in_nothing_that_they_see(world):
    operator, deputy = world.operator, world.deputy
    conference = operator.create_conference("Another").id
    imported(operator, conference, FOLDER)
    earlier = operator.decide(conference).wait()

    def seen():
        stale = deputy.reread(earlier).stale
        decided = deputy.reread(operator.decide(conference).wait())
        others = deputy.reread(operator.export(conference, "easychair").wait())
        own = deputy.export(conference, "easychair").wait()
        rows = [(row.paper, row.reasons, row.agenda) for row in deputy.decisions(decided)]
        return stale, decided.warnings, decided.discuss, rows, others.warnings, own.warnings

    before = seen()
    operator.save(conference, "conflicts", [{"paper": OWN, "reviewer": "r0"}])
    assert operator.reread(earlier).stale
    assert seen() == before


def test_their_sync_answers_the_same_whoever_reviews_it(world):
    def answers(hidden_pair):
        conference = world.operator.create_conference("Another").id
        pairs = {
            "reviews.csv": f"paper,reviewer,score\np1,r1,7\n{hidden_pair and hidden_pair + ',3'}",
            "assigned.csv": f"paper,reviewer\n{hidden_pair and OWN + ',r1'}",
        }
        imported(world.operator, conference, FOLDER | pairs)
        for name in ("r0", "r1"):
            committee = {"reviewers.csv": re.sub(f"(?m)^{name},.*\n", "", FOLDER["reviewers.csv"])}
            run = imported(world.deputy, conference, committee, sync=True, dry_run=True)
            yield run.warnings, run.changes, run.differences

    idle, writer = answers("")
    assert "dropped out. The reviews stay: r0" in str(idle)
    assert "dropped out. The reviews stay: r1" in str(writer)
    assert list(answers(f"{OWN},r0")) == [idle, writer]


def test_the_commands_do_without_the_figures_that_are_withheld(world, tmp_path):
    conference = world.operator.create_conference("Another").id
    imported(world.operator, conference, FOLDER)
    options = [write(tmp_path / "folder", FOLDER), "--out", tmp_path / "out"]
    options += ["--server", str(world.deputy.session.http.base_url), "--conference", conference]
    for command in (["run", "--export", "easychair"], ["elicit"]):
        done = peerage(*command, *options, api_key=key_of(world.deputy))
        assert done.returncode == 0, done.stderr
        assert "None" not in done.stdout + (tmp_path / "out/report.html").read_text()
    done = peerage("match", *options, "--since", tmp_path / "out", api_key=key_of(world.deputy))
    assert "Refill the current assignment in the console" in " ".join(done.stderr.split())


def test_no_swap_tells_who_reviews_the_deputys_paper_by_a_ring(world):
    world.operator.refill(world.conference, settings={"forbid_rings": 2}).wait()
    deputy = {"id": "deputy", "email": ACCOUNTS["deputy"], "max_load": 1}
    world.operator.save(world.conference, "reviewers", [deputy])
    for path in ("swaps", "swap-checks"):
        url = f"/v1/conferences/{world.conference}/{path}"
        swaps = {"swaps": [{"paper": "p1", "add": "deputy"}]}
        reply = world.deputy.session.http.post(url, json=swaps)
        assert (reply.status_code, "would close a ring" in reply.text) == (403, True)


def test_a_few_meta_reviews_sink_no_paper_in_a_deputys_view_either(people):
    operator, deputy, _ = people
    conference = operator.create_conference("Synthetic").id
    metas = "paper,reviewer,recommendation\np1,ac,accept\np2,ac,strong accept"
    imported(operator, conference, FOLDER | {"meta_reviews.csv": metas})
    run = operator.decide(conference).wait()
    indexes = {row.paper: row.score_index for row in deputy.decisions(run)}
    assert indexes == pytest.approx({"p1": 1000 / 11, "p2": 75, "p3": 0})


def test_each_sees_their_own_part_of_who_is_late(people):
    operator, deputy, browsers = people
    conference = operator.create_conference("Synthetic").id
    pairs = f"paper,reviewer\n{OWN},r1\np1,r2\np2,r3\np1,ac"
    imported(
        operator, conference, FOLDER | {"assigned.csv": pairs, "conflicts.csv": "paper,reviewer"}
    )
    operator.match(conference, area_chair_max_load=1).wait()
    assert {OWN, "p1", "p2"} <= {each.paper for each in operator.progress(conference).owed}
    assert OWN not in {each.paper for each in deputy.progress(conference).owed}
    url = f"/conferences/{conference}/progress"
    owed = browsers["area chair"].get(f"{url}/owed.csv").text.splitlines()
    assert [line.split(",")[:3] for line in owed[1:]] == [["r2", "", "p1"]]
    page = browsers["area chair"].get(url).text
    assert ("Moss kernels" in page, "Fern graphs" in page) == (True, False)
    assert browsers["reviewer"].get(url).status_code == 404


def test_runs_and_jobs_do_not_show_what_was_done_to_a_hidden_paper(people):
    operator, deputy, browsers = people
    conference = operator.create_conference("Synthetic").id
    imported(operator, conference, {n: t for n, t in FOLDER.items() if n != "assigned.csv"})
    operator.match(conference).wait()
    operator.decide(conference).wait()

    def seen():
        pages = ("jobs", "assignment/runs")
        rows = [browsers["deputy"].get(f"/conferences/{conference}/{p}").text for p in pages]
        lists = ("jobs", "assignments", "decisions")
        items = [list(deputy.session.items(f"/v1/conferences/{conference}/{n}")) for n in lists]
        return [text.count("<tr>") for text in rows], [[i["id"] for i in own] for own in items]

    before = seen()
    added = {"paper": OWN, "add": "r2"}
    swapped = operator.swap(conference, added, raise_need=True).wait()
    overridden = operator.override(conference, OWN, "reject", note="No", author="chair").wait()
    assert seen() == before
    for run in (swapped, overridden):
        assert deputy.session.http.get(f"/v1/jobs/{run.id}").status_code == 404
    assert "Run 1:" in browsers["deputy"].get(f"/conferences/{conference}/assignment").text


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


def test_another_persons_job_has_no_name_or_error_and_a_draw_no_seed(world):
    operator, deputy = world.operator, world.deputy
    conference = operator.create_conference("Another").id
    imported(operator, conference, FOLDER)
    operator.decide(conference, acceptance_count=2).wait()
    draws = [operator.match(conference, max_probability=0.9).wait() for _ in range(2)]
    assert "seed" in operator.compare(*draws).settings
    assert deputy.compare(*draws).settings == {}

    def as_the_deputy_sees(client):
        pending = client.swap(conference, {"paper": "p1", "add": "nobody"})
        with pytest.raises(BadInputError):
            pending.wait()
        client.rename(pending.job.id, "A try")
        job = deputy.session.call("GET", f"/v1/jobs/{pending.job.id}")
        return job["name"], [fault["field"] for fault in job["error"]["errors"]]

    assert as_the_deputy_sees(deputy) == ("A try", ["add"])
    assert as_the_deputy_sees(operator) == ("", [])
    assert (
        deputy.session.http.patch(f"/v1/jobs/{draws[0].id}", json={"name": "x"}).status_code == 403
    )
    for paper, client in ((OWN, operator), ("p1", deputy)):
        client.override(conference, paper, "accept", note="Agreed", author="PC").wait()
    with pytest.raises(BadInputError) as refusal:
        deputy.decide(conference, acceptance_count=1).wait()
    assert "verride" not in f"{refusal.value} {refusal.value.faults}"


def test_other_organizers_are_told_when_a_dropout_frees_a_pin_on_a_hidden_paper(world):
    conference = world.operator.create_conference("Another").id
    files = {name: text for name, text in FOLDER.items() if "reviews" not in name}
    imported(world.operator, conference, files | {"assigned.csv": f"paper,reviewer\n{OWN},r0"})
    world.deputy.save(conference, "reviewers", [{"id": "r0", "dropped_out": True}])
    run = world.operator.match(conference).wait()
    [item] = told(run)["pins_of_dropouts"]
    assert "r0" in item
    assert item.endswith(f"on paper {OWN}")
