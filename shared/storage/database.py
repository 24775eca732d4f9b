"""Transactions, locks, the clock and bulk inserts, which work alike on SQLite and Postgres."""

import errno
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from peerage.shared.errors import DeploymentError

Tx = sa.Connection
Query = sa.Select[*tuple[Any, ...]]
Row = sa.Row[*tuple[Any, ...]]  # Its attributes are the columns in `schema`.
Values = Mapping[str, Any]

Result = TypeVar("Result")

# Without keepalives, a connection to a server that has vanished waits for hours.
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


class Database:
    """The connections to a SQLite or Postgres database."""

    def __init__(self, url: str, *, is_durable: bool = True) -> None:
        scheme, _, rest = url.partition("://")
        if scheme == "sqlite":
            self._engine = _sqlite(rest.removeprefix("/"), is_durable)
            self._autocommit = self._engine
            self._read_options: dict[str, Any] = {"begin": "BEGIN"}
        elif scheme in ("postgres", "postgresql", "postgresql+psycopg"):
            url = f"postgresql+psycopg://{rest}"
            self._engine = _postgres(url, pool_size=10, max_overflow=30, pool_pre_ping=True)
            self._autocommit = _postgres(
                url, max_overflow=0, isolation_level="AUTOCOMMIT", pool_reset_on_return=None
            )
            self._read_options = {"isolation_level": "REPEATABLE READ", "postgresql_readonly": True}
        else:
            raise DeploymentError("PEERAGE_DATABASE_URL must start with postgresql://")

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """Opens a read transaction, which sees one consistent snapshot and blocks nobody."""
        with self._engine.connect().execution_options(**self._read_options) as tx, tx.begin():
            yield tx

    def read_once(self, read: Callable[[Tx], Result]) -> Result:
        """Calls `read` in one round trip, with no snapshot and no connection check first.

        It is for the reads that every request makes.
        """
        if self._autocommit is not self._engine:
            # After a restart of the server, a pooled connection is dead.
            with suppress(sa.exc.OperationalError), self._autocommit.connect() as tx:
                return read(tx)
        with self.read() as tx:
            return read(tx)

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """Opens a transaction that commits when the block ends without an error."""
        with self._engine.begin() as tx:
            yield tx

    def close(self) -> None:
        self._engine.dispose()
        self._autocommit.dispose()


def is_disk_full(error: BaseException) -> bool:
    """Says whether an error of a file, of SQLite or of Postgres is for lack of room on the disk."""
    cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's error.
    return (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(cause, "sqlstate", None) == "53100"
    )


def _sqlite(path: str, is_durable: bool) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=path),
        connect_args={"timeout": 300, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -65536;"
            f"PRAGMA secure_delete = ON; PRAGMA synchronous = {'FULL' if is_durable else 'OFF'}"
        )

    @sa.event.listens_for(engine, "begin")
    def begin(tx: Tx) -> None:
        # A deferred transaction's first write fails at once if another has written meanwhile.
        tx.exec_driver_sql(tx.get_execution_options().get("begin", "BEGIN IMMEDIATE"))

    return engine


