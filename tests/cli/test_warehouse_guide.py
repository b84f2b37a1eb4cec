"""The guide to a nightly warehouse runs as it is written, on a real PostgreSQL."""

import os
from unittest import mock
from urllib.parse import quote

from tests.cli.test_docs import Reader
from tests.support.project import ProjectTest
from tests.support.servers import PASSWORD
from tests.worker.drivers.postgres_server import PostgresServer

# The shop keeps no history. But a customer of the guide changes at most once, and only to gold.
SALES_OF_THE_SHOP = """
SELECT placed::date, count(*), sum(amount),
       sum(CASE WHEN tier = 'gold' AND placed >= c.updated THEN amount ELSE 0.00 END)
FROM orders o JOIN customers c ON c.id = o.customer
GROUP BY 1 ORDER BY 1
"""


class WarehouseGuide(Reader, ProjectTest):
    def test_five_nights_leave_a_mart_that_agrees_with_the_shop(self):
        server = self.enterContext(PostgresServer())
        variables = {
            "SHOP": f"postgres://weir:{quote(PASSWORD, safe='')}@127.0.0.1:{server.port}/shop",
            "PATH": f"{server.bin}:{os.environ['PATH']}",
            "PGCLIENTENCODING": "UTF8",
            "PSQLRC": os.devnull,
        }
        self.enterContext(mock.patch.dict(os.environ, variables))

        self.follow("warehouse")

        mart = server.sql("SELECT * FROM daily_sales ORDER BY day").splitlines()
        self.assertEqual(len(mart), 5)
        self.assertEqual(mart, server.sql(SALES_OF_THE_SHOP).splitlines())

        orders = "SELECT * FROM orders ORDER BY id"
        self.assertEqual(
            self.project.rows(orders, "--db", "warehouse.duckdb"),
            server.sql(orders).replace("|", ",").splitlines(),
        )
