"""Accumulated tables under kills, a moving clock, random histories and other languages."""

import itertools
import json
import os
import signal
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from unittest import mock

from tests.exec import random_tables
from tests.support.interpreters import interpreters
from tests.support.preloads import Clock, fault
from tests.support.project import ProjectTest
from tests.support.servers import wait_until


class RandomTables(ProjectTest):
    def agree(self, *modes):
        seen = sum((random_tables.try_seeds(mode, range(2)) for mode in modes), Counter())
        self.assertLessEqual({"run", "killed before", "guard", "columns", "rollback"}, set(seen))

    def test_append_and_merge_agree_with_their_models(self):
        self.agree("append", "merge", "timed merge")

    def test_history_agrees_with_its_models(self):
        self.agree("history", "timed history")

    def test_periods_and_incremental_loads_agree_with_their_models(self):
        self.agree("periods", "incremental")


class TableSweep(ProjectTest):
    def sweep(self, kind):
        self.enterContext(mock.patch.dict(os.environ, WEIR_FAULT_BRIEF="1"))
        self.project.write("nodes/a.sql", "SELECT $n AS n")
        self.project.write("nodes/b.sql", "SELECT 1 AS id, max(n) AS n FROM a")
        self.project.write_flow(
            [
                {"id": "a", "in": {"n": "params.n"}, "accumulate": {"mode": "append"}},
                {"id": "b", "in": {"a": "a"}, "accumulate": {"mode": "history", "key": "id"}},
            ],
            variables={"n": 0},
        )
        self.project.run()
        counts = "SELECT count(*), count(DISTINCT n), (SELECT count(*) FROM b) FROM a"
        log, outcomes = self.project.folder / "fault.log", set()
        for step in itertools.count(1):
            old, new = ([f"{n},{n},{n}"] for n in [step, step + 1])
            done = self.project.attempt("run", f"--param=n={step}", **fault(kind, step, log))
            if not log.exists():
                break
            where = f"{kind} at call {step}, {log.read_text()}: {done.stderr}"
            rows = self.project.rows(counts)
            self.assertIn(rows, [new] if done.returncode == 0 else [old, new], where)
            outcomes.add(rows == new)
            self.project.run(f"--param=n={step}")
            self.assertEqual(self.project.rows(counts), new, where)
        self.assertEqual(outcomes, {False, True})
        tables = self.project.folder / "weir-data/tables"
        self.assertEqual(len(list(tables.glob("states/*"))), 2 * 11)

    def test_two_tables_change_together_whenever_the_run_is_killed(self):
        self.sweep("kill")

    def test_two_tables_change_together_whichever_call_fails(self):
        self.sweep("fail")


class Periods(ProjectTest):
    def messages(self, *arguments, **variables):
        report = json.loads(self.project.weir("run", "--json", *arguments, **variables))
        return [message["message"] for message in report["nodes"][-1]["messages"]]

    def test_runs_that_were_missed_for_three_days_are_made_up(self):
        today = datetime.now(UTC)
        self.project.write("nodes/days.sql", "SELECT $period_start::DATE AS day")
        periods = {"every": "day", "from": str(today.date() - timedelta(days=2))}
        self.project.write_flow([{"id": "days", "periods": periods}])
        clock = Clock(self.new_project().folder)
        to_noon = (12 - today.hour) * 3600
        for ahead, said in [(0, "2 of 2"), (0, None), (0, None), (3, "3 of 5"), (4, "1 of 6")]:
            clock.set_ahead(wall=to_noon + ahead * 86400)
            computed = self.messages(**clock.variables)[:1]
            self.assertEqual(computed, [f"computed {said} periods"] if said else [])
        span = "SELECT count(*), count(DISTINCT day), max(day) - min(day) FROM days"
        self.assertEqual(self.project.rows(span), ["6,6,5"])

    def count_kept_parts(self):
        with closing(sqlite3.connect(self.project.folder / ".weir/state.db")) as state:
            return state.execute("SELECT count(*) FROM parts").fetchone()[0]

    def test_a_backfill_of_a_year_is_stopped_twice_and_resumed(self):
        self.project.write("v.csv", "v\n1\n")
        slow = "SELECT $period_start::DATE AS day, v, count(hash(range)) AS n FROM v, range(300000)"
        self.project.write("nodes/days.sql", slow + " GROUP BY v")
        periods = {"every": "day", "from": "2024-01-01", "to": "2024-12-31"}
        source = {"id": "v", "kind": "source", "path": "v.csv"}
        self.project.write_flow([source, {"id": "days", "in": {"v": "v"}, "periods": periods}])
        self.project.run()
        self.project.write("v.csv", "v\n2\n")
        for arguments, stop, least in [
            (["--backfill", "2024-01-01..2024-12-31"], signal.SIGKILL, 20),
            ([], signal.SIGINT, 80),
        ]:
            process = self.project.start("run", *arguments, WEIR_SAVE_AT_ONCE="1")
            wait_until(lambda least=least: self.count_kept_parts() > least, "finished periods")
            process.send_signal(stop)
            process.communicate()
            self.assertEqual(self.project.rows("SELECT sum(v) FROM days"), ["366"])
        said = self.messages()[0]
        self.assertRegex(said, r"and took (8\d|9\d|\d{3}) from a run that was stopped")
        self.assertEqual(self.project.rows("SELECT sum(v), count(*) FROM days"), ["732,366"])
        self.assertEqual(self.project.run()["days"], "cached")


class OtherLanguages(ProjectTest):
    def test_a_python_node_merges_and_takes_periods(self):
        frame = "import pandas\ndef run({0}): return pandas.DataFrame({{'id': [1, {1}], 'v': {0}}})"
        self.project.write("nodes/merged.py", frame.format("n", "n"))
        self.project.write("nodes/days.py", frame.format("day", "day.day"))
        python = {"kind": "python"}
        merge = {"accumulate": {"mode": "merge", "key": ["id"]}, "in": {"n": "params.n"}}
        periods = {"every": "day", "from": "2024-01-02", "to": "2024-01-03"}
        days = {"periods": periods, "params": {"day": "{{ period.start }}"}}
        self.project.write_flow(
            [{"id": "merged"} | python | merge, {"id": "days"} | python | days],
            variables={"n": 2},
            interpreters={"python": interpreters()["python"]},
        )
        self.project.run()
        self.assertEqual(self.project.run("--param=n=3"), {"merged": "ran", "days": "cached"})
        self.assertEqual(self.project.rows("FROM merged ORDER BY id"), ["1,3", "2,2", "3,3"])
        self.assertEqual(self.project.rows("SELECT id FROM days"), ["1", "2", "1", "3"])
