"""Changing a hosted flow's accumulated tables."""

from tests.support.hosting import TeamTest
from tests.support.servers import wait_until

FLOW = """\
nodes:
  - {id: load, template: load_datasource, params: {datasource: pay}}
  - {id: kept, in: {t: load}, accumulate: {mode: append}}
  - {id: days, periods: {every: day, from: 2024-01-01, to: 2024-01-03}}
"""
FILES = {
    "flow.yaml": FLOW,
    "nodes/kept.sql": "FROM t",
    "nodes/days.sql": "SELECT $period_start AS day",
}


class TeamTables(TeamTest):
    def setUp(self):
        super().setUp()
        admin = self.serve()
        self.work, hidden = admin.folder("Work"), admin.folder("Hidden")
        self.pay = admin.upload(hidden, "pay", "n\n1\n")
        self.flow = admin.flow(self.work, "flow", FILES)
        self.assertEqual(admin.run_flow(self.flow)["status"], "ok")

    def state(self):
        return self.admin.get("run", flow=self.flow)

    def wait(self):
        wait_until(lambda: self.state()["status"] not in ("waiting", "running"), "the run to end")

    def test_each_change_is_audited(self):
        admin, here = self.admin, {"flow": self.flow, "node": "kept"}
        admin.post("tables/rebuild", **here)
        self.wait()
        admin.post("tables/rollback", to=1, **here)
        admin.post("tables/copy", env="prod", **here | {"from": "dev"})
        renamed = FLOW.replace("id: kept", "id: saved, source: nodes/kept.sql")
        admin.save(self.flow, {"flow.yaml": renamed})
        admin.post("tables/move", flow=self.flow, orphan="kept", node="saved")
        admin.call("DELETE", "tables", flow=self.flow, orphan="kept", env="prod")
        noted = {
            action: [event["details"] for event in self.events(f"flow.table_{action}")]
            for action in ["rebuild", "rollback", "copy", "move", "drop"]
        }
        self.assertEqual(
            noted,
            {
                "rebuild": [{"environment": "dev", "node": "kept"}],
                "rollback": [{"environment": "dev", "node": "kept", "state": "1"}],
                "copy": [{"environment": "prod", "node": "kept", "from": "dev"}],
                "move": [{"environment": "dev", "node": "saved", "table": "kept"}],
                "drop": [{"environment": "prod", "table": "kept"}],
            },
        )

    def test_a_runner_may_backfill_but_not_give_up_rows(self):
        ada = self.user("ada", self.work, "run")
        self.assertEqual(
            ada.run_flow(self.flow, node="days", backfill="2024-01-02")["status"], "ok"
        )
        self.assertEqual(self.events("flow.run")[0]["details"]["backfill"], "2024-01-02")
        self.refused(403, "", ada.run_flow, self.flow, node="days", accept_drift=True)

    def test_a_table_is_withheld_with_its_sources(self):
        kept, days = self.user("ada", self.work).get("tables", flow=self.flow)["tables"]
        self.assertEqual((kept["withheld"], kept["states"]), (True, []))
        self.assertEqual((days["withheld"], days["states"][0]["rows"]), (False, 3))

    def test_a_withheld_table_stays_so_under_a_node_without_sources(self):
        ada = self.user("ada", self.work, "edit")
        own = "nodes: [{id: own, accumulate: {mode: append}}]"
        ada.save(self.flow, {"flow.yaml": own, "nodes/own.sql": "SELECT 2::BIGINT AS n"})
        move = {"flow": self.flow, "orphan": "kept", "node": "own"}
        self.refused(403, "withheld", ada.post, "tables/move", **move)
        self.admin.post("tables/move", **move)
        for runner in [ada, self.admin]:
            runner.run_flow(self.flow)
            with ada.open("POST", "results/rows", {}, flow=self.flow, node="own") as response:
                self.assertIn(response.status, [403, 404], response.read())
        rows = self.admin.post("results/rows", {}, flow=self.flow, node="own")["rows"]
        self.assertEqual(sorted(rows), [["1"], ["2"]])

    def test_whoever_may_not_read_a_table_cannot_rebuild_it(self):
        ada = self.user("ada", self.work, "edit")
        own = "nodes: [{id: kept, accumulate: {mode: append}, earlier_states: 0}]"
        ada.save(self.flow, {"flow.yaml": own, "nodes/kept.sql": "SELECT 2 AS n"})
        ada.post("tables/rebuild", flow=self.flow, node="kept")
        self.wait()
        self.assertEqual(self.state()["status"], "failed")
        rows = self.admin.post("results/rows", {}, flow=self.flow, node="kept")["rows"]
        self.assertEqual(rows, [["1"]])

    def test_the_rows_of_a_deleted_source_stay_hidden_until_an_administrator_accepts_that(self):
        ada = self.user("ada", self.work, "edit")
        self.admin.call("DELETE", "workspace/item", id=self.pay)
        self.admin.upload(self.work, "pay", "n\n2\n")
        for runner, accepts, status, is_withheld in [
            (self.admin, False, "ok", True),
            (ada, True, "failed", True),
            (self.admin, True, "ok", False),
            (ada, False, "ok", False),
        ]:
            self.assertEqual(runner.run_flow(self.flow, accept_drift=accepts)["status"], status)
            self.assertEqual(
                ada.get("tables", flow=self.flow)["tables"][0]["withheld"], is_withheld
            )
        rows = ada.post("results/rows", {}, flow=self.flow, node="kept")["rows"]
        self.assertEqual(rows, [["1"], ["2"]])

    def test_nothing_changes_under_a_run_and_its_periods_are_counted(self):
        slow = "SELECT $period_start AS day, max(hash(range)) AS n FROM range(1000000000000)"
        self.admin.save(self.flow, {"nodes/days.sql": slow})
        self.admin.post("run", {"node": "days"}, flow=self.flow)
        wait_until(lambda: self.state()["periods"], "the periods to start")
        self.assertEqual(self.state()["periods"], {"days": {"done": 0, "total": 3}})
        for route in ["tables/rollback", "tables/rebuild"]:
            self.refused(409, "run", self.admin.post, route, flow=self.flow, node="kept", to=1)
        self.admin.call("DELETE", "run", flow=self.flow)
        self.wait()
        self.assertEqual(self.events("flow.table_"), [])
