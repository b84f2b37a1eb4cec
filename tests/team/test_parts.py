"""Outputs of several parts on the team server, whose workers are let into single files only."""

from tests.support.hosting import TeamTest

FLOW = """nodes:
- {id: t, template: load_csv, params: {connection: drop, path: "*.csv"}}
- {id: doubled, in: {t: t}}
"""


class TeamParts(TeamTest):
    def test_a_hosted_flow_reuses_parts_and_serves_them_as_one_table(self):
        def add_day(number):
            (drop / f"{number}.csv").write_text("n\n" + "".join(f"{number}{i}\n" for i in range(5)))

        admin = self.serve(WEIR_PART_ROWS="1")
        drop = self.folder / "drop"
        drop.mkdir()
        add_day(1)
        add_day(2)
        connection = admin.connection("root", "drop", type="folder", path=str(drop))
        files = {"flow.yaml": FLOW, "nodes/doubled.sql": "SELECT 2 * n AS n FROM t"}
        flow = admin.flow("root", "f", files, connections=[connection])
        self.assertEqual(admin.write(flow)["status"], "ok")
        admin.datasource("root", "doubled", kind="flow", item=flow, output="doubled")
        add_day(3)
        run = admin.write(flow)
        log = "\n".join(admin.get("workspace/run/details", id=run["id"])["log"])
        self.assertEqual(log.count("computed 1 of 3 parts"), 2, log)
        self.assertEqual(admin.rows("SELECT count(*), max(n) FROM doubled"), [["15", "68"]])
        order = {"sort": [{"column": "n", "descending": True}], "limit": 7}
        rows = admin.post("results/rows", order, flow=flow, node="doubled")["rows"]
        self.assertEqual([n for (n,) in rows], ["68", "66", "64", "62", "60", "48", "46"])
