"""What readers of the published file see while a refresh from PostgreSQL runs, or is cut off."""

import os
import signal
from pathlib import Path
from urllib.parse import quote

from tests.support.old_duckdb import OldClient
from tests.support.servers import PASSWORD, wait_until
from tests.worker.drivers.conformance import DatabaseTest
from tests.worker.drivers.postgres_server import PostgresServer

# Enough rows for some to be on disk, and then a wait for as long as the gate is shut.
HALTING = "SELECT n, md5(n::text), n = 400000 AND held() FROM generate_series(1, 400000) n"


class ReadersTest(DatabaseTest):
    type = scheme = "postgres"
    database = "shop"

    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(PostgresServer())
        # A sequence, since no snapshot hides its changes.
        cls.server.sql(
            "CREATE SEQUENCE gate; CREATE FUNCTION held() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN"
            " WHILE (SELECT last_value = 1 FROM gate) LOOP PERFORM pg_sleep(0.05); END LOOP;"
            " RETURN true; END $$"
        )

    def is_waiting(self):
        return self.server.sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")

    def start_halting_refresh(self, first="u"):
        """Publishes 3 rows, and returns a refresh that is in the middle of the table t."""
        wait_until(lambda: not self.is_waiting(), "the server to drop an earlier test's query")
        self.server.sql("SELECT setval('gate', 1)")
        self.extract("SELECT generate_series(1, 3) AS n", incremental={"cursor": "n"})
        self.path = self.project.folder / "out.duckdb"
        self.before = self.path.read_bytes()
        tables = {first: ""} | {"u": "SELECT 1 AS n", "t": HALTING}
        self.write_extract(tables, incremental={"cursor": "n"})
        with (self.project.folder / "extract.toml").open("a") as file:
            file.write("limits.parallel = 1\n")
        process = self.project.start("refresh")
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        wait_until(self.is_waiting, "the query to halt")
        return process

    def check_untouched_and_then_refreshed(self):
        self.assertTrue(self.path.read_bytes() == self.before)
        self.server.sql("SELECT setval('gate', 2)")
        self.project.weir("refresh")
        self.assertEqual(self.published("SELECT count(*) FROM t"), [(400_000,)])
        names = {path.name for path in self.project.folder.iterdir()}
        self.assertEqual(
            names, {".weir", "weir-data", "extract.toml", "out.duckdb", "t.sql", "u.sql"}
        )

    @staticmethod
    def family(process):
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
        return [process.pid, *map(int, children.split())]

    def test_an_old_client_reads_throughout(self):
        process = self.start_halting_refresh()
        with OldClient(self.path, "READ_ONLY") as client:
            self.assertRegex(client.ask("SELECT version()"), r"^v1\.")
            self.server.sql("SELECT setval('gate', 2)")
            self.assertEqual(process.wait(60), 0)
            self.assertEqual(client.ask("SELECT sum(n) FROM t"), "6")
            self.project.weir("rollback")
            self.project.weir("refresh")
        with OldClient(self.path, "READ_ONLY") as client:
            self.assertEqual(
                client.ask("SELECT sum(n) FROM t WHERE md5 = md5(n::TEXT)"), "80000200000"
            )

    def test_a_client_that_opened_the_file_to_write_holds_up_nothing(self):
        self.extract("SELECT 1 AS n")
        with OldClient(self.project.folder / "out.duckdb", "READ_WRITE") as client:
            self.extract("SELECT 2 AS n")
            self.assertEqual(client.ask("FROM t"), "1")
        self.assertEqual(self.published("FROM t"), [(2,)])

    def test_killing_weir_changes_nothing(self):
        process = self.start_halting_refresh()
        process.kill()
        wait_until(lambda: not self.is_waiting(), "the server to drop the query", 10)
        self.check_untouched_and_then_refreshed()

    def test_a_killed_worker_is_replaced_and_no_row_comes_twice(self):
        process = self.start_halting_refresh(first="t")
        os.kill(self.family(process)[1], signal.SIGKILL)
        self.assertTrue(self.path.read_bytes() == self.before)
        self.server.sql("SELECT setval('gate', 2)")
        self.assertEqual(process.wait(60), 0)
        self.assertEqual(self.published("SELECT count(*) FROM t, u"), [(400_000,)])

    def test_tables_from_before_and_after_a_killed_worker_are_not_published_together(self):
        process = self.start_halting_refresh()
        os.kill(self.family(process)[1], signal.SIGKILL)
        self.server.sql("SELECT setval('gate', 2)")
        self.assertEqual(process.wait(60), 1)
        self.assertIn("not of the same moment", process.stderr.read())
        self.check_untouched_and_then_refreshed()

    def test_killing_the_database_changes_nothing(self):
        process = self.start_halting_refresh()
        self.server.stop()
        self.server.start()
        self.assertEqual(process.wait(60), 1)
        self.check_untouched_and_then_refreshed()

    def test_no_process_shows_the_password(self):
        for pid in self.family(self.start_halting_refresh()):
            shown = Path(f"/proc/{pid}/cmdline").read_text()
            self.assertNotIn(PASSWORD, shown)
            self.assertNotIn(quote(PASSWORD, safe=""), shown)
