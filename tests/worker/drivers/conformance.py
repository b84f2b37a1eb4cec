"""The one suite that every driver passes. A driver's test class gives its server and its quirks."""

import json
import re
import shutil
import signal
import time
from pathlib import Path
from urllib.parse import quote

from tests.support.hosting import TeamServer
from tests.support.project import ProjectTest
from tests.support.servers import PASSWORD, make_certificate, wait_until
from tests.worker.drivers import realistic
from tests.worker.drivers.relay import relay

UNICODE = "naïve 日本語 😀 'quoted' \"too\" back\\slash\ttab\nline"


# Each with the kind of condition that a database must take to apply it.
FILTERS = {
    "n > 9 AND code <> 'b'": "whole",
    "n NOT IN (1, 2) AND 5 >= n": "whole",
    "n IS NULL OR n BETWEEN 2 AND 3": "whole",
    "price >= 2": "number",
    "price = 0.75": "fraction",
    "code IN ('a', 'b')": "text",
    "day >= '2024-03-15'": "time",
    "seen BETWEEN '2024-03-10 02:00' AND '2024-03-10 03:00'": "time",
    "moment >= '2024-03-10 03:00'": "time",
    "moment <= TIMESTAMPTZ '2024-03-10 09:00+01'": "time",
    "seen = '2024-03-10 05:00'": "time",
    "code <> 'a'": None,
    "code > 'B'": None,
    "code = 'é'": None,
    "code COLLATE nocase = 'a'": None,
    "n > 9 OR code LIKE 'a%'": None,
    "price IS NULL": None,
}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


class DatabaseTest(ProjectTest):
    type = None  # Of the connection.
    scheme = None
    database = None

    def connection(self, port=None, password=PASSWORD):
        """The keys of a connection, other than its type."""
        login = f"weir:{quote(password, safe='')}"
        address = f"127.0.0.1:{port or self.server.port}"
        return {"url": f"{self.scheme}://{login}@{address}/{self.database}"}

    def write_extract(self, tables, source=None, **settings):
        """`tables` maps names to queries. `settings` are added to each."""
        self.write_queries([{"table": name} | settings for name in tables], source)
        for name, query in tables.items():
            self.project.write(f"{name}.sql", query)

    def write_queries(self, queries, source=None):
        queries = [{"source": "db", "file": f"{query['table']}.sql"} | query for query in queries]
        sources = [{"name": "db", "type": self.type} | (source or self.connection())]
        self.project.write(
            "extract.toml",
            f'output.path = "out.duckdb"\nsources = {toml(sources)}\nqueries = {toml(queries)}\n',
        )

    def extract(self, query, source=None, **settings):
        """Publishes the query as the table t, and returns its messages."""
        self.write_extract({"t": query}, source, **settings)
        report = json.loads(self.project.weir("refresh", "--json"))
        return "\n".join(message["message"] for message in report["nodes"][0]["messages"])

    def fails(self, query, source=None, **settings):
        """Returns what a refresh that fails says, and sees that it changed nothing."""
        published = self.project.folder / "out.duckdb"
        before = published.exists() and published.read_bytes()
        self.write_extract({"t": query}, source, **settings)
        done = self.project.attempt("refresh")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertTrue(before == (published.exists() and published.read_bytes()))
        return done.stderr

    def published(self, sql):
        rows = json.loads(self.project.weir("query", "--db", "out.duckdb", sql, "--format", "json"))
        return [tuple(row.values()) for row in rows]

    def write_connections(self, source=None):
        entry = {"type": self.type, "capabilities": ["read", "write"]}
        entry |= source or self.connection()
        self.project.write("connections.yaml", json.dumps({"db": entry}))

    def load_in_flow(self, query, incremental, **variables):
        """Loads the query as the node t of the flow load.yaml, and returns what the run says."""
        self.write_connections()
        params = {"connection": "db", "query": query}
        node = {"id": "t", "template": "load_query", "params": params, "incremental": incremental}
        self.project.write("load.yaml", json.dumps({"nodes": [node]}))
        done = self.project.attempt("run", "load.yaml", **variables)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def assert_flow_equals_extract(self):
        ours = self.project.rows("FROM t ORDER BY ALL", "-f", "load.yaml")
        self.assertEqual(ours, self.project.rows("FROM t ORDER BY ALL", "--db", "out.duckdb"))

    def write_export(self, query, table, mode="append", source=None, key=()):
        """Makes a flow that writes a DuckDB query to the table."""
        self.write_connections(source)
        self.project.write("nodes/rows.sql", query)
        params = {"connection": "db", "table": table, "mode": mode, "key": key}
        export = {"id": "out", "template": "export_table", "in": {"source": "rows"}}
        self.project.write_flow([{"id": "rows"}, export | {"params": params}])

    def export(self, *arguments, **named):
        self.write_export(*arguments, **named)
        return self.project.attempt("run")

    def exported(self, *arguments):
        done = self.export(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)

    def append_and_fail(self, table, **mended):
        """Appends a row in a run that fails. Then mends the flow, and changes those parameters."""
        self.write_connections()
        self.project.write("nodes/rows.sql", "SELECT 1 AS n")
        self.project.write("nodes/broken.sql", "SELECT error('no') AS n")
        export = {"id": "out", "template": "export_table", "in": {"source": "rows"}}
        params = {"connection": "db", "table": table}
        self.project.write_flow([{"id": "rows"}, {"id": "broken"}, export | {"params": params}])
        self.assertIn("added 1 row", self.project.attempt("run").stderr)
        self.project.write_flow([{"id": "rows"}, export | {"params": params | mended}])

    def team_connection(self, source=None):
        """The administrator of a new team server, and the id of its connection db."""
        server = TeamServer(self.new_project().folder / "data")
        self.assertTrue(server.start(), server.log())
        self.addCleanup(server.end)
        settings = source or self.connection()
        if "path" in settings:
            settings = settings | {"path": str(Path(self.project.folder, settings["path"]))}
        admin = server.sign_in("admin")
        return admin, admin.connection("root", "db", type=self.type, **settings)


