"""Whatever is done to a file, reading it ends in a result or in a fault that names it."""

import io
import json
import os
import random
from contextlib import closing
from pathlib import PurePosixPath

import numpy as np
import pytest

from peerage.services.ingest.pdfs.extraction import extract
from peerage.services.ingest.readers.zips import UploadedFile, open_zip
from peerage.services.ingest.uploads import classification, folder
from peerage.services.ingest.uploads.layout import purpose_of
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, ValidationReport
from peerage.shared.identity import keys
from peerage.shared.records import writer
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.found_conflicts import migrate
from peerage.shared.storage.database import Database
from tests.services.ingest.platforms import exports, test_openreview
from tests.services.ingest.readers import test_archives
from tests.support.folders import content, zipped

# For a longer search: PEERAGE_TEST_FUZZ=50 pytest --timeout=0 tests/services/ingest/uploads
ROUNDS = 200 * int(os.environ.get("PEERAGE_TEST_FUZZ", 1))

_PIECES = [
    b"",
    b",",
    b"\t",
    b'"',
    b"\n",
    b"\0",
    b"\xff",
    b"{",
    b"]",
    b"<",
    b"null",
    b"-1",
    b"1e999",
    b"@",
    b"[]",
]


def npz():
    file = io.BytesIO()
    np.savez(file, scores=np.eye(2), papers=["1", "2"], reviewers=["a", "b"])
    return file.getvalue()


OURS = {
    "papers.csv": "id,title,authors,reviewers_needed\n1,Moss,Syn One <a@x.example>,2\n2,Fern,,\n",
    "reviews.csv": "paper,reviewer,score,confidence\n1,a,1.5,good\n",
    "overrides.csv": "paper,decision,note,author\n1,accept,Discussed,Chair\n",
    "scores.npz": npz(),
    "signals/other.csv": "paper,reviewer,score\n1,a,0.5\n",
    "conference.toml": 'name = "x"\n[matching]\nweights = { text = 1 }\n',
    **{f"archives/a/{name}": text for name, text in test_archives.LISTS.items()},
}


def venue_files():
    """OpenReview's dumps of every kind."""
    dumps = test_openreview
    author = {"username": "~Ada1", "institutions": [{"name": "East U", "domain": "east.example"}]}
    replies = [
        dumps.reply(1, "Official_Review", "Reviewer_aB1c", rating=5),
        dumps.reply(1, "Meta_Review", "Area_Chair_aB1c", recommendation="Accept"),
        dumps.reply(1, "Decision", "Chairs", decision="Reject"),
    ]
    profile = {
        "names": [{"username": "~Ada1"}],
        "history": [{"end": 2026}],
        "publications": replies,
    }
    values = {
        "notes": [dumps.paper(1, authors=[author]) | {"details": {"replies": replies}}],
        "edges": {"groupedEdges": [{"id": {"head": "p1"}, "values": dumps.BIDS}]},
        "profiles": [{"id": "~Ada1", "content": profile}],
        "groups": [
            {
                "id": dumps.VENUE,
                "members": [],
                "content": {"submission_id": "x", "bid_name": "Bid"},
            },
            {"id": f"{dumps.VENUE}/Reviewers", "members": ["~Ada1"]},
        ],
    }
    return {f"{name}.json": json.dumps(value) for name, value in values.items()}


def with_another_value(value, rng):
    """Returns JSON in which one value, at any depth, is of another type."""
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = with_another_value(value[key], rng)
        return value
    return rng.choice([None, 0, -1.5, 10**30, True, "", "x", [], [None], [[1]], {}, {"value": {}}])


def mutated(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        data = data[:start] + rng.choice(_PIECES) + data[start + rng.choice([0, 1, 3, 20, 10**6]) :]
    return data


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    with closing(Database(f"sqlite:///{tmp_path_factory.mktemp('db') / 'db'}")) as database:
        migrate(database)
        with database.write() as tx:
            organisation = keys.organisation_named(tx, "test")
            scope = Scope(organisation, writer.create_conference(tx, organisation, "c", {}))

        def read(members):
            report = ValidationReport()
            with database.read() as tx:
                batch = RecordBatch(tx, scope, report)
            folder.read(classification.classify(members, batch), batch, list, lambda _: None)
            report.raise_faults()

        yield read


@pytest.mark.parametrize("name", ["CMT", "HOTCRP", "EASYCHAIR", "OPENREVIEW", "OURS", "VENUE"])
def test_a_mutated_file_is_read_or_refused(read, name):
    rng, refused = random.Random(name), 0
    given = {"OURS": OURS, "VENUE": venue_files()}.get(name) or getattr(exports, name)
    for _ in range(ROUNDS):
        files = {path: content(data) for path, data in given.items()}
        victim = rng.choice(sorted(files))
        if victim.endswith(".json") and rng.random() < 0.7:
            files[victim] = json.dumps(with_another_value(json.loads(files[victim]), rng)).encode()
        else:
            files[victim] = mutated(files[victim], rng)
        try:
            read(
                [
                    UploadedFile(PurePosixPath(p), lambda data=data: io.BytesIO(data))
                    for p, data in files.items()
                ]
            )
        except BadInputError:
            refused += 1
    assert 0 < refused < ROUNDS


def test_a_mutated_zip_is_read_or_refused(read, tmp_path):
    rng, whole, refused = random.Random(0), zipped(OURS), 0
    for _ in range(ROUNDS):
        at = rng.randrange(len(whole))
        (tmp_path / "zip").write_bytes(whole[:at] + rng.randbytes(2) + whole[at + 2 :])
        try:
            with open_zip(tmp_path / "zip", 2**20, purpose_of) as members:
                read(members)
        except BadInputError:
            refused += 1
    assert refused > 50


def test_a_mutated_pdf_has_text_or_an_error():
    rng = random.Random(0)
    found = [extract(mutated(exports.HOTCRP["demo-paper7.pdf"], rng)) for _ in range(ROUNDS)]
    assert all(each.error or each.title or each.body for each in found)


def test_xml_entities_are_refused(read):
    bomb = b'<!DOCTYPE bids [<!ENTITY a "aaaa">]><bids>&a;</bids>'
    with pytest.raises(BadInputError) as refusal:
        read([UploadedFile(PurePosixPath("Bids.xml"), lambda: io.BytesIO(bomb))])
    assert "entities" in refusal.value.faults[0].message
