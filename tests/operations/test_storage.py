import os
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

from peerage import embedded
from peerage.shared.identity import keys
from peerage.shared.records import erasure
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import open_blobs, s3
from tests.support import programs, servers, stacks


def matched(client, folder):
    conference = client.create_conference("Synthetic", {"scoring": {"model": "lm"}}).id
    client.import_folder(conference, folder, prepare=False)
    return client.match(conference).wait()


def held(stack, client):
    """The organisation's blobs, by their content."""
    with stack.database.read() as tx:
        key = keys.find(tx, stacks.key_of(client))
    blobs = open_blobs(stack.settings["blob_url"], key.organisation)
    return [blobs.get(name) for name in blobs.written_before(datetime.now(UTC) + timedelta(days=1))]


def test_services_with_no_shared_disk_work_on_s3_and_erase_from_it(
    tmp_path, postgres, rabbitmq, folder, monkeypatch
):
    with servers.s3() as variables:
        for variable in variables.items():
            monkeypatch.setenv(*variable)
        with (
            stacks.distributed(
                tmp_path, postgres, rabbitmq, blob_url="s3://blobs", blob_grace_seconds=0
            ) as stack,
            stack.client() as client,
        ):
            run = matched(client, folder)
            assert next(client.reviewers_for(run.conference, "1")).score > 0
            assert any(blob.startswith(b"%PDF") for blob in held(stack, client))
            assert not (tmp_path / "blobs").exists()
            client.delete_conference(run.conference)
            assert not any(b"%PDF" in blob for blob in held(stack, client))


def test_deleting_a_conference_erases_what_no_other_needs_after_its_grace(distributed, folder):
    with distributed.client() as client:
        first, second = matched(client, folder), matched(client, folder)
        client.delete_conference(first.conference)
        assert client.match(second.conference).wait().total == second.total
        assert "features" not in [job.kind for job in client.jobs(second.conference)]
        client.delete_conference(second.conference)
        assert any(blob.startswith(b"%PDF") for blob in held(distributed, client))
        with distributed.database.write() as tx:
            organisation = keys.find(tx, stacks.key_of(client)).organisation
            earlier = datetime.now(UTC) - timedelta(hours=1, seconds=1)
            tx.execute(
                schema.unused_blobs.update()
                .filter_by(organisation_id=organisation)
                .values(since=earlier)
            )
            erasure.collect(
                tx, organisation, open_blobs(distributed.settings["blob_url"], organisation), 3600
            )
        assert len(held(distributed, client)) == 1  # the archives' word counts
        log = [entry["action"] for entry in client.session.items("/v1/audit-log")]
        assert log == ["delete_conference"] * 2
    with distributed.database.read() as tx:
        for table in schema.metadata.sorted_tables:
            if "conference_id" in table.c and table is not schema.outbox:
                assert (
                    tx.execute(table.select().filter_by(conference_id=second.conference)).first()
                    is None
                )


def test_a_backup_of_postgres_and_the_blobs_is_restored(
    tmp_path, distributed, postgres, rabbitmq, folder
):
    tools, key = programs.require("initdb").parent, distributed.new_key()
    with distributed.client(key) as client:
        run = matched(client, folder)
        saved = client.download(run, "alternates.csv", tmp_path).read_bytes()
    dump, database = tmp_path / "peerage.dump", postgres.new_database()
    subprocess.run(
        [
            tools / "pg_dump",
            "--format=custom",
            f"--file={dump}",
            distributed.settings["database_url"],
        ],
        check=True,
    )
    shutil.copytree(distributed.settings["blob_url"].removeprefix("file://"), tmp_path / "blobs")
    subprocess.run([tools / "pg_restore", f"--dbname={database}", dump], check=True)
    with (
        stacks.distributed(tmp_path, postgres, rabbitmq, database_url=database) as restored,
        restored.client(key) as client,
    ):
        assert client.download(run, "alternates.csv", tmp_path).read_bytes() == saved
        assert client.match(run.conference).wait().total == run.total


def test_a_copy_of_the_embedded_store_is_a_backup(tmp_path, stored_run):
    with embedded.start(tmp_path / "store") as client:
        assert client.match(stored_run.conference).wait().total == stored_run.total


def test_a_transfer_from_s3_has_no_short_time_limit_unless_the_operator_sets_one(monkeypatch):
    monkeypatch.setattr(os, "environ", {"AWS_READ_TIMEOUT": "9s"})
    s3._store.__wrapped__("s3://blobs")
    assert os.environ == {"AWS_TIMEOUT": "24h", "AWS_READ_TIMEOUT": "9s"}
