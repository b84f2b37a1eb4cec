"""ClickHouse, on a real server, and on a stand-in for replies that this one never sends."""

import http.server
import re
import threading

from tests.worker.drivers.clickhouse_server import ClickHouseServer
from tests.worker.drivers.conformance import UNICODE, DatabaseTest, TlsConformance
from tests.worker.drivers.http_proxy import Reply, http_proxy

ZONED = "TIMESTAMP WITH TIME ZONE"
QUOTED = "'" + UNICODE.replace("\\", "\\\\").replace("'", "''") + "'"
ID = "61f0c404-5cb3-11e7-907b-a6006ad3dba0"


def extremes(name, duckdb_type, *texts):
    return [(f"CAST('{text}' AS {name})", duckdb_type, str(text)) for text in texts]


class ClickHouseTest(TlsConformance, DatabaseTest):
    sends = ("whole", "number", "text", "time")
    type = scheme = "clickhouse"
    database = schema = "shop"
    values = (
        ("true", "BOOLEAN", "true"),
        *extremes("Int8", "TINYINT", -128, 127),
        *extremes("Int16", "SMALLINT", -(2**15)),
        *extremes("Int32", "INTEGER", -(2**31)),
        *extremes("Int64", "BIGINT", -(2**63), 2**63 - 1),
        *extremes("Int128", "HUGEINT", -(2**127), 2**127 - 1),
        *extremes("UInt8", "UTINYINT", 255),
        *extremes("UInt16", "USMALLINT", 2**16 - 1),
        *extremes("UInt32", "UINTEGER", 2**32 - 1),
        *extremes("UInt64", "UBIGINT", 2**64 - 1),
        *extremes("UInt128", "UHUGEINT", 2**128 - 1),
        *extremes("Int256", "DECIMAL(38,0)", -(2**100)),
        *extremes("UInt256", "VARCHAR", 2**256 - 1),
        *extremes("Float32", "FLOAT", "0.1", "3.4028235e+38", "1e-45"),
        *extremes("Float64", "DOUBLE", "0.30000000000000004", "5e-324", "-0.0", "nan", "-inf"),
        *extremes("BFloat16", "FLOAT", "1.5"),
        *extremes("Decimal(9, 2)", "DECIMAL(9,2)", "-0.05", "9999999.90"),
        *extremes("Decimal(38, 10)", "DECIMAL(38,10)", f"-{'9' * 28}.{'9' * 10}"),
        *extremes("Decimal(76, 3)", "DECIMAL(38,3)", "1.125"),
        *extremes("Decimal(76, 3)", "VARCHAR", "9" * 73 + ".999"),
        *extremes("Date", "DATE", "1970-01-01", "2149-06-06"),
        *extremes("Date32", "DATE", "1900-01-01", "2299-12-31"),
        *extremes("Time64(3)", "INTERVAL", "-999:59:59.5"),
        *extremes("Time64(9)", "VARCHAR", "01:02:03.123456789"),
        *extremes("UUID", "UUID", ID),
        *extremes("IPv6", "VARCHAR", "2001:db8::1"),
        *extremes("Enum('a,)' = -1, 'b' = 2)", "VARCHAR", "a,)"),
        *extremes("LowCardinality(Nullable(String))", "VARCHAR", ""),
        *extremes("SimpleAggregateFunction(max, Int8)", "TINYINT", 5),
        *extremes("JSON", "JSON", '{"a":9007199254740993}'),
        ("toDateTime(4294967295)", ZONED, "2106-02-07 06:28:15+00"),
        # The two are the same on the server's clock.
        ("toDateTime(1730611800)", ZONED, "2024-11-03 05:30:00+00"),
        ("toDateTime(1730615400)", ZONED, "2024-11-03 06:30:00+00"),
        ("toDateTime64('1900-01-01 00:00:00.25', 3, 'UTC')", ZONED, "1900-01-01 00:00:00.25+00"),
        ("toDateTime64('1960-01-01 09:00:00.25', 9, 'Japan')", ZONED, "1960-01-01 00:00:00.25+00"),
        (QUOTED, "VARCHAR", UNICODE),
        ("repeat('é', 700000)", "VARCHAR", "é" * 700_000),
        ("unhex('00FF')", "BLOB", r"\x00\xFF"),
        ("toFixedString('a', 2)", "VARCHAR", "a\0"),
        ("CAST(5 AS Dynamic)", "VARCHAR", "5"),
        ("CAST(NULL AS Variant(UInt8, String))", "VARCHAR", None),
        ("CAST(NULL AS Nullable(Int32))", "INTEGER", None),
        ("NULL", "VARCHAR", None),
        ("[]", "VARCHAR[]", "[]"),
        ("[[1, NULL], []]", "UTINYINT[][]", "[[1, NULL], []]"),
        ("[0.1 + 0.2, nan]", "DOUBLE[]", "[0.30000000000000004, nan]"),
        (r"['NULL', NULL, 'a\'],\\', '']", "VARCHAR[]", r"['NULL', NULL, 'a\'],\\', '']"),
        ("[toDateTime(1730615400)]", ZONED + "[]", "['2024-11-03 06:30:00+00']"),
        ("map('k', toDecimal32('1.5', 2))", "MAP(VARCHAR, DECIMAL(9,2))", "{k=1.50}"),
        (
            "CAST((1, ('2024-02-29', true)) AS Tuple(`a b` Int8, c Tuple(Date, Bool)))",
            'STRUCT("a b" TINYINT, c STRUCT("1" DATE, "2" BOOLEAN))',
            "{'a b': 1, 'c': {'1': 2024-02-29, '2': true}}",
        ),
    )
    series = "SELECT toInt64(number + 1) AS n FROM numbers({count})"
    # Bytes, of which the error's own text would make more rows.
    failing = "SELECT throwIf(number = 3000000, 'far' || ' along') AS v FROM numbers(4000000)"
    failure = "far along"
    slow = "SELECT sum(sleepEachRow(0.1)) AS n FROM numbers(600) SETTINGS max_block_size = 1"

    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(ClickHouseServer())

    def slow_is_running(self):
        running = "SELECT count() FROM system.processes WHERE user = 'weir' AND query LIKE "
        return self.server.sql(running + "'SELECT%sleepEachRow%'") != "0"

    def secure_connection(self):
        return self.connection(port=self.enterContext(self.server.secure_port()))

    def assert_no_stage_is_left(self):
        self.assertEqual(self.server.sql("SHOW TABLES LIKE 'weir%'"), "")

    def test_a_query_runs_read_only(self):
        for user, level in [("weir", 2), ("reader", 1)]:
            self.extract("SELECT getSetting('readonly') AS n", self.connection() | {"user": user})
            self.assertEqual(self.published("FROM t"), [(level,)])

    def test_a_logins_limits_do_not_cut_a_result_in_silence(self):
        source = self.connection() | {"user": "lax"}
        self.extract(self.series.format(count=10), source)
        self.assertEqual(self.published("SELECT count(*) FROM t"), [(10,)])
        self.assertIn("TOO_MANY_ROWS", self.fails(self.series.format(count=300_000), source))

    def test_a_query_keeps_its_order(self):
        self.extract("SELECT number AS n FROM numbers_mt(300000) ORDER BY n DESC")
        self.assertEqual(self.published("SELECT max(n + rowid)::INT FROM t"), [(299_999,)])

    def test_what_duckdb_cannot_hold_is_told(self):
        said = self.extract("SELECT toDateTime64('2024-01-01 00:00:00.123456789', 9) AS at")
        self.assertIn("1 value cut to whole microseconds", said)
        self.assertIn("is BLOB", self.extract("SELECT unhex('FF') AS bytes"))
        self.assertIn("UTF-8", self.fails("SELECT [unhex('FF')] AS bytes"))
        self.assertIn("unique", self.fails("SELECT map('a', 1, 'a', 2) AS twice"))

    def test_a_wide_cursor_is_compared_exactly(self):
        query = f"SELECT toDecimal128('{10**25}', 1) + number AS n FROM numbers(3)"
        self.extract(query, incremental={"cursor": "n"})
        self.assertIn("fetched 1 row", self.extract(query, incremental={"cursor": "n"}))

    def test_a_table_of_its_own_types_is_written(self):
        columns = {
            "Float64": ("5e-324", "5e-324"),
            "Float32": ("0.1::FLOAT", "0.1"),
            "Int256": (f"'{-(10**70)}'", str(-(10**70))),
            "DateTime": ("TIMESTAMPTZ '2024-11-03 06:30:00+00'", "2024-11-03 06:30:00+00"),
            "Enum('a' = 1)": ("'a'", "a"),
            "Nullable(Enum('a' = 1))": ("NULL::VARCHAR", None),
            "Nullable(UUID)": ("NULL::UUID", None),
            "Nullable(IPv4)": ("NULL::VARCHAR", None),
            "Nullable(Time)": ("NULL::INTERVAL", None),
            "UInt128": (f"{2**128 - 1}::UHUGEINT", str(2**128 - 1)),
            "Nullable(Float64)": ("'-inf'::DOUBLE", "-inf"),
            "Date32": ("DATE '2299-12-31'", "2299-12-31"),
            "LowCardinality(Nullable(String))": ("'a'", "a"),
            "Time64(3)": ("INTERVAL '-100:00:00.5'", "-100:00:00.5"),
            "Array(Array(Nullable(Int64)))": (f"[[{2**63 - 1}, NULL]]", f"[[{2**63 - 1}, NULL]]"),
            "Array(Float64)": ("[0.1::DOUBLE + 0.2]", "[0.30000000000000004]"),
            "Array(String)": (r"['é\']", r"['é\\']"),
        }
        definitions = ", ".join(f"`c'\\\\{i}` {name}" for i, name in enumerate(columns))
        self.server.sql(f"CREATE TABLE own ({definitions}) ENGINE = Memory")
        values = [f'{value} AS "c\'\\{i}"' for i, (value, _) in enumerate(columns.values())]
        self.exported("SELECT " + ", ".join(values), "own")
        self.extract("SELECT * FROM own")
        texts = tuple(text for _, text in columns.values())
        self.assertEqual(self.published("SELECT COLUMNS(*)::VARCHAR FROM t"), [texts])

    def test_what_the_server_would_change_is_not_written(self):
        cases = [
            ("Int32", "NULL::INTEGER", "cannot hold NULL"),
            ("Array(Int32)", "[1, NULL]", "cannot hold"),
            ("Date", "DATE '1969-12-31'", "cannot hold"),
            ("Date32", "DATE '20240-01-01'", "cannot hold"),
            ("DateTime", "TIMESTAMP '2106-03-01'", "cannot hold"),
            ("DateTime64(3)", "TIMESTAMP '2024-01-01 00:00:00.0005'", "cannot hold"),
            ("FixedString(3)", "'ab'", "cannot hold"),
            ("Decimal(50, 2)", "1e-7", "cannot hold"),
            ("Int256", "repeat('9', 80)", "cannot hold"),
            ("Time", "INTERVAL 1 DAY", "cannot hold"),
            ("Nullable(Int256)", "'1-1'", "Int256"),
            ("UInt256", "-1", "UInt256"),
            ("Nullable(IPv4)", "'x'", "IPv4"),
            ("Nullable(Enum('a' = 1))", "'x'", "num"),
            ("Map(String, Int8)", "MAP {'a': 1}", "does not write"),
        ]
        for name, value, said in cases:
            with self.subTest(name):
                self.server.sql(f"CREATE OR REPLACE TABLE narrow (v {name}) ENGINE = Memory")
                self.assertIn(said, self.export(f"SELECT {value} AS v", "narrow").stderr)
                self.assertEqual(self.server.sql("SELECT count() FROM narrow"), "0")
        self.assert_no_stage_is_left()

    def test_a_row_that_the_server_refuses_late_leaves_the_table_alone(self):
        self.server.sql(
            "CREATE TABLE checked (n Int64, CONSTRAINT low CHECK n < 2900000) ORDER BY n "
            "SETTINGS non_replicated_deduplication_window = 10"
        )
        for n in ["1", "0 + 1"]:
            self.exported(f"SELECT {n} AS n", "checked")
        for mode in ["append", "replace"]:
            done = self.export("SELECT range AS n FROM range(3000000)", "checked", mode)
            self.assertIn("VIOLATED_CONSTRAINT", done.stderr)
            self.assertEqual(self.server.sql("SELECT count() FROM checked"), "2")
        self.assert_no_stage_is_left()

    def test_a_scheme_in_capitals_means_the_same(self):
        url = self.secure_connection()["url"].replace("clickhouse://", "HTTPS://")
        self.assertIn("certificate", self.fails("SELECT 1", {"url": url}))
        plain = self.connection()["url"].replace("clickhouse://", "HTTPS://")
        self.assertIn("no reply from https", self.fails("SELECT 1", {"url": plain}))

    def test_prefer_goes_without_tls_where_there_is_none(self):
        self.extract("SELECT 1 AS n", self.connection() | {"tls": "prefer"})

    def through(self, handle):
        return self.connection(port=self.enterContext(http_proxy(self.server.port, handle)))

    def test_an_append_needs_no_engine_that_the_cloud_lacks(self):
        def cloud(_method, _path, body, forward):
            return Reply(500) if re.search(rb"ENGINE = \w*Log", body) else forward()

        self.exported("SELECT 1 AS n", "clouded", "append", self.through(cloud))
        self.assertEqual(self.server.sql("SELECT n FROM clouded"), "1")

    def test_rows_that_go_missing_on_the_way_fail_the_write(self):
        self.exported("SELECT 7 AS n", "leaky")
        for mode, statement, ending in [
            ("append", b"FORMAT RowBinary", b"WHERE c1 <> '1' FORMAT RowBinary"),
            ("replace", b"FORMAT RowBinary", b"WHERE c1 <> '1' FORMAT RowBinary"),
            ("append", b"SELECT `n` FROM `weir_", b"SELECT 1 FROM numbers(0) -- "),
        ]:
            source = self.through(
                lambda _m, _p, body, forward, a=statement, b=ending: forward(body.replace(a, b))
            )
            done = self.export("SELECT range::INTEGER AS n FROM range(3)", "leaky", mode, source)
            self.assertRegex(done.stderr, "only [02] rows of the 3")
            self.assertEqual(self.server.sql("SELECT n FROM leaky"), "7")
        self.assert_no_stage_is_left()

    def test_a_table_whose_rows_are_elsewhere_is_not_replaced(self):
        self.server.sql("CREATE TABLE nowhere (n Int32) ENGINE = Null")
        self.assertIn("in one step", self.export("SELECT 1 AS n", "nowhere", "replace").stderr)


