"""A team server's scripts, datasources and flows on a real PostgreSQL."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from tests.support.hosting import TeamTest
from tests.support.servers import PASSWORD, wait_until
from tests.team.open_lineage import last_events, names
from tests.worker.drivers.postgres_server import PostgresServer

SETUP = """
CREATE SCHEMA catalog;
CREATE TABLE catalog."Orders 2024" AS
  SELECT i AS id, i * 1.25 AS "Net" FROM generate_series(1, 500) i;
CREATE TABLE marks (n int);
CREATE FUNCTION mark() RETURNS int LANGUAGE sql AS 'INSERT INTO marks VALUES (1) RETURNING n';
"""
ORDERS = 'SELECT id FROM catalog."Orders 2024"'
SLEEPERS = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
FLOW = """\
nodes:
  - {id: t, template: load_table, params: {connection: shop, schema: catalog, table: Orders 2024}}
  - {id: copy, template: export_table, in: {source: t},
     params: {connection: shop, schema: catalog, table: copied, mode: replace}}
"""


class TeamOnPostgres(TeamTest):
    @classmethod
    def setUpClass(cls):
        cls.database = cls.enterClassContext(PostgresServer())
        cls.database.sql(SETUP)

    def serve(self, *arguments):
        admin = super().serve(*arguments)
        self.sales, self.logins = admin.folder("Sales"), admin.folder("Logins")
        url = f"postgres://weir:{quote(PASSWORD, safe='')}@localhost:{self.database.port}/shop"
        self.shop = admin.connection(
            self.logins, "shop", type="postgres", url=url, capabilities=["read", "write"]
        )
        return admin

    def test_a_script_runs_in_the_database_and_only_reads(self):
        admin = self.serve()
        result = admin.sql(f"{ORDERS}; -- All of them", connection=self.shop)
        self.assertEqual((len(result["table"]["rows"]), result["connection"]), (200, "shop"))
        self.assertEqual(self.events("sql_script.run")[0]["details"]["connection"], "shop")
        endless = "SELECT generate_series(1, 100000000000)"
        self.assertTrue(admin.sql(endless, connection=self.shop)["has_more"])
        for status, text, sql in [
            (422, "does not exist", "SELECT nope"),
            (400, "", "DELETE FROM marks"),
            (422, "read-only", "SELECT mark()"),
        ]:
            self.refused(status, text, admin.sql, sql, connection=self.shop)
        self.assertEqual(self.database.sql("SELECT count(*) FROM marks"), "0")

    def test_the_side_list_and_completion_quote_as_the_database_does(self):
        admin = self.serve()
        route = "workspace/connection/catalog"
        tables = admin.get(route, id=self.shop, schema="catalog")["entries"]
        self.assertIn('"catalog"."Orders 2024"', [table["sql"] for table in tables])
        columns = admin.get(route, id=self.shop, schema="catalog", table="Orders 2024")["entries"]
        self.assertEqual([column["sql"] for column in columns], ["id", '"Net"'])
        cursor = {"text": ORDERS, "position": {"line": 0, "character": 7}, "connection": self.shop}
        self.assertIn("Net", str(admin.post("workspace/sql/completion", cursor)))

    def test_a_timeout_or_a_stop_cancels_the_query_in_the_database(self):
        admin = self.serve("--query-seconds", "3")
        for stops in [False, True]:
            with ThreadPoolExecutor() as pool:
                run = pool.submit(
                    admin.sql, "SELECT pg_sleep(600)", connection=self.shop, draft="d"
                )
                wait_until(lambda: self.database.sql(SLEEPERS) == "1", "the query")
                if stops:
                    admin.call("DELETE", "workspace/sql/run", draft="d")
                self.refused(422, "stopped" if stops else "3 seconds", run.result)
            wait_until(lambda: self.database.sql(SLEEPERS) == "0", "its end in the database", 10)

    def test_without_connect_a_script_is_read_and_not_run(self):
        script = self.serve().script(self.sales, "s", ORDERS, "orders", connection=self.shop)
        ada = self.user("ada", self.sales, "edit")
        self.assertEqual(ada.get("workspace/script", id=script)["content"]["sql"], ORDERS)
        self.refused(404, "", ada.sql, ORDERS, connection=self.shop, script=script)
        self.refused(404, "", ada.export, ORDERS, connection=self.shop)
        self.refused(403, "Connect", ada.write, script)
        self.refused(404, "", ada.script, self.sales, "mine", ORDERS, connection=self.shop)
        self.admin.grant(self.logins, ada, "none", True)
        self.assertEqual(ada.write(script)["rows"], 500)
        self.assertEqual(ada.export(ORDERS, connection=self.shop)["rows"], 500)

    def test_an_export_stops_reading_at_its_cap(self):
        admin = self.serve("--export-rows", "1000")
        export = admin.export("SELECT generate_series(1, 100000000000)", connection=self.shop)
        self.assertIn("more than the 1,000 rows", export["error"])

    def test_a_flow_loads_and_writes_tables(self):
        admin = self.serve()
        self.database.sql('CREATE TABLE catalog.copied (LIKE catalog."Orders 2024")')
        flow = admin.flow(self.sales, "f", {"flow.yaml": FLOW}, connections=[self.shop])
        state = admin.run_flow(flow)
        self.assertEqual(state["status"], "ok", state)
        self.assertEqual(self.database.sql('SELECT sum("Net") FROM catalog.copied'), "156562.50")
        admin.group(self.sales, "replaces", [flow], retries=1)
        admin.save(flow, {"flow.yaml": FLOW.replace("replace", "append")})
        self.refused(400, "appends to a table", admin.group, self.sales, "g", [flow], retries=1)

    def test_lineage_has_the_connection_and_open_lineage_its_tables(self):
        events = self.folder / "events.jsonl"
        admin = self.serve("--openlineage-file", events)
        sql = f"{ORDERS} WHERE id NOT IN (SELECT n FROM Marks)"
        script = admin.script(self.sales, "s", sql, "t", connection=self.shop)
        admin.write(script)
        edges = admin.get("workspace/lineage", id=script, direction="upstream")["edges"]
        self.assertEqual(edges, [{"from": self.shop, "to": script, "kind": "data"}])
        self.server.stop()
        [end] = last_events(map(json.loads, events.read_text().splitlines()))
        server = f"postgres://localhost:{self.database.port}"
        tables = ["shop.catalog.Orders 2024", "shop.public.marks"]
        self.assertEqual(names(end["inputs"]), [f"{server} {table}" for table in tables])
