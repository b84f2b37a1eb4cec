"""Change: what one more file, or one changed file, costs beside the first run."""

import json
import os
import statistics
from pathlib import Path

from measure import WEIR, Ratio, Work, run_once, run_sql, write

FRESH = [".weir", "outputs", "*.duckdb"]

SALES = """
COPY (SELECT {first} + i AS id, DATE '2020-01-01' + {day} AS day,
  hash(i, {seed}) % 12000 AS product,
  hash(i, {seed}, 1) % 500 AS shop, hash(i, {seed}, 2) % 9 + 1 AS units,
  ((hash(i, {seed}, 3) % 100000) / 100)::DECIMAL(9, 2) AS price,
  ['web', 'shop', 'phone'][1 + i % 3] AS channel FROM range({rows}) t(i)) TO 'sales/{day:04}.csv';
"""
PRODUCTS = """
COPY (SELECT i AS product, 'category ' || i % 40 AS category, 'brand ' || i % 300 AS brand
  FROM range(12000) t(i)) TO 'products.csv';
"""
NODES = {
    "nodes/joined.sql": """-- @input sales
-- @input products
-- @output result
FROM {{ sales }} JOIN {{ products }} USING (product);
-- @test priced
FROM {{ result }} WHERE price IS NULL OR units <= 0;
""",
    "nodes/monthly.sql": "SELECT category, date_trunc('month', day) AS month, count(*) AS sales,"
    " sum(units * price) AS revenue FROM joined GROUP BY ALL",
    "nodes/shops.sql": "SELECT shop, channel, avg(price) AS price, max(units) AS units"
    " FROM joined GROUP BY ALL",
}
SOURCES = [
    {"id": "sales", "template": "load_csv", "params": {"path": "sales/*.csv"}},
    {"id": "products", "template": "load_csv", "params": {"path": "products.csv"}},
]


class Sales:
    """A folder with a file for each day."""

    def __init__(self, folder: Path, files: int, rows: int) -> None:
        self.folder, self.files, self.rows = folder, files, rows
        (folder / "sales").mkdir(parents=True)
        run_sql(folder, PRODUCTS + "".join(self.file(day, day) for day in range(files)))

    def file(self, day: int, seed: int) -> str:
        return SALES.format(first=day * self.rows, day=day, seed=seed, rows=self.rows)

    def write_flow(self, published: list[str]) -> None:
        nodes = [
            *SOURCES,
            {"id": "joined", "in": {"sales": "sales", "products": "products"}},
            {"id": "monthly", "in": {"joined": "joined"}},
            {"id": "shops", "in": {"joined": "joined"}},
        ]
        publish = {"path": "sales.duckdb", "tables": {name: name for name in published}}
        write(self.folder, NODES | {"flow.yaml": json.dumps({"nodes": nodes, "publish": publish})})

    def run_after_writing(self, day: int, seed: int) -> float:
        run_sql(self.folder, self.file(day, seed))
        os.sync()
        return run_once(Work([WEIR, "run"], self.folder))

    def measure(self, repetitions: int) -> list[float]:
        """The median seconds of a first run, of one after a new file, and after a changed one."""
        rounds = []
        for seed in range(-repetitions, 0):
            first = run_once(Work([WEIR, "run"], self.folder, FRESH))
            more = self.run_after_writing(self.files, seed)
            changed = self.run_after_writing(self.files // 2, seed)
            (self.folder / f"sales/{self.files:04}.csv").unlink()
            rounds.append((first, more, changed))
        return [statistics.median(times) for times in zip(*rounds, strict=True)]


def ratios(sales: Sales, size: str, repetitions: int, targets: tuple[float, float]) -> list[Ratio]:
    found = []
    for name, tables, target in (
        ("", ["monthly", "shops"], targets[0]),
        (", join published", ["monthly", "shops", "joined"], targets[1]),
    ):
        sales.write_flow(tables)
        first, more, changed = sales.measure(repetitions)
        found.append(Ratio(f"{size}{name}: a new file / first run", more, first, "s", target))
        found.append(Ratio(f"{size}{name}: a changed one", changed, first, "s", target))
    return found


def benchmark(folder: Path) -> list[Ratio]:
    return ratios(Sales(folder, 100, 30_000), "100 files", 5, (0.1, 0.2))


def large_benchmark(folder: Path) -> list[Ratio]:
    return [
        *ratios(Sales(folder / "long", 100, 300_000), "100 long files", 3, (0.03, 0.1)),
        *ratios(Sales(folder / "many", 1000, 30_000), "1,000 files", 3, (0.03, 0.1)),
    ]