def _postgres(url: str, **pooling: Any) -> sa.Engine:
    engine = sa.create_engine(
        url, connect_args={"connect_timeout": 5, **_KEEPALIVES}, hide_parameters=True, **pooling
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        # A process that freezes in mid-transaction must not keep its locks for ever.
        connection.execute("SET idle_in_transaction_session_timeout = '2min'")
        connection.commit()

    return engine


def lock(tx: Tx, name: str) -> None:
    """Holds the lock `name` until the transaction ends. SQLite has only one writer anyway."""
    if tx.dialect.name == "postgresql":
        key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
        tx.execute(sa.select(sa.func.pg_advisory_xact_lock(key)))


def rows_in(tx: Tx, query: Query, column: str, values: Iterable[str | int]) -> Iterator[Row]:
    """Yields the rows whose `column` has any of the values, however many values there are."""
    remaining = iter(values)
    while batch := list(islice(remaining, 5000)):
        yield from tx.execute(query.where(query.selected_columns[column].in_(batch))).all()


def insert_many(tx: Tx, table: sa.Table, rows: Sequence[Values]) -> None:
    """Inserts rows that all have the same columns, by COPY on Postgres."""
    if rows:
        _send(tx, table, {name: map(itemgetter(name), rows) for name in rows[0]})


def insert_whole_rows(tx: Tx, table: sa.Table, rows: Sequence[Sequence[Any]]) -> None:
    """Inserts rows that have a value for each column in the table's order, which is quicker."""
    if rows:
        _send(tx, table, {c.name: map(itemgetter(at), rows) for at, c in enumerate(table.c)})


def _send(tx: Tx, table: sa.Table, values: Mapping[str, Iterable[Any]]) -> None:
    names = ", ".join(f'"{name}"' for name in values)
    # Rows are converted as they are sent, so that Postgres works on the first ones meanwhile.
    columns = [_driver_values(table.c[name], own, tx) for name, own in values.items()]
    connection: Any = tx.connection.driver_connection
    if tx.dialect.name == "postgresql":
        with connection.cursor().copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
            for row in zip(*columns, strict=True):
                copy.write_row(row)
    else:  # SQLAlchemy's own way spends three times as long on each row as SQLite does.
        statement = f"INSERT INTO {table.name} ({names}) VALUES ({', '.join('?' * len(columns))})"
        tx.exec_driver_sql(statement, list(zip(*columns, strict=True)))


def _driver_values(column: sa.Column[Any], values: Iterable[Any], tx: Tx) -> Iterable[Any]:
    """Converts a column's values to what the database driver takes."""
    if _is_json(column.type):
        return (None if value is None else json.dumps(value) for value in values)
    convert = column.type.dialect_impl(tx.dialect).bind_processor(tx.dialect)
    return map(convert, values) if convert else values


def _is_json(kind: sa.types.TypeEngine[Any]) -> bool:
    return isinstance(getattr(kind, "impl_instance", kind), sa.JSON)


def upsert(tx: Tx, table: sa.Table, rows: Sequence[Values]) -> None:
    """Inserts rows that all have the same columns, replacing any with the same primary key."""
    if not rows:
        return
    insert = _insert(tx, table)
    tx.execute(
        insert.on_conflict_do_update(
            index_elements=list(table.primary_key),
            set_={name: insert.excluded[name] for name in rows[0]},
        ),
        rows,
    )


def insert_new(tx: Tx, table: sa.Table, rows: Sequence[Values]) -> None:
    """Inserts rows that all have the same columns, skipping any whose primary key is taken."""
    if rows:
        tx.execute(_insert(tx, table).on_conflict_do_nothing(), rows)


def _insert(tx: Tx, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    return postgresql.insert(table) if tx.dialect.name == "postgresql" else sqlite.insert(table)


class Timestamp(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite drops the time zone, and Postgres answers in the session's zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class _Clock(FunctionElement[datetime]):
    type = Timestamp()
    inherit_cache = True


def now(plus: float = 0) -> sa.ColumnElement[datetime]:
    """Returns SQL for the database's current time, `plus` some seconds.

    Using one clock means that workers' own clocks are never compared.
    """
    return _Clock(sa.literal(float(plus)))


@compiles(_Clock, "postgresql")
def _postgres_clock(clock: _Clock, compiler: SQLCompiler, **options: Any) -> str:
    seconds = compiler.process(clock.clauses, **options)
    return f"(clock_timestamp() + make_interval(secs => {seconds}))"


@compiles(_Clock, "sqlite")
def _sqlite_clock(clock: _Clock, compiler: SQLCompiler, **options: Any) -> str:
    seconds = compiler.process(clock.clauses, **options)
    return f"strftime('%Y-%m-%d %H:%M:%f000', 'now', {seconds} || ' seconds')"
