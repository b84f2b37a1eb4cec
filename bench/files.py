"""Loading a clean 1 GB CSV file, and writing and reading a workbook of 500,000 rows."""

import json
from pathlib import Path

from measure import BARE, WEIR, Ratio, Work, compare, peak_megabytes, run_sql, write

FRESH = [".weir", "outputs", "bare-*"]
ROWS = """SELECT i AS id, hash(i) % 12000 AS product, DATE '2020-01-01' + (hash(i + 1) % 1500)::INT
  AS day, (hash(i + 2) % 100000 / 100)::DECIMAL(9, 2) AS price, i % 3 = 0 AS paid,
  ['web', 'shop', 'phone'][1 + i % 3] AS channel, 'customer ' || hash(i + 3) % 1000000 AS customer,
  TIMESTAMP '2020-01-01' + to_seconds(hash(i + 4) % 100000000) AS changed FROM range({}) t(i)"""


def csv_benchmark(folder: Path) -> list[Ratio]:
    run_sql(folder, f"COPY ({ROWS.format(13_000_000)}) TO 'data.csv'")
    size = (folder / "data.csv").stat().st_size / 1e9
    write(
        folder,
        {
            "flow.yaml": "nodes: [{id: data, kind: source, path: data.csv}]",
            "bare.sql": "COPY (FROM read_csv('data.csv')) TO 'bare-data.parquet'",
        },
    )
    works = [Work([WEIR, "run"], folder, FRESH), Work([BARE, "bare.sql"], folder, FRESH)]
    ours, bare = compare(works, 3)
    return [Ratio(f"CSV, {size:.2f} GB to Parquet / default read_csv", ours, bare, "s", 1.15)]


def xlsx_benchmark(folder: Path) -> list[Ratio]:
    export = {"template": "export_xlsx", "params": {"destination": "data.xlsx"}}
    nodes = [{"id": "data"}, {"id": "out", "in": {"source": "data"}} | export]
    write(
        folder,
        {
            "nodes/data.sql": ROWS.format(500_000),
            "flow.yaml": json.dumps({"nodes": nodes}),
            "read.yaml": "nodes: [{id: back, kind: source, path: exports/dev/data.xlsx}]",
        },
    )
    written = peak_megabytes(Work([WEIR, "run"], folder, FRESH))
    read = peak_megabytes(Work([WEIR, "run", "read.yaml"], folder, FRESH))
    return [
        Ratio("Workbook, 500,000 rows written, peak memory / limit", written, 500, "MB", 1),
        Ratio("Workbook, 500,000 rows read, peak memory / limit", read, 500, "MB", 1),
    ]
