"""Small conference folders, written inline."""

import csv
import io
import tempfile
import textwrap
import zipfile
from pathlib import Path

import pytest

from tests.support.programs import CHECKOUT


def content(data):
    """Bytes as they are; text without its indentation."""
    return data if isinstance(data, bytes) else textwrap.dedent(data).lstrip("\n").encode()


def write(folder, files):
    for name, data in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content(data))
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), content(data))
    return buffer.getvalue()


def imported(client, conference, files, **options):
    """Imports files, given by name, and returns the run."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "upload.zip").write_bytes(zipped(files))
        return client.import_folder(conference, Path(scratch, "upload.zip"), **options).wait()


def scores_csv(matrix):
    """Papers are p0, p1, … and reviewers r0, r1, …"""
    cells = (f"p{p},r{r},{score}\n" for p, row in enumerate(matrix) for r, score in enumerate(row))
    return "paper,reviewer,score\n" + "".join(cells)


def read_csv(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def reference(name):
    """Public data that may not be redistributed. It lies beside the checkout, if anywhere."""
    path = CHECKOUT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the reference data {name} is not beside the checkout")
    return path
