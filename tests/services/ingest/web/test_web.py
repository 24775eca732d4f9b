"""The crawler and the services' clients, against stand-ins on loopback."""

import json
from contextlib import ExitStack
from ipaddress import ip_network

import pytest

from peerage.services.ingest.web import SOURCES, crawler, visitor
from peerage.services.ingest.web.visitor import LimitError, NotFetchedError, Visitor
from peerage.shared.runtime import outbound
from peerage.shared.runtime.config import Config
from tests.support import web
from tests.support.processes import LOOPBACK


@pytest.fixture
def follow(pace):
    """Follows a link, which may be a path on the site, and gives the visitor and the site."""
    with ExitStack() as stack:

        def follow(link, pages, **settings):
            site = stack.enter_context(web.site(pages))
            services = dict.fromkeys(
                ("semantic_scholar_url", "dblp_url", "google_scholar_url"), site.url
            )
            settings = {
                "allowed_networks": LOOPBACK,
                "crawl_delay_seconds": 0,
                **services,
                **settings,
            }
            config = Config(database_url="", blob_url="", **settings)
            http = stack.enter_context(outbound.client(config, 10))
            found = Visitor(http, config, pace, bytes.decode, lambda _: None)
            try:
                any(
                    source(found, site.url + link if link[0] == "/" else link) for source in SOURCES
                )
            except (NotFetchedError, LimitError) as error:
                found.notes.append(str(error))
            return found, site

        yield follow


def links(*targets):
    return "".join(f'<a href="{target}">link</a>' for target in targets)


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.0.1 169.254.0.9 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: "
    "fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 2002:a00:1:: 64:ff9b::a00:1".split(),
)
def test_an_address_that_is_not_public_is_refused(address):
    assert not outbound.is_allowed(address)


def test_public_addresses_and_the_operators_ranges_are_allowed():
    ranges = [ip_network("10.1.0.0/16")]
    found = [
        outbound.is_allowed(a, ranges) for a in ("93.184.0.1", "2a00::1", "10.1.2.3", "10.2.0.1")
    ]
    assert found == [True, True, True, False]


def test_the_rule_holds_before_any_request_is_made(follow):
    found, site = follow("/", {"/": "page"}, allowed_networks="")
    assert "private address" in found.notes[0]
    assert site.requests == []


def test_the_rule_holds_after_a_redirect(follow, monkeypatch):
    with web.site({"/a.pdf": "%PDF"}) as inner:
        verdicts = iter([True, True])  # for robots.txt and the page itself, and for no more
        monkeypatch.setattr(outbound, "is_allowed", lambda *_: next(verdicts, False))
        found, _ = follow("/", {"/": (302, {"Location": f"{inner.url}/a.pdf"})})
        assert "private address" in found.notes[0]
        assert inner.requests == []


