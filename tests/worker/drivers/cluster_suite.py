"""Flows with `engine:`. A cluster's test class gives its servers and its dialect.

Its table shop.sales has the ids 1 to 15000, in parts that both processes read.
"""

import contextlib
import json
import threading

from tests.worker.drivers.conformance import UNICODE
from tests.worker.drivers.relay import relay

PAID = """-- @input source
-- @param most: number = 100000000
-- @output rows
SELECT id, id % 3 AS bucket FROM {{ source }} WHERE id <= {{ most }};
-- @test enough
SELECT count(*) AS n FROM {{ rows }} HAVING count(*) < 100;
-- @message
SELECT 'info' AS level, CAST(count(*) AS varchar) || ' kept' AS message FROM {{ rows }};
"""


class ClusterSuite:
    def setUp(self):
        super().setUp()
        self.published_schema = self._testMethodName
        entry = {"type": self.type, "capabilities": ["read", "write"]} | self.connection()
        entry["working_schema"] = self.working = f"work_{self._testMethodName}"
        self.entry = entry
        self.project.write("connections.yaml", json.dumps({"db": entry}))
        self.project.write("nodes/sales.sql", "SELECT id FROM shop.sales")
        self.project.write("nodes/paid.sql", PAID)
        self.project.write("nodes/total.sql", "SELECT bucket, count(*) AS n FROM p GROUP BY bucket")

    def write_flow(self, **params):
        nodes = [
            {"id": "sales"},
            {"id": "paid", "in": {"source": "sales"}, "params": params},
            {"id": "total", "in": {"p": "paid"}},
        ]
        publish = {"connection": "db", "schema": self.published_schema, "tables": {"t": "total"}}
        self.project.write_flow(nodes, engine="db", publish=publish)

    def plain_port(self):
        return self.server.port

    def plain_connection(self, port):
        return self.connection(port)

    @contextlib.contextmanager
    def relayed(self, **options):
        """The project reaches the cluster through a relay, without TLS."""
        with relay(self.plain_port(), **options) as port:
            entry = self.entry | self.plain_connection(port)
            self.project.write("connections.yaml", json.dumps({"db": entry}))
            yield

    def published_count(self):
        return self.number(f"SELECT sum(n) FROM {self.published_schema}.t")

    def working_tables(self):
        tables = f"information_schema.tables WHERE table_schema = '{self.working}'"
        return self.number(f"SELECT count(*) FROM {tables}")

    def test_publishes(self):
        self.write_flow()
        before = self.rows_read_by_process()
        report = json.loads(self.project.weir("run", "--json"))
        after = self.rows_read_by_process()
        self.assertEqual([rows > before.get(name, 0) for name, rows in after.items()], [True] * 2)
        self.assertEqual(report["nodes"][1]["messages"][0]["message"], "15000 kept")
        self.assertEqual(self.published_count(), 15000)
        self.assertEqual(list(self.project.folder.glob(".weir/**/*.parquet")), [])
        self.assertEqual(self.project.rows("SELECT sum(n) FROM total"), ["15000"])

        # Only the node that reads a table of the cluster runs again.
        self.assertEqual(self.project.run(), {"sales": "ran", "paid": "cached", "total": "cached"})
        self.assertEqual(self.working_tables(), 3)

        self.write_flow(most=5)
        failed = self.project.attempt("run")
        self.assertEqual(failed.returncode, 1)
        self.assertIn("nodes/paid.sql:5:4: error: test 'enough' failed on 1 row", failed.stderr)
        self.assertEqual((self.published_count(), self.working_tables()), (15000, 3))

        other = self.project.attempt("run", "--env", "prod")
        self.assertEqual(other.returncode, 2)
        self.assertIn("belongs to the environment 'dev'", other.stderr)

    def test_checks_rules(self):
        self.write_flow()
        rules = "-- @column id: unique, range(1..{})\nSELECT id FROM shop.sales WHERE id <= {}"
        self.project.write("nodes/sales.sql", rules.format(1000, 1000))
        self.project.run()
        self.assertEqual(self.published_count(), 1000)

        self.project.write("nodes/sales.sql", rules.format(1000, 1002))
        failed = self.project.attempt("run")
        self.assertEqual(failed.returncode, 1)
        self.assertIn("test 'id_range' failed: 2 rows break it", failed.stderr)
        self.assertEqual(self.published_count(), 1000)

        self.project.write("nodes/sales.sql", rules.format(1002, 1002))
        self.project.run()
        self.assertEqual(self.published_count(), 1002)

    def test_runs_other_nodes_during_a_copy(self):
        """The copy's INSERT is held until a chain of local nodes has ended."""
        chain_has_run, released_in_time = threading.Event(), []

        def hold(request):
            if b"INSERT" in request.upper():
                released_in_time.append(chain_has_run.wait(30))

        self.enterContext(self.relayed(on_request=hold))
        self.project.write("nodes/seed.sql", "SELECT 1 AS bucket")
        self.project.write("nodes/step.sql", "FROM p")
        chain = [
            {
                "id": f"step{i}",
                "source": "nodes/step.sql",
                "in": {"p": f"step{i - 1}" if i else "seed"},
            }
            for i in range(50)
        ]
        total = {"id": "total", "in": {"p": "seed"}, "engine": "db"}
        self.project.write_flow([{"id": "seed"}, total, *chain], keep="all")
        with self.project.start("run") as run:
            said = []
            for line in run.stderr:
                said.append(line)
                if "step49" in line:
                    chain_has_run.set()
        self.assertEqual(run.returncode, 0, said)
        self.assertEqual(set(released_in_time), {True})
        self.assertEqual("".join(said).count("copied 1 row of 'seed' to 'db'"), 1)

    def test_explains_while_it_is_out_of_reach(self):
        self.project.write("nodes/one.sql", "SELECT 1 AS n")
        self.project.write_flow([{"id": "one"}], engine="db")
        with self.relayed():
            self.project.run()
        self.assertRegex(self.project.weir("run", "--explain"), "^run +one +it will fail: on 'db'")

    def test_collects(self):
        for most in [1000, 2000, 4000]:
            self.write_flow(most=most)
            self.project.run()
        expected, made = self.published_count(), self.working_tables()
        self.server.sql(self.create.format(f"{self.working}.other"))
        self.assertIn("working table", self.project.weir("gc"))
        self.assertLess(self.working_tables(), made)
        self.assertEqual(self.number(f"SELECT count(*) FROM {self.working}.other"), 1)
        self.assertEqual(self.published_count(), expected)
        self.assertEqual(self.project.run()["total"], "cached")

    def test_crosses(self):
        text = UNICODE.replace("'", "''")
        self.project.write(
            "nodes/here.sql",
            f"SELECT 9223372036854775807 AS i, 1.50::DECIMAL(20,2) AS d, '{text}' AS t, "
            "DATE '2024-02-29' AS day, TIMESTAMPTZ '2024-11-03 06:30:00.000001+00' AS moment "
            "UNION ALL SELECT NULL, NULL, NULL, NULL, NULL",
        )
        self.project.write("nodes/there.sql", "SELECT * FROM h")
        self.project.write("nodes/back.sql", "(FROM a EXCEPT FROM b) UNION (FROM b EXCEPT FROM a)")
        there = {"id": "there", "engine": "db", "in": {"h": "here"}}
        back = {"id": "back", "in": {"a": "here", "b": "there"}}
        self.project.write_flow([{"id": "here"}, there, back])
        nodes = json.loads(self.project.weir("run", "--json"))["nodes"]
        self.assertEqual([node["outputs"][0]["rows"] for node in nodes], [2, 2, 0])
        self.assertEqual(nodes[1]["messages"][0]["message"], "copied 2 rows of 'here' to 'db'")
        self.assertEqual(set(self.project.run().values()), {"cached"})

    def test_refuses(self):
        self.server.sql(f"CREATE {self.schema_word} {self.published_schema}")
        self.server.sql(self.create.format(f"{self.published_schema}.t"))
        self.write_flow()
        done = self.project.attempt("run")
        self.assertEqual(done.returncode, 2)
        self.assertIn("exists, and Weir did not publish it", done.stderr)

        self.project.write("nodes/sales.sql", "SELECT 1 AS id,\n  nothing AS x")
        self.project.write_flow([{"id": "sales"}], engine="db")
        done = self.project.attempt("run")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, self.unknown_column)
