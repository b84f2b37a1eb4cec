"""Luis Rocha's Chinook database, from the scripts in the folder that WEIR_CHINOOK names."""

import os
import unittest
from pathlib import Path

from tests.worker.drivers.conformance import DatabaseTest
from tests.worker.drivers.mysql_server import MariaDbServer
from tests.worker.drivers.postgres_server import PostgresServer
from tests.worker.drivers.round_trip import round_trip

FOLDER = os.environ.get("WEIR_CHINOOK")
ROWS = {
    "album": 347,
    "artist": 275,
    "customer": 59,
    "employee": 8,
    "genre": 25,
    "invoice": 412,
    "invoice_line": 2240,
    "media_type": 5,
    "playlist": 18,
    "playlist_track": 8715,
    "track": 3503,
}


def script(name):
    return Path(FOLDER, f"Chinook_{name}.sql").read_text("utf-8-sig")


@unittest.skipUnless(FOLDER, "WEIR_CHINOOK is not set")
class ChinookTest(DatabaseTest):
    def check_totals(self):
        self.write_extract({"tracks": "SELECT * FROM Track", "invoices": "SELECT * FROM Invoice"})
        self.project.weir("refresh")
        totals = "SELECT (SELECT count(*) FROM tracks), count(*), sum(total)::TEXT FROM invoices"
        self.assertEqual(self.published(totals), [(3503, 412, "2328.60")])

    def test_postgres(self):
        self.type, self.scheme, self.database = "postgres", "postgres", "chinook"
        self.server = self.enterContext(PostgresServer())
        self.server.sql(script("PostgreSql") + "; GRANT pg_read_all_data TO weir", "postgres")
        self.check_totals()

        self.server.sql("GRANT CREATE ON SCHEMA public TO weir", "postgres", "chinook")
        keys = {table: f"{table}_id" for table in ROWS}
        keys["playlist_track"] = "(playlist_id, track_id)"
        self.assertEqual(round_trip(self, keys), ROWS)

    def test_mariadb(self):
        self.type, self.scheme, self.database = "mariadb", "mariadb", "Chinook"
        self.server = self.enterContext(MariaDbServer())
        self.server.sql(script("MySql"))
        self.check_totals()
