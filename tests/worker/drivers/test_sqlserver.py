"""SQL Server through FreeTDS, on the stand-in."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from tests.support.servers import DEPS, output, require, wait_until
from tests.worker.drivers.conformance import Conformance, DatabaseTest, TlsConformance
from tests.worker.drivers.merge_suite import MergeSuite
from tests.worker.drivers.sqlserver_values import (
    AS_DOUBLE,
    LONG_TEXT,
    NOT_FOR_TEDIOUS,
    TYPED,
    cast,
    text,
)
from tests.worker.drivers.tds.server import TdsServer
from tests.worker.drivers.tds.session import LOGINS

NUMBERS = "ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) AS n"
MANY_ROWS = "sys.all_columns a CROSS JOIN sys.all_columns b"


class SqlServerSuite(Conformance, MergeSuite):
    """What holds on a real server too."""

    type = scheme = "sqlserver"
    database = "shop"
    schema = "dbo"
    realistic_rows = 5_000
    values = (*(row[:3] for row in TYPED), *NOT_FOR_TEDIOUS)
    series = f"SELECT TOP ({{count}}) {NUMBERS} FROM {MANY_ROWS}"
    failing = f"SELECT CAST(SQRT(6000 - n) AS int) AS n FROM ({series.format(count=7000)}) s"
    failure = "invalid floating point operation"
    slow = (
        f"SELECT COUNT(*) AS n FROM {MANY_ROWS} CROSS JOIN sys.all_columns c "
        "WHERE a.column_id + b.column_id + c.column_id < 0"
    )
    writable = (
        *Conformance.writable,
        "255::UTINYINT",
        "0.1::FLOAT",
        "TIME '23:59:59.999999'",
        "TIMESTAMP_NS '2024-02-29 23:59:59.9999999'",
        "'a' || chr(0) || 'é'",
        "'a\\' || chr(10) || 'b\\' || chr(13) || chr(10) || '{d ?}'",
        "repeat('😀', 50000)",
    )

    def tedious(self, *statements):
        """Runs statements through the other client, and returns the last one's rows."""
        modules = require(max(DEPS.glob("tedious-*/node_modules"), default=None), "tedious")
        url = urlsplit(self.connection()["url"])
        job = {
            "server": url.hostname,
            "port": url.port or 1433,
            "userName": unquote(url.username),
            "password": unquote(url.password),
            "database": unquote(url.path[1:]),
            "statements": statements,
        }
        command = ["node", Path(__file__).parent / "tds" / "tedious_client.js"]
        variables = os.environ | {"NODE_PATH": str(modules)}
        return json.loads(output(command, input=json.dumps(job), env=variables))

    def create(self, table, columns, *rows):
        inserts = [f"INSERT INTO {table} {each}" for each in rows]
        self.tedious(f"DROP TABLE IF EXISTS {table}", f"CREATE TABLE {table} ({columns})", *inserts)
        self.addCleanup(self.tedious, f"DROP TABLE {table}")

    def refresh(self, query, **incremental):
        """Returns what an incremental load says."""
        self.write_extract({"t": query}, incremental=incremental, max_rows=4)
        done = self.project.attempt("refresh")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def ids(self):
        return [row[0] for row in self.published("SELECT id FROM t ORDER BY id")]

    def test_tedious_reads_the_same_values(self):
        columns = ", ".join(f"{row[0]} AS c{i}" for i, row in enumerate(TYPED))
        [values] = self.tedious(f"SELECT {columns}")
        for (expression, _, ours, expected), value in zip(TYPED, values, strict=True):
            with self.subTest(expression[:80]):
                if expected is AS_DOUBLE:
                    self.assertAlmostEqual(value / float(ours), 1, places=14)
                else:
                    self.assertEqual(value, expected)

    def test_a_scale_above_9_is_rounded_with_a_warning(self):
        numbers = ["0.1234567895", "-0.12345678949999", "9" * 24 + "." + "9" * 14, "1.5"]
        query = " UNION ALL ".join(f"SELECT {cast(n, 'decimal(38,14)')} AS d" for n in numbers)
        said = self.extract(query)
        self.assertIn("rounded to DECIMAL(38,9), which changed 3 values", said)
        rounded = ["-0.123456789", "0.123456790", "1.500000000", "1" + "0" * 24 + ".000000000"]
        rows = self.published("SELECT typeof(d), d::VARCHAR FROM t ORDER BY d")
        self.assertEqual(rows, [("DECIMAL(38,9)", each) for each in rounded])

    def test_the_largest_decimal_rounds_up_and_an_overflow_is_an_error(self):
        self.extract(f"SELECT {cast('9' * 28 + '.' + '9' * 10, 'decimal(38,10)')} AS d")
        self.assertEqual(self.published("SELECT d::VARCHAR FROM t"), [(f"{10**28}.000000000",)])
        query = " UNION ALL ".join(f"SELECT {cast(n, 'decimal(38,10)')} AS d" for n in [1, 10**28])
        self.assertIn("Arithmetic overflow", self.fails(query))

    def test_a_cursor_that_is_rounded_up_loses_no_row(self):
        self.create("fine", "id int, c decimal(20,12)", "VALUES (1, 0.5), (2, 0.9999999995)")
        self.refresh("SELECT id, c FROM fine", cursor="c")
        self.tedious("INSERT INTO fine VALUES (3, 0.9999999996)")
        self.assertIn("fetched 2 rows", self.refresh("SELECT id, c FROM fine", cursor="c"))
        self.assertEqual(self.ids(), [1, 2, 3])

    def test_a_seventh_digit_that_is_cut_is_reported(self):
        for value, declared, kept in [
            ("9999-12-31T23:59:59.9999999", "datetime2", "9999-12-31 23:59:59.999999"),
            ("23:59:59.9999999", "time", "23:59:59.999999"),
            (
                "2024-01-01 01:00:00.0000019 +01:00",
                "datetimeoffset",
                "2024-01-01 00:00:00.000001+00",
            ),
        ]:
            self.assertIn("1 value cut", self.extract(f"SELECT {text(value, declared)} AS v"))
            self.assertEqual(self.published("SELECT v::VARCHAR FROM t"), [(kept,)])

    def test_half_an_emoji_is_an_error(self):
        said = self.fails(f"SELECT {cast('0x61003DD8', 'nvarchar(2)')} AS broken")
        self.assertIn("'broken' holds text that is not Unicode", said)

    def test_a_short_text_size_in_freetds_conf_cuts_nothing(self):
        self.project.write("freetds.conf", "[global]\ntext size = 100\n")
        self.write_extract({"t": f"SELECT {text(LONG_TEXT, 'nvarchar(max)')} AS v"})
        self.project.weir("refresh", FREETDSCONF=str(self.project.folder / "freetds.conf"))
        self.assertEqual(self.published("SELECT v FROM t"), [(LONG_TEXT,)])

    def test_braces_in_a_string_are_not_an_escape(self):
        self.extract("SELECT /* /* */ it's */ N'{fn a} {d b} ?' AS v -- why?\n, 1 AS n")
        self.assertEqual(self.published("SELECT v FROM t"), [("{fn a} {d b} ?",)])

    def test_a_seven_digit_cursor_skips_and_repeats_nothing(self):
        def row(number, fraction):
            return f"VALUES ({number}, {text(f'2024-03-01 12:00:00.{fraction}', 'datetime2')})"

        self.create("ticks", "id int, changed datetime2(7)", row(1, "1234566"), row(2, "1234567"))
        self.refresh("SELECT id, changed FROM ticks", cursor="changed")
        self.load_in_flow("SELECT id, changed FROM ticks", {"cursor": "changed"})
        self.tedious(*[f"INSERT INTO ticks {row(*r)}" for r in [(3, "1234567"), (4, "1234568")]])
        for _ in range(2):
            self.refresh("SELECT id, changed FROM ticks", cursor="changed")
            self.assertEqual(self.ids(), [1, 2, 3, 4])
            self.load_in_flow("SELECT id, changed FROM ticks", {"cursor": "changed"})
            self.assert_flow_equals_extract()
        latest = self.published("SELECT max(changed)::VARCHAR FROM t")
        self.assertEqual(latest, [("2024-03-01 12:00:00.1234568",)])

    def test_rowversion_is_a_cursor(self):
        self.create("versioned", "id int, version rowversion", "(id) VALUES (1), (2), (3), (4)")
        self.refresh("SELECT id, version FROM versioned", cursor="version", key=["id"])
        self.tedious("INSERT INTO versioned (id) VALUES (5), (6), (7)")
        said = self.refresh("SELECT id, version FROM versioned", cursor="version", key=["id"])
        self.assertIn("fetched 4 rows", said)
        self.assertEqual(self.ids(), [1, 2, 3, 4, 5, 6, 7])

    def test_with_and_order_by_take_limits_and_load_incrementally(self):
        for query in [
            "WITH a AS (SELECT id FROM items), b AS (SELECT id FROM a) SELECT id FROM b",
            "SELECT id, id + 1, id FROM items ORDER BY 1 DESC -- newest first",
            ";WITH a(id) AS (SELECT id FROM items) -- all\nSELECT id FROM a ORDER BY id "
            "OPTION (MAXDOP 1);",
            "SELECT TOP (100) id FROM items ORDER BY id DESC",
        ]:
            with self.subTest(query):
                self.tedious("DROP TABLE IF EXISTS items", "CREATE TABLE items (id int)")
                self.tedious("INSERT INTO items VALUES (1), (2), (3), (4)")
                self.assertIn("max_rows", self.fails(query, max_rows=3))
                self.refresh(query, cursor="id")
                self.tedious("INSERT INTO items VALUES (5), (6)")
                self.assertIn("fetched 3 rows", self.refresh(query, cursor="id"))
                self.assertEqual(self.ids(), [1, 2, 3, 4, 5, 6])
        self.tedious("DROP TABLE items")

    def test_unnamed_columns_are_numbered(self):
        self.extract(f"SELECT n + 1, n, n + 2 FROM ({self.series.format(count=1)}) s")
        self.assertEqual(self.published("SELECT column_1, n, column_3 FROM t"), [(2, 1, 3)])

    def test_a_write_that_the_server_would_change_is_refused(self):
        columns = "d decimal(14,12), old datetime, small smalldatetime, v varchar(9), f float"
        self.create("narrow", columns)
        for value, name in [
            ("100.5", "d"),
            ("0.0000000000001", "d"),
            ("TIMESTAMP '2024-01-01 00:00:00.001'", "old"),
            ("TIMESTAMP '2024-01-01 00:00:00.0035'", "old"),
            ("TIMESTAMP '2024-01-01 00:00:30'", "small"),
            ("'日本'", "v"),
            ("'nan'::DOUBLE", "f"),
            ("5e-324", "f"),
        ]:
            done = self.export(f"SELECT {value} AS {name}", "narrow")
            self.assertEqual(done.returncode, 1, value)
            self.assertIn(f"'{name}'", done.stderr)
        held = "0.000000000001 AS d, TIMESTAMP '2024-01-01 00:00:00.997' AS old, '5€' AS v"
        self.exported(f"SELECT {held}", "narrow")
        rows = self.tedious("SELECT d, old, v FROM narrow")
        self.assertEqual(rows, [[1e-12, "2024-01-01T00:00:00.9970000", "5€"]])

    def test_a_refused_row_undoes_the_whole_write(self):
        self.create("strict", "n int NOT NULL", "VALUES (7)")
        done = self.export("SELECT nullif(range, 2400) AS n FROM range(2500)", "strict", "replace")
        self.assertIn("NULL", done.stderr)
        self.assertEqual(self.tedious("SELECT n FROM strict"), [[7]])