class Conformance:
    """Mixed into a DatabaseTest, which sets these."""

    # (an expression, its DuckDB type, DuckDB's text for it in UTC): every type at its extremes.
    values = ()
    from_nothing = ""  # What ends a query without a table.
    # A query for the integers n from 1 to {count}, at least up to 300,000.
    series = None
    # A query that fails with this text after at least 5,000 rows.
    failing = failure = None
    # A query that takes a minute before its first row.
    slow = None
    # DuckDB expressions that export_table must write to a new table, and get back equal.
    writable = (
        "true",
        "(-2147483648)::INTEGER",
        "9223372036854775807",
        "0.1::DOUBLE + 0.2",
        "-1234567890123456789.123456789",
        "DATE '2024-02-29'",
        "TIMESTAMP '2024-02-29 23:59:59.999999'",
        "TIMESTAMPTZ '2024-02-29 19:00:00.5-04'",
        "'\\x00\\xFFa'::BLOB",
        "'" + UNICODE.replace("'", "''") + "'",
    )
    schema = None  # The default one.
    realistic_rows = 300_000
    instant_type = "TIMESTAMPTZ"  # The nearest that it can be given.
    sends = ("whole", "number", "fraction", "text", "time")  # The kinds of FILTERS that it applies.

    def test_every_type_is_exact(self):
        columns = ", ".join(f"{value[0]} AS c{i}" for i, value in enumerate(self.values))
        self.extract(f"SELECT {columns}{self.from_nothing}")
        types = [row[1] for row in self.published("DESCRIBE t")]
        [texts] = self.published("SELECT COLUMNS(*)::VARCHAR FROM t")
        got = zip([value[0] for value in self.values], types, texts, strict=True)
        self.assertEqual([each for each in got if each not in self.values], [])

    def test_an_empty_result_keeps_its_columns(self):
        self.extract(f"SELECT n FROM ({self.series.format(count=3)}) s WHERE n < 0")
        self.assertEqual(self.published("SELECT count(n) FROM t"), [(0,)])

    def test_a_long_result_comes_whole(self):
        self.extract(self.series.format(count=300_000))
        totals = self.published("SELECT count(*), count(DISTINCT n), sum(n)::BIGINT FROM t")
        self.assertEqual(totals, [(300_000, 300_000, 45_000_150_000)])

    def test_a_realistic_table_goes_each_way_in_and_out(self):
        def comparison(table):
            return realistic.comparison(table, self.realistic_rows, self.writable)

        equal = (self.realistic_rows, "")
        everything = "SELECT * FROM people"
        self.exported(realistic.query(self.realistic_rows, self.writable), "people")
        self.extract(everything)
        self.assertEqual(self.published(comparison("t")), [equal])

        loads = {"load_table": {"table": "people"}, "load_query": {"query": everything}}
        self.project.write_flow(
            [{"id": t, "template": t, "params": {"connection": "db"} | p} for t, p in loads.items()]
        )
        self.project.run()
        for node in loads:
            self.assertEqual(self.project.rows(comparison(node)), [f'{equal[0]},""'], node)

        admin, db = self.team_connection()
        admin.datasource("root", "kept", kind="table", item=db, schema="", table="people")
        written = admin.write(admin.script("root", "s", everything, "scripted", connection=db))
        self.assertEqual(written["status"], "ok", written)
        for datasource in ["kept", "scripted"]:
            self.assertEqual(admin.rows(comparison(datasource)), [[str(equal[0]), ""]], datasource)

    def test_max_rows_is_a_ceiling(self):
        self.extract(self.series.format(count=10), max_rows=10)
        self.assertIn("max_rows", self.fails(self.series.format(count=11), max_rows=10))
        self.assertIn("max_rows", self.fails(self.series.format(count=300_000), max_rows=10))

    def test_repeated_names_get_suffixes(self):
        query = f"SELECT n, n FROM ({self.series.format(count=2)}) s"
        for _ in range(2):
            self.extract(query, incremental={"cursor": "n_2"})
            self.assertEqual(self.published("SELECT n, n_2 FROM t ORDER BY n"), [(1, 1), (2, 2)])

    def test_an_error_in_mid_stream_publishes_nothing(self):
        self.extract(self.series.format(count=1))
        self.assertIn(self.failure, self.fails(self.failing))

    def test_a_timeout_stops_the_query(self):
        started = time.monotonic()
        self.assertIn("timeout_secs", self.fails(self.slow, timeout_secs=1))
        self.assertLess(time.monotonic() - started, 30)

    def test_values_are_written_exactly(self):
        columns = ", ".join(f'{value} AS "c {i}"' for i, value in enumerate(self.writable))
        self.exported(f'SELECT {columns} UNION ALL BY NAME SELECT NULL AS "c 0"', "written")
        params = {"connection": "db", "table": "written"}
        self.project.write_flow([{"id": "back", "template": "load_table", "params": params}])
        self.project.run()
        checks = [
            f'count(*) FILTER ("c {i}" = {value}) || count(*) FILTER ("c {i}" IS NULL)::VARCHAR'
            for i, value in enumerate(self.writable)
        ]
        counts = self.project.rows(f"SELECT unnest([{', '.join(checks)}]) AS n FROM back")
        wrong = [value for value, n in zip(self.writable, counts, strict=True) if n != "11"]
        self.assertEqual(wrong, [])

    def test_writes_go_by_name_and_whole_or_not_at_all(self):
        def contents():
            self.extract("SELECT n, word FROM words")
            return self.published("SELECT count(*), sum(n)::BIGINT, max(word) FROM t")[0]

        self.exported("SELECT range::INTEGER AS n, 'a' AS word FROM range(2500)", "words")
        self.exported("SELECT 'b' AS word, 1 AS n", "words")
        self.assertEqual(contents(), (2501, 3123751, "b"))
        late = "SELECT if(range < 2400, '1', 'x') AS n FROM range(2500)"
        for query, said in [(late, "'x'"), ("SELECT 1.5 AS n", "1.5"), ("SELECT 1 AS m", "'m'")]:
            self.assertIn(said, self.export(query, "words", "replace").stderr)
        self.assertEqual(contents(), (2501, 3123751, "b"))
        self.exported("SELECT 7 AS n", "words", "replace")
        self.assertEqual(contents(), (1, 7, None))

    def test_a_retry_knows_its_table_with_the_default_schema_spelled_out(self):
        self.append_and_fail("retried", schema=self.schema)
        self.project.run()
        self.extract("SELECT n FROM retried")
        self.assertEqual(self.published("SELECT n::INTEGER FROM t"), [(1,)])

    def test_the_catalog_is_listed(self):
        self.exported("SELECT 1 AS id, 'a' AS label", "listed")

        def names(*path):
            listed = json.loads(self.project.weir("connections", "db", *path, "--json"))
            return [entry["name"] for entry in listed["entries"]]

        self.assertIn(self.schema, names())
        self.assertIn("listed", names(self.schema))
        self.assertEqual(names(self.schema, "listed"), ["id", "label"])

    def test_a_filter_gives_the_same_rows_wherever_it_runs(self):
        self.exported(
            "SELECT n, (n / 4)::DECIMAL(9, 2) AS price, ['a', 'A', 'a ', 'b', 'é'][n % 6] AS code,"
            " DATE '2024-03-05' + n::INTEGER AS day, TIMESTAMP '2024-03-10' + n * INTERVAL 1 HOUR"
            f" AS seen, seen::{self.instant_type} AS moment"
            " FROM (FROM range(1, 13) UNION ALL SELECT NULL) t(n)",
            "filtered",
        )
        load = {"template": "load_table", "params": {"connection": "db", "table": "filtered"}}
        nodes = []
        for i, condition in enumerate(FILTERS):
            nodes += [load | {"id": f"t{i}"}, {"id": f"q{i}", "in": {"t": f"t{i}"}}]
            self.project.write(f"nodes/q{i}.sql", f"SELECT {i} AS i, n FROM t WHERE {condition}")
        self.project.write_flow(nodes, timezone="America/New_York")
        kept = " UNION ALL ".join(f"FROM q{i}" for i in range(len(FILTERS))) + " ORDER BY ALL"
        self.project.run("--keep", "all")
        expected = self.project.rows(kept)
        report = json.loads(self.project.weir("run", "--json"))
        self.assertEqual(self.project.rows(kept), expected)
        self.assertEqual(len({row.split(",")[0] for row in expected}), len(FILTERS))
        rows = {node["id"]: node["outputs"][0]["rows"] for node in report["nodes"]}
        narrowed = {condition for i, condition in enumerate(FILTERS) if rows[f"t{i}"] < 13}
        self.assertEqual(narrowed, {text for text, kind in FILTERS.items() if kind in self.sends})

    def test_an_incremental_load_takes_each_row_once(self):
        def add(*rows):
            values = ", ".join(f"({n}, {at}::TIMESTAMP)" for n, at in rows)
            self.exported(f"FROM (VALUES {values}) v(id, changed)", "events")

        def load(zone):
            settings = {"cursor": "changed", "overlap": "10m"}
            self.write_extract({"t": "SELECT id, changed FROM events"}, incremental=settings)
            said = self.project.attempt("refresh", TZ=zone).stderr
            in_flow = self.load_in_flow("SELECT id, changed FROM events", settings, TZ=zone)
            self.assertEqual(*(re.findall("fetched.*", text) for text in [said, in_flow]))
            self.assert_flow_equals_extract()
            return said, [row[0] for row in self.published("SELECT id FROM t ORDER BY id")]

        latest = "'2024-03-01 12:00:00.999999'"
        add((1, "'2024-03-01 09:00:00'"), (2, latest), (3, "NULL"))
        self.assertEqual(load("UTC")[1], [1, 2, 3])
        add((4, latest), (5, "'2024-03-01 11:51:00'"), (6, "NULL"), (7, "'2024-03-01 11:49:00'"))
        for zone, is_late in [("Asia/Tokyo", True), ("America/Denver", False)]:
            said, ids = load(zone)
            self.assertEqual(ids, [1, 2, 3, 4, 5, 6, 7], said)
            self.assertIn("fetched 5 rows", said)
            self.assertEqual("fetched 1 row that changed below the watermark" in said, is_late)

    def test_each_period_takes_the_rows_of_its_local_day(self):
        times = "range(TIMESTAMP '2024-03-08', TIMESTAMP '2024-03-13', INTERVAL 6 HOURS) t(seen)"
        self.exported(f"SELECT seen, seen::DATE AS on_day, day(seen) AS n FROM {times}", "visits")
        query = "SELECT n FROM visits WHERE @ >= {{ period.start }} AND @ < {{ period.end }}"
        load = {"template": "load_query"}
        load["periods"] = {"every": "day", "from": "2024-03-09", "to": "2024-03-11"}
        self.project.write_flow(
            [
                load
                | {"id": name, "params": {"connection": "db", "query": query.replace("@", name)}}
                for name in ["seen", "on_day"]
            ],
            timezone="America/New_York",
        )
        self.project.run()
        for name in ["seen", "on_day"]:
            self.assertEqual(
                self.project.rows(f"SELECT count(*), min(n), max(n) FROM {name}"), ["12,9,11"]
            )

    def test_an_incremental_load_sees_deletes_and_changes_below_its_watermark(self):
        def holds(rows):
            values = ", ".join(f"({n}, DATE '2024-01-01' + {day})" for n, day in rows.items())
            self.exported(f"FROM (VALUES {values}) v(id, changed)", "items", "replace")
            settings = {"cursor": "changed", "key": ["id"]}
            said = self.extract("SELECT id, changed FROM items", incremental=settings)
            said += self.load_in_flow("SELECT id, changed FROM items", settings)
            self.assert_flow_equals_extract()
            days = self.published("SELECT id, changed::DATE - DATE '2024-01-01' FROM t")
            self.assertEqual(sorted(days), sorted(rows.items()))
            return said

        holds({1: 10, 2: 20, 3: 30, 4: 40, 5: 50})
        said = holds({1: 10, 3: 5, 4: 60, 5: 50, -6: 1})
        self.assertNotIn("in full", said)
        self.assertIn("removed 1 row", said)