def test_a_crawl_keeps_to_robots_txt_its_own_folder_and_its_depth(follow):
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /*secret",
        "/me/": links("1.pdf", "secret.pdf", "cv.pdf", "moved.pdf", "a.html", "../other/"),
        "/me/moved.pdf": (301, {"Location": "/secret/too.pdf"}),
        "/me/a.html": links("b.html", "/me/"),
        "/me/b.html": links("/files/2.pdf", "c.html"),
        "/me/1.pdf": "%PDF 1",
        "/files/2.pdf": "%PDF 2",
    }
    found, site = follow("/me/", pages)
    assert [item["pdf"] for item in found.publications] == ["%PDF 1", "%PDF 2"]
    assert sorted(path for path, *_ in site.requests) == sorted(pages)
    assert ["robots.txt" in note for note in found.notes] == [True, True]


RULES = "User-agent: *\nDisallow: /secret\n"
ROBOTS = {
    "a byte-order mark": RULES.encode("utf-8-sig"),
    "UTF-16": RULES.encode("utf-16"),
    "a byte that is not UTF-8": f"# José\n{RULES}".encode("cp1252"),
    "carriage returns": RULES.replace("\n", "\r"),
    "505,000 bytes": f"\n{RULES}".rjust(505_000, "#"),
    "a megabyte": f"\n{RULES}".rjust(2**20, "#"),
}


@pytest.mark.parametrize("robots", ROBOTS.values(), ids=ROBOTS)
def test_robots_txt_is_obeyed_however_it_was_saved(follow, robots):
    pages = {"/robots.txt": robots, "/": links("secret.pdf", "open.pdf"), "/open.pdf": "%PDF"}
    found, site = follow("/", pages)
    assert [path for path, *_ in site.requests] == ["/robots.txt", "/", "/open.pdf"]
    assert "secret.pdf is closed to crawlers" in found.notes[0]


@pytest.mark.parametrize(
    "robots", [(500, {}), (429, {}), "#" * 3 * 2**20], ids=["an error", "busy", "too long"]
)
def test_a_site_whose_rules_cannot_be_had_is_left_alone(follow, robots):
    found, site = follow("/", {"/robots.txt": robots, "/": "page"})
    assert [path for path, *_ in site.requests] == ["/robots.txt"]
    assert "closed to crawlers" in found.notes[0]


def test_a_page_in_place_of_a_pdf_is_noted(follow):
    found, site = follow("/", {"/": links("1.pdf"), "/1.pdf": "<html>Are you a robot?</html>"})
    assert found.notes == [f"{site.url}/1.pdf gave no PDF; it may ask for a login or a human"]


def test_a_crawl_is_bounded(follow, monkeypatch):
    many = {"/": links(*(f"{n}.html" for n in range(99)))}
    found, site = follow("/", many)
    assert (found.notes[-1], len(site.requests)) == (
        "Stopped at the limit of 30 pages",
        crawler.MOST_PAGES + 1,
    )
    assert "limit of 1e-09 seconds" in follow("/", many, crawl_seconds=1e-9)[0].notes[0]
    monkeypatch.setattr(visitor, "MOST_BYTES", 100)
    assert "MB" in follow("/", many)[0].notes[0]


def test_semantic_scholar_is_paged_and_waited_for(follow):
    path = "/graph/v1/author/42/papers?fields=title,abstract,year,authors&limit=500&offset="
    first = json.dumps({"next": 500, "data": [{"title": "Moss", "authors": [{"name": "Syn One"}]}]})
    pages = {
        f"{path}0": [(429, {}), first],
        f"{path}500": json.dumps({"data": [{"title": "Fern"}]}),
    }
    found, site = follow(
        "https://www.semanticscholar.org/author/Syn-One/42", pages, semantic_scholar_key="k"
    )
    assert [(p["title"], p["authors"]) for p in found.publications] == [
        ("Moss", ["Syn One"]),
        ("Fern", []),
    ]
    assert site.requests[0][1]["x-api-key"] == "k"


def test_dblp_is_read_from_an_old_link_too(follow):
    record = "<author>Syn One 0001</author><title>On <i>moss</i>.</title><year>2020</year>"
    pages = {
        "/pers/hd/o/One:Syn": (301, {"Location": "/pid/1/2.html"}),
        "/pid/1/2.html": "page",
        "/pid/1/2.xml": f"<dblpperson><r><article>{record}</article></r></dblpperson>",
    }
    found, _ = follow("https://dblp.uni-trier.de/pers/hd/o/One:Syn", pages)
    assert found.publications == [{"title": "On moss", "year": "2020", "authors": ["Syn One"]}]


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/pid/1/2", "<!doctype html><meta charset=utf-8><h1>Making sure you're not a bot!</h1>"),
        ("/pid/1/2", "<html><body>Well-formed, and still a bot check</body></html>"),
        ("/pid/1/2", (403, {})),
        ("/pid/1/2", (429, {})),
        ("/pers/hd/o/One:Syn", (302, {"Location": "/check"})),
    ],
)
def test_dblps_bot_check_is_said_to_block_us(follow, path, answer):
    pages = {path: answer, "/pid/1/2.xml": answer, "/check": "Are you a robot?"}
    found, _ = follow(f"https://dblp.org{path}", pages)
    [note] = found.notes
    assert note.startswith("DBLP blocks us; export the person's page there as BibTeX and upload")


def test_a_page_of_dblp_that_mixes_people_gives_no_publications(follow):
    page = '<person publtype="disambiguation"/><r><article><title>Moss</title></article></r>'
    found, _ = follow(
        "https://dblp.org/pid/1/2", {"/pid/1/2.xml": f"<dblpperson>{page}</dblpperson>"}
    )
    assert (found.publications, "mixes several people" in found.notes[0]) == ([], True)


@pytest.mark.parametrize(
    ("answer", "note"), [((404, {}), "has nothing there"), ("<dblpperson><r>", "not valid XML")]
)
def test_dblps_other_failures_are_not_called_blocking(follow, answer, note):
    found, _ = follow("https://dblp.org/pid/1/2", {"/pid/1/2.xml": answer})
    assert note in found.notes[0]


def test_google_scholar_is_read_or_said_to_block_us(follow):
    link, path = (
        "https://scholar.google.de/citations?hl=de&user=aB-c",
        "/citations?user=aB-c&hl=en&pagesize=100&sortby=pubdate",
    )
    cells = (
        '<td><a class="gsc_a_at">Moss</a><div class="gs_gray">S One, ...</div></td>'
        '<td class="gsc_a_y">2020</td>'
    )
    found, _ = follow(
        link, {path: f'<tbody id="gsc_a_b"><tr class="gsc_a_tr">{cells}</tr></tbody>'}
    )
    assert found.publications == [{"title": "Moss", "authors": ["S One"], "year": "2020"}]
    for refusal in ("Show that you are no robot", (403, {})):
        assert "blocks us; export the profile" in follow(link, {path: refusal})[0].notes[0]
