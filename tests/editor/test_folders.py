"""The canvas of a folder whose nodes and wires are found."""

from tests.support.serving import ServerTest

FILES = {
    "data/orders.csv": "id,amount\n1,30\n2,8\n",
    "models/staging/paid.sql": '-- @column id: unique "The invoice"\n'
    "SELECT * FROM orders WHERE amount > 10;\n\n"
    "-- @test some\nSELECT 1 WHERE (SELECT count(*) FROM paid) = 0;\n",
    "models/total.sql": "-- @column id: references(paid.id)\n"
    "WITH orders AS (SELECT 'paid' AS word)\n"
    "SELECT paid.id, amount AS paid, word FROM paid, orders -- paid\n",
    "tests/total.yaml": "- name: one\n  node: total\n  given:\n"
    "    paid: [{id: 1, amount: 2}]\n  expect: [{id: 1, paid: 2, word: paid}]\n",
}


def rename(node, name):
    return {"op": "rename_node", "node": node, "name": name}


class Folders(ServerTest):
    def wires(self):
        return {
            node["id"]: [port.get("from", {}).get("node") for port in node["inputs"]]
            for node in self.server.get("flow")["nodes"]
        }

    def files(self):
        paths = (path for path in self.project.folder.rglob("*") if path.is_file())
        names = (str(path.relative_to(self.project.folder)) for path in paths)
        kept = (
            name for name in names if not name.startswith((".", "weir-data", "layout", "outputs"))
        )
        return {name: self.text(name) for name in kept}

    def undo(self, saved):
        self.server.call("PUT", "files", {"files": saved["undo"]})

    def test_found_nodes_and_wires_are_drawn(self):
        server = self.serve(FILES)
        self.assertEqual(self.wires(), {"orders": [], "paid": ["orders"], "total": ["paid"]})
        self.assertEqual(server.run()["status"], "ok")
        self.project.write("models/more.sql", "FROM total")
        self.assertEqual(self.wires()["more"], ["total"])
        self.assertEqual(set(self.files()), {*FILES, "models/more.sql"})

    def test_a_rename_rewrites_what_names_the_node_and_keeps_the_values(self):
        server = self.serve(FILES)
        server.run()
        saved = server.edit(rename("paid", "sales"))
        self.assertEqual(self.wires(), {"orders": [], "sales": ["orders"], "total": ["sales"]})
        self.assertIn("count(*) FROM sales", self.text("models/staging/sales.sql"))
        self.assertEqual(
            self.text("models/total.sql"),
            "-- @column id: references(sales.id)\nWITH orders AS (SELECT 'paid' AS word)\n"
            "SELECT paid.id, amount AS paid, word FROM sales AS paid, orders -- paid\n",
        )
        self.assertEqual(server.run()["status"], "ok")
        self.assertEqual(self.project.rows("FROM total"), ["1,30,paid"])
        self.project.weir("test")
        self.undo(saved)
        self.assertEqual(self.files(), FILES)

    def test_a_rename_never_hands_a_name_to_a_cte(self):
        server = self.serve(FILES | {"models/x.sql": "WITH y AS (SELECT 7 AS id) FROM total"})
        server.edit(rename("total", "y"))
        self.assertEqual(self.wires()["x"], ["y"])
        self.assertEqual(server.run()["status"], "ok")
        self.assertEqual(self.project.rows("SELECT id FROM x"), ["1"])

    def test_a_data_file_is_renamed_with_its_node(self):
        server = self.serve(FILES)
        server.edit(rename("orders", "sold"))
        self.assertEqual(self.wires(), {"sold": [], "paid": ["sold"], "total": ["paid"]})
        self.assertEqual(server.run()["status"], "ok")

    def test_a_removed_node_is_not_found_again(self):
        server = self.serve(FILES)
        saved = server.edit({"op": "remove_node", "node": "total"})
        self.assertEqual(self.wires(), {"orders": [], "paid": ["orders"]})
        self.undo(saved)
        self.assertEqual(self.files(), FILES)

    def test_the_first_setting_makes_a_flow_file_that_still_finds_the_rest(self):
        server = self.serve(FILES)
        saved = server.edit({"op": "set_node", "node": "total", "name": "keep", "value": True})
        self.assertIn("discover: true", self.text("flow.yaml"))
        self.assertEqual(len(self.wires()), 3)
        self.undo(saved)
        self.assertEqual(self.files(), FILES)

    def test_copies_and_components_compute_the_same_rows(self):
        server = self.serve(FILES)
        saved = server.edit({"op": "paste"} | server.post("flow/copy", {"nodes": ["paid"]}))
        self.assertEqual(saved["added"], ["paid_2"])
        self.assertEqual(self.wires()["paid_2"], ["orders"])
        self.project.write("models/last.sql", "SELECT sum(amount) FROM paid_2")
        server.edit({"op": "make_component", "nodes": ["paid_2"], "name": "part"})
        self.assertEqual(set(self.wires()), {"orders", "paid", "total", "part", "last"})
        self.assertEqual(server.run()["status"], "ok")
        self.assertEqual(self.project.rows("FROM last"), ["30"])

    def test_rules_and_descriptions_go_into_the_sql_or_the_entry(self):
        server = self.serve(FILES)
        column = {"op": "set_column", "name": "amount", "description": 'In "euros"'}
        server.edit(column | {"node": "paid", "rules": ["not_null"]})
        self.assertIn("-- @column amount: not_null", self.text("models/staging/paid.sql"))
        self.assertEqual(set(self.files()), set(FILES))
        self.assertEqual(server.run()["status"], "ok")
        server.edit(column | {"node": "orders", "rules": ["range(10..)"]})
        self.assertIn("range(10..)", self.text("flow.yaml"))
        self.assertEqual(server.run()["status"], "failed")
        self.assertIn("uniqe", server.refused_edit(column | {"node": "paid", "rules": ["uniqe"]}))

    def test_without_discovery_the_same_nodes_are_listed(self):
        server = self.serve(FILES)
        server.run()
        server.edit({"op": "set_discovery", "value": False})
        self.project.write("models/more.sql", "FROM total")
        self.assertEqual(server.states(), dict.fromkeys(["orders", "paid", "total"], "valid"))
