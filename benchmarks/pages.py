"""Every page of the console, for every role, on a conference of IJCNN's size.

Each is timed when it is first asked for, again, first after a conflict has cost a seat, and first
after that seat is refilled. Where a page fetches its slow parts afterwards, that is timed too.
"""

import secrets
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import numpy as np

from benchmarks.conference import IJCNN, deployed, run_stages, write_conference
from peerage.shared.identity import accounts, keys

SENIORS = 40
OF_ORGANIZER = """
    /papers/17 / /import /papers /papers?q=moss&sort=-title /papers/17/reviewers/r1 /reviewers
    /reviewers?page=150 /reviewers/r1 /suggestions/people?q=an /conflicts
    /conflicts?certainty=certain
    /assignment/loads?load=4
    /expertise /assignment /assignment/new /assignment/runs /progress /decisions /decisions/meeting
    /exports /settings /jobs /report.html /topics /findings /letters /decisions/agenda /search?q=an
    /search/suggestions?q=an /recruit /sheets.html /closing-report.html
    """.split()


def logged_in(stack, email, *, organizer=False):
    with stack.database.write() as tx:
        organisation = keys.organisation_named(tx, "benchmark")
        link = accounts.invite(tx, organisation, email, organizer=organizer)
    browser = httpx.Client(base_url=stack.url, trust_env=False, timeout=120)
    browser.post(f"/join/{link}", data={"name": "Synthetic", "password": secrets.token_hex(8)})
    return browser


def pages_by_role(client, conference):
    """Returns each role's address and pages."""
    here, run = f"/conferences/{conference}", client.assignment(conference)
    seats = {pair.role: pair.reviewer for pair in client.pairs(run, paper="17")}
    address = {each["id"]: each["email"] for each in client.records(conference, "reviewers")}
    of_chair = ["/me", f"{here}/papers/17", f"{here}/progress"]
    own = [here + page.rstrip("/") for page in OF_ORGANIZER]
    return {
        "organizer": ("chair@synthetic.example", [*own, "/conferences", "/people", "/keys"]),
        "senior": (address[seats["senior_area_chair"]], of_chair),
        "area chair": (address[seats["area_chair"]], of_chair),
        "reviewer": (address["r1"], ["/me", "/me/archive", f"/me/ratings/{conference}"]),
    }


def timed(browser, page):
    """Returns the milliseconds of a page, and of its slow parts if it has any."""
    replies = [browser.get(page)]
    if "data-later" in replies[0].text:
        replies.append(browser.get(httpx.URL(page).copy_add_param("whole", "true")))
    return [1000 * reply.raise_for_status().elapsed.total_seconds() for reply in replies]


def time_pages(stack, client, conference):
    seats = (p for p in client.pairs(client.assignment(conference)) if p.role == "reviewer")
    in_conflict = iter([{"paper": s.paper, "reviewer": s.reviewer} for s in seats][400::4])

    def shown(times):
        return " + ".join(f"{each:,.0f}" for each in times)

    with ExitStack() as browsers:
        for role, (email, pages) in pages_by_role(client, conference).items():
            browser = logged_in(stack, email, organizer=role == "organizer")
            browsers.callback(browser.close)
            for page in pages:
                first, *again = (timed(browser, page) for _ in range(6))
                client.save(conference, "conflicts", [next(in_conflict)])
                after_conflict = timed(browser, page)
                client.refill(conference).wait()
                print(
                    f"{role} {page.replace(conference, 'ID')}: first {shown(first)} ms, median "
                    f"{shown(np.median(again, axis=0))}, after a conflict "
                    f"{shown(after_conflict)}, after a refill {shown(timed(browser, page))}",
                    flush=True,
                )


def main():
    with tempfile.TemporaryDirectory() as name:
        write_conference(folder := Path(name, "conference"), *IJCNN)
        with deployed(Path(name, "deployment")) as (stack, client):
            conference = run_stages(client, folder)
            seniors = [
                {"id": f"sac{n}", "email": f"sac{n}@seniors.example", "role": "senior_area_chair"}
                for n in range(SENIORS)
            ]
            client.save(conference, "reviewers", seniors)
            client.refill(conference).wait()
            client.elicit(conference).wait()
            client.override(conference, "17", "accept", note="Synthetic", author="PC").wait()
            time_pages(stack, client, conference)


if __name__ == "__main__":
    main()
