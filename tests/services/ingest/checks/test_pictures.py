"""The picture of a page, and what the sandbox does when an inspection fails."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pymupdf
import pytest

from peerage.services.ingest.pdfs import pictures
from peerage.services.ingest.pdfs.inspection import Inspection
from peerage.services.ingest.pdfs.sandbox import Sandbox
from tests.services.ingest.checks.papers import Typesetter, paper


def marked_area(png):
    """Returns the box around the red marks, as shares of the picture's width and height."""
    image = pymupdf.Pixmap(png)
    pixels = np.frombuffer(image.samples, np.uint8).reshape(image.height, image.width, 3)
    rows, columns = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 1] < 60))
    assert image.width == 900
    corners = columns.min(), rows.min(), columns.max(), rows.max()
    return tuple(corners / np.array([image.width, image.height] * 2))


@pytest.mark.parametrize(
    ("rotation", "box", "area"),
    [
        (0, (153, 198, 306, 396), (0.25, 0.25, 0.5, 0.5)),
        (90, (153, 198, 306, 396), (0.5, 0.25, 0.75, 0.5)),
        (0, (153, 900, 306, 910), (0.25, 0.99, 0.5, 1)),  # below the page
    ],
)
def test_a_box_is_marked_where_the_reader_sees_it(rotation, box, area):
    pdf = Typesetter().pdf(lambda document: document[0].set_rotation(rotation))
    assert marked_area(pictures.draw(pdf, 1, [box], [])) == pytest.approx(area, abs=0.01)


def test_a_phrase_is_marked_even_in_white():
    pdf = Typesetter().pdf(lambda d: d[0].insert_text((306, 594), "Sedge", color=(1, 1, 1)))
    left, _, _, bottom = marked_area(pictures.draw(pdf, 1, [], ["sedge"]))
    assert (left, bottom) == pytest.approx((0.5, 0.75), abs=0.01)


def test_threads_get_their_own_pages_and_a_bad_page_is_none(tmp_path):
    (tmp_path / "paper").write_bytes(paper())
    (tmp_path / "bad").write_bytes(b"moss")
    requests = [("paper", 1), ("bad", 1), ("paper", 2), ("paper", 9), ("paper", 0), ("paper", 3)]
    with closing(Sandbox(20, 2**31)) as sandbox, ThreadPoolExecutor(6) as pool:
        drawn = list(pool.map(lambda r: sandbox.draw(tmp_path / r[0], r[1], [], []), requests))
    first, second, third = (pictures.draw(paper(), page, [], []) for page in (1, 2, 3))
    assert drawn == [first, None, second, None, None, third]


@pytest.mark.parametrize("failure", ["1 / 0", "os.kill(os.getpid(), signal.SIGALRM)"])
def test_a_failed_inspection_keeps_the_reading(tmp_path, monkeypatch, failure):
    """Python imports `sitecustomize` as it starts, which here breaks the sandbox's inspection."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os, signal\n"
        "from peerage.services.ingest.pdfs import inspecting\n"
        f"inspecting.inspect = lambda *_: {failure}\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    (tmp_path / "paper").write_bytes(paper())
    with closing(Sandbox(20, 2**31)) as sandbox:
        reading, inspection = sandbox.extract_and_inspect(tmp_path / "paper")
        assert sandbox.extract(tmp_path / "paper") == reading
    assert (reading.title, reading.error) == ("A Synthetic Study of Moss", None)
    assert "could not be inspected" in Inspection.from_json(inspection).problem
