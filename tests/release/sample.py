"""Fills a deployment with one of everything, from synthetic data, as its users would."""

import re
from contextlib import contextmanager

import httpx

from peerage.client.paths import path
from peerage.shared import synthetic
from peerage.shared.synthetic.typesetting import typeset
from tests.support import stacks
from tests.support.folders import write, zipped
from tests.support.processes import until

CHAIR, MEMBER = "chair@synthetic.example", "r1@synthetic.example"
# A link that is refused without any request, so that a visit gives the same everywhere.
_NO_WEB_ADDRESS = "ftp://synthetic.example/r2"
_BIBTEX = b"@article{a, title = {Synthetic mosses}, author = {Syn One}, year = {2001}}"
_BEYOND_THE_GENERATED = {
    "expertise.csv": "paper,reviewer,expertise\n1,r2,4\n2,r2,1\n",
    "conflicts.csv": "paper,reviewer,reason\n3,r4,advisor\n",
    "proposed.csv": "paper,reviewer\n1,r5\n",
    "cleared.csv": "paper,reviewer\n5,r6\n",
    "apart.csv": "first,second\nr6,r7\n",
    "signals/suggestions.csv": "paper,reviewer,score\n1,r2,1\n2,r3,0.5\n",
    "archives/r3/own.pdf": typeset("Synthetic ferns in shade", "We study ferns.", []),
}


def password(organisation):
    return f"a synthetic password of {organisation}"


def join(stack, organisation, link):
    with httpx.Client(base_url=stack.url, trust_env=False) as browser:
        form = {"name": "Synthetic Person", "password": password(organisation)}
        assert browser.post(link, data=form).status_code == 303


def settle(stack, organisation, key, scratch, hook_url):
    """A conference whose jobs have all ended. Returns what a test needs to come back to it."""
    with stack.client(key) as client:
        hook = client.session.call("POST", "/v1/webhooks", json={"url": hook_url})
        conference = client.create_conference("Synthetic", {"scoring": {"model": "lm"}}).id
        folder = synthetic.generate(8, publications=2).write(scratch / organisation, pdfs=True)
        client.import_folder(conference, write(folder, _BEYOND_THE_GENERATED)).wait()
        _run_every_stage(client, conference)
        replays = _post_with_keys(client, conference)
        until(lambda: all(job.finished for job in client.jobs(conference)))
        deliveries = f"/v1/webhooks/{hook['id']}/deliveries"
        until(lambda: {d["state"] for d in client.session.items(deliveries)} == {"delivered"})
    return {
        "key": key,
        "limited_key": stack.new_key(organisation, conference=conference, read_only=True),
        "conference": conference,
        "webhook": hook,
        "replays": replays,
        "open_invitation": _open_accounts(stack, organisation),
    }


def _run_every_stage(client, conference):
    client.harvest(conference, [("r2", _NO_WEB_ADDRESS)]).wait()
    publication = next(client.records(conference, "archives", reviewer="r2"))
    client.exclude(conference, "r2", publication["key"])
    client.evaluate(conference, models=["lm", "tfidf"]).wait()
    client.elicit(conference, papers_per_reviewer=2).wait()
    first = client.match(conference, max_load=5).wait()
    fixed = next(client.pairs(first, paper="8"))
    client.save(conference, "assigned", [{"paper": "8", "reviewer": fixed.reviewer}])
    swapped = client.swap(conference, _a_swap(client, first, "1")).wait()
    declined = {"paper": "2", "reviewer": next(client.pairs(swapped, paper="2")).reviewer}
    client.refill(conference, declines=[declined | {"reason": "away"}]).wait()
    client.save(conference, "reviewers", [{"id": "leaver", "email": "leaver@synthetic.example"}])
    client.refill(conference, dropouts=["leaver"]).wait()
    assert client.match(conference, max_load=1).wait().status == "infeasible"
    client.audit(conference).wait()
    client.decide(conference, draws=100).wait()
    client.override(conference, "4", "accept", note="Agreed", author="PC").wait()
    client.export(conference, "hotcrp", changes_since=first.id).wait()


def _a_swap(client, run, paper):
    leaving = next(client.pairs(run, paper=paper)).reviewer
    joining = client.candidates(run, paper, replacing=leaving)[0].reviewer
    return {"paper": paper, "remove": leaving, "add": joining}


