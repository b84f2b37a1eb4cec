"""Data contracts: each kind of rule, and each kind of writer."""

import json

from tests.support.hosting import TeamTest
from tests.support.project import run_sqlite

ROWS = """
SELECT * FROM (VALUES
  (1, 'a', 1.50, 'AB-1', DATE '2024-01-01', 0.5::DOUBLE, 'x'),
  (2, 'b', 2.25, 'AB-22', DATE '2024-02-01', 'nan'::DOUBLE, NULL),
  (2, 'it''s', NULL, 'AB-3 ', DATE '2024-03-01', 1, NULL)
) t(id, "The kind", price, code, day, share, note)
"""
ID = {"name": "ID", "type": "int"}
UNIQUE = {"kind": "unique", "columns": ["id"]}
FLOW = "nodes: [{id: a, source: a.sql}]"
EXTRACT = '[[queries]]\nsource = "shop"\nfile = "queries/first.sql"\ntable = "items"\n'

# Each rule, and what it finds; None when it holds.
RULES = [
    ("columns", {"schema": [ID, {"name": "price", "type": "DECIMAL"}], "allow_others": True}, None),
    ("columns", {"schema": [ID]}, "note is not in the contract"),
    ("columns", {"schema": [{"name": "nope"}], "allow_others": True}, "nope is missing"),
    ("columns", {"schema": [{"name": "id", "type": "BIGINT"}]}, "id is INTEGER, not BIGINT"),
    ("columns", {"schema": [{"name": "id", "type": "NO_TYPE"}]}, "could not be evaluated"),
    ("not_null", {"column": "the kind"}, None),
    ("not_null", {"column": "price"}, "1 row breaks it"),
    ("not_null", {"column": "nope"}, "could not be evaluated: there is no column 'nope'"),
    ("unique", {"columns": ["id", "The kind"]}, None),
    ("unique", {"columns": ["note"]}, None),
    ("unique", {"columns": ["id"]}, "2 rows break it"),
    ("accepted_values", {"column": "The kind", "values": ["a", "b", "it's"]}, None),
    ("accepted_values", {"column": "price", "values": ["1.5", "2.25"]}, None),
    ("accepted_values", {"column": "id", "values": ["1", "1.6"]}, "2 rows break it"),
    ("accepted_values", {"column": "id", "values": ["one"]}, "could not be evaluated"),
    ("range", {"column": "price", "min": "1.5", "max": "2.25"}, None),
    ("range", {"column": "id", "min": "1.2"}, "1 row breaks it"),
    ("range", {"column": "share", "min": "0"}, "1 row breaks it"),
    ("range", {"column": "day", "max": "2024-01-31"}, "2 rows break it"),
    ("range", {"column": "day", "min": "2024-01-01 12:00"}, "1 row breaks it"),
    ("range", {"column": "code", "max": "9"}, "could not be evaluated"),
    ("pattern", {"column": "code", "pattern": r"AB-\d+"}, "1 row breaks it"),
    ("pattern", {"column": "note", "pattern": "x"}, None),
    ("pattern", {"column": "code", "pattern": "("}, "could not be evaluated"),
    ("row_count", {"min": "3", "max": "3"}, None),
    ("row_count", {"min": "4"}, "it has 3 rows"),
    ("freshness", {"column": "day", "hours": 24}, "the newest is 2024-03-01"),
    ("freshness", {"column": "id", "hours": 24}, "could not be evaluated"),
    ("sql", {"sql": "id <= (SELECT max(id) FROM data) -- Of course"}, None),
    ("sql", {"sql": "price > 0"}, "1 row breaks it"),
    ("sql", {"sql": "id"}, "not true or false"),
    ("sql", {"sql": "code::INT > 0"}, "could not be evaluated"),
    ("sql", {"sql": "id IN (FROM t)"}, "reads only the table data"),
    ("sql", {"sql": "EXISTS (FROM read_text('/etc/hostname'))"}, "cannot call read_text"),
]

