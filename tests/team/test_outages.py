"""What a team server does, and whom it tells, when its unattended work cannot go on."""

import json
import shutil
import signal
import sqlite3
import threading
import zipfile
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.store.test_released import unpack
from tests.support.hosting import ENDLESS, Client, Refused, TeamTest
from tests.support.mounts import own_disk
from tests.support.preloads import lock_timeout
from tests.support.project import Project
from tests.support.servers import wait_until
from tests.team.receivers import Receiver

FLOW = {"flow.yaml": "nodes: [{id: a, source: a.sql}]", "a.sql": "SELECT 1 AS n"}


class Proxy(ThreadingHTTPServer):
    """Answers each request itself, and keeps its first line."""

    def __init__(self):
        self.asked = asked = []

        class Handler(BaseHTTPRequestHandler):
            def do_HEAD(self):
                asked.append(f"{self.command} {self.path}")
                self.send_response(403 if self.command == "CONNECT" else 200)
                self.send_header("Content-Length", "4")
                self.end_headers()
                self.wfile.write(b"n\n7\n" if self.command == "GET" else b"")

            do_GET = do_CONNECT = do_HEAD

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class OutageTest(TeamTest):
    def runs(self, item):
        return [
            each["run"] for each in reversed(self.admin.get("workspace/runs", item=item)["runs"])
        ]

    def await_statuses(self, item, *statuses):
        wait_until(lambda: [run["status"] for run in self.runs(item)] == [*statuses], statuses)


class TeamRecords(OutageTest):
    def health(self):
        try:
            return Client(self.server).get("/healthz").decode()
        except Refused as refusal:
            return f"{refusal.status} {refusal.message}"

    def start_endless_firing(self):
        script = self.admin.script("root", "s", ENDLESS, "t")
        self.admin.schedule(script, "@yearly")
        self.make_due()
        self.await_statuses(script, "running")
        self.admin.change(script, sql="SELECT 1")
        return script

    def test_a_full_disk_is_told_and_can_be_emptied_by_a_user(self):
        disk = self.folder / "disk"
        disk.mkdir()
        self.enterContext(own_disk(disk, "48m"))
        self.addCleanup(lambda: self.server.end())
        (disk / "data.log").symlink_to(self.folder / "data.log")
        admin = self.serve(data="disk/data")
        big = admin.write(
            admin.script("root", "b", "SELECT hash(i) FROM range(1500000) t(i)", "big")
        )
        script = self.start_endless_firing()
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(65536))

        admin = self.server.sign_in("admin")
        self.assertEqual(self.health(), "503 the server's disk is full")
        self.assertEqual(admin.get("workspace/notices")["trouble"], "the server's disk is full")
        admin.call("DELETE", "workspace/run", id=self.runs(script)[0]["id"])
        self.await_statuses(script, "failed")
        self.refused(422, "disk is full", admin.upload, "root", "more", "n\n1\n")
        self.assertIn("disk is full", admin.write(script)["error"])

        admin.call("DELETE", "workspace/item", id=big["datasource"])
        wait_until(lambda: self.health() == "ok\n", "room")
        self.make_due()
        self.await_statuses(script, "failed", "failed", "ok")

    def test_a_run_that_ends_while_the_database_is_locked_is_recorded_afterwards(self):
        hook, admin = self.enterContext(Receiver()), self.serve(**lock_timeout(4))
        script = self.start_endless_firing()
        admin.put("workspace/webhook", {"url": hook.url}, id=script)
        with self.records() as records:
            records.execute("BEGIN IMMEDIATE")
            admin.call("DELETE", "workspace/run", id=self.runs(script)[0]["id"])
            wait_until(lambda: hook.posts, "the server to give up waiting", 120)
            self.assertEqual(self.health(), "503 the server cannot write to its database")
            records.execute("UPDATE schedules SET next = unixepoch() * 1000")
            records.execute("COMMIT")
        self.await_statuses(script, "failed", "ok")
        self.assertEqual(self.health(), "ok\n")
        self.assertEqual([post["event"] for post in hook.wait_for(2)], ["failure", "recovery"])


