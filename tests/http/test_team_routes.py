"""Every route of the API's description, as each role and as a stranger."""

import itertools
from types import SimpleNamespace

from tests.support.hosting import PASSWORD, Client, TeamTest
from tests.support.project import run_sqlite

LEVELS = ["none", "view", "run", "edit", "manage"]
CODE = "-- @output result\nSELECT 1 AS n;"
FLOW = """\
publish: {path: out.duckdb, tables: {one: one}}
nodes:
  - {id: one}
  - {id: out, template: export_csv, in: {source: one}, params: {destination: n.csv}}
"""
TABLES = """\
nodes:
  - {id: kept, source: nodes/one.sql, accumulate: {mode: append}}
  - {id: daily, source: nodes/one.sql, periods: {every: day, from: 2024-01-01, to: 2024-01-02}}
"""
SPARE_TABLE = "  - {id: spare, source: nodes/one.sql, accumulate: {mode: append}}\n"
CURSOR = {"text": CODE, "position": {"line": 1, "character": 3}}
CHART = {"x": "n", "aggregate": "count"}
YEARLY = {"cron": "@yearly", "timezone": "UTC"}
NAMES = (f"name{number}" for number in itertools.count())


def in_flow(body=None, **query):
    return lambda w: (body, {"flow": w.flow} | query)


def on(item, body=None, **query):
    return lambda w: (body, {"id": getattr(w, item)} | query)


def new(**body):
    """A request to make an item. A value that is a function gets the world."""

    def request(w):
        given = {key: value(w) if callable(value) else value for key, value in body.items()}
        return {"folder": w.folder, "name": next(NAMES)} | given, {}

    return request


def plain(body=None, **query):
    return lambda _: (body, query)


def spare_group(w):
    return w.admin.post("admin/groups", {"name": next(NAMES), "members": []})["id"]


def spare_script(w):
    return w.admin.script(w.folder, next(NAMES), "SELECT 1")


def spare_flow_group(w):
    return w.admin.group(w.folder, next(NAMES), [w.flow])


def with_webhook(w):
    """It posts to the server itself, which has no such route."""
    group, url = spare_flow_group(w), f"http://127.0.0.1:{w.admin.server.port}/nothing"
    w.admin.put("workspace/webhook", {"url": url}, id=group)
    return None, {"id": group}


def own_export(w):
    return None, {"id": w.own.export("SELECT 1")["id"]}


def own_token(w):
    return None, {"id": w.own.post("me/tokens", {"name": "spare"})["token"]["id"]}


def new_file(w):
    file = {"path": f"nodes/{next(NAMES)}.sql", "text": CODE, "version": ""}
    return {"files": [file]}, {"flow": w.flow}


def idle_flow(w):
    while w.admin.get("run", flow=w.flow)["status"] in ("waiting", "running"):
        pass
    return {}, {"flow": w.flow}


def kept_generation(w):
    while w.admin.get("run", flow=w.extract)["status"] in ("waiting", "running"):
        pass
    kept = w.admin.get("workspace/extract/generations", id=w.extract)["kept"]
    return None, {"id": w.extract, "to": kept[0]["generation"]}


def in_tables(**query):
    def request(w):
        while w.admin.get("run", flow=w.tables)["status"] in ("waiting", "running"):
            pass
        return None, {"flow": w.tables} | query

    return request


def earlier_state(w):
    _, query = in_tables(node="kept")(w)
    states = w.admin.get("tables", flow=w.tables)["tables"][0]["states"]
    return None, query | {"to": next(it["number"] for it in states if not it["current"])}


def with_orphan(**query):
    def request(w):
        if not w.admin.get("tables", flow=w.tables)["tables"][-1]["orphan"]:
            w.admin.save(w.tables, {"flow.yaml": TABLES + SPARE_TABLE})
            w.admin.run_flow(w.tables, node="spare")
            w.admin.save(w.tables, {"flow.yaml": TABLES})
        return None, {"flow": w.tables, "orphan": "spare"} | query

    return request


MOVE = {"edits": [{"op": "move", "node": "one", "position": {"x": 1, "y": 2}}]}

