"""Diff: two results of 10 million rows of 8 columns, which differ in about 3% of their rows."""

import json
import shutil
import subprocess
from pathlib import Path

from join import DATA
from measure import BARE, WEIR, Ratio, Work, compare, run_once, run_sql, write

BEFORE = "FROM 'facts.parquet' WHERE id % 100 <> 0"
AFTER = """
SELECT * REPLACE (if(id % 100 = 2, units + 1, units) AS units)
FROM 'facts.parquet' WHERE id % 100 <> 1
"""
VALUES = ["product", "shop", "day", "units", "price", "channel", "note"]
DIFFERS = " OR ".join(f"a.{column} IS DISTINCT FROM b.{column}" for column in VALUES)
FULL_JOIN = f"""
SELECT count_if(b.id IS NULL), count_if(a.id IS NULL), count_if(a.id = b.id AND ({DIFFERS}))
FROM 'before.parquet' b FULL JOIN 'after.parquet' a ON a.id = b.id
"""


def benchmark(folder: Path) -> list[Ratio]:
    run_sql(folder, DATA)
    write(folder, {"flow.yaml": "nodes: [{id: facts}]", "join.sql": FULL_JOIN})
    for name, sql in ("before", BEFORE), ("after", AFTER):
        write(folder, {"nodes/facts.sql": sql})
        run_once(Work([WEIR, "run"], folder))
        shutil.copy(folder / "outputs/facts/default.parquet", folder / f"{name}.parquet")
    command = [WEIR, "diff", "facts", "--key", "id", "--json"]
    found = json.loads(subprocess.check_output(command, cwd=folder))
    if [found[kind] for kind in ("added", "removed", "changed")] != [100_000] * 3:
        raise RuntimeError(f"the diff is wrong: {found}")
    ours, bare = compare([Work(command, folder), Work([BARE, "join.sql"], folder)], 5)
    return [Ratio("Diff, 10M rows with a key / a bare full join", ours, bare, "s", 2)]


def write_wide_results(folder: Path, columns: int) -> Work:
    write(folder, {"flow.yaml": "nodes: [{id: wide}]"})
    for change in (0, 1):
        values = [f"i + {c} + {change} * (i % 50 = {c % 50})::INT AS c{c}" for c in range(columns)]
        sql = f"SELECT i AS id, {', '.join(values)} FROM range(1000) t(i)"
        write(folder, {"nodes/wide.sql": sql})
        run_once(Work([WEIR, "run"], folder))
    return Work([WEIR, "diff", "wide", "--key", "id"], folder)


def wide_benchmark(folder: Path) -> list[Ratio]:
    works = [write_wide_results(folder / str(columns), columns) for columns in (200, 2000)]
    narrow, wide = compare(works, 5)
    return [Ratio("A diff of 2,000 columns / one of 200", wide, narrow, "s", 12)]
