"""A team server's workers and the server itself end at bad moments; backups."""

import http.client
import itertools
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.hosting import ENDLESS, TeamTest
from tests.support.preloads import fault, preload
from tests.support.project import Project
from tests.support.servers import is_running, wait_until

NEXT = "SELECT n + 1 AS n, i FROM counter"
WHOLE = "SELECT min(n), max(n), count(*) FROM counter"


def cpu_ticks(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().split()[13])


class TeamFailures(TeamTest):
    def make_counter(self, *arguments):
        """A script whose every write adds one to each row of its own datasource."""
        admin = self.serve(*arguments)
        self.sales = admin.folder("Sales")
        script = admin.script(self.sales, "s", "SELECT 0 AS n, i FROM range(50000) t(i)", "counter")
        admin.write(script)
        admin.change(script, sql=NEXT)
        return script

    def count(self):
        [[low, high, rows]] = self.admin.rows(WHOLE)
        self.assertEqual((low, rows), (high, "50000"))
        return int(low)

    def busy_worker(self, known=()):
        def find():
            return [p for p in self.server.workers() if p not in known and cpu_ticks(p) > 50]

        return wait_until(find, "a busy worker")[0]

    def test_a_worker_that_crashes_fails_only_its_own_query(self):
        admin = self.serve()
        ada = self.user("ada")
        with ThreadPoolExecutor() as pool:
            doomed = pool.submit(admin.sql, ENDLESS)
            victim = self.busy_worker()
            spared = pool.submit(ada.sql, ENDLESS, draft="d")
            self.busy_worker([victim])
            os.kill(victim, signal.SIGSEGV)
            self.refused(422, "the worker process died", doomed.result)
            self.assertEqual(admin.rows("SELECT 1"), [["1"]])
            ada.call("DELETE", "workspace/sql/run", draft="d")
            self.refused(422, "the run was stopped", spared.result)

    def test_a_worker_out_of_memory_fails_only_its_own_query(self):
        admin = self.serve("--worker-memory", "200MB")
        for text in [
            "SELECT len(list(i::TEXT)) FROM range(200000000) t(i)",
            "SELECT length(repeat(repeat('x', 1000), 1500000 + i)) FROM range(100) t(i)",
        ]:
            self.refused(422, "memory", admin.sql, text)
            self.assertEqual(admin.rows("SELECT 1"), [["1"]])

    def test_a_kill_in_the_middle_of_a_write_leaves_the_old_rows(self):
        script = self.make_counter()
        self.admin.change(script, sql=f"SELECT ({ENDLESS}) AS n")
        run = self.admin.post("workspace/run", id=script)
        worker = self.busy_worker()
        self.server.stop(signal.SIGKILL)
        wait_until(lambda: not is_running(worker), "its worker to end")
        self.assertTrue(self.server.start())
        self.assertEqual(self.count(), 0)
        last = self.admin.get("workspace/script", id=script)["last_run"]
        self.assertEqual((last["id"], last["status"]), (run["id"], "failed"))
        self.assertIn("the server stopped", last["error"])

    def test_a_kill_at_any_call_to_the_disk_leaves_rows_that_match_the_run(self):
        script = self.make_counter()
        reached, outcomes, count = self.folder / "fault", set(), 0
        for at in itertools.count(1):
            before = self.admin.get("workspace/script", id=script)["last_run"]
            self.server.stop(signal.SIGKILL)
            try:
                if self.server.start(**fault("kill", at, reached)):
                    self.admin.write(script)
            except (OSError, http.client.HTTPException):
                pass
            self.server.stop(signal.SIGKILL)
            self.assertTrue(self.server.start())
            last = self.admin.get("workspace/script", id=script)["last_run"]
            outcome = "unstarted" if last == before else last["status"]
            outcomes.add(outcome)
            count += outcome == "ok"
            self.assertEqual(self.count(), count, f"call {at}: {last}")
            if not reached.exists():
                break
        self.assertEqual(outcomes, {"unstarted", "failed", "ok"})
        files = self.server.data / "datasources"
        wait_until(lambda: len(list(files.iterdir())) == 1, "stray files to go")

    def test_a_shutdown_lets_a_write_end_and_then_stops_it(self):
        script = self.make_counter("--grace-seconds", "3")
        slow = self.admin.script(self.sales, "slow", ENDLESS, "never")
        runs = [self.admin.post("workspace/run", id=item) for item in [slow, script]]
        self.assertEqual(self.server.stop(signal.SIGTERM), 0)
        self.assertTrue(self.server.start())
        self.assertEqual([self.admin.wait(run)["status"] for run in runs], ["failed", "ok"])
        self.assertEqual(self.count(), 1)

    def test_a_backup_under_load_restores_whole(self):
        script = self.make_counter()
        busy, project, done = self.admin, Project(self.folder), threading.Event()
        files = {"flow.yaml": "keep: all\nnodes: [{id: a, source: a.sql}]", "a.sql": "SELECT 0"}
        flow = busy.flow(self.sales, "f", files)
        busy.run_flow(flow)
        busy.connection(self.sales, "shop", type="postgres", url="postgres://a:b@127.0.0.1:1/c")

        def write():
            while not done.is_set():
                self.assertEqual(busy.write(script)["status"], "ok")

        def run():
            for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
                busy.save(flow, {"a.sql": f"SELECT {number}"})
                self.assertEqual(busy.run_flow(flow)["status"], "ok")

        with ThreadPoolExecutor() as pool:
            load = [pool.submit(work) for work in [write, write, run]]
            try:
                for number in range(6):
                    wait_until(lambda number=number: self.count() > 2 * number, "more writes")
                    project.weir("backup", f"{number}.zip", "--data", "data")
            finally:
                done.set()
        for work in load:
            work.result()
        for number in range(6):
            project.weir("restore", f"{number}.zip", "--data", f"copy{number}")
            admin = self.serve(data=f"copy{number}")
            self.assertEqual(self.count(), len(self.events("sql_script.publish")) - 1)
            self.assertEqual(admin.post("results/rows", {}, flow=flow, node="a")["total"], 1)
            self.assertEqual(admin.run_flow(flow)["status"], "ok")
            self.assertEqual(len(admin.get("workspace/connections")["connections"]), 1)
            self.server.stop()

    def test_a_damaged_backup_or_a_used_folder_is_refused(self):
        self.make_counter()
        project = Project(self.folder)
        project.weir("backup", "whole.zip", "--data", "data")
        whole = (self.folder / "whole.zip").read_bytes()
        middle = len(whole) // 2
        project.write("short.zip", whole[:middle])
        project.write(
            "changed.zip", whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
        )
        for name, folder in [("short.zip", "new"), ("changed.zip", "new"), ("whole.zip", "data")]:
            self.assertNotEqual(project.attempt("restore", name, "--data", folder).returncode, 0)
            self.assertEqual(list(self.folder.glob("new*/*")), [])
        second = project.attempt("serve", "--data", "data", "--port", "0")
        self.assertIn("another", second.stderr)
        self.assertEqual(self.count(), 0)

    def test_without_landlock_it_starts_only_for_trusted_users(self):
        old_kernel = preload("no_landlock")
        refused = Project(self.folder).attempt("serve", "--data", "data", **old_kernel)
        self.assertEqual(refused.returncode, 2)
        self.assertIn("--trust-users", refused.stderr)
        admin = self.serve("--trust-users", **old_kernel)
        self.assertEqual(admin.get("admin/status")["sandbox"], "trusted")
        self.assertEqual(admin.rows("SELECT 1"), [["1"]])
