"""Trino, on a real server."""

import functools
import json
import time
import unittest

from tests.support.servers import wait_until
from tests.worker.drivers.cluster_suite import ClusterSuite
from tests.worker.drivers.conformance import UNICODE, DatabaseTest, TlsConformance
from tests.worker.drivers.http_proxy import Reply, http_proxy
from tests.worker.drivers.merge_suite import MergeSuite
from tests.worker.drivers.trino_server import TrinoServer, TrinoWorker

ZONED = "TIMESTAMP WITH TIME ZONE"
ID = "61f0c404-5cb3-11e7-907b-a6006ad3dba0"
# The second 01:30 of that night.
REPEATED_HOUR = "from_unixtime(1730615400, 'America/New_York')"


@functools.cache
def shared_server():
    return unittest.enterModuleContext(TrinoServer())


def load_tests(loader, *_):
    # The cluster comes last, since the coordinator would go on sending work to its stopped worker.
    return unittest.TestSuite(map(loader.loadTestsFromTestCase, [TrinoTest, TrinoClusterTest]))


def extremes(name, duckdb_type, *texts):
    return [(f"CAST('{text}' AS {name})", duckdb_type, str(text)) for text in texts]


class TrinoTest(TlsConformance, MergeSuite, DatabaseTest):
    type = scheme = "trino"
    database = "lake/shop"
    schema = "shop"
    realistic_rows = 3_000  # Each 1,000 are a statement, of a second or more.
    values = (
        ("true", "BOOLEAN", "true"),
        *extremes("tinyint", "TINYINT", -128),
        *extremes("smallint", "SMALLINT", -(2**15)),
        *extremes("integer", "INTEGER", -(2**31)),
        *extremes("bigint", "BIGINT", -(2**63), 2**63 - 1),
        *extremes("real", "FLOAT", "0.1", "3.4028235e+38", "1e-45"),
        *extremes("double", "DOUBLE", "0.30000000000000004", "5e-324", "-0.0"),
        ("nan()", "DOUBLE", "nan"),
        ("-infinity()", "DOUBLE", "-inf"),
        *extremes("decimal(20,10)", "DECIMAL(20,10)", "-0.0000000100"),
        *extremes("decimal(38,10)", "DECIMAL(38,10)", f"-{'9' * 28}.{'9' * 10}"),
        *extremes("date", "DATE", "0001-01-01", "1582-10-10", "12345-01-01"),
        ("DATE '-0044-03-15'", "DATE", "0045-03-15 (BC)"),
        *extremes("time(6)", "TIME", "23:59:59.999999"),
        *extremes("time(1) with time zone", "TIME WITH TIME ZONE", "01:02:03.5+05:30"),
        *extremes(
            "timestamp(6)", "TIMESTAMP", "2024-03-10 02:30:00.999999", "12345-01-01 00:00:00"
        ),
        *extremes("timestamp(12)", "TIMESTAMP_NS", "2024-02-29 01:02:03.123456789"),
        ("TIMESTAMP '2024-03-01 19:00:00.123456 -04:00'", ZONED, "2024-03-01 23:00:00.123456+00"),
        (REPEATED_HOUR, ZONED, "2024-11-03 06:30:00+00"),
        ("INTERVAL '-1-2' YEAR TO MONTH", "INTERVAL", "-1 year -2 months"),
        ("INTERVAL '-1 02:03:04.5' DAY TO SECOND", "INTERVAL", "-26:03:04.5"),
        ("'" + UNICODE.replace("'", "''") + "' || chr(0)", "VARCHAR", UNICODE + "\0"),
        ("CAST('a' AS char(3))", "VARCHAR", "a  "),
        ("X'00FF'", "BLOB", r"\x00\xFF"),
        *extremes("uuid", "UUID", ID),
        *extremes("ipaddress", "VARCHAR", "2001:db8::1"),
        ("JSON '[9007199254740993]'", "JSON", "[9007199254740993]"),
        ("CAST(NULL AS integer)", "INTEGER", None),
        ("CAST(NULL AS row(a real))", "STRUCT(a FLOAT)", None),
        ("NULL", "VARCHAR", None),
        ("ARRAY[ARRAY[1, NULL], ARRAY[]]", "INTEGER[][]", "[[1, NULL], []]"),
        (r"ARRAY['NULL', NULL, 'a''],\', '']", "VARCHAR[]", r"['NULL', NULL, 'a\'],\\', '']"),
        (f"ARRAY[{REPEATED_HOUR}]", ZONED + "[]", "['2024-11-03 06:30:00+00']"),
        ("ARRAY[TIME '01:02:03.123456789']", "VARCHAR[]", "['01:02:03.123456789']"),
        ("MAP(ARRAY[X'00FF'], ARRAY[1.50])", "MAP(BLOB, DECIMAL(3,2))", r"{'\\x00\\xFF'=1.50}"),
        ("ROW(1, REAL '0.1')", 'STRUCT("1" INTEGER, "2" FLOAT)', "{'1': 1, '2': 0.1}"),
        ('CAST(ROW(1) AS row("a b" bigint))', 'STRUCT("a b" BIGINT)', "{'a b': 1}"),
    )
    series = "SELECT sequential_number AS n FROM TABLE(sequence(1, {count}))"
    failing = f"SELECT 1 / (n - 900000) AS v FROM ({series.format(count=1_000_000)})"
    failure = "Division by zero"
    slow = f"SELECT max(md5(to_big_endian_64(n))) AS slow FROM ({series.format(count=10**9)})"

    @classmethod
    def setUpClass(cls):
        cls.server = shared_server()

    def connection(self, *arguments, **options):
        return super().connection(*arguments, **options) | {"tls": "require"}

    def quick_connection(self):
        # On a busy machine, the server can stall a TLS handshake for over a second.
        return self.connection(port=self.server.plain_port, password="") | {"tls": "prefer"}

    def slow_is_running(self):
        return self.server.sql(
            "SELECT 1 FROM system.runtime.queries WHERE user = 'weir' "
            "AND query LIKE '%AS slow%weir_rows%' AND state NOT IN ('FINISHED', 'FAILED')"
        )

    def test_a_password_is_sent_only_over_tls(self):
        source = self.connection(port=self.server.plain_port) | {"tls": "prefer"}
        self.assertIn("only over TLS", self.fails("SELECT 1", source))
        self.extract("SELECT current_user, 2", source | {"password": ""})
        self.assertEqual(self.published("SELECT column_1, column_2 FROM t"), [("weir", 2)])

    def test_a_name_cannot_add_a_header(self):
        source = {"url": f"trino://127.0.0.1:{self.server.plain_port}/lake%0D%0AX-Trino-User:%20b"}
        self.assertIn("control character", self.fails("SELECT 1", source))

    def test_a_query_keeps_its_order(self):
        self.extract(self.series.format(count=100_000) + " ORDER BY n DESC")
        self.assertEqual(self.published("SELECT max(n + rowid)::INT FROM t"), [(100_000,)])

    def test_a_wide_cursor_is_compared_exactly(self):
        query = f"SELECT DECIMAL '{10**25}' + n AS n FROM ({self.series.format(count=3)})"
        self.extract(query, incremental={"cursor": "n"})
        self.assertIn("fetched 1 row", self.extract(query, incremental={"cursor": "n"}))

    def test_a_table_of_its_own_types_is_written(self):
        self.database = "memory/default"
        fine = "2024-01-01 00:00:00.123456789"
        columns = {
            "double": ("'-inf'::DOUBLE", "-inf"),
            "real": ("'nan'::FLOAT", "nan"),
            "char(2)": ("'é'", "é "),
            "json": ("'[1]'", "[1]"),
            "timestamp(9)": (f"TIMESTAMP_NS '{fine}'", fine),
            "array(array(bigint))": (f"[[{2**63 - 1}, NULL]]", f"[[{2**63 - 1}, NULL]]"),
            "array(double)": ("[0.1::DOUBLE + 0.2, 5e-324]", "[0.30000000000000004, 5e-324]"),
        }
        definitions = ", ".join(f"c{i} {name}" for i, name in enumerate(columns))
        self.server.sql(f"CREATE TABLE memory.default.own ({definitions}, r row(a int))")
        values = [f"{value} AS c{i}" for i, (value, _) in enumerate(columns.values())]
        self.exported("SELECT " + ", ".join(values), "own")
        self.assertIn("cannot hold", self.export("SELECT 'ab ' AS c2", "own").stderr)
        self.assertIn("does not write", self.export("SELECT {'a': 1} AS r", "own").stderr)
        self.assertIn("not support", self.export("SELECT 1 AS c0", "own", "replace").stderr)
        self.extract("SELECT * FROM own")
        texts = tuple(text for _, text in columns.values())
        self.assertEqual(self.published("SELECT COLUMNS('c')::VARCHAR FROM t"), [texts])
        self.assertEqual(self.server.sql("SHOW TABLES FROM memory.default"), [["own"]])

    def test_a_row_that_the_server_refuses_leaves_the_table_alone(self):
        self.server.sql("CREATE TABLE required (n integer NOT NULL)")
        self.exported("SELECT 7 AS n", "required")
        for mode in ["append", "replace"]:
            done = self.export("SELECT nullif(range, 1100) AS n FROM range(1200)", "required", mode)
            self.assertIn("NULL", done.stderr)
            self.assertEqual(self.server.sql("TABLE required"), [[7]])
        self.exported("SELECT 1 AS n WHERE false", "required", "replace")
        self.assertEqual(self.server.sql("TABLE required"), [])
        self.assertEqual(self.server.sql("SHOW TABLES LIKE 'weir%'"), [])

    def test_a_table_without_merge_is_replaced_in_two_steps(self):
        self.database = "hive/shop"
        self.server.sql("CREATE SCHEMA hive.shop")
        self.exported("SELECT 1 AS n", "plain")
        self.exported("SELECT 2 AS n", "plain", "replace")
        self.assertEqual(self.server.sql("TABLE hive.shop.plain"), [[2]])

    def test_a_merge_is_refused_where_the_connector_has_none(self):
        self.database = "hive/unmerged"
        self.server.sql("CREATE SCHEMA hive.unmerged")
        self.exported("SELECT 1 AS n", "t")
        self.assertIn("Trino cannot merge into 't'", self.merge_fails("SELECT 2 AS n", "t", "n"))
        self.assertEqual(self.server.sql("TABLE hive.unmerged.t"), [[1]])
        self.assertEqual(self.server.sql("SHOW TABLES FROM hive.unmerged"), [["t"]])

    def test_a_merge_needs_no_value_for_a_column_that_it_does_not_update(self):
        self.server.sql("CREATE TABLE noted (id double, v integer, note varchar NOT NULL)")
        self.server.sql("INSERT INTO noted VALUES (nan(), 1, 'mine')")
        self.merge("SELECT 'nan'::DOUBLE AS id, 2 AS v", "noted", "id")
        self.merge_fails("SELECT 1 AS id, 2 AS v", "noted", "id")
        self.assertEqual(self.server.sql("SELECT v, note FROM noted"), [[2, "mine"]])

    def through(self, handle):
        port = self.enterContext(http_proxy(self.server.plain_port, handle))
        return {"url": f"trino://weir@127.0.0.1:{port}/{self.database}"}

    def losing_replies_to(self, statement, after_its_end):
        """A connection on which the first statement with this text runs, but seems to fail."""
        ids = []

        def handle(method, path, body, forward):
            reply = forward()
            if statement in body and not ids:
                ids.append(json.loads(reply.body)["id"])
            elif method == "GET" and ids and ids[0] in path and reply.status == 200:
                has_ended = "nextUri" not in json.loads(reply.body)
                if has_ended if after_its_end else "executing" in path:
                    return Reply(500)
            return reply

        return self.through(handle)

    def test_retry_after_is_waited_for(self):
        ready = time.monotonic() + 3

        def handle(_method, _path, _body, forward):
            return forward() if time.monotonic() > ready else Reply(503, b"", {"Retry-After": "3"})

        self.extract("SELECT 1 AS n", self.through(handle))

    def test_a_write_is_reported_as_it_ended_when_its_replies_are_lost(self):
        self.server.sql("CREATE TABLE lost (n integer)")
        running = (
            "SELECT 1 FROM system.runtime.queries WHERE user = 'weir' AND query LIKE '%\"lost\"%' "
            "AND state NOT IN ('FINISHED', 'FAILED')"
        )
        for n, after_its_end in enumerate([True, False]):
            source = self.losing_replies_to(b'INSERT INTO "lost"', after_its_end)
            done = self.export(f"SELECT {n} AS n", "lost", "append", source)
            wait_until(lambda: not self.server.sql(running), "the write to end", 10)
            arrived = self.server.sql(f"SELECT n FROM lost WHERE n = {n}")
            self.assertEqual(arrived, [[n]] if done.returncode == 0 else [], done.stderr)
        self.assertIn([0], self.server.sql("TABLE lost"))

    def test_a_replace_in_two_steps_that_fails_leaves_the_old_rows(self):
        self.database = "hive/steps"
        self.server.sql("CREATE SCHEMA hive.steps")
        self.exported("SELECT 1 AS n", "t")

        def refuse_the_new_rows(_method, _path, body, forward):
            return Reply(500) if b'INSERT INTO "t" (' in body else forward()

        done = self.export("SELECT 2 AS n", "t", "replace", self.through(refuse_the_new_rows))
        self.assertEqual((done.returncode, self.server.sql("TABLE hive.steps.t")), (1, [[1]]))
        self.exported("SELECT 3 AS n", "t", "replace", self.losing_replies_to(b"DELETE FROM", True))
        self.assertEqual(self.server.sql("TABLE hive.steps.t"), [[3]])
        self.assertEqual(self.server.sql("SHOW TABLES FROM hive.steps"), [["t"]])


