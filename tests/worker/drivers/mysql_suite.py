"""What MariaDB and MySQL have in common."""

import socket
import threading

from tests.worker.drivers.conformance import UNICODE, Conformance, TlsConformance
from tests.worker.drivers.merge_suite import ServerMergeSuite
from tests.worker.drivers.transactional_suite import TransactionalSuite

# (a column's type, a value for it, its DuckDB type, DuckDB's text for it)
COLUMNS = (
    ("tinyint(1)", "5", "TINYINT", "5"),
    ("tinyint", "-128", "TINYINT", "-128"),
    ("tinyint unsigned", "255", "UTINYINT", "255"),
    ("smallint unsigned", "65535", "USMALLINT", "65535"),
    ("mediumint", "-8388608", "INTEGER", "-8388608"),
    ("int unsigned zerofill", "42", "UINTEGER", "42"),
    ("bigint", "-9223372036854775808", "BIGINT", "-9223372036854775808"),
    ("bigint unsigned", "18446744073709551615", "UBIGINT", "18446744073709551615"),
    ("bit(1)", "1", "BOOLEAN", "true"),
    ("bit(64)", "18446744073709551615", "UBIGINT", "18446744073709551615"),
    ("float", "16777216", "FLOAT", "16777216.0"),
    ("double", "0.30000000000000004e0", "DOUBLE", "0.30000000000000004"),
    ("double", "-1.7976931348623157e308", "DOUBLE", "-1.7976931348623157e+308"),
    ("decimal(5,2) unsigned", "999.99", "DECIMAL(5,2)", "999.99"),
    ("decimal(38,30)", "-0." + "1" * 30, "DECIMAL(38,30)", "-0." + "1" * 30),
    ("decimal(65,2)", "1.5", "DECIMAL(38,2)", "1.50"),
    ("decimal(65,0)", "9" * 65, "VARCHAR", "9" * 65),
    ("year", "2155", "SMALLINT", "2155"),
    ("date", "'9999-12-31'", "DATE", "9999-12-31"),
    ("datetime(6)", "'9999-12-31 23:59:59.999999'", "TIMESTAMP", "9999-12-31 23:59:59.999999"),
    ("datetime(3)", "'1000-01-01 00:00:00.012'", "TIMESTAMP", "1000-01-01 00:00:00.012"),
    # The server is at +05:30.
    ("timestamp NULL", "'2024-03-01 05:00'", "TIMESTAMP WITH TIME ZONE", "2024-02-29 23:30:00+00"),
    ("time(6)", "'-838:59:58.999999'", "INTERVAL", "-838:59:58.999999"),
    (
        "text CHARSET utf8mb4",
        "'" + UNICODE.replace("\\", "\\\\").replace("'", "''") + "'",
        "VARCHAR",
        UNICODE,
    ),
    ("varchar(9) CHARSET latin1", "'é€'", "VARCHAR", "é€"),
    ("varchar(9) COLLATE utf8mb4_bin", "''", "VARCHAR", ""),
    ("longtext CHARSET utf8mb4", "repeat('😀é', 500000)", "VARCHAR", "😀é" * 500000),
    ("enum('a','b')", "'b'", "VARCHAR", "b"),
    ("set('a','b')", "'a,b'", "VARCHAR", "a,b"),
    ("binary(3)", "x'ff'", "BLOB", r"\xFF\x00\x00"),
    ("longblob", "repeat(x'00ff', 9000)", "BLOB", r"\x00\xFF" * 9000),
    ("int", "NULL", "INTEGER", None),
    ("date", "NULL", "DATE", None),
)
DIGITS = "(" + " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10)) + ")"


