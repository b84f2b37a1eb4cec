"""Flows on a real Trino coordinator with a second worker."""

from tests.worker.drivers.cluster_suite import ClusterSuite
from tests.worker.drivers.conformance import DatabaseTest
from tests.worker.drivers.trino_server import TrinoServer, TrinoWorker


class TrinoClusterTest(ClusterSuite, DatabaseTest):
    type = scheme = "trino"
    database = "lake/shop"
    create = "CREATE TABLE {} AS SELECT 1 AS n"
    schema_word = "SCHEMA"
    unknown_column = "nodes/sales.sql:2:3: error: .*'nothing'"

    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(TrinoServer())
        cls.enterClassContext(TrinoWorker(cls.server))
        cls.server.sql(
            "CREATE TABLE sales WITH (partitioning = ARRAY['bucket(id, 32)']) AS "
            "SELECT row_number() OVER () AS id FROM tpch.tiny.orders"
        )

    def connection(self):
        return super().connection() | {"tls": "require"}

    def number(self, sql):
        return self.server.sql(sql)[0][0]

    def rows_read_by_process(self):
        return dict(
            self.server.sql(
                "SELECT node_id, sum(raw_input_rows) FROM system.runtime.tasks "
                "JOIN system.runtime.queries USING (query_id) WHERE user = 'weir' AND query LIKE "
                f"'CREATE TABLE%{self.working}%shop.sales%' GROUP BY 1"
            )
        )