class TrinoClusterTest(ClusterSuite, DatabaseTest):
    """Flows on the coordinator and a second worker."""

    type = scheme = "trino"
    database = "lake/shop"
    create = "CREATE TABLE {} AS SELECT 1 AS n"
    schema_word = "SCHEMA"
    unknown_column = "nodes/sales.sql:2:3: error: .*'nothing'"

    @classmethod
    def setUpClass(cls):
        cls.server = shared_server()
        cls.enterClassContext(TrinoWorker(cls.server))
        cls.server.sql(
            "CREATE TABLE sales WITH (partitioning = ARRAY['bucket(id, 32)']) AS "
            "SELECT row_number() OVER () AS id FROM tpch.tiny.orders"
        )

    def connection(self):
        return super().connection() | {"tls": "require"}

    def plain_port(self):
        return self.server.plain_port

    def plain_connection(self, port):
        return super().connection(port, password="") | {"tls": "prefer"}

    def number(self, sql):
        return self.server.sql(sql)[0][0]

    def rows_read_by_process(self):
        return dict(
            self.server.sql(
                "SELECT node_id, sum(raw_input_rows) FROM system.runtime.tasks "
                "JOIN system.runtime.queries USING (query_id) WHERE user = 'weir' AND query LIKE "
                f"'CREATE TABLE%{self.working}%shop.sales%' GROUP BY 1"
            )
        )