class BadEndingTest(DatabaseTest):
    """Replies in which HTTP sees nothing wrong."""

    type = "clickhouse"

    def fails_with_rows(self, rows, has_length=True):
        replies = {
            b"SELECT arrayStringConcat": b"\1\1s\6String\12readonly=1",
            b"DESCRIBE": b"\2\1a\1b\6String\6String\1n\6UInt16",
            b"SELECT `n`": b"\1\1n\6UInt16" + rows,
            b"KILL": b"",
        }

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                query = self.rfile.read(int(self.headers["Content-Length"]))
                [reply] = [reply for start, reply in replies.items() if query.startswith(start)]
                length = b"Content-Length: %d\r\n" % len(reply) if has_length else b""
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + length + b"\r\n" + reply)

        with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                return self.fails("SELECT 1", {"url": f"http://127.0.0.1:{server.server_port}"})
            finally:
                server.shutdown()

    def test_an_older_servers_error_is_not_taken_for_rows(self):
        error = b"Code: 241. DB::Exception: Memory limit exceeded. (version 23.8.1.1 (official))\n"
        self.assertIn("Memory limit exceeded", self.fails_with_rows(bytes(200_000) + error))

    def test_a_reply_that_may_be_cut_short_is_an_error(self):
        self.assertIn("whether it is whole", self.fails_with_rows(b"", has_length=False))

    def test_half_of_a_row_is_an_error(self):
        self.assertIn("middle of a row", self.fails_with_rows(bytes(200_001)))
