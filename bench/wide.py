"""Wide: a binary tree of nodes, each with its own SQL file and 1,000 rows of its own."""

import shutil
from pathlib import Path

from measure import BARE, WEIR, Ratio, Work, compare, run_once, write

FRESH = [".weir", "outputs", "bare-*"]


def query(index: int, parent: str) -> str:
    if index == 0:
        return "SELECT i AS id, i * 7 AS value FROM range(1000) t(i)"
    return f"SELECT id, value + {index} * (id + {index}) AS value FROM {parent}"


def write_tree(folder: Path, size: int) -> Work:
    flow, script, ninja = ["nodes:"], [], ["rule touch\n  command = touch $out"]
    for i in range(size):
        parent = f"n{(i - 1) // 2}"
        flow.append(f"  - id: n{i}" + (f"\n    in: {{parent: {parent}}}" if i else ""))
        script.append(f"COPY ({query(i, repr(f'bare-{parent}.parquet'))}) TO 'bare-n{i}.parquet';")
        ninja.append(f"build ninja/n{i}: touch nodes/n{i}.sql" + (f" ninja/{parent}" if i else ""))
    files = {"flow.yaml": flow, "bare.sql": script, "build.ninja": ninja}
    write(folder, {name: "\n".join(lines) + "\n" for name, lines in files.items()})
    write(folder, {f"nodes/n{i}.sql": query(i, "parent") for i in range(size)})
    return Work([WEIR, "run", "--keep", "all"], folder, FRESH)


def write_folder(folder: Path, size: int) -> Work:
    """The same tree with no flow file: each query names its parent."""
    write(folder, {f"nodes/n{i}.sql": query(i, f"n{(i - 1) // 2}") for i in range(size)})
    return Work([WEIR, "run", "--keep", "all"], folder, FRESH)


def without_worker(first_run: Work) -> Work:
    """A no-op run by a copy of weir that has no worker beside it, and so fails if it wants one."""
    programs = first_run.folder / "bin"
    programs.mkdir()
    for program in WEIR, f"{WEIR}-worker":
        shutil.copy(program, programs)
    work = Work([str(programs / "weir"), *first_run.command[1:]], first_run.folder)
    run_once(Work(work.command, work.folder, FRESH))
    (programs / "weir-worker").unlink()
    return work


def measure(name: str, small: Work, large: Work, baselines: Path) -> list[Ratio]:
    bare = Work([BARE, "bare.sql"], baselines, FRESH)
    first, copies = compare([small, bare], 9)
    first_small, first_large = compare([small, large], 3)
    ninja = Work(["ninja"], baselines)
    run_once(ninja)
    idle, idle_ninja, idle_large = compare(
        [without_worker(small), ninja, without_worker(large)], 21
    )
    return [
        Ratio(f"{name}, first run, --keep all / 1,000 bare COPY", first, copies, "s", 1),
        Ratio(f"{name}, nothing changed, no worker / Ninja's no-op", idle, idle_ninja, "s", 2.5),
        Ratio(f"{name}, first run, 10,000 nodes / 1,000", first_large, first_small, "s", 12),
        Ratio(f"{name}, nothing changed, 10,000 nodes / 1,000", idle_large, idle, "s", 12),
    ]


def benchmark(folder: Path) -> list[Ratio]:
    small, large = write_tree(folder / "small", 1000), write_tree(folder / "large", 10000)
    return measure("Wide", small, large, small.folder)


def folder_benchmark(folder: Path) -> list[Ratio]:
    small, large = write_folder(folder / "small", 1000), write_folder(folder / "large", 10000)
    return measure("Wide as a folder", small, large, write_tree(folder / "listed", 1000).folder)


def check_benchmark(folder: Path) -> list[Ratio]:
    run = write_tree(folder, 1000)
    checked, ran = compare([Work([WEIR, "check"], folder, FRESH), run], 5)
    return [Ratio("Wide, first check / first run, --keep all", checked, ran, "s", 1)]
