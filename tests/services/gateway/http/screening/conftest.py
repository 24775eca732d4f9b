"""A conference in which an organizer, the deputy, is in conflict with one paper."""

import secrets
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

from peerage.client import BadInputError
from peerage.services.gateway.console.toolkit.rendering import COOKIE
from peerage.shared.identity import accounts, keys
from tests.support.folders import imported

OWN = "own-paper"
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
    runs.append(operator.draft_letters(conference, "assignment").wait())
    runs.append(operator.trial(conference, reviewers_per_paper=2).wait())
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
