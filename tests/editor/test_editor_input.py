"""What the editor's routes make of what a user types or has written."""

from tests.support.serving import ServerTest

COMMENTED = """\
variables:
  least: 1
nodes:
  - id: a
  - id: b
    description: |
      Some text
    in: # from above
      # the only one
      t: a # kept
    params:
      note: "no # comment"
      least: "{{ var.least }}" # agreed with finance
      names: # who counts
        - x # first
        - y # second
  - in: {t: a} # after a dash
    id: c
"""
TIMES = """SELECT unnest(['2025-02-28 23:59:59', '2025-03-01', '2025-03-01 23:59:59.5',
  '2025-03-02', NULL]::TIMESTAMP[]) AS plain, plain::TIMESTAMPTZ AS zoned"""


class EditorInputTest(ServerTest):
    def test_comments_outlive_the_values_that_they_are_on(self):
        code = {f"nodes/{id}.sql": "SELECT 1 AS n" for id in "abc"}
        server = self.serve({"flow.yaml": COMMENTED} | code)
        values = {"least": None, "note": None, "names": "{{ var.least }}"}
        server.edit(
            *({"op": "connect", "node": node, "input": "t"} for node in "bc"),
            *({"op": "set_param", "node": "b", "name": k, "value": v} for k, v in values.items()),
        )
        self.assertEqual(
            self.text("flow.yaml").split("Some text\n")[1],
            """\
    # from above
    # the only one
    # kept
    params:
      # agreed with finance
      names: "{{ var.least }}" # who counts
      # first
      # second
  - # after a dash
    id: c
""",
        )

    def test_a_variable_takes_only_values_of_its_type(self):
        server = self.serve({"flow.yaml": "nodes: []\n"})
        for declaration in [
            {"type": "number", "default": "12,5"},
            {"type": "number", "default": "1", "environments": {"prod": "12,5"}},
            {"type": "list<date>", "default": ["2025-03-01", "soon"]},
        ]:
            edit = {"op": "set_variable", "name": "v", "declaration": declaration}
            self.assertIn("variable 'v' takes", server.refused_edit(edit))
        self.assertEqual(self.text("flow.yaml"), "nodes: []\n")

    def test_a_date_in_a_filter_stands_for_the_whole_day(self):
        flow = "timezone: Asia/Tokyo\nnodes: [{id: a}]\n"
        server = self.serve({"flow.yaml": flow, "nodes/a.sql": TIMES})
        server.run()

        def count(column, op, value="2025-03-01"):
            filters = [{"column": column, "op": op, "value": value}]
            return server.post("results/rows", {"filters": filters}, node="a")["total"]

        for column in ["plain", "zoned"]:
            counts = [count(column, op) for op in ["=", "!=", "<", "<=", ">", ">="]]
            self.assertEqual(counts, [2, 3, 1, 3, 1, 3], column)
            self.assertEqual(count(column, "=", "2025-03-01 00:00:00"), 1)

    def test_a_misspelt_column_has_a_quick_fix(self):
        server = self.serve(
            {
                "flow.yaml": "nodes: [{id: a}, {id: b, in: {t: a}}]\n",
                "nodes/a.sql": 'SELECT 1 AS amount, 2 AS "order id"',
                "nodes/b.sql": "FROM t",
            }
        )
        for text, fixed in [
            ("SELECT amuont FROM t", "SELECT amount FROM t"),
            ("SELECT t.amuont FROM t", "SELECT t.amount FROM t"),
            ("SELECT * EXCLUDE (order_id) FROM t", 'SELECT * EXCLUDE ("order id") FROM t'),
            ("SELECT totl FROM (SELECT 1 AS total)", "SELECT total FROM (SELECT 1 AS total)"),
            ("SELECT unheard_of FROM t", None),
        ]:
            [problem] = server.post("editor/problems", {"text": text}, node="b")["diagnostics"]
            texts = [
                text[: edit["range"]["start"]["character"]]
                + edit["newText"]
                + text[edit["range"]["end"]["character"] :]
                for fix in problem["data"]["fixes"]
                for edit in fix["edits"]
            ]
            self.assertEqual(texts, [fixed] if fixed else [])

    def test_an_upload_replaces_only_the_file_that_was_seen(self):
        server = self.serve({"flow.yaml": "nodes: []\n", "data/n.csv": "n\n1\n"})
        query = {"name": "n.csv", "replace": "true"}
        query["version"] = server.get("data")["versions"]["data/n.csv"]
        statuses = [
            server.attempt("PUT", "/api/data", b, **query)[0] for b in [b"n\n2\n", b"n\n3\n"]
        ]
        self.assertEqual((statuses, self.text("data/n.csv")), ([200, 409], "n\n2\n"))
