"""Breaks a run at each call that changes the disk, until there is no call left to break."""

import itertools
import json
import os
from unittest import mock

from tests.support.preloads import fault
from tests.support.project import ProjectTest

EXPORT = """-- @input source
-- @param destination: destination = "out.csv"
COPY {{ source }} TO {{ destination }} (HEADER false);
"""


class CommitSweep(ProjectTest):
    def write_project(self, project):
        project.write("nodes/a.sql", "SELECT $n AS n")
        project.write("nodes/b.sql", "SELECT -n AS n FROM a")
        project.write("nodes/out.sql", EXPORT)
        project.write_flow(
            [
                {"id": "a", "in": {"n": "params.n"}},
                {"id": "b", "in": {"a": "a"}},
                {"id": "out", "in": {"source": "a"}},
            ],
            keep="all",
            variables={"n": 0},
            publish={"path": "w.duckdb", "tables": {"t": "a"}},
        )

    def visible(self):
        """The value that each of the results, the two links, the export and the database holds."""
        [row] = self.project.rows(
            "SELECT a.n, -b.n, (FROM 'outputs/a/default.parquet'),"
            " -(FROM 'outputs/b/default.parquet'), (FROM read_duckdb('w.duckdb', table_name = 't'))"
            " FROM a, b"
        )
        return [*row.split(","), (self.project.folder / "exports/dev/out.csv").read_text().strip()]

    def broken_runs(self, kind, next_run):
        for step in itertools.count(1):
            project, arguments = next_run(step)
            log = project.folder / "fault.log"
            done = project.attempt("run", *arguments, **fault(kind, step, log))
            if not log.exists():
                return
            self.assertIn(done.returncode, [-9] if kind == "kill" else [0, 1], done.stderr)
            yield step, log.read_text(), done

    def sweep(self, kind):
        self.write_project(self.project)
        self.project.run()
        calls, outcomes = set(), set()
        runs = self.broken_runs(kind, lambda step: (self.project, ["--param", f"n={step}"]))
        for step, call, done in runs:
            old, new = str(step - 1), str(step)
            where = f"{kind} at call {step}, {call}: {done.stderr}"
            a, b, *files = self.visible()
            self.assertEqual(a, b, where)
            self.assertLessEqual({a, *files}, {old, new}, where)
            if a == old:
                self.assertEqual(set(files), {old}, where)
            if done.returncode == 0:
                self.assertEqual({a, *files}, {new}, where)
            calls.add(call)
            outcomes.add(a == new)

            self.project.run("--param", f"n={step}")
            self.assertEqual(set(self.visible()), {new}, where)
        self.assertEqual(outcomes, {False, True})
        self.assertLessEqual({"rename", "link", "fsync", "fdatasync", "pwrite64"}, calls)

    def test_killed_at_each_step(self):
        self.sweep("kill")

    def test_failed_at_each_step(self):
        self.sweep("fail")

    def test_first_run_killed_at_each_step(self):
        def first_run(_):
            self.project = self.new_project()
            self.project.write("nodes/a.sql", "SELECT 1 AS n")
            self.project.write_flow([{"id": "a"}])
            return self.project, []

        steps = 0
        for steps, call, _ in self.broken_runs("kill", first_run):
            self.assertIn(self.project.run()["a"], ["ran", "cached"], f"call {steps}, {call}")
            self.assertTrue((self.project.folder / "outputs/a/default.parquet").exists())
        self.assertGreater(steps, 10)


class PartsSweep(ProjectTest):
    """The same for a flow in parts, with work saved early, and old results and parts collected."""

    def setUp(self):
        super().setUp()
        self.enterContext(
            mock.patch.dict(
                os.environ, WEIR_PART_ROWS="1", WEIR_SAVE_AT_ONCE="1", WEIR_FAULT_BRIEF="1"
            )
        )
        self.project.write("nodes/total.sql", "SELECT sum(n) AS n FROM t")
        source = {"id": "t", "template": "load_csv", "params": {"path": "in/*.csv"}}
        self.project.write_flow(
            [source, {"id": "total", "in": {"t": "t"}}],
            publish={"path": "w.duckdb", "tables": {"t": "t"}},
        )
        self.project.write("in/old.csv", "n\n" + "0\n" * 9)
        for n in range(-11, 1):
            self.write_file(n)
            self.project.run()

    def write_file(self, n):
        self.project.write("in/new.csv", f"n\n{n}\n")

    def visible(self):
        """The sum in each of the two results, the folder of parts, and the published table."""
        tables = [
            "t",
            "total",
            "'outputs/t/result.parquet'",
            "read_duckdb('w.duckdb', table_name = 't')",
        ]
        sums = ", ".join(f"(SELECT sum(n) FROM {table})" for table in tables)
        return [int(n) for n in self.project.rows(f"SELECT {sums}")[0].split(",")]

    def broken(self, kind, command, prepare):
        for step in itertools.count(1):
            prepare(step)
            log = self.project.folder / "fault.log"
            done = self.project.attempt(command, **fault(kind, step, log))
            if not log.exists():
                return
            self.assertIn(done.returncode, [-9] if kind == "kill" else [0, 1], done.stderr)
            yield step, log.read_text(), done

    def sweep_run(self, kind):
        calls, outcomes = set(), set()
        for step, call, done in self.broken(kind, "run", self.write_file):
            where = f"{kind} at call {step}, {call}: {done.stderr}"
            rows, total, *files = self.visible()
            self.assertEqual(rows, total, where)
            self.assertLessEqual({rows, *files}, {step - 1, step}, where)
            if rows != step or done.returncode == 0:
                self.assertEqual(set(files), {rows}, where)
            calls.add(call)
            outcomes.add(rows == step)
            self.project.run()
            self.assertEqual(set(self.visible()), {step}, where)
        self.assertEqual(outcomes, {False, True})
        self.assertLessEqual({"rename", "renameat2", "link", "fsync", "remove"}, calls)
        # Each run adds a part, a partial total and a merged one; the last 10 runs' are kept.
        self.assertLess(len(os.listdir(self.project.folder / ".weir/objects")), 40)

    def test_a_run_killed_at_each_step(self):
        self.sweep_run("kill")

    def test_a_run_failed_at_each_step(self):
        self.sweep_run("fail")

    def test_a_collection_killed_at_each_step(self):
        def run_on_new_file(step):
            self.write_file(step)
            report = json.loads(self.project.weir("run", "--json"))
            self.assertEqual([node["computed"] for node in report["nodes"]], ["1 of 2 parts"] * 2)

        calls = set()
        for step, call, _ in self.broken("kill", "gc", run_on_new_file):
            self.assertEqual(set(self.visible()), {step}, f"call {step}, {call}")
            self.project.weir("diff", "t")
            calls.add(call)
        self.assertLessEqual({"remove", "pwrite64"}, calls)
        self.assertLessEqual(len(os.listdir(self.project.folder / ".weir/objects")), 7)
