import pytest

from peerage.shared import synthetic


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return synthetic.generate(8).write(tmp_path_factory.mktemp("synthetic"), pdfs=True)
