"""Random batches, kills, failed checks, new columns and rollbacks, against a model of each mode.

python3 -m tests.exec.random_tables FIRST COUNT tries that many seeds of each mode.
"""

import copy
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta

from tests.exec import table_models as models
from tests.support.preloads import fault
from tests.support.project import Project, run_sqlite

STEPS = 25
BY_ID = {"key": ["id"]}
TIMED = BY_ID | {"changed_at": "at"}
DAYS = {"every": "day", "from": "2024-01-01", "to": "{{ var.to }}"}
MODES = {
    "append": (models.Append, {"accumulate": {"mode": "append"}}),
    "merge": (models.Merge, {"accumulate": {"mode": "merge"} | BY_ID}),
    "timed merge": (models.TimedMerge, {"accumulate": {"mode": "merge"} | TIMED}),
    "history": (models.History, {"accumulate": {"mode": "history"} | BY_ID}),
    "timed history": (
        models.TimedHistory,
        {"accumulate": {"mode": "history", "deletes": "keep"} | TIMED},
    ),
    "periods": (models.Periods, {"periods": DAYS | {"lookback": models.Periods.LOOKBACK}}),
    "incremental": (models.Mirror, {"incremental": {"cursor": "at"} | BY_ID}),
}
KEPT = """-- @input t
-- @param fails: boolean
-- @output rows
FROM {{ t }} %s;
-- @test own
SELECT 1 WHERE {{ fails }};
"""
GUARD = "-- @input rows\n-- @param fails: boolean\n-- @test guard\nSELECT 1 WHERE {{ fails }};"
IN_PERIOD = 'WHERE "at" >= {{ period.start }} AND "at" < {{ period.end }}'


def day(number):
    return date(2024, 1, 1) + timedelta(days=number)


def as_text(rows):
    return sorted(json.dumps(row, sort_keys=True) for row in rows)


