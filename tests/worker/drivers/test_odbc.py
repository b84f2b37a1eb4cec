"""Generic ODBC, through PostgreSQL's ODBC driver and a real PostgreSQL."""

from tests.support.servers import PASSWORD, make_certificate
from tests.worker.drivers.conformance import UNICODE, Conformance, DatabaseTest
from tests.worker.drivers.postgres_suite import PostgresSuite

QUOTED = "'" + UNICODE.replace("'", "''") + "'"
UUID = "6f9619ff-8b86-d011-b42d-00c04fc964ff"


class OdbcTest(PostgresSuite, DatabaseTest):
    sends = ("whole",)
    instant_type = "TIMESTAMP"
    type = "odbc"
    driver = "PostgreSQL Unicode"
    schema = "public"
    realistic_rows = 20_000
    values = (
        ("true", "BOOLEAN", "true"),
        ("(-32768)::smallint", "SMALLINT", "-32768"),
        ("2147483647", "INTEGER", "2147483647"),
        ("(-9223372036854775808)::bigint", "BIGINT", "-9223372036854775808"),
        ("0.1::real", "FLOAT", "0.1"),
        ("0.1::float8 + 0.2", "DOUBLE", "0.30000000000000004"),
        ("'-infinity'::float8", "DOUBLE", "-inf"),
        ("'nan'::float8", "DOUBLE", "nan"),
        ("(-0.05)::numeric(5,2)", "DECIMAL(5,2)", "-0.05"),
        (f"{'9' * 38}::numeric(38,0)", "DECIMAL(38,0)", "9" * 38),
        # The driver describes both as numeric(28,6).
        ("9007199254740993::numeric", "DECIMAL(28,6)", "9007199254740993.000000"),
        ("0.123456789012::numeric", "DECIMAL(38,12)", "0.123456789012"),
        ("DATE '0001-01-01'", "DATE", "0001-01-01"),
        ("DATE '9999-12-31'", "DATE", "9999-12-31"),
        ("TIME '23:59:59.999999'", "TIME", "23:59:59.999999"),
        ("TIMESTAMP '2024-02-29 23:59:59.999999'", "TIMESTAMP", "2024-02-29 23:59:59.999999"),
        (f"'{UUID}'::uuid", "UUID", UUID),
        (QUOTED, "VARCHAR", UNICODE),
        ("''", "VARCHAR", ""),
        ("'x' || repeat('😀é', 50000)", "VARCHAR", "x" + "😀é" * 50000),
        ("decode(repeat('ff00', 70000), 'hex')", "BLOB", r"\xFF\x00" * 70000),
        ("''::bytea", "BLOB", ""),
        ("ARRAY[1, 2]", "VARCHAR", "{1,2}"),
        ("NULL::integer", "INTEGER", None),
        ("NULL::text", "VARCHAR", None),
        ("NULL::numeric(5,2)", "DECIMAL(5,2)", None),
    )
    writable = (
        *(value for value in Conformance.writable if "TIMESTAMPTZ" not in value),
        "0.1::FLOAT",
        "TIME '23:59:59.999999'",
        f"'{UUID}'::UUID",
        "repeat('😀', 50000)",
        "''",
    )

    def connection(self, port=None, password=PASSWORD, more=""):
        address = f"Server=127.0.0.1;Port={port or self.server.port};Database=shop"
        streaming = "UseDeclareFetch=1;Fetch=10000"
        text = f"Driver={{{self.driver}}};{address};{streaming};UID=weir;PWD={password};{more}"
        return {"url": text}

    def test_tls_verifies_the_server(self):
        """Weir cannot enforce TLS, so it takes no such key, and the driver's settings apply."""
        secure = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        self.write_extract({"t": secure}, self.connection() | {"tls": "verify"})
        self.assertIn("unknown key 'tls'", self.project.attempt("refresh").stderr)

        def trusting(authority):
            return self.connection(more=f"SSLmode=verify-full;pqopt={{sslrootcert={authority}}}")

        self.extract(secure, trusting(self.server.certificate))
        self.assertEqual(self.published("FROM t"), [(True,)])
        stranger, _ = make_certificate(self.project.folder, "stranger")
        self.assertIn("certificate verify failed", self.fails(secure, trusting(stranger)))

    def test_a_numeric_keeps_its_type_whatever_its_first_rows_are(self):
        self.server.sql("CREATE TABLE loose (id int, v numeric); INSERT INTO loose VALUES (1, 2)")
        self.extract("SELECT id, v FROM loose", incremental={"cursor": "id"})
        self.server.sql("INSERT INTO loose VALUES (2, 0.25)")
        said = self.extract("SELECT id, v FROM loose", incremental={"cursor": "id"})
        self.assertIn("fetched 2 rows", said)
        self.assertEqual(self.published("SELECT sum(v)::VARCHAR FROM t"), [("2.250000",)])

    def test_the_login_may_be_apart_from_the_connection_string(self):
        self.server.sql("CREATE ROLE odd LOGIN PASSWORD '{a};b}}='", "postgres")
        address = self.connection()["url"].partition("UID=")[0]
        self.extract("SELECT user AS u", {"url": address, "user": "odd", "password": "{a};b}}="})
        self.assertEqual(self.published("FROM t"), [("odd",)])

    def test_a_missing_driver_says_what_to_install(self):
        for text in ["Driver={No Such};PWD=hunter2", "DSN=nowhere;PWD=hunter2"]:
            said = self.fails("SELECT 1 AS n", {"url": text})
            self.assertRegex(said, "(?s)install the database's ODBC driver.*PostgreSQL Unicode")
            self.assertNotIn("hunter2", said)

    def test_what_the_driver_cannot_give_exactly_is_an_error(self):
        self.assertIn("without its time zone", self.fails("SELECT now() AS v"))
        self.assertIn("'NaN'", self.fails("SELECT 'NaN'::numeric AS v"))

    def test_an_instant_is_written_with_its_zone(self):
        self.server.sql("CREATE TABLE instants (at timestamptz)")
        self.exported("SELECT TIMESTAMPTZ '2024-02-29 19:00:00.5-04' AS at", "instants")
        stored = self.server.sql("SELECT at AT TIME ZONE 'UTC' FROM instants")
        self.assertEqual(stored, "2024-02-29 23:00:00.5")

    def test_a_replace_changes_no_other_table(self):
        self.server.sql(
            "CREATE TABLE parents (id int PRIMARY KEY);"
            "CREATE TABLE calm (id int REFERENCES parents);"
            "CREATE TABLE children (id int REFERENCES parents ON DELETE CASCADE)"
        )
        self.assertIn(
            "rows of children,", self.export("SELECT 1 AS id", "parents", "replace").stderr
        )

    def test_a_refused_row_undoes_the_whole_write(self):
        self.server.sql(
            "CREATE TABLE checked (n int CHECK (n <> 2400)); INSERT INTO checked SELECT 7"
        )
        done = self.export("SELECT range AS n FROM range(2500)", "checked", "replace")
        self.assertIn("violates check constraint", done.stderr)
        self.assertEqual(self.server.sql("SELECT n FROM checked"), "7")


class NarrowDriverTest(OdbcTest):
    """A driver without ODBC's Unicode functions."""

    driver = "PostgreSQL ANSI"


class NoOracleDriverTest(DatabaseTest):
    type = "oracle"

    def test_a_missing_driver_says_what_to_install(self):
        source = {"url": "oracle://weir:hunter2@127.0.0.1/shop?driver=No%20Such"}
        said = self.fails("SELECT 1 AS n FROM dual", source)
        self.assertIn("Oracle Instant Client", said)
        self.assertNotIn("hunter2", said)