class ServerConformance(Conformance):
    """For a database behind a socket. `self.server` is a Server with the login weir."""

    def slow_is_running(self):
        """Whether the server, asked by another client, still works on the slow query."""
        raise NotImplementedError

    def secure_connection(self):
        """As connection(), to a port that has TLS with the server's certificate."""
        return self.connection()

    def quick_connection(self):
        """As connection(), and opened well within the moment that Ctrl+C leaves for a cancel."""
        return self.connection()

    def test_a_timeout_cancels_on_the_server(self):
        self.write_extract({"t": self.slow}, timeout_secs=4)
        process = self.project.start("refresh")
        wait_until(self.slow_is_running, "the query to start")
        self.assertIn("timeout_secs", process.communicate(timeout=60)[1])
        wait_until(lambda: not self.slow_is_running(), "the query to end", 2)

    def test_an_interrupt_cancels_on_the_server(self):
        self.write_extract({"t": self.slow}, self.quick_connection())
        process = self.project.start("refresh")
        wait_until(self.slow_is_running, "the query to start")
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=30)
        self.assertEqual(process.returncode, 130)
        wait_until(lambda: not self.slow_is_running(), "the query to end", 10)

    def test_a_dropped_connection_publishes_nothing(self):
        self.extract(self.series.format(count=1))
        with relay(self.server.port, cut_after_bytes=200_000) as port:
            self.fails(self.series.format(count=300_000), self.connection(port=port))

    def test_a_wrong_password_is_told_to_nobody(self):
        said = self.fails(self.series.format(count=1), self.connection(password="hunter2-wrong"))
        said += self.project.weir("log", "last", "-f", "extract.toml")
        state = [p.read_bytes() for p in (self.project.folder / ".weir").rglob("*") if p.is_file()]
        self.assertNotIn(b"hunter2", said.encode() + b"".join(state))


