"""Accumulated tables through the editor's API."""

import shutil

from tests.support.serving import ServerTest

COMMENTED = """\
nodes:
  # The shop's customers.
  - id: people
    source: nodes/one.sql
    accumulate:
      mode: merge  # Until the audit.
      key: [id]  # Not the email.
"""
PEOPLE = "FROM 'people.csv'"
HISTORY = """\
nodes:
  - {id: people, accumulate: {mode: history, key: [id], changed_at: since}}
"""
DAILY = {
    "flow.yaml": "nodes: [{id: days, periods: {every: day, from: 2024-01-30, to: 2024-02-01}}]",
    "nodes/days.sql": "SELECT $period_start::DATE AS day",
}


def setting(name, value, node="people"):
    return {"op": "set_table", "node": node, "name": name, "value": value}


class RenamedTable(ServerTest):
    def test_a_renamed_node_keeps_its_table_in_every_environment(self):
        server = self.serve({"flow.yaml": COMMENTED, "nodes/one.sql": "SELECT 1 AS id"})
        for environment in ["dev", "prod"]:
            self.project.run("--env", environment)
        shutil.rmtree(self.project.folder / ".weir")
        self.project.write("nodes/one.sql", "SELECT 2 AS id")
        server.edit({"op": "rename_node", "node": "people", "name": "clients"})
        for environment in ["dev", "prod"]:
            self.assertNotIn("warning", self.project.attempt("run", "--env", environment).stderr)
            self.assertEqual(self.project.rows("FROM clients", "--env", environment), ["1", "2"])


class TableLog(ServerTest):
    def test_the_log_says_what_the_last_batch_did_or_what_held_it_back(self):
        flow = COMMENTED + "  - {id: few, in: {t: people}}\n"
        check = "-- @input t\n-- @test few\nFROM {{ t }} WHERE id > 1;"
        self.serve({"flow.yaml": flow, "nodes/few.sql": check})
        for number, said in [(1, "added 1 row"), (2, "the check 'few' has not passed")]:
            self.project.write("nodes/one.sql", f"SELECT {number} AS id")
            self.project.attempt("run")
            [report] = self.server.get("node/log", node="people")["run"]["nodes"]
            self.assertIn(said, report["messages"][0]["message"])


class TableSettings(ServerTest):
    def setUp(self):
        super().setUp()
        self.serve({"flow.yaml": COMMENTED, "nodes/one.sql": "SELECT 1 AS id"})

    def test_a_setting_changes_nothing_else_and_can_be_undone(self):
        edits = [setting("mode", "history"), setting("deletes", "keep")]
        saved = self.server.edit(*edits, setting("earlier_states", "3"))
        self.assertEqual(
            self.text("flow.yaml"),
            COMMENTED.replace("merge", "history") + "      deletes: keep\n    earlier_states: 3\n",
        )
        values = {"mode": "history", "key": ["id"], "deletes": "keep", "earlier_states": "3"}
        self.assertEqual(
            self.server.get("node", node="people")["table"], {"mode": "history", "values": values}
        )
        self.server.call("PUT", "files", {"files": saved["undo"]})
        self.assertEqual(self.text("flow.yaml"), COMMENTED)

    def test_a_new_mode_keeps_only_what_it_takes(self):
        def written(*edits):
            self.server.edit(*edits)
            lines = self.text("flow.yaml").splitlines()[4:]
            return [line.strip() for line in lines if not line.strip().startswith("#")]

        self.assertEqual(
            written(setting("mode", "incremental"), setting("reconcile", "false")),
            ["incremental: {key: [id], reconcile: false}"],
        )
        self.assertEqual(
            written(setting("key", ""), setting("reconcile", None)), ["incremental: {}"]
        )
        self.assertEqual(
            written(
                setting("mode", "periods"), setting("from", "2024-01-01"), setting("lookback", "2")
            ),
            ["periods: {every: day, from: 2024-01-01, lookback: 2}"],
        )
        self.assertEqual(written(setting("earlier_states", "1"), setting("mode", None)), [])

    def test_a_setting_that_does_not_apply_is_refused(self):
        self.assertIn("no setting 'cursor'", self.server.refused_edit(setting("cursor", "id")))
        self.assertIn("append, merge", self.server.refused_edit(setting("mode", "upsert")))
        edits = [setting("mode", None), setting("key", "id")]
        self.assertIn("needs a mode", self.server.refused_edit(*edits))
        self.assertEqual(self.text("flow.yaml"), COMMENTED)

    def test_a_copy_has_the_settings_and_a_table_of_its_own(self):
        self.server.run()
        self.server.edit({"op": "paste"} | self.server.post("flow/copy", {"nodes": ["people"]}))
        first, second = (self.server.get("node", node=it) for it in ["people", "people_2"])
        self.assertEqual(first["table"], second["table"])
        self.assertEqual([len(it["states"]) for it in self.server.get("tables")["tables"]], [1, 0])