class TeamSwitchOffs(OutageTest):
    def test_the_owner_and_the_webhook_are_told_what_they_may_see(self):
        hook, admin = self.enterContext(Receiver()), self.serve("--allow-urls")
        own, shared, secret = map(admin.folder, ["Own", "Shared", "Secret"])
        ada, bo = self.user("ada", own, "edit"), self.user("bo", secret, "edit")
        admin.grant(shared, ada, "edit")
        admin.grant(shared, bo, "manage")
        inner = bo.folder("Inner", shared)
        cell = ada.script(inner, "cell", "SELECT 1", "t")
        group = ada.group(own, "Nightly", [cell])
        for item in [cell, group]:
            ada.schedule(item, "@yearly")
            ada.put("workspace/webhook", {"url": hook.url}, id=item)

        at_stake = bo.get("workspace/item/move", id=inner)
        self.assertEqual([each["item"]["name"] for each in at_stake["schedules"]], ["cell"])
        self.assertEqual(at_stake["hidden"], 1)
        self.assertEqual(bo.get("workspace/schedule", id=cell)["at_stake"], at_stake)
        self.assertNotIn("Nightly", json.dumps(at_stake))

        bo.change(cell, sql="SELECT 2")
        texts = {post["item"]["id"]: post["text"] for post in hook.wait_for(2)}
        self.assertRegex(
            texts[group], r"'Nightly' was switched off.*bo .*cells \(the script 'cell'\)"
        )
        told = ada.get("workspace/notices")["switched_off"]
        self.assertEqual([each["changed"]["name"] for each in told], ["cell", "cell"])
        self.assertEqual(bo.get("workspace/notices")["switched_off"], [])

        for item in [cell, group]:
            ada.schedule(item, "@yearly")
        self.assertEqual(ada.get("workspace/notices")["switched_off"], [])
        bo.call("PATCH", "workspace/item", {"folder": secret, "name": "MARKER"}, id=cell)
        notices = ada.get("workspace/notices")
        self.assertEqual((len(notices["switched_off"]), notices["hidden"]), (1, 1))
        self.assertNotRegex(json.dumps([notices, hook.wait_for(4)]), "MARKER|Secret")

    def test_a_change_to_a_flow_switches_off_the_refreshes_that_would_run_it(self):
        admin = self.serve()
        flows, made = admin.folder("Flows"), admin.folder("Made")
        flow = admin.flow(flows, "f", FLOW)
        admin.write(flow)
        output = admin.datasource(made, "out", kind="flow", item=flow, output="a")
        group = admin.group(made, "g", [output])
        for item in [output, group]:
            admin.schedule(item, "@yearly")
        bo = self.user("bo", flows, "edit")
        bo.datasource(flows, "sibling", kind="flow", item=flow, output="a")
        self.assertEqual(bo.get("workspace/schedule", id=flow)["at_stake"]["hidden"], 2)
        bo.save(flow, {"a.sql": "SELECT 2 AS n"})
        self.assertCountEqual(
            [each["switched_off"] for each in admin.get("workspace/notices")["switched_off"]],
            ["bo changed the datasource's flow", "bo changed the flow of one of the group's cells"],
        )

    def test_a_webhook_keeps_its_last_attempt(self):
        hook, admin = self.enterContext(Receiver()), self.serve()
        group = admin.group("root", "g")
        admin.put("workspace/webhook", {"url": hook.url}, id=group)

        def last():
            return admin.get("workspace/schedule", id=group).get("last_delivery", {})

        hook.statuses = [404]
        self.assertIn("answered 404", admin.post("workspace/webhook/test", id=group)["problem"])
        self.assertEqual(
            (last()["event"], last()["problem"]), ("test", "the receiver answered 404")
        )
        admin.write(group)
        wait_until(lambda: last()["event"] == "failure", "the failure's delivery")
        self.assertNotIn("problem", last())
        admin.put("workspace/webhook", {"url": hook.url + "/other"}, id=group)
        self.assertEqual(last(), {})


