"""What PostgreSQL, MySQL and MariaDB have in common, on top of the conformance suite."""

import json
import random
import shutil
import subprocess
import threading
from contextlib import contextmanager

from tests.worker.drivers.relay import relay

INCREMENTS = {
    "by_number": ("id, changed, status, amount", {"cursor": "changed", "key": ["id"]}),
    "by_text": ("code, changed, amount", {"cursor": "changed", "key": ["code"], "overlap": "2m"}),
    "by_two": ("shop, id, version, amount", {"cursor": "version", "key": ["shop", "id"]}),
    "by_repeats": ("id % 4000 AS slot, version, amount", {"cursor": "version", "key": ["slot"]}),
    "by_day": ("id, CAST(changed AS date) AS on_day, status", {"cursor": "on_day"}),
    "keyless": ("id, changed, amount", {"cursor": "changed"}),
}


def contents(project, *where):
    """The rows of each table, with their columns' names, as one text."""
    texts = ", ".join(
        f"(SELECT string_agg(t::VARCHAR, ' ' ORDER BY t) FROM {name} t) AS {name}"
        for name in INCREMENTS
    )
    [row] = json.loads(project.weir("query", *where, f"SELECT {texts}", "--format=json"))
    return row


class Writer:
    """Makes random changes to the table `sales`. Each gives its row a cursor of its own."""

    def __init__(self, seed):
        self.random, self.tick, self.ids = random.Random(seed), 0, list(range(1, 10_001))

    def cursors(self, age=0):
        self.tick += 1
        second = 1_000_000 + self.tick * 30 - age * 30
        day, second = divmod(second, 86_400)
        clock = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.{self.tick:06}"
        return f"'2024-01-{day + 1:02} {clock}'", (
            1_000_000 + self.tick - age
        ) * 100_000 + self.tick

    def row(self, number, changed, version):
        shop = self.random.choice(["NULL", "'north'", "'süd'"])
        code = f"'{self.random.getrandbits(96):x}'"
        return f"({number}, {code}, {shop}, {changed}, {version}, 'open', {self.tick}.25)"

    def first_rows(self):
        return "INSERT INTO sales VALUES " + ", ".join(
            self.row(n, *self.cursors()) for n in self.ids
        )

    def insert(self, cursors):
        self.ids.append(self.random.choice([1, -1, 1_000_003]) * (10_000 + self.tick))
        return f"INSERT INTO sales VALUES {self.row(self.ids[-1], *cursors)}"

    def update(self, cursors, more=""):
        values = f"changed = {cursors[0]}, version = {cursors[1]}, amount = amount + 1{more}"
        return f"UPDATE sales SET {values} WHERE id = {self.random.choice(self.ids)}"

    def change(self):
        late = self.cursors(self.random.randrange(1, 9_000))
        return self.random.choice(
            [
                lambda: self.insert(self.cursors()),
                lambda: self.insert(late),
                lambda: self.insert(("NULL", late[1])),
                lambda: self.insert(("'2204-01-01 00:00:00'", late[1])),
                lambda: self.update(self.cursors()),
                lambda: self.update(late),
                lambda: self.update(self.cursors(), ", status = 'void'"),
                lambda: f"DELETE FROM sales WHERE id = {self.random.choice(self.ids)}",
            ]
        )()


