"""A published file of several row groups, as its files come, change and go."""

import random

from tests.support.old_duckdb import OldClient
from tests.support.project import ProjectTest

ROWS_IN_FILE = 40_000
DAYS = "SELECT day, max(token) AS token FROM t GROUP BY day"
DIGEST = "SELECT (count(*), sum(n), sum(hash(token) % 1000 * day))::VARCHAR FROM t"


class LargePublication(ProjectTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)
        self.tokens = {}
        self.path = self.project.folder / "out.duckdb"
        for day in range(16):
            self.write_day(day)

    def write_day(self, day):
        """Returns the tokens that it replaces. DuckDB stores random numbers as they are."""
        before = self.tokens.get(day)
        self.tokens[day] = [self.random.getrandbits(64) for _ in range(ROWS_IN_FILE)]
        rows = (f"{day},{n},x{token}\n" for n, token in enumerate(self.tokens[day]))
        self.project.write(f"in/{day:02}.csv", "day,n,token\n" + "".join(rows))
        return before

    def publish(self, *arguments, order="", days=DAYS, **settings):
        self.project.write(
            "nodes/t.sql", f"SELECT day, n, token[2:]::UBIGINT AS token FROM files {order}"
        )
        self.project.write("nodes/days.sql", days)
        nodes = [
            {"id": "files", "template": "load_csv", "params": {"path": "in/*.csv"}},
            {"id": "t", "in": {"files": "files"}, **settings},
            {"id": "days", "in": {"t": "t"}},
        ]
        tables = {"t": "t", "days": "days"}
        self.project.write_flow(nodes, publish={"path": self.path.name, "tables": tables})
        self.project.run(*arguments)
        self.assertEqual(self.project.rows(DIGEST, "--db", self.path), self.project.rows(DIGEST))

    def last_day(self):
        return self.project.rows("SELECT arg_max(day, rowid) FROM t", "--db", self.path)

    def found(self, tokens):
        """How many of the tokens are among the file's bytes."""
        return len(set(tokens).intersection(memoryview(self.path.read_bytes()).cast("Q")))

    def test_only_changed_parts_are_written_and_those_that_went_leave_no_bytes(self):
        self.publish()
        for day in (7, 0, 8, 7, 15, 3):
            self.assertEqual(self.found(self.tokens[day]), ROWS_IN_FILE)
            replaced = self.write_day(day)
            self.publish()
            self.assertEqual(self.last_day(), [str(day)])
            self.assertEqual(self.found(replaced), 0)
        (self.project.folder / "in/05.csv").unlink()
        self.publish()
        self.assertEqual(self.found(self.tokens[5]), 0)
        with OldClient(self.path, "READ_ONLY") as old:
            self.assertEqual(old.ask("SELECT count(DISTINCT token) FROM t"), str(15 * ROWS_IN_FILE))

    def test_a_partitioned_table_keeps_its_order(self):
        self.publish(order="ORDER BY n DESC", partition_by="files.day")
        for day in (13, 16, 12, 1):
            replaced = self.write_day(day)
            self.publish(order="ORDER BY n DESC", partition_by="files.day")
            misplaced = "SELECT count(*) FROM t WHERE rowid <> (day + 1) * 40000 - n - 1"
            self.assertEqual(self.project.rows(misplaced, "--db", self.path), ["0"])
            if replaced:
                self.assertEqual(self.found(replaced), 0)

    def test_a_file_that_would_be_mostly_free_space_is_written_anew(self):
        self.publish(days="SELECT n, repeat(md5(token::VARCHAR), 999) FROM t WHERE n < 80")
        size = self.path.stat().st_size
        replaced = self.write_day(7)
        self.publish()
        self.assertLess(self.path.stat().st_size, size / 4)
        self.assertEqual((self.last_day(), self.found(replaced)), (["15"], 0))
        self.write_day(7)
        self.publish()
        self.assertEqual(self.last_day(), ["7"])

    def test_a_file_that_was_written_near_the_memory_limit_is_not_copied(self):
        self.publish("--memory-limit", "80MB")
        self.write_day(7)
        self.publish()
        self.assertEqual(self.last_day(), ["15"])


class UnusedBytes(ProjectTest):
    def test_they_hold_nothing_from_memory(self):
        self.project.write(
            "nodes/t.sql",
            "SELECT md5(i::VARCHAR), if(i = 5, repeat('x', 9000), '') FROM range(90000) t(i)",
        )
        self.project.write_flow([{"id": "t"}], publish={"path": "out.duckdb", "tables": {"t": "t"}})
        # DuckDB's allocator then fills new memory with this byte, in the place of old values.
        self.project.weir("run", DUCKDB_JE_MALLOC_CONF="junk:true")
        self.assertEqual((self.project.folder / "out.duckdb").read_bytes().count(b"\xa5" * 8), 0)
