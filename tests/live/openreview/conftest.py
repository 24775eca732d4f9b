import pytest

from peerage.live.openreview import api, connection, proposals
from tests.support.platforms.openreview import VENUE, OpenReview


@pytest.fixture
def site(request, monkeypatch):
    """A venue whose clock is also the client's, so that no wait takes real time."""
    with OpenReview(**getattr(request, "param", {})).running() as site:
        monkeypatch.setattr(connection, "time", site.clock)
        yield site


@pytest.fixture
def chair(site, chair_of, monkeypatch):
    monkeypatch.setattr(api, "_PAGE", 3)
    monkeypatch.setattr(proposals, "_EDGES", 3)
    return chair_of(site, "openreview", VENUE)


@pytest.fixture
def with_password(site, chair, monkeypatch):
    monkeypatch.delenv("OPENREVIEW_TOKEN")
    monkeypatch.setenv("OPENREVIEW_USERNAME", "chair@conf.example")
    monkeypatch.setenv("OPENREVIEW_PASSWORD", site.password)
