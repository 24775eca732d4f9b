"""Every route has a rule for every role, and none reveals the hidden paper."""

import io
import re
import zipfile

import httpx
import pytest
from fastapi.dependencies.utils import get_flat_params

from peerage.services.gateway import console
from peerage.services.gateway.rest import app as rest
from peerage.services.gateway.sword import routes as sword
from peerage.shared.api.results import COLLECTIONS
from peerage.shared.records import kinds
from tests.services.gateway.http.screening.conftest import OWN

pytestmark = pytest.mark.everywhere

# Nobody else gives this score or writes this.
SECRETS = re.compile(rf"{OWN}|(?<!\d)9\.75|hidden remark")
# The routes that may name the paper: they list submissions, which its author knows of anyway.
LISTS_PAPERS = {"list_papers", "get_from_papers", "download_papers", "show_papers"}
MAY_NAME_IT = {"deputy": LISTS_PAPERS, "reviewer": {"show_ratings"}}  # They were asked to rate it.

FOR_ANYONE = {"home", "show_invitation", "accept_invitation", "log_in", "log_out", "ask_for_reset"}
FOR_ANYONE |= {"show_prospects_invitation", "answer_invitation"}
FOR_MEMBERS = set(
    """
    show_home show_archive download_archive upload_publications follow_link change_archive
    show_ratings save_expertise show_job get_progress show_paper show_why swap show_progress
    download_owed download_pdf suggest_candidates decline undo_decline save_meta_review
    declare_conflict show_account change_name change_password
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
    allow_open_seats
    retry_job invite apply_swaps delete_reviewer try_import_again change_papers add_paper
    edit_paper replace_pdf delete_paper change_reviewers add_reviewer edit_reviewer change_pair
    undo undo_decline save_review save_meta_review change_members_archive upload_to_archive
    add_publication clear_organizer explain_statuses invite_committee edit_records erase_archive
    check_import_again receive_sample_reviews answer_questions answer_question remove_registry
    explain_table forget_table check settle_findings extend
    recruit invite_prospects record_answers
    adopt_trial make_best_swap
    draft_letters send_letters stop_letters send_test_copy change_template
    """.split()
)
CONCERN_NO_ONE_PAPER = set(
    """
    score evaluate elicit match decide restore_assignment harvest follow_link exclude_publication
    create_conference load_sample hand_over resume_webhook remove_account
    set_rating_scale create_key revoke_key acknowledge acknowledge_notice withdraw_acknowledgement
    create_webhook delete_webhook get_receipt refuse_change log_in log_out accept_invitation
    save_prospects delete_prospect change_recruiting_settings answer_invitation
    start_trial
    name_run decide_again withdraw_invitation follow_members_link declare_conflict rename_job
    set_agenda_length set_dates change_letter_settings ask_for_reset change_name change_password
    """.split()
)


def all_routes():
    routers = [*(module.router for module in rest.MODULES), sword.router, *console.ROUTERS]
    return [route.built for router in routers for route in router.routes]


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
    takes_since = "since" in {field.alias for field in get_flat_params(route.dependant)}
    collections = {f"/{collection.path}/" for collection in COLLECTIONS.values()}
    for run in world.runs if "{run}" in route.path else world.runs[3:4]:
        own = re.search(r"/[a-z]+/(?={run})", route.path)
        if own and own[0] in collections and run.files and own[0] not in str(run.files):
            continue
        found = [route.path.replace("{run}", run.id)]
        for name, options in (values | {"name": list(run.files)}).items():
            found = [url.replace(f"{{{name}}}", option) for url in found for option in options]
        for url in dict.fromkeys(found):
            yield re.sub(r"{[^}]+}", "x", url) + (f"?since={world.runs[3].id}" * takes_since)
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
        *("list_letters", "download_letters", "download_mail_merge"),
    }


def test_every_route_has_a_rule_for_every_role(world):
    """A page is for organizers unless it is listed, and a route that writes must be listed."""
    writing = {route.name for route in all_routes() if route.methods != {"GET"}}
    assert writing == CHECK_THE_SCREEN | CONCERN_NO_ONE_PAPER

    members = {role: world.browsers[role] for role in ("reviewer", "area chair")}
    tokens = {
        role: re.search(r'name="token" value="(\w+)"', browser.get("/me").text)[1]
        for role, browser in members.items()
    }
    with httpx.Client(base_url=world.browsers["chair"].base_url, trust_env=False) as stranger:
        for route in all_routes():
            url = re.sub(r"{[^}]+}", "1", route.path.replace("{conference}", world.conference))
            is_page = not route.path.startswith(("/v1", "/sword"))
            for method in route.methods if not (is_page and route.name in FOR_ANYONE) else ():
                assert stranger.request(method, url).status_code == 401, url
                if is_page and route.name in FOR_MEMBERS:
                    continue
                for role, browser in members.items():
                    status = browser.request(method, url, data={"token": tokens[role]}).status_code
                    assert status == (403 if is_page else 401), (role, url)
