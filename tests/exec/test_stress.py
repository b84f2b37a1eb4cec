"""A hostile machine gives the right result or a clear error, and loses nothing."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

from tests.support.mounts import own_disk, remount
from tests.support.project import ProjectTest

FLOW = """
variables: {n: 1000}
nodes:
  - {id: rows, in: {n: params.n}, keep: true}
  - {id: total, in: {r: rows}}
  - {id: out, template: export_csv, in: {source: rows}, params: {destination: rows.csv}}
publish: {path: out.duckdb, tables: {rows: rows}}
"""


class Stress(ProjectTest):
    def begin(self):
        self.project.write("flow.yaml", FLOW)
        self.project.write("nodes/rows.sql", "SELECT md5(range::TEXT) AS h FROM range($n::INT)")
        self.project.write("nodes/total.sql", "SELECT count(*) AS n FROM r")
        self.project.run()

    def counts(self):
        """Of the result, the export and the published file."""
        exported = (self.project.folder / "exports/dev/rows.csv").read_text()
        return [
            int(self.project.rows("FROM total")[0]),
            exported.count("\n") - 1,
            int(self.project.rows("SELECT count(*) FROM rows", "--db", "out.duckdb")[0]),
        ]

    def test_a_disk_that_fills_at_any_point(self):
        folder = self.project.folder
        self.enterContext(own_disk(folder, "64m"))
        self.begin()
        failures = 0
        for free in range(0, 16 << 20, 96 << 10):
            remount(folder, f"size={shutil.disk_usage(folder).used + free}")
            done = self.project.attempt("run", "--param", "n=10000")
            if done.returncode == 0:
                break
            failures += 1
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertRegex(done.stderr, "No space left on device|disk is full")
            # Readers need no room, and each of the three is whole.
            self.assertLessEqual(set(self.counts()), {1000, 10000}, done.stderr)
        self.assertGreater(failures, 5)
        self.assertEqual(self.counts(), [10000] * 3)

    def test_a_read_only_project_can_be_read_and_not_run(self):
        self.enterContext(own_disk(self.project.folder, "64m"))
        self.begin()
        remount(self.project.folder, "ro")
        for command in ["run", "gc"]:
            done = self.project.attempt(command)
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertIn("Read-only file system", done.stderr)
        self.assertEqual(self.counts(), [1000] * 3)
        self.assertIn("valid", self.project.weir("status"))
        self.project.weir("check")

    def test_two_runs_a_collector_and_a_reader_at_once(self):
        self.begin()

        def repeat(arguments):
            return [self.project.weir(*arguments(turn)) for turn in range(8)]

        with ThreadPoolExecutor(4) as pool:
            *_, read = pool.map(
                repeat,
                [
                    lambda turn: ["run", "--param", f"n={2000 + turn}"],
                    lambda turn: ["run", "--param", f"n={3000 + turn}"],
                    lambda _: ["gc"],
                    lambda _: ["query", "SELECT n = (SELECT count(*) FROM rows) FROM total"],
                ],
            )
        self.assertEqual([text for text in read if "true" not in text], [])
        self.assertIn(self.counts(), [[2007] * 3, [3007] * 3])

    def test_a_damaged_state_database_is_named_and_never_misread(self):
        self.begin()
        state = self.project.folder / ".weir/state.db"
        whole, generator = state.read_bytes(), random.Random(1)
        damaged = [whole[: len(whole) // 2]] + [
            whole[:at] + generator.randbytes(4096) + whole[at + 4096 :]
            for at in range(0, len(whole), 4096)
        ]
        for content in damaged:
            for side in state.parent.glob("state.db-*"):
                side.unlink()
            state.write_bytes(content)
            for command in ["gc", "run"]:
                done = self.project.attempt(command)
                if done.returncode != 0:
                    self.assertEqual(done.returncode, 1, done.stderr)
                    self.assertRegex(done.stderr, r"state\.db is damaged[\s\S]*hint: ")
            if done.returncode == 0:
                self.assertEqual(self.counts(), [1000] * 3)
        state.unlink()
        self.project.run()
        self.assertEqual(self.counts(), [1000] * 3)

    def test_a_damaged_result_is_refused_and_then_computed_again(self):
        self.begin()
        with open(self.project.folder / "outputs/rows/default.parquet", "r+b") as result:
            result.seek(1000)
            result.write(b"damage")
        shown = self.project.attempt("show", "rows")
        self.assertEqual((shown.returncode, shown.stdout), (1, ""))
        self.assertIn("altered", shown.stderr)
        self.assertEqual(self.project.run()["rows"], "ran")
        self.assertEqual(self.project.rows("SELECT count(*) FROM rows WHERE h ~ '\\w+'"), ["1000"])

    def test_data_of_ten_times_the_memory_limit(self):
        nodes = [{"id": "big", "keep": True}, {"id": "sorted", "in": {"b": "big"}}]
        self.project.write_flow(nodes, memory_limit="100MB")
        # 10 million rows of 104 bytes.
        self.project.write(
            "nodes/big.sql", "SELECT range AS i, repeat(md5(i::TEXT), 3) AS t FROM range(10000000)"
        )
        self.project.write("nodes/sorted.sql", "FROM b ORDER BY hash(i)")
        self.project.run()
        digest = "SELECT count(*), sum(hash(i, t)) FROM "
        self.assertEqual(self.project.rows(digest + "sorted"), self.project.rows(digest + "big"))
        self.assertFalse(os.path.exists(self.project.folder / ".weir/staging"))

    def test_wide_rows_whose_usual_row_group_does_not_fit(self):
        self.project.write_flow([{"id": "wide"}], memory_limit="100MB")
        self.project.write(
            "nodes/wide.sql", "SELECT repeat(md5(range::TEXT), 64) FROM range(130000)"
        )
        self.project.run()
        self.assertEqual(self.project.rows("SELECT count(*) FROM wide"), ["130000"])
