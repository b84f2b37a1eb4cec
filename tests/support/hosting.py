"""A running team server, and its users as clients of the API."""

import http.client
import json
import signal
import sqlite3
import subprocess
import tempfile
import time
import unittest
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from tests.support.project import environment
from tests.support.servers import children_of, wait_until

PASSWORD = "correct horse battery"
# It takes minutes, and no memory.
ENDLESS = "SELECT count(*) FROM range(100000000000) t(i) WHERE hash(i) % 7 = 0"


class Refused(Exception):
    def __init__(self, status, content):
        super().__init__(status, content)
        self.status, self.content = status, content
        self.message = content["message"] if isinstance(content, dict) else content


class Client:
    """Routes without a leading slash are below /api/."""

    def __init__(self, server, headers=None):
        self.server, self.headers, self.id = server, headers or {}, None

    def open(self, method, route, body=None, /, **query):
        connection = self.server.connect()
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        path = route if route.startswith("/") else f"/api/{route}"
        headers = self.headers | {"Connection": "close"}
        connection.request(method, f"{path}?{urlencode(query)}", content, headers)
        return connection.getresponse()

    def call(self, *arguments, **query):
        with self.open(*arguments, **query) as response:
            content = response.read()
            if response.getheader("Content-Type") == "application/json":
                content = json.loads(content)
            if response.status >= 400:
                raise Refused(response.status, content)
            return content

    def get(self, route, /, **query):
        return self.call("GET", route, **query)

    def post(self, route, body=None, /, **query):
        return self.call("POST", route, body, **query)

    def put(self, route, body, /, **query):
        return self.call("PUT", route, body, **query)

    def folder(self, name, parent="root"):
        return self.post("workspace/folders", {"folder": parent, "name": name})["id"]

    def grant(self, folder, user, level, connect=False):
        subject = user if isinstance(user, str) else user.id
        body = {"subject": subject, "level": level, "connect": connect}
        self.put("workspace/grants", body, id=folder)

    def upload(self, folder, name, content, file="rows.csv", **query):
        content = content if isinstance(content, bytes) else content.encode()
        query |= {"folder": folder, "name": name, "file": file}
        return self.put("workspace/datasources", content, **query)["item"]["id"]

    def connection(self, folder, name, **settings):
        body = {"folder": folder, "name": name, "settings": settings}
        return self.post("workspace/connections", body)["item"]["id"]

    def datasource(self, folder, name, **origin):
        """Its id, once its first write has ended."""
        made = self.post(
            "workspace/datasources", {"folder": folder, "name": name, "origin": origin}
        )
        self.wait(made["last_run"])
        return made["item"]["id"]

    def script(self, folder, name, sql, target=None, **content):
        if target:
            content["target"] = {"folder": folder, "name": target}
        body = {"folder": folder, "name": name, "content": content | {"sql": sql}}
        return self.post("workspace/scripts", body)["item"]["id"]

    def change(self, script, **content):
        now = self.get("workspace/script", id=script)
        body = {"version": now["version"], "content": now["content"] | content}
        return self.put("workspace/script", body, id=script)

    def flow(self, folder, name, files, kind="flow", connections=()):
        flow = self.post("workspace/flows", {"kind": kind, "folder": folder, "name": name})["id"]
        self.put("workspace/flow/connections", {"connections": connections}, id=flow)
        self.save(flow, files)
        return flow

    def save(self, flow, files):
        def version(path):
            try:
                return self.get("files", flow=flow, path=path)["version"]
            except Refused:
                return ""

        files = [{"path": p, "text": text, "version": version(p)} for p, text in files.items()]
        self.put("files", {"files": files}, flow=flow)

    def group(self, folder, name, *steps, retries=0):
        plan = {"steps": [[{"item": item, "retries": retries} for item in step] for step in steps]}
        return self.post("workspace/flow-groups", {"folder": folder, "name": name, "plan": plan})[
            "item"
        ]["id"]

    def schedule(self, item, cron, **more):
        return self.put("workspace/schedule", {"cron": cron, "timezone": "UTC"} | more, id=item)[
            "schedule"
        ]

    def run_flow(self, flow, **body):
        self.post("run", body, flow=flow)
        while (state := self.get("run", flow=flow))["status"] in ("waiting", "running"):
            time.sleep(0.02)
        return state

    def sql(self, text, **request):
        return self.post("workspace/sql/run", request | {"sql": text})

    def rows(self, text, **request):
        return self.sql(text, **request)["table"]["rows"]

    def wait(self, work, route="workspace/run"):
        def ended():
            now = self.get(route, id=work["id"])
            return now if now["status"] not in ("waiting", "running") else None

        return wait_until(ended, route, 200)

    def write(self, item):
        return self.wait(self.post("workspace/run", id=item))

    def export(self, text, format="csv", **query):
        body = {"query": query | {"sql": text}, "format": format}
        return self.wait(self.post("workspace/sql/export", body), "workspace/export")

    def download(self, export):
        assert export["status"] == "ok", export
        return self.get("workspace/export/file", id=export["id"])


class TeamServer:
    def __init__(self, data, *arguments):
        self.data, self.arguments, self.tls = Path(data), arguments, None
        self.log_path = self.data.with_suffix(".log")

    def start(self, **variables):
        """False if it ends instead of listening."""
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(
                ["weir", "serve", "--data", self.data, "--port", "0", *self.arguments],
                env=environment(**{"WEIR_ADMIN_PASSWORD": PASSWORD} | variables),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        with self.process.stdout:
            self.port = urlsplit(self.process.stdout.readline().strip()).port
        return self.port is not None

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(60)

    def end(self):
        if self.process.poll() is None:
            assert self.stop() == 0, self.log()[-2000:]

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=200)

    def log(self):
        return self.log_path.read_text()

    def workers(self):
        return children_of(self.process.pid)

    def sign_in(self, name, password=PASSWORD):
        body = {"name": name, "password": password}
        with Client(self).open("POST", "auth/login", body) as response:
            content = json.loads(response.read())
            if response.status != 200:
                raise Refused(response.status, content)
            client = Client(self, {"Cookie": response.getheader("Set-Cookie").split(";")[0]})
            client.id, client.set_cookie = content["id"], response.getheader("Set-Cookie")
            return client


class TeamTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, *arguments, data="data", tls=None, **variables):
        self.server = server = TeamServer(self.folder / data, *arguments)
        server.tls = tls
        self.assertTrue(server.start(**variables), server.log())
        self.addCleanup(server.end)
        self.admin = server.sign_in("admin")
        return self.admin

    def user(self, name, folder=None, level="view", connect=False):
        self.admin.post("admin/users", {"name": name, "password": PASSWORD})
        user = self.server.sign_in(name)
        if folder:
            self.admin.grant(folder, user, level, connect)
        return user

    def refused(self, status, text, call, /, *arguments, **options):
        with self.assertRaises(Refused) as caught:
            call(*arguments, **options)
        self.assertEqual(caught.exception.status, status, caught.exception.content)
        self.assertIn(text, json.dumps(caught.exception.content, ensure_ascii=False))
        return caught.exception.content

    def records(self):
        return closing(
            sqlite3.connect(self.server.data / "weir.db", timeout=60, isolation_level=None)
        )

    def make_due(self):
        """As if the clock had come to the next slot."""
        with self.records() as records:
            records.execute("UPDATE schedules SET next = unixepoch() * 1000 WHERE next > 0")

    def events(self, name):
        return self.admin.get("admin/audit", event=name)["events"]
