"""The interpreters that ./dev test installs, and flows that use them."""

import json
import shutil
from pathlib import Path

from tests.support.project import ProjectTest
from tests.support.servers import CACHE, require


def interpreters():
    return {
        "python": str(require(CACHE / "python-3.12/bin/python", "Python with pyarrow")),
        "r": str(require(CACHE / "r-base-4.4/bin/Rscript", "R with arrow")),
        "javascript": str(Path(require(shutil.which("node"), "Node.js")).resolve()),
    }


EXTENSIONS = {"python": "py", "r": "R", "javascript": "js"}
# Each turns its table upside down, so that none can hand back the file that it was given.
REVERSE = {
    "python": "def run(t):\n    return t.iloc[::-1]\n",
    "r": "run <- function(t) t[rev(seq_len(nrow(t))), , drop = FALSE]\n",
    "javascript": "export default ({ t }) => t.toReversed();\n",
}


class LanguageTest(ProjectTest):
    def flow(self, nodes, numbers="SELECT 1 AS n UNION ALL SELECT 2", **settings):
        """Each node is (kind, code) and any more keys. It reads `numbers` as t, by default."""
        self.project.write("nodes/numbers.sql", numbers)
        entries = [{"id": "numbers"}]
        for name, (kind, code, *keys) in nodes.items():
            self.project.write(f"nodes/{name}.{EXTENSIONS.get(kind, kind)}", code)
            entries.append({"id": name, "kind": kind, "in": {"t": "numbers"}} | dict(*keys))
        self.project.write_flow(entries, **{"interpreters": interpreters()} | settings)

    def report(self, *arguments):
        done = self.project.attempt("run", "--json", *arguments)
        self.assertIn(done.returncode, [0, 1], done.stderr)
        return {node["id"]: node for node in json.loads(done.stdout)["nodes"]}

    def succeed(self):
        report = self.report()
        self.assertEqual([node["error"] for node in report.values() if "error" in node], [])
        return report

    def log(self, node, *levels):
        return [m["message"] for m in node["messages"] if m["level"] in levels]
