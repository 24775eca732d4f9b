"""Conflicts that rest on how a file spells, repeats or relates people and places."""

import json

import pytest

from peerage.shared.records import conflicts, writer

VENUE = "Heath.example/2027/Conference"


def found(store):
    own = conflicts.conflicts_of(store.tx, store.scope)
    return dict.fromkeys(own.suspected, "suspected") | dict.fromkeys(own.certain, "certain")


def test_two_domains_of_one_employer(store):
    store.upload(
        {
            "reviewers.csv": "id,domains\nr1,google.com\nr2,ox.ac.uk",
            "papers.csv": "id,authors\np1,ann.invented@deepmind.com\np2,bo.invented@oxford.ac.uk",
        }
    )
    assert found(store) == {("p1", "r1"): "suspected", ("p2", "r2"): "certain"}


def test_an_author_whose_name_has_latex_accents(store):
    store.upload(
        {
            "reviewers.csv": "id,name\nr1,Jürgen Möller\nr2,Bo Fern",
            "papers.csv": 'id,author_names\np1,"Tor Lund and J\\""urgen M\\""{o}ller"',
        }
    )
    assert conflicts.conflicts_of(store.tx, store.scope).probable_authors == {("p1", "r1")}


def archive(store, *copies):
    """Imports copies of a publication, each a title, an abstract, a year and a co-author."""
    writer.change_conference(store.tx, store.scope, None, {"conflicts": {"year": 2027}})
    rows = (
        {"title": title, "abstract": abstract, "year": year, "authors": ["Oda Brisk", author]}
        for title, abstract, year, author in copies
    )
    store.upload(
        {
            "reviewers.csv": "id,name\nr1,Oda Brisk",
            "papers.csv": "id,author_names\np1,Ivo Petrak\np2,Kit Wray",
            "archives/r1.jsonl": "\n".join(map(json.dumps, rows)),
        }
    )
    return {paper for paper, _ in found(store)}


@pytest.mark.parametrize("years", [(2020, 2025), (2025, 2020)])
def test_copies_of_a_publication_keep_the_latest_year_and_every_author(store, years):
    copies = (
        ("Peat depth", "Peat is deep here", years[0], "Ivo Petrak"),
        ("Peat Depth", "", years[1], "Kit Wray"),
    )
    assert archive(store, *copies) == {"p1", "p2"}
    assert archive(store, *copies) == {"p1", "p2"}


def test_copies_with_the_very_same_text_keep_every_author(store):
    copies = ("Editorial", "", 2025, "Ivo Petrak"), ("Editorial", "", 2026, "Kit Wray")
    assert archive(store, *copies) == {"p1", "p2"}


def test_a_publication_that_is_imported_again_is_corrected(store):
    assert archive(store, ("Peat depth", "", 2025, "Ivo Petrak")) == {"p1"}
    assert archive(store, ("Peat depth", "", 2025, "Kit Wray")) == {"p2"}


def profile(name, *relations, usernames=(), emails=()):
    names = [{"fullname": name[1:-1].replace("_", " "), "username": name}]
    names += [{"username": other} for other in usernames]
    content = {"names": names, "emails": list(emails), "relations": list(relations)}
    return {"id": name, "content": content}


def submission(number, author):
    content = {"title": {"value": f"On heather {number}"}, "authorids": {"value": [author]}}
    ids = {"id": f"p{number}", "forum": f"p{number}", "number": number}
    return ids | {"invitations": [f"{VENUE}/-/Submission"], "content": content}


def test_openreviews_relations_count_from_both_sides_under_any_id_or_address(store):
    profiles = [
        profile(
            "~Ada_Ling1",
            {"relation": "PhD Advisee", "name": "Cyrus Vale", "username": "~Cyrus_Vale1"},
            {"relation": "Coworker", "name": "E. Holt", "email": "Eli@old.example"},
            {"relation": "Coworker", "name": "Gus Reed"},
            usernames=["~Ada_Moor1"],
        ),
        profile("~Bo_Fern1", emails=["bo@south.example", "bo@before.example"]),
        profile("~Cy_Tarn1", usernames=["~Cyrus_Vale1"]),
        profile("~Di_Wold1", {"relation": "PhD Advisor", "username": "~Ada_Moor1", "end": None}),
        profile("~Eli_Sedge1", emails=["eli@new.example", "eli@old.example"]),
        profile(
            "~Fay_Rush1",
            {"relation": "Coauthor", "email": "bo@before.example"},
            {"relation": "Coauthor", "username": "~Ada_Ling1", "end": 2001},
        ),
    ]
    authors = "~Cy_Tarn1", "~Di_Wold1", "~Eli_Sedge1", "~Fay_Rush1", "~Gus_Reed1"
    files = {
        "profiles.json": profiles,
        "groups.json": [{"id": f"{VENUE}/Reviewers", "members": ["~Ada_Ling1", "~Bo_Fern1"]}],
        "submissions.json": [submission(*each) for each in enumerate(authors, 1)],
    }
    store.upload({name: json.dumps(value) for name, value in files.items()})
    assert found(store) == {
        ("p1", "~Ada_Ling1"): "certain",
        ("p2", "~Ada_Ling1"): "certain",
        ("p3", "~Ada_Ling1"): "certain",
        ("p4", "~Bo_Fern1"): "certain",
        ("p5", "~Ada_Ling1"): "suspected",
    }
