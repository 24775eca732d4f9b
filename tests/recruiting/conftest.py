import pytest

from tests.support import prospects
from tests.support.folders import imported


@pytest.fixture
def load(client, conference):
    """Imports the prospects' conference with some files replaced, or with None left out."""

    def load(files=(), **options):
        folder = {name: own for name, own in (prospects.FOLDER | dict(files)).items() if own}
        return imported(client, conference, folder, check=False, prepare=False, **options)

    return load
