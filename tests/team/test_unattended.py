"""Schedules on the real clock, restarts, webhooks, OpenLineage and the list of runs."""

import json
import signal
import socket
import time
from datetime import datetime

from tests.support.hosting import ENDLESS, TeamTest
from tests.support.preloads import Clock
from tests.support.servers import wait_until
from tests.team.open_lineage import column_lineage, last_events, names
from tests.team.receivers import Receiver

FLOW = """\
publish: {path: out.duckdb, tables: {a: a}}
nodes:
  - {id: orders, template: load_datasource, params: {datasource: orders}}
  - {id: a, source: a.sql, in: {t: orders}}
"""


class TeamUnattended(TeamTest):
    def serve(self, *arguments, **variables):
        admin = super().serve(*arguments, **variables)
        self.sales = admin.folder("Sales")
        return admin

    def runs(self, **query):
        return [listed["run"] for listed in self.admin.get("workspace/runs", **query)["runs"]]

    def statuses(self, item):
        return [run["status"] for run in reversed(self.runs(item=item))]

    def test_a_schedule_fires_by_the_real_clock(self):
        clock = Clock(self.folder)
        admin = self.serve(**clock.variables)
        script = admin.script(self.sales, "s", "SELECT 1", "t")
        due = admin.schedule(script, "* * * * *")["firings"]["next"][0]
        clock.set_ahead(wall=max(0, int(datetime.fromisoformat(due).timestamp() - time.time()) - 1))
        [run] = wait_until(lambda: self.runs(status="ok"), "the minute to turn", 120)
        self.assertEqual((run["cause"], run["by"]), ("schedule", "admin"))
        self.assertLessEqual(run["slot"], due)
        self.assertLessEqual(run["slot"], run["started"])
        self.assertEqual(admin.rows("FROM t"), [["1"]])

    def test_a_kill_in_mid_group_loses_no_firing_and_repeats_none(self):
        hook, events = self.enterContext(Receiver()), self.folder / "events.jsonl"
        admin = self.serve("--openlineage-file", events, "--workers", "2")
        first = admin.script(self.sales, "first", "SELECT 0 AS n", "counter")
        admin.write(first)
        admin.change(first, sql="SELECT n + 1 AS n FROM counter")
        slow = admin.script(self.sales, "slow", ENDLESS, "slow")
        last, queued = (admin.script(self.sales, n, "SELECT 1", n) for n in ["last", "queued"])
        group = admin.group(self.sales, "Nightly", [first], [slow], [last])
        admin.put("workspace/webhook", {"url": hook.url}, id=group)
        admin.schedule(group, "@yearly")
        self.make_due()
        wait_until(lambda: events.read_text().count("Sales/slow") == 1, "the second step")
        admin.put("workspace/schedule", {"cron": "@yearly", "timezone": "UTC"}, id=queued)
        self.make_due()  # The group's slot is skipped, and this firing waits for a worker.
        wait_until(lambda: self.statuses(queued) == ["waiting"], "the other firing")
        for _ in range(2):
            self.server.stop(signal.SIGKILL)
            self.assertTrue(self.server.start())
            wait_until(lambda: self.statuses(queued) == ["ok"], "the firing that had not begun")
            self.assertEqual(self.statuses(group), ["failed", "skipped"])
            hook.wait_for(1)
            wait_until(lambda: events.read_text().count("Sales/queued (") == 2, "its events")
        self.assertEqual([run["interrupted"] for run in self.runs(status="failed")], [True, True])
        self.assertEqual((self.statuses(last), admin.rows("FROM counter")), (["skipped"], [["1"]]))
        admin.change(slow, sql="SELECT 1")
        self.make_due()
        told = [(post["event"], post["run"]["interrupted"]) for post in hook.wait_for(2)]
        self.assertEqual(told, [("failure", True), ("recovery", False)])
        self.assertEqual(admin.rows("FROM counter"), [["2"]])
        self.server.stop()
        ends = last_events(map(json.loads, events.read_text().splitlines()))
        aborted = {end["job"]["name"] for end in ends if end["eventType"] == "ABORT"}
        self.assertEqual(aborted, {"Sales/Nightly (flow group)", "Sales/slow (SQL script)"})

    def test_a_shutdown_keeps_a_firing_that_had_not_begun(self):
        admin = self.serve("--workers", "2", "--grace-seconds", "0")
        slow = admin.script(self.sales, "slow", ENDLESS, "slow")
        admin.post("workspace/run", id=slow)
        wait_until(lambda: self.statuses(slow) == ["running"], "the slot to be taken")
        queued = admin.script(self.sales, "queued", "SELECT 1", "queued")
        admin.schedule(queued, "@yearly")
        self.make_due()
        wait_until(lambda: self.statuses(queued), "the firing")
        self.assertEqual(self.server.stop(signal.SIGTERM), 0)
        self.assertTrue(self.server.start())
        wait_until(lambda: self.statuses(queued) == ["ok"], "the firing to run")

    def test_a_webhook_hears_of_each_failure_and_of_one_recovery(self):
        hook, admin = self.enterContext(Receiver()), self.serve()
        script = admin.script(self.sales, "s", "SELECT 1", "t")
        group = admin.group(self.sales, "<b>Nightly", [script])
        ada = self.user("ada", self.sales, "edit")
        self.refused(
            403, "administrator", ada.put, "workspace/webhook", {"url": hook.url}, id=group
        )
        self.refused(400, "http", admin.put, "workspace/webhook", {"url": "file:///x"}, id=group)
        shown = admin.put("workspace/webhook", {"url": hook.url}, id=group)
        hook.statuses = [503]
        for sql in ["SELECT 1", "SELECT error('a')", "SELECT error('b')", "SELECT 2", "SELECT 3"]:
            admin.change(script, sql=sql)
            admin.write(group)
        hook.wait_for(3)
        self.server.stop()
        self.assertEqual([post["event"] for post in hook.posts], ["failure", "failure", "recovery"])
        self.assertEqual(hook.posts[2]["text"], "The flow group '&lt;b&gt;Nightly' works again")
        stored = (self.server.data / "weir.db").read_bytes().decode("latin-1")
        self.assertNotIn("its-secret-path", str(shown) + self.server.log() + stored)

    def test_open_lineage_events_of_each_kind_of_run(self):
        receiver = self.enterContext(Receiver())
        receiver.statuses = [503]
        arguments = ["--openlineage-url", receiver.url, "--openlineage-namespace", "shop"]
        admin = self.serve(*arguments, WEIR_OPENLINEAGE_KEY="the-key")
        admin.upload(self.sales, "orders", "id\n1\n")
        flow = admin.flow(self.sales, "f", {"flow.yaml": FLOW, "a.sql": "FROM t"})
        admin.write(flow)
        admin.datasource(self.sales, "made", kind="flow", item=flow, output="a")
        good = admin.script(self.sales, "good", "FROM made", "copy")
        bad = admin.script(self.sales, "bad", "SELECT error('no luck') FROM orders", "never")
        admin.write(admin.group(self.sales, "g", [flow], [good], [bad]))
        ends = {end["job"]["name"]: end for end in last_events(receiver.wait_for(12))}
        told = {
            job: (e["eventType"], names(e["inputs"]), names(e["outputs"]))
            for job, e in ends.items()
        }
        self.assertEqual(
            told,
            {
                "Sales/f (flow)": (
                    "COMPLETE",
                    ["shop Sales/orders"],
                    ["shop Sales/f/a", "shop Sales/made"],
                ),
                "Sales/made (refresh)": ("COMPLETE", [], ["shop Sales/made"]),
                "Sales/good (SQL script)": ("COMPLETE", ["shop Sales/made"], ["shop Sales/copy"]),
                "Sales/bad (SQL script)": ("FAIL", ["shop Sales/orders"], []),
                "Sales/g (flow group)": ("FAIL", [], []),
            },
        )
        end = ends["Sales/good (SQL script)"]
        self.assertEqual(
            end["outputs"][0]["facets"]["schema"]["fields"], [{"name": "id", "type": "BIGINT"}]
        )
        group_run = ends["Sales/g (flow group)"]["run"]["runId"]
        self.assertEqual(end["run"]["facets"]["parent"]["run"]["runId"], group_run)
        self.assertEqual(receiver.tokens, {"Bearer the-key"})
        self.assertNotIn("the-key", self.server.log())

    def test_open_lineage_has_the_columns_that_can_be_traced(self):
        receiver = self.enterContext(Receiver())
        admin = self.serve("--openlineage-url", receiver.url)
        admin.upload(self.sales, "orders", "id,qty,price\n1,2,3\n")
        sql = "SELECT qty * price AS amount, COLUMNS(c -> len(c) = 2) FROM t WHERE id > 0"
        flow = admin.flow(self.sales, "f", {"flow.yaml": FLOW, "a.sql": sql})
        admin.write(flow)
        admin.datasource(self.sales, "made", kind="flow", item=flow, output="a")
        admin.write(flow)
        sql = (
            "SELECT sum(amount) FILTER (qty > 1) AS total, count(*) AS n "
            "FROM made JOIN Sales.orders USING (id)"
        )
        admin.write(admin.script(self.sales, "s", sql, "totals"))
        ends = {end["job"]["name"]: end for end in last_events(receiver.wait_for(8))}
        published, made = map(column_lineage, ends["Sales/f (flow)"]["outputs"])
        amount = ["Sales/orders.price DIRECT", "Sales/orders.qty DIRECT"]
        self.assertEqual(published, {"amount": amount, None: ["Sales/orders.id INDIRECT"]})
        self.assertEqual(made, published)
        self.assertEqual(
            column_lineage(ends["Sales/s (SQL script)"]["outputs"][0]),
            {
                "total": ["Sales/made.amount DIRECT", "Sales/orders.qty INDIRECT"],
                "n": [],
                None: ["Sales/made.id INDIRECT", "Sales/orders.id INDIRECT"],
            },
        )

    def test_a_consumer_that_never_answers_holds_nothing_up(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            admin = self.serve("--openlineage-url", f"http://127.0.0.1:{silent.getsockname()[1]}/")
            script = admin.script(self.sales, "s", "SELECT 1", "t")
            self.assertEqual(admin.write(script)["status"], "ok")
            # Its first request is still open, and has not timed out.
            self.assertNotIn("openlineage", self.server.log())
            silent.accept()[0].close()
        self.assertEqual(admin.write(script)["status"], "ok")
        self.assertEqual(self.server.stop(), 0)
        self.assertIn("dropped 4 messages", self.server.log())

    def test_anothers_edit_of_a_flow_switches_its_schedule_off(self):
        admin = self.serve()
        admin.upload(self.sales, "orders", "id\n1\n")
        flow = admin.flow(self.sales, "f", {"flow.yaml": FLOW, "a.sql": "FROM t"})
        ada = self.user("ada", self.sales, "edit")
        move = {"edits": [{"op": "move", "node": "a", "position": {"x": 1, "y": 1}}]}
        for change, stays in [
            (lambda: admin.save(flow, {"a.sql": "FROM t LIMIT 5"}), True),
            (lambda: ada.post("flow/edits", move, flow=flow), True),
            (lambda: ada.save(flow, {"a.sql": "FROM t LIMIT 9"}), False),
            (lambda: ada.put("data", b"n\n1\n", flow=flow, name="n.csv"), False),
        ]:
            admin.schedule(flow, "@yearly", environment="prod")
            change()
            self.assertEqual(admin.get("workspace/schedule", id=flow)["schedule"]["enabled"], stays)
        admin.schedule(flow, "@yearly", environment="prod")
        self.make_due()
        [run] = wait_until(lambda: self.runs(kind="flow", status="ok"), "the firing")
        self.assertEqual(run["environment"], "prod")
        log = admin.get("workspace/run/details", id=run["id"])["log"]
        self.assertRegex(log[-1], "^a: ran, 1 row")

    def test_a_flow_is_not_tried_again_after_a_breach_or_a_refusal(self):
        admin = self.serve()
        orders = admin.upload(self.sales, "orders", "id\n1\n")
        flow = admin.flow(self.sales, "f", {"flow.yaml": FLOW, "a.sql": "FROM t"})
        admin.write(flow)
        made = admin.datasource(self.sales, "made", kind="flow", item=flow, output="a")
        own = admin.folder("Own")
        ada = self.user("ada", own, "edit")
        admin.grant(self.sales, ada, "run")
        self.refused(403, "Edit", ada.datasource, own, "mine", kind="flow", item=flow, output="a")
        admin.put("workspace/contract", {"rules": [{"kind": "row_count", "min": "5"}]}, id=made)
        group = admin.group(self.sales, "g", [flow], retries=2)
        admin.write(group)
        admin.call("DELETE", "workspace/item", id=orders)
        admin.write(group)
        cells = self.runs(cause="group")
        self.assertEqual([(run["status"], run["attempts"]) for run in cells], [("failed", 1)] * 2)

    def test_an_extract_that_does_not_parse_fails_only_itself(self):
        admin = self.serve()
        extract = admin.flow(self.sales, "e", {}, "extract")
        for text in ["[[[queries]]", "[.a]", "[[é]]", "[<queries>]"]:
            admin.save(extract, {"extract.toml": text})
            self.assertIn("extract.toml:1", admin.write(extract)["error"])
            self.assertEqual(admin.get("workspace/lineage")["nodes"][0]["freshness"], "failed")

    def test_the_list_of_runs_filters_and_pages(self):
        admin = self.serve()
        good = admin.script(self.sales, "Größe", "SELECT 1", "a")
        bad = admin.script(self.sales, "bad", "FROM nothing_here", "b")
        self.user("ada", self.sales, "edit").write(good)
        for _ in range(101):
            admin.post("workspace/run", id=bad)
            wait_until(lambda: not self.runs(status="waiting"), "its turn")
        page = self.runs()
        self.assertEqual((len(page), len(self.runs(before=page[-1]["number"]))), (100, 2))
        for query in [
            {"text": "GRÖ"},
            {"user": "Ada"},
            {"status": "ok", "since": 1},
            {"item": good},
        ]:
            self.assertEqual([run["item"] for run in self.runs(**query)], [good])
        self.assertEqual(self.runs(kind="flow") + self.runs(cause="schedule"), [])

    def test_results_that_no_flow_needs_are_freed(self):
        admin = self.serve()
        flow = admin.flow(self.sales, "f", {"flow.yaml": "nodes: [{id: a, source: a.sql}]"})
        for number in range(3):
            admin.save(flow, {"a.sql": f"SELECT {number}"})
            admin.write(flow)
        objects = self.server.data / "flows" / flow / ".weir/objects"
        self.server.stop()
        self.assertTrue(self.server.start())
        wait_until(lambda: len(list(objects.iterdir())) == 2, "the oldest result to go")
        self.assertEqual(admin.post("results/rows", {}, flow=flow, node="a")["rows"], [["2"]])
