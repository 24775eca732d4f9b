"""What a GET returns can be edited and posted back."""

import pytest

from peerage.client.paths import path
from peerage.shared.records.kinds import ARCHIVES, PAIR_KINDS, PAPERS, REVIEWERS
from peerage.shared.synthetic.typesetting import typeset

PAIR = "paper,reviewer\n1,r"
EVERY_KIND = {
    "papers.csv": "id,authors\n1,Syn One <one@synthetic.example>\n2,",
    "pdfs/1.pdf": typeset("Synthetic moss", "We study moss.", []),
    "reviewers.csv": "id,email,max_load\nr,r@synthetic.example,3",
    "archives/r.jsonl": '{"title": "Ferns", "year": 2001}',
    "archives/r/own.pdf": typeset("Synthetic lichens on stone", "We study lichens.", []),
    "bids.csv": "paper,reviewer,bid\n1,r,1",
    "expertise.csv": "paper,reviewer,expertise\n1,r,3",
    "reviews.csv": "paper,reviewer,recommendation,text\n1,r,accept,Sound.",
    "extensions.csv": "paper,reviewer,due\n1,r,2027-03-01",
    "meta_reviews.csv": "paper,reviewer,recommendation\n1,r,accept",
    **{f"{kind}.csv": PAIR for kind in ("cleared", "assigned", "proposed")},
    **{f"{kind}.csv": "paper,reviewer\n2,r" for kind in ("conflicts", "declines")},
}


@pytest.fixture
def filled(client, conference, upload):
    client.configure(conference, {"scoring": {"model": "lm"}})
    upload(EVERY_KIND)


@pytest.mark.usefixtures("filled")
@pytest.mark.everywhere
def test_posting_back_any_record_as_it_came_changes_nothing(client, conference):
    for kind in (PAPERS, REVIEWERS, ARCHIVES, *PAIR_KINDS):
        route = kind.name.replace("_", "-")
        records = list(client.records(conference, route))
        changes = client.save(conference, route, records).changes
        assert {name: (c.added, c.changed, c.unchanged) for name, c in changes.items()} == {
            kind.name: (0, 0, len(records))
        }


@pytest.mark.usefixtures("filled")
def test_an_edited_paper_goes_on_taking_its_text_from_its_pdf(client, conference, tmp_path):
    paper = client.session.call("GET", path(conference, "papers", "1"))
    client.save(conference, "papers", [paper | {"track": "Main", "pages": 99}])
    (tmp_path / "1.pdf").write_bytes(typeset("Synthetic moss, revised", "We study more.", []))
    client.upload_paper(conference, "1", tmp_path / "1.pdf").wait()
    paper = client.session.call("GET", path(conference, "papers", "1"))
    assert (paper["title"], paper["track"], paper["pages"]) == (
        "Synthetic moss, revised",
        "Main",
        1,
    )


@pytest.mark.usefixtures("filled")
@pytest.mark.everywhere
def test_an_edited_publication_takes_the_place_of_the_one_that_was_read(client, conference):
    [ferns] = [p for p in client.records(conference, "archives") if p["title"] == "Ferns"]
    client.save(conference, "archives", [ferns | {"title": "Fronds", "year": None}])
    archive = {p["key"]: (p["title"], p["year"]) for p in client.records(conference, "archives")}
    assert (len(archive), archive[ferns["key"]]) == (2, ("Fronds", None))

    client.save(conference, "reviewers", [{"id": "s"}])
    client.save(conference, "archives", [ferns | {"reviewer": "s", "title": "Spores"}])
    [copy] = client.records(conference, "archives", reviewer="s")
    assert (copy["title"], copy["key"] == ferns["key"]) == ("Spores", False)


@pytest.mark.usefixtures("filled")
def test_so_can_a_conference_an_override_and_a_webhook(client, http, conference):
    client.override(conference, "1", "reject", note="Agreed", author="PC").wait()
    [override] = client.session.items(path(conference, "overrides"))
    assert http.post(path(conference, "overrides"), json=override).status_code == 202

    read = http.get(path(conference)).json()
    assert http.patch(path(conference), json=read | {"name": "New"}).json() == read | {
        "name": "New"
    }
    assert http.post("/v1/conferences", json=read).json()["id"] != conference

    request = {"url": "https://synthetic.example/never", "events": ["audit.completed"]}
    hook = http.post("/v1/webhooks", json=request).json()
    assert http.post("/v1/webhooks", json=hook).json()["secret"] != hook["secret"]


def test_any_other_unknown_field_is_still_refused(http, conference):
    reply = http.post(path(conference, "papers"), json={"id": "1", "titel": "Moss"})
    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, "titel")
