import pytest


@pytest.fixture
def listing(client, conference):
    def listing(kind, *fields):
        return [tuple(row[field] for field in fields) for row in client.records(conference, kind)]

    return listing
