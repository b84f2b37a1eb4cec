"""A running `weir serve`, and a client for its API."""

import http.client
import json
import signal
import time
from urllib.parse import parse_qs, urlencode, urlsplit

from tests.support.project import ProjectTest


class Server:
    def __init__(self, project, *arguments, **variables):
        self.process = project.start("serve", "--port", "0", *arguments, **variables)
        self.link = urlsplit(self.process.stdout.readline().strip())
        assert self.link.port, self.process.stderr.read()
        self.token = parse_qs(self.link.query)["token"][0]

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=30)
        return self.process.returncode

    def open(self, method, path, body=None, headers=None, **query):
        """`body` is bytes, or else is sent as JSON. `headers` replace the token."""
        connection = http.client.HTTPConnection("127.0.0.1", self.link.port, timeout=120)
        if headers is None:
            headers = {"Authorization": f"Bearer {self.token}"}
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        target = path + ("?" + urlencode(query) if query else "")
        connection.request(method, target, content, headers | {"Connection": "close"})
        return connection.getresponse()

    def attempt(self, *arguments, **query):
        with self.open(*arguments, **query) as response:
            content = response.read()
            is_json = response.getheader("Content-Type") == "application/json"
            return response.status, json.loads(content) if is_json else content

    def call(self, method, route, body=None, /, **query):
        with self.open(method, f"/api/{route}?{urlencode(query)}", body) as response:
            content = response.read()
            assert response.status < 300, f"{route}: {response.status} {content}"
            return json.loads(content) if content else None

    def get(self, route, /, **query):
        return self.call("GET", route, **query)

    def post(self, route, body, /, **query):
        return self.call("POST", route, body, **query)

    def edit(self, *edits, **query):
        version = self.get("flow", **query)["version"]
        return self.post("flow/edits", {"version": version, "edits": edits}, **query)

    def refused_edit(self, *edits):
        body = {"version": self.get("flow")["version"], "edits": edits}
        status, error = self.attempt("POST", "/api/flow/edits", body)
        assert status == 400, (status, error)
        return error["message"]

    def wait_for_run(self, **query):
        while (state := self.get("run", **query))["status"] in ("waiting", "running"):
            time.sleep(0.02)
        return state

    def run(self, body=None, **query):
        self.post("run", body or {}, **query)
        return self.wait_for_run(**query)

    def states(self, **query):
        return {node["id"]: node["state"] for node in self.get("flow", **query)["nodes"]}


class ServerTest(ProjectTest):
    def serve(self, files, *arguments, **variables):
        for name, text in files.items():
            self.project.write(name, text)
        self.server = Server(self.project, *arguments, **variables)
        self.addCleanup(lambda server=self.server: self.assertEqual(server.stop(), 0))
        return self.server

    def text(self, name):
        return (self.project.folder / name).read_bytes().decode()
