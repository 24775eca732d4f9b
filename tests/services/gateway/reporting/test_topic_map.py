import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peerage.services.gateway.reporting.topic_map import HEIGHT, WIDTH, tiles


@given(st.lists(st.integers(1, 500), min_size=1, max_size=41))
@settings(derandomize=True, max_examples=50)
def test_tiles_fill_the_map_in_proportion_and_do_not_overlap(sizes):
    boxes = [tile.box for tile in tiles({str(at): n for at, n in enumerate(sizes)}, None)]
    shares = [width * height / (WIDTH * HEIGHT) for _, _, width, height in boxes]
    assert shares == pytest.approx([size / sum(sizes) for size in sizes])
    for (x, y, w, h), (left, top, width, height) in itertools.combinations(boxes, 2):
        across = min(x + w, left + width) - max(x, left)
        down = min(y + h, top + height) - max(y, top)
        assert min(across, down) < 1e-6


def test_cover_is_against_the_conferences_own_ratio():
    found = tiles({"ferns": 10, "moss": 10, "lichens": 10}, [2, 11, 17])
    assert [tile.cover for tile in found] == ["thin", "even", "ample"]