def _post_with_keys(client, conference):
    requests = {
        "bids": {"json": [{"paper": "1", "reviewer": "r6", "bid": "low"}]},
        "decisions": {"json": {"draws": 100}},
        "exports": {"json": {"platform": "cmt"}},
        "imports?dry_run=true": {"files": {"bids.csv": "paper,reviewer,bid\n2,r6,low\n"}},
    }
    replays = [{"path": f"{path(conference)}/{to}"} | body for to, body in requests.items()]
    return [replay | {"reply": post_with_key(client, replay).json()} for replay in replays]


def post_with_key(client, replay):
    body = {"json": replay["json"]} if "json" in replay else {"content": zipped(replay["files"])}
    headers = {"Idempotency-Key": replay["path"]}
    return client.session.http.post(replay["path"], headers=headers, **body).raise_for_status()


def _open_accounts(stack, organisation):
    """Makes the chair's and a member's. Returns a further link, which nobody has used."""
    who = "--org", organisation, "--email", CHAIR
    join(stack, organisation, stacks.peerage("invite", *who, **stack.urls).stdout.strip())
    with logged_in(stack, organisation, CHAIR) as (browser, token):
        pages = [
            browser.post("/people", data={"token": token, "email": email}).text
            for email in (MEMBER, "r2@synthetic.example")
        ]
    used, unused = (re.search(r"/join/[\w-]+", page)[0] for page in pages)
    join(stack, organisation, used)
    return unused


@contextmanager
def logged_in(stack, organisation, email):
    """Yields a browser, and the token that its forms need."""
    with httpx.Client(base_url=stack.url, trust_env=False, follow_redirects=True) as browser:
        page = browser.post("/login", data={"email": email, "password": password(organisation)})
        yield browser, re.search(r'name="token" value="(\w+)"', page.raise_for_status().text)[1]


def contradict_loads(client):
    """A conference with a reviewer whose min_load is above their max_load, if that is accepted."""
    conference = client.create_conference("Synthetic, with contradicting loads").id
    for load in ({"min_load": 5}, {"max_load": 2}):
        client.session.http.post(path(conference, "reviewers"), json={"id": "r"} | load)
    return conference


def prepare_queue(client, conference):
    """The swap for `queue`, which has to be chosen while the matching service runs."""
    run = client.assignment(conference)
    return {"swaps": [_a_swap(client, run, "3")], "base": run.id}


def queue(stack, organisation, client, conference, swaps):
    """Starts a job of every kind, and an import in every way, while no worker runs."""
    http, pdf = client.session.http, typeset("Synthetic lichens on stone", "We study lichens.", [])
    late = {"papers.csv": "id\n9\n", "pdfs/9.pdf": typeset("Synthetic: late", "It is late.", [])}
    http.post(path(conference, "imports"), content=zipped(late)).raise_for_status()
    http.post(path(conference, "papers", "9", "pdf"), content=pdf).raise_for_status()
    http.post(path(conference, "archives", "r4", "files"), content=_BIBTEX).raise_for_status()
    bids = b"paper,reviewer,bid\n9,r7,eager\n"
    http.post(f"/sword/{conference}/collections/bids", content=bids).raise_for_status()
    with logged_in(stack, organisation, MEMBER) as (browser, token):
        files = {"files": ("own.bib", _BIBTEX)}
        browser.post("/me/archive/files", data={"token": token}, files=files).raise_for_status()
    client.score(conference, smoothing=1000)
    client.evaluate(conference, models=["lm"])
    client.elicit(conference, papers_per_reviewer=1)
    client.match(conference, max_load=6)
    client.session.call("POST", path(conference, "swaps"), json=swaps)
    client.refill(conference, settings={"max_load": 6})
    client.audit(conference, pairs=[{"paper": "1", "reviewer": "r5"}])
    client.decide(conference, draws=100, acceptance_rate=0.5)
    client.override(conference, "5", "reject", note="Out of scope", author="PC")
    client.withdraw_override(conference, "4")
    client.export(conference, "openreview")

    other = client.create_conference("Synthetic, just begun", {"scoring": {"model": "lm"}}).id
    client.save(other, "papers", [{"id": "1", "title": "Synthetic liverworts"}])
    client.save(other, "archives", [{"reviewer": "r", "title": "Synthetic hornworts"}])
    client.harvest(other, [("r", _NO_WEB_ADDRESS)])
    return [conference, other]
