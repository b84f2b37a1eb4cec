"""A run goes on with its other nodes while some wait for the network."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.project import ProjectTest

BODY = b"n\n1\n2\n"
PATIENCE = 20


class Handler(BaseHTTPRequestHandler):
    """Holds the requests of one method for /slow files until /last.csv is downloaded. Nothing of
    /first.csv is answered before one is being held."""

    def do_HEAD(self):
        site = self.server
        if self.path.startswith("/slow") and self.command == site.held_method:
            site.is_holding.set()
            site.released_in_time.append(site.is_released.wait(PATIENCE))
        elif self.path == "/first.csv":
            site.is_holding.wait(PATIENCE)
        elif self.path == "/last.csv" and self.command == "GET":
            site.is_released.set()
        self.send_response(404 if "missing" in self.path else 200)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(BODY)

    def log_message(self, *_):
        pass


class Scheduler(ProjectTest):
    def serve(self, held_method):
        site = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        site.held_method, site.released_in_time = held_method, []
        site.is_holding, site.is_released = threading.Event(), threading.Event()
        threading.Thread(target=site.serve_forever, daemon=True).start()
        self.addCleanup(site.shutdown)
        self.url = f"http://127.0.0.1:{site.server_port}"
        return site

    def load(self, name, **more):
        params = {"path": f"{self.url}/{name}.csv"} | more
        return {"id": name, "template": "load_csv", "params": params}

    def check_goes_on(self, held_method):
        site = self.serve(held_method)
        self.project.write("nodes/name.sql", "SELECT 'last' AS name FROM f LIMIT 1")
        self.project.write("nodes/total.sql", "SELECT sum(n) AS n FROM (FROM a UNION ALL FROM b)")
        nodes = [
            *[self.load(f"slow{i}") for i in range(3)],
            self.load("first"),
            {"id": "name", "in": {"f": "first"}},
            self.load("last", path=self.url + "/{{ var.name }}.csv"),
            {"id": "total", "in": {"a": "slow0", "b": "last"}},
        ]
        variables = {"name": {"type": "text", "from": {"node": "name", "column": "name"}}}
        self.project.write_flow(nodes, variables=variables)
        self.assertEqual(set(self.project.run().values()), {"ran"})
        self.assertEqual(site.released_in_time, [True] * 3)
        self.assertEqual(self.project.rows("FROM total"), ["6"])

    def test_other_nodes_run_during_a_listing(self):
        self.check_goes_on("HEAD")

    def test_other_nodes_run_during_a_download(self):
        self.check_goes_on("GET")

    def test_more_files_than_are_fetched_at_once_and_one_that_fails(self):
        self.serve(None)
        twice = {"id": "again", "template": "load_csv", "params": self.load("missing")["params"]}
        self.project.write_flow(
            [self.load("missing"), twice, *[self.load(f"n{i}") for i in range(20)]]
        )
        done = self.project.attempt("run")
        self.assertEqual((done.returncode, done.stderr.count("404")), (1, 2), done.stderr)
        self.assertIn("20 ran, 2 failed", done.stdout + done.stderr)
