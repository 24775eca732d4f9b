import threading
from contextlib import closing

import pytest

from peerage import backups
from peerage import embedded as in_process
from peerage.client import ApiError, BadInputError
from peerage.shared.storage.database import Database
from tests.operations.test_storage import matched
from tests.support import commands, stacks


@pytest.fixture(params=["sqlite", "postgres"])
def running(request, tmp_path):
    (home := tmp_path / "running").mkdir()
    if request.param == "sqlite":
        deployment = stacks.embedded(home)
    else:
        deployment = stacks.distributed(
            home, *map(request.getfixturevalue, ("postgres", "rabbitmq"))
        )
    with deployment as stack:
        yield stack


def test_a_backup_is_whole_while_conferences_change_and_go(running, folder, tmp_path, monkeypatch):
    key, copy, over = running.new_key(), backups._copied, threading.Event()
    with running.client(key) as client, running.client(key) as other:
        kept, deleted = matched(client, folder), matched(client, folder)
        saved = client.download(deleted, "alternates.csv", tmp_path).read_bytes()

        def keep_changing():
            while not over.wait(0.01):
                other.save(kept.conference, "bids", [{"paper": "1", "reviewer": "r1", "bid": "no"}])
                other.delete_conference(other.create_conference("Brief").id)

        def copy_after_a_deletion(*arguments):
            if deleted.conference in [each.id for each in client.conferences()]:
                client.delete_conference(deleted.conference)
            return copy(*arguments)

        monkeypatch.setattr(backups, "_copied", copy_after_a_deletion)
        (changing := threading.Thread(target=keep_changing)).start()
        try:
            backups.back_up(running.database, running.settings["blob_url"], tmp_path / "backup")
        finally:
            over.set()
            changing.join()
    result = stacks.peerage("restore", tmp_path / "backup", "--data", tmp_path / "store")
    assert result.stdout.startswith("Verified and restored"), result.stderr
    with stacks.embedded(tmp_path) as restored, restored.client(key) as client:
        assert client.download(deleted, "alternates.csv", tmp_path).read_bytes() == saved
        assert client.match(deleted.conference).wait().total == deleted.total


def test_a_store_moves_to_postgres_with_every_row(postgres, stored_run, tmp_path):
    urls = {"database_url": postgres.new_database(), "blob_url": (tmp_path / "blobs").as_uri()}
    for command, settings in (
        (["backup", tmp_path / "first", "--data", tmp_path / "store"], {}),
        (["migrate"], urls),
        (["restore", tmp_path / "first"], urls),
        (["backup", tmp_path / "second"], urls),
    ):
        result = commands.peerage(*command, **settings)
        assert result.returncode == 0, result.stderr
    first, second = (backups.verify(tmp_path / name) for name in ("first", "second"))
    assert first.blobs == second.blobs
    for name in first.tables:
        assert list(backups._rows(tmp_path / "first", name)) == list(
            backups._rows(tmp_path / "second", name)
        )
    assert "has data already" in commands.peerage("restore", tmp_path / "first", **urls).stderr


def test_what_is_missing_or_damaged_is_named(stored_run, tmp_path):
    store, backup = tmp_path / "store", tmp_path / "backup"
    with in_process.start(store) as client:
        content = client.download(stored_run, "alternates.csv", tmp_path).read_bytes()
        assert commands.peerage("backup", backup, "--data", store).returncode == 0
        (blob,) = (path for path in store.glob("blobs/*/*/*") if path.read_bytes() == content)
        blob.unlink()
        with pytest.raises(ApiError, match="missing from blob storage"):
            client.download(stored_run, "alternates.csv", tmp_path)
    assert blob.name in commands.peerage("backup", tmp_path / "lacking", "--data", store).stderr
    (backup / blob.relative_to(store)).write_bytes(b"other")
    with (
        closing(Database(f"sqlite:///{tmp_path / 'new.db'}")) as database,
        pytest.raises(BadInputError, match=blob.name),
    ):
        backups.restore(database, str(tmp_path / "new"), backup)
