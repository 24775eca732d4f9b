"""The commands that run and administer a deployment."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from peerage.backups import Manifest
    from peerage.shared.runtime.config import Config
    from peerage.shared.storage.database import Database, Tx

app = typer.Typer()
keys = typer.Typer(help="Manage API keys.", no_args_is_help=True)
app.add_typer(keys, name="keys")

Service = StrEnum("Service", ["gateway", "ingest", "scoring", "matching", "decisions"])

Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The embedded store; by default in the user's data folder."),
]
DataInstead = Annotated[
    Path | None,
    typer.Option(
        "--data", metavar="DIR", help="Use this embedded store, not the PEERAGE_*_URL ones."
    ),
]
Org = Annotated[str, typer.Option(metavar="NAME", help="The organisation; created if it is new.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]
Host = Annotated[str, typer.Option(help="The address to listen on.")]


@app.command()
def serve(port: Port = 8000, host: Host = "127.0.0.1", data: Data = None) -> None:
    """Run the gateway and all workers on the embedded store."""
    _serve(list(Service), _embedded_config(data), host, port)


@app.command()
def service(
    name: Service, port: Port = 8000, host: Host = "127.0.0.1", data: DataInstead = None
) -> None:
    """Run one service on PEERAGE_DATABASE_URL, PEERAGE_AMQP_URL and PEERAGE_BLOB_URL."""
    from peerage.shared.runtime.config import Config

    config = _embedded_config(data) if data else Config.distributed()
    _serve([name], config.model_copy(update={"warm": (name,)}), host, port)


@app.command()
def migrate(data: DataInstead = None) -> None:
    """Bring the schema at PEERAGE_DATABASE_URL up to date."""
    from peerage.shared.records import found_conflicts

    if data is None:
        _required_variable("PEERAGE_DATABASE_URL")
    with _database(data) as database:
        found_conflicts.migrate(database)
    print("The schema is up to date.", file=sys.stderr)


@app.command()
def institutions(
    file: Annotated[
        Path | None,
        typer.Argument(help="A ROR dump, or a list of universities with their domains, as JSON."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove the installed one.")] = False,
    data: DataInstead = None,
) -> None:
    """Install a registry of institutions, by which every conference finds more conflicts."""
    from peerage.services.ingest.readers import registry
    from peerage.services.ingest.readers.encoding import FileContent
    from peerage.shared.errors import BadInputError, ValidationReport, counted
    from peerage.shared.records import writer

    if (file is None) != remove:
        raise BadInputError("Give either the registry's file or --remove.")
    if file and not file.is_file():
        raise BadInputError(f"There is no file {file}.")
    _require_store(data)
    report = ValidationReport()
    new = registry.read(FileContent(file.name, file.read_bytes()), report) if file else None
    report.raise_faults()
    with _transaction(data) as tx:
        removed = writer.install_registry(tx, new).removed
    if new:
        print(f"Installed {counted(len(new.entries), 'institution')}.", file=sys.stderr)
    else:
        print("Removed the registry." if removed else "No registry is installed.", file=sys.stderr)


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], data: DataInstead = None
) -> None:
    """Back up a deployment's database and blobs, while it runs."""
    from peerage import backups

    _require_store(data)
    with _database(data) as database:
        _print_contents("Backed up", backups.back_up(database, _blob_url(data), folder))


@app.command()
def restore(
    folder: Annotated[Path, typer.Argument(help="A folder that `peerage backup` wrote.")],
    data: DataInstead = None,
    check: Annotated[bool, typer.Option("--check", help="Only verify the backup.")] = False,
) -> None:
    """Verify a backup, and restore it into an empty deployment that is not running."""
    from peerage import backups

    if check:
        _print_contents("Verified", backups.verify(folder))
        return
    with _database(data) as database:
        _print_contents("Verified and restored", backups.restore(database, _blob_url(data), folder))


@keys.command()
def create(
    org: Org,
    name: Annotated[str, typer.Option(help="What the key is for.")] = "",
    conference: Annotated[
        str | None, typer.Option(metavar="ID", help="Limit the key to this conference.")
    ] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Limit the key to reading.")
    ] = False,
    data: Data = None,
) -> None:
    """Print a new API key for an organisation. Only its hash is stored, so it is shown once."""
    from peerage.shared.identity import keys

    with _transaction(data) as tx:
        secret = keys.create(tx, org, name, conference, read_only)
    print(secret)


@keys.command()
def revoke(data: Data = None) -> None:
    """Revoke the key that is given on standard input."""
    from peerage.shared.errors import BadInputError
    from peerage.shared.identity import keys

    secret = sys.stdin.readline().strip()
    with _transaction(data) as tx:
        if not keys.revoke(tx, secret):
            raise BadInputError("There is no such key.")


