"""Partitions: a node with partition_by, on 100 keys of 30,000 rows, beside the same without."""

import json
from pathlib import Path

from change import SALES
from measure import WEIR, Ratio, Work, compare, run_sql, write

QUERIES = {
    "an aggregate": "SELECT day, shop, sum(units * price) AS v FROM sales GROUP BY ALL",
    "no GROUP BY": "SELECT any_value(day), sum(units * price) AS v FROM sales",
    "a window": "SELECT *, rank() OVER (PARTITION BY day, shop ORDER BY price) FROM sales",
}


def write_flow(folder: Path, sql: str, **settings: str) -> Work:
    source = {"id": "sales", "keep": True}
    daily = {"id": "daily", "in": {"sales": "sales"}, **settings}
    files = {"nodes/sales.sql": "FROM '../sales.parquet'", "nodes/daily.sql": sql}
    write(folder, files | {"flow.yaml": json.dumps({"nodes": [source, daily]})})
    return Work([WEIR, "run"], folder, [".weir", "outputs"])


def benchmark(folder: Path) -> list[Ratio]:
    (folder / "sales").mkdir(parents=True)
    days = [SALES.format(first=day * 30_000, day=day, seed=day, rows=30_000) for day in range(100)]
    run_sql(folder, "".join(days) + "COPY (FROM 'sales/*.csv') TO 'sales.parquet'")
    ratios = []
    for name, sql in QUERIES.items():
        keyed = write_flow(folder / "keyed", sql, partition_by="day")
        ours, plain = compare([keyed, write_flow(folder / "plain", sql)], 7)
        ratios.append(Ratio(f"partition_by with {name} / without", ours, plain, "s", 1.5))
    return ratios
