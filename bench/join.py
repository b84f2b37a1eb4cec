"""Join: 10 million fact rows of 8 columns joined to 12,000 rows, then two aggregates."""

import json
from pathlib import Path

from measure import BARE, WEIR, Ratio, Work, compare, peak_megabytes, run_sql, write

DATA = """
COPY (SELECT i AS id, (hash(i) % 12000)::INTEGER AS product, (hash(i + 1) % 500)::INTEGER AS shop,
  DATE '2020-01-01' + (hash(i + 2) % 1500)::INTEGER AS day, (hash(i + 3) % 9 + 1)::INTEGER AS units,
  (hash(i + 4) % 100000) / 100 AS price, ['web', 'shop', 'phone'][1 + i % 3] AS channel,
  'note ' || hash(i + 5) % 1000 AS note FROM range(10000000) t(i)) TO 'facts.parquet';
COPY (SELECT i::INTEGER AS product, 'category ' || i % 40 AS category, 'brand ' || i % 300 AS brand
  FROM range(12000) t(i)) TO 'products.parquet';
"""

# Each node with its inputs and SQL.
NODES: dict[str, tuple[list[str], str]] = {
    "facts": ([], "FROM read_parquet('facts.parquet')"),
    "products": ([], "FROM read_parquet('products.parquet')"),
    "joined": (["facts", "products"], "FROM facts JOIN products USING (product)"),
    "monthly": (
        ["joined"],
        "SELECT category, date_trunc('month', day) AS month, sum(units * price) AS revenue,"
        " count(*) AS sales FROM joined GROUP BY ALL",
    ),
    "totals": (
        ["monthly"],
        "SELECT category, sum(revenue) AS revenue, max(sales) AS best FROM monthly GROUP BY ALL",
    ),
}
ENTRIES = [{"id": name, "in": {i: i for i in inputs}} for name, (inputs, _) in NODES.items()]
FLOW = {f"nodes/{name}.sql": sql for name, (_, sql) in NODES.items()}
FLOW["flow.yaml"] = json.dumps({"nodes": ENTRIES})


def benchmark(folder: Path) -> list[Ratio]:
    run_sql(folder, DATA)
    steps = ", ".join(f"{name} AS ({sql})" for name, (_, sql) in NODES.items())
    write(folder, FLOW)
    write(
        folder,
        {
            "fused.sql": f"COPY (WITH {steps} FROM totals) TO 'bare-fused.parquet'",
            "each.sql": "".join(
                f"COPY ({sql}) TO 'bare-{name}.parquet';"
                f"CREATE VIEW {name} AS FROM 'bare-{name}.parquet';"
                for name, (_, sql) in NODES.items()
            ),
        },
    )
    fresh = [".weir", "outputs", "bare-*"]
    fused = [Work([WEIR, "run"], folder, fresh), Work([BARE, "fused.sql"], folder, fresh)]
    each = [
        Work([WEIR, "run", "--keep", "all"], folder, fresh),
        Work([BARE, "each.sql"], folder, fresh),
    ]
    ours, bare = compare(fused, 15)
    our_peak, bare_peak = map(peak_megabytes, fused)
    ours_all, bare_all = compare(each, 5)
    return [
        Ratio("Join, first run / one fused script", ours, bare, "s", 1.1),
        Ratio("Join, first run / one fused script, peak memory", our_peak, bare_peak, "MB", 2),
        Ratio("Join, --keep all / a script that writes every node", ours_all, bare_all, "s", 1.1),
    ]
