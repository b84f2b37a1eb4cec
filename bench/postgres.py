"""PostgreSQL: rows of 8 columns from a real server into a published file."""

import os
import shutil
import socket
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import BARE, WEIR, Ratio, Work, clean, compare, peak_megabytes, run_once, write

ROWS = 5_000_000
TABLE = f"""
CREATE TABLE orders AS SELECT i::bigint AS id, abs(hashint4(i)) % 100000 AS customer,
  timestamp '2020-01-01' + abs(hashint4(i + 1)) % 150000000 * interval '1 s' AS placed_at,
  date '2020-01-01' + abs(hashint4(i + 2)) % 1500 AS due,
  (abs(hashint4(i + 3)) % 1000000 / 100.0)::numeric(12,2) AS amount,
  hashint4(i + 4) / 1e6::float8 AS weight,
  (ARRAY['paid', 'open', 'refunded'])[1 + i % 3] AS status, md5(i::text) AS reference
FROM generate_series(1, {ROWS}) i;
VACUUM FREEZE ANALYZE orders;
"""
INDEXES = "ALTER TABLE orders ADD PRIMARY KEY (id); CREATE INDEX ON orders (placed_at)"

# Half a percent of the rows change, as many are added, and 100 are deleted, all over the table.
CHANGES = f"""
SELECT max(id) AS last, max(placed_at) AS latest FROM orders \\gset
UPDATE orders SET placed_at = timestamp :'latest' + interval '1 h' * random(), status = 'refunded'
  WHERE id IN (SELECT (random() * :last)::bigint FROM generate_series(1, {ROWS // 200}));
INSERT INTO orders SELECT :last + i, i, timestamp :'latest' + interval '1 h' * random(),
  date '2024-01-01', 10, 1, 'open', md5(i::text) FROM generate_series(1, {ROWS // 200}) i;
DELETE FROM orders
  WHERE id IN (SELECT (random() * :last)::bigint FROM generate_series(1, 100));
VACUUM ANALYZE orders; CHECKPOINT;
"""

EXTRACT = """
output.path = "out.duckdb"
limits.max_rows = -1
sources = [{{name = "shop", type = "postgres", url = "{url}"}}]
queries = [{{source = "shop", file = "orders.sql", table = "orders"}}]
"""


@contextmanager
def server() -> Iterator[str]:
    """Yields the URL of a new server with default settings."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as data:

        def call(program: str, *arguments: str) -> None:
            command = [str(programs / program), "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=data, stdout=subprocess.DEVNULL, check=True)

        if user:
            shutil.chown(data, user)
        call("initdb", "-A", "trust", "-U", "bench", "-E", "UTF8", "--no-locale")
        options = f"-c listen_addresses=127.0.0.1 -p {port} -k {data}"
        call("pg_ctl", "-o", options, "-l", "log", "-w", "start")
        try:
            yield f"postgres://bench@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


def incremental(folder: Path, url: str) -> Ratio:
    def sql(text: str) -> None:
        subprocess.run(["psql", "-Xq", url], input=text, text=True, check=True)

    settings = 'table = "orders", incremental = {cursor = "placed_at", key = ["id"]}'
    extract = EXTRACT.format(url=url).replace('table = "orders"', settings)
    write(folder, {"extract.toml": extract, "orders.sql": "SELECT * FROM orders"})
    sql(INDEXES)
    full, refresh = Work([WEIR, "refresh", "--full"], folder), Work([WEIR, "refresh"], folder)
    fulls, refreshes = [], []
    for _ in range(8):  # The first three only fill the kept generations.
        fulls.append(run_once(full))
        sql(CHANGES)
        refreshes.append(run_once(refresh))
    ours, baseline = statistics.median(refreshes[3:]), statistics.median(fulls[3:])
    return Ratio("PostgreSQL, 1% of 5M rows changed / refresh --full", ours, baseline, "s", 0.333)


def benchmark(folder: Path) -> list[Ratio]:
    with server() as url:
        subprocess.run(["psql", "-Xq", url], input=TABLE + "CHECKPOINT", text=True, check=True)
        copy = rf"psql -Xq {url} -c '\copy orders TO bare.csv CSV HEADER' && {BARE} load.sql"
        write(
            folder,
            {
                "extract.toml": EXTRACT.format(url=url),
                "orders.sql": "SELECT * FROM orders",
                "load.sql": "ATTACH 'bare.duckdb'; CREATE TABLE bare.orders AS FROM 'bare.csv'",
            },
        )
        fresh = [".weir", "weir-data", "out.duckdb", "bare.*"]
        refresh = Work([WEIR, "refresh"], folder, fresh)
        ours, bare = compare([refresh, Work(["sh", "-c", copy], folder, fresh)], 5)
        peak = peak_megabytes(refresh)
        write(folder, {"orders.sql": " UNION ALL ".join(["SELECT * FROM orders"] * 10)})
        peak_of_ten = peak_megabytes(refresh)
        clean(refresh)
        increment = incremental(folder, url)
    return [
        Ratio(r"PostgreSQL, 5M rows / psql \copy and a DuckDB load", ours, bare, "s", 0.65),
        Ratio("PostgreSQL, 5M rows, peak memory / 500 MB", peak, 500, "MB", 1),
        Ratio("PostgreSQL, 50M rows, peak memory / 500 MB", peak_of_ten, 500, "MB", 1),
        increment,
    ]
