"""Files behind a URL, from a web server of the test's own, and in a real MinIO."""

import hashlib
import json
import os
import re
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

from tests.support.project import ProjectTest
from tests.support.servers import CACHE, Server, require
from tests.worker.drivers.relay import relay

KEY, SECRET = "weir-test", "s3cret/with+signs"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer(with_body=False)

    def do_GET(self):
        self.answer(with_body=True)

    def answer(self, with_body):
        site = self.server
        site.requests.append(self.command)
        fault = site.faults.pop(0) if with_body and site.faults else None
        moved = self.path == "/moved.csv"
        self.send_response(302 if moved else fault if isinstance(fault, int) else 200)
        if moved:
            self.send_header("Location", "/data.csv")
        if site.sends_etag:
            content = site.body + (b"x" if fault == "changed" else b"")
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(site.body)))
        self.end_headers()
        if with_body:
            self.wfile.write(site.body[:3] if fault == "cut" else site.body)

    def log_message(self, *_):
        pass


class Http(ProjectTest):
    def setUp(self):
        super().setUp()
        self.site = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        self.site.body, self.site.sends_etag = b"n\n1\n2\n", True
        self.site.requests, self.site.faults = [], []
        threading.Thread(target=self.site.serve_forever, daemon=True).start()
        self.addCleanup(self.site.shutdown)
        self.url = f"http://127.0.0.1:{self.site.server_port}"
        self.read(f"SELECT sum(n) FROM read_csv('{self.url}/data.csv')")

    def read(self, sql):
        self.project.write("nodes/t.sql", sql)
        self.project.write_flow([{"id": "t"}])

    def test_the_etag_decides_staleness(self):
        self.project.weir("check")
        self.assertEqual(self.site.requests, [])
        self.assertEqual([self.project.run(), self.project.run()], [{"t": "ran"}, {"t": "cached"}])
        self.assertEqual(self.site.requests.count("GET"), 1)
        self.site.body = b"n\n1\n7\n"
        self.assertIn("data.csv changed", self.project.weir("status"))
        self.project.run()
        self.assertEqual(self.project.rows("FROM t"), ["8"])

    def test_without_an_etag_it_is_read_every_time(self):
        self.site.sends_etag = False
        self.read(f"FROM '{self.url}/moved.csv'")
        self.assertEqual([self.project.run(), self.project.run()], [{"t": "ran"}] * 2)
        self.assertEqual(self.project.rows("FROM t"), ["1", "2"])

    def test_transient_failures_are_retried_and_others_are_not(self):
        self.site.faults = [503, "cut", 429]
        self.project.run()
        self.assertEqual(self.project.rows("FROM t"), ["3"])
        for faults, said in [
            ([404], "HTTP 404"),
            ([500] * 4, "HTTP 500"),
            (["changed"], "changed"),
        ]:
            self.site.faults = faults
            failed = self.project.attempt("run", "--force")
            self.assertEqual(failed.returncode, 1)
            self.assertIn(said, failed.stderr)

    def test_a_source_is_named_by_its_url_without_its_token(self):
        path = f"{self.url}/data.csv?token=hunter2"
        self.project.write_flow([{"id": "t", "kind": "source", "path": path}])
        said = self.project.attempt("run").stderr
        self.assertIn(f"{self.url}/data.csv: one column", said)
        self.site.faults = [403]
        said += self.project.attempt("run", "--force").stderr
        self.assertIn("HTTP 403", said)
        self.assertNotIn("hunter2", said)
        self.assertNotIn(b"hunter2", (self.project.folder / ".weir/state.db").read_bytes())


class Minio(Server):
    def command(self):
        program = require(max(CACHE.glob("minio-server-*/bin/minio"), default=None), "MinIO")
        settings = {"ROOT_USER": KEY, "ROOT_PASSWORD": SECRET, "UPDATE": "off", "BROWSER": "off"}
        variables = [f"MINIO_{name}={value}" for name, value in settings.items()]
        self.address = f"127.0.0.1:{self.port}"
        options = ["--address", self.address, "--certs-dir", "certs"]
        return ["env", *variables, program, "server", *options, self.folder / "data"]

    def is_ready(self):
        try:
            urllib.request.urlopen(f"http://{self.address}/minio/health/cluster").close()
        except OSError:
            return False
        return True


