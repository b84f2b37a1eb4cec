"""A project in a temporary folder, and the built program to run on it."""

import json
import os
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WEIR_BUILD", ROOT / "build"))


def environment(**extra):
    path = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    return os.environ | {"PATH": path, "TZ": "UTC", "NO_COLOR": "1"} | extra


def run_sqlite(path, script):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def write_flow(self, nodes, **settings):
        self.write("flow.yaml", json.dumps(settings | {"nodes": nodes}))

    def start(self, *arguments, **variables):
        return subprocess.Popen(
            ["weir", *arguments],
            cwd=self.folder,
            env=environment(**variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def attempt(self, *arguments, **variables):
        process = self.start(*arguments, **variables)
        stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def weir(self, *arguments, **variables):
        done = self.attempt(*arguments, **variables)
        assert done.returncode == 0, f"weir {arguments} exited {done.returncode}:\n{done.stderr}"
        return done.stdout

    def run(self, *arguments):
        """Returns the status of each node."""
        report = json.loads(self.weir("run", "--json", *arguments))
        return {node["id"]: node["status"] for node in report["nodes"]}

    def rows(self, sql, *arguments):
        return self.weir("query", sql, "--format", "csv", *arguments).splitlines()[1:]


class ProjectTest(unittest.TestCase):
    def setUp(self):
        self.project = self.new_project()

    def new_project(self):
        return Project(self.enterContext(tempfile.TemporaryDirectory()))
