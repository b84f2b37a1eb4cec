"""Every route that replaces something refuses a change that was made on an older version."""

import itertools
import re

from tests.support.hosting import PASSWORD, TeamTest
from tests.support.project import ROOT
from tests.support.serving import ServerTest

NUMBERS = itertools.count(10)
SETTINGS = {"type": "postgres", "url": "postgres://localhost/shop"}


def number():
    return next(NUMBERS)


def name():
    return f"name{number()}"


def declared_writes():
    """The `x-writes` of each operation that is not GET, on either kind of server."""
    text = (ROOT / "api/openapi.yaml").read_text()
    routes = re.findall(r"^    (post|put|patch|delete):\n((?:      .*\n)+)", text, re.M)
    return {
        re.search(r"operationId: (\w+)", route)[1]: (method, *re.findall(r"x-writes: (\w+)", route))
        for method, route in routes
    }


class Record:
    """`read` gives something with a version. `change` makes another change on the version given."""

    def __init__(self, read, change):
        self.read, self.change = read, change


class Writes:
    """A method for each operation that replaces something, named after it."""

    def __init__(self, test):
        self.test, self.admin = test, test.admin
        self.folder = self.admin.folder("Here")

    def seen(self, route, item, body, shown=None, method="PUT"):
        return Record(
            lambda: self.admin.get(shown or route, id=item),
            lambda seen: self.admin.call(method, route, body(), id=item, seen=seen),
        )

    def listed(self, kind, item, method, body):
        route = f"admin/{kind}"
        return Record(
            lambda: next(it for it in self.admin.get(route)[kind] if it["id"] == item),
            lambda seen: self.admin.call(method, route, body(), id=item, seen=seen),
        )

    def deleted(self, record, route, item):
        record.other = record.change
        record.change = lambda seen: self.admin.call("DELETE", route, id=item, seen=seen)
        return record

    def rows(self):
        return self.admin.upload(self.folder, name(), "n\n1\n")

    def flow(self):
        return self.admin.flow(self.folder, name(), {"flow.yaml": "nodes: []\n"})

    def connection(self):
        return self.admin.connection(self.folder, name(), **SETTINGS)

    def updateUser(self):
        return self.listed(
            "users", self.test.user(name()).id, "PATCH", lambda: {"display_name": name()}
        )

    def updateGroup(self):
        self.last = self.admin.post("admin/groups", {"name": name(), "members": []})["id"]
        return self.listed("groups", self.last, "PUT", lambda: {"name": name(), "members": []})

    def deleteGroup(self):
        return self.deleted(self.updateGroup(), "admin/groups", self.last)

    def updateItem(self):
        self.last = self.rows()
        return self.seen("workspace/item", self.last, lambda: {"name": name()}, method="PATCH")

    def deleteItem(self):
        return self.deleted(self.updateItem(), "workspace/item", self.last)

    def setGrant(self):
        levels = iter(["view", "run", "edit"])
        return self.seen(
            "workspace/grants",
            self.admin.folder(name()),
            lambda: {"subject": "everyone", "level": next(levels), "connect": False},
        )

    def updateSharedConnection(self):
        return self.seen(
            "workspace/connection",
            self.connection(),
            lambda: {"settings": SETTINGS | {"timeout_secs": number()}},
        )

    def setFlowConnections(self):
        return self.seen(
            "workspace/flow/connections", self.flow(), lambda: {"connections": [self.connection()]}
        )

    def uploadDatasource(self):
        item = self.admin.upload(self.folder, "Uploaded", "n\n1\n")
        return Record(
            lambda: self.admin.get("workspace/datasource", id=item),
            lambda seen: self.admin.upload(
                self.folder, "uploaded", f"n\n{number()}\n", replace="true", seen=seen
            ),
        )

    def updateView(self):
        view = {"folder": self.folder, "name": name(), "datasource": self.rows(), "view": {}}
        item = self.admin.post("workspace/views", view)["item"]["id"]
        return self.seen("workspace/view", item, lambda: {"view": {"hidden": [name()]}})

    def setContract(self):
        return self.seen(
            "workspace/contract",
            self.rows(),
            lambda: {"rules": [{"kind": "row_count", "max": str(number())}]},
        )

    def setSchedule(self):
        self.last = self.flow()
        return self.seen(
            "workspace/schedule",
            self.last,
            lambda: {"cron": f"{number() % 60} 0 29 2 *", "timezone": "UTC"},
        )

    def deleteSchedule(self):
        return self.deleted(self.setSchedule(), "workspace/schedule", self.last)

    def setWebhook(self):
        def body():
            return {"url": f"http://127.0.0.1:{self.test.server.port}/{name()}"}

        return self.seen("workspace/webhook", self.flow(), body, "workspace/schedule")

    def saveScript(self):
        self.last = item = self.admin.script(self.folder, name(), "SELECT 1")
        return Record(
            lambda: self.admin.get("workspace/script", id=item),
            lambda version: self.admin.put(
                "workspace/script",
                {"version": version, "content": {"sql": f"SELECT {number()}"}},
                id=item,
            ),
        )

    def restoreScript(self):
        record, item = self.saveScript(), self.last
        record.other = record.change
        record.change = lambda seen: self.admin.post(
            "workspace/script/restore", id=item, version=1, seen=seen
        )
        return record

    def saveFlowGroup(self):
        item = self.admin.group(self.folder, name())
        return Record(
            lambda: self.admin.get("workspace/flow-group", id=item),
            lambda version: self.admin.put(
                "workspace/flow-group",
                {"version": version, "plan": {"steps": [], "retry_seconds": number()}},
                id=item,
            ),
        )

    def editFlow(self):
        flow = self.flow()
        edits = [{"op": "add_node", "template": "filter"}]
        return Record(
            lambda: self.admin.get("flow", flow=flow),
            lambda version: self.admin.post(
                "flow/edits", {"version": version, "edits": edits}, flow=flow
            ),
        )

    def upload(self):
        flow = self.flow()
        self.admin.put("data", b"n\n1\n", flow=flow, name="n.csv")
        return Record(
            lambda: {"version": self.admin.get("data", flow=flow)["versions"]["data/n.csv"]},
            lambda version: self.admin.put(
                "data", name().encode(), flow=flow, name="n.csv", replace="true", version=version
            ),
        )

    def saveFiles(self):
        flow = self.flow()

        def change(version):
            file = {"path": "flow.yaml", "text": f"nodes: []  # {name()}\n", "version": version}
            self.admin.put("files", {"files": [file]}, flow=flow)

        return Record(lambda: self.admin.get("files", flow=flow, path="flow.yaml"), change)