@app.command()
def invite(
    org: Org,
    email: Annotated[str, typer.Option(help="The organizer's email address.")],
    data: Data = None,
) -> None:
    """Print a link with which an organizer creates their account, or resets their password."""
    from peerage.shared.identity import accounts, keys

    with _transaction(data) as tx:
        secret = accounts.invite(
            tx, keys.organisation_named(tx, org), email.lower(), organizer=True
        )
    if not (base := os.environ.get("PEERAGE_PUBLIC_URL", "").rstrip("/")):
        print("Put the gateway's address before this path, and open it:", file=sys.stderr)
    print(f"{base}/join/{secret}")


@app.command()
def dead_letters(
    replay: Annotated[
        bool, typer.Option("--replay", help="Also send each message back to its service.")
    ] = False,
) -> None:
    """List the messages at PEERAGE_AMQP_URL that no service could process."""
    import asyncio
    import json

    from peerage.shared.runtime.events.rabbit import RabbitBus

    async def read_dead_letters() -> list[tuple[str, bytes]]:
        bus = RabbitBus(_required_variable("PEERAGE_AMQP_URL"))
        try:
            return await bus.dead_letters(replay=replay)
        finally:
            await bus.close()

    for key, body in asyncio.run(read_dead_letters()):
        print(json.dumps({"routing_key": key, "body": body.decode(errors="replace")}))


def _require_store(data: Path | None) -> None:
    from peerage.shared.errors import BadInputError

    if data and not (data / "peerage.db").is_file():
        raise BadInputError(f"There is no store in {data}.")


def _blob_url(data: Path | None) -> str:
    """Returns the blob storage URL of the deployment whose database `_database` opens."""
    if data is None and os.environ.get("PEERAGE_DATABASE_URL"):
        return _required_variable("PEERAGE_BLOB_URL")
    return _embedded_config(data).blob_url


def _print_contents(done: str, manifest: "Manifest") -> None:
    from peerage.shared.errors import counted

    rows = sum(table.rows for table in manifest.tables.values())
    parts = [
        counted(manifest.tables["conferences"].rows, "conference"),
        counted(rows, "row"),
        counted(sum(map(len, manifest.blobs.values())), "blob"),
    ]
    print(f"{done} {', '.join(parts)}, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC.")


def _required_variable(variable: str) -> str:
    from peerage.shared.errors import DeploymentError

    if not (value := os.environ.get(variable)):
        raise DeploymentError(f"{variable}: a value is required")
    return value


def _embedded_config(data: Path | None) -> "Config":
    """Returns the embedded store's configuration, after bringing its schema up to date."""
    import platformdirs

    from peerage.shared.records import found_conflicts
    from peerage.shared.runtime.config import Config
    from peerage.shared.storage.database import Database

    config = Config.embedded(data or platformdirs.user_data_path("peerage"))
    with closing(Database(config.database_url)) as database:
        found_conflicts.migrate(database)
    return config


@contextmanager
def _transaction(data: Path | None) -> Iterator["Tx"]:
    """Opens a write transaction. Refuses a database whose schema is not this version's."""
    from peerage.shared.storage import migrations

    with _database(data) as database:
        migrations.require_current(database)
        with database.write() as tx:
            yield tx


@contextmanager
def _database(data: Path | None) -> Iterator["Database"]:
    """Opens the store in `data`, or else PEERAGE_DATABASE_URL, or else the default store."""
    from peerage.shared.storage.database import Database

    url = None if data else os.environ.get("PEERAGE_DATABASE_URL")
    with closing(Database(url or _embedded_config(data).database_url)) as database:
        yield database


def _serve(names: Sequence[str], config: "Config", host: str, port: int) -> None:
    """Serves the named services on one port until the process is stopped."""
    import logging

    import uvicorn

    from peerage import launcher, stores
    from peerage.shared.identity import accounts
    from peerage.shared.runtime import logs
    from peerage.shared.runtime.service import Backend
    from peerage.shared.storage import migrations

    logs.configure()
    log = logging.getLogger("peerage")
    with launcher.listen(host, port) as listener, ExitStack() as stack:
        if "gateway" not in names and not config.advertised_url:
            config = config.model_copy(update={"advertised_url": launcher.url_of(listener)})
        backend = Backend.connect(config)
        migrations.require_current(backend.database)
        if config.amqp_url is None:
            stack.enter_context(stores.in_use(backend))
        app = launcher.compose(launcher.create_apps(names, backend), backend)
        log.info("Serving %s at http://%s:%d", ", ".join(names), host, listener.getsockname()[1])
        if "gateway" in names:
            with backend.database.write() as tx:
                secret = accounts.invite_first_organizer(tx)
            if secret:
                link = f"{config.public_url or launcher.url_of(listener)}/join/{secret}"
                print(f"To create the first organizer, open {link}", flush=True)
        uvicorn.Server(launcher.server_config(app)).run([listener])
