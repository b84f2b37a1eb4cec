"""The canvas's edits, as they end up in files."""

import json
import random

from tests.support.serving import ServerTest

WRITTEN = """\
# Our flow
variables:
  minimum: 10 # in euros

nodes:
  # The start
  - id: a # first
    params:
      word: |
        two
        lines

  - {id: b, template: filter, in: {source: a}, params: {condition: "n >= {{ var.minimum }}"}}

  - id: c
    in:
      t: b.result # kept

# The end
"""
FILES = {
    "flow.yaml": WRITTEN,
    "nodes/a.sql": "-- @param word: text\n-- @param size: number = 20\n"
    "-- @param cities: list<text> = []\n"
    "-- @output rows\nSELECT range AS n, {{ word }} AS word FROM range({{ size }});",
    "nodes/c.sql": "SELECT count(*) AS n FROM t",
}


def set_param(node, name, value):
    return {"op": "set_param", "node": node, "name": name, "value": value}


def connect(node, port, source=None, output="result"):
    edit = {"op": "connect", "node": node, "input": port}
    return edit | ({"from": {"node": source, "output": output}} if source else {})


class Edits(ServerTest):
    def undo(self, saved):
        return self.server.call("PUT", "files", {"files": saved["undo"]})

    def test_each_edit_changes_only_its_own_bytes(self):
        server = self.serve(FILES)
        for edit, before, after in [
            (set_param("a", "size", " 007.50 "), "lines\n", "lines\n      size: 007.50\n"),
            (set_param("a", "word", "007"), "|\n        two\n        lines", '"007"'),
            (
                set_param("a", "word", None),
                "    params:\n      word: |\n        two\n        lines\n",
                "",
            ),
            (
                set_param("a", "cities", "New York, Paris"),
                "lines\n",
                "lines\n      cities: [New York, Paris]\n",
            ),
            (set_param("a", "size", ""), "", ""),
            (connect("b", "source"), " in: {source: a},", ""),
            (connect("c", "t", "a", "rows"), "b.result", "a"),
            (connect("c", "u", "a", "rows"), "# kept\n", "# kept\n      u: a\n"),
            (
                {"op": "add_node", "template": "sort"},
                "# kept\n",
                "# kept\n\n  - id: sort\n    template: sort\n",
            ),
            (
                {"op": "remove_node", "node": "c"},
                "  - id: c\n    in:\n      t: b.result # kept\n\n",
                "",
            ),
            (
                {"op": "set_node", "node": "b", "name": "label", "value": "a: b"},
                '}}"}}',
                '}}"}, label: "a: b"}',
            ),
            (
                {
                    "op": "set_variable",
                    "name": "minimum",
                    "declaration": {"type": "number", "default": "5"},
                },
                "10 #",
                "{type: number, default: 5} #",
            ),
            (
                {"op": "set_extensions", "names": ["json"]},
                "# kept\n",
                "# kept\nextensions: [json]\n",
            ),
        ]:
            for newline in ["\n", "\r\n"]:
                original = "\ufeff" + WRITTEN.replace("\n", newline)
                self.project.write("flow.yaml", original)
                saved = server.edit(edit)
                expected = "\ufeff" + WRITTEN.replace(before, after).replace("\n", newline)
                self.assertEqual(self.text("flow.yaml"), expected, edit)
                self.undo(saved)
                self.assertEqual(self.text("flow.yaml"), original)

    def test_any_text_is_stored_as_it_is_in_any_style_of_file(self):
        server = self.serve(FILES)
        pieces = [
            *" \t\n\r:,#-?[]{}\"'\\&*!|>%@`~\x7f\x85\u2028\ufeffé😀0",
            "null",
            "true",
            ": ",
            " #",
        ]
        generator = random.Random(5)
        anchored = "nodes:\n- {id: z, template: sample, params: &p {word: z}}\n"
        entry = {"id": "a", "params": {"word": "x"}}
        for text in [
            WRITTEN,
            json.dumps({"nodes": [entry]}, indent=2),
            "nodes:\n- params: {}\n  id: a",
            "nodes:\n  -\n    # below its dash\n    id: a\n    params:\n",
            anchored + "- {id: a, params: *p}",
            anchored + "- id: a\n  params:\n    <<: *p\n",
        ]:
            self.project.write("flow.yaml", text)
            for _ in range(25):
                word = "".join(generator.choices(pieces, k=generator.randrange(5)))
                value = generator.choice([word, word, None])
                added = server.edit(
                    set_param("a", "word", value), {"op": "add_node", "template": "sample"}
                )["added"]
                self.assertEqual(server.get("node", node="a")["params"][0].get("value"), value)
                server.edit({"op": "remove_node", "node": added[0]})

    def test_an_edit_that_would_break_or_change_something_else_is_refused(self):
        shared = (
            "nodes:\n- {id: a, params: &p {word: x}}\n- {id: z, source: nodes/a.sql, params: *p}\n"
        )
        server = self.serve(
            FILES | {"flow.yaml": WRITTEN + "publish: {path: w.duckdb, tables: {t: c}}"}
        )
        self.assertIn("cycle", server.refused_edit(connect("b", "source", "c", "default")))
        self.assertIn("published", server.refused_edit({"op": "remove_node", "node": "c"}))
        self.assertIn("taken", server.refused_edit({"op": "rename_node", "node": "a", "name": "B"}))
        self.assertIn(
            "no template",
            server.refused_edit({"op": "add_node"}, {"op": "add_node", "template": "x"}),
        )
        self.assertFalse((self.project.folder / "nodes/sql.sql").exists())
        self.project.write("flow.yaml", shared)
        self.assertIn("without changing another", server.refused_edit(set_param("a", "word", "y")))
        self.assertEqual(self.text("flow.yaml"), shared)

    def test_comments_stay_with_what_they_describe(self):
        listed = "extensions:\n  - json # one\n  # - excel\n  - icu # two\n"
        server = self.serve(FILES | {"flow.yaml": listed + WRITTEN.replace("|", "| # why")})
        server.edit(
            {"op": "set_extensions", "names": ["icu", "arrow"]}, set_param("a", "word", "x")
        )
        start = "extensions:\n  # - excel\n  - icu # two\n  - arrow\n"
        self.assertEqual(self.text("flow.yaml")[: len(start)], start)
        server.edit({"op": "make_component", "nodes": ["a"], "name": "first"})
        self.assertNotIn("# The start", self.text("flow.yaml"))
        self.assertRegex(self.text("components/first.yaml"), "(?s)# The start\n  - id: a.*x # why")

    def test_removing_an_output_never_rewires_its_readers(self):
        two = "nodes: [{id: p, source: one.sql}, {id: q, source: one.sql}]\noutputs: {p: p, q: q}"
        flow = "nodes: [{id: u, component: two}, {id: c, in: {t: u}}]\nvariables: [1]"
        files = {"flow.yaml": flow, "components/two.yaml": two, "one.sql": "SELECT 1"}
        server = self.serve(FILES | files)
        self.assertIn("in its place", server.refused_edit({"op": "remove_node", "node": "u/p"}))
        removal = {"op": "set_output", "parent": "u", "name": "p"}
        self.assertIn("in its place", server.refused_edit(removal))
        variable = {"op": "set_variable", "name": "v", "declaration": {"default": "1"}}
        self.assertIn("this is a list", server.refused_edit(variable))
        server.edit({"op": "remove_node", "node": "u/q"})

    def test_a_node_takes_its_code_and_wires_along(self):
        server = self.serve(FILES)
        server.edit({"op": "move", "node": "a", "position": {"x": 1.4, "y": -7}})
        server.edit({"op": "rename_node", "node": "a", "name": "start"})
        first, second, _ = server.get("flow")["nodes"]
        self.assertEqual(first["position"], {"x": 1, "y": -7})
        self.assertEqual(second["inputs"][0]["from"], {"node": "start", "output": "rows"})
        self.assertEqual(self.text("nodes/start.sql"), FILES["nodes/a.sql"])
        removal = server.edit({"op": "remove_node", "node": "start"})
        self.assertEqual([path.name for path in self.project.folder.glob("nodes/*")], ["c.sql"])
        self.assertEqual(
            len(list(self.project.folder.glob("weir-data/trash/*/nodes/start.sql"))), 1
        )
        self.assertEqual(server.states(), {"b": "invalid", "c": "new"})
        self.undo(removal)
        self.assertEqual(self.project.run()["c"], "ran")

    def test_code_is_owned_or_linked(self):
        server = self.serve(FILES)
        owners = []
        for edit in [
            {"op": "own_code"},
            {"op": "link_template", "template": "mine"},
            {"op": "link_template", "template": "filter"},
        ]:
            server.edit(edit | {"node": "b"})
            code = server.get("node", node="b")["code"]
            owners.append((code["owner"], code.get("path")))
            self.project.run()
            self.assertEqual(self.project.rows("FROM c"), ["10"])
        self.assertEqual(
            owners,
            [("node", "nodes/b.sql"), ("template", "templates/mine.sql"), ("built_in", None)],
        )

    def test_nodes_become_a_component_that_gives_the_same_rows(self):
        server = self.serve(FILES)
        server.edit({"op": "make_component", "nodes": ["b", "c"], "name": "big"})
        self.assertIn("t: b.result # kept", self.text("components/big.yaml"))
        self.assertEqual(server.run()["status"], "ok")
        self.assertEqual(self.project.rows("FROM big"), ["10"])
        self.assertEqual(server.states(), {"a": "valid", "big": "valid"})
        inside = server.get("flow", parent="big")
        self.assertEqual(inside["nodes"][0]["inputs"][0]["from"], {"output": "a"})
        server.edit(
            set_param("big", "minimum", "15"), {"op": "rename_node", "node": "big/b", "name": "d"}
        )
        self.assertEqual(server.states()["big"], "stale")
        server.run({"node": "big"})
        self.assertEqual(server.post("results/rows", {}, node="big", output="c")["rows"], [["5"]])
        self.assertIn(
            "cycle", server.refused_edit({"op": "add_node", "parent": "big", "component": "big"})
        )
