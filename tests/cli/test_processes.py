"""A command as a process: what it starts, what it leaves behind, and two of them at once."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import huggingface_hub.constants
import numpy as np
import psutil
import pytest

from peerage import embedded, stores
from peerage.client import BadInputError
from peerage.shared import synthetic
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.synthetic.conference import write_table
from tests.support import commands, stacks
from tests.support.folders import read_csv, scores_csv, write
from tests.support.processes import until

ENDINGS = signal.SIGINT, signal.SIGHUP, signal.SIGTERM


@contextmanager
def deciding(tmp_path):
    """Yields a command that is in the middle of a long job, with its own temporary folder."""
    (folder := tmp_path / "in").mkdir()
    (tmp_path / "tmp").mkdir()
    write_table(folder / "reviews.csv", synthetic.generate(200).reviews())
    command = [*stacks.PEERAGE, "decide", folder, "--out", tmp_path / "out"]
    with subprocess.Popen(
        [*command, "--set", "decisions.draws=1000000"],
        env=stacks.environment() | {"TMPDIR": str(tmp_path / "tmp")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: [
            signal.signal(each, signal.SIG_DFL) for each in ENDINGS
        ],  # as at a terminal
    ) as process:
        try:
            assert any(b"Calibrating" in line for line in process.stderr)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_command_that_is_ended_leaves_no_submissions_behind(tmp_path, ending):
    with deciding(tmp_path) as process:
        assert psutil.Process(process.pid).children() == []
        assert list((tmp_path / "tmp").rglob("peerage.db"))
        process.stderr.close()  # as when the terminal has gone
        while process.poll() is None:  # as somebody impatient would
            process.send_signal(ending)
            time.sleep(0.005)
        assert process.returncode != 0
    assert [*(tmp_path / "tmp").iterdir(), *(tmp_path / "out").iterdir()] == []


def test_a_second_command_on_one_out_is_refused_until_the_first_is_gone(tmp_path, monkeypatch):
    other = write(tmp_path / "other", {"scores.csv": scores_csv([[1, 2, 3]])})
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    with deciding(tmp_path) as process:
        refused = commands.peerage("match", other, "--out", tmp_path / "out")
        assert (refused.returncode, "Another peerage command" in refused.stderr) == (2, True)
        with stores.temporary():
            assert list((tmp_path / "tmp").rglob("peerage.db"))
        process.kill()
        until(lambda: process.poll() is not None)
    assert commands.peerage("match", other, "--out", tmp_path / "out").returncode == 0
    assert [*(tmp_path / "tmp").iterdir(), *(tmp_path / "out").glob(".*")] == []


def test_a_large_file_is_read_where_it_is_and_the_store_may_be_the_out_folder(tmp_path):
    scores = np.random.default_rng(0).random((300, 600))
    ids = {"papers": np.arange(300).astype(str), "reviewers": np.arange(600).astype(str)}
    (folder := tmp_path / "in").mkdir()
    np.savez(folder / "scores.npz", scores=scores, **ids)
    assert commands.peerage("match", folder, "--out", tmp_path / "linked").returncode == 0
    both = tmp_path / "uploaded"
    assert commands.peerage("match", folder, "--out", both, "--data", both).returncode == 0
    linked, uploaded = (read_csv(out / "assignment.csv") for out in (tmp_path / "linked", both))
    assert (len(linked), linked) == (900, uploaded)


def test_a_matrix_that_is_replaced_while_a_command_runs_is_not_misread(tmp_path):
    (folder := tmp_path / "in").mkdir()
    ids = {"papers": ["1"], "reviewers": ["a", "b", "c"]}
    np.savez(folder / "scores.npz", scores=[[0.1, 0.2, 0.3]], **ids)
    os.utime(folder / "scores.npz", (0, 0))
    with embedded.start(in_threads=["ingest", "matching"]) as client:
        conference = client.create_conference("Synthetic").id
        client.import_folder(conference, folder).wait()
        np.savez(folder / "scores.npz", scores=[[0.3, 0.2, 0.1]], **ids)
        with pytest.raises(BadInputError, match="npz was changed while the command ran"):
            client.match(conference).wait()


@pytest.mark.parametrize("token", ["guessed", "0" * 64])
def test_a_link_in_somebody_elses_zip_is_not_followed(tmp_path, token):
    (private := tmp_path / "private.csv").write_text("id,title\n1,Confidential\n")
    zipped = b"".join(zip_chunks([(token, [json.dumps([["papers.csv", str(private)]]).encode()])]))
    (upload := tmp_path / "upload.zip").write_bytes(zipped)
    with embedded.start(in_threads=["ingest"]) as client:
        conference = client.create_conference("Synthetic").id
        with pytest.raises(BadInputError):
            client.import_folder(conference, upload).wait()
        assert list(client.records(conference, "papers")) == []


def test_a_small_match_loads_only_what_it_uses(tmp_path):
    folder = write(tmp_path / "in", {"scores.csv": scores_csv([[1, 2, 3]])})
    command = [sys.executable, "-X", "importtime", "-m", "peerage", "match", folder, "--out"]
    done = subprocess.run([*command, tmp_path / "out"], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "peerage.services.matching.jobs.assignment" in loaded
    unwanted = {"alembic", "numba", "onnxruntime", "pymupdf", "scipy.optimize", "openpyxl"}
    assert not loaded & {*unwanted, "peerage.services.gateway.console.pages"}


def test_the_encoders_library_keeps_no_telemetry(tmp_path):
    files = {
        "papers.csv": "id,title\n1,Mosses of the north\n",
        "archives/ada.csv": "title\nNorthern mosses\n",
    }
    homes = {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "HF_HOME": huggingface_hub.constants.HF_HOME,
    }
    env = {k: v for k, v in stacks.environment().items() if k != "ORT_DISABLE_TELEMETRY"} | homes
    command = ["score", write(tmp_path / "in", files), "--set", "scoring.model=embedding"]
    subprocess.run([*stacks.PEERAGE, *command, "--out", tmp_path / "out"], env=env, check=True)
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["peerage"]
