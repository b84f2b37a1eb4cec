"""BigQuery, on a stand-in. The real service has never been tried."""

import json

from tests.support.servers import make_certificate
from tests.worker.drivers.bigquery.server import EMAIL, PROJECT, BigQueryServer
from tests.worker.drivers.conformance import UNICODE, DatabaseTest, ServerConformance

ZONED = "TIMESTAMP WITH TIME ZONE"
WIDE = "-" + "5" * 38 + "." + "1" * 38
LAST_INSTANT = "253402300799999999"


def repeated(kind, *values):
    return kind | {"mode": "REPEATED"}, [{"v": value} for value in values]


def record(**members):
    fields = [kind | {"name": name} for name, (kind, _) in members.items()]
    return {"type": "RECORD", "fields": fields}, {"f": [{"v": v} for _, v in members.values()]}


def scalar(name, value):
    return {"type": name}, value


def span(name, value):
    return {"type": "RANGE", "rangeElementType": {"type": name}}, value


# ((a field, its value as the reference describes it), the DuckDB type, DuckDB's text in UTC)
VALUES = (
    (scalar("BOOLEAN", "true"), "BOOLEAN", "true"),
    (scalar("INTEGER", str(-(2**63))), "BIGINT", str(-(2**63))),
    (scalar("INT64", str(2**63 - 1)), "BIGINT", str(2**63 - 1)),
    (scalar("INTEGER", None), "BIGINT", None),
    (scalar("FLOAT", "0.30000000000000004"), "DOUBLE", "0.30000000000000004"),
    (scalar("FLOAT", "4.9E-324"), "DOUBLE", "5e-324"),
    (scalar("FLOAT", "-0.0"), "DOUBLE", "-0.0"),
    (scalar("FLOAT", "NaN"), "DOUBLE", "nan"),
    (scalar("FLOAT", "-Infinity"), "DOUBLE", "-inf"),
    (scalar("NUMERIC", f"{'9' * 29}.{'9' * 9}"), "DECIMAL(38,9)", f"{'9' * 29}.{'9' * 9}"),
    (({"type": "NUMERIC", "precision": "5", "scale": "2"}, "1.5"), "DECIMAL(5,2)", "1.50"),
    (scalar("BIGNUMERIC", "0.000000000001"), "DECIMAL(38,12)", "0.000000000001"),
    (scalar("BIGNUMERIC", WIDE), "VARCHAR", WIDE),
    (scalar("STRING", UNICODE + "\0"), "VARCHAR", UNICODE + "\0"),
    (scalar("STRING", ""), "VARCHAR", ""),
    (scalar("BYTES", "AP8="), "BLOB", r"\x00\xFF"),
    (scalar("DATE", "0001-01-01"), "DATE", "0001-01-01"),
    (scalar("TIME", "23:59:59.999999"), "TIME", "23:59:59.999999"),
    (scalar("DATETIME", "9999-12-31T23:59:59.999999"), "TIMESTAMP", "9999-12-31 23:59:59.999999"),
    (scalar("TIMESTAMP", LAST_INSTANT), ZONED, "9999-12-31 23:59:59.999999+00"),
    (scalar("TIMESTAMP", "-1"), ZONED, "1969-12-31 23:59:59.999999+00"),
    (scalar("TIMESTAMP", "-62135596800000000"), ZONED, "0001-01-01 00:00:00+00"),
    (scalar("INTERVAL", "-1-2 3 -0:5:6.5"), "INTERVAL", "-1 year -2 months 3 days -00:05:06.5"),
    (scalar("INTERVAL", "0-0 0 87840000:0:0"), "INTERVAL", "87840000:00:00"),
    (scalar("JSON", "[9007199254740993]"), "JSON", "[9007199254740993]"),
    (scalar("GEOGRAPHY", "POINT(1 2)"), "VARCHAR", "POINT(1 2)"),
    (repeated({"type": "INTEGER"}), "BIGINT[]", "[]"),
    (repeated({"type": "STRING"}, "NULL", "a'],\\", ""), "VARCHAR[]", r"['NULL', 'a\'],\\', '']"),
    (repeated({"type": "TIMESTAMP"}, "0"), ZONED + "[]", "['1970-01-01 00:00:00+00']"),
    (repeated({"type": "BIGNUMERIC"}, WIDE), "VARCHAR[]", f"[{WIDE}]"),
    (
        record(a=scalar("BYTES", "AP8="), b=scalar("STRING", None)),
        "STRUCT(a BLOB, b VARCHAR)",
        r"{'a': '\\x00\\xFF', 'b': NULL}",
    ),
    (
        repeated(*record(a=repeated({"type": "STRING"}, "x, 'y'", "\\"))),
        "STRUCT(a VARCHAR[])[]",
        r"[{'a': ['x, \'y\'', '\\']}]",
    ),
    ((record(a=scalar("DATE", None))[0], None), "STRUCT(a DATE)", None),
    (
        span("DATE", "[2024-02-29, UNBOUNDED)"),
        'STRUCT("start" DATE, "end" DATE)',
        "{'start': 2024-02-29, 'end': NULL}",
    ),
)


