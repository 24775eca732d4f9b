import pytest

from tests.support.folders import read_csv


@pytest.fixture
def panel(client, conference):
    """Matches, and returns the run with its sorted pairs."""

    def panel(**settings):
        run = client.match(conference, **settings).wait()
        return run, sorted((pair.paper, pair.reviewer) for pair in client.pairs(run))

    return panel


@pytest.fixture
def table(client, tmp_path):
    """Returns the rows of one of a run's files."""
    return lambda run, name: read_csv(client.download(run, name, tmp_path))