class TeamRestores(OutageTest):
    def check_paused_until_resumed(self, script, *before):
        """A schedule that is set on the copy fires, and so shows that the timer has looked."""
        self.assertIn('"event":"paused"', self.server.log())
        self.assertEqual(self.admin.get("workspace/notices")["paused"], 1)
        fresh = self.admin.script("root", "fresh", "SELECT 1", "fresh")
        self.admin.schedule(fresh, "@yearly")
        with self.records() as records:
            records.execute("UPDATE schedules SET next = 1 WHERE item = ?", [fresh])
        self.await_statuses(fresh, "ok")
        self.assertEqual([run["status"] for run in self.runs(script)], [*before])
        self.admin.post("admin/schedules/resume")
        self.await_statuses(script, *before, "ok")
        self.assertEqual(self.admin.get("workspace/notices")["paused"], 0)

    def test_a_waiting_firing_is_held_back_and_a_running_one_is_not_reported(self):
        hook = self.enterContext(Receiver())
        admin = self.serve("--workers", "2")
        group = admin.group("root", "g", [admin.script("root", "slow", ENDLESS, "slow")])
        admin.put("workspace/webhook", {"url": hook.url}, id=group)
        admin.post("workspace/run", id=group)
        wait_until(lambda: len(admin.get("workspace/runs", status="running")["runs"]) == 2, "it")
        script = admin.script("root", "queued", "SELECT 1", "queued")
        admin.schedule(script, "@yearly")
        self.make_due()
        self.await_statuses(script, "waiting")
        project = Project(self.folder)
        project.weir("backup", "b.zip", "--data", "data")
        self.server.stop(signal.SIGKILL)
        self.assertIn(
            "paused 1 schedule", project.attempt("restore", "b.zip", "--data", "c").stderr
        )
        self.serve(data="c")
        self.check_paused_until_resumed(script)
        self.assertIn("when the backup was taken", self.runs(group)[0]["error"])
        self.assertEqual(hook.posts, [])

    def test_a_backup_of_the_released_format_is_paused_too(self):
        project = unpack(self.folder, ".")
        with zipfile.ZipFile(self.folder / "team-backup.zip") as backup:
            backup.extractall(self.folder / "old")
        with closing(sqlite3.connect(self.folder / "old/weir.db")) as records, records:
            [[script]] = records.execute("SELECT id FROM items WHERE kind = 'script' LIMIT 1")
            records.execute("DELETE FROM schedules")
            records.execute("DELETE FROM runs")
            records.execute(
                "INSERT INTO schedules SELECT ?, '@yearly', 'UTC', '', id, 1, '' FROM users "
                "WHERE name = 'admin'",
                [script],
            )
        shutil.make_archive(self.folder / "due", "zip", self.folder / "old")
        project.weir("restore", "due.zip", "--data", "copy")
        self.serve(data="copy")
        self.check_paused_until_resumed(script)


class TeamNeighbours(OutageTest):
    def test_an_event_that_the_receiver_cannot_take_holds_up_no_other(self):
        receiver = self.enterContext(Receiver())
        receiver.chokes_on = lambda e: "bad" in e["job"]["name"] and e["eventType"] == "START"
        admin = self.serve("--openlineage-url", receiver.url)
        for name in ["bad", "good"]:
            admin.write(admin.script("root", name, "SELECT 1", name))
        told = [(e["job"]["name"].split()[0], e["eventType"]) for e in receiver.wait_for(3)]
        self.assertCountEqual(told, [("good", "START"), ("good", "COMPLETE"), ("bad", "COMPLETE")])
        wait_until(lambda: "kept failing" in self.server.log(), "the event to be dropped")

    def test_only_fetchers_get_the_proxy(self):
        proxy = self.enterContext(Proxy())
        address = f"http://127.0.0.1:{proxy.server_port}"
        admin = self.serve("--allow-urls", http_proxy=address, https_proxy=address, no_proxy="")
        # It would refuse both, if it were asked without the proxy.
        origin = f"127.0.0.1:{self.server.port}"
        for scheme, status in [("http", "ok"), ("https", "failed")]:
            node = {"id": "a", "template": "load_csv"}
            node["params"] = {"path": f"{scheme}://{origin}/api/n.csv"}
            flow = admin.flow("root", scheme, {"flow.yaml": json.dumps({"nodes": [node]})})
            self.assertEqual(admin.write(flow)["status"], status)
        self.assertIn(f"GET http://{origin}/api/n.csv", proxy.asked)
        self.assertIn(f"CONNECT {origin}", proxy.asked)
        self.assertEqual(admin.rows("SELECT 1"), [["1"]])

        def none_has_it():  # A new process has the server's variables until its program starts.
            given = [Path(f"/proc/{pid}/environ").read_text() for pid in self.server.workers()]
            return given and "proxy" not in "".join(given)

        wait_until(none_has_it, "the workers that stay to be without the proxy")

    def test_lineage_marks_what_is_downstream_of_a_failure(self):
        admin = self.serve()
        scripts = [
            admin.script("root", name, sql, f"{name}_rows")
            for name, sql in [
                ("first", "SELECT 1"),
                ("second", "FROM first_rows"),
                ("apart", "SELECT 1"),
            ]
        ]
        for script in scripts:
            admin.write(script)
        admin.change(scripts[0], sql="SELECT error('no')")
        failed = admin.write(scripts[0])["id"]
        shown = {
            node["item"]["name"]: (node["freshness"], node.get("failure", {}).get("run"))
            for node in admin.get("workspace/lineage")["nodes"]
        }
        looks = {
            "first": ("failed", failed),
            "second": ("behind", failed),
            "apart": ("fresh", None),
        }
        self.assertEqual(shown, looks | {f"{name}_rows": look for name, look in looks.items()})
