"""What stays with a node through a rename, a delete, a copy and the reuse of an earlier result."""

import subprocess

from tests.support.serving import ServerTest

FLOW = """\
variables:
  floor: 5
nodes:
  - {id: numbers, params: {floor: "{{ var.floor }}"}}
  - {id: checked, in: {source: numbers}}
  - {id: total, in: {t: checked}}
"""
UNIT_TESTS = """\
- &first
  name: counts
  node: "total" # the last one
  given: {t: [{n: 1}]}
  expect: [{total: 1}]
- {<<: *first, name: counts again}
"""
FILES = {
    "flow.yaml": FLOW,
    "nodes/numbers.sql": "-- @param floor: number\n-- @output rows\n"
    "SELECT range AS n FROM range({{ floor }}, 30);",
    "nodes/checked.sql": "-- @input source\n-- @output rows\nFROM {{ source }};\n"
    "-- @test large: warning\nFROM {{ rows }} WHERE n < 10;\n"
    "-- @test small\nFROM {{ rows }} WHERE n < 0;",
    "nodes/total.sql": "SELECT count(*) AS total FROM t",
    "tests/total.yaml": UNIT_TESTS,
}


def floor(value):
    return {"op": "set_variable", "name": "floor", "declaration": {"default": value}}


def rename(node, name):
    return {"op": "rename_node", "node": node, "name": name}