class Tables(ServerTest):
    def load(self, rows, **query):
        self.project.write("people.csv", "id,city,since\n" + rows)
        self.assertEqual(self.server.run(**query)["status"], "ok")

    def serve_history(self):
        self.serve({"flow.yaml": HISTORY, "nodes/people.sql": PEOPLE})
        self.load("1,Oslo,2024-01-01 00:00:00\n")
        self.load("1,Rome,2024-03-01 12:00:00\n")

    def cities(self, as_of=None, **query):
        bounds = [("valid_from", "<="), ("valid_to", "after_or_null")] if as_of else []
        filters = [{"column": column, "op": op, "value": as_of} for column, op in bounds]
        page = self.server.post("results/rows", {"filters": filters}, node="people", **query)
        return sorted(row[1] for row in page["rows"])

    def test_a_history_as_of_a_time(self):
        self.serve_history()
        self.assertEqual(self.cities("2023-12-31"), [])
        self.assertEqual(self.cities("2024-03-01 11:59:59"), ["Oslo"])
        self.assertEqual(self.cities("2024-03-01 12:00"), ["Rome"])
        self.assertEqual(self.cities("2024-03-01"), ["Rome"])
        text = "2024-01-01' OR true OR '"
        body = {"filters": [{"column": "valid_to", "op": "after_or_null", "value": text}]}
        status, error = self.server.attempt("POST", "/api/results/rows", body, node="people")
        self.assertEqual(status, 422)
        self.assertIn(text, error["message"])

    def test_a_rebuild_can_be_rolled_back(self):
        self.serve_history()
        self.server.post("tables/rebuild", None, node="people")
        self.assertEqual(self.server.wait_for_run()["status"], "ok")
        self.assertEqual(self.cities(), ["Rome"])
        rebuilt, before, _ = self.server.get("tables")["tables"][0]["states"]
        self.assertEqual((rebuilt["cause"], rebuilt["current"]), ("rebuild", True))
        self.assertEqual(before["changes"], {"added": 0, "changed": 1, "closed": 0, "removed": 0})
        self.server.post("tables/rollback", None, node="people", to=before["number"])
        self.assertEqual(self.cities(), ["Oslo", "Rome"])

    def test_another_environment_starts_from_a_copy(self):
        self.serve_history()
        self.server.post("tables/copy", None, node="people", env="test", **{"from": "dev"})
        self.load("1,Bern,2024-05-01 00:00:00\n", env="test")
        self.assertEqual(self.cities(env="test"), ["Bern", "Oslo", "Rome"])
        self.assertEqual(self.cities(), ["Oslo", "Rome"])

    def test_only_an_orphan_is_dropped_and_that_of_a_deleted_flow_is_listed_too(self):
        self.serve_history()
        self.assertEqual(self.server.attempt("DELETE", "/api/tables", orphan="people")[0], 400)
        self.project.write("old.yaml", HISTORY)
        self.project.weir("run", "old.yaml")
        (self.project.folder / "old.yaml").unlink()
        listed = [(it["name"], it["orphan"]) for it in self.server.get("tables")["tables"]]
        self.assertEqual(listed, [("people", False), ("old.yaml:people", True)])
        self.server.call("DELETE", "tables", orphan="old.yaml:people")
        self.assertEqual(len(self.server.get("tables")["tables"]), 1)

    def test_a_backfill_computes_its_range_again(self):
        self.serve(DAILY)
        starts = ["2024-01-30", "2024-01-31", "2024-02-01"]
        self.assertEqual(
            self.server.get("tables/periods", node="days"),
            {"every": "day", "periods": [{"start": it, "due": True} for it in starts]},
        )
        self.server.run()
        self.assertEqual(
            self.server.get("tables/periods", node="days")["periods"],
            [{"start": it, "due": False, "rows": 1} for it in starts],
        )
        state = self.server.run({"node": "days", "backfill": "2024-01-31..2024-02-01"})
        self.assertEqual((state["status"], state["ended"]), ("ok", {"days": "ran"}))
        self.assertEqual(self.server.run({"node": "days", "backfill": "May"})["status"], "failed")

    def test_a_backfill_of_an_hour_that_comes_twice_computes_both(self):
        flow = "nodes: [{id: days, periods: {every: hour, from: 2024-10-27, to: 2024-10-27}}]"
        code = "SELECT $period_start AS start, random() AS n"
        self.serve({"flow.yaml": f"timezone: Europe/Paris\n{flow}", "nodes/days.sql": code}).run()
        self.server.run({"node": "days", "backfill": "2024-10-27T02:00..2024-10-27T02:00"})
        self.assertEqual(self.server.get("tables")["tables"][0]["states"][0]["changes"]["added"], 2)

    def test_a_period_is_emptied_only_once_the_drift_is_accepted(self):
        self.serve(DAILY).run()
        self.project.write("nodes/days.sql", DAILY["nodes/days.sql"] + " WHERE month(day) = 1")
        self.assertEqual(self.server.run()["status"], "failed")
        self.assertEqual(self.server.run({"node": "days", "accept_drift": True})["status"], "ok")
        periods = self.server.get("tables/periods", node="days")["periods"]
        self.assertEqual([it["rows"] for it in periods], [1, 1, 0])

    def test_the_code_of_a_node_with_periods_knows_their_bounds(self):
        self.serve(DAILY)
        cursor = {"text": "SELECT $per", "position": {"line": 0, "character": 11}}
        items = self.server.post("editor/completion", cursor, node="days")["items"]
        self.assertEqual([it["label"] for it in items], ["$period_start", "$period_end"])
