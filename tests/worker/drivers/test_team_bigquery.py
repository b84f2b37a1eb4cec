"""BigQuery as a team server's script engine and as a shared connection, on the stand-in."""

import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from tests.support.hosting import TeamServer, TeamTest
from tests.support.servers import wait_until
from tests.team.test_engines import ROWS, SCRIPT, upload_sales
from tests.worker.drivers.bigquery.server import PROJECT, BigQueryServer

IN_BACKTICKS = SCRIPT.replace('"', "`")


def by_value(rows):
    """A NUMERIC has nine digits after its point."""
    return [[*row[:3], Decimal(row[3]), *row[4:]] for row in rows]


class TeamBigQuery(TeamTest):
    @classmethod
    def setUpClass(cls):
        cls.bigquery = cls.enterClassContext(BigQueryServer())

    def setUp(self):
        super().setUp()
        self.bigquery.control("reset", ["shop", "work"])
        self.bigquery.control("sql", "CREATE TABLE shop.payroll (`Net pay` INT64)")
        self.settings = {"type": "bigquery"} | self.bigquery.connection("work")
        self.key_line = self.bigquery.key.read_text().splitlines()[1]

    def serve(self):
        file = self.folder / "engine.yaml"
        file.write_text(json.dumps(self.settings | {"credentials": "${KEY}"}))
        admin = super().serve(f"--engine=bigquery={file}", KEY=self.settings["credentials"])
        self.sales, self.orders = upload_sales(admin)
        return admin

    def queries(self):
        jobs = [job["configuration"] for job in self.bigquery.control("state")["jobs"]]
        texts = [job["query"]["query"] for job in jobs if "query" in job]
        return [text for text in texts if not text.startswith(("CREATE", "INSERT"))]

    def test_a_script_runs_exports_and_writes_the_rows_of_the_other_engines(self):
        admin = self.serve()
        self.assertEqual(admin.get("me")["engines"], ["duckdb", "bigquery"])
        result = admin.sql(IN_BACKTICKS, engine="bigquery")
        self.assertEqual(by_value(result["table"]["rows"]), by_value(ROWS))
        self.assertEqual([read["name"] for read in result["read"]], ["customers", "orders"])
        exported = admin.download(admin.export(IN_BACKTICKS, engine="bigquery"))
        self.assertEqual(exported.replace(b"0000000,", b","), admin.download(admin.export(SCRIPT)))
        script = admin.script(self.sales, "totals", IN_BACKTICKS, "written", engine="bigquery")
        self.assertEqual(admin.write(script).get("error"), None)
        self.assertEqual(by_value(admin.rows("FROM written")), by_value(ROWS))
        edges = admin.get("workspace/lineage", id=script, direction="upstream")["edges"]
        self.assertIn({"from": self.orders, "to": script, "kind": "data"}, edges)
        self.assertEqual((len(self.queries()), self.bigquery.tables("work")), (3, {}))
        told = self.server.log() + json.dumps(admin.get("admin/audit"))
        for secret in [self.key_line, *self.bigquery.control("state")["tokens"]]:
            self.assertNotIn(secret, told)

    def test_it_has_its_own_dialect_and_its_own_errors(self):
        admin = self.serve()
        twice = 'SELECT "Net total", orders.id FROM orders JOIN orders b USING (id) WHERE b.id = 3'
        self.assertEqual(admin.rows(twice, engine="bigquery"), [["Net total", "3"]])
        many = admin.sql("SELECT n FROM UNNEST(GENERATE_ARRAY(1, 30000)) n", engine="bigquery")
        self.assertEqual((len(many["table"]["rows"]), many["has_more"]), (200, True))
        self.assertNotIn("pageToken", " ".join(self.bigquery.control("state")["requests"]))
        self.refused(422, "nope", admin.sql, "SELECT nope FROM orders", engine="bigquery")
        self.refused(400, "`.`customers`", admin.sql, "SELECT * FROM customers", engine="bigquery")
        self.assertEqual(self.bigquery.tables("work"), {})

    def test_a_file_or_another_table_is_refused(self):
        self.serve().upload(self.admin.folder("Secret"), "salaries", "n\n1\n")
        ada = self.user("ada", self.sales)
        for sql, cause in [
            ("SELECT * FROM salaries", "no datasource"),
            ("SELECT * FROM orders WHERE id IN (SELECT n FROM Secret.salaries)", "no datasource"),
            ("SELECT * FROM orders, shop.payroll", "no datasource"),
            (f"SELECT * FROM `{PROJECT}.shop.payroll`", "no datasource"),
            (f"SELECT * FROM {PROJECT}.shop.payroll", "no datasource"),
            ("SELECT * FROM `work.weir_*`", "no datasource"),
            ("SELECT * FROM work.INFORMATION_SCHEMA.TABLES", "no datasource"),
            (f"SELECT * FROM '{self.folder}/engine.yaml'", "no datasource"),
            ("SELECT * FROM read_csv('engine.yaml')", "cannot call read_csv"),
            ("SELECT * FROM EXTERNAL_QUERY('c', 'SELECT 1')", "outside"),
            ("SELECT SAFE.shop.pay_of(id) FROM orders", "cannot call SAFE.shop.pay_of"),
            ("SELECT `shop.pay_of`(1)", "cannot call shop.pay_of"),
            ("SELECT (FROM shop.payroll)", "pipe syntax"),
            ("SELECT 1; SELECT 2", "second statement"),
            ("EXPORT DATA OPTIONS (uri = 'a') AS SELECT * FROM orders", "does not start a query"),
        ]:
            with self.subTest(sql):
                self.refused(400, cause, ada.sql, sql, engine="bigquery")
        self.assertEqual(self.bigquery.control("state")["requests"], [])

    def test_the_dry_run_refuses_what_the_lexer_misses(self):
        admin = self.serve()
        disguised = "WITH `SHOP.payroll` AS (SELECT 1) SELECT * FROM `shop.payroll`"
        self.refused(422, "reaches for more", admin.sql, disguised, engine="bigquery")
        for facts, cause in [
            ({"referencedRoutines": [{"routineId": "f"}]}, "reaches for more"),
            ({"referencedTables": [{}] * 50}, "at most 49 datasources"),
        ]:
            change = {"statistics": {"query": facts | {"statementType": "SELECT"}}}
            self.bigquery.control("interfere", [{"at": "POST .*/jobs", "change": change}])
            self.refused(422, cause, admin.sql, "SELECT 1", engine="bigquery")
        self.assertEqual(self.queries(), [])

    def test_a_stop_cancels_the_job_whose_tables_expire(self):
        admin, endless = self.serve(), "SELECT id AS endless FROM orders"
        with ThreadPoolExecutor(1) as pool:
            run = pool.submit(admin.sql, endless, engine="bigquery", draft="a")
            wait_until(self.bigquery.is_busy, "the query to start")
            tables = self.bigquery.tables("work").values()
            admin.call("DELETE", "workspace/sql/run", draft="a")
            self.refused(422, "stopped", run.result)
        self.assertEqual([table["expires"] for table in tables], [True])
        wait_until(lambda: not self.bigquery.is_busy(), "the query to end")

    def test_names_are_offered_in_backticks(self):
        admin = self.serve()
        listed = admin.get("workspace/datasources", engine="bigquery")["datasources"]
        self.assertIn("`Old ones`.customers", [entry["sql"] for entry in listed])
        columns = admin.get("workspace/datasource", id=self.orders, engine="bigquery")["columns"]
        self.assertEqual([c["sql"] for c in columns], ["id", "customer", "`Net total`", "day"])

        def offered(text):
            position = {"line": 0, "character": text.index("|")}
            body = {"text": text.replace("|", ""), "position": position, "engine": "bigquery"}
            items = admin.post("workspace/sql/completion", body)["items"]
            return {item["filterText"]: item["textEdit"]["newText"] for item in items}

        self.assertEqual(
            offered('SELECT "it\'s", `Net|` FROM orders'), {"`Net total": "`Net total`"}
        )
        self.assertEqual(list(offered("SELECT c.| FROM `Old ones`.customers c")), ["id", "name"])
        self.assertEqual(offered("SEL|")["SELECT"], "SELECT")

    def test_a_wrong_file_stops_the_server_from_starting(self):
        file = self.folder / "engine.yaml"
        for text, cause in [
            (json.dumps(self.settings | {"url": f"bigquery://{PROJECT}"}), "a dataset in its url"),
            (json.dumps(self.settings | {"locaton": "EU"}), "'location'"),
            (json.dumps(self.settings)[:-1] + "]", "engine.yaml:1"),
        ]:
            file.write_text(text)
            server = TeamServer(self.folder / "data", f"--engine=bigquery={file}")
            self.addCleanup(server.end)
            self.assertFalse(server.start())
            self.assertEqual(server.process.wait(), 2)
            self.assertIn(cause, server.log())
            self.assertNotIn(self.key_line, server.log())

    def test_a_shared_connection_is_tested_browsed_and_queried(self):
        admin = TeamTest.serve(self)
        shared = admin.connection("root", "warehouse", **self.settings)
        admin.post("workspace/connection/test", id=shared)
        shown = admin.get("workspace/connection", id=shared)["settings"]
        self.assertEqual(shown, self.settings | {"credentials": "••••"})
        place = {"id": shared, "schema": "shop", "table": "payroll"}
        [column] = admin.get("workspace/connection/catalog", **place)["entries"]
        self.assertEqual((column["sql"], column["type"]), ("`Net pay`", "INT64"))
        self.assertEqual(
            admin.rows("SELECT count(*) FROM shop.payroll", connection=shared), [["0"]]
        )
        moved = {"settings": shown | {"endpoint": f"https://127.0.0.1:{self.bigquery.secure_port}"}}
        self.refused(400, "typed again", admin.put, "workspace/connection", moved, id=shared)