class NodeIdentityTest(ServerTest):
    def rows(self, node, **query):
        return self.server.post("results/rows", {}, node=node, **query)["rows"]

    def report(self, node):
        log = self.server.get("node/log", node=node)
        return log["run"]["nodes"][0] if "run" in log else log.get("reused")

    def failing_rows(self):
        return [test["failing_rows"] for test in self.report("checked")["tests"]]

    def save(self, files):
        return self.server.call("PUT", "files", {"files": files})

    def test_the_log_describes_the_result_that_a_node_has_gone_back_to(self):
        server = self.serve(FILES)
        for value, failing in [(5, [5, 0]), (20, [0, 0]), (5, [5, 0]), (-1, [11, 1]), (5, [5, 0])]:
            server.edit(floor(value))
            server.run()
            self.assertEqual(self.failing_rows(), failing, value)
        self.assertNotEqual(self.report("checked")["status"], "failed")
        text = FILES["nodes/checked.sql"]
        problems = server.post("editor/problems", {"text": text}, node="checked")
        self.assertEqual(problems["diagnostics"], [])
        self.save([self.changed("nodes/checked.sql", "< 10", "< 9")])
        self.assertEqual(self.failing_rows(), [5, 0])

    def changed(self, path, old, new):
        file = self.server.get("files", path=path)
        return file | {"text": file["text"].replace(old, new)}

    def test_an_export_that_was_held_back_keeps_its_file_and_stops_saying_so(self):
        more = """\
  - {id: guard, in: {t: numbers}}
  - {id: out, template: export_csv, in: {source: total}, params: {destination: n.csv}}
"""
        guard = "-- @input t\n-- @test small\nFROM {{ t }} WHERE n > 100;"
        server = self.serve(FILES | {"flow.yaml": FLOW + more, "nodes/guard.sql": guard})
        server.run()
        for old, new, node, status in [("100", "7", "", "blocked"), ("7", "100", "guard", "ran")]:
            self.save([self.changed("nodes/guard.sql", old, new)])
            server.run({"node": node})
            self.assertEqual(self.report("out")["status"], status)
            self.assertTrue(server.get("node/log", node="out")["can_download"])

    def test_a_node_below_a_failure_says_what_blocks_it(self):
        server = self.serve(FILES, "--param", "floor=-1")
        server.run()
        total = server.get("flow")["nodes"][2]
        self.assertEqual(
            (total["state"], total["blocked_by"], total["reason"]),
            ("new", "checked", "blocked, since 'checked' has failed"),
        )

    def test_results_and_unit_tests_follow_a_rename_and_its_undo(self):
        server = self.serve(FILES)
        server.run(env="prod")
        server.run()
        server.edit(floor(20))
        server.run()
        saved = server.edit(rename("total", "counted"))
        self.assertEqual(saved["renamed"], [{"from": "total", "to": "counted"}])
        self.assertEqual(self.text("tests/total.yaml"), UNIT_TESTS.replace('"total"', '"counted"'))
        self.assertEqual(server.states()["counted"], "valid")
        self.assertEqual(self.rows("counted", env="prod"), [["25"]])
        self.assertEqual(server.post("results/diff", {}, node="counted")["diff"]["added"], 1)
        self.assertEqual((self.report("counted")["id"], self.report("total")), ("counted", None))
        outputs = sorted(path.name for path in (self.project.folder / "outputs").iterdir())
        self.assertEqual(outputs, ["checked", "counted", "numbers"])

        undone = self.save(saved["undo"])
        self.assertEqual(undone["renamed"], [{"from": "counted", "to": "total"}])
        self.assertEqual(self.text("tests/total.yaml"), UNIT_TESTS)
        self.assertEqual(self.rows("total"), [["10"]])
        self.save(undone["undo"])
        self.assertEqual(self.rows("counted"), [["10"]])

    def test_results_and_unit_tests_follow_into_a_component(self):
        server = self.serve(FILES)
        server.run()
        server.edit({"op": "make_component", "nodes": ["checked", "total"], "name": "sums"})
        self.assertEqual(server.states(), {"numbers": "valid", "sums": "valid"})
        saved = server.edit(rename("sums", "report"), rename("report/total", "counted"))
        self.assertEqual(
            [(each["from"], each["to"]) for each in saved["renamed"]],
            [
                ("sums", "report"),
                ("sums/checked", "report/checked"),
                ("sums/total", "report/total"),
                ("report/total", "report/counted"),
            ],
        )
        self.assertEqual(self.rows("report/counted"), [["25"]])
        links = (self.project.folder / "outputs").glob("*/*/*.parquet")
        nodes = sorted(f"{link.parents[1].name}/{link.parent.name}" for link in links)
        self.assertEqual(nodes, ["report/checked", "report/counted"])
        self.project.weir("test")
        self.save(saved["undo"])
        self.assertEqual(self.rows("sums/total"), [["25"]])

    def test_a_rename_is_refused_during_a_run_and_when_the_files_do_not_make_it(self):
        server = self.serve(FILES)
        server.run()
        lock = self.project.folder / ".weir/writer.lock"
        holder = ["flock", lock, "sh", "-c", "echo held; cat"]
        with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
            run.stdout.readline()
            self.assertIn("while the flow runs", server.refused_edit(rename("total", "counted")))
        self.assertEqual(self.text("flow.yaml"), FLOW)
        file = server.get("files", path="flow.yaml")
        file["renamed"] = [{"from": "numbers", "to": "total"}]
        self.assertEqual(server.attempt("PUT", "/api/files", {"files": [file]})[0], 400)
        self.assertEqual(self.rows("total"), [["25"]])

    def test_a_deleted_nodes_results_wait_for_an_undo_and_pass_to_no_other(self):
        server = self.serve(FILES)
        server.edit(rename("total", "sql"))
        server.run()
        deleted = server.edit({"op": "remove_node", "node": "sql"})
        added = server.edit({"op": "add_node"})
        [node] = added["added"]
        self.assertNotIn("version", server.get("flow")["nodes"][-1]["outputs"][0])
        self.assertIsNone(self.report(node))
        renamed = server.edit(rename(node, "sql"))
        self.assertIsNone(self.report("sql"))
        for step in [renamed, added, deleted]:
            self.save(step["undo"])
        self.assertEqual((self.rows("sql"), self.report("sql")["status"]), ([["25"]], "ran"))

    def test_copies_keep_their_wires_and_get_their_own_code(self):
        server = self.serve(FILES)
        copied = server.post("flow/copy", {"nodes": ["total", "checked"]})["nodes"]
        saved = server.edit({"op": "paste", "nodes": copied})
        self.assertEqual(saved["added"], ["total_2", "checked_2"])
        self.assertEqual(
            self.text("flow.yaml"),
            FLOW + "  - {id: total_2, in: {t: checked_2}}\n"
            "  - {id: checked_2, in: {source: numbers}}\n",
        )
        self.assertEqual(self.text("nodes/total_2.sql"), FILES["nodes/total.sql"])
        self.save(saved["undo"])
        self.assertEqual(self.text("flow.yaml"), FLOW)

        server.edit({"op": "make_component", "nodes": ["total"], "name": "sums"})
        saved = server.edit({"op": "paste", "parent": "sums", "nodes": copied})
        self.assertEqual(saved["added"], ["sums/total_2", "sums/checked_2"])
        inputs = [
            node["inputs"][0].get("from") for node in server.get("flow", parent="sums")["nodes"]
        ]
        self.assertEqual(inputs[1:], [{"node": "sums/checked_2", "output": "rows"}, None])
        itself = server.post("flow/copy", {"nodes": ["sums"]})["nodes"]
        self.assertIn(
            "cycle", server.refused_edit({"op": "paste", "parent": "sums", "nodes": itself})
        )
        for entry in ["{id: ../x}", "[", ""]:
            server.refused_edit({"op": "paste", "nodes": [{"entry": entry, "code": "SELECT 1"}]})