class MySqlSuite(TlsConformance, TransactionalSuite, ServerMergeSuite):
    caseless_text = "varchar(9) COLLATE utf8mb4_general_ci"
    numbered = "int AUTO_INCREMENT PRIMARY KEY"
    timestamp_type = "datetime(6)"
    pause = "SELECT sleep(0.05) AS n"
    database = schema = "shop"
    values = tuple((f"v{i}", *column[2:]) for i, column in enumerate(COLUMNS))
    from_nothing = " FROM typed"
    series = "SELECT n FROM numbers WHERE n <= {count}"
    failing = "SELECT exp(if(n > 25000, n, 0)) AS n FROM numbers ORDER BY numbers.n"
    failure = "out of range"
    slow = "SELECT sleep(60) AS n"
    writable = (*Conformance.writable, "18446744073709551615::UBIGINT", "0.1::FLOAT", "''")

    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(cls.server_class())
        definitions = ", ".join(f"v{i} {column[0]}" for i, column in enumerate(COLUMNS))
        number = " + ".join(f"t{i}.d * {10**i}" for i in range(6))
        tables = ", ".join(f"{DIGITS} t{i}" for i in range(6))
        cls.server.sql(
            f"CREATE TABLE typed ({definitions});"
            f"INSERT INTO typed VALUES ({', '.join(column[1] for column in COLUMNS)});"
            "CREATE TABLE numbers (n int PRIMARY KEY);"
            f"INSERT INTO numbers SELECT {number} + 1 FROM {tables} WHERE t5.d < 3 ORDER BY 1"
        )

    def slow_is_running(self):
        shown = "info LIKE 'SELECT sleep%'"
        return self.server.sql(f"SELECT id FROM information_schema.processlist WHERE {shown}") != ""

    def test_a_date_that_does_not_exist_is_a_reported_null(self):
        self.server.sql(
            "SET sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE zeros (d date, at datetime);"
            "INSERT INTO zeros VALUES ('0000-00-00', '0000-00-00'), ('2024-02-30', '2024-01-01'),"
            "('2024-00-10', NULL), ('2024-02-29', NULL)"
        )
        said = self.extract("SELECT * FROM zeros")
        self.assertRegex(said, "'d' is NULL in 3 rows.*0000-00-00\n.*'at' is NULL in 1 row ")
        self.assertEqual(self.published('SELECT count(d), count("at") FROM t'), [(1, 1)])

    def test_json_keeps_its_numbers(self):
        self.server.sql("CREATE TABLE documents (j json)")
        self.exported("SELECT [9007199254740993] AS j", "documents")
        self.extract("SELECT j FROM documents")
        rows = self.published("SELECT typeof(j), j::TEXT FROM t")
        self.assertEqual(rows, [(self.json_type, "[9007199254740993]")])

    def test_a_long_group_concat_is_whole(self):
        self.extract("SELECT group_concat('x' SEPARATOR '') AS v FROM numbers")
        self.assertEqual(self.published("SELECT length(v) FROM t"), [(300_000,)])

    def test_a_function_that_writes_meets_a_read_only_transaction(self):
        self.server.sql(
            "CREATE TABLE calls (n int);\nDELIMITER //\n"
            "CREATE FUNCTION note_call() RETURNS int BEGIN INSERT INTO calls SET n=1; RETURN 1; END"
        )
        self.assertIn("READ ONLY transaction", self.fails("SELECT note_call() AS n"))

    def test_a_refused_row_undoes_the_whole_write(self):
        self.server.sql("CREATE TABLE checked (v varchar(3)); INSERT INTO checked VALUES ('7')")
        done = self.export("SELECT range::TEXT AS v FROM range(2500)", "checked", "replace")
        self.assertIn("too long", done.stderr)
        self.assertEqual(self.server.sql("SELECT v FROM checked"), "7")

    def test_a_zero_is_not_taken_for_the_next_id(self):
        self.server.sql("CREATE TABLE counted (id int AUTO_INCREMENT PRIMARY KEY)")
        self.exported("SELECT unnest([5, 0]) AS id", "counted")
        self.assertEqual(self.server.sql("SELECT id FROM counted ORDER BY id"), "0\n5")

    def test_a_computed_bit_is_its_number(self):
        self.server.sql(
            "CREATE TABLE flags (one bit(1), byte bit(8), wide bit(16));"
            "INSERT INTO flags VALUES (0, 1, 49)"
        )
        for form in ["{}", "max({})", "coalesce({0}, {0})", "if(true, {0}, {0})"]:
            columns = ", ".join(f"{form.format(n)} AS {n}" for n in ["one", "byte", "wide"])
            self.extract(f"SELECT {columns} FROM flags")
            self.assertEqual(self.published("SELECT COLUMNS(*)::INT FROM t"), [(0, 1, 49)], form)
        self.extract("SELECT byte FROM flags ORDER BY wide")
        self.assertEqual(self.published("FROM t"), [(1,)])
        said = self.fails("SELECT ifnull(byte, byte) AS b FROM flags ORDER BY wide")
        self.assertIn("AS UNSIGNED", said)

    def test_a_table_without_transactions_is_not_written(self):
        self.server.sql("CREATE TABLE plain (n int) ENGINE = MyISAM; INSERT INTO plain VALUES (7)")
        self.assertIn("InnoDB", self.export("SELECT 1 AS n", "plain", "replace").stderr)
        self.assertIn("InnoDB", self.merge_fails("SELECT 1 AS n", "plain", "n"))
        self.assertEqual(self.server.sql("SELECT n FROM plain"), "7")

    def test_a_merge_takes_columns_of_any_declaration(self):
        self.define(
            "CREATE TABLE declared (k enum('a', 'b'), t tinytext, b bit(4), other int, "
            "n int DEFAULT (other + 1), seen timestamp DEFAULT now() ON UPDATE now())"
        )
        row = "SELECT 'b' AS k, 'x' AS t, 3 AS b, {} AS n, TIMESTAMPTZ '2020-06-01' AS seen"
        for n in range(2):
            self.merge(row.format(n), "declared", "k", "t", "b")
        self.assertEqual(self.server.sql("SELECT k, n, year(seen) FROM declared"), "b\t1\t2020")

    def test_a_replace_spares_a_table_that_the_login_cannot_see(self):
        self.server.sql(
            "CREATE TABLE seen (id int PRIMARY KEY); INSERT INTO seen VALUES (1);"
            "CREATE TABLE unseen (id int, FOREIGN KEY (id) REFERENCES seen (id) ON DELETE CASCADE);"
            "INSERT INTO unseen VALUES (1); CREATE USER narrow IDENTIFIED BY 'narrow';"
            "GRANT SELECT, INSERT, DELETE ON seen TO narrow"
        )
        source = self.connection(password="narrow") | {"user": "narrow"}
        self.exported("SELECT unnest([1, 2]) AS id", "seen", "replace", source)
        self.assertEqual(self.server.sql("SELECT id FROM unseen"), "1")

    def test_require_sends_no_login_to_a_server_without_tls(self):
        with socket.create_connection(("127.0.0.1", self.server.port)) as real:
            greeting = bytearray(real.recv(1024))
        greeting[greeting.index(0, 5) + 15] &= ~0x08  # The offer of TLS.
        answers = []

        def greet():
            with listener.accept()[0] as client:
                client.sendall(greeting)
                answers.append(client.recv(1024))

        with socket.create_server(("127.0.0.1", 0)) as listener:
            thread = threading.Thread(target=greet)
            thread.start()
            source = self.connection(port=listener.getsockname()[1]) | {"tls": "require"}
            said = self.fails("SELECT 1", source)
            thread.join()
        self.assertEqual(answers, [b""])
        self.assertIn("does not offer TLS", said)

    def test_a_write_that_cannot_be_told_from_anothers_is_left_to_the_user(self):
        state = {"breaks": True}

        def on_request(data):
            if not (state["breaks"] and b"COMMIT" in data[:12]):
                return None
            state["breaks"] = False
            self.server.sql("INSERT INTO busy VALUES (9)")
            return "drop"

        export = self.export_through(on_request, "busy")
        self.assertIn("the rows may have arrived", export().stderr)
        self.assertRegex(export().stderr, "(?s)cannot say whether they arrived.*--force")
        self.project.weir("run", "--force")
        self.assertEqual(self.server.sql("SELECT n FROM busy ORDER BY n").split(), [*"0129"])
