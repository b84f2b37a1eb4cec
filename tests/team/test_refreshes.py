"""What a run of a hosted flow or extract, or a refresh of its datasource, does and says."""

from tests.support.hosting import TeamTest
from tests.support.project import Project, run_sqlite

EXTRACT = {
    "extract.toml": '[[queries]]\nsource = "shop"\nfile = "t.sql"\ntable = "items"\n',
    "t.sql": "SELECT id FROM items",
}
FLOW = {
    "flow.yaml": """nodes:
  - {id: items, template: load_table, params: {connection: shop, table: items}}
  - {id: some, in: {t: items}}
  - {id: doubled, in: {t: some}}
  - {id: last, in: {t: doubled}}
  - {id: out, template: export_csv, in: {source: items}, params: {destination: n.csv}}
""",
    "nodes/some.sql": "FROM t WHERE id > 0",
    "nodes/doubled.sql": "SELECT id * 2 AS id FROM t",
    "nodes/last.sql": "SELECT max(id) AS id FROM t",
}


class Refreshes(TeamTest):
    def setUp(self):
        super().setUp()
        self.here = self.serve().folder("Here")
        self.change("CREATE TABLE items (id INTEGER); INSERT INTO items VALUES (1), (2)")
        path = str(self.folder / "files/shop.db")
        self.shop = self.admin.connection(self.here, "shop", type="sqlite", path=path)

    def change(self, sql):
        run_sqlite(self.folder / "files/shop.db", sql)

    def start(self, kind, **origin):
        files = FLOW if kind == "flow" else EXTRACT
        self.item = self.admin.flow(self.here, kind, files, kind, [self.shop])
        self.assertEqual(self.admin.write(self.item)["status"], "ok")
        return self.admin.datasource(self.here, "kept", kind=kind, item=self.item, **origin)

    def log(self, run):
        return self.admin.get("workspace/run/details", id=run["id"])["log"]

    def test_a_refresh_of_an_extracts_datasource_reads_the_database(self):
        kept = self.start("extract", table="items")
        self.admin.datasource(self.here, "other", kind="extract", item=self.item, table="items")
        self.assertEqual(len(self.admin.get("history", flow=self.item)["runs"]), 1)
        self.change("INSERT INTO items VALUES (3)")
        self.assertEqual(self.admin.write(kept)["rows"], 3)
        self.assertEqual(self.admin.rows("SELECT count(*) FROM other"), [["3"]])

        self.change("DROP TABLE items")
        failed = self.admin.write(self.admin.group(self.here, "nightly", [kept]))
        self.assertEqual(failed["status"], "failed")
        now = self.admin.get("workspace/datasource", id=kept)
        self.assertEqual(now["rows"], 3)
        self.assertRegex(now["last_run"]["error"], "its extract has not passed.*items")

    def test_a_refresh_of_a_flows_datasource_runs_only_what_it_needs(self):
        kept = self.start("flow", output="last")
        self.change("INSERT INTO items VALUES (3)")
        self.assertEqual(self.admin.write(kept)["status"], "ok")
        self.assertEqual(self.admin.rows("FROM kept"), [["6"]])
        self.assertEqual(self.admin.get("node/export", flow=self.item, node="out"), b"id\n1\n2\n")

    def test_a_run_that_nobody_watches_fuses_all_but_what_datasources_come_from(self):
        self.start("flow", output="doubled")
        self.assertEqual(self.admin.rows("FROM kept"), [["2"], ["4"]])
        self.change("INSERT INTO items VALUES (3)")
        run = self.admin.write(self.item)
        statuses = [line.split(",")[0] for line in self.log(run)]
        self.assertEqual(statuses[1:3], ["some: fused", "doubled: ran"])
        self.assertEqual(self.admin.rows("SELECT max(id) FROM kept"), [["6"]])
        shown = self.admin.post("results/rows", {}, flow=self.item, node="some")
        self.assertEqual(shown["total"], 3)
        self.assertEqual(self.admin.run_flow(self.item)["ended"]["some"], "ran")

    def test_a_breach_fails_the_run_in_both_histories_and_names_the_rule(self):
        kept = self.start("flow", output="doubled")
        rule = {"kind": "range", "column": "id", "max": "5"}
        self.admin.put("workspace/contract", {"rules": [rule]}, id=kept)
        self.change("INSERT INTO items VALUES (3)")
        run = self.admin.write(self.item)
        last = self.admin.get("history", flow=self.item)["runs"][0]
        self.assertEqual((run["status"], last["status"]), ("failed", "failed"))
        for text in [run["error"], last["summary"], self.log(run)[-1]]:
            self.assertRegex(text, "the datasource 'kept' .* id is at most 5")

    def test_a_run_in_another_environment_says_what_it_did_not_write(self):
        self.start("flow", output="last")
        run = self.admin.wait(self.admin.post("workspace/run", id=self.item, env="prod"))
        self.assertIn(
            "It ran in prod, so it did not write 1 datasource that only a run in dev writes.",
            run["notes"],
        )

    def test_lineage_judges_a_datasource_by_the_runs_in_its_own_environment(self):
        def states():
            nodes = self.admin.get("workspace/lineage")["nodes"]
            return [
                {it["item"]["name"]: it.get("freshness") for it in nodes}[name]
                for name in ("flow", "kept")
            ]

        def run(env, sql):
            self.change(sql)
            self.admin.wait(self.admin.post("workspace/run", id=self.item, env=env))

        self.start("flow", output="last")
        run("prod", "ALTER TABLE items RENAME TO gone")
        self.assertEqual(states(), ["fresh", "fresh"])
        run("dev", "")
        run("prod", "ALTER TABLE gone RENAME TO items")
        self.assertEqual(states(), ["failed", "behind"])

    def test_a_refresh_of_an_extracts_datasource_is_refused_without_connect(self):
        kept = self.start("extract", table="items")
        self.refused(403, "Connect", self.user("ed", self.here, "edit").write, kept)

    def test_a_script_that_takes_a_datasource_over_switches_its_schedule_off(self):
        kept = self.start("flow", output="last")
        self.admin.schedule(kept, "@yearly")
        ed = self.user("ed", self.here, "edit")
        self.assertEqual(ed.write(ed.script(self.here, "s", "SELECT 1", "kept"))["status"], "ok")
        [off] = self.admin.get("workspace/notices")["switched_off"]
        self.assertEqual(off["switched_off"], "ed had a script take over the datasource")

    def test_the_first_refresh_after_a_restore_keeps_the_generation_that_it_replaces(self):
        self.start("extract", table="items")
        for _ in range(3):
            self.admin.write(self.item)
        project = Project(self.folder)
        project.weir("backup", "all.zip", "--data", "data")
        project.weir("restore", "all.zip", "--data", "restored")
        self.serve(data="restored").write(self.item)
        kept = self.admin.get("workspace/extract/generations", id=self.item)["kept"]
        self.assertEqual([it["generation"] for it in kept], [4, 3, 2])
