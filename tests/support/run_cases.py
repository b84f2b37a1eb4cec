"""Runs text cases: python3 -m tests.support.run_cases FILE.txt [NUMBER]

A case file is a transcript. Its unindented lines are:

    test NAME    starts a case, which gets a new folder; files before the first are in every case
    file PATH    the indented lines below are that file
    $ COMMAND    run by bash; the indented lines below are its stdout and stderr together
    exit CODE    what the command above exits with, when not 0
    # ...        a comment

In expected output, `...` stands for any text, and alone on a line for any lines. A command with no
lines below it may print anything. Commands can use the shell functions in prelude.sh.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.project import ROOT, environment

INDENT = "    "
PRELUDE = Path(__file__).with_name("prelude.sh").resolve()


@dataclass
class Command:
    line: int
    text: str
    output: list = field(default_factory=list)
    exit_code: int = 0


@dataclass
class Case:
    name: str
    files: dict
    commands: list = field(default_factory=list)


def read_cases(path):
    cases = [Case("", {})]
    block = None
    for number, line in enumerate(path.read_text().split("\n"), 1):
        word, _, rest = line.partition(" ")
        if not word and block is not None:
            block.append(line.removeprefix(INDENT))
        elif word == "test":
            cases.append(Case(rest, dict(cases[0].files)))
            block = None
        elif word == "file":
            block = cases[-1].files[rest] = []
        elif word == "$":
            cases[-1].commands.append(Command(number, rest))
            block = cases[-1].commands[-1].output
        elif word == "exit":
            cases[-1].commands[-1].exit_code = int(rest)
        elif line and word != "#":
            sys.exit(f"{path}:{number}: unknown line: {line}")
    return cases[1:]


def as_text(lines):
    return "".join(line + "\n" for line in lines).rstrip("\n")


def matches(expected, actual):
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in expected.split("\n")
    )
    return re.fullmatch(pattern, actual.rstrip("\n") + "\n") is not None


def find_failure(case, folder):
    for name, lines in case.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(as_text(lines) + "\n")
    for command in case.commands:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", f"source '{PRELUDE}'; {command.text}"],
            cwd=folder,
            env=environment(WEIR_SOURCE=str(ROOT)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
        )
        actual = done.stdout.decode(errors="replace")
        expected = as_text(command.output)
        if done.returncode != command.exit_code or (expected and not matches(expected, actual)):
            return (
                f"{command.line}: $ {command.text}\n"
                f"-- expected exit {command.exit_code}\n{expected}\n"
                f"-- got exit {done.returncode}\n{actual}"
            )
    return None if case.commands else "0: the case has no command"


def main():
    path = Path(sys.argv[1])
    cases = read_cases(path)
    if len(sys.argv) > 2:
        cases = [cases[int(sys.argv[2]) - 1]]
    failures = 0
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "project")
            folder.mkdir()
            if failure := find_failure(case, folder):
                failures += 1
                print(f"FAILED {case.name}\n{path}:{failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
