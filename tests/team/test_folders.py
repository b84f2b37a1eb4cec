"""A flow on the team server whose nodes are found in its folder."""

import json

from tests.support.hosting import TeamTest

FILES = {
    "flow.yaml": "discover: true\n",
    "models/orders.sql": "FROM (VALUES (1, 30), (2, 8)) t(id, amount)",
    "macros/money.sql": "CREATE MACRO cents(x) AS x * 100;",
    "models/paid.sql": '-- @column id: unique "The invoice"\nFROM orders WHERE amount > 10',
    "models/total.sql": "-- @column cents: range(0..5000)\n"
    "SELECT id, cents(amount) AS cents FROM paid",
}


class TeamFolders(TeamTest):
    def test_a_datasource_has_the_descriptions_and_only_rows_that_kept_the_rules(self):
        self.serve()
        admin = self.admin
        folder = admin.folder("Sales")
        flow = admin.flow(folder, "f", FILES)
        self.assertEqual(admin.run_flow(flow)["status"], "ok")
        source = admin.datasource(folder, "total", kind="flow", item=flow, output="total")
        self.assertEqual(admin.rows("FROM total"), [["1", "3000"]])
        self.assertIn("The invoice", json.dumps(admin.get("workspace/datasource", id=source)))
        admin.save(flow, {"models/orders.sql": "SELECT 1 AS id, 70 AS amount"})
        self.assertEqual(admin.run_flow(flow)["status"], "failed")
        self.assertEqual(admin.rows("FROM total"), [["1", "3000"]])

    def test_a_macro_reads_no_file_of_the_server(self):
        self.serve()
        macro = "CREATE MACRO cents(x) AS (SELECT content FROM read_text('/etc/hostname'));"
        flow = self.admin.flow(self.admin.folder("Sales"), "f", FILES | {"macros/money.sql": macro})
        self.assertIn("read_text", json.dumps(self.admin.get("flow", flow=flow)["problems"]))
