"""Chain: nodes that each change a column of 100,000 rows, and each have a test."""

import json
from pathlib import Path

from measure import WEIR, Ratio, Work, compare, write

STEP = """-- @input t
-- @output result
SELECT id, value + {number} AS value FROM {{{{ t }}}};
-- @test positive
FROM {{{{ result }}}} WHERE value < 0;
"""


def write_chain(folder: Path, length: int) -> Work:
    nodes = [{"id": f"n{i}", "in": {"t": f"n{i - 1}"} if i else {}} for i in range(length)]
    write(folder, {f"nodes/n{i}.sql": STEP.format(number=i) for i in range(1, length)})
    write(folder, {"nodes/n0.sql": "SELECT i AS id, i * 2 AS value FROM range(100000) t(i)"})
    write(folder, {"flow.yaml": json.dumps({"nodes": nodes})})
    return Work([WEIR, "run"], folder, [".weir", "outputs"])


def benchmark(folder: Path) -> list[Ratio]:
    short, long = write_chain(folder / "short", 9), write_chain(folder / "long", 90)
    unfused = Work([*long.command, "--keep", "all"], long.folder, long.fresh)
    of_nine, of_ninety, all_kept = compare([short, long, unfused], 7)
    return [
        Ratio("A chain of 90 nodes with tests / one of 9", of_ninety, of_nine, "s", 10),
        Ratio("A chain of 90 nodes with tests / --keep all", of_ninety, all_kept, "s", 1),
    ]
