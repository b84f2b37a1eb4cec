"""The drivers for SQLite and DuckDB files."""

from tests.support.old_duckdb import OldClient
from tests.support.project import run_sqlite
from tests.worker.drivers.conformance import UNICODE, Conformance, DatabaseTest
from tests.worker.drivers.merge_suite import ConstrainedMergeSuite

QUOTED = "'" + UNICODE.replace("'", "''") + "'"


class SqliteTest(Conformance, ConstrainedMergeSuite, DatabaseTest):
    caseless_text = "text COLLATE nocase"
    numbered = "INTEGER PRIMARY KEY"
    sends = ()
    instant_type = "TIMESTAMP"
    type = "sqlite"
    schema = "main"
    values = (
        ("-9223372036854775808", "BIGINT", "-9223372036854775808"),
        ("0.1 + 0.2", "DOUBLE", "0.30000000000000004"),
        ("-9e999", "DOUBLE", "-inf"),
        (QUOTED, "VARCHAR", UNICODE),
        ("''", "VARCHAR", ""),
        ("'007'", "VARCHAR", "007"),
        ("x'00ff'", "BLOB", r"\x00\xFF"),
        ("NULL", "VARCHAR", None),
    )
    series = (
        "WITH s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {count}) SELECT n FROM s"
    )
    failing = f"SELECT json(iif(n < 6000, '1', 'x')) AS n FROM ({series.format(count=7000)})"
    failure = "malformed JSON"
    slow = f"SELECT count(*) AS n FROM ({series.format(count=10**12)})"

    def setUp(self):
        super().setUp()
        self.sql("PRAGMA user_version = 1")

    def connection(self):
        return {"path": "app.db"}

    def sql(self, script):
        run_sqlite(self.project.folder / "app.db", script)

    def define(self, statements):
        self.sql(statements)

    def test_a_merge_overrides_what_a_table_does_on_a_conflict(self):
        for action in ["REPLACE", "IGNORE"]:
            self.sql(
                f"CREATE TABLE {action}d (id INT PRIMARY KEY, mail TEXT UNIQUE ON CONFLICT "
                f"{action}) WITHOUT ROWID; INSERT INTO {action}d VALUES (1, 'a'), (2, 'b')"
            )
            for n in [2, 3]:
                said = self.merge_fails(f"SELECT {n} AS id, 'a' AS mail", f"{action}d", "id")
                self.assertIn("UNIQUE", said)
            self.assertEqual(self.rows_of(f"{action}d"), [(1, "a"), (2, "b")])

    def test_a_declared_type_is_used_only_if_it_holds_every_value(self):
        for declared, values, expected, texts, warns in [
            ("BOOLEAN", "0), (1", "BOOLEAN", "false true", False),
            ("BOOLEAN", "0), (5", "BIGINT", "0 5", False),
            ("INTEGER", "1), (1.5", "DOUBLE", "1.0 1.5", False),
            ("INTEGER", "1), ('n/a'", "VARCHAR", "1 n/a", True),
            ("", "9007199254740993), (0.5", "DECIMAL(38,1)", "9007199254740993.0 0.5", False),
            ("NUMERIC(10,2)", "0.99), (2", "DECIMAL(10,2)", "0.99 2.00", False),
            ("NUMERIC(10,2)", "0.999), (2", "DOUBLE", "0.999 2.0", False),
            ("DATE", "'2024-02-29'", "DATE", "2024-02-29", False),
            ("DATE", "'2024-02-30'", "VARCHAR", "2024-02-30", False),
            ("DATETIME", "'2024-02-29T09:00:00'", "TIMESTAMP", "2024-02-29 09:00:00", False),
            ("DATETIME", "'2024-02-29 09:00+02:00'", "VARCHAR", "2024-02-29 09:00+02:00", False),
            ("TEXT", "'a'), (CAST(x'e9' AS TEXT)", "BLOB", r"a \xE9", True),
        ]:
            with self.subTest(declared=declared, values=values):
                self.project = self.new_project()
                self.sql(f"CREATE TABLE v (v {declared}); INSERT INTO v VALUES ({values})")
                self.assertEqual(bool(self.extract("SELECT v FROM v")), warns)
                rows = self.published("SELECT any_value(typeof(v)), string_agg(v, ' ') FROM t")
                self.assertEqual(rows, [(expected, texts)])

    def test_a_number_that_sqlite_would_round_is_refused(self):
        self.sql("CREATE TABLE amounts (v NUMERIC)")
        for value in ["12345678901234567.89", "'nan'::DOUBLE", "18446744073709551615"]:
            self.assertEqual(self.export(f"SELECT {value} AS v", "amounts").returncode, 1, value)

    def test_tables_that_load_at_once_do_not_conflict(self):
        self.write_extract({f"t{n}": "SELECT 1 AS n" for n in range(8)})
        for _ in range(20):
            self.project.weir("refresh")
        self.assertEqual(self.published("SELECT t0.n + t7.n FROM t0, t7"), [(2,)])

    def test_text_that_sqlite_would_make_a_number_or_ignore_is_refused(self):
        self.sql("CREATE TABLE odd (s STRING, t TEXT, k INTEGER UNIQUE ON CONFLICT IGNORE)")
        for query in ["SELECT '007' AS s", "SELECT '1e5' AS s", "SELECT 1 AS k FROM range(2)"]:
            self.assertEqual(self.export(query, "odd").returncode, 1, query)
        self.exported("SELECT '7' AS s, '007' AS t", "odd")

    def test_an_increment_gives_what_a_full_load_would(self):
        for declared, first, later in [
            ("TEXT", "(1, '2024-10-27T02:50:00+02:00', 1)", "(2, '2024-10-27T02:05:00+01:00', 1)"),
            ("TEXT", "(1, '2024-01-01T08:00:00', 1)", "(2, '2024-01-01 09:00:00', 1)"),
            ("DATE", "(1, '2024-01-01', 1)", "(2, 1735689600, 1)"),
            ("DATE", "(1, '2024-01-01', NULL)", "(2, '2024-01-02', 9)"),
            ("DATE", "(1, NULL, 1), (1, '2024-01-01', 2)", "(2, '2024-03-01', 3)"),
        ]:
            self.project = self.new_project()
            self.sql(f"CREATE TABLE e (id INT, at {declared}, v NUMERIC)")
            settings = {"cursor": "at", "key": ["id"], "overlap": "20m"}
            self.write_extract({"t": "SELECT * FROM e"}, incremental=settings)
            for rows in [first, later]:
                self.sql(f"INSERT INTO e VALUES {rows}")
                self.project.weir("refresh", "--accept-drift")  # One of them turns into text.
            results = []
            for options in [[], ["--full"]]:
                self.project.attempt("refresh", *options)
                results.append(self.published("FROM t ORDER BY id"))
            self.assertEqual(results[0], results[1], first)
            self.assertEqual(len(results[0]), 2)

    def test_a_replace_leaves_no_row_of_another_table_without_its_parent(self):
        self.sql(
            "CREATE TABLE parents (id INTEGER PRIMARY KEY); INSERT INTO parents VALUES (1);"
            "CREATE TABLE children (id REFERENCES Parents ON DELETE CASCADE);"
            "INSERT INTO children VALUES (1)"
        )
        self.assertIn("'children'", self.export("SELECT 2 AS id", "parents", "replace").stderr)
        self.exported("SELECT unnest([1, 2]) AS id", "parents", "replace")
        self.extract("SELECT id FROM children")
        self.assertEqual(self.published("FROM t"), [(1,)])

    def test_the_tables_of_one_source_show_one_moment(self):
        self.sql("PRAGMA journal_mode = WAL; CREATE TABLE debits (n); CREATE TABLE credits (n)")
        slow = f"SELECT count(*) AS n FROM ({self.series.format(count=300_000)})"
        tables = {"debits": "SELECT n FROM debits"} | {f"p{n}": slow for n in range(6)}
        self.write_extract(tables | {"credits": "SELECT n FROM credits"})
        process = self.project.start("refresh")
        while process.poll() is None:
            self.sql("BEGIN; INSERT INTO debits VALUES (1); INSERT INTO credits VALUES (1); COMMIT")
        self.assertIn("published", process.communicate()[1])
        balance = "SELECT (SELECT count(*) FROM debits) - (SELECT count(*) FROM credits)"
        self.assertEqual(self.published(balance), [(0,)])

    def test_a_missing_file_is_not_created(self):
        self.assertIn("nowhere.db", self.fails("SELECT 1 AS n", {"path": "nowhere.db"}))
        self.assertFalse((self.project.folder / "nowhere.db").exists())


