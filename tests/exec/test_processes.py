"""Interrupts, locks, a dying worker and the terminal."""

import json
import os
import pty
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

from tests.support.project import ProjectTest, environment
from tests.support.servers import is_running

ENDLESS = "SELECT sum(hash(i)) AS n FROM range(1000000000000) t(i), a"


def worker_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while not (found := children.read_text().split()):
        time.sleep(0.01)
    return int(found[0])


class Processes(ProjectTest):
    def start_endless_run(self):
        """Returns once the first node is done and the second is under way."""
        self.project.write("nodes/a.sql", "SELECT 1 AS one")
        self.project.write("nodes/slow.sql", ENDLESS)
        self.project.write_flow([{"id": "a"}, {"id": "slow", "in": {"a": "a"}}], keep="all")
        process = self.enterContext(self.project.start("run", "--json"))
        self.addCleanup(process.kill)
        self.assertIn("ran", process.stderr.readline())
        return process

    def test_interrupt_stops_the_query_and_keeps_finished_nodes(self):
        process = self.start_endless_run()
        worker = worker_of(process)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=30), 130)
        self.assertTrue(json.loads(process.stdout.read())["interrupted"])
        self.assertFalse(is_running(worker))
        self.assertEqual(self.project.run("--select", "a"), {"a": "cached"})
        self.assertIn("interrupted", self.project.weir("log"))

    def test_a_kill_keeps_finished_nodes_but_shows_none(self):
        process = self.start_endless_run()
        state = self.project.folder / ".weir/state.db"
        with closing(sqlite3.connect(state)) as database:
            while not database.execute("SELECT 1 FROM results").fetchall():
                time.sleep(0.05)
        process.kill()
        process.wait()
        self.assertEqual(self.project.attempt("show", "a").returncode, 1)
        self.project.write("nodes/slow.sql", "FROM a")
        self.assertEqual(self.project.run(), {"a": "cached", "slow": "ran"})

    def test_a_kill_keeps_finished_parts(self):
        for day in range(4):
            self.project.write(f"in/{day}.csv", "day\n" + f"{day}\n" * 5)
        endless = "SELECT sum(hash(i)) FROM range(if(day = 3, 1000000000000, 1)) r(i)"
        self.project.write("nodes/q.sql", f"SELECT day, ({endless}) FROM t")
        source = {"id": "t", "template": "load_csv", "params": {"path": "in/*.csv"}}
        self.project.write_flow([source, {"id": "q", "in": {"t": "t"}}])
        process = self.enterContext(self.project.start("run", WEIR_PART_ROWS="1"))
        self.addCleanup(process.kill)
        self.assertIn("ran", process.stderr.readline())
        with closing(sqlite3.connect(self.project.folder / ".weir/state.db")) as database:
            deadline = time.monotonic() + 60
            while len(database.execute("SELECT 1 FROM parts WHERE node = 'q'").fetchall()) < 3:
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.05)
        process.kill()
        process.wait()
        self.project.write("in/3.csv", "day\n" + "4\n" * 5)
        report = json.loads(self.project.weir("run", "--json", WEIR_PART_ROWS="1"))
        self.assertEqual([node["computed"] for node in report["nodes"]], ["1 of 4 parts"] * 2)

    def test_watch_runs_on_each_change_and_outlives_a_failure(self):
        self.project.write("n.csv", "n\n1\n")
        self.project.write("nodes/a.sql", "SELECT sum(n) AS n FROM 'n.csv'")
        self.project.write_flow([{"id": "a"}])
        process = self.enterContext(self.project.start("run", "--watch", "--json"))
        self.addCleanup(process.kill)

        def next_status():
            return json.loads(process.stdout.readline())["status"]

        def replace(name, text):
            self.project.write("saved", text)
            (self.project.folder / "saved").replace(self.project.folder / name)

        self.assertEqual(next_status(), "ok")
        replace("n.csv", "n\n1\n2\n")
        self.assertEqual(next_status(), "ok")
        self.assertEqual(self.project.rows("FROM a"), ["3"])
        replace("nodes/a.sql", "SELEC")
        self.assertEqual(next_status(), "failed")
        replace("nodes/a.sql", "SELECT 7")
        self.assertEqual(next_status(), "ok")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=30), 130)
        self.assertEqual(process.stdout.read(), "")

    def test_worker_dies_with_its_parent(self):
        process = self.start_endless_run()
        worker = worker_of(process)
        process.kill()
        deadline = time.monotonic() + 30
        while is_running(worker):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_dead_worker_fails_only_its_node(self):
        process = self.start_endless_run()
        first = worker_of(process)
        os.kill(first, signal.SIGKILL)
        while (second := worker_of(process)) == first:
            time.sleep(0.01)
        os.kill(second, signal.SIGKILL)
        self.assertEqual(process.wait(timeout=30), 1)
        a, slow = json.loads(process.stdout.read())["nodes"]
        self.assertEqual(a["status"], "ran")
        self.assertIn("the worker process died", slow["error"]["message"])

    def test_second_run_waits_or_says_why_not_and_readers_go_on(self):
        first = self.start_endless_run()
        refused = self.project.attempt("run", "--no-wait")
        self.assertEqual(refused.returncode, 2)
        self.assertIn(f"another run (process {first.pid})", refused.stderr)
        self.assertIn("new", self.project.weir("status"))

        second = self.enterContext(self.project.start("run", "--select", "a"))
        self.assertIn("waiting for another run", second.stderr.readline())
        first.send_signal(signal.SIGINT)
        self.assertEqual(second.wait(timeout=30), 0)
        self.assertIn("1 cached", second.stderr.read())

    def test_gc_waits_for_a_reader_and_a_run_does_not(self):
        self.project.write("nodes/a.sql", "FROM range(500000)")
        self.project.write_flow([{"id": "a"}])
        self.project.run()
        reader = self.enterContext(self.project.start("show", "a", "--format", "csv"))
        self.assertEqual(reader.stdout.readline(), "range\n")
        for rows in 1, 2:  # The last two results are kept.
            self.project.write("nodes/a.sql", f"FROM range({rows})")
            self.project.run()
        collector = self.enterContext(self.project.start("gc"))
        self.assertIn("waiting for a reader", collector.stderr.readline())
        self.assertEqual(len(reader.stdout.readlines()), 500000)
        self.assertIn("freed 1 result", collector.stdout.read())

    def test_independent_branches_run_at_the_same_time(self):
        self.project.write("nodes/slow.sql", ENDLESS.removesuffix(", a"))
        self.project.write("nodes/quick.sql", "SELECT 1")
        self.project.write_flow([{"id": "slow"}, {"id": "quick"}])
        process = self.enterContext(self.project.start("run"))
        self.addCleanup(process.kill)
        self.assertIn("quick", process.stderr.readline())

    def test_terminal_gets_colour_and_a_live_line(self):
        self.project.weir("init")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        variables = environment(NO_COLOR="", TERM="xterm")
        subprocess.run(
            ["weir", "run"],
            cwd=self.project.folder,
            env=variables,
            stdout=terminal,
            stderr=terminal,
        )
        os.close(terminal)
        shown = os.read(screen, 65536).decode()
        self.assertIn("\x1b[32mran", shown)
        self.assertRegex(shown, r"\r\x1b\[K.* \d/5 ")