class TransactionalSuite:
    """Mixed into a DatabaseTest, which sets these."""

    timestamp_type = None
    pause = None  # A query for one row, that takes a moment.

    @contextmanager
    def session(self):
        """Yields a function that runs statements in one session, and waits for them."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(self.server.client(), **pipes) as client:

            def run(statements):
                client.stdin.write(f"{statements}; SELECT 'done';\n")
                client.stdin.flush()
                self.assertEqual(client.stdout.readline(), "done\n")

            yield run

    def test_every_refresh_and_run_after_random_changes_equals_a_full_one(self):
        writer = Writer(seed=13)
        self.server.sql(
            f"CREATE TABLE sales (id bigint PRIMARY KEY, code varchar(40), shop varchar(9), "
            f"changed {self.timestamp_type}, version bigint, status varchar(9), "
            "amount decimal(12,2));" + writer.first_rows()
        )
        queries, nodes = [], []
        for name, (columns, settings) in INCREMENTS.items():
            query = f"SELECT {columns} FROM sales WHERE status <> 'void'"
            self.project.write(f"{name}.sql", query)
            load = {"template": "load_query", "params": {"connection": "db", "query": query}}
            nodes.append({"id": name, "incremental": settings} | load)
            queries.append({"table": name, "incremental": settings})
        self.write_queries(queries)
        full = self.new_project()
        shutil.copytree(self.project.folder, full.folder, dirs_exist_ok=True)
        self.write_connections()
        self.project.write_flow(nodes)
        self.project.weir("refresh")
        self.project.weir("run", WEIR_PART_ROWS="100")

        with self.session() as slow:
            for round_number in range(10):
                # This row gets its cursor now, and commits after the refresh has passed that.
                slow(f"COMMIT; BEGIN; {writer.insert(writer.cursors())}")
                uncommitted = writer.ids.pop()
                changes = [writer.change() for _ in range(writer.random.choice([1, 5, 60]))]
                writer.ids.append(uncommitted)
                self.server.sql(";".join(changes))
                said = self.project.attempt("refresh").stderr
                self.assertIn("published", said)
                said += self.project.attempt("run", WEIR_PART_ROWS="100").stderr
                self.assertNotIn("in full", said)
                full.weir("refresh", "--full")
                got, wanted = (contents(it, "--db=out.duckdb") for it in [self.project, full])
                in_flow = contents(self.project)
                for name in INCREMENTS:
                    is_equal = got[name] == in_flow[name] == wanted[name]
                    self.assertTrue(is_equal, f"{name}, round {round_number}: {changes}\n{said}")
            slow("ROLLBACK")

    def test_the_tables_of_one_source_show_one_moment(self):
        self.server.sql("CREATE TABLE debits (n int); CREATE TABLE credits (n int)")
        stop = threading.Event()

        def write():
            with self.session() as run:
                while not stop.wait(0.01):
                    run("BEGIN; INSERT INTO debits VALUES (1)")
                    run("INSERT INTO credits VALUES (1); COMMIT")

        writer = threading.Thread(target=write)
        writer.start()
        self.addCleanup(writer.join)
        self.addCleanup(stop.set)
        # More tables than load at once, so the last starts well after the first.
        tables = {"debits": "SELECT n FROM debits"} | {f"p{n}": self.pause for n in range(8)}
        tables["credits"] = "SELECT n FROM credits"
        balance = "SELECT (SELECT count(*) FROM debits) - (SELECT count(*) FROM credits)"
        self.write_extract(tables)
        self.project.weir("refresh")
        self.assertEqual(self.published(balance), [(0,)])

        loads = [
            {"id": name, "template": "load_query", "params": {"connection": "db", "query": query}}
            for name, query in tables.items()
        ]
        self.write_connections()
        typo = loads[1] | {"id": "typo", "params": {"connection": "db", "query": "SELECT nothing1"}}
        self.project.write_flow([loads[0], typo, *loads[1:]])
        self.assertIn("10 ran, 1 failed", self.project.attempt("run").stderr)
        self.assertEqual(self.project.rows(balance), ["0"])

        admin, db = self.team_connection()
        check = {"id": "b", "source": "balance.sql", "in": {n: n for n in ["debits", "credits"]}}
        files = {"flow.yaml": json.dumps({"nodes": [*loads, check]}), "balance.sql": balance}
        flow = admin.flow("root", "f", files, connections=[db])
        self.assertEqual(admin.run_flow(flow)["status"], "ok")
        rows = admin.post("results/rows", {"limit": 1}, flow=flow, node="b")
        self.assertEqual(rows["rows"], [["0"]])

    def test_spaces_are_not_cut_to_fit_a_column(self):
        self.server.sql("CREATE TABLE codes (code varchar(5))")
        said = self.export("SELECT 'abcdé  ' AS code", "codes").stderr
        self.assertIn("cannot hold the value 'abcdé  '", said)
        self.exported("SELECT 'ébcd ' AS code", "codes")

    def test_a_replace_changes_no_other_table(self):
        self.server.sql(
            "CREATE TABLE parents (id int PRIMARY KEY); INSERT INTO parents VALUES (1), (2)"
        )
        for action in ["CASCADE", "SET NULL"]:
            self.server.sql(
                "CREATE TABLE children (parent int, FOREIGN KEY (parent) REFERENCES parents (id) "
                f"ON DELETE {action}); INSERT INTO children VALUES (1)"
            )
            said = self.export("SELECT 1 AS id", "parents", "replace").stderr
            self.assertIn("would also delete or change rows of children", said)
            self.assertEqual(
                self.server.sql("SELECT parent FROM children; DROP TABLE children"), "1"
            )
        self.exported("SELECT 1 AS id", "parents", "replace")

    def export_through(self, on_request, table):
        """Appends two rows through a relay. Returns a function that does it again."""
        port = self.enterContext(relay(self.server.port, on_request=on_request))
        source = self.connection(port=port) | {"tls": "disable"}
        self.server.sql(f"CREATE TABLE {table} (n int); INSERT INTO {table} VALUES (0)")
        return lambda: self.export("SELECT unnest([1, 2]) AS n", table, "append", source)

    def test_a_write_that_breaks_off_as_it_commits_is_reported_as_it_ended(self):
        for fate, status, rows in [("lose reply", 0, "3"), ("drop", 1, "1")]:
            table = f"broken{status}"
            export = self.export_through(lambda data, f=fate: b"COMMIT" in data[:12] and f, table)
            done = export()
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertEqual(self.server.sql(f"SELECT count(*) FROM {table}"), rows)

    def test_a_write_whose_end_is_unknown_is_not_sent_twice(self):
        state = {"is_down": False, "breaks": True}

        def on_request(data):
            if state["is_down"]:
                return "drop"
            state["is_down"] = state["breaks"] and b"COMMIT" in data[:12]
            return state["is_down"] and "lose reply"

        export = self.export_through(on_request, "unknown1")
        self.assertIn("the rows may have arrived", export().stderr)
        state.update(is_down=False, breaks=False)
        for rows in ["3", "5"]:
            self.assertEqual(export().returncode, 0)
            self.assertEqual(self.server.sql("SELECT count(*) FROM unknown1"), rows)
