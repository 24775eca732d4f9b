"""One pace for each site, whoever asks it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from peerage.services.ingest.web.pace import Pace
from peerage.services.ingest.web.visitor import BlockedError, LimitError, Visitor
from peerage.shared.runtime import outbound
from peerage.shared.runtime.config import Config
from tests.support import web
from tests.support.processes import LOOPBACK


@pytest.mark.everywhere
def test_of_many_workers_that_ask_at_once_only_one_has_the_turn(database):
    with ThreadPoolExecutor(8) as pool:
        waits = sorted(pool.map(lambda _: Pace(database).take_turn("moss.example", 600), range(8)))
    assert waits[0] == 0
    assert min(waits[1:]) > 0
    assert Pace(database).take_turn("fern.example", 600) == 0


def test_a_shorter_hold_does_not_end_a_longer_one(pace):
    pace.hold("moss.example", 3000)
    pace.hold("moss.example", 0)
    assert pace.take_turn("moss.example", 1) > 600


@pytest.mark.parametrize(("answer", "delay"), [("page", 900), ((429, {"Retry-After": "900"}), 0)])
def test_a_second_link_waits_for_what_the_first_was_told(pace, answer, delay):
    config = Config(
        database_url="", blob_url="", allowed_networks=LOOPBACK, crawl_delay_seconds=delay
    )
    with web.site({"/a": answer, "/b": "page"}) as site, outbound.client(config, 10) as http:
        first, second = (Visitor(http, config, pace, bytes.decode, print) for _ in range(2))
        try:
            first.get(f"{site.url}/a", api={})
        except BlockedError:
            assert not delay
        with pytest.raises(LimitError, match="is not to be asked for"):
            second.get(f"{site.url}/b", api={})
        assert [path for path, *_ in site.requests] == ["/a"]
