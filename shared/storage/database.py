"""Transactions, locks, the clock and bulk inserts, which work alike on SQLite and Postgres."""

import errno
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic_core import from_json, to_json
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

_MOST_LISTED = 5000
_ROWS_PER_BLOCK = 2000
_ROWS_PER_STATEMENT = 500  # SQLite takes 32,766 values in one.
_MANY_ROWS = 20_000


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
        json_deserializer=_parsed_json,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.executescript(
            "PRAGMA page_size = 16384;"  # Only a new database takes it.
            "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -65536;"
            "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
            f"PRAGMA synchronous = {'FULL' if is_durable else 'OFF'}"
        )

    @sa.event.listens_for(engine, "begin")
    def begin(tx: Tx) -> None:
        # A deferred transaction's first write fails at once if another has written meanwhile.
        tx.exec_driver_sql(tx.get_execution_options().get("begin", "BEGIN IMMEDIATE"))

    return engine


def _postgres(url: str, **pooling: Any) -> sa.Engine:
    engine = sa.create_engine(
        url,
        connect_args={"connect_timeout": 5, **_KEEPALIVES},
        hide_parameters=True,
        json_deserializer=_parsed_json,
        **pooling,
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
    for some in in_lists(values):
        yield from tx.execute(query.where(query.selected_columns[column].in_(some))).all()


def in_lists(values: Iterable[Result]) -> Iterator[list[Result]]:
    """Splits values into lists that are short enough for one IN."""
    remaining = iter(values)
    while some := list(islice(remaining, _MOST_LISTED)):
        yield some


def plain_rows(tx: Tx, query: Query) -> Iterator[tuple[Any, ...]]:
    """Yields many rows quickly, as the driver gives them. JSON and booleans need `decoded`."""
    return chain.from_iterable(plain_blocks(tx, query))


def plain_blocks(tx: Tx, query: Query) -> Iterator[Sequence[tuple[Any, ...]]]:
    """Yields the same as `plain_rows`, some thousands at a time."""

    def undecoded(column: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        # SQLite keeps a JSON number as a number, which a cast would round.
        as_text: Any = sa.cast if tx.dialect.name == "postgresql" else sa.type_coerce
        return as_text(column, sa.Text) if _is_json(column.type) else column

    with tx.execute(query.with_only_columns(*map(undecoded, query.selected_columns))) as result:
        while rows := result.cursor.fetchmany(_ROWS_PER_BLOCK):
            yield rows


def decoded(column: sa.ColumnElement[Any], value: Any) -> Any:
    """Returns a value from `plain_rows` as an ordinary query gives it."""
    if not _is_json(column.type):
        return bool(value) if isinstance(column.type, sa.Boolean) else value
    value = _parsed_json(value) if isinstance(value, str) else value
    return float(value) if type(value) is int else value


def insert_many(tx: Tx, table: sa.Table, rows: Sequence[Values]) -> None:
    """Inserts rows that all have the same columns."""
    if rows:
        _convert_and_insert(tx, table, {name: name for name in rows[0]}, rows)


def insert_whole_rows(tx: Tx, table: sa.Table, rows: Sequence[Sequence[Any]]) -> None:
    """Inserts rows that have a value for each column in the table's order, which is quicker."""
    if rows:
        _convert_and_insert(tx, table, {c.name: at for at, c in enumerate(table.c)}, rows)


def _convert_and_insert(
    tx: Tx, table: sa.Table, place_in_row: Mapping[str, Any], rows: Sequence[Any]
) -> None:
    # Rows are converted as they are sent, so that Postgres works on the first ones meanwhile.
    columns = {
        name: driver_values(tx, table.c[name], map(itemgetter(place), rows))
        for name, place in place_in_row.items()
    }
    insert_columns(tx, table, columns, len(rows))


def insert_columns(
    tx: Tx, table: sa.Table, columns: Mapping[str, Iterable[Any]], count: int
) -> None:
    """Inserts `count` rows, given as columns of `driver_values`. Postgres takes them by COPY."""
    names = ", ".join(f'"{name}"' for name in columns)
    rows = zip(*columns.values(), strict=True)
    if tx.dialect.name == "postgresql":
        connection: Any = tx.connection.driver_connection
        with connection.cursor().copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        return
    marks, cells = f"({', '.join('?' * len(columns))})", chain.from_iterable(rows)
    with _indexed_afterwards(tx, table, count):
        while block := tuple(islice(cells, _ROWS_PER_STATEMENT * len(columns))):
            values = ", ".join([marks] * (len(block) // len(columns)))
            tx.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES {values}", block)


@contextmanager
def _indexed_afterwards(tx: Tx, table: sa.Table, new_rows: int) -> Iterator[None]:
    """Lets SQLite build a table's indexes afresh, if many rows will more than double the table.

    That is five times as fast as adding each row to them. Other transactions see no difference.
    """
    dropped = []
    beyond = sa.select(sa.literal(1)).select_from(table).limit(1).offset(new_rows)
    if new_rows >= _MANY_ROWS and not tx.scalar(beyond):
        indexes = "SELECT name, sql FROM sqlite_master WHERE tbl_name = ? AND sql LIKE ?"
        for name, sql in tx.exec_driver_sql(indexes, (table.name, "CREATE INDEX %")).all():
            tx.exec_driver_sql(f'DROP INDEX "{name}"')
            dropped.append(sql)
    yield  # After an error, the rollback restores them.
    for sql in dropped:
        tx.exec_driver_sql(sql)


def driver_values(tx: Tx, column: sa.Column[Any], values: Iterable[Any]) -> Iterable[Any]:
    """Converts a column's values to what the database driver takes."""
    if _is_json(column.type):
        return (None if value is None else json_text(value) for value in values)
    convert = column.type.dialect_impl(tx.dialect).bind_processor(tx.dialect)
    return map(convert, values) if convert else values


def json_text(value: Any) -> str:
    """Returns JSON for a bulk insert, several times as fast as the standard library."""
    return "[]" if value == [] else to_json(value, ensure_ascii=True).decode()


def _parsed_json(text: str | bytes) -> Any:
    try:
        return from_json(text)
    except ValueError:  # The quick parser refuses half of a surrogate pair, and deep nesting.
        return json.loads(text)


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
