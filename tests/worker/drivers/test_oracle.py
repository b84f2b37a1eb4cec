"""Oracle, where WEIR_TEST_ORACLE_URL names an empty schema. See also oracle_test.cc."""

import os
import re
import unittest

from tests.worker.drivers.conformance import UNICODE, Conformance, DatabaseTest

URL = os.environ.get("WEIR_TEST_ORACLE_URL")
ZONED = "TIMESTAMP WITH TIME ZONE"


@unittest.skipUnless(URL, "WEIR_TEST_ORACLE_URL is not set")
class OracleTest(Conformance, DatabaseTest):
    type = "oracle"
    from_nothing = " FROM dual"
    values = (
        ("CAST(-0.05 AS NUMBER(5,2))", "DECIMAL(5,2)", "-0.05"),
        (f"CAST({'9' * 38} AS NUMBER(38))", "DECIMAL(38,0)", "9" * 38),
        ("9007199254740993", "DECIMAL(38,0)", "9007199254740993"),
        ("1 / 8", "DECIMAL(38,3)", "0.125"),
        ("1e100", "VARCHAR", "1" + "0" * 100),
        ("0.1f", "FLOAT", "0.1"),
        ("0.1d + 0.2d", "DOUBLE", "0.30000000000000004"),
        ("DATE '2024-02-29' + 0.5", "TIMESTAMP", "2024-02-29 12:00:00"),
        ("DATE '-0044-03-15'", "TIMESTAMP", "0044-03-15 (BC) 00:00:00"),
        (
            "TIMESTAMP '2024-02-29 01:02:03.123456789'",
            "TIMESTAMP_NS",
            "2024-02-29 01:02:03.123456789",
        ),
        ("TIMESTAMP '2024-03-01 19:00:00 -04:00'", ZONED, "2024-03-01 23:00:00+00"),
        (
            "CAST(TIMESTAMP '2024-03-01 19:00:00 -04:00' AS TIMESTAMP WITH LOCAL TIME ZONE)",
            ZONED,
            "2024-03-01 23:00:00+00",
        ),
        ("'" + UNICODE.replace("'", "''") + "'", "VARCHAR", UNICODE),
        ("RPAD(TO_CLOB('é'), 70000, 'é')", "VARCHAR", "é" * 70000),
        ("HEXTORAW('00FF')", "BLOB", r"\x00\xFF"),
        ("TO_BLOB(HEXTORAW('00FF'))", "BLOB", r"\x00\xFF"),
        ("CAST(NULL AS NUMBER(5))", "DECIMAL(5,0)", None),
    )
    series = "SELECT LEVEL AS n FROM dual CONNECT BY LEVEL <= {count}"
    failing = "SELECT 1 / (LEVEL - 6000) AS v FROM dual CONNECT BY LEVEL <= 7000"
    failure = "ORA-01476"
    slow = "WITH s AS (SELECT LEVEL AS n FROM dual CONNECT BY LEVEL <= 10000) " + (
        "SELECT COUNT(*) AS n FROM s a, s b, s c WHERE a.n + b.n + c.n < 0"
    )

    def connection(self):
        return {"url": URL}

    def setUp(self):
        super().setUp()
        self.extract("SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') AS owner FROM dual")
        [(self.schema,)] = self.published("FROM t")

    def write_extract(self, tables, source=None, **settings):
        """Oracle reads a name without quotes in upper case, and the suite's are in lower case."""
        names = re.compile(r"\b(n|words?|id|changed|events|items|people)\b")
        quoted = {table: names.sub(r'"\1"', query) for table, query in tables.items()}
        super().write_extract(quoted, source, **settings)
