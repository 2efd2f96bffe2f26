"""Drives Python's clients of PostgreSQL, and the ODBC driver, against the server in PGHOST and PGPORT.

Each lists, describes, queries with parameters, inserts, cancels and fails to log in. It prints its name once it has.
"""
import asyncio
import io
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import asyncpg
import pandas
import psycopg
import psycopg2
import psycopg2.errors
import pyodbc
import sqlalchemy

ENDLESS = "SELECT sum(a.n * b.n * c.n * d.n) FROM digits a, digits b, digits c, digits d"
TABLES = "SELECT table_name FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 1"
NOON = datetime(2024, 5, 1, 12, 0, 0, 250000, timezone(timedelta(hours=9)))
KINDS = (True, -2, 2**40, 0.1, Decimal("12.50"), "it's é\\", b"\x00\xff", date(2024, 2, 29), time(10, 30), NOON)


def same(found: object, expected: object) -> None:
    if found != expected:
        raise AssertionError(f"{found!r} is not {expected!r}")


@contextmanager
def fails(kind: type[BaseException], words: str) -> Iterator[None]:
    try:
        yield
    except kind as error:
        same(words in f"{type(error).__name__} {error}", True)
    else:
        raise AssertionError(f"Nothing failed with {words}")


@contextmanager
def cancelling(cancel: Callable[[], object]) -> Iterator[None]:
    """Cancels from another thread, once the server shows that the endless query runs."""

    def watch() -> None:
        while not OBSERVER.execute("SELECT 1 FROM sys.queries WHERE statement LIKE 'SELECT sum%%'").fetchall():
            pass
        cancel()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    yield
    thread.join()
    while OBSERVER.execute("SELECT 1 FROM sys.queries WHERE statement LIKE 'SELECT sum%%'").fetchall():
        pass


def with_psycopg2() -> None:
    with fails(psycopg2.OperationalError, "password is wrong"):
        psycopg2.connect(password="wrong")
    connection = psycopg2.connect("")
    with connection, connection.cursor() as cursor:
        cursor.execute(TABLES)
        same(cursor.fetchall(), [("digits",), ("kinds",), ("sensor",)])
        cursor.execute("INSERT INTO kinds VALUES %s", [KINDS])
        cursor.execute("SELECT * FROM kinds WHERE t = %s AND l = ANY(%s) AND t > %s - %s", [NOON, [1, 2**40], NOON, timedelta(1, 5)])
        same([tuple(bytes(v) if isinstance(v, memoryview) else v for v in row) for row in cursor], [KINDS])
        same([column.type_code for column in cursor.description][:5], [16, 23, 20, 701, 1700])
        cursor.copy_from(io.StringIO("2024-05-01 00:00:00\ta\t1.5\n2024-05-01 00:01:00\t\\N\t2\n"), "sensor")
    with connection, connection.cursor("named") as cursor:
        cursor.itersize = 200
        cursor.execute("SELECT n FROM digits")
        same([n for (n,) in cursor], list(range(500)))
    with cancelling(connection.cancel), fails(psycopg2.errors.QueryCanceled, "cancelled"):
        connection.cursor().execute(ENDLESS)


def with_psycopg() -> None:
    with fails(psycopg.OperationalError, "password is wrong"):
        psycopg.connect(password="wrong")
    with psycopg.connect() as connection:
        same(connection.execute(TABLES).fetchall(), [("digits",), ("kinds",), ("sensor",)])
        for mark in "%t", "%b":
            connection.cursor().executemany(f"INSERT INTO kinds VALUES ({', '.join([mark] * 10)})", [KINDS] * 3)
            query = f"SELECT * FROM kinds WHERE v = ANY({mark}) AND i < {mark} AND t > {mark} - {mark}"
            cursor = connection.execute(query, [[KINDS[5]], -1.5, NOON, timedelta(0, 1)], binary=mark == "%b", prepare=True)
            same(cursor.fetchall(), [KINDS] * (3 if mark == "%t" else 6))
            same([column.name for column in cursor.description][:2], ["b", "i"])
        with connection.cursor().copy("COPY sensor FROM STDIN") as copy:
            copy.write_row([NOON, "tab\there", None])
        with connection.cursor("named") as cursor:
            cursor.execute("SELECT device FROM sensor WHERE time = %s", [NOON])
            same(cursor.fetchall(), [("tab\there",)])
        with cancelling(connection.cancel), fails(psycopg.errors.QueryCanceled, "cancelled"):
            connection.execute(ENDLESS)


