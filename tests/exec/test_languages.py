"""Python, R and JavaScript nodes: their logs, failures, modules and staleness."""

import base64
import json
import signal

from tests.support.interpreters import EXTENSIONS, REVERSE, LanguageTest, interpreters
from tests.support.servers import is_running, wait_until


class Languages(LanguageTest):
    def test_printed_text_and_figures_are_in_the_log(self):
        python = """import sys, matplotlib.pyplot as plt
def run(t):
    print("héllo"); print("oh", file=sys.stderr); plt.plot(list(t.n)); return t"""
        self.flow(
            {
                "a": ("python", python),
                "b": ("r", 'run <- function(t) { cat("héllo\\n"); message("oh"); plot(t$n); t }'),
                "c": (
                    "javascript",
                    'export default ({ t }) => { console.log("héllo"); '
                    'console.error("oh"); return t }',
                ),
                "d": ("python", "def run(t):\n    print('x' * 10**7 + 'end'); return t"),
            }
        )
        for report in [self.succeed(), self.succeed()]:
            for node in "abc":
                self.assertEqual(self.log(report[node], "output"), ["héllo\noh"])
            for node in "ab":
                [figure] = self.log(report[node], "figure")
                self.assertEqual(base64.b64decode(figure.split(",")[1])[:4], b"\x89PNG")
            [long] = self.log(report["d"], "output")
            self.assertTrue(len(long) < 200_000 and long.endswith("end"))

    def test_an_error_is_at_the_users_own_line(self):
        cases = {
            "a": (
                "python",
                "def f(t):\n    return t['nope']\ndef run(t):\n    return f(t)",
                2,
                "KeyError",
            ),
            "b": ("python", "x = 1\n\ndef run(t)\n    return t", 3, "SyntaxError"),
            "c": ("python", "def run(other): pass", 1, "does not fit the node's slots (t)"),
            "d": ("python", "def run(t): return 5", 1, "not a pandas"),
            "e": (
                "r",
                "f <- function(t) {\n  stop('no luck')\n}\nrun <- function(t) f(t)",
                2,
                "no luck",
            ),
            "f": ("r", "x <- 1\n\nrun <- function(t) ]", 3, "unexpected ']'"),
            "g": ("r", "x <- 1", 1, "no function run"),
            "h": ("javascript", "export default ({ t }) => {\n  return t.a.b;\n}", 2, "TypeError"),
            "i": ("javascript", "const x = 1;\n\nexport default (] => 1", 3, "SyntaxError"),
            "j": ("javascript", "export default () => [{ a: 1 }, { a: 'x' }]", 1, "'a' mixes"),
            "k": (
                "javascript",
                "export default () => [{ a: 0.5 }, { a: 2n ** 60n + 1n }]",
                1,
                "'a' mixes",
            ),
            "l": ("javascript", "export default () => [{ a: '😀'[0] }]", 1, "half of a surrogate"),
        }
        self.flow({name: case[:2] for name, case in cases.items()})
        report = self.report()
        for name, (kind, _, line, text) in cases.items():
            with self.subTest(name):
                error = report[name]["error"]
                self.assertIn(text, error["message"])
                self.assertEqual(
                    (error["file"], error["line"]), (f"nodes/{name}.{EXTENSIONS[kind]}", line)
                )

    def test_a_crash_or_a_timeout_fails_only_its_node(self):
        nodes = {
            "a": ("python", "import ctypes\ndef run(t):\n    print('before'); ctypes.string_at(0)"),
            "b": ("r", "run <- function(t) quit(status = 3)"),
            "c": ("javascript", "export default () => process.kill(process.pid, 'SIGKILL')"),
            "d": ("javascript", "export default () => { for (;;); }", {"timeout": 1}),
            "after": ("sql", "FROM t", {"in": {"t": "a"}}),
        }
        self.flow(nodes | {f"good_{kind}": (kind, code) for kind, code in REVERSE.items()})
        report = self.report()
        for name, text in zip(
            "abcd", ["Segmentation", "exit code 3", "Killed", "timeout of 1 second"], strict=True
        ):
            self.assertIn(text, report[name]["error"]["message"])
        self.assertEqual(self.log(report["a"], "output"), ["before"])
        self.assertEqual(report["after"]["status"], "blocked")
        self.assertEqual({report[f"good_{kind}"]["status"] for kind in REVERSE}, {"ran"})

    def test_ctrl_c_ends_the_interpreter_and_what_it_started(self):
        code = """import os, pathlib, subprocess
def run(t):
    child = subprocess.Popen(["sleep", "600"])
    pathlib.Path("pids").write_text(f"{os.getpid()} {child.pid}")
    child.wait()"""
        self.flow({"a": ("python", code)})
        process, pids = self.project.start("run"), self.project.folder / "pids"
        started = wait_until(lambda: pids.exists() and pids.read_text().split(), "the node")
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 130)
        wait_until(lambda: not any(map(is_running, started)), "both to end", 10)

    def test_one_session_serves_a_run_and_shares_no_name(self):
        code = "import os, pyarrow as pa\nassert 'seen' not in globals()\nseen = 1\n"
        code += "def run(t): return pa.table({'pid': [os.getpid()]})"
        self.flow({"a": ("python", code), "b": ("python", code + " # Another")})
        self.succeed()
        self.assertEqual(self.project.rows("FROM a"), self.project.rows("FROM b"))

    def test_the_code_its_modules_and_the_packages_are_in_the_key(self):
        self.project.write("nodes/rates.py", "RATE = 2")
        self.flow(
            {
                "a": ("python", "import rates\ndef run(t): return t * rates.RATE", {"cache": True}),
                "b": ("python", REVERSE["python"], {"cache": False}),
                "c": (
                    "python",
                    "import pandas as pd\ndef run(): return pd.DataFrame({'n': [1]})",
                    {"in": {}},
                ),
            }
        )
        path = {"PYTHONPATH": str(self.project.folder / "packages")}

        def status():
            report = json.loads(self.project.weir("run", "--json", **path))
            return [node["status"] for node in report["nodes"][1:]]

        self.assertEqual([status(), status()], [["ran"] * 3, ["cached", "ran", "ran"]])
        for name, text, stale in [
            ("nodes/b.py", REVERSE["python"] + "# Another node's", False),
            ("nodes/rates.py", "RATE = 3", True),
            ("packages/extra-1.0.dist-info/METADATA", "Name: extra", True),
        ]:
            self.project.write(name, text)
            self.assertEqual(status()[0], "ran" if stale else "cached", name)
        self.assertEqual(self.project.rows("FROM a"), ["3", "6"])

    def test_code_that_opens_a_file_is_not_stale_and_the_same_rows_spare_its_readers(self):
        code = {
            "python": "def run(t): return t * int(open('rate').read())",
            "r": "run <- function(t) t * scan('rate', quiet = TRUE)",
            "javascript": "import fs from 'node:fs';\nexport default ({ t }) => "
            "t.map(({ n }) => ({ n: n * Number(fs.readFileSync('rate', 'utf8')) }));",
        }
        nodes = {kind: (kind, text) for kind, text in code.items()}
        totals = {
            f"{kind}_sum": ("sql", "SELECT sum(n)::INT FROM t", {"in": {"t": kind}})
            for kind in code
        }
        self.flow(nodes | totals)
        for rate, status in [(2, "ran"), (2, "cached"), (5, "ran")]:
            self.project.write("rate", f"{rate}\n")
            report = self.succeed()
            for total in totals:
                self.assertEqual(report[total]["status"], status, total)
                self.assertEqual(self.project.rows(f"FROM {total}"), [str(3 * rate)])

    def test_what_is_missing_is_named(self):
        bare = self.project.folder / "bare-python"
        bare.write_text(f'#!/bin/sh\nexec {interpreters()["python"]} -S "$@"\n')
        bare.chmod(0o755)
        nodes = {
            "a": ("python", REVERSE["python"]),
            "b": ("r", REVERSE["r"]),
            "c": ("sql", "FROM t"),
        }
        self.flow(nodes, interpreters={"python": "./bare-python", "r": "no-such-Rscript"})
        done = self.project.attempt("run")
        self.assertIn("lacks pyarrow; install it", done.stderr)
        self.assertIn(
            "install R 4, with the package arrow, or name it under interpreters", done.stderr
        )
        self.assertEqual(self.project.rows("SELECT count(*) FROM c"), ["2"])

    def test_check_warns_of_a_missing_interpreter_and_starts_none(self):
        self.project.write("python", '#!/bin/sh\ntouch "$0.started"\n')
        (self.project.folder / "python").chmod(0o755)
        nodes = {kind: (kind, REVERSE[kind]) for kind in ["python", "r"]}
        self.flow(nodes, interpreters={"python": "./python", "r": "no-such-Rscript"})
        done = self.project.attempt("check")
        self.assertEqual((done.returncode, done.stdout), (0, "0 errors, 1 warning\n"), done.stderr)
        self.assertIn("flow.yaml:", done.stderr)
        self.assertIn("there is no program 'no-such-Rscript' to run this R node", done.stderr)
        self.assertIn("install R 4, with the package arrow", done.stderr)
        self.assertFalse((self.project.folder / "python.started").exists())

    def test_each_node_imports_from_its_own_folder_also_another_node(self):
        nodes = []
        for place in ["eu", "us"]:
            self.project.write(
                f"{place}/rates.py",
                f"import pyarrow\ndef run(): return pyarrow.table({{'n': ['{place}']}})",
            )
            self.project.write(f"{place}/uses.py", "import rates\ndef run(t): return rates.run()")
            nodes.append(
                {"id": place, "kind": "python", "source": f"{place}/uses.py", "in": {"t": "t"}}
            )
        self.project.write("nodes/t.sql", "SELECT 1")
        nodes += [{"id": "t"}, {"id": "rates", "kind": "python", "source": "us/rates.py"}]
        self.project.write_flow(nodes, interpreters=interpreters())
        self.succeed()
        self.assertEqual(self.project.rows("FROM eu, us"), ["eu,us"])
        self.project.write(
            "us/rates.py", "import pyarrow\ndef run(): return pyarrow.table({'n': ['new']})"
        )
        self.succeed()
        self.assertEqual(self.project.rows("FROM us"), ["new"])

    def test_a_partitioned_node_runs_for_each_stale_key(self):
        code = "def run(t):\n    print(len(t))\n    return t.assign(share=t.n / t.n.sum())"
        rows = "FROM (VALUES ('a', 1), ('b', 2), ('a', 3), (NULL, {})) t(k, n)"
        for last, printed in [
            (4, ["for k = a: 2", "for k = b: 1", "for k = NULL: 1"]),
            (5, ["for k = NULL: 1"]),
        ]:
            self.flow(
                {"p": ("python", code, {"partition_by": "k", "cache": True})}, rows.format(last)
            )
            self.assertEqual(self.log(self.succeed()["p"], "output"), printed)
            self.assertEqual(
                self.project.rows("FROM p"), ["a,1,0.25", "a,3,0.75", "b,2,1.0", f",{last},1.0"]
            )
