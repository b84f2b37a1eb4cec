"""SQL scripts on real Polars and real ClickHouse."""

from tests.support.hosting import TeamTest
from tests.support.interpreters import interpreters
from tests.support.servers import CACHE, require
from tests.worker.drivers.clickhouse_server import VERSION

ENGINES = ["duckdb", "polars", "clickhouse"]
ORDERS = """id,customer,Net total,day
9007199254740993,1,10.50,2024-02-29
2,1,0.25,2024-03-01
3,2,7.00,
4,9,1.10,2024-03-02
"""
SCRIPT = """-- What each customer bought
WITH paid AS (SELECT * FROM ORDERS WHERE id <> 2 OR "Net total" > 0.1)
SELECT c.name, count(*) AS n, max(p.id) AS latest, sum(p."Net total") AS total, min(p.day) AS since
FROM paid p LEFT JOIN "Old ones".customers c ON p.customer = c.id
GROUP BY c.name ORDER BY total DESC;
"""
ROWS = [
    ["Zoë", "2", "9007199254740993", "10.75", "2024-02-29"],
    ["日本", "1", "3", "7.00", None],
    [None, "1", "4", "1.10", "2024-03-02"],
]


def upload_sales(admin):
    """What SCRIPT reads. Returns the ids of its folder, and of the orders."""
    sales = admin.folder("Sales")
    options = '{"schema": {"Net total": "DECIMAL(8,2)"}}'
    orders = admin.upload(sales, "orders", ORDERS, options=options)
    admin.upload(sales, "customers", "id,name\n1,Nobody\n")
    admin.upload(admin.folder("Old ones", sales), "customers", "id,name\n1,Zoë\n2,日本\n")
    return sales, orders


class TeamEngines(TeamTest):
    def serve(self):
        clickhouse = require(CACHE / f"clickhouse-{VERSION}/clickhouse", "ClickHouse")
        engines = [
            f"--engine=polars={interpreters()['python']}",
            f"--engine=clickhouse={clickhouse}",
        ]
        admin = super().serve(*engines)
        self.sales, self.orders = upload_sales(admin)
        return admin

    def test_one_script_runs_exports_and_writes_the_same_rows_on_each(self):
        admin = self.serve()
        self.assertEqual(sorted(admin.get("me")["engines"]), sorted(ENGINES))
        files = set()
        for engine in ENGINES:
            with self.subTest(engine):
                result = admin.sql(SCRIPT, engine=engine)
                self.assertEqual((result["table"]["rows"], result["engine"]), (ROWS, engine))
                self.assertEqual([read["name"] for read in result["read"]], ["customers", "orders"])
                files.add(admin.download(admin.export(SCRIPT, engine=engine)))
                script = admin.script(self.sales, engine, SCRIPT, f"by_{engine}", engine=engine)
                self.assertEqual(admin.write(script).get("error"), None)
                self.assertEqual(admin.rows(f"FROM by_{engine}"), ROWS)
                edges = admin.get("workspace/lineage", id=script, direction="upstream")["edges"]
                self.assertIn({"from": self.orders, "to": script, "kind": "data"}, edges)
        self.assertEqual(len(files), 1)

    def test_each_has_its_own_dialect_and_its_own_errors(self):
        admin = self.serve()
        many = admin.sql("SELECT number FROM numbers(100000000000)", engine="clickhouse")
        self.assertEqual((len(many["table"]["rows"]), many["has_more"]), (200, True))
        self.refused(
            422, "cannot be stored as it is", admin.sql, "SELECT toInt128(1)", engine="clickhouse"
        )
        late = "SELECT throwIf(number = 3000000, 'too late') AS n FROM numbers(4000000)"
        script = admin.script(self.sales, "late", late, "never", engine="clickhouse")
        self.assertIn("too late", admin.write(script)["error"])
        for engine in ENGINES:
            self.refused(422, "nope", admin.sql, "SELECT nope FROM orders", engine=engine)
        self.refused(400, "no engine 'bigquery'", admin.sql, "SELECT 1", engine="bigquery")

    def test_a_file_or_another_table_is_refused_on_each(self):
        self.serve().upload(self.admin.folder("Secret"), "salaries", "n\n1\n")
        ada, key = self.user("ada", self.sales), self.server.data / "secret.key"
        for engine in ENGINES:
            for sql in [
                f"SELECT * FROM read_csv('{key}')",
                f"SELECT * FROM orders, (SELECT * FROM file('{key}', LineAsString)) f",
                f"SELECT * FROM '{key}'",
                "SELECT * FROM salaries",
                "SELECT * FROM orders WHERE id IN (SELECT n FROM Secret.salaries)",
                "SELECT * FROM system.tables",
                "SELECT 1; SELECT 2",
                "DROP TABLE orders",
            ]:
                with self.subTest(engine=engine, sql=sql):
                    self.refused(400, "", ada.sql, sql, engine=engine)