async def with_asyncpg() -> None:
    with fails(asyncpg.InvalidPasswordError, "password is wrong"):
        await asyncpg.connect(password="wrong")
    async with asyncpg.create_pool(min_size=1, max_size=1) as pool, pool.acquire() as connection:
        same([row["table_name"] for row in await connection.fetch(TABLES)], ["digits", "kinds", "sensor"])
        await connection.executemany("INSERT INTO kinds VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)", [KINDS] * 2)
        await connection.copy_records_to_table("kinds", records=[KINDS])
        query = await connection.prepare("SELECT * FROM kinds WHERE t = $2 AND v = ANY($1::text[]) AND t <= $2")
        same([each.name for each in query.get_parameters()], ["text[]", "timestamptz"])
        same([each.type.name for each in query.get_attributes()][:3], ["bool", "int4", "int8"])
        same([tuple(row) for row in await query.fetch([KINDS[5]], NOON)], [KINDS] * 3)
        same(await connection.fetchval("SELECT ARRAY[d, 2] FROM kinds WHERE i = ANY($1::int[])", [-2]), [0.1, 2.0])
        async with connection.transaction():
            same([row["n"] async for row in connection.cursor("SELECT n FROM digits")], list(range(500)))
        running = asyncio.ensure_future(connection.fetch(ENDLESS))
        loop = asyncio.get_running_loop()
        with cancelling(lambda: loop.call_soon_threadsafe(running.cancel)):
            with fails(asyncio.CancelledError, "Cancelled"):
                await running
            same(await connection.fetchval("SELECT $1", "still there"), "still there")


def with_sqlalchemy() -> None:
    with fails(sqlalchemy.exc.OperationalError, "password is wrong"):
        sqlalchemy.create_engine("postgresql://", connect_args={"password": "wrong"}).connect()
    engine = sqlalchemy.create_engine("postgresql://")
    inspector = sqlalchemy.inspect(engine)
    same(inspector.get_schema_names(), ["information_schema", "public", "sys"])
    same((sorted(inspector.get_table_names()), inspector.get_view_names()), (["kinds", "sensor"], ["digits"]))
    sensor = sqlalchemy.Table("sensor", sqlalchemy.MetaData(), autoload_with=engine)
    same([(c.name, c.type.python_type, c.nullable) for c in sensor.columns],
         [("time", datetime, False), ("device", str, True), ("temp", float, True)])
    frame = pandas.DataFrame({"time": pandas.to_datetime([NOON, NOON], utc=True), "device": ["a", "b"], "temp": [1.5, None]})
    frame.to_sql("sensor", engine, if_exists="append", index=False)
    pandas.testing.assert_frame_equal(pandas.read_sql("sensor", engine), frame)
    chosen = sqlalchemy.select(sensor).where(sensor.c.time >= NOON, sensor.c.device.in_(["a"])).limit(5)
    pandas.testing.assert_frame_equal(pandas.read_sql(chosen, engine), frame[:1])
    frame.to_sql("made", engine, index=False)
    pandas.testing.assert_frame_equal(pandas.read_sql("SELECT * FROM made", engine), frame)
    engine.execute("DROP TABLE made")
    with engine.connect() as connection:
        with cancelling(connection.connection.cancel), fails(sqlalchemy.exc.OperationalError, "cancelled"):
            connection.execute(ENDLESS)


def with_odbc() -> None:
    address = "Driver=PostgreSQL Unicode;Server={PGHOST};Port={PGPORT};Database=tufa;Uid={PGUSER};Pwd=".format(**os.environ)
    with fails(pyodbc.Error, "password is wrong"):
        pyodbc.connect(address + "wrong")
    connection = pyodbc.connect(address + os.environ["PGPASSWORD"])
    cursor = connection.cursor()
    same([(row[2], row[3]) for row in cursor.tables(schema="public")], [("digits", "VIEW"), ("kinds", "TABLE"), ("sensor", "TABLE")])
    same([(row[3], row[5]) for row in cursor.columns("sensor")], [("time", "timestamptz"), ("device", "text"), ("temp", "float8")])
    same([cursor.primaryKeys("sensor").fetchall(), cursor.statistics("sensor").fetchall(), cursor.foreignKeys("sensor").fetchall()], [[]] * 3)
    row = (datetime(2024, 5, 1, 3, 0, 0, 250000), "é", 1.5)
    cursor.executemany("INSERT INTO sensor VALUES (?, ?, ?)", [row] * 2)
    connection.commit()
    same([tuple(each) for each in cursor.execute("SELECT * FROM sensor WHERE time = ? AND device = ? AND temp > ?", *row[:2], 1)], [row] * 2)
    with cancelling(cursor.cancel), fails(pyodbc.Error, "57014"):
        cursor.execute(ENDLESS)


OBSERVER = psycopg.connect(autocommit=True)
for client in with_psycopg2, with_psycopg, with_asyncpg, with_sqlalchemy, with_odbc:
    OBSERVER.execute("""
        DROP STREAM IF EXISTS sensor;
        CREATE STREAM sensor (time timestamptz, device text, temp float8);
        CREATE OR REPLACE TABLE kinds (b bool, i int4, l int8, d float8, n numeric(6, 2), v text, y bytea, day date,
          clock time, t timestamptz)""")
    if asyncio.iscoroutinefunction(client):
        asyncio.run(client())
    else:
        client()
    print(client.__name__.removeprefix("with_"))
