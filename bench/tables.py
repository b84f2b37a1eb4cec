"""Tables: what a small change costs an accumulated table, and what many cost its readers."""

import json
import os
import statistics
from pathlib import Path

from measure import WEIR, Ratio, Work, compare, run_once, run_sql, write

FRESH = [".weir", "outputs", "weir-data"]

# `ids` is a query of the keys.
BATCH = """
COPY (SELECT i AS id, hash(i, {seed}) % 200000 AS customer,
  ['placed', 'paid', 'shipped', 'returned'][1 + (hash(i, {seed}, 1) % 4)::INT] AS status,
  ((hash(i, {seed}, 2) % 100000) / 100)::DECIMAL(9, 2) AS amount,
  'user' || hash(i, 3) % 1000000 || '@example.com' AS email,
  TIMESTAMP '2020-01-01' + to_days({seed}) + to_seconds(i % 86400) AS updated_at
  FROM ({ids}) t(i)) TO '{name}.parquet';
"""
MODES: dict[str, dict[str, object]] = {
    "merge": {"mode": "merge", "key": ["id"]},
    "history": {"mode": "history", "key": ["id"], "changed_at": "updated_at", "deletes": "keep"},
    "append": {"mode": "append"},
}
QUESTION = "SELECT status, count(*), sum(amount), max(email) FROM orders GROUP BY ALL"


def write_flow(folder: Path, mode: str) -> None:
    node = {"id": "orders", "kind": "source", "path": "batch.parquet", "accumulate": MODES[mode]}
    write(folder, {"flow.yaml": json.dumps({"nodes": [node]})})


def batch(name: str, ids: str, seed: int) -> str:
    return BATCH.format(name=name, ids=ids, seed=seed)


def take(folder: Path, ids: str, seed: int, is_first: bool = False) -> float:
    run_sql(folder, batch("batch", ids, seed))
    os.sync()
    return run_once(Work([WEIR, "run"], folder, FRESH if is_first else ()))


def change_ratios(folder: Path, mode: str, rows: int, repetitions: int) -> list[Ratio]:
    """Half of the recent 1% are new keys, and half are spread over the last 2% of the old ones."""
    write_flow(folder, mode)
    half = rows // 200
    recent = f"FROM range({rows - 4 * half}, {rows}, 4) UNION ALL FROM range({rows}, {rows + half})"
    rounds = [
        (
            take(folder, f"FROM range({rows})", 0, is_first=True),
            take(folder, recent, 1),
            take(folder, f"FROM range(0, {rows}, 100)", 2),
        )
        for _ in range(repetitions)
    ]
    first, near, spread = (statistics.median(times) for times in zip(*rounds, strict=True))
    name = f"{mode} of {rows // 1_000_000} million: 1%"
    return [
        Ratio(f"{name} recent / first load", near, first, "s", 0.15),
        Ratio(f"{name} anywhere / first load", spread, first, "s", 1),
    ]


def whole_source_ratio(folder: Path, rows: int, repetitions: int) -> Ratio:
    """Each batch is all of 100 files, of which the last has changed."""
    nodes = [
        {"id": "files", "template": "load_parquet", "params": {"path": "in/*.parquet"}},
        {"id": "orders", "in": {"t": "files"}, "accumulate": MODES["history"] | {"deletes": None}},
    ]
    write(folder, {"flow.yaml": json.dumps({"nodes": nodes}), "nodes/orders.sql": "FROM t"})
    (folder / "in").mkdir()

    def write_file(number: int, seed: int) -> None:
        ids = f"FROM range({number * rows // 100}, {(number + 1) * rows // 100})"
        run_sql(folder, batch(f"in/{number:02}", ids, seed))

    for number in range(100):
        write_file(number, 0)
    rounds = []
    for seed in range(1, repetitions + 1):
        first = run_once(Work([WEIR, "run"], folder, FRESH))
        write_file(99, seed)
        os.sync()
        rounds.append((run_once(Work([WEIR, "run"], folder)), first))
    ours, baseline = (statistics.median(times) for times in zip(*rounds, strict=True))
    return Ratio("history of a whole source: 1% recent / first load", ours, baseline, "s", 0.15)


def query_ratio(folder: Path, mode: str, batches: int, rows: int) -> Ratio:
    """Each batch has new keys. With a key, it also changes a tenth as many recent ones."""
    slowly, at_once = folder / "slowly", folder / "at-once"
    write_flow(slowly, mode)
    changed = 0 if mode == "append" else rows // 10
    spans = [f"FROM range({max(0, n * rows - changed)}, {(n + 1) * rows})" for n in range(batches)]
    run_sql(slowly, "".join(batch(str(n), ids, n) for n, ids in enumerate(spans)))
    for n in range(batches):
        (slowly / f"{n}.parquet").rename(slowly / "batch.parquet")
        run_once(Work([WEIR, "run"], slowly))
    write_flow(at_once, "append")
    run_sql(at_once, "COPY (FROM '../slowly/outputs/orders/default.parquet') TO 'batch.parquet';")
    run_once(Work([WEIR, "run"], at_once))
    works = [Work([WEIR, "query", QUESTION], each) for each in (slowly, at_once)]
    ours, baseline = compare(works, 21)
    return Ratio(f"{mode}: query after {batches:,} batches / after one", ours, baseline, "s", 1.5)


def benchmark(folder: Path) -> list[Ratio]:
    ratios = []
    for mode in ["merge", "history"]:
        ratios += change_ratios(folder / mode, mode, 10_000_000, 3)
    return [*ratios, whole_source_ratio(folder / "whole", 10_000_000, 3)]


def large_benchmark(folder: Path) -> list[Ratio]:
    return change_ratios(folder, "merge", 100_000_000, 1)


def batches_benchmark(folder: Path) -> list[Ratio]:
    return [query_ratio(folder / mode, mode, 1000, 2000) for mode in MODES]
