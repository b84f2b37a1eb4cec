"""Python, R and JavaScript nodes on the team server, in its sandbox."""

from tests.support.hosting import TeamTest
from tests.support.interpreters import EXTENSIONS, REVERSE, interpreters


class TeamLanguages(TeamTest):
    def run_node(self, kind, code):
        self.admin.save(
            self.flow,
            {
                "flow.yaml": f"nodes: [{{id: t}}, {{id: a, kind: {kind}, in: {{t: t}}}}]",
                f"nodes/a.{EXTENSIONS[kind]}": code,
            },
        )
        run = self.admin.write(self.flow)
        return run, "\n".join(self.admin.get("workspace/run/details", id=run["id"])["log"])

    def serve(self, *kinds):
        allowed = [f"--interpreter={kind}={interpreters()[kind]}" for kind in kinds]
        admin = super().serve(*allowed, PLANTED="planted-value")
        self.flow = admin.flow("root", "f", {"nodes/t.sql": "FROM range(3)"})
        return admin

    def test_only_the_languages_that_are_allowed_run(self):
        admin = self.serve("javascript")
        self.assertEqual(admin.get("palette", flow=self.flow)["languages"], ["javascript"])
        self.assertIn(
            "runs no Python nodes", self.run_node("python", REVERSE["python"])[0]["error"]
        )

    def test_each_language_runs_in_the_sandbox(self):
        admin = self.serve(*REVERSE)
        planted = self.folder / "planted.txt"
        planted.write_text("planted-value")
        reads = {
            "python": "def run(t): print(open('{}').read())",
            "r": "run <- function(t) print(readLines('{}'))",
            "javascript": "import fs from 'fs';"
            "export default () => console.log(fs.readFileSync('{}', 'utf8'))",
        }
        for kind, code in REVERSE.items():
            with self.subTest(kind):
                run, log = self.run_node(kind, code)
                self.assertEqual(run["status"], "ok", log)
                rows = admin.post("results/rows", {}, flow=self.flow, node="a")["rows"]
                self.assertEqual(rows, [["2"], ["1"], ["0"]])
                for path in [planted, self.server.data / "secret.key"]:
                    self.assertRegex(
                        self.run_node(kind, reads[kind].format(path))[1], "(?i)permission denied"
                    )

    def test_a_node_reaches_no_network_process_or_variable(self):
        self.serve("python")
        code = f"""import fcntl, os, socket, subprocess
def run(t):
    for attempt in [
        lambda: socket.create_connection(("127.0.0.1", {self.server.port})),
        lambda: os.kill({self.server.process.pid}, 0),
        lambda: fcntl.fcntl(1, fcntl.F_SETOWN, {self.server.process.pid}),
        lambda: open("/proc/{self.server.process.pid}/environ"),
        lambda: open("flow.yaml", "a"),
        lambda: os.symlink("/etc", os.environ["TMPDIR"] + "/link"),
        lambda: subprocess.run(["cat", "/etc/passwd"], check=True),
        lambda: os.environ["PLANTED"],
        os.setsid,
    ]:
        try:
            attempt()
            print("allowed")
        except (OSError, KeyError, subprocess.CalledProcessError):
            print("refused")
    subprocess.run(["cat", "nodes/t.sql"], check=True)
    return t"""
        run, log = self.run_node("python", code)
        self.assertEqual(
            (run["status"], log.count("refused"), log.count("allowed")), ("ok", 9, 0), log
        )