class TlsConformance(ServerConformance):
    """For one whose connections have the key `tls`."""

    def test_tls_verifies_the_server(self):
        query, source = self.series.format(count=1), self.secure_connection()
        self.extract(query, source | {"tls": "require"})
        self.extract(query, source | {"tls": "verify", "tls_ca": str(self.server.certificate)})
        stranger, _ = make_certificate(self.project.folder, "stranger")
        self.fails(query, source | {"tls": "verify", "tls_ca": str(stranger)})
        self.fails(query, source | {"tls": "verify"})

    def test_a_server_on_another_machine_is_verified_by_default(self):
        # This spelling of 127.0.0.1 is not one that Weir knows to be this machine.
        source = {"url": self.secure_connection()["url"].replace("127.0.0.1", "127.1")}
        query = self.series.format(count=1)
        self.assertRegex(self.fails(query, source), "add the line `tls: (require|prefer)`")
        for less in ["require", "prefer"]:
            self.extract(query, source | {"tls": less})

    def test_a_team_server_verifies_too(self):
        source = self.secure_connection()
        stranger, _ = make_certificate(self.project.folder, "stranger")
        own = shutil.copy(self.server.certificate, self.project.folder)
        for authority, status in [(own, "ok"), (stranger, "failed")]:
            admin, db = self.team_connection(source | {"tls": "verify", "tls_ca": str(authority)})
            script = admin.script("root", "s", self.series.format(count=1), "t", connection=db)
            run = admin.write(script)
            self.assertEqual(run["status"], status, run)