# For each operation: what it needs, and a function that gives a body and a query that work.
ROUTES = {
    "health": ("nothing", plain()),
    "openapi": ("nothing", plain()),
    "getLogin": ("nothing", plain()),
    "signIn": ("nothing", plain({"name": "admin", "password": PASSWORD})),
    "startOidc": ("nothing", plain()),
    "finishOidc": ("nothing", plain()),
    "getMe": ("account", plain()),
    "changePassword": ("account", plain({"current": PASSWORD, "password": PASSWORD})),
    "listTokens": ("account", plain()),
    "createToken": ("account", plain({"name": "mine"})),
    "revokeToken": ("account", own_token),
    "listPeople": ("account", plain()),
    "listFolders": ("account", plain()),
    "search": ("account", plain(text="a")),
    "listSharedConnections": ("account", plain()),
    "listDatasources": ("account", plain()),
    "stopSql": ("account", plain(draft="d")),
    "completeSql": ("account", plain(CURSOR)),
    "getExport": ("account", own_export),
    "discardExport": ("account", own_export),
    "downloadExportFile": ("account", own_export),
    "listUsers": ("admin", plain()),
    "createUser": ("admin", lambda _: ({"name": next(NAMES), "password": PASSWORD}, {})),
    "updateUser": ("admin", lambda w: ({"display_name": "A"}, {"id": w.own.id})),
    "listGroups": ("admin", plain()),
    "createGroup": ("admin", lambda _: ({"name": next(NAMES), "members": []}, {})),
    "updateGroup": (
        "admin",
        lambda w: ({"name": next(NAMES), "members": []}, {"id": spare_group(w)}),
    ),
    "deleteGroup": ("admin", lambda w: (None, {"id": spare_group(w)})),
    "listAudit": ("admin", plain()),
    "getStatus": ("admin", plain()),
    "metrics": ("admin", plain()),
    "createFolder": ("edit", new()),
    "listItems": ("any", lambda w: (None, {"folder": w.folder})),
    "getItem": ("view", on("script")),
    "updateItem": ("edit", on("script", {"description": "d"})),
    "deleteItem": ("edit", lambda w: (None, {"id": spare_script(w)})),
    "listGrants": ("manage", on("folder")),
    "setGrant": (
        "manage",
        on("folder", {"subject": "everyone", "level": "none", "connect": False}),
    ),
    "createSharedConnection": ("manage connect", new(settings=lambda w: w.server_settings)),
    "getSharedConnection": ("any", on("connection")),
    "updateSharedConnection": (
        "manage connect",
        lambda w: ({"settings": w.server_settings}, {"id": w.server_connection}),
    ),
    "testSharedConnection": ("connect", on("connection")),
    "browseSharedConnection": ("connect", on("connection")),
    "createFlow": ("edit", new(kind="flow")),
    "listFlowConnections": ("view", on("flow")),
    "setFlowConnections": ("edit", lambda w: ({"connections": [w.connection]}, {"id": w.flow})),
    "getProject": ("view", in_flow()),
    "events": ("view", in_flow()),
    "getFlow": ("view", in_flow()),
    "editFlow": ("edit", in_flow(MOVE)),
    "copyNodes": ("view", in_flow({"nodes": ["one"]})),
    "getFile": ("view", in_flow(path="flow.yaml")),
    "saveFiles": ("edit", new_file),
    "listFiles": ("view", in_flow()),
    "getPalette": ("view", in_flow()),
    "getNode": ("view", in_flow(node="one")),
    "getInputs": ("view", in_flow(node="out")),
    "listData": ("view", in_flow()),
    "upload": ("edit", in_flow(b"n\n1\n", name="n.csv", replace="true")),
    "listConnections": ("view", in_flow()),
    "testConnection": ("run connect", in_flow(connection="file")),
    "browseConnection": ("run connect", in_flow(connection="file")),
    "complete": ("view", in_flow(CURSOR, node="one")),
    "hover": ("view", in_flow(CURSOR, node="one")),
    "signature": ("view", in_flow(CURSOR, node="one")),
    "findProblems": ("view", in_flow({"text": CODE}, node="one")),
    "preview": ("edit", in_flow({}, node="one")),
    "getRunState": ("view", in_flow()),
    "startRun": ("run", idle_flow),
    "cancelRun": ("run", lambda w: (None, idle_flow(w)[1])),
    "listRuns": ("view", in_flow()),
    "getRun": ("view", in_flow(run=1)),
    "getLog": ("view", in_flow(node="one")),
    "downloadExport": ("view", in_flow(node="out")),
    "downloadPublished": ("view", in_flow()),
    "getRows": ("view", in_flow({}, node="one")),
    "getProfile": ("view", in_flow({"column": "n"}, node="one")),
    "getDiff": ("view", in_flow({}, node="one")),
    "getColumns": ("view", in_flow(node="one")),
    "getColumnLineage": ("view", in_flow(node="one", column="n")),
    "getChart": ("view", in_flow(CHART, node="one")),
    "listTables": ("view", in_tables()),
    "listPeriods": ("view", in_tables(node="daily")),
    "rebuildTable": ("edit", in_tables(node="kept")),
    "rollBackTable": ("edit", earlier_state),
    "copyTable": ("edit", in_tables(node="kept", env="prod", **{"from": "dev"})),
    "moveTable": ("edit", with_orphan(node="kept")),
    "dropTable": ("edit", with_orphan()),
    "createDatasource": (
        "edit connect",
        new(origin=lambda w: {"kind": "table", "item": w.connection, "table": "t"}),
    ),
    "uploadDatasource": (
        "edit",
        lambda w: (b"n\n1\n", {"folder": w.folder, "name": next(NAMES), "file": "n.csv"}),
    ),
    "listReadOptions": ("account", plain(file="n.csv")),
    "previewUpload": ("edit", lambda w: (b"n\n1\n", {"folder": w.folder, "file": "n.csv"})),
    "findDatasource": ("view", lambda w: (None, {"folder": w.folder, "name": "numbers"})),
    "listGenerations": ("view", on("extract")),
    "rollBackExtract": ("run", kept_generation),
    "getDatasource": ("view", on("datasource")),
    "getDatasourceRows": ("view", on("datasource", {})),
    "getDatasourceProfile": ("view", on("datasource", {"column": "n"})),
    "getDatasourceChart": ("view", on("datasource", CHART)),
    "exportDatasource": ("view", on("datasource", {"format": "csv"})),
    "createView": ("edit", new(datasource=lambda w: w.datasource, view={})),
    "getView": ("view", on("view")),
    "updateView": ("edit", on("view", {"view": {}})),
    "createScript": ("edit", new(content={"sql": "SELECT 1"})),
    "getScript": ("view", on("script")),
    "saveScript": (
        "edit",
        lambda w: ({"version": 1, "content": {"sql": "SELECT 2"}}, {"id": spare_script(w)}),
    ),
    "getScriptVersion": ("view", on("script", version=1)),
    "restoreScript": ("edit", on("script", version=2)),
    "runSql": ("view", lambda w: ({"sql": "FROM numbers", "script": w.script}, {})),
    "exportSql": (
        "view",
        lambda w: ({"query": {"sql": "FROM numbers", "script": w.script}, "format": "csv"}, {}),
    ),
    "startWork": ("run", on("script")),
    "getWork": ("view", on("work")),
    "stopWork": ("run", on("work")),
    "listWork": ("account", plain()),
    "getWorkDetails": ("view", on("work")),
    "listSchedules": ("account", plain()),
    "previewSchedule": ("account", plain(**YEARLY)),
    "getSchedule": ("view", on("flow")),
    "setSchedule": ("run", lambda w: (YEARLY, {"id": spare_flow_group(w)})),
    "deleteSchedule": ("run", on("flow")),
    "setWebhook": ("edit", on("flow", {"url": ""})),
    "testWebhook": ("edit", with_webhook),
    "previewMove": ("edit", on("flow")),
    "getNotices": ("account", plain()),
    "resumeSchedules": ("admin", plain()),
    "createFlowGroup": ("edit", new(plan={"steps": []})),
    "getFlowGroup": ("view", lambda w: (None, {"id": spare_flow_group(w)})),
    "saveFlowGroup": (
        "edit",
        lambda w: ({"version": 1, "plan": {"steps": []}}, {"id": spare_flow_group(w)}),
    ),
    "getContract": ("view", on("datasource")),
    "setContract": ("edit", on("datasource", {"rules": []})),
    "proposeContract": ("view", on("datasource")),
    "checkContract": ("view", on("datasource", {"rules": []})),
    "getLineage": ("view", on("datasource")),
    "signOut": ("account", plain()),  # Last, since it ends each session.
}


