"""Runs clang-tidy on the C++ sources: tidy.py CLANG_TIDY BUILD_FOLDER SOURCE...

Most of a file's time goes to the headers that its neighbours include too, so the checks run on the
batches that the build compiles. A batch hides two things: a forgotten #include, and what a check
looks for only in the main file. So each of its files is also read alone, for those two only.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAIN_FILE_CHECKS = "-*,misc-unused-*,readability-redundant-preprocessor"
# Without one of these, they have nothing to look at.
MAIN_FILE_SUBJECTS = re.compile(r"\busing\s[^=;]*;|\bnamespace\s+\w+\s*=|#\s*if")

Command = list[str | Path]


@dataclass
class Batch:
    sources: list[Path]
    flags: list[str]


def parser_flags(command: str) -> Iterator[str]:
    """The others may be ones that only GCC knows."""
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            yield from [word, next(words)]
        elif word.startswith(("-D", "-I", "-std=")):
            yield word


def read_batches(build: Path, wanted: set[Path]) -> Iterator[Batch]:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        names = [file]
        if file.parent.name == "Unity":
            names = re.findall(r'#include "(.*)"', file.read_text())
        if sources := [path for name in names if (path := Path(name).resolve()) in wanted]:
            yield Batch(sources, list(parser_flags(entry["command"])))


class Tidy:
    def __init__(self, program: Path, build: Path):
        self.build, self.header = build, build / "common_headers.pch"
        self.tidy: Command = [program, "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
        # A precompiled header fits only the release of clang that made it.
        [clang] = program.parent.glob("clang++-*")
        self.clang: Command = [clang, "--no-default-config", "-w", "-x", "c++-header"]

    def precompile(self, batch: Batch) -> Command:
        standard = [flag for flag in batch.flags if flag.startswith("-std=")]
        return [*self.clang, *standard, ROOT / "cmake/common_headers.h", "-o", self.header]

    def together(self, batch: Batch, number: int) -> Command:
        file = batch.sources[0]
        if len(batch.sources) > 1:
            file = self.build / f"batch_{number}.cc"
            file.write_text("".join(f'#include "{path}"  // NOLINT\n' for path in batch.sources))
        return [*self.tidy, file, "--", *batch.flags]

    def alone(self, batch: Batch, source: Path) -> Command:
        flags: Command = [*batch.flags, "-include-pch", self.header]
        if MAIN_FILE_SUBJECTS.search(source.read_text()):
            return [*self.tidy, f"--checks={MAIN_FILE_CHECKS}", source, "--", *flags]
        # Read as a header, its templates are not instantiated, which the batch does anyway.
        return [*self.clang, "-fno-pch-instantiate-templates", *flags, source, "-o", os.devnull]


def passes(command: Command) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(re.sub(r"(?m)^\d+ warnings? generated.\n", "", done.stdout), end="", flush=True)
    return done.returncode == 0


def main(program: str, build: str, *paths: str) -> bool:
    folder = Path(build).resolve()
    wanted = {Path(path).resolve() for path in paths}
    batches = sorted(read_batches(folder, wanted), key=lambda batch: -len(batch.sources))
    if unbuilt := wanted.difference(*(batch.sources for batch in batches)):
        sys.exit(f"no target builds {', '.join(map(str, sorted(unbuilt)))}")
    tidy = Tidy(Path(program), folder)
    commands = [tidy.together(batch, number) for number, batch in enumerate(batches)]
    for batch in batches:
        if len(batch.sources) > 1:
            commands += [tidy.alone(batch, source) for source in batch.sources]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return passes(tidy.precompile(batches[0])) and all(list(pool.map(passes, commands)))


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
