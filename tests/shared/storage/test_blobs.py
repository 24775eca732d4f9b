import hashlib

import pytest

from peerage.shared.errors import DeploymentError
from peerage.shared.storage.blobs import open_blobs


def test_a_blob_is_found_by_its_content_in_its_own_organisation_only(tmp_path):
    ours, theirs = (open_blobs(tmp_path.as_uri(), name) for name in ("ours", "theirs"))
    digest = ours.put(b"moss")
    assert digest == hashlib.sha256(b"moss").hexdigest()
    assert ours.get(digest) == b"moss"
    with pytest.raises(FileNotFoundError):
        theirs.get(digest)


def test_a_write_that_breaks_off_leaves_nothing(tmp_path):
    def write():
        with open_blobs(tmp_path.as_uri(), "ours").create() as blob:
            blob.write(b"half")
            raise ConnectionError

    with pytest.raises(ConnectionError):
        write()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_url_that_names_no_store_is_refused():
    with pytest.raises(DeploymentError, match="PEERAGE_BLOB_URL"):
        open_blobs("blobs", "ours")
