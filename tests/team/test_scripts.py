"""SQL scripts on the catalog: names, runs, exports, writes and versions."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

from tests.support.hosting import ENDLESS, TeamTest
from tests.support.servers import wait_until


class TeamScripts(TeamTest):
    def serve(self, *arguments):
        admin = super().serve(*arguments)
        self.sales = admin.folder("Sales")
        self.orders = admin.upload(self.sales, "orders", "id,Net total\n1,10.50\n2,7.25\n")
        return admin

    def running(self, name):
        return next(q for q in self.admin.get("admin/status")["queues"] if q["name"] == name)

    def test_a_run_shows_200_rows_and_what_it_read(self):
        admin = self.serve()
        text = "-- A comment\nWITH many AS (FROM range(300)) /* too */ FROM many, ORDERS;"
        result = admin.sql(text)
        self.assertEqual((len(result["table"]["rows"]), result["has_more"]), (200, True))
        self.assertEqual(result["read"], [{"id": self.orders, "name": "orders"}])
        self.assertFalse(admin.sql("FROM range(200)")["has_more"])
        details = self.events("sql_script.run")[1]["details"]
        self.assertEqual((details["sql"], details["datasources"]), (text, "orders"))
        [problem] = self.refused(422, "nope", admin.sql, "SELECT id,\n  nope FROM orders")[
            "problems"
        ]
        self.assertEqual((problem["line"], problem["column"]), (2, 3))

    def test_names_and_their_ambiguities(self):
        admin = self.serve()
        admin.upload(admin.folder("Marketing"), "Orders", "id\n9\n")
        self.refused(400, "Marketing", admin.sql, "FROM orders")
        self.assertEqual(admin.rows('SELECT id FROM "Marketing"."Orders"'), [["9"]])
        self.assertEqual(admin.rows("SELECT count(*) FROM sales.orders"), [["2"]])
        listed = admin.get("workspace/datasources")["datasources"]
        self.assertEqual({d["sql"] for d in listed}, {'"Marketing"."Orders"', '"Sales".orders'})
        columns = admin.get("workspace/datasource", id=self.orders)["columns"]
        self.assertEqual([column["sql"] for column in columns], ["id", '"Net total"'])
        for parent in ["Buying", "Selling"]:
            admin.upload(admin.folder("Data", admin.folder(parent)), "twin", "n\n1\n")
        self.refused(400, "rename one of the folders", admin.sql, 'FROM "Data".twin')
        admin.upload(self.sales, "Città", "n\n7\n")
        self.assertEqual(admin.rows("FROM CITTÀ"), [["7"]])
        self.refused(409, "already", admin.upload, self.sales, "CITTÀ", "n\n1\n")
        admin.upload(admin.folder("main"), "twin", "n\n5\n")
        self.assertEqual(admin.rows("FROM main.twin"), [["5"]])

    def test_forbidden_and_missing_are_one_error(self):
        admin = self.serve()
        ada = self.user("ada", admin.folder("Own"))
        forbidden = self.refused(400, "orders", ada.sql, "FROM orders")
        completion = {"text": "FROM ", "position": {"line": 0, "character": 5}}
        self.assertIn("'orders'", str(admin.post("workspace/sql/completion", completion)))
        self.assertNotIn("'orders'", str(ada.post("workspace/sql/completion", completion)))
        self.assertNotIn("orders", str(self.refused(400, "", ada.sql, "FROM order_s")))
        admin.call("DELETE", "workspace/item", id=self.orders)
        self.assertEqual(self.refused(400, "", ada.sql, "FROM orders"), forbidden)

    def test_only_one_query_that_reads_datasources_runs(self):
        admin = self.serve()
        for text in [
            "SELECT 1; SELECT 2",
            "CREATE TABLE t AS SELECT 1",
            "COPY orders TO 'x.csv'",
            "SET threads = 1",
            f"FROM read_blob('{self.server.data}/weir.db')",
            f"FROM '{self.server.data}/datasources/*.parquet'",
            "FROM query('FROM orders')",
            "FROM duckdb_settings()",
            "FROM information_schema.tables",
            "",
        ]:
            with self.subTest(text):
                self.refused(400, "", admin.sql, text)

    def test_a_new_run_stops_the_last_and_a_timeout_any(self):
        admin = self.serve("--query-seconds", "4")
        script = admin.script(self.sales, "slow", ENDLESS)
        with ThreadPoolExecutor() as pool:
            first = pool.submit(admin.sql, ENDLESS, script=script)
            wait_until(lambda: self.running("queries")["running"], "the run")
            self.assertEqual(admin.rows("SELECT 1", script=script), [["1"]])
            self.refused(422, "the run was stopped", first.result)
        self.refused(422, "limit of 4 seconds", admin.sql, ENDLESS)

    def test_one_user_cannot_take_every_slot(self):
        admin = self.serve("--workers", "2")
        ada = self.user("ada")
        with ThreadPoolExecutor(17) as pool:
            runs = [pool.submit(ada.sql, ENDLESS, draft=str(n)) for n in range(17)]
            wait_until(lambda: self.running("queries")["waiting"] == 16, "the queue to fill")
            self.refused(429, "", ada.sql, "SELECT 1")
            self.assertEqual(admin.rows("SELECT 1"), [["1"]])
            for n in range(17):
                ada.call("DELETE", "workspace/sql/run", draft=n)
            for run in runs:
                self.refused(422, "stopped", run.result)

    def test_exports_keep_text_and_their_cap(self):
        admin = self.serve("--export-rows", "300")
        script = admin.script(self.sales, "Net/gross", "SELECT 1")
        text = "SELECT '=1+1' AS \"@a\", -5 AS n, 'é' AS e"
        export = admin.export(text, script=script)
        self.assertEqual(export["name"], "Net/gross.csv")
        self.assertEqual(admin.download(export).decode(), "\ufeff'@a,n,e\n'=1+1,-5,é\n")
        self.assertEqual(
            admin.download(admin.export(text, "exact_csv")).decode(), "@a,n,e\n=1+1,-5,é\n"
        )
        with zipfile.ZipFile(io.BytesIO(admin.download(admin.export(text, "xlsx")))) as book:
            sheet = book.read("xl/worksheets/sheet1.xml")
        self.assertIn(b"=1+1", sheet)
        self.assertNotIn(b"<f>", sheet)
        self.assertEqual(admin.export("FROM range(300)")["rows"], 300)
        self.assertIn("more than the 300 rows", admin.export("FROM range(10000000000)")["error"])
        self.refused(404, "", self.user("ada").download, export)
        self.assertEqual(self.events("sql_script.export")[1]["details"]["sql"], "FROM range(300)")

    def test_a_sheet_stops_at_its_own_limit(self):
        error = self.serve().export("FROM range(1048576)", "xlsx")["error"]
        self.assertIn("that a sheet holds", error)

    def test_a_write_keeps_the_id_and_changes_nothing_when_it_fails(self):
        admin = self.serve()
        script = admin.script(self.sales, "Totals", "SELECT count(*) AS n FROM orders", "totals")
        first = admin.write(script)
        self.assertEqual((first["status"], first["rows"], first["by"]), ("ok", 1, "admin"))
        totals = first["datasource"]
        origin = admin.get("workspace/datasource", id=totals)["origin"]
        self.assertEqual(origin["item_name"], "Totals")
        admin.call("PATCH", "workspace/item", {"description": "Mine"}, id=totals)
        admin.change(script, sql="SELECT n + 1 AS n FROM totals")
        runs = [admin.post("workspace/run", id=script) for _ in range(4)]
        self.assertEqual({admin.wait(run)["datasource"] for run in runs}, {totals})
        self.assertEqual(admin.rows("FROM totals"), [["6"]])  # So each waited for the last.
        admin.change(script, sql="SELECT error('no luck') FROM orders")
        self.assertIn("no luck", admin.write(script)["error"])
        self.assertIn("no luck", admin.get("workspace/script", id=script)["last_run"]["error"])
        self.assertEqual(admin.rows("FROM totals"), [["6"]])
        self.assertEqual(admin.get("workspace/item", id=totals)["description"], "Mine")
        self.assertEqual(len(self.events("sql_script.publish")), 6)
        files = self.server.data / "datasources"
        wait_until(lambda: len(list(files.iterdir())) == 2, "replaced files to go")
        self.refused(409, "from a file", admin.script, self.sales, "Over", "SELECT 1", "orders")

    def test_a_write_takes_the_writers_own_rights(self):
        admin = self.serve()
        scripts, out = admin.folder("Scripts"), admin.folder("Out")
        script = admin.script(scripts, "copy", "FROM orders")
        admin.change(script, target={"folder": out, "name": "copy"})
        ada = self.user("ada", scripts, "run")
        self.refused(403, "Edit", ada.write, script)
        admin.grant(out, ada, "edit")
        self.assertIn("orders", ada.write(script)["error"])
        admin.grant(self.sales, ada, "view")
        self.assertEqual(ada.write(script)["rows"], 2)

    def test_a_writes_error_is_for_those_who_may_read_what_it_read(self):
        admin = self.serve()
        scripts = admin.folder("Scripts")
        ada, bo = self.user("ada", scripts), self.user("bo", "root")
        script = admin.script(scripts, "s", "SELECT error(id::TEXT || ' leaks') FROM orders", "t")
        run = admin.write(script)
        for route, query in [("script", {"id": script}), ("run", {"id": run["id"]}), ("runs", {})]:
            self.assertIn("1 leaks", str(bo.get(f"workspace/{route}", **query)))
            self.assertNotIn("1 leaks", str(ada.get(f"workspace/{route}", **query)))
        admin.change(script, sql="FROM orderz")
        self.assertIn("orders", admin.write(script)["error"])
        self.assertNotIn("orders", str(ada.get("workspace/script", id=script)))

    def test_a_datasource_is_never_left_behind_by_its_script_in_silence(self):
        admin = self.serve()
        script = admin.script(self.sales, "s", "SELECT 1", "t")
        written = admin.write(script)["datasource"]
        self.refused(
            409,
            "a script writes it",
            admin.call,
            "PATCH",
            "workspace/item",
            {"name": "u"},
            id=written,
        )
        self.assertEqual(admin.write(written)["item"], script)
        admin.change(script, target={"folder": self.sales, "name": "other"})
        self.refused(400, "no longer does", admin.write, written)

    def test_a_takeover_changes_the_writer_everywhere(self):
        admin = self.serve()
        old = admin.script(self.sales, "Old", "SELECT 1", "t")
        written = admin.write(old)["datasource"]
        described = {"description": "Written by the SQL script 'Old'."}
        admin.call("PATCH", "workspace/item", described, id=written)
        new = admin.script(self.sales, "New", "SELECT 2", "t")
        self.assertEqual(admin.write(new)["datasource"], written)
        now = admin.get("workspace/datasource/named", folder=self.sales, name="T")["datasource"]
        self.assertEqual((now["origin"]["item"], now["item"]["description"]), (new, ""))
        edges = admin.get("workspace/lineage")["edges"]
        self.assertEqual([edge["from"] for edge in edges if edge["to"] == written], [new])

    def test_a_restore_can_keep_the_datasource(self):
        admin = self.serve()
        script = admin.script(self.sales, "s", "SELECT 1")
        target = {"folder": self.sales, "name": "t"}
        admin.change(script, sql="SELECT 2", target=target)
        kept = admin.post("workspace/script/restore", id=script, version=1, keep_target="true")
        self.assertEqual((kept["content"]["sql"], kept["content"]["target"]), ("SELECT 1", target))
        whole = admin.post("workspace/script/restore", id=script, version=1)
        self.assertNotIn("target", whole["content"])

    def test_long_values_are_cut_before_they_reach_the_server(self):
        admin = self.serve()
        rows = admin.rows("SELECT repeat('é', 500000) || i FROM range(200) t(i)")
        self.assertEqual(rows, [["é" * 2000 + "…"]] * 200)
        self.refused(422, "too large to show", admin.sql, "SELECT error(repeat('x', 100000000))")
        self.assertEqual(admin.rows("SELECT 1"), [["1"]])

    def test_versions_are_viewed_restored_and_pruned(self):
        admin = self.serve("--versions-kept", "3")
        script = admin.script(self.sales, "v", "SELECT 1")
        self.assertEqual(admin.change(script, sql="SELECT 1")["version"], 1)
        for number in [2, 3, 4]:
            admin.change(script, sql=f"SELECT {number}")
        self.refused(404, "not kept", admin.get, "workspace/script/version", id=script, version=1)
        restored = admin.post("workspace/script/restore", id=script, version=2)
        self.assertEqual(restored["content"]["sql"], "SELECT 2")
        self.assertEqual([version["version"] for version in restored["versions"]], [5, 4, 3])
        late = {"version": 4, "content": {"sql": "SELECT 0"}}
        self.refused(409, "meanwhile", admin.put, "workspace/script", late, id=script)