class DuckDbTest(Conformance, ConstrainedMergeSuite, DatabaseTest):
    caseless_text = "text COLLATE nocase"
    numbered = "int PRIMARY KEY DEFAULT nextval('numbers')"
    type = "duckdb"
    schema = "main"
    values = (
        (f"'{-(2**127)}'::HUGEINT", "HUGEINT", str(-(2**127))),
        (f"'{2**128 - 1}'::UHUGEINT", "UHUGEINT", str(2**128 - 1)),
        ("0.1::DOUBLE + 0.2", "DOUBLE", "0.30000000000000004"),
        (f"0.{'1' * 37}", "DECIMAL(38,37)", f"0.{'1' * 37}"),
        (
            "'2024-01-01 00:00:00.123456789'::TIMESTAMP_NS",
            "TIMESTAMP_NS",
            "2024-01-01 00:00:00.123456789",
        ),
        ("'infinity'::TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE", "infinity"),
        ("'b'::ENUM('a', 'b')", "ENUM('a', 'b')", "b"),
        ("'0101'::BIT", "BIT", "0101"),
        ("'[1.10]'::JSON", "JSON", "[1.10]"),
        ("{a: [1, NULL]}", "STRUCT(a INTEGER[])", "{'a': [1, NULL]}"),
        ("MAP {'k': 1}", "MAP(VARCHAR, INTEGER)", "{k=1}"),
        (QUOTED, "VARCHAR", UNICODE),
        ("NULL::DATE", "DATE", None),
    )
    series = "SELECT range + 1 AS n FROM range({count})"
    failing = "SELECT if(range < 500000, range, error('too far')) AS n FROM range(600000)"
    failure = "too far"
    slow = "SELECT max(hash(range)) AS n FROM range(1000000000000)"
    writable = (*Conformance.writable, f"{2**127 - 1}", "{a: [1, NULL]}", "INTERVAL 1 MONTH")

    def setUp(self):
        super().setUp()
        self.exported("SELECT 1 AS n", "first")

    def connection(self):
        return {"path": "app.duckdb"}

    def define(self, statements):
        with OldClient(self.project.folder / "app.duckdb", "read_write") as client:
            client.ask(f"CREATE SEQUENCE IF NOT EXISTS numbers; {statements}; SELECT 'done'")

    def test_a_check_after_a_load_gets_the_usual_memory(self):
        self.write_extract({"t": self.series.format(count=10)})
        self.project.write("big.sql", "SELECT 1 FROM t, range(3000000) HAVING len(list(range)) = 0")
        with (self.project.folder / "extract.toml").open("a") as file:
            file.write('checks = [{name = "big", file = "big.sql"}]')
        self.project.weir("refresh")

    def test_text_is_written_only_where_it_keeps_its_meaning(self):
        for n, (declared, held, changed) in enumerate(
            [
                ("DECIMAL(20,2)", "01234567890123456.780", "1234567890123456.789"),
                ("DOUBLE", "1e5", "9007199254740993"),
                ("INTEGER[]", "[1,2]", "[1.5, 2.4]"),
                ("DATE", "2024-01-01 00:00:00", "2024-01-01 10:00:00"),
                ("TIMESTAMP_S", "2024-01-01T10:00:00Z", "2024-01-01 10:00:00.7"),
                ("TIMESTAMP", "2024-01-01", "2024-01-01 10:00:00 America/New_York"),
                ("TIME", "10:00:00.5", "2024-01-01 10:00:00"),
            ]
        ):
            self.exported(f"SELECT NULL::{declared} AS v", f"typed{n}")
            self.exported(f"SELECT '{held}' AS v", f"typed{n}")
            self.assertIn("unchanged", self.export(f"SELECT '{changed}' AS v", f"typed{n}").stderr)

    def test_a_query_reads_no_other_file(self):
        self.project.write("other.csv", "n\n1\n")
        self.write_extract({"t": f"FROM '{self.project.folder}/other.csv'"})
        self.assertNotEqual(self.project.attempt("refresh").returncode, 0)
