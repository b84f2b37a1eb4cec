"""Datasources, flows and extracts on a team server."""

import gzip

from tests.support.hosting import TeamTest
from tests.support.project import run_sqlite

DOUBLED = """\
nodes:
  - {id: orders, template: load_datasource, params: {datasource: orders}}
  - {id: doubled, in: {source: orders}}
"""
DOUBLED_SQL = """\
-- @input source
-- @output result
SELECT id * 2 AS id FROM {{ source }};
-- @test small
SELECT * FROM {{ result }} WHERE id > 100;
"""
COPIED = "nodes: [{id: orders, template: load_datasource, params: {datasource: orders}}]"
TABLE = "nodes: [{id: t, template: load_table, params: {connection: shop, table: items}}]"
EXTRACT = '[[queries]]\nsource = "shop"\nfile = "queries/first.sql"\ntable = "items"\n'


class TeamData(TeamTest):
    def serve(self, *arguments, **variables):
        admin = super().serve(*arguments, **variables)
        self.sales = admin.folder("Sales")
        return admin

    def shop(self, sql):
        run_sqlite(self.folder / "files/shop.db", sql)

    def connect(self):
        self.shop("CREATE TABLE items (id INTEGER); INSERT INTO items VALUES (1), (2)")
        path = f"{self.folder}/files/shop.db"
        return self.admin.connection(self.admin.folder("Logins"), "shop", type="sqlite", path=path)

    def test_uploads_are_read_as_a_flow_reads_them(self):
        admin = self.serve()
        rows = admin.upload(self.sales, "t", gzip.compress(b"zip;price\n01234;1,50\n"), "t.csv.gz")
        self.assertEqual(admin.rows("SELECT zip, price + 1 = 2.5 FROM t"), [["01234", "true"]])
        self.refused(409, "already", admin.upload, self.sales, "t", "n\n1\n")
        broken = b'{"n": 1}\n{"n": '
        self.refused(
            422, "t.jsonl", admin.upload, self.sales, "t", broken, "t.jsonl", replace="true"
        )
        self.assertEqual(admin.rows("SELECT zip FROM t"), [["01234"]])
        book = admin.download(admin.export("SELECT 7 AS n", "xlsx"))
        self.assertEqual(admin.upload(self.sales, "t", book, "t.xlsx", replace="true"), rows)
        self.assertEqual(admin.rows("FROM t"), [["7"]])

    def test_a_view_filters_sorts_and_exports(self):
        admin = self.serve()
        rows = admin.upload(self.sales, "t", "n,name\n1,a\n2,b\n3,c\n")
        view = {
            "filters": [{"column": "n", "op": ">", "value": "1"}],
            "sort": [{"column": "n", "descending": True}],
            "hidden": ["n"],
        }
        page = admin.post("workspace/datasource/rows", view, id=rows)
        self.assertEqual((page["rows"], page["total"]), ([["3", "c"], ["2", "b"]], 2))
        export = admin.post(
            "workspace/datasource/export", {"format": "exact_csv", "view": view}, id=rows
        )
        self.assertEqual(admin.download(admin.wait(export, "workspace/export")), b"name\nc\nb\n")
        views = admin.folder("Views")
        body = {"folder": views, "name": "Top", "datasource": rows, "view": view}
        saved = admin.post("workspace/views", body)["item"]["id"]
        ada = self.user("ada", views)
        self.assertEqual(ada.get("workspace/view", id=saved)["view"], view)
        self.refused(404, "", ada.post, "workspace/datasource/rows", view, id=rows)
        self.refused(409, "Views / Top", admin.call, "DELETE", "workspace/item", id=rows)

    def test_a_flow_reads_and_writes_datasources(self):
        admin = self.serve()
        admin.upload(self.sales, "orders", "id\n1\n")
        flows = admin.folder("Flows")
        flow = admin.flow(flows, "f", {"flow.yaml": DOUBLED, "nodes/doubled.sql": DOUBLED_SQL})
        self.assertEqual(admin.run_flow(flow)["status"], "ok")
        output = admin.datasource(self.sales, "doubled", kind="flow", item=flow, output="doubled")
        self.assertEqual(admin.rows("FROM doubled"), [["2"]])
        for value, status in [(4, "ok"), (99, "failed")]:
            admin.upload(self.sales, "orders", f"id\n{value}\n", replace="true")
            self.assertEqual(admin.run_flow(flow)["status"], status)
            self.assertEqual(admin.rows("FROM doubled"), [["8"]])
        self.assertIn("has not passed", admin.write(output)["error"])
        state = self.user("ada", flows, "run").run_flow(flow, force=True)
        self.assertIn("no datasource", str(state))
        admin.upload(self.sales, "orders", "id\n5\n", replace="true")
        bo = self.user("bo", "root", "view")
        admin.grant(flows, bo, "run")
        self.assertIn("was not written", str(bo.write(flow)["notes"]))
        last = admin.get("workspace/datasource", id=output)["last_run"]
        self.assertIn("bo ran its origin, but lacks Run", last["error"])

    def test_a_value_does_not_turn_the_column_of_a_flows_datasource_into_text(self):
        admin = self.serve()
        admin.upload(self.sales, "orders", "id\n9\n100\nNA\n")
        flow = admin.flow(admin.folder("Flows"), "f", {"flow.yaml": COPIED})
        self.assertEqual(admin.run_flow(flow)["status"], "ok")
        admin.datasource(self.sales, "copied", kind="flow", item=flow, output="orders")
        admin.upload(self.sales, "orders", "id\n9\n100\nabout 5\n", replace="true")
        self.assertEqual(admin.run_flow(flow)["ended"], {"orders": "failed"})
        self.assertIn("the value 'about 5' has made it text", str(admin.get("flow", flow=flow)))
        self.assertEqual(admin.rows("SELECT max(id) FROM copied"), [["100"]])

    def test_a_flow_uses_only_connections_that_are_granted_to_it(self):
        admin = self.serve()
        shop = self.connect()
        flow = admin.flow(self.sales, "f", {"flow.yaml": TABLE})
        self.assertEqual(admin.run_flow(flow)["status"], "failed")
        ada = self.user("ada", self.sales, "manage")
        granted = {"connections": [shop]}
        self.refused(404, "", ada.put, "workspace/flow/connections", granted, id=flow)
        admin.put("workspace/flow/connections", granted, id=flow)
        self.assertIn("Connect", str(ada.run_flow(flow)))
        self.assertEqual(admin.run_flow(flow)["status"], "ok")
        self.refused(403, "withheld", ada.post, "results/rows", {}, flow=flow, node="t")

    def test_a_flow_reaches_nothing_else_of_the_server(self):
        admin = self.serve(PLANTED="planted-value")
        planted = self.folder / "planted.csv"
        planted.write_text("n\nplanted-value\n")
        flow = admin.flow(self.sales, "f", {"flow.yaml": "nodes: []"})
        plain = "nodes: [{id: a, source: nodes/a.sql}]"
        for text, code in [
            (f"nodes: [{{id: a, kind: source, path: '{planted}'}}]", ""),
            ("nodes: [{id: a, kind: source, path: ../../../planted.csv}]", ""),
            (f"nodes: [{{id: a, source: '{planted}'}}]", ""),
            (plain, f"FROM read_csv('{planted}')"),
            (plain, f"FROM read_csv(concat('{self.folder}', '/planted.csv'))"),
            (plain, "FROM 'http://127.0.0.1:1/rows.csv'"),
            (f"resources: '{self.folder}'\n{plain}", "FROM 'planted.csv'"),
        ]:
            with self.subTest(text=text, code=code):
                admin.save(flow, {"flow.yaml": text, "nodes/a.sql": code})
                state = admin.run_flow(flow)
                self.assertEqual(state["status"], "failed")
                # A name that the query computes gets as far as the sandbox.
                codes = [problem["code"] for problem in state["problems"]]
                self.assertEqual(codes, [] if "concat" in code else ["outside-flow"])
                self.assertNotIn("planted-value", str(state) + str(admin.get("flow", flow=flow)))
        admin.put("data", b"n\n1\n", flow=flow, name="own.csv")
        publishes = f"publish: {{path: '{planted}', tables: {{a: a}}}}\n{plain}"
        admin.save(flow, {"flow.yaml": publishes, "nodes/a.sql": "FROM 'data/own.csv'"})
        self.assertEqual(admin.run_flow(flow)["status"], "ok")
        self.assertEqual(planted.read_text(), "n\nplanted-value\n")
        self.refused(400, "", admin.get, "files", flow=flow, path="../../../planted.csv")

    def test_tables_queries_and_extracts_become_datasources(self):
        admin = self.serve()
        shop = self.connect()
        table = admin.datasource(self.sales, "a", kind="table", item=shop, table="items")
        admin.datasource(self.sales, "b", kind="query", item=shop, sql="SELECT max(id) FROM items")
        files = {"extract.toml": EXTRACT, "queries/first.sql": "SELECT id FROM items"}
        extract = admin.flow(self.sales, "e", files, "extract", [shop])
        self.assertEqual(admin.run_flow(extract)["status"], "ok")
        admin.datasource(self.sales, "c", kind="extract", item=extract, table="items")
        counts = "SELECT (SELECT count(*) FROM a), (FROM b), (SELECT count(*) FROM c)"
        self.assertEqual(admin.rows(counts), [["2", "2", "2"]])
        self.shop("INSERT INTO items VALUES (3)")
        self.assertEqual(admin.write(table)["rows"], 3)
        self.assertEqual(admin.run_flow(extract)["status"], "ok")
        self.assertEqual(admin.rows(counts), [["3", "2", "3"]])
        self.refused(409, "is used by", admin.call, "DELETE", "workspace/item", id=shop)
        self.refused(
            400,
            "",
            admin.datasource,
            self.sales,
            "d",
            kind="query",
            item=shop,
            sql="DELETE FROM items",
        )