class BigQueryTest(ServerConformance, DatabaseTest):
    sends = ("whole", "number", "text", "time")
    type = "bigquery"
    schema = "shop"
    realistic_rows = 5_000
    series = "SELECT n FROM UNNEST(GENERATE_ARRAY(1, {count})) AS n"
    failing = f"SELECT IF(n < 9000, n, ERROR('too late')) AS v FROM ({series.format(count=10_000)})"
    failure = "too late"
    slow = "SELECT 1 AS endless"

    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(BigQueryServer())

    def setUp(self):
        super().setUp()
        self.server.control("reset", ["shop", "empty", "archive"])

    def connection(self, port=None):
        return self.server.connection(origin=port and f"http://127.0.0.1:{port}")

    def slow_is_running(self):
        return self.server.is_busy()

    def state(self, key):
        return self.server.control("state")[key]

    def sql(self, text):
        return self.server.control("sql", text)

    def interfere(self, *faults):
        self.server.control("interfere", faults)

    def assert_untold(self, said, *secrets):
        said += self.project.weir("log", "last", "-f", "extract.toml")
        files = [path for path in (self.project.folder / ".weir").rglob("*") if path.is_file()]
        everything = said.encode() + b"".join(path.read_bytes() for path in files)
        self.assertEqual([secret for secret in secrets if secret.encode() in everything], [])

    def test_every_type_is_exact(self):
        fields = [value[0][0] | {"name": f"c{i}"} for i, value in enumerate(VALUES)]
        self.server.control("give", "every", fields, [[value[0][1] for value in VALUES]])
        self.assertIn("'c12'", self.extract("SELECT * FROM every"))
        types = [row[1] for row in self.published("DESCRIBE t")]
        [texts] = self.published("SELECT COLUMNS(*)::VARCHAR FROM t")
        got = zip([value[0] for value in VALUES], types, texts, strict=True)
        self.assertEqual([each for each in got if each not in VALUES], [])

    def test_what_is_finer_than_microseconds_is_refused(self):
        fine = {"type": "TIMESTAMP", "timestampPrecision": "12"}, "0"
        for name, (field, value) in {
            "a": fine,
            "b": scalar("INTERVAL", "0-0 0 0:0:0.0000001"),
        }.items():
            self.server.control("give", name, [field | {"name": "v"}], [[value]])
            self.assertIn("finer than microseconds", self.fails(f"SELECT * FROM {name}"))

    def test_repeated_names_get_suffixes(self):
        self.extract("SELECT 1 AS n, 2 AS n")
        self.assertEqual(self.published("SELECT n, n_1 FROM t"), [(1, 2)])

    def test_a_wrong_password_is_told_to_nobody(self):
        key = make_certificate(self.project.folder, "stranger")[1].read_text()
        said = self.fails("SELECT 1 AS n", self.server.connection(private_key=key))
        self.assertIn(f"cannot sign in as {EMAIL}: Invalid JWT Signature.", said)
        self.assert_untold(said, key.splitlines()[1])

    def test_the_key_and_its_tokens_are_told_to_nobody(self):
        said = self.extract("SELECT 1 AS n") + self.fails("SELECT nope FROM missing")
        said += self.project.weir("connections", "--json")
        line, source = self.server.key.read_text().splitlines()[1], self.connection()
        for wrong, cause in [
            (source | {"credentials": source["credentials"][:-1]}, "is not a JSON object"),
            (self.server.connection(type="authorized_user"), "not of the type service_account"),
            (self.server.connection(private_key=line), "has no RSA key"),
            (self.server.connection(client_email=None), "has no client_email"),
            (self.server.connection(token_uri=line), "token_uri"),
        ]:
            said += (latest := self.fails("SELECT 1 AS n", wrong))
            self.assertIn(cause, latest)
        for name, text, command in [
            ("extract.toml", f"[[sources]]\ncredentials = '{source['credentials']}\n", "refresh"),
            ("connections.yaml", f"db:\n  credentials: '{source['credentials']}' x", "connections"),
        ]:
            self.project.write(name, text)
            done = self.project.attempt(command)
            self.assertIn(f"{name}:2", done.stderr)
            said += done.stderr
        self.write_extract({"t": "SELECT 1 AS n"})
        self.assert_untold(said, line, *self.state("tokens"))

    def test_tls_verifies_the_server(self):
        origin = f"https://127.0.0.1:{self.server.secure_port}"
        trusted = {"tls_ca": str(self.server.certificate)}
        self.extract("SELECT 1 AS n", self.server.connection(origin=origin) | trusted)
        before = self.state("requests")
        self.assertIn("certificate", self.fails("SELECT 1", self.server.connection(origin=origin)))
        plain = self.connection() | trusted | {"endpoint": origin}
        self.assertIn("does not start with https://", self.fails("SELECT 1", plain))
        self.assertEqual(self.state("requests"), before)

    def test_a_connection_is_checked_and_tested(self):
        def said(**changes):
            entry = {"type": self.type} | self.connection() | changes
            self.project.write("connections.yaml", json.dumps({"db": entry}))
            done = self.project.attempt("connections", KEY=self.connection()["credentials"])
            return done.returncode, done.stdout + done.stderr

        self.assertEqual(said(credentials="${KEY}")[0], 0)
        for changes, cause in [
            ({"url": "bigquery://other"}, "Access Denied: Project other"),
            ({"url": "bigquery://other"}, f"signed in as {EMAIL}"),
            ({"url": PROJECT}, "bigquery://PROJECT/DATASET"),
            ({"url": f"bigquery://{PROJECT}/shop/orders"}, "bigquery://PROJECT/DATASET"),
            ({"url": f"bigquery://{PROJECT}?location=EU"}, "bigquery://PROJECT/DATASET"),
            ({"endpoint": f"http://127.0.0.1:{self.server.port}/v2"}, "https://HOST:PORT"),
        ]:
            status, text = said(**changes)
            self.assertNotEqual(status, 0)
            self.assertIn(cause, text)

    def test_lists_are_paged_and_may_be_empty(self):
        def entries(*path):
            return json.loads(self.project.weir("connections", "db", *path, "--json"))["entries"]

        for name in "edcba":
            self.sql(f"CREATE TABLE archive.{name} (price NUMERIC(8, 2))")
        self.write_connections()
        self.assertEqual([entry["name"] for entry in entries()], ["archive", "empty", "shop"])
        self.assertEqual([entry["name"] for entry in entries("archive")], list("abcde"))
        self.assertEqual(entries("empty"), [])
        self.assertEqual(entries("archive", "a")[0]["type"], "DECIMAL(8,2)")

    def test_a_flow_reads_a_table_and_a_query_whose_variable_stays_text(self):
        word = "it's \\' a\nline` --"
        self.sql("CREATE TABLE archive.`Old orders` (id INT64, `select` STRING)")
        self.sql("INSERT INTO archive.`Old orders` VALUES (1, 'a'), (2, NULL)")
        query = (
            f"SELECT {{{{ var.word }}}} AS word, max(id) AS id FROM {PROJECT}.archive.`Old orders`"
        )
        table = {"connection": "db", "schema": "ARCHIVE", "table": "old orders"}
        self.write_connections()
        self.project.write_flow(
            [
                {"id": "a", "template": "load_table", "params": table},
                {
                    "id": "b",
                    "template": "load_query",
                    "params": {"connection": "db", "query": query},
                },
            ],
            variables={"word": {"type": "text", "default": word}},
        )
        self.project.run()
        self.assertEqual(self.project.rows("FROM a"), ["1,a", "2,"])
        rows = json.loads(self.project.weir("query", "FROM b", "--format", "json"))
        self.assertEqual(rows, [{"word": word, "id": 2}])

    def test_the_dataset_and_the_location_may_be_left_out(self):
        self.sql("CREATE TABLE orders (id INT64)")
        source = self.server.connection(dataset="")
        self.extract("SELECT * FROM shop.orders", source)
        self.assertIn("qualified with a dataset", self.fails("SELECT * FROM orders", source))
        elsewhere = source | {"location": "US"}
        self.assertIn("location US", self.fails("SELECT * FROM shop.orders", elsewhere))

    def test_only_a_query_of_this_project_runs(self):
        for query in ["SELECT * FROM other-1.shop.orders", "DELETE FROM orders WHERE true"]:
            self.write_extract({"t": query})
            self.assertEqual(self.project.attempt("refresh").returncode, 2)
        self.assertEqual(self.state("requests"), [])
        script = {"statistics": {"query": {"statementType": "SCRIPT"}}}
        self.interfere({"at": "POST .*/jobs", "change": script})
        self.assertIn("takes this for no query", self.fails("SELECT 1"))
        self.assertEqual(self.state("jobs"), [])

    def test_a_query_keeps_its_order_and_has_a_limit_on_the_server(self):
        self.extract(self.series.format(count=50_000) + " ORDER BY n DESC", timeout_secs=600)
        self.assertEqual(self.published("SELECT max(n + rowid)::INT FROM t"), [(50_000,)])
        self.assertEqual(self.state("jobs")[0]["configuration"]["jobTimeoutMs"], "605000")

    def test_a_wide_cursor_is_compared_exactly(self):
        query = (
            f"SELECT CAST('{10**25}.5' AS NUMERIC) + n AS n FROM ({self.series.format(count=3)})"
        )
        self.extract(query, incremental={"cursor": "n"})
        self.assertIn("fetched 1 row", self.extract(query, incremental={"cursor": "n"}))

    def test_passing_failures_are_tried_again(self):
        self.server.control("fail_jobs", ["backendError"])
        self.interfere(
            {"at": "/token", "status": 502, "text": "<html>Bad Gateway</html>"},
            {"at": "POST .*/jobs", "reason": "rateLimitExceeded"},
            {"at": "GET .*/jobs/", "reason": "backendError"},
            {"at": "GET .*/jobs/", "reason": "authError"},
            {"at": "/queries/", "status": 200, "text": '{"jobComplete": false}'},
            {"at": "pageToken", "lose": True},
            {"at": "pageToken", "status": 429, "text": ""},
        )
        self.extract(self.series.format(count=30_000))
        self.assertEqual(
            self.published("SELECT count(*), count(DISTINCT n) FROM t"), [(30_000,) * 2]
        )
        self.assertEqual([len(self.state(key)) for key in ["faults", "jobs", "tokens"]], [0, 2, 2])

    def test_other_failures_are_told_at_once(self):
        query = self.series.format(count=30_000)
        for fault, cause in [
            ({"at": "POST .*/jobs", "reason": "quotaExceeded"}, "met quotaExceeded"),
            ({"at": "POST .*/jobs", "status": 200, "text": ""}, "reply is not BigQuery's"),
            ({"at": "/queries/", "status": 302, "text": ""}, "HTTP status 302"),
            ({"at": "/queries/", "status": 200, "text": "<html>"}, "reply is not BigQuery's"),
            ({"at": "/queries/", "change": {"pageToken": ""}}, "20000 of the result's 30000"),
            ({"at": "pageToken", "change": {"rows": [{"f": []}]}}, "reply is not BigQuery's"),
            ({"at": "pageToken", "reason": "notFound"}, "met notFound"),
        ]:
            self.interfere(fault)
            self.assertIn(cause, self.fails(query))

    def test_a_job_that_cannot_be_followed_is_cancelled(self):
        self.interfere({"at": "GET .*/jobs/", "reason": "quotaExceeded"})
        said = self.fails(self.slow)
        self.assertIn(self.state("jobs")[0]["jobReference"]["jobId"], said)
        self.assertFalse(self.slow_is_running())

    def test_a_write_whose_replies_are_lost_happens_once(self):
        self.sql("CREATE TABLE big (n INT64, word STRING)")
        self.interfere(
            {"at": "POST .*/tables", "lose": True},
            {"at": "PUT", "lose": True},
            {"at": "PUT", "lose": True, "skip": 1},
            {"at": "POST /bigquery.*/jobs", "lose": True, "skip": 1},
        )
        self.exported("SELECT range AS n, repeat('é', 500) AS word FROM range(10000)", "big")
        totals = "SELECT count(*), count(DISTINCT n), sum(length(word)) FROM big"
        self.assertEqual(self.sql(totals), [["10000", "10000", "5000000"]])
        self.assertEqual((self.state("faults"), list(self.server.tables("shop"))), ([], ["big"]))

    def test_a_row_that_the_server_refuses_leaves_the_table_alone(self):
        self.sql("CREATE TABLE required (n INT64 NOT NULL)")
        self.exported("SELECT 7 AS n", "required")
        for mode in ["append", "replace"]:
            done = self.export("SELECT nullif(range, 1100) AS n FROM range(1200)", "required", mode)
            self.assertIn("NULL", done.stderr)
            self.assertEqual(self.sql("SELECT * FROM required"), [["7"]])
        self.exported("SELECT 1 AS n WHERE false", "required", "replace")
        self.assertEqual(self.sql("SELECT * FROM required"), [])
        self.assertEqual(list(self.server.tables("shop")), ["required"])

    def test_a_new_table_has_bigquerys_types_and_does_not_expire(self):
        columns = {
            f"{2**64 - 1}::UBIGINT": ("NUMERIC", str(2**64 - 1)),
            f"{10**25}::HUGEINT": ("BIGNUMERIC", str(10**25)),
            "0.0000000001": ("BIGNUMERIC", "0.0000000001"),
            "'-inf'::FLOAT": ("FLOAT", "-Infinity"),
            "TIME '01:02:03.5'": ("TIME", "01:02:03.5"),
            "[1, NULL]": ("STRING", "[1,null]"),
        }
        self.exported("SELECT " + ", ".join(f"{v} AS c{i}" for i, v in enumerate(columns)), "made")
        table = self.server.tables("shop")["made"]
        types = [field["type"] for field in table["fields"]]
        [row] = self.sql("SELECT * FROM made")
        self.assertEqual(list(zip(types, row, strict=True)), list(columns.values()))
        self.assertFalse(table["expires"])

    def test_a_value_that_would_change_is_not_written(self):
        self.sql("CREATE TABLE own (n NUMERIC(5, 2), w BIGNUMERIC, t DATETIME)")
        for value in [
            "0.001 AS n",
            f"'0.{'1' * 39}' AS w",
            "TIMESTAMP_NS '2024-01-01 00:00:00.123456789' AS t",
        ]:
            self.assertIn("cannot hold", self.export(f"SELECT {value}", "own").stderr)
        self.server.control(
            "give", "nested", [{"name": "a", "type": "DATE", "mode": "REPEATED"}], []
        )
        done = self.export("SELECT [DATE '2024-01-01'] AS a", "nested")
        self.assertIn("ARRAY<DATE>, to which Weir does not write", done.stderr)
        self.assertEqual(self.sql("SELECT * FROM own"), [])
        self.assertEqual(list(self.server.tables("shop")), ["own", "nested"])