class Trial:
    """One project. `states` has a model for each state of its table, by number."""

    def __init__(self, folder, mode, seed):
        self.project, self.mode = Project(folder), mode
        self.random = random.Random(f"{mode} {seed}")
        self.new_model, self.settings = MODES[mode]
        self.model, self.states = self.new_model(), {}
        self.columns, self.source, self.days = ["id", "t", "v"], [], 1
        self.halves, self.step, self.seen = False, 0, Counter()
        self.project.write("nodes/kept.sql", KEPT % (IN_PERIOD if mode == "periods" else ""))
        self.project.write("nodes/guard.sql", GUARD)
        self.project.write("nodes/total.sql", "SELECT count(*) AS n, count(id) AS ids FROM kept")
        self.project.write("connections.yaml", "app: {type: sqlite, path: app.db}")

    def write_flow(self, failing):
        load = {"template": "load_table", "params": {"connection": "app", "table": "source"}}
        nodes = [
            {"id": "t"} | load,
            {"id": "kept", "in": {"t": "t"}, "params": {"fails": failing == "test"}},
            {"id": "guard", "in": {"rows": "kept"}, "params": {"fails": failing == "guard"}},
            {"id": "total", "in": {"kept": "kept"}},
        ]
        if self.mode == "incremental":
            nodes = [{"id": "kept"} | load, *nodes[2:]]
        nodes[-3] |= self.settings | {"earlier_states": STEPS * 2}
        self.project.write_flow(nodes, variables={"to": str(day(self.days - 1))})

    def new_row(self, key, times):
        row = {"id": key, "t": self.random.choice(times), "v": self.random.randrange(3)}
        row["v"] += 0.5 if self.halves and self.random.random() < 0.3 else 0
        row["note"] = self.random.choice(["a", "b", None])
        return {name: row[name] for name in self.columns if row[name] is not None}

    def change_source(self):
        keys = [None, *range(60)]
        chosen = self.random.sample(keys, self.random.choice([0, 1, 3, 10, 45]))
        if self.mode == "incremental":
            # A change moves its row's cursor, forward or back.
            old = {row.get("id"): row for row in self.source}
            for key in chosen:
                was = old.pop(key, {}).get("t")
                if self.random.random() < 0.7:
                    old[key] = self.new_row(key, [t for t in range(self.step + 3) if t != was])
            self.source = list(old.values())
        elif self.mode == "periods":
            self.days += self.random.choice([0, 1, 1, 4])
            self.source = [row for row in self.source if self.random.random() < 0.97]
            self.source += [self.new_row(key, range(self.days + 1)) for key in chosen]
        else:
            again = self.random.sample(chosen, len(chosen) // 3) * (self.random.random() < 0.3)
            # A history closes the keys that do not come, so its source is mostly as it was.
            share = 0.8 if self.mode == "history" and chosen else 0
            old = {row.get("id"): row for row in self.source if self.random.random() < share}
            self.source = [row for key, row in old.items() if key not in chosen]
            self.source += [self.new_row(key, range(40)) for key in chosen + again]

    def change_columns(self):
        if self.random.random() < 0.4:
            self.halves = True
        else:
            self.columns = ["id", "t", "v"] + ["note"] * ("note" not in self.columns)
        self.source = [{n: v for n, v in row.items() if n in self.columns} for row in self.source]

    def write_source(self):
        types = {"id": "INTEGER", "t": "INTEGER", "v": "REAL" if self.halves else "INTEGER"}
        declared = ", ".join(f"{name} {types.get(name, 'TEXT')}" for name in self.columns)
        script = f"DROP TABLE IF EXISTS source; CREATE TABLE source (at DATE, {declared}); BEGIN;"
        for row in self.source:
            values = [repr(row[name]) if name in row else "NULL" for name in self.columns]
            script += f"INSERT INTO source VALUES ('{day(row['t'])}', {', '.join(values)});"
        run_sqlite(self.project.folder / "app.db", script + "COMMIT")

    def table(self):
        """Its rows as the model has them, and the number of its state."""
        states = json.loads(self.project.weir("tables", "--json"))["tables"][0]["states"]
        if not states:
            return [], 0
        rows = json.loads(self.project.weir("query", "FROM kept", "--format", "json"))
        for row in rows:
            self.check(row.pop("at") == str(day(row["t"])), "a row is in pieces")
            for column, name in [("valid_from", "since"), ("valid_to", "until")]:
                row[name] = row.pop(column, None)
            row["v"] = row["v"] if row["v"] % 1 else int(row["v"])
        rows = [{name: value for name, value in row.items() if value is not None} for row in rows]
        return rows, next(state["state"] for state in states if state["current"])

    def agrees(self, rows, model):
        """Times are compared by their order alone."""

        def ranked(some):
            times = sorted({row[n] for row in some for n in ["since", "until"] if n in row})
            return as_text(
                row | {n: times.index(row[n]) for n in ["since", "until"] if n in row}
                for row in some
            )

        return ranked(rows) == ranked(model.visible())

    def check(self, holds, what):
        assert holds, f"{self.mode}, step {self.step}: {what}"

    def attempt(self, arguments, kill_at=None):
        variables = {"WEIR_PART_ROWS": "1", "WEIR_SAVE_AT_ONCE": "1"}
        if kill_at:
            variables |= fault("kill", kill_at, self.project.folder / "fault.log")
        return self.project.attempt("run", *arguments, **variables)

    def run(self, event):
        arguments, asked = [], {}
        expected = self.new_model() if event == "rebuild" else copy.deepcopy(self.model)
        arguments += {"rebuild": ["--rebuild", "kept"], "force": ["--force"]}.get(event, [])
        if self.mode == "periods":
            first = self.random.randrange(self.days)
            asked = {
                "days": self.days,
                "asked": range(first, self.days)[: self.random.choice([0, 3])],
            }
            if asked["asked"]:
                arguments += ["--backfill", f"{day(first)}..{day(asked['asked'][-1])}"]
        is_taken = expected.take(copy.deepcopy(self.source), self.columns, self.step, **asked)
        self.write_source()
        if event in ["test", "guard"]:
            self.write_flow(event if self.mode != "incremental" else "guard")
            self.check(self.attempt(arguments).returncode == 1, f"its {event} did not fail")
            self.check(self.agrees(self.table()[0], self.model), f"it changed past its {event}")
        self.write_flow(None)
        if event == "kill":
            killed = self.attempt(arguments, self.random.randrange(1, 160)).returncode == -9
            rows = self.table()[0]
            is_old = self.agrees(rows, self.model)
            self.check(is_old or (is_taken and self.agrees(rows, expected)), "a kill left a mix")
            self.seen["killed before" if is_old else "killed after"] += killed
        done = self.attempt(arguments)
        self.check(done.returncode == (0 if is_taken else 1), done.stderr)
        self.seen[event if is_taken else "refused"] += 1
        if is_taken:
            self.model = expected
            visible = expected.visible()
            total = [f"{len(visible)},{sum('id' in row for row in visible)}"]
            self.check(self.project.rows("FROM total") == total, "its reader is wrong")

    def roll_back(self, state):
        earlier = [number for number in self.states if number not in [0, state]]
        if earlier:
            number = self.random.choice(earlier)
            self.project.weir("rollback", "--node", "kept", "--to", str(number))
            self.model = self.states[number]
            self.seen["rollback"] += 1

    def play(self):
        events = ["run"] * 4 + ["kill"] * 3 + ["test", "guard", "force", "columns", "columns"]
        events += ["rollback", "rollback", "rebuild", "again", "forget", "gc"]
        state = 0
        self.write_flow(None)
        for self.step in range(1, STEPS + 1):
            event = self.random.choice(events)
            if event == "rollback":
                self.roll_back(state)
            elif event == "forget":
                shutil.rmtree(self.project.folder / ".weir", ignore_errors=True)
            elif event == "gc":
                self.project.weir("gc")
            else:
                if event == "columns":
                    self.change_columns()
                if event != "again":
                    self.change_source()
                self.run(event)
            rows, state = self.table()
            wanted = self.model.visible()
            self.check(
                self.agrees(rows, self.model), f"{event}\n{as_text(rows)}\n{as_text(wanted)}"
            )
            self.states[state] = self.model
        return self.seen


def try_seeds(mode, seeds):
    seen = Counter()
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            try:
                seen += Trial(folder, mode, seed).play()
            except AssertionError as error:
                raise AssertionError(f"seed {seed}: {error}") from error
    return seen


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    for name in sys.argv[3:] or MODES:
        print(name, dict(try_seeds(name, range(first, first + count))), flush=True)
