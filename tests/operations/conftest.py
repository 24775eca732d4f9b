import shutil

import pytest

from peerage import embedded
from peerage.shared import synthetic
from tests.operations.test_storage import matched


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return synthetic.generate(8).write(tmp_path_factory.mktemp("synthetic"), pdfs=True)


@pytest.fixture(scope="session")
def original_store(tmp_path_factory, folder):
    store = tmp_path_factory.mktemp("original") / "store"
    with embedded.start(store) as client:
        run = matched(client, folder)
        client.decide(run.conference).wait()
    # Moved away, so that a copy which still used the original's files would fail.
    return store.rename(store.with_name("moved")), run


@pytest.fixture
def stored_run(original_store, tmp_path):
    """The assignment in `tmp_path / "store"`, a copy of an embedded store with decisions."""
    store, run = original_store
    shutil.copytree(store, tmp_path / "store")
    return run
