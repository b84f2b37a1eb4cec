"""The driver for PostgreSQL, on a real server."""

import json

from tests.support.servers import PASSWORD, wait_until
from tests.worker.drivers import realistic
from tests.worker.drivers.conformance import UNICODE, Conformance, DatabaseTest, TlsConformance
from tests.worker.drivers.merge_suite import ServerMergeSuite
from tests.worker.drivers.postgres_suite import PostgresSuite
from tests.worker.drivers.relay import relay
from tests.worker.drivers.round_trip import round_trip
from tests.worker.drivers.transactional_suite import TransactionalSuite

UUID = "ff9619ff-8b86-d011-b42d-00c04fc964ff"
INSTANT = "TIMESTAMP WITH TIME ZONE"


class PostgresTest(
    PostgresSuite, TlsConformance, TransactionalSuite, ServerMergeSuite, DatabaseTest
):
    caseless_text = "text COLLATE caseless"
    numbered = "int GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    timestamp_type = "timestamptz"
    pause = "SELECT pg_sleep(0.1)::text AS n"
    type = scheme = "postgres"
    database = "shop"
    schema = "public"
    values = (
        ("true", "BOOLEAN", "true"),
        ("(-32768)::smallint", "SMALLINT", "-32768"),
        ("2147483647", "INTEGER", "2147483647"),
        ("(-9223372036854775808)::bigint", "BIGINT", "-9223372036854775808"),
        ("4294967295::oid", "UINTEGER", "4294967295"),
        ("3.4028235e38::real", "FLOAT", "3.4028235e+38"),
        ("0.1::float8 + 0.2", "DOUBLE", "0.30000000000000004"),
        ("'5e-324'::float8", "DOUBLE", "5e-324"),
        ("'-infinity'::float8", "DOUBLE", "-inf"),
        ("'nan'::float8", "DOUBLE", "nan"),
        ("(-0.05)::numeric(5,2)", "DECIMAL(5,2)", "-0.05"),
        ("0::numeric(9,3)", "DECIMAL(9,3)", "0.000"),
        ("10000000::numeric(9,1)", "DECIMAL(9,1)", "10000000.0"),
        ("0.000000001::numeric(18,9)", "DECIMAL(18,9)", "0.000000001"),
        (f"(-{'9' * 17}.9)::numeric(18,1)", "DECIMAL(18,1)", f"-{'9' * 17}.9"),
        (f"{'9' * 38}::numeric(38,0)", "DECIMAL(38,0)", "9" * 38),
        ("12345::numeric(3,-2)", "DECIMAL(38,0)", "12300"),
        ("0.001::numeric(2,4)", "DECIMAL(38,4)", "0.0010"),
        ("9007199254740993::numeric", "DECIMAL(38,0)", "9007199254740993"),
        ("1 / 3.0", "DECIMAL(38,20)", "0." + "3" * 20),
        (f"{'7' * 60}.5", "VARCHAR", "7" * 60 + ".5"),
        ("'-92233720368547758.08'::money", "DECIMAL(38,2)", "-92233720368547758.08"),
        ("DATE '4713-01-01 BC'", "DATE", "4713-01-01 (BC)"),
        ("DATE '5874897-12-31'", "DATE", "5874897-12-31"),
        ("DATE '-infinity'", "DATE", "-infinity"),
        ("TIME '24:00:00'", "TIME", "24:00:00"),
        ("TIMETZ '23:59:59.999999-15:30'", "TIME WITH TIME ZONE", "23:59:59.999999-15:30"),
        ("TIMESTAMP '4713-01-01 BC'", "TIMESTAMP", "4713-01-01 (BC) 00:00:00"),
        ("TIMESTAMP '294246-12-31 23:59:59.999999'", "TIMESTAMP", "294246-12-31 23:59:59.999999"),
        ("TIMESTAMPTZ '2024-02-29 19:00:00.5-04'", INSTANT, "2024-02-29 23:00:00.5+00"),
        ("'infinity'::timestamptz", INSTANT, "infinity"),
        ("INTERVAL '-13 mon 2 day 25:00:00.5'", "INTERVAL", "-1 year -1 month 2 days 25:00:00.5"),
        (f"'{UUID}'::uuid", "UUID", UUID),
        ("'" + UNICODE.replace("'", "''") + "'", "VARCHAR", UNICODE),
        ("''", "VARCHAR", ""),
        ("'a'::char(3)", "VARCHAR", "a  "),
        ("repeat('😀é', 500000)", "VARCHAR", "😀é" * 500000),
        (r"'\x00ff'::bytea", "BLOB", r"\x00\xFF"),
        ("""'{"a":  9007199254740993}'::json""", "JSON", '{"a":  9007199254740993}'),
        ("'[1.10]'::jsonb", "JSON", "[1.10]"),
        ("ARRAY[9007199254740993, NULL]", "BIGINT[]", "[9007199254740993, NULL]"),
        ("ARRAY['a,b', 'NULL', NULL]", "VARCHAR[]", "['a,b', 'NULL', NULL]"),
        ("'{0.1,NaN,-Infinity}'::float8[]", "DOUBLE[]", "[0.1, nan, -inf]"),
        ("ARRAY[1.10]", "VARCHAR", "{1.10}"),
        ("'10.0.0.1'::inet", "VARCHAR", "10.0.0.1"),
        ("B'0101'", "VARCHAR", "0101"),
        ("int4range(1, 5)", "VARCHAR", "[1,5)"),
        ("ROW(NULL, NULL)", "VARCHAR", "(,)"),
        ("NULL::integer", "INTEGER", None),
        ("NULL::numeric(5,2)", "DECIMAL(5,2)", None),
        ("NULL::inet", "VARCHAR", None),
    )
    writable = (
        *Conformance.writable,
        "0.1::FLOAT",
        "'inf'::DOUBLE",
        "18446744073709551615::UBIGINT",
        "DATE '0044-03-15 (BC)'",
        "'infinity'::TIMESTAMPTZ",
        "TIME '23:59:59.999999'",
        "INTERVAL '-13 months 2 days 25 hours'",
        f"'{UUID}'::UUID",
        "['a\"\\', NULL, 'NULL']",
        "'\\N'",
        "''",
    )

    def test_a_numeric_that_is_no_number_is_a_reported_null(self):
        for declared in ["numeric", "numeric(5,2)", "numeric(30,2)"]:
            said = self.extract(f"SELECT unnest('{{NaN,1,NaN}}'::{declared}[]) AS v")
            self.assertIn("column 'v' is NULL in 2 rows where the source has NaN", said)
            self.assertEqual(self.published("SELECT count(v), sum(v)::INTEGER FROM t"), [(1, 1)])

    def test_a_union_of_two_numeric_columns_rounds_neither(self):
        self.write_connections()
        nodes = [
            {"id": side, "template": "load_query", "params": {"connection": "db", "query": query}}
            for side, query in [
                ("a", "SELECT 10::numeric AS v"),
                ("b", "SELECT 12.75::numeric AS v"),
            ]
        ]
        union = {"id": "u", "template": "union", "in": {"left": "a", "right": "b"}}
        self.project.write_flow([*nodes, union])
        self.project.weir("run")
        self.assertEqual(self.project.weir("show", "u", "--format", "csv"), "v\n10.00\n12.75\n")

    def test_what_duckdb_cannot_hold_is_an_error(self):
        self.assertIn("later than", self.fails("SELECT TIMESTAMP '294276-01-01' AS v"))
        self.assertIn("several dimensions", self.fails("SELECT ARRAY[[1], [2]] AS v"))

    def test_a_function_that_writes_meets_a_read_only_transaction(self):
        self.server.sql(
            "CREATE TABLE calls (n int); CREATE FUNCTION note_call() RETURNS int "
            "AS 'INSERT INTO calls VALUES (1) RETURNING n' LANGUAGE sql"
        )
        self.assertIn("read-only transaction", self.fails("SELECT note_call() AS n"))

    def test_unnamed_columns_are_numbered(self):
        self.extract('SELECT 1, 2 AS a, 3, 4 AS "A", 5 AS a_2, 6 AS a ORDER BY 1 -- done')
        names = [row[0] for row in self.published("DESCRIBE t")]
        self.assertEqual(names, ["column_1", "a", "column_3", "A_3", "a_2", "a_4"])

    def test_a_node_fetches_only_the_columns_that_it_reads(self):
        self.server.sql(
            "CREATE TABLE staff (id int, name text, pay int); INSERT INTO staff VALUES (1, 'A', 9);"
            "CREATE VIEW risky AS SELECT id, name, pay / (id - 1) AS pay FROM staff"
        )
        self.write_connections()
        for columns, code in [("upper(name) AS name", 0), ("* EXCLUDE (pay)", 0), ("*", 1)]:
            params = {"connection": "db", "table": "risky", "columns": columns}
            self.project.write_flow([{"id": "t", "template": "load_table", "params": params}])
            done = self.project.attempt("run")
            self.assertEqual(done.returncode, code, done.stderr)
        self.assertIn("division by zero", done.stderr)

    def test_a_variable_in_a_query_stays_a_value(self):
        self.write_connections()
        params = {"connection": "db", "query": "SELECT {{ var.word }} ~ 'b' AS b, {{ var.word }}"}
        self.project.write_flow(
            [{"id": "t", "template": "load_query", "params": params}],
            variables={"word": {"type": "text", "default": "a"}},
        )
        self.project.run("--param", "word=\\'; b --")
        rows = json.loads(self.project.weir("query", "FROM t", "--format", "json"))
        self.assertEqual(rows, [{"b": True, "column_2": "\\'; b --"}])

    def test_a_refused_row_undoes_the_whole_write(self):
        self.server.sql("CREATE TABLE checked AS SELECT 7 AS n")
        self.server.sql("ALTER TABLE checked ADD CHECK (n <> 2400)")
        done = self.export("SELECT range AS n FROM range(2500)", "checked", "replace")
        self.assertIn("violates check constraint", done.stderr)
        self.assertEqual(self.server.sql("SELECT n FROM checked"), "7")

    def test_a_write_that_the_server_would_round_is_refused(self):
        self.server.sql(
            "CREATE TABLE narrow (d numeric(5,2), at timestamp(0), f real, t timestamp)"
        )
        for text in ["2024-01-01 00:00:00.0000001", "2024-01-01 00:00:00+02"]:
            self.assertIn("unchanged", self.export(f"SELECT '{text}' AS t", "narrow").stderr)
        self.exported("SELECT '2024-01-01 00:00:00.000001000' AS t", "narrow")
        for column in ["1.005 AS d", "TIMESTAMP '2024-01-01 00:00:00.5' AS at", "16777217 AS f"]:
            self.assertIn("unchanged", self.export(f"SELECT {column}", "narrow").stderr)

    def test_connections_are_tested(self):
        entries = {
            "good": self.connection(),
            "bad": self.connection(password="hunter2"),
            "apart": {"url": self.connection(password="")["url"], "password": "${SECRET}"},
        }
        typed = {name: {"type": "postgres"} | entry for name, entry in entries.items()}
        self.project.write("connections.yaml", json.dumps(typed))
        done = self.project.attempt("connections", "--json", SECRET=PASSWORD)
        status = {c["name"]: c["status"] for c in json.loads(done.stdout)["connections"]}
        self.assertEqual(status, {"good": "ok", "bad": "failed", "apart": "ok"})
        self.assertEqual(done.returncode, 1)
        self.assertIn("password authentication failed", done.stderr)
        self.assertNotIn("hunter2", done.stdout + done.stderr)

    def test_the_realistic_table_comes_back_equal_through_a_published_file(self):
        self.exported(realistic.query(self.realistic_rows, self.writable), "customers")
        self.assertEqual(round_trip(self, {"customers": "id"}), {"customers": self.realistic_rows})

    def test_checksums_spare_the_source_a_list_of_its_keys(self):
        keys = {
            "n::int2": None,
            "-n * 5000000000": None,
            "repeat('é', n % 15) || n": "CAST(stamp AS date)",
            "md5(n::text)::uuid": "CAST(stamp AS timestamp)",
            "nullif(n, 1)": "CASE n WHEN 2 THEN NULL WHEN 3 THEN '-infinity' "
            "WHEN 4 THEN 'infinity' WHEN 5 THEN '0044-03-15 BC' ELSE stamp END",
        }
        self.server.sql(
            "CREATE TABLE many AS SELECT n, timestamptz '1969-01-01' + n * interval '1 h 1 us' "
            "AS stamp FROM generate_series(1, 30000) n"
        )
        sent = []
        port = self.enterContext(relay(self.server.port, on_request=sent.append))
        source = self.connection(port=port) | {"tls": "disable"}
        for number, (key, cursor) in enumerate(keys.items()):
            query = f"SELECT {key} AS k, {cursor or 'stamp'} AS c FROM many"
            for _ in range(2):
                sent.clear()
                self.extract(query, source, incremental={"cursor": "c", "key": ["k"]})
            self.assertEqual(sum(b"COPY" in data for data in sent), 2, key)
            self.server.sql(f"DELETE FROM many WHERE n = {5000 * (number + 1)}")
            said = self.extract(query, source, incremental={"cursor": "c", "key": ["k"]})
            self.assertIn("removed 1 row", said)
            self.assertRegex(b"".join(sent), rb"= ANY \('\{-?\d+\}'", key)

    def test_checksums_tell_the_farthest_times_and_null_apart(self):
        for kind in ["date", "timestamp", "timestamptz"]:
            self.server.sql(f"CREATE TABLE far_{kind}(k int, c {kind})")
            self.server.sql(f"INSERT INTO far_{kind} VALUES (1, '2020-01-01'), (2, NULL)")
            for time in ["infinity", "", "-infinity", "0044-03-15 BC", "0001-01-01", "0002-01-01"]:
                value = f"nullif('{time}', '')::{kind}"
                self.server.sql(
                    f"SET TimeZone = UTC; UPDATE far_{kind} SET c = {value} WHERE k = 2"
                )
                self.extract(f"SELECT * FROM far_{kind}", incremental={"cursor": "c", "key": ["k"]})
                found = self.published("SELECT c::DATE::TEXT FROM t WHERE k = 2")
                self.assertEqual(found, [(time.replace("BC", "(BC)") or None,)], kind)

    def test_a_table_that_is_truncated_after_the_snapshot_is_not_taken_for_empty(self):
        self.server.sql("CREATE TABLE reloaded AS SELECT 1 AS n")
        waits = "SELECT pg_advisory_xact_lock_shared(1)::text AS n"
        self.write_extract({f"w{n}": waits for n in range(4)} | {"t": "SELECT n FROM reloaded"})
        with self.session() as run:
            run("DO 'BEGIN PERFORM pg_advisory_lock(1); END'")
            process = self.project.start("refresh")
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            wait_until(lambda: self.server.sql(waiting) == "4", "the first tables")
            run("TRUNCATE reloaded; INSERT INTO reloaded VALUES (2)")
        self.assertIn("reloaded was truncated", process.communicate(timeout=60)[1])

    def define(self, statements):
        self.server.sql(
            "CREATE COLLATION IF NOT EXISTS caseless "
            f"(provider = icu, locale = 'und-u-ks-level2', deterministic = false); {statements}"
        )

    def test_a_merge_does_not_rewrite_a_row_that_is_the_same(self):
        rows = "SELECT range AS id, [{}, 0][range] AS v FROM range(1, 3)"
        self.merge(rows.format(1), "versions", "id")
        self.merge(rows.format(2), "versions", "id")
        self.assertEqual(self.server.sql("SELECT count(DISTINCT xmin::text) FROM versions"), "2")

    def test_a_replace_through_a_view_or_of_partitions_changes_no_other_table(self):
        self.server.sql(
            "CREATE TABLE whole (id int PRIMARY KEY) PARTITION BY RANGE (id);"
            "CREATE TABLE piece PARTITION OF whole DEFAULT; CREATE VIEW shown AS TABLE whole;"
            "CREATE TABLE detail (id int REFERENCES piece ON DELETE CASCADE);"
            "CREATE TABLE tree (id int PRIMARY KEY, up int REFERENCES tree ON DELETE CASCADE)"
        )
        for table in ["whole", "shown"]:
            self.assertIn("rows of detail", self.export("SELECT 1 AS id", table, "replace").stderr)
        self.exported("SELECT 1 AS id", "tree", "replace")

    def test_a_retry_into_a_namesake_in_another_schema_leaves_nothing_out(self):
        self.server.sql("CREATE SCHEMA later; CREATE TABLE later.moved AS SELECT 2 AS n")
        self.append_and_fail("moved", schema="later")
        self.project.run()
        self.assertEqual(self.server.sql("SELECT sum(n) FROM later.moved"), "3")

    def test_a_retry_with_another_login_and_name_of_the_host_repeats_no_write(self):
        self.append_and_fail("shared")
        self.server.sql("CREATE ROLE mender LOGIN PASSWORD 'mended' IN ROLE weir", "postgres")
        database = self.connection()["url"].rpartition("/")[2]
        url = f"postgres://mender:mended@localhost:{self.server.port}/{database}"
        self.write_connections({"url": url})
        self.project.run()
        self.assertEqual(self.server.sql("SELECT count(*) FROM shared"), "1")

    def test_a_retry_does_not_take_older_rows_for_those_that_were_taken_out(self):
        self.server.sql("CREATE TABLE undone AS SELECT generate_series(10, 20) AS n")
        self.append_and_fail("undone")
        self.server.sql("DELETE FROM undone WHERE n = 1")
        self.assertIn("changed or removed", self.project.attempt("run").stderr)
        self.project.run("--force")
        self.assertEqual(self.server.sql("SELECT count(*) FROM undone WHERE n = 1"), "1")

    def test_libpqs_own_stricter_settings_hold(self):
        def logs_in(options="", host="127.0.0.1", **variables):
            url = self.connection()["url"].replace("127.0.0.1", host) + options
            self.write_extract({"t": "SELECT 1 AS n"}, {"url": url})
            return self.project.attempt("refresh", **variables).returncode == 0

        authority = str(self.server.certificate)
        self.project.write("services", "[strict]\nsslmode=verify-full\n")
        services = str(self.project.folder / "services")
        self.assertFalse(logs_in(PGSSLMODE="verify-full"))
        self.assertFalse(logs_in("?sslmode=require", PGSSLMODE="verify-full"))
        self.assertFalse(logs_in("?service=strict", PGSERVICEFILE=services))
        self.assertTrue(logs_in("?service=strict", PGSERVICEFILE=services, PGSSLROOTCERT=authority))
        # Weir takes 127.1 for another machine.
        self.assertFalse(logs_in("?host=127.1", PGSSLMODE="disable"))
        renamed = f"?hostaddr=127.0.0.1&sslrootcert={authority}"
        self.assertFalse(logs_in(f"{renamed}&sslmode=verify-full", "unnamed.invalid"))
        self.assertTrue(logs_in(f"{renamed}&sslmode=verify-ca", "unnamed.invalid"))
        source = {"url": self.connection()["url"] + "?sslrootcert=system"}
        self.assertIn("certificate verify failed", self.fails("SELECT 1", source))
