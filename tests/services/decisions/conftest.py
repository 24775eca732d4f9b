import pytest


@pytest.fixture
def decided(client, conference):
    """Decides, and returns the run with its rows by paper."""

    def decided(**settings):
        run = client.decide(conference, **settings).wait()
        return run, {row.paper: row for row in client.decisions(run)}

    return decided
