import io
from pathlib import PurePosixPath
from types import SimpleNamespace

import pytest

from peerage.services.ingest.platforms import PLATFORMS, all_formats, recognition, takes_removals
from peerage.services.ingest.platforms.formats import ExportedFile, Format, columns
from peerage.services.ingest.platforms.outgoing import OutgoingResults
from peerage.services.ingest.readers.zips import UploadedFile
from peerage.shared.api import extensions
from peerage.shared.api.assignments import AssignedPair
from peerage.shared.api.decisions import PaperDecision
from peerage.shared.errors import ValidationReport
from tests.support.notices import messages

PAIRS = [
    AssignedPair.model_construct(paper="1", reviewer="2", role="reviewer", score=1.0),
    AssignedPair.model_construct(paper="1", reviewer="3", role="area_chair", score=1.0),
    AssignedPair.model_construct(paper="1", reviewer="4", role="senior_area_chair", score=1.0),
]
DECISIONS = [PaperDecision.model_construct(paper="1", decision="accept")]


def written(name, pairs=(), removed=(), decisions=()):
    addresses = {"2": "two@x.example", "3": "three@x.example", "4": "four@x.example"}
    seniors = {"senior_of": {"3": "4"} if pairs else {}}
    results = OutgoingResults(
        pairs, removed, {}, decisions, addresses, ValidationReport(), **seniors
    )
    return set(PLATFORMS[name].write(results))


@pytest.mark.parametrize("name", extensions.PLATFORMS)
def test_the_registry_names_the_files_that_a_platform_writes(name):
    registered = extensions.PLATFORMS[name]
    assert written(name, pairs=PAIRS) == set(registered.assignment_files.split())
    assert written(name, decisions=DECISIONS) == set(registered.decision_files.split())


@pytest.mark.parametrize("name", extensions.PLATFORMS)
def test_a_platform_takes_removals_only_if_it_writes_them(name):
    assert takes_removals(name) == bool(written(name, removed=[("1", "2")]))


def test_the_most_distinctive_formats_are_tried_first():
    order = ("hotcrp", "easychair", "cmt", "openreview")
    expected = [file_format for name in order for file_format in PLATFORMS[name].FORMATS]
    assert [file_format for file_format in all_formats() if file_format in expected] == expected


def test_a_program_can_add_a_platform_with_only_formats_and_write(monkeypatch):
    def read(translation, table):
        translation.report.skip(table.file, "row", "it is moss")

    added = Format("Moss papers", read, columns("moss_id"))
    monkeypatch.setitem(PLATFORMS, "moss", SimpleNamespace(FORMATS=[added], write=lambda _: {}))
    report = ValidationReport()
    member = UploadedFile(PurePosixPath("moss.csv"), lambda: io.BytesIO(b"moss_id\n1\n"))
    export = ExportedFile(member, report, has_standard_name=False)
    assert recognition.formats_of(export) == [added]
    recognition.translate([(added, export)], SimpleNamespace(report=report))
    assert messages(report) == ["moss.csv: 1 row was skipped, as it is moss"]
    assert all_formats()[-1] is added
    assert not takes_removals("moss")