# Each rule, and why no rows could keep it; None when some could.
JUDGED = [
    ("sql", {"sql": "sum(id) > 0"}, "aggregate"),
    ("sql", {"sql": "id >"}, "syntax error"),
    ("sql", {"sql": "coming >"}, "syntax error"),
    ("sql", {"sql": "id + 1"}, "not true or false"),
    ("sql", {"sql": "no_such(id)"}, "no_such"),
    ("sql", {"sql": "id IN (FROM t)"}, "reads only the table data"),
    ("sql", {"sql": "1 = 2"}, "never true"),
    ("sql", {"sql": "id > 100 AND data.coming > 0"}, None),
    ("sql", {"sql": "coming > 0"}, None),
    ("sql", {"sql": "id > 100"}, None),
    ("sql", {"sql": "(SELECT count(*) FROM data) > 100"}, None),
    ("sql", {"sql": "now() > '2999-01-01'"}, None),
    ("pattern", {"column": "coming", "pattern": "("}, "missing )"),
    ("range", {"column": "id", "min": "10", "max": "1"}, "minimum is above"),
    ("range", {"column": "share", "min": "10", "max": "9"}, "minimum is above"),
    ("range", {"column": "coming", "min": "10", "max": "9"}, "minimum is above"),
    ("range", {"column": "day", "min": "2024-02-01", "max": "2024-01-31"}, "minimum is above"),
    ("range", {"column": "price", "min": "12,5"}, "not a number"),
    ("range", {"column": "day", "max": "soon"}, "soon"),
    ("range", {"column": "code", "max": "9"}, "not a number or a time"),
    ("range", {"column": "share", "min": "9", "max": "10"}, None),
    ("range", {"column": "coming", "min": "2024-01-01"}, None),
    ("row_count", {"min": "10", "max": "9"}, "minimum is above"),
    ("row_count", {"min": "10", "max": "10"}, None),
    ("accepted_values", {"column": "id", "values": ["1", "one"]}, "not a number"),
    ("accepted_values", {"column": "day", "values": ["2024-13-01"]}, "2024-13-01"),
    ("accepted_values", {"column": "price", "values": ["1", "2.5"]}, None),
    ("freshness", {"column": "id", "hours": 1}, "id is INTEGER"),
    ("freshness", {"column": "day", "hours": 1}, None),
    ("columns", {"schema": [{"name": "id", "type": "NO_TYPE"}]}, "NO_TYPE"),
    ("columns", {"schema": [ID, {"name": "id", "type": "DATE"}]}, "two types"),
    ("columns", {"schema": [{"name": "id", "type": "BIGINT"}, {"name": "coming"}]}, None),
]


