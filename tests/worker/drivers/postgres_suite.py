"""What the two drivers that reach PostgreSQL have in common."""

from tests.worker.drivers.conformance import ServerConformance
from tests.worker.drivers.postgres_server import PostgresServer


class PostgresSuite(ServerConformance):
    series = "SELECT generate_series(1, {count}) AS n"
    failing = "SELECT 1 / (n - 25000) AS n FROM (SELECT generate_series(1, 30000) AS n) s"
    failure = "division by zero"
    slow = "SELECT pg_sleep(60)::text AS n"

    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(PostgresServer())

    def slow_is_running(self):
        active = "state = 'active' AND wait_event = 'PgSleep'"
        return self.server.sql(f"SELECT count(*) FROM pg_stat_activity WHERE {active}") != "0"
