"""./dev bench [NAME...]: prints each ratio, and exits 1 when one misses its target."""

import sys
import tempfile
from pathlib import Path

import chain
import change
import diff
import editor
import files
import join
import partitions
import postgres
import python_nodes
import schedules
import tables
import team
import warehouse
import wide
from measure import BIN, Benchmark

BENCHMARKS: dict[str, Benchmark] = {
    "join": join.benchmark,
    "change": change.benchmark,
    "change-large": change.large_benchmark,
    "tables": tables.benchmark,
    "tables-large": tables.large_benchmark,
    "tables-batches": tables.batches_benchmark,
    "partitions": partitions.benchmark,
    "warehouse": warehouse.benchmark,
    "chain": chain.benchmark,
    "wide": wide.benchmark,
    "wide-folder": wide.folder_benchmark,
    "check": wide.check_benchmark,
    "diff": diff.benchmark,
    "diff-wide": diff.wide_benchmark,
    "csv": files.csv_benchmark,
    "xlsx": files.xlsx_benchmark,
    "postgres": postgres.benchmark,
    "python": python_nodes.benchmark,
    "editor": editor.benchmark,
    "team": team.benchmark,
    "schedules": schedules.benchmark,
}


def main() -> int:
    names = sys.argv[1:] or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"no benchmark is named {unknown.pop()}; there are: {', '.join(BENCHMARKS)}")
    missed = False
    for name in names:
        # Beside the build, since the system's temporary folder may be in memory.
        with tempfile.TemporaryDirectory(dir=BIN.parent) as scratch:
            for ratio in BENCHMARKS[name](Path(scratch, name)):
                print(ratio, flush=True)
                missed |= not ratio.holds
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