class TeamContracts(TeamTest):
    def written(self, sql):
        admin = self.serve()
        self.sales = admin.folder("Sales")
        self.script = admin.script(self.sales, "s", sql, "t")
        return admin.write(self.script)["datasource"]

    def findings(self, run, user=None):
        return (user or self.admin).get("workspace/run/details", id=run["id"])["findings"]

    def test_each_kind_of_rule(self):
        rows = self.written(ROWS)
        rules = [{"kind": kind} | rule for kind, rule, _ in RULES]
        findings = self.admin.post("workspace/contract/check", {"rules": rules}, id=rows)[
            "findings"
        ]
        found = {finding["rule"]: finding["message"] for finding in findings}
        for number, (kind, rule, expected) in enumerate(RULES):
            with self.subTest(kind, **rule):
                if expected is None:
                    self.assertIsNone(found.get(number))
                else:
                    self.assertIn(expected, found.get(number, ""))

    def test_a_rule_that_is_malformed_is_refused(self):
        rows = self.written(ROWS)
        for rule, text in [
            ({"kind": "notnull"}, "did you mean 'not_null'"),
            ({"kind": "not_null", "column": ""}, "rule 2: not_null needs 'column'"),
            ({"kind": "range", "column": "id", "minimum": "1"}, "takes no 'minimum'"),
            ({"kind": "range", "column": "id"}, "'min', 'max' or both"),
            ({"kind": "row_count", "min": "1e3"}, "not a number of rows"),
            ({"kind": "sql", "sql": "true", "severity": "info"}, "error or warning"),
            ({"kind": "unique", "columns": "id"}, ""),
        ]:
            self.refused(
                400, text, self.admin.put, "workspace/contract", {"rules": [UNIQUE, rule]}, id=rows
            )

    def test_a_rule_that_can_never_hold_is_refused(self):
        rows = self.written(ROWS)

        def save(*rules):
            return self.admin.put("workspace/contract", {"rules": rules}, id=rows)

        for kind, rule, why in JUDGED:
            with self.subTest(kind, **rule):
                if why is None:
                    self.assertEqual(len(save(UNIQUE, {"kind": kind} | rule)["rules"]), 2)
                else:
                    refusal = self.refused(400, why, save, UNIQUE, {"kind": kind} | rule)
                    self.assertRegex(refusal["message"], r"^rule 2, '.+', can never hold: ")
        retyped = {"kind": "columns", "schema": [{"name": "code", "type": "BIGINT"}]}
        self.assertEqual(
            len(save(retyped, {"kind": "range", "column": "code", "max": "9"})["rules"]), 2
        )

    def test_a_stored_rule_that_can_never_hold_still_opens(self):
        rows = self.written(ROWS)
        self.admin.put("workspace/contract", {"rules": [UNIQUE]}, id=rows)
        rules = [{"kind": "range", "severity": "error", "column": "id", "min": "9", "max": "1"}]
        stored = json.dumps({"rules": rules})
        run_sqlite(self.server.data / "weir.db", f"UPDATE definitions SET text = '{stored}'")
        self.assertEqual(self.admin.get("workspace/contract", id=rows)["rules"], rules)
        saved = self.admin.put("workspace/contract", {"rules": [*rules, UNIQUE]}, id=rows)
        self.assertEqual(len(saved["rules"]), 2)

    def test_a_proposal_holds_for_the_rows_that_it_came_from(self):
        rows = self.written(
            "SELECT i AS id, ['a', 'b'][1 + i % 2] AS kind, nullif(i, 3) - 5 AS n, now() AS seen,"
            " [i] AS list, {'a': i} AS nested, i / 2 AS half, NULL::INT AS none"
            " FROM range(50) t(i)"
        )
        proposal = self.admin.post("workspace/contract/proposal", id=rows)
        rules = [(r["kind"], r.get("column") or r.get("columns")) for r in proposal["rules"]]
        for rule in [("unique", ["id"]), ("accepted_values", "kind"), ("freshness", "seen")]:
            self.assertIn(rule, rules)
        self.assertEqual([kind for kind, column in rules if column in ("n", "none")], [])
        saved = self.admin.put("workspace/contract", proposal, id=rows)
        self.assertEqual(saved["rules"], proposal["rules"])
        self.assertEqual(self.findings(self.admin.write(self.script)), [])

    def test_a_breach_keeps_the_old_rows_and_a_warning_does_not(self):
        rows, admin = self.written("SELECT 1 AS id"), self.admin
        scripts = admin.folder("Scripts")
        admin.call("PATCH", "workspace/item", {"folder": scripts}, id=self.script)
        admin.put("workspace/contract", {"rules": [UNIQUE]}, id=rows)
        admin.change(self.script, sql="SELECT i // 2 AS id FROM range(100) t(i)")
        run = admin.write(self.script)
        self.assertIn("keeps its old ones: id is unique", run["error"])
        [finding] = self.findings(run)
        self.assertEqual(finding["sample"]["rows"][:3], [["0"], ["0"], ["1"]])
        self.assertEqual((finding["sample"]["total"], admin.rows("FROM t")), (100, [["1"]]))
        self.assertEqual(admin.get("workspace/datasource", id=rows)["last_run"]["id"], run["id"])
        self.assertEqual(self.findings(run, self.user("ada", scripts)), [])
        self.assertEqual(self.findings(run, self.user("bo", self.sales)), [finding])
        admin.put("workspace/contract", {"rules": [UNIQUE | {"severity": "warning"}]}, id=rows)
        run = admin.write(self.script)
        self.assertEqual((run["rows"], run["notes"]), (100, ["Its contract gave 1 warning."]))
        self.assertEqual(self.findings(run)[0]["severity"], "warning")

    def test_every_writer_is_checked(self):
        admin = self.serve()
        sales, file = admin.folder("Sales"), self.folder / "files/shop.db"
        run_sqlite(file, "CREATE TABLE items (id INTEGER); INSERT INTO items VALUES (1)")
        login = admin.connection(sales, "shop", type="sqlite", path=str(file))
        flow = admin.flow(sales, "f", {"flow.yaml": FLOW, "a.sql": "SELECT 1 AS id"})
        files = {"extract.toml": EXTRACT, "queries/first.sql": "SELECT id FROM items"}
        extract = admin.flow(sales, "e", files, "extract", [login])
        for item in [flow, extract]:
            self.assertEqual(admin.write(item)["status"], "ok")
        made = {
            "a": admin.upload(sales, "a", "id\n1\n"),
            "b": admin.datasource(sales, "b", kind="table", item=login, table="items"),
            "c": admin.datasource(sales, "c", kind="query", item=login, sql="SELECT id FROM items"),
            "d": admin.datasource(sales, "d", kind="flow", item=flow, output="a"),
            "e": admin.datasource(sales, "e", kind="extract", item=extract, table="items"),
        }
        for datasource in made.values():
            admin.put("workspace/contract", {"rules": [UNIQUE]}, id=datasource)
        run_sqlite(file, "INSERT INTO items VALUES (1)")
        admin.save(flow, {"a.sql": "SELECT 1 AS id FROM range(2)"})
        self.refused(422, "contract", admin.upload, sales, "a", "id\n1\n1\n", replace="true")
        for item in [made["b"], made["c"], flow, extract]:
            self.assertEqual(admin.write(item)["status"], "failed")
        for name, datasource in made.items():
            with self.subTest(name):
                self.assertEqual(admin.rows(f"FROM {name}"), [["1"]])
                run = admin.get("workspace/datasource", id=datasource)["last_run"]
                self.assertEqual(self.findings(run)[0]["sample"]["rows"], [["1"], ["1"]])