# Each of these has a test of its own below.
APART = {"changePassword", "editConnection"}


class StaleSaves(TeamTest):
    def test_every_writing_route_says_how_it_is_protected(self):
        for operation, (method, *writes) in declared_writes().items():
            with self.subTest(operation):
                is_tested = operation in APART or hasattr(Writes, operation)
                allowed = ["seen", "version"] if is_tested else ["nothing", "new", "action"]
                self.assertIn(writes[0] if writes else None, allowed)
                self.assertTrue(is_tested or method in ("post", "delete"), "it replaces something")

    def test_a_change_on_an_older_version_is_refused_and_changes_nothing(self):
        self.serve()
        writes = Writes(self)
        for operation in filter(lambda it: hasattr(Writes, it), declared_writes()):
            with self.subTest(operation):
                record = getattr(writes, operation)()
                older = record.read()["version"]
                getattr(record, "other", record.change)(older)
                newer = record.read()
                self.assertNotEqual(newer["version"], older)
                self.refused(409, "", record.change, older)
                self.assertEqual(record.read(), newer)
                record.change(newer["version"])

    def test_a_password_is_changed_only_from_the_current_one(self):
        admin = self.serve()
        admin.put("me/password", {"current": PASSWORD, "password": "the first new one"})
        stale = {"current": PASSWORD, "password": "the second new one"}
        self.refused(400, "current password", admin.put, "me/password", stale)

    def test_a_conflict_is_told_only_to_who_may_make_the_change(self):
        admin = self.serve()
        folder = admin.folder("Here")
        rows = admin.upload(folder, "rows", "n\n1\n")
        for status, user in [(403, self.user("ann", folder)), (404, self.user("bob"))]:
            self.refused(
                status, "", user.put, "workspace/contract", {"rules": []}, id=rows, seen="x"
            )


class StaleFiles(ServerTest):
    def test_connections_are_saved_only_on_their_current_version(self):
        server = self.serve({"flow.yaml": "nodes: []\n"})
        edit = {"version": server.get("connections")["version"], "settings": {"type": "sqlite"}}
        server.call("PATCH", "connections", edit | {"name": "first"})
        status, _ = server.attempt("PATCH", "/api/connections", edit | {"name": "second"})
        self.assertEqual(status, 409)
        self.assertNotIn("second", self.text("connections.yaml"))
