"""Flows on a real ClickHouse cluster of two processes."""

from tests.support.hosting import TeamServer
from tests.support.servers import free_port, wait_until
from tests.worker.drivers.clickhouse_server import ClickHouseServer
from tests.worker.drivers.cluster_suite import ClusterSuite
from tests.worker.drivers.conformance import DatabaseTest


class ClickHouseClusterTest(ClusterSuite, DatabaseTest):
    type = scheme = "clickhouse"
    database = "shop"
    create = "CREATE TABLE {} ENGINE = Log AS SELECT 1 AS n"
    schema_word = "DATABASE"
    unknown_column = "nodes/sales.sql:1:1: error: .*nothing"

    @classmethod
    def setUpClass(cls):
        ports = [free_port(), free_port()]
        cls.shards = [cls.enterClassContext(ClickHouseServer(ports, shard)) for shard in range(2)]
        for number, shard in enumerate(cls.shards):
            shard.sql(
                "CREATE TABLE part ENGINE = MergeTree ORDER BY id AS "
                f"SELECT toInt64(number * 2 + 1 + {number}) AS id FROM numbers(7500)"
            )
        cls.server = cls.shards[0]
        cls.server.sql("CREATE TABLE sales AS part ENGINE = Distributed(shards, shop, part)")

    def number(self, sql):
        return int(self.server.sql(sql))

    def rows_read_by_process(self):
        read = "SELECT sum(value) FROM system.events WHERE event = 'RowsReadByMainReader'"
        return {shard.port: int(shard.sql(read)) for shard in self.shards}

    def test_team_collects(self):
        server = TeamServer(self.project.folder / "team")
        self.assertTrue(server.start())
        self.addCleanup(server.end)
        admin = server.sign_in("admin")
        folder = admin.folder("Sales")
        files = {"flow.yaml": "nodes: [{id: a, engine: db}]", "nodes/a.sql": "SELECT 0 AS n"}
        flow = admin.flow(
            folder, "f", files, connections=[admin.connection(folder, "db", **self.entry)]
        )
        for number in range(3):
            admin.save(flow, {"nodes/a.sql": f"SELECT {number} AS n"})
            self.assertEqual(admin.run_flow(flow)["status"], "ok")
        self.assertEqual(self.working_tables(), 3)

        server.stop()
        self.assertTrue(server.start())  # Which begins with a clean-up.
        admin = server.sign_in("admin")
        wait_until(lambda: admin.run_flow(flow) and self.working_tables() == 2, "the oldest to go")
        self.assertEqual(admin.post("results/rows", {}, flow=flow, node="a")["rows"], [["2"]])