class OtherNameServer(TdsServer):
    def tls_files(self):
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=other.invalid"
        output([*request.split(), "-out", self.certificate, "-keyout", self.key])
        return super().tls_files()


class PlainServer(TdsServer):
    def tls_files(self):
        return []


class StandInTest(SqlServerSuite, TlsConformance, DatabaseTest):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(TdsServer())

    def setUp(self):
        super().setUp()
        self.server.take_requests()

    def slow_is_running(self):
        return self.server.is_busy()

    def test_a_full_read_sends_the_query_as_written(self):
        query = "WITH a AS (SELECT 1 AS n) /* kept */ SELECT n FROM a ORDER BY n"
        self.extract(query)
        sent = [each["text"].strip() for each in self.server.take_requests()]
        self.assertEqual([sent[1].upper(), *sent[2:]], ["SET TEXTSIZE 2147483647", query])

    def test_a_refused_query_never_reaches_the_server(self):
        for query in [
            "SELECT 1 SELECT 2",
            "SELECT a FROM t SHUTDOWN",
            "SELECT 1 COMMIT",
            "SELECT a FROM db..t",
            "WITH a AS (SELECT 1 AS n) SELECT n INTO u FROM a",
            "SELECT 1 AS n INTO u UNION SELECT 2",
            "SELECT * FROM OPENROWSET(BULK 'f', SINGLE_CLOB) f",
            "SELECT * FROM OPENQUERY(other, 'SELECT 1')",
            "SELECT NEXT VALUE FOR s",
            "SELECT db.dbo.f(1)",
        ]:
            self.write_extract({"t": query})
            self.assertRegex(self.project.attempt("refresh").stderr, r"t\.sql:1:\d+: error", query)
            self.assertEqual(self.server.take_requests(), [], query)
        self.extract("SELECT N'SHUTDOWN' AS [into] /* /* COMMIT */ SELECT 2 */")
        self.assertEqual(self.published("FROM t"), [("SHUTDOWN",)])

    def test_max_rows_cancels_on_the_server(self):
        self.assertIn("max_rows", self.fails(self.series.format(count=20_000_000), max_rows=10))
        wait_until(lambda: not self.server.is_busy(), "the query to end", 2)
        self.assertIn("attention", [each["kind"] for each in self.server.take_requests()])

    def test_anything_but_one_result_is_an_error(self):
        self.assertIn("more than one result", self.fails("SELECT * FROM two_results"))
        self.assertIn("no columns", self.fails("SELECT * FROM no_result"))
        for settings in [{}, {"incremental": {"cursor": "n"}}]:
            self.assertIn("Invalid object name", self.fails("SELECT n FROM nowhere", **settings))

    def test_what_tls_encrypts(self):
        for tls, expected in [("prefer", True), ("require", True), ("disable", False)]:
            self.extract("SELECT 1 AS n", self.connection() | {"tls": tls})
            self.assertEqual(self.server.take_requests()[-1]["encrypted"], expected, tls)

    def test_only_prefer_and_disable_go_without_tls(self):
        with PlainServer() as server:
            source = self.connection(port=server.port)
            for tls in ["require", "verify"]:
                self.assertIn("no TLS", self.fails("SELECT 1 AS n", source | {"tls": tls}))
            self.assertEqual(server.take_requests(), [])
            for tls in ["prefer", "disable"]:
                self.extract("SELECT 1 AS n", source | {"tls": tls})

    def test_tls_verifies_the_host_name(self):
        with OtherNameServer() as server:
            source = self.connection(port=server.port) | {"tls_ca": str(server.certificate)}
            self.assertIn("certificate", self.fails("SELECT 1 AS n", source | {"tls": "verify"}))
            self.assertEqual(server.take_requests(), [])

    def test_a_verified_login_names_the_host(self):
        url = self.connection()["url"].replace("127.0.0.1", "localhost")
        self.extract("SELECT 1 AS n", {"url": url, "tls_ca": str(self.server.certificate)})
        self.assertEqual(self.server.take_requests()[0]["server_name"], "localhost")

    def test_a_replace_changes_no_other_table(self):
        self.create("parents", "id int", "VALUES (7)")
        self.create("children", "id int")
        with closing(sqlite3.connect(self.server.folder / "data.sqlite")) as catalog, catalog:
            catalog.execute("INSERT INTO sys_foreign_keys VALUES ('children', 'parents', 1, 0)")
        self.assertIn(
            "rows of children", self.export("SELECT 1 AS id", "parents", "replace").stderr
        )
        self.assertEqual(self.tedious("SELECT id FROM parents"), [[7]])

    def test_parallel_logins_each_verify(self):
        self.project.write("odd; #name.crt", self.server.certificate.read_bytes())
        authority = str(self.project.folder / "odd; #name.crt")
        source = self.connection() | {"tls": "verify", "tls_ca": authority}
        self.write_extract({f"t{n}": f"SELECT {n} AS n" for n in range(12)}, source)
        self.project.weir("refresh")
        self.assertEqual(self.published("SELECT n FROM t11"), [(11,)])

    def test_a_wrong_password_is_tried_once(self):
        self.assertIn("Login failed", self.fails("SELECT 1", self.connection(password="wrong")))
        self.assertEqual(len(self.server.take_requests()), 1)

    def test_a_password_may_have_any_character(self):
        for user, password in LOGINS:
            login = f"{quote(user)}:{quote(password, safe='')}"
            url = f"sqlserver://{login}@127.0.0.1:{self.server.port}/shop"
            self.extract("SELECT 1 AS n", {"url": url})
            self.assertEqual(self.server.take_requests()[0]["text"], user)

    def test_a_password_that_freetds_would_cut_is_not_sent(self):
        self.assertIn("'};'", self.fails("SELECT 1 AS n", self.connection(password="ab};cd")))
        self.assertEqual(self.server.take_requests(), [])

    def test_options_that_cannot_work_say_why(self):
        url = self.connection()["url"]
        for option, said in [
            ("driver=ODBC%20Driver%2099%20for%20SQL%20Server", "tdsodbc"),
            ("driver=PostgreSQL%20Unicode", "type odbc"),
            ("Encryption=off", "tls"),
        ]:
            self.assertIn(said, self.fails("SELECT 1 AS n", {"url": f"{url}?{option}"}))
