"""Replies that break off, from a real socket."""

import pytest

from peerage.client import Client, UnavailableError
from tests.support import web

CUT = (200, {"Content-Length": "1000"})  # The connection closes before any of that has come.
CUT_REFUSAL = (422, {"Content-Length": "1000"})


@pytest.mark.parametrize("cut", [CUT, CUT_REFUSAL])
def test_a_reply_that_is_cut_is_asked_for_again_under_the_same_key(cut):
    with (
        web.site({"/v1/thing": [cut, '{"whole": true}']}) as site,
        Client(site.url, "key", trust_env=False) as client,
    ):
        assert client.session.call("POST", "/v1/thing") == {"whole": True}
    first, second = (headers["Idempotency-Key"] for _, headers, _ in site.requests)
    assert first == second


def test_a_download_that_is_cut_is_made_again_and_never_leaves_half_a_file(tmp_path):
    target = tmp_path / "papers.csv"
    with (
        web.site({"/once": [CUT, "id"], "/always": CUT}) as site,
        Client(site.url, "key", retries=1, trust_env=False) as client,
    ):
        client.session.download("/once", target)
        for ask in (
            lambda: client.session.download("/always", target),
            lambda: client.session.call("GET", "/always"),
        ):
            with pytest.raises(UnavailableError, match="cannot be reached"):
                ask()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("papers.csv", "id")]
    assert len(site.requests) == 6