class S3(ProjectTest):
    def setUp(self):
        super().setUp()
        self.endpoint = f"http://{self.enterContext(Minio()).address}"
        self.curl("-X", "PUT", f"{self.endpoint}/lake")
        self.connect("${LAKE_SECRET}")
        os.environ["LAKE_SECRET"] = SECRET

    def connect(self, secret):
        lake = {"type": "s3", "url": "s3://lake/team", "endpoint": self.endpoint}
        keys = {"access_key_id": KEY, "secret_access_key": secret} if secret else {}
        lake |= keys | {"capabilities": ["read", "write"]}
        self.project.write("connections.yaml", json.dumps({"lake": lake}))

    def curl(self, *arguments):
        signing = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{KEY}:{SECRET}"]
        signing += ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        command = ["curl", "-sS", "--fail-with-body", "--retry", "5", *signing, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def url(self, key):
        return f"{self.endpoint}/lake/team/{quote(key)}"

    def put(self, objects):
        arguments = []
        for i, (key, content) in enumerate(objects.items()):
            self.project.write(f"upload/{i}", content)
            arguments += ["-T", self.project.folder / f"upload/{i}", self.url(key)]
        self.curl(*arguments)

    def write_flow(self, path):
        where = {"connection": "lake"}
        self.project.write("nodes/total.sql", "SELECT count(*) AS files, sum(n) AS n FROM parts")
        self.project.write_flow(
            [
                {"id": "parts", "template": "load_csv", "params": where | {"path": path}},
                {"id": "total", "in": {"parts": "parts"}},
                {
                    "id": "out",
                    "template": "export_csv",
                    "in": {"source": "total"},
                    "params": where | {"destination": "out/é 1+1.csv"},
                },
            ],
            keep="all",
        )

    def test_glob_past_one_page_reruns_only_when_an_object_changed(self):
        self.put({f"in/day={i % 3}/part é+{i:04}.csv": f"n\n{i}\n" for i in range(1205)})
        self.write_flow("in/**/*.csv")
        self.project.run()
        self.assertEqual(self.curl(self.url("out/é 1+1.csv")), "files,n\n1205,725410\n")

        self.put({"in/notes.txt": "no match", "in/day=0/part é+0000.csv": "n\n0\n"})
        self.assertEqual(self.project.run(), {"parts": "cached", "total": "cached", "out": "ran"})
        self.put({"in/day=2/part é+1202.csv": "n\n1203\n"})
        self.assertEqual(self.project.run()["parts"], "ran")
        self.assertEqual(self.curl(self.url("out/é 1+1.csv")), "files,n\n1205,725411\n")

    def test_only_changed_objects_are_fetched_even_when_a_type_widens(self):
        def fetched_by_run(*arguments):
            requests.clear()
            self.project.weir("run", *arguments, WEIR_PART_ROWS="1")
            return sorted(re.findall(rb"GET /lake/team/in/(\w+)", b"".join(requests)))

        requests = []
        direct = self.endpoint
        port = self.enterContext(relay(int(direct.rpartition(":")[2]), on_request=requests.append))
        self.endpoint = f"http://127.0.0.1:{port}"
        self.connect("${LAKE_SECRET}")
        self.endpoint = direct
        self.put({f"in/{name}.csv": "n\n1\n2\n3\n" for name in "abc"})
        self.write_flow("in/*.csv")
        self.assertEqual(fetched_by_run(), [b"a", b"b", b"c"])
        self.project.weir("gc")
        self.put({"in/b.csv": "n\n10\n", "in/d.csv": "n\n0.5\n"})
        self.assertEqual(fetched_by_run(), [b"b", b"d"])
        self.curl("-X", "DELETE", self.url("in/a.csv"))
        self.assertEqual(fetched_by_run(), [])
        self.assertEqual(self.project.rows("FROM total"), ["5,16.5"])
        self.assertEqual(fetched_by_run("--force"), [b"b", b"c", b"d"])

    def test_two_patterns_that_match_the_same_objects_each_get_them_once(self):
        self.put({"2024/x.csv": "n\n1\n"})
        patterns = {"a": "2024/x.csv", "b": "*/x.csv", "c": "2024/*.csv"}
        self.project.write_flow(
            [
                {"id": name, "template": "load_csv", "params": {"connection": "lake", "path": path}}
                for name, path in patterns.items()
            ]
        )
        self.project.run()
        self.assertEqual(self.project.rows("FROM a UNION ALL FROM b UNION ALL FROM c"), [*"111"])

    def test_keys_come_only_from_the_connection_and_reach_no_log(self):
        self.put({"a.csv": "n\n1\n"})
        self.write_flow("a.csv")
        self.project.run()
        said = ""
        for secret in "wrong-secret", None:
            self.connect(secret)
            failed = self.project.attempt(
                "run", AWS_ACCESS_KEY_ID=KEY, AWS_SECRET_ACCESS_KEY=SECRET
            )
            self.assertIn("cannot read s3://lake/team/a.csv: HTTP 403", failed.stderr)
            said += failed.stderr
        said += (self.project.folder / ".weir/state.db").read_bytes().decode(errors="replace")
        self.assertNotIn(SECRET, said)
        self.assertNotIn("wrong-secret", said)

    def test_a_missing_object_and_a_failed_upload_fail_their_nodes(self):
        self.put({"a.csv": "n\n1\n"})
        self.write_flow("b.csv")
        self.assertIn("no file matches 's3://lake/team/b.csv'", self.project.attempt("run").stderr)
        self.project.write("nodes/one.sql", "SELECT 1")
        params = {"connection": "lake", "destination": "x.csv"}
        export = {"id": "out", "template": "export_csv", "in": {"source": "one"}, "params": params}
        self.project.write_flow([{"id": "one"}, export])
        self.connect("wrong-secret")
        failed = self.project.attempt("run")
        self.assertEqual(failed.returncode, 1)
        self.assertIn("cannot write s3://lake/team/x.csv: HTTP 403", failed.stderr)
