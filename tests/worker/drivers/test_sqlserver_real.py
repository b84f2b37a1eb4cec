"""The SQL Server suite on the real server that WEIR_TEST_SQLSERVER_URL names."""

import os
import unittest

from tests.worker.drivers.conformance import DatabaseTest
from tests.worker.drivers.test_sqlserver import SqlServerSuite

REAL_URL = os.environ.get("WEIR_TEST_SQLSERVER_URL")


@unittest.skipUnless(REAL_URL, "WEIR_TEST_SQLSERVER_URL is not set")
class RealServerTest(SqlServerSuite, DatabaseTest):
    def connection(self):
        return {"url": REAL_URL}

    def setUp(self):
        super().setUp()
        self.tedious("DROP TABLE IF EXISTS written, words, listed, events, items, people")
        self.tedious("DROP TABLE IF EXISTS merged, nulls, pairs, twice, kinds")
