"""Signing in, tokens, groups, folders and secrets on a team server."""

import json
import re
import sqlite3
import ssl
from contextlib import closing

from tests.support.hosting import PASSWORD, Client, TeamServer, TeamTest
from tests.support.servers import make_certificate

SECRET = "never-to-be-seen"
SHOP = {"type": "postgres", "url": f"postgres://reader:{SECRET}@127.0.0.1:1/shop"}


class TeamAccounts(TeamTest):
    def stored_bytes(self):
        return b"".join(p.read_bytes() for p in self.server.data.rglob("*") if p.is_file())

    def test_the_first_password_is_made_up_and_printed_once(self):
        server = TeamServer(self.folder / "data")
        for _ in range(2):
            self.assertTrue(server.start(WEIR_ADMIN_PASSWORD=""))
            [password] = re.findall(r"not shown again: (\S+)", server.log())
            self.assertTrue(server.sign_in("admin", password).get("me")["user"]["is_admin"])
            self.assertEqual(server.stop(), 0)
        server.arguments = ["--reset-admin"]
        self.assertTrue(server.start())
        self.addCleanup(server.stop)
        server.sign_in("admin")
        self.refused(401, "", server.sign_in, "admin", password)

    def test_no_password_or_token_is_stored_or_logged(self):
        admin = self.serve()
        token = admin.post("me/tokens", {"name": "robot"})["secret"]
        Client(self.server, {"Authorization": f"Bearer {token}"}).get("me")
        self.refused(401, "", self.server.sign_in, PASSWORD, "in the wrong field")
        everything = self.stored_bytes() + self.server.log().encode()
        self.assertIn(b"$argon2id$", everything)
        for secret in [PASSWORD, token, admin.headers["Cookie"].split("=")[1]]:
            self.assertNotIn(secret.encode(), everything)
        events = [json.loads(line)["event"] for line in self.server.log().splitlines()]
        self.assertEqual(events[:2], ["started", "request"])

    def test_wrong_passwords_are_throttled_and_tell_nothing(self):
        self.serve()
        self.user("ada")
        unknown = self.refused(401, "", self.server.sign_in, "nobody", "wrong password")
        for _ in range(5):
            wrong = self.refused(401, "", self.server.sign_in, "ada", "wrong password")
            self.assertEqual(wrong, unknown)
        self.refused(429, "try again in 15 minutes", self.server.sign_in, "ada")
        self.server.sign_in("admin")

    def test_another_site_cannot_use_the_session(self):
        admin = self.serve()
        self.assertIn("HttpOnly; SameSite=Lax", admin.set_cookie)
        for header in [{"Origin": "http://other.example"}, {"Sec-Fetch-Site": "same-site"}]:
            self.refused(
                403, "no other site", Client(self.server, admin.headers | header).folder, "x"
            )
        own = {"Origin": f"http://127.0.0.1:{self.server.port}", "Sec-Fetch-Site": "same-origin"}
        Client(self.server, admin.headers | own).folder("x")

    def test_sessions_and_tokens_end(self):
        admin = self.serve()
        ada = self.user("ada")
        made = ada.post("me/tokens", {"name": "robot"})
        robot = Client(self.server, {"Authorization": f"Bearer {made['secret']}"})
        self.assertEqual(robot.get("me")["user"]["name"], "ada")
        self.refused(404, "", self.user("bo").call, "DELETE", "me/tokens", id=made["token"]["id"])
        ada.call("DELETE", "me/tokens", id=made["token"]["id"])
        self.refused(401, "", robot.get, "me")
        other = self.server.sign_in("ada")
        ada.put("me/password", {"current": PASSWORD, "password": "another long one"})
        self.refused(401, "", other.get, "me")
        ada.get("me")
        admin.call("PATCH", "admin/users", {"disabled": True}, id=ada.id)
        self.refused(401, "", ada.get, "me")
        self.refused(401, "", self.server.sign_in, "ada", "another long one")
        self.refused(400, "", admin.call, "PATCH", "admin/users", {"is_admin": False}, id=admin.id)
        admin.post("auth/logout")
        self.refused(401, "", admin.get, "me")

    def test_a_metrics_token_opens_only_the_metrics(self):
        token = self.serve().post("me/tokens", {"name": "scraper", "scope": "metrics"})["secret"]
        scraper = Client(self.server, {"Authorization": f"Bearer {token}"})
        self.refused(403, "only /metrics", scraper.get, "me")
        lines = scraper.get("/metrics").decode().splitlines()
        self.assertIn('weir_requests_total{operation="createToken",status="200"} 1', lines)
        for line in lines:
            self.assertRegex(line, r'^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="[^"]*",?)+\})? [\d.e+-]+)$')

    def test_passwords_cross_no_network_in_the_clear_unasked(self):
        server = TeamServer(self.folder / "open", "--host", "127.1")  # Not known to be loopback.
        self.assertFalse(server.start())
        self.assertEqual(server.process.wait(), 2)
        self.assertIn("unencrypted", server.log())

    def test_tls_and_a_proxy(self):
        certificate, key = make_certificate(self.folder)
        trust = ssl.create_default_context(cafile=certificate)
        admin = self.serve("--tls-cert", certificate, "--tls-key", key, tls=trust)
        self.assertIn("; Secure", admin.set_cookie)
        forwarded = {"X-Forwarded-For": "made-up, 192.0.2.7"}
        Client(self.server, admin.headers | forwarded).folder("x")
        self.assertEqual(self.events("folder.create")[0]["address"], "127.0.0.1")
        admin = self.serve("--url", "https://weir.example", "--behind-proxy", data="proxied")
        self.assertIn("; Secure", admin.set_cookie)
        origin = {"Origin": "https://weir.example"}
        Client(self.server, admin.headers | forwarded | origin).folder("x")
        self.assertEqual(self.events("folder.create")[0]["address"], "192.0.2.7")

    def test_rights_come_from_groups_and_from_above(self):
        admin = self.serve()
        ada = self.user("ada")
        sales = admin.folder("Sales")
        north, south = admin.folder("North", sales), admin.folder("South", sales)
        deep = admin.upload(admin.folder("Deep", north), "Übersicht", "n\n1\n")
        admin.upload(south, "Übersicht south", "n\n1\n")
        admin.upload(sales, "Übersicht all", "n\n1\n")
        group = admin.post("admin/groups", {"name": "North", "members": [ada.id]})["id"]
        admin.grant(north, group, "view")
        self.assertEqual(
            [i["id"] for i in ada.get("workspace/search", text="übers")["items"]], [deep]
        )
        self.assertEqual(
            [i["id"] for i in ada.get("workspace/items", folder=sales)["items"]], [north]
        )
        admin.call("DELETE", "admin/groups", id=group)
        self.assertEqual(ada.get("workspace/search", text="übers")["items"], [])
        self.refused(409, "not empty", admin.call, "DELETE", "workspace/item", id=south)
        move = {"folder": north}
        self.refused(400, "into itself", admin.call, "PATCH", "workspace/item", move, id=sales)

    def test_connect_cannot_be_taken_by_who_manages(self):
        admin = self.serve()
        shared, own = admin.folder("Shared"), admin.folder("Own")
        inner = admin.folder("Inner", shared)
        shop = admin.connection(inner, "shop", **SHOP)
        ada = self.user("ada", shared, "manage")
        admin.grant(own, ada, "manage", True)
        self.refused(403, "Connect", ada.grant, shared, ada, "manage", True)
        for item in [shop, inner]:
            self.refused(
                403, "Connect", ada.call, "PATCH", "workspace/item", {"folder": own}, id=item
            )
        self.refused(403, "Connect", ada.call, "DELETE", "workspace/item", id=shop)
        path = f"{self.server.data}/weir.db"
        self.refused(403, "", ada.connection, own, "db", type="sqlite", path=path)
        self.refused(400, "data folder", admin.connection, own, "db", type="sqlite", path=path)

    def test_a_connections_secret_is_sealed_and_stays_with_its_server(self):
        admin = self.serve()
        shop = admin.connection(admin.folder("Shared"), "shop", **SHOP)
        admin.connection(
            "root", "b", type="postgres", url=f"postgres://127.0.0.1:1/b?%70assword={SECRET}"
        )
        shown = admin.get("workspace/connection", id=shop)
        failure = self.refused(422, "", admin.post, "workspace/connection/test", id=shop)
        answers = [shown, failure, admin.get("workspace/connections"), admin.get("admin/audit")]
        self.assertNotIn(SECRET, json.dumps(answers) + self.server.log())
        self.assertNotIn(SECRET.encode(), self.stored_bytes())
        admin.put("workspace/connection", {"settings": shown["settings"]}, id=shop)
        elsewhere = shown["settings"] | {"url": shown["settings"]["url"].replace(":1/", ":2/")}
        self.refused(
            400, "again", admin.put, "workspace/connection", {"settings": elsewhere}, id=shop
        )
        self.server.stop()
        self.assertFalse(self.server.start(WEIR_SECRET_KEY="another key, and long enough for one"))
        self.assertEqual(self.server.process.wait(), 2)
        self.assertIn("encrypted with another key", self.server.log())

    def test_the_audit_log_cannot_be_changed(self):
        self.serve()
        with closing(sqlite3.connect(self.server.data / "weir.db")) as database:
            for statement in ["DELETE FROM audit", "UPDATE audit SET user = ''"]:
                with self.assertRaisesRegex(sqlite3.IntegrityError, "append-only"):
                    database.execute(statement)
