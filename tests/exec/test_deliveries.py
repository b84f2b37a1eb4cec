"""What leaves Weir arrives whole and once, whatever breaks and whoever else writes there."""

import itertools
import json
import signal
import sqlite3
from contextlib import closing

from tests.support.preloads import fault
from tests.support.project import ProjectTest, run_sqlite
from tests.support.servers import wait_until

PARTS = """-- @input source
-- @param destination: destination = "parts"
COPY (SELECT n, 1 AS v FROM {{ source }}) TO {{ destination }} (FORMAT CSV, PARTITION_BY (n));
"""


def export(name, template, **params):
    return {"id": name, "template": template, "in": {"source": "a"}, "params": params}


class Deliveries(ProjectTest):
    def write_project(self):
        self.project.write("nodes/a.sql", "SELECT $n AS n")
        self.project.write("nodes/parts.sql", PARTS)
        app = {"type": "sqlite", "path": "app.db", "capabilities": ["read", "write"]}
        self.project.write("connections.yaml", json.dumps({"app": app}))
        self.project.write_flow(
            [
                {"id": "a", "in": {"n": "params.n"}},
                export("file", "export_csv", destination="a.csv"),
                {"id": "parts", "in": {"source": "a"}},
                export("first", "export_table", connection="app", table="first"),
                export("second", "export_table", connection="app", table="second"),
            ],
            variables={"n": 0},
            publish={"path": "w.duckdb", "tables": {"t": "a"}},
        )
        self.project.run()

    def copies(self, n):
        with closing(sqlite3.connect(self.project.folder / "app.db")) as database:
            count = "SELECT count(*) FROM {} WHERE n = ?"
            return [
                database.execute(count.format(t), [n]).fetchone()[0] for t in ["first", "second"]
            ]

    def arrived(self, n):
        """Whether each destination has it."""
        folder = self.project.folder
        published = self.project.rows("FROM t", "--db", "w.duckdb")
        return {
            "exports/dev/a.csv": (folder / "exports/dev/a.csv").read_text() == f"n\n{n}\n",
            "exports/dev/parts": (folder / f"exports/dev/parts/n={n}").exists(),
            "w.duckdb": published == [str(n)],
        } | dict(zip(["app.first", "app.second"], map(bool, self.copies(n)), strict=True))

    def last_run(self):
        return json.loads(self.project.weir("log", "--json"))["runs"][0]

    def kill_at_each_step(self, values):
        """Returns each number of deliveries that a kill left."""
        left = set()
        for step, n in enumerate(values, 1):
            before, log = self.last_run()["run"], self.project.folder / "fault.log"
            self.project.attempt("run", f"--param=n={n}", **fault("kill", step, log))
            if not log.exists():
                break
            run = self.last_run()
            missing = {place for place, is_there in self.arrived(n).items() if not is_there}
            if run["run"] == before:
                self.assertEqual(len(missing), 5, step)
                continue
            self.assertLessEqual(missing, set(run.get("undelivered", [])), step)
            if run["status"] == "ok":
                self.assertEqual(missing, set(), step)
                continue
            left.add(len(missing))
            status = json.loads(self.project.weir("status", "--json"))
            self.assertEqual(status["undelivered"], run["undelivered"])
            # A run that exports nothing of its own finishes them too.
            only = ["--select", "a"] if step % 2 else []
            self.project.run(f"--param=n={n}", *only)
            self.assertTrue(all(self.arrived(n).values()), step)
            self.assertEqual(self.copies(n), [1, 1], step)
            self.assertNotIn("still to deliver", self.project.weir("log"))
        return left - {0}

    def test_a_run_that_is_killed_at_each_step_is_finished_by_the_next(self):
        self.write_project()
        values, left, wanted = itertools.count(1), set(), {1, 2, 3, 4, 5}
        # Runs differ by a few calls, so one sweep can step over the gap between two deliveries.
        for _ in range(4):
            if left != wanted:
                left |= self.kill_at_each_step(values)
        self.assertEqual(left, wanted)

    def test_a_run_after_a_failed_delivery_repeats_no_write(self):
        self.write_project()
        database = self.project.folder / "app.db"
        refuse = "CREATE TRIGGER t BEFORE INSERT ON second BEGIN SELECT raise(ABORT, 'full'); END"
        for n, cleanup in [(1, ""), (2, "DELETE FROM first WHERE n = 2")]:
            run_sqlite(database, refuse)
            self.assertIn("full", self.project.attempt("run", f"--param=n={n}").stderr)
            self.assertEqual((self.last_run()["status"], self.copies(n)), ("failed", [1, 0]))
            run_sqlite(database, f"DROP TRIGGER t; {cleanup}")
            for copies in [1, 2]:
                self.project.run(f"--param=n={n}")
                self.assertEqual(self.copies(n), [copies, copies])
        self.assertEqual(list((self.project.folder / ".weir/outbox").iterdir()), [])

    def test_a_run_after_a_failed_delivery_appends_only_the_rows_that_are_new(self):
        self.write_project()
        database = self.project.folder / "app.db"
        refuse = "CREATE TRIGGER t BEFORE INSERT ON second BEGIN SELECT raise(ABORT, 'full'); END"
        run_sqlite(database, refuse)
        for rows, cleanup, copies in [
            ([1, 1, 2], "", [2, 1, 0]),
            ([1, 2, 3], "", [2, 1, 1]),
            ([1, 1, 1, 3], "DELETE FROM first", [3, 1, 1]),
            ([1, 2, 2], "DROP TRIGGER t", [1, 2, 0]),
            ([1, 2], "", [1, 2, 0]),
            ([1, 2], "", [2, 3, 0]),
        ]:
            self.project.write("nodes/a.sql", f"SELECT unnest({rows}) + $n AS n")
            self.project.attempt("run")
            self.assertEqual([self.copies(n)[0] for n in [1, 2, 3]], copies, rows)
            run_sqlite(database, cleanup)
        self.assertEqual(list((self.project.folder / ".weir/outbox").iterdir()), [])

    def test_a_run_after_a_failed_file_export_repeats_no_write(self):
        self.write_project()
        self.project.write("nodes/parts.sql", PARTS.replace("1 AS v", "error('no') AS v"))
        self.assertEqual(self.project.attempt("run", "--param=n=1").returncode, 1)
        self.project.write("nodes/parts.sql", PARTS)
        for copies in [1, 2]:
            self.project.run("--param=n=1")
            self.assertEqual(self.copies(1), [copies, copies])

    def fail_second(self):
        database = self.project.folder / "app.db"
        run_sqlite(database, "ALTER TABLE second RENAME n TO other")
        self.assertEqual(self.project.attempt("run", "--param=n=1").returncode, 1)
        run_sqlite(database, "ALTER TABLE second RENAME other TO n")

    def test_a_selection_does_not_finish_a_run_whose_failed_export_it_leaves_out(self):
        self.write_project()
        self.fail_second()
        for selected, copies in [("first", [1, 0]), ("second", [1, 1]), ("first", [1, 1])]:
            self.project.run("--param=n=1", "--select", selected)
            self.assertEqual(self.copies(1), copies)
        self.project.run("--param=n=1", "--select", "first")
        self.assertEqual(self.copies(1), [2, 1])

    def test_a_whole_run_after_a_retry_of_the_failed_export_repeats_no_write(self):
        self.write_project()
        self.fail_second()
        for selection, copies in [(["--select", "second"], 1), ([], 1), ([], 2)]:
            self.project.run("--param=n=1", *selection)
            self.assertEqual(self.copies(1), [copies, copies])

    def test_a_failed_export_is_still_owed_under_another_name(self):
        self.write_project()
        self.fail_second()
        self.write_appends({"first": "first", "renamed": "second"})
        self.project.run("--select", "first")
        self.project.run()
        self.assertEqual(self.copies(1), [1, 1])

    def write_appends(self, tables, **params):
        """`tables` has the table of each node."""
        nodes = [
            export(name, "export_table", connection="app", table=table, **params)
            for name, table in tables.items()
        ]
        self.project.write_flow([{"id": "a", "in": {"n": "params.n"}}, *nodes], variables={"n": 1})

    def test_a_failed_export_is_still_owed_under_another_name_and_spelling(self):
        self.write_project()
        self.fail_second()
        self.write_appends({"first": "first", "renamed": "SECOND"}, schema="main")
        self.project.run("--select", "renamed")
        self.project.run()
        self.assertEqual(self.copies(1), [1, 1])

    def test_a_flow_that_is_renamed_before_its_retry_repeats_no_write(self):
        self.write_project()
        self.fail_second()
        (self.project.folder / "flow.yaml").rename(self.project.folder / "daily.yaml")
        for copies in [1, 2]:
            self.project.run("daily.yaml", "--param=n=1")
            self.assertEqual(self.copies(1), [copies, copies])

    def test_exports_that_swap_their_names_repeat_no_write(self):
        self.write_project()
        self.fail_second()
        self.write_appends({"second": "first", "first": "second"})
        self.project.run()
        self.assertEqual(self.copies(1), [1, 1])

    def test_an_export_that_fails_in_runs_of_its_own_keeps_no_other_from_appending(self):
        self.write_project()
        database = self.project.folder / "app.db"
        run_sqlite(database, "ALTER TABLE first RENAME n TO x; ALTER TABLE second RENAME n TO x")
        for selected in ["first", "second"]:
            run = self.project.attempt("run", "--param=n=1", "--select", selected)
            self.assertEqual(run.returncode, 1)
        run_sqlite(database, "ALTER TABLE first RENAME x TO n; ALTER TABLE second RENAME x TO n")
        for copies in [1, 2]:
            self.project.run("--param=n=1", "--select", "first")
            self.assertEqual(self.copies(1), [copies, 0])

    def test_a_retry_asks_once_about_rows_that_were_taken_out_again(self):
        self.write_project()
        database = self.project.folder / "app.db"
        self.project.write("nodes/a.sql", "SELECT unnest([1, 2, 3]) * $n AS n")
        self.fail_second()
        run_sqlite(database, "DELETE FROM first WHERE n > 1")
        asked = self.project.attempt("run", "--param=n=1")
        self.assertEqual(asked.returncode, 1)
        self.assertIn("appended 3 rows to 'first', and rows have been changed", asked.stderr)
        self.project.run("--param=n=1")
        self.assertEqual([self.copies(n) for n in [1, 2]], [[1, 1], [0, 1]])

    def test_a_value_of_an_earlier_type_does_not_pass_for_a_new_null(self):
        self.write_project()
        self.project.write("nodes/a.sql", "SELECT 1000 + $n AS n")
        self.fail_second()
        self.project.write("nodes/a.sql", "SELECT nullif($n, 0)::TINYINT AS n")
        self.project.run()
        with closing(sqlite3.connect(self.project.folder / "app.db")) as database:
            self.assertEqual(
                database.execute("SELECT n FROM first").fetchall(), [(0,), (1001,), (None,)]
            )

    def test_a_write_is_not_repeated_after_its_node_and_columns_were_edited(self):
        self.write_project()
        self.fail_second()
        run_sqlite(self.project.folder / "app.db", "ALTER TABLE first ADD more")
        self.project.write("nodes/a.sql", "SELECT unnest([1, 2])::SMALLINT AS n, 'x' AS more")
        self.project.write_flow(
            [{"id": "a"}, export("renamed", "export_table", connection="app", table="first")]
        )
        for copies in [1, 2]:
            self.project.run()
            self.assertEqual([self.copies(n)[0] for n in [1, 2]], [copies, copies])

    def test_a_replace_goes_again_after_a_failed_delivery(self):
        self.write_project()
        database = self.project.folder / "app.db"
        nodes = [
            export(name, "export_table", connection="app", table=name, mode="replace")
            for name in ["first", "second"]
        ]
        self.project.write_flow([{"id": "a", "in": {"n": "params.n"}}, *nodes], variables={"n": 1})
        run_sqlite(database, "ALTER TABLE second RENAME n TO other")
        self.assertEqual(self.project.attempt("run").returncode, 1)
        run_sqlite(database, "ALTER TABLE second RENAME other TO n; UPDATE first SET n = 2")
        self.project.run()
        self.assertEqual(self.copies(1), [1, 1])

    def test_two_projects_that_export_to_one_path_each_deliver_their_own_file(self):
        share = self.new_project().folder
        projects = [self.project, self.new_project()]
        for project, rows in zip(projects, [3_000_000, 1], strict=True):
            entry = {"type": "folder", "path": str(share), "capabilities": ["write"]}
            project.write("connections.yaml", json.dumps({"share": entry}))
            project.write("nodes/a.sql", f"SELECT md5(range::TEXT) AS v FROM range({rows})")
            out = export("out", "export_csv", connection="share", destination="x.csv")
            project.write_flow([{"id": "a"}, out])
        slow = projects[0].start("run")
        wait_until(lambda: list(share.iterdir()), "the first export to start")
        slow.send_signal(signal.SIGSTOP)
        projects[1].run()
        self.assertEqual((share / "x.csv").stat().st_size, 2 + 33)
        slow.send_signal(signal.SIGCONT)
        self.assertIn("ok:", slow.communicate(timeout=120)[1])
        self.assertEqual([file.stat().st_size for file in share.iterdir()], [2 + 33 * 3_000_000])
