from datetime import UTC, datetime

import pytest

from peerage.client import BadInputError
from peerage.shared.synthetic.typesetting import typeset
from tests.support import web
from tests.support.folders import read_csv
from tests.support.notices import told

TITLE = "Gödel's moss & its growth"
LISTS = {
    "own.jsonl": '{"title": "G\\u00f6del\'s moss & its growth", "abstract": "It grows slowly."}',
    "own.bib": r"""
        @article{same, title={G{\"o}del's {Moss} \& its growth}, year={2019},
          author={One, Syn and others}}
        @article{same, title="Ferns of 100% shade"}
    """,
    "citations.csv": f'Authors,Title,Publication,Year\n"One, Syn; ",{TITLE}.,Mosses,2019\n',
    "own.ris": f"TY  - JOUR\nT1  - {TITLE}\nA1  - One, Syn\nER  -\n",
}
COMMITTEE = {"reviewers.csv": "id,email\nr,own@synthetic.example\n"}


def test_one_publication_from_many_sources_is_merged(client, conference, upload):
    files = {f"archives/r/{name}": text for name, text in LISTS.items()}
    files["archives/r/own.pdf"] = typeset(TITLE, "It grows slowly.", [])
    upload(files)
    ferns, moss = sorted(client.records(conference, "archives"), key=lambda row: row["title"])
    assert ferns["title"] == "Ferns of 100% shade"
    assert (moss["abstract"], moss["year"], moss["authors"]) == (
        "It grows slowly.",
        2019,
        ["One, Syn"],
    )
    assert upload(files).changes["archives"].unchanged == 2


def test_an_exclusion_outlasts_a_new_import_and_a_new_conference(client, conference, upload):
    upload(COMMITTEE | {"archives/r.bib": LISTS["own.bib"]})
    client.exclude(conference, "r", next(client.records(conference, "archives"))["key"])
    later = client.create_conference("Synthetic later").id
    files = {"reviewers.csv": "id,aliases\nother,OWN@synthetic.example\n"}
    upload(files | {"archives/other.bib": LISTS["own.bib"]}, into=later)
    assert [row["excluded"] for row in client.records(later, "archives")] == [True, False]
    assert next(client.records(later, "reviewers"))["publications"] == 1


def test_recent_coauthors_conflict_and_a_namesake_is_a_warning(
    client, conference, upload, tmp_path
):
    year = datetime.now(UTC).year

    def paper(year):
        return f'{{"title": "Moss", "year": {year}, "authors": ["Öne, Syn B."]}}'

    run = upload(
        {
            "papers.csv": "id,authors\n1,Syn One <a@x.example>\n",
            "reviewers.csv": "id,name\nrecent,\nold,\nsame,syn one\n",
            "archives/recent.jsonl": paper(year - 1),
            "archives/old.jsonl": paper(year - 9),
        }
    )
    assert told(run)["namesake_of_author"] == ["syn one (same) on paper 1"]
    found = read_csv(client.download_current(conference, "found-conflicts.csv", tmp_path))
    assert [(row["reviewer"], row["certainty"]) for row in found] == [
        ("recent", "suspected"),
        ("same", "suspected"),
    ]
    assert found[0]["reason"] == (
        "recent and Öne, Syn B., who may be its author Syn One, "
        f"wrote 'Moss' together in {year - 1}"
    )


@pytest.mark.everywhere
def test_a_harvest_saves_what_it_finds_and_says_what_stopped_it(client, conference, upload):
    upload(COMMITTEE)
    pages = {"/": '<a href="a.pdf">a</a><a href="b.pdf">b</a>', "/closed": (403, {})}
    pages |= {"/a.pdf": typeset(TITLE, "It grows.", []), "/b.pdf": b"%PDF-1.4 cut"}
    with web.site(pages) as site:
        run = client.harvest(conference, [("r", site.url), ("r", f"{site.url}/closed")]).wait()
    assert [visit.publications for visit in run.visits] == [1, 0]
    assert "cut short" in run.visits[0].notes[0]
    assert "the site blocks us" in run.visits[1].notes[0]
    assert [row["title"] for row in client.records(conference, "archives")] == [TITLE]


@pytest.mark.everywhere
def test_a_file_of_publications_can_be_sent_by_itself(client, conference, upload, tmp_path):
    upload(COMMITTEE)
    (tmp_path / "list").write_text(LISTS["own.ris"])
    client.upload_publications(conference, "r", tmp_path / "list").wait()
    assert [row["title"] for row in client.records(conference, "archives")] == [TITLE]
    with pytest.raises(BadInputError) as refusal:
        client.upload_publications(conference, "nobody", tmp_path / "list").wait()
    assert "'nobody' is not the id of any reviewer" in refusal.value.faults[0].message


def test_the_volume_that_an_entry_refers_to_is_no_publication(upload, listing):
    entry = "@inproceedings{a, author={Tam Oakes}, title={Sedge roots}, crossref={Heath}}\n"
    volume = "@proceedings{heath, editor={Kit Wray}, title={Symposium on Heaths}, year={2025}}"
    upload({"archives/r1.bib": entry + volume})
    assert listing("archives", "title", "year") == [("Sedge roots", 2025)]
