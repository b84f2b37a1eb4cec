"""Clients that stall, and clients that leave before their answer."""

import json
import select
import socket
import ssl
from pathlib import Path
from urllib.parse import urlencode

from tests.support.hosting import ENDLESS, TeamTest
from tests.support.servers import children_of, is_running, make_certificate, wait_until
from tests.support.serving import ServerTest

SLOW_PLACES = 16


def request(method, route, headers, body=b"", length=None, **query):
    if "Transfer-Encoding" not in headers:
        headers = headers | {"Content-Length": length or len(body)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    start = f"{method} /api/{route}?{urlencode(query)} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    return f"{start}{lines}\r\n".encode() + body


def send(test, port, content):
    client = test.enterContext(socket.create_connection(("127.0.0.1", port), timeout=60))
    client.sendall(content)
    return client


def busy_worker(server):
    def find():
        try:
            workers = children_of(server.process.pid)
            stats = {pid: Path(f"/proc/{pid}/stat").read_text().split() for pid in workers}
        except OSError:  # A worker has just ended.
            return []
        return [pid for pid, stat in stats.items() if int(stat[13]) > 100]

    return wait_until(find, "a busy worker")[0]


def unanswered(clients):
    waiting = select.poll()
    for client in clients:
        waiting.register(client, select.POLLIN)
    answered = {descriptor for descriptor, _ in waiting.poll(0)}
    return [client for client in clients if client.fileno() not in answered]


class TeamClients(TeamTest):
    def test_stalled_requests_of_any_kind_hold_only_their_senders_share(self):
        admin = self.serve("--grace-seconds", "0")
        sales = admin.folder("Sales")
        ada, bo = (self.user(name, sales, "edit") for name in ["ada", "bo"])
        upload = {"folder": sales, "name": "rows", "file": "rows.csv"}
        chunked = ada.headers | {"Transfer-Encoding": "chunked"}
        kinds = {
            "upload": request("PUT", "workspace/datasources", ada.headers, b"n\n", 99, **upload),
            "chunks": request("PUT", "workspace/datasources", chunked, b"2\r\nn\n\r\n", **upload),
            "JSON": request("POST", "workspace/sql/run", ada.headers, b"{", 99),
            "a stranger's body": request("POST", "auth/login", {}, b"{", 99),
            "a head": b"GET /healthz HTTP/1.1\r\nHost:",
        }
        for kind, content in kinds.items():
            with self.subTest(kind):
                clients = [send(self, self.server.port, content) for _ in range(300)]
                slow = request("POST", "workspace/sql/run", bo.headers, b'{"sql": ', 19)
                others = send(self, self.server.port, slow)
                self.assertEqual(admin.get("/healthz"), b"ok\n")
                wait_until(lambda c=clients: len(unanswered(c)) <= SLOW_PLACES, "refusals", 20)
                self.assertEqual(ada.rows("SELECT 1"), [["1"]])
                others.sendall(b'"SELECT 1"}')
                self.assertIn(b" 200 ", others.recv(20))
                if kind != "a head":
                    held = unanswered(clients)
                    refused = next(client for client in clients if client not in held)
                    self.assertIn(b" 429 ", refused.recv(20))
                for client in clients:
                    client.close()
        self.assertEqual(admin.get("workspace/items", folder=sales)["items"], [])

    def test_the_rest_of_a_refused_body_is_not_taken_for_a_request(self):
        admin = self.serve()
        inner = request("POST", "workspace/folders", admin.headers, b'{"folder":"root","name":"x"}')
        client = send(self, self.server.port, request("POST", "me/tokens", {}, length=len(inner)))
        self.assertIn(b" 401 ", client.recv(20))
        client.sendall(inner)
        self.assertNotIn(b"HTTP/1.1", client.makefile("rb").read())
        self.assertEqual(self.events("folder.create"), [])

    def test_a_query_ends_when_its_client_leaves(self):
        certificate, key = make_certificate(self.folder)
        trust = ssl.create_default_context(cafile=certificate)
        with_tls = ["--tls-cert", certificate, "--tls-key", key]
        for data, arguments, tls in [("plain", [], None), ("tls", with_tls, trust)]:
            admin = self.serve("--query-seconds", "600", *arguments, data=data, tls=tls)
            client = self.server.connect()
            body = json.dumps({"sql": ENDLESS})
            client.request("POST", "/api/workspace/sql/run", body, admin.headers)
            worker = busy_worker(self.server)
            client.close()
            wait_until(lambda worker=worker: not is_running(worker), "the query to end", 20)
            self.assertEqual(admin.rows("SELECT 1"), [["1"]])

    def test_large_bodies_cross_tls_whole_in_both_directions(self):
        certificate, key = make_certificate(self.folder)
        trust = ssl.create_default_context(cafile=certificate)
        admin = self.serve("--tls-cert", certificate, "--tls-key", key, tls=trust)
        rows = "text\n" + "".join(f"row {number:040}\n" for number in range(400_000))
        admin.upload("root", "big", rows)
        self.assertTrue(admin.download(admin.export("FROM big")).endswith(rows.encode()))


class PersonalClients(ServerTest):
    def test_a_preview_ends_when_its_client_leaves_and_a_save_does_not(self):
        server = self.serve({"flow.yaml": "nodes: [{id: a}]", "nodes/a.sql": ENDLESS})
        token, port = {"Authorization": f"Bearer {server.token}"}, server.link.port
        client = send(self, port, request("POST", "preview", token, b"{}", node="a"))
        worker = busy_worker(server)
        client.close()
        wait_until(lambda: not is_running(worker), "the preview to end", 20)

        files = {"files": [{"path": "nodes/b.sql", "text": "SELECT 2", "version": ""}]}
        send(self, port, request("PUT", "files", token, json.dumps(files).encode())).close()
        wait_until((self.project.folder / "nodes/b.sql").exists, "the save")
