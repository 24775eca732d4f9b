import csv
import io

import pytest

from peerage.client import ApiError, BadInputError
from peerage.client.paths import path
from peerage.shared.synthetic.typesetting import typeset

pytestmark = pytest.mark.everywhere


def test_a_platform_needs_no_zip(client, http, conference, tmp_path):
    http.post(path(conference, "papers"), json={"id": 1}).raise_for_status()
    (tmp_path / "1.pdf").write_bytes(typeset("Moss Graphs", "We draw moss graphs.", ["Moss."]))
    client.upload_paper(conference, "1", tmp_path / "1.pdf").wait()
    client.save(conference, "reviewers", [{"id": name} for name in ("moss", "fern", "best")])
    titles = {"moss": "Moss growth", "fern": "Fern spores", "best": "Moss graphs"}
    client.save(conference, "archives", [{"reviewer": r, "title": t} for r, t in titles.items()])
    client.save(conference, "conflicts", [{"paper": "1", "reviewer": "best"}])
    run = client.match(conference, reviewers_per_paper=1).wait()
    assert [pair.reviewer for pair in client.pairs(run)] == ["moss"]
    assert next(client.records(conference, "papers"))["title"] == "Moss Graphs"


def test_a_bulk_save_keeps_all_or_nothing_and_names_every_fault(client, conference):
    client.save(conference, "papers", [{"id": "p"}])
    bids = [{"paper": paper, "reviewer": "r", "bid": "eager"} for paper in ("p", "x", "y")]
    with pytest.raises(BadInputError) as refusal:
        client.save(conference, "bids", bids)
    assert [(f.row, f.field) for f in refusal.value.faults] == [(2, "paper"), (3, "paper")]
    assert list(client.records(conference, "bids")) == []
    assert list(client.records(conference, "reviewers")) == []


def test_saving_again_changes_only_the_fields_that_are_given(client, conference):
    client.save(conference, "papers", [{"id": "1", "title": "Moss", "track": "A"}, {"id": "2"}])
    saved = client.save(conference, "papers", [{"id": "1", "track": "B"}, {"id": "2"}, {"id": "3"}])
    counts = {"added": 1, "changed": 1, "unchanged": 1, "removed": 0}
    assert saved.changes["papers"].model_dump() == counts | {"details": ["1: track"]}
    first = next(client.records(conference, "papers"))
    assert (first["title"], first["track"]) == ("Moss", "B")


@pytest.mark.parametrize("name", ["a/b", "..", "50%25", "ü ?#", "'; DROP TABLE papers; --"])
def test_an_id_is_any_text(client, conference, name):
    client.save(conference, "bids", [{"paper": name, "reviewer": "r", "bid": 1}])
    assert client.session.call("GET", path(conference, "papers", name))["id"] == name
    client.delete(conference, "papers", name)
    assert list(client.records(conference, "bids")) == []
    with pytest.raises(ApiError, match="papers have no record with id"):
        client.delete(conference, "papers", name)


def test_an_archive_follows_an_address_within_one_organisation(stack, client, conference):
    def publications(client, reviewer):
        later = client.create_conference("Later").id
        client.save(later, "reviewers", [reviewer])
        return next(client.records(later, "reviewers"))["publications"]

    client.save(conference, "reviewers", [{"id": "r", "email": "ann@north.example"}])
    client.save(conference, "archives", [{"reviewer": "r", "title": "Moss"}])
    assert publications(client, {"id": "other", "email": "Ann@North.example"}) == 1
    assert publications(client, {"id": "r"}) == 0
    with stack.client() as stranger:
        assert publications(stranger, {"id": "r", "email": "ann@north.example"}) == 0


def test_users_text_stays_text_in_tables_and_the_report(client, http, conference):
    title = "=HYPERLINK(1)<script>alert(1)</script>\0"
    client.configure(conference, {"matching": {"reviewers_per_paper": 1}})
    client.save(conference, "papers", [{"id": "<b>", "title": title}])
    client.save(conference, "bids", [{"paper": "<b>", "reviewer": "r", "bid": 1}])
    client.match(conference).wait()
    table = csv.DictReader(io.StringIO(http.get(path(conference, "papers.csv")).text))
    assert next(table)["title"].startswith("'=HYPERLINK")
    page = http.get(path(conference, "report.html")).text
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>" not in page


def test_one_record_is_held_against_all_ids(client, conference):
    client.save(conference, "papers", [{"id": "Moss-1"}, {"id": "2", "status": "withdrawn"}])

    def bid(paper):
        return client.save(conference, "bids", [{"paper": paper, "reviewer": "r", "bid": 1}])

    assert bid("moss-1").changes["bids"].added == 1
    assert bid("2").changes["bids"].added == 1  # The paper may come back.
    with pytest.raises(BadInputError) as refusal:
        bid("Moss-11")
    assert "did you mean 'Moss-1'" in refusal.value.faults[0].message


def test_reviews_on_a_conferences_own_form_can_be_corrected(client, conference, upload):
    labels = {"labels": {"accept": 1, "reject": -1}}
    form = {"questions": {"verdict": labels, "clarity": labels}}
    client.configure(conference, {"decisions": {"form": form}})
    upload({"reviews.csv": "paper,reviewer,verdict,clarity\n1,r,accept,accept"})

    def answers():
        return next(client.records(conference, "reviews"))["answers"]

    downloaded = client.session.http.get(path(conference, "reviews.csv")).text
    upload({"reviews.csv": downloaded.replace("accept,accept", "reject,reject")})
    assert answers() == {"verdict": "reject", "clarity": "reject"}
    pair = {"paper": "1", "reviewer": "r"}
    client.save(conference, "reviews", [pair | {"answers": {"clarity": "accept"}}])
    assert answers() == {"verdict": "reject", "clarity": "accept"}
    with pytest.raises(BadInputError, match="no such question"):
        client.save(conference, "reviews", [pair | {"score": 3}])