def allows(needs, role):
    if role.level is None:
        return needs == "nothing"
    if role.is_admin or needs in ("nothing", "account"):
        return True
    held = {*LEVELS[: LEVELS.index(role.level) + 1], *["connect"] * role.connect}
    return held != {"none"} if needs == "any" else set(needs.split()) <= held


class TeamRoutes(TeamTest):
    def make_world(self):
        admin = self.serve()
        run_sqlite(
            self.folder / "files/t.db", "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1)"
        )
        w = SimpleNamespace(admin=admin, above=admin.folder("Above"))
        w.folder = folder = admin.folder("Inside", w.above)
        w.connection = admin.connection(
            folder, "file", type="sqlite", path=f"{self.folder}/files/t.db"
        )
        w.server_settings = {"type": "postgres", "url": "postgres://nobody@127.0.0.1:1/none"}
        w.server_connection = admin.connection(folder, "server", **w.server_settings)
        w.datasource = admin.upload(folder, "numbers", "n\n1\n")
        view = {"folder": folder, "name": "view", "datasource": w.datasource, "view": {}}
        w.view = admin.post("workspace/views", view)["item"]["id"]
        written = admin.folder("Written")
        admin.grant(written, "everyone", "edit")
        w.script = admin.script(folder, "script", "FROM numbers")
        admin.change(w.script, target={"folder": written, "name": "copy"})
        w.work = admin.get("workspace/datasource", id=w.datasource)["last_run"]["id"]
        files = {"flow.yaml": FLOW, "nodes/one.sql": CODE}
        w.flow = admin.flow(folder, "flow", files, connections=[w.connection])
        self.assertEqual(admin.run_flow(w.flow)["status"], "ok")
        w.tables = admin.flow(folder, "tables", files | {"flow.yaml": TABLES})
        self.assertEqual(admin.run_flow(w.tables)["status"], "ok")
        query = '[[queries]]\nsource = "file"\nfile = "t.sql"\ntable = "t"\n'
        files = {"extract.toml": query, "t.sql": "SELECT n FROM t"}
        w.extract = admin.flow(folder, "extract", files, "extract", [w.connection])
        for _ in range(2):
            self.assertEqual(admin.run_flow(w.extract)["status"], "ok")
        return w

    def make_roles(self, w):
        """Their rights are inherited, from the folder above."""
        roles = [SimpleNamespace(name="stranger", client=Client(self.server), level=None)]
        for level, connect in itertools.product(LEVELS, [False, True]):
            name = level + "-connect" * connect
            client = self.user(name, w.above, level, connect)
            roles.append(
                SimpleNamespace(
                    name=name, client=client, level=level, connect=connect, is_admin=False
                )
            )
        chief = self.user("chief")
        self.admin.call("PATCH", "admin/users", {"is_admin": True}, id=chief.id)
        return [*roles, SimpleNamespace(name="admin", client=chief, level="none", is_admin=True)]

    def test_every_route_takes_its_right_and_no_less(self):
        w = self.make_world()
        described = {
            operation["operationId"]: (method.upper(), path)
            for path, methods in self.admin.get("openapi.json")["paths"].items()
            for method, operation in methods.items()
        }
        self.assertEqual(sorted(described), sorted(ROUTES), "each route needs a row in ROUTES")
        roles, wrong = self.make_roles(w), []
        for (operation, (needs, request)), role in itertools.product(ROUTES.items(), roles):
            w.own = role.client if role.level else w.admin
            body, query = request(w)
            with role.client.open(*described[operation], body, **query) as response:
                status = response.status
                content = response.read() if status >= 400 else b""
            if allows(needs, role):
                expected = [200, 204, 303]
            elif role.level is None:
                expected = [401]
            elif needs != "admin" and role.name == "none":
                expected = [404]  # As if it did not exist.
            else:
                expected = [403, 404] if role.level == "none" else [403]
            if status not in expected:
                wrong.append(
                    f"{operation} as {role.name}: {status}, not {expected} {content[:200]}"
                )
        self.assertEqual(wrong, [], "\n".join(wrong))

    def test_the_routes_of_a_personal_server_are_absent(self):
        admin = self.serve()
        self.refused(404, "", admin.post, "branches", {"name": "x"})
        self.refused(404, "", admin.call, "PATCH", "connections", {})
