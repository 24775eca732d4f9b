import re
import secrets
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from peerage.shared.identity import accounts, keys
from tests.release import sample as release
from tests.services.gateway.console.browsing import Person
from tests.support import programs, stacks
from tests.support.folders import imported, read_csv, scores_csv

ORGANISATION = "Synthetic Society"
NAMES = ["Ada Quill", "Berk Özdemir", "adam reed", "Zoë Marsh", "Ines Vale", "Omar Finch"]
# Paper pN is best with rN and the one after, and then the next.
SMALL = {
    "papers.csv": "id,title,authors,track\np0,Ferns,ann@n.example,A\np1,Moss,,A\np2,Lichens,,B\n",
    "reviewers.csv": "id,name,email,role\n"
    + "".join(f"r{n},{name},r{n}@u{n}.example,\n" for n, name in enumerate(NAMES)),
    "scores.csv": scores_csv([[0.9 - 0.1 * ((r - 2 * p) % 6) for r in range(6)] for p in range(3)]),
    "conference.toml": "[matching]\nreviewers_per_paper = 2\nmax_load = 2\n",
}


@pytest.fixture(scope="package")
def browser():
    flags = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=programs.browser(), args=flags)


@contextmanager
def new_console(browser, folder, **settings):
    """Starts a server, and yields it with its first organizer."""
    with stacks.embedded(folder, **stacks.NO_ENCODER, **settings) as server:
        [link] = re.findall(r"http://\S+/join/\S+", server.daemons["gateway"].log.read_text())
        chair, stranger = Person(browser, server.url), Person(browser, server.url)
        chair.join(link, Organisation=ORGANISATION, mail_address="chair@synthetic.example")
        assert stranger.status(link) == 404
        stranger.page.close()
        yield server, chair
        chair.page.close()


@pytest.fixture(scope="package")
def shared_console(browser, tmp_path_factory):
    with new_console(browser, tmp_path_factory.mktemp("console")) as console:
        yield console


@pytest.fixture(scope="module")
def console(request, browser, tmp_path_factory):
    """The shared one, or a new one for a module that changes the archives of the sample's people.

    An archive belongs to a person, and so would show in the conferences of other modules.
    """
    if request.node.get_closest_marker("own_console"):
        with new_console(browser, tmp_path_factory.mktemp("console")) as console:
            yield console
    else:
        yield request.getfixturevalue("shared_console")


@pytest.fixture(scope="module")
def server(console):
    return console[0]


@pytest.fixture(scope="module")
def chair(console):
    return console[1]


@pytest.fixture(scope="module")
def newcomer(browser, server):
    people = []

    def newcomer(**options):
        people.append(Person(browser, server.url, **options))
        return people[-1]

    yield newcomer
    for person in people:
        person.page.close()


@pytest.fixture(scope="module")
def api(chair, server):
    """A client of the chair's organisation, to set a conference up and to see what is stored."""
    with server.client(server.new_key(ORGANISATION)) as client:
        yield client


@pytest.fixture(scope="module")
def invited(chair, newcomer):
    """Has a member of a conference's committee join, by the link in the mail merge."""

    def join(conference, address):
        chair.go(f"{conference}/reviewers")
        rows = read_csv(chair.download("Download invitations", "button"))
        return newcomer().join({row["email"]: row["link"] for row in rows}[address])

    return join


@pytest.fixture(scope="module")
def sample(chair):
    """The address of the synthetic conference, scored and assigned, with most of its reviews."""
    chair.go("/")
    chair.press("Load the synthetic sample")
    path = chair.page.url
    chair.wait_for_jobs()
    chair.follow("Score expertise")
    chair.choose(Method="Word frequencies, as in TPMS (fastest)")
    chair.press("Score")
    chair.press("Choose papers")
    chair.follow("Assignment")
    chair.press("Assign")
    chair.follow("Overview")
    chair.press("Let the reviews arrive")
    return path


class Small:
    """A conference of three papers, with a panel of two each and nobody on two."""

    def __init__(self, api, files):
        self.api, self.id = api, api.create_conference("Synthetic").id
        self.url = f"/conferences/{self.id}"
        imported(api, self.id, SMALL | files)
        api.match(self.id).wait()

    def panel(self, paper):
        return {p.reviewer for p in self.api.pairs(self.api.assignment(self.id), paper=paper)}

    def records(self, kind):
        return list(self.api.records(self.id, kind))

    def record(self, kind, name):
        return next(each for each in self.records(kind) if each["id"] == name)


@pytest.fixture
def small(api):
    return lambda **files: Small(api, {f"{name}.csv": text for name, text in files.items()})


@pytest.fixture
def organisation():
    return secrets.token_hex(8)


@pytest.fixture
def web(stack, organisation):
    """A chair's session without a browser, and the token of its forms."""
    email = f"{organisation}@synthetic.example"
    with stack.database.write() as tx:
        link = accounts.invite(tx, keys.organisation_named(tx, organisation), email, organizer=True)
    release.join(stack, organisation, f"/join/{link}")
    with release.logged_in(stack, organisation, email) as session:
        yield session
