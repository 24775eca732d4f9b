"""Only the text that a reader sees counts."""

import pymupdf
import pytest

from peerage.services.ingest.pdfs.extraction import extract
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import digest_of
from tests.support.notices import told

PLANTED = "the auction pays each bidder and the market clears at the second price of the round"
BOX = 60, 480, 560, 560
WHITE, BLACK = (1, 1, 1), (0, 0, 0)


def planted(*, under=None, over=None, at=500, page=0, **looks):
    with pymupdf.open() as document:
        first = document.new_page()
        first.insert_text((72, 90), "A Synthetic Study of Moss", fontsize=17)
        lines = ["Abstract", "We study moss.", "", "1 Introduction", "Moss is green."]
        first.insert_text((72, 170), lines, fontsize=10)
        while len(document) <= page:
            document.new_page()
        sheet = document[page]
        if under:
            sheet.draw_rect(BOX, fill=under)
        sheet.insert_text((72, at), [PLANTED] * 3, **{"fontsize": 10} | looks)
        if over:
            sheet.draw_rect(BOX, fill=over, color=over)
        return document.tobytes()


@pytest.mark.parametrize(
    "how",
    [
        {"color": WHITE},
        {"color": (0.98, 0.98, 0.97), "page": 3},
        {"color": WHITE, "at": 170},
        {"fontsize": 1},
        {"fontsize": 4},
        {"render_mode": 3},
        {"fill_opacity": 0.01},
        {"under": BLACK},
        {"over": WHITE},
    ],
    ids=str,
)
def test_hidden_text_is_left_out_and_reported(how):
    read = extract(planted(**how))
    assert "auction" not in read.title + read.abstract + read.body
    assert "green" in read.abstract + read.body
    assert read.hidden_text.startswith(PLANTED)


@pytest.mark.parametrize("how", [{"color": WHITE, "under": BLACK}, {"under": (0.9, 0.9, 1)}, {}])
def test_text_that_stands_out_from_its_background_is_ordinary(how):
    read = extract(planted(**how))
    assert (PLANTED in read.abstract + read.body, read.hidden_text) == (True, "")


def test_the_invisible_text_over_a_scan_is_ordinary():
    with pymupdf.open(stream=planted()) as printed, pymupdf.open() as scan:
        page = scan.new_page(width=printed[0].rect.width, height=printed[0].rect.height)
        page.insert_image(page.rect, pixmap=printed[0].get_pixmap(dpi=100))
        page.insert_text((72, 500), [PLANTED] * 3, fontsize=10, render_mode=3)
        read = extract(scan.tobytes())
    assert (PLANTED in read.title + read.abstract + read.body, read.hidden_text) == (True, "")


class TestAPdfThatWasReadEarlier:
    @pytest.fixture
    def stack(self, embedded):
        return embedded

    def test_is_read_again_before_a_match(self, stack, client, conference, upload):
        def match():
            [pair] = client.pairs(client.match(conference, reviewers_per_paper=1).wait())
            return pair.reviewer

        def set_reading(**values):
            with stack.database.write() as tx:
                reading = schema.extractions.update().filter_by(pdf=digest_of(pdf))
                tx.execute(reading.values(**values))

        pdf = planted(color=WHITE)
        files = {"pdfs/1.pdf": pdf, "conference.toml": '[scoring]\nmodel = "lm"\n'}
        [item] = told(upload(files))["hidden_text"]
        assert item.startswith("paper 1 (")
        set_reading(body=f"{PLANTED} " * 50, hidden_text="")
        client.save(conference, "papers", [{"id": "1", "title": "Mosses"}])
        titles = {"moss": "Green moss", "market": PLANTED}
        client.save(
            conference, "archives", [{"reviewer": r, "title": t} for r, t in titles.items()]
        )
        assert match() == "market"
        set_reading(version=0)
        assert match() == "moss"
