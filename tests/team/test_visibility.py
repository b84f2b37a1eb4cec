"""Nothing of a hidden folder reaches anyone without the right to it, by any route."""

import itertools
import json
import re

from tests.support.hosting import Refused, TeamTest
from tests.team.hidden_world import CODE, MARKER, WORKING, HiddenWorld

CURSOR = {"text": "SELECT  FROM t", "position": {"line": 0, "character": 7}}
GUESS = {"sql": "FROM bonus_2027_zolqxv"}
# For the routes that do not take an empty object.
BODIES = {
    "complete": CURSOR,
    "hover": CURSOR | {"position": {"line": 0, "character": 13}},
    "signature": CURSOR,
    "copyNodes": {"nodes": ["load"]},
    "findProblems": {"text": "SELECT zolqxv_column FROM t"},
    "getProfile": {"column": "n"},
    "getChart": {"x": "n", "aggregate": "count"},
    "getDatasourceProfile": {"column": "n"},
    "getDatasourceChart": {"x": "n", "aggregate": "count"},
    "exportDatasource": {"format": "csv"},
    "runSql": GUESS,
    "exportSql": {"query": GUESS, "format": "csv"},
    "completeSql": {"text": "SELECT * FROM ", "position": {"line": 0, "character": 14}},
    "checkContract": {"rules": []},
    "setContract": {"rules": []},
    "setSchedule": {"cron": "@yearly", "timezone": "UTC"},
    "setWebhook": {"url": ""},
    "updateItem": {"folder": "root"},
    "updateView": {"view": {}},
}
# They end the session, or check its password, and have nothing to do with items.
SESSION = {"signIn", "signOut", "changePassword"}


class Visitor:
    """Asks each route of the API's description about every id that there is."""

    def __init__(self, world, client):
        self.world, self.client, self.leaks = world, client, {}
        self.description = world.admin.get("openapi.json")
        self.ids = world.items() + world.runs()
        # The port counts after its name or a host. A size in JSON may have the same digits.
        self.hidden_text = re.compile(rf'{MARKER}|(port\W+|[^"]:){world.port}\b', re.IGNORECASE)

    def routes(self, reads):
        for path, methods in self.description["paths"].items():
            for method, route in methods.items():
                is_read = route.get("x-writes", "nothing") == "nothing"
                if is_read == reads and route["operationId"] not in SESSION:
                    yield method.upper(), path, route

    def queries(self, route):
        shared = self.description["components"]["parameters"]
        parameters = [
            shared[it["$ref"].split("/")[-1]] if "$ref" in it else it
            for it in route.get("parameters", [])
        ]
        names = {it["name"] for it in parameters}
        choices = {
            "id": self.ids,
            "folder": [self.world.open, self.world.hidden],
            "run": [1, 2, 3, 4, 5],
            "connection": ["db", "dead", "files"],
            "column": ["n"],
            "path": ["flow.yaml"],
            "version": [1, 2],
            "text": [""],
            "orphan": ["gone"],
            "from": ["prod"],
        }
        wanted = [
            it["name"]
            for it in parameters
            if it.get("required") or it["name"] in ("id", "connection")
        ]
        for flow in self.world.flows.values() if "flow" in names else [None]:
            choices["node"] = self.world.nodes.get(flow, ["t"])
            for values in itertools.product(*(choices.get(name, ["1"]) for name in wanted)):
                yield dict(zip(wanted, values, strict=True)) | ({"flow": flow} if flow else {})

    def ask(self, method, path, operation, body, query):
        with self.client.open(method, path, body, **query) as response:
            content = b""
            if operation == "events" and response.status == 200:
                while b'"status"' not in content:
                    content += response.readline()
            else:
                content = response.read()
            text = (str(response.headers).encode() + content).decode(errors="replace")
        if leak := self.hidden_text.search(text):
            self.leaks.setdefault(operation, text[max(0, leak.start() - 150) : leak.end() + 50])

    def visit(self, reads=True, without=()):
        # What deletes comes last.
        for method, path, route in sorted(self.routes(reads), key=lambda it: it[0] == "DELETE"):
            operation = route["operationId"]
            body = None if method in ("GET", "DELETE") else BODIES.get(operation, {})
            for query in self.queries(route) if operation not in without else []:
                self.ask(method, path, operation, body, query)
                if operation == "getDiff":
                    self.ask(method, path, operation, {"against": "prod"}, query)
        return self.leaks


class Markers(TeamTest):
    def make_world(self):
        self.serve()
        world = HiddenWorld(self)
        world.nodes = {
            flow: [node["id"] for node in self.admin.get("flow", flow=flow)["nodes"]]
            for name, flow in world.flows.items()
            if "extract" not in name
        }
        return world

    def assert_none(self, leaks):
        self.assertFalse(leaks, json.dumps(leaks, indent=2))

    def test_the_search_finds_markers_for_who_has_the_right(self):
        world = self.make_world()
        succeeded = {name for name, status in world.outcomes.items() if status == "ok"}
        self.assertEqual(
            succeeded,
            {"working", "database", "edited", "extract", "counts", "breaks", "zolqxvw_writer"}
            | {"hidden flow", "hidden group", "tables"},
        )
        found = Visitor(world, world.owner).visit()
        expected = """getRows getDiff getLog getRun listRuns getRunState events getFlow getNode
            getInputs getColumns complete findProblems preview testConnection listWork getWork
            getWorkDetails getScript getDatasource getDatasourceRows getLineage listSchedules"""
        self.assertEqual(set(expected.split()) - set(found), set())

    def test_a_viewer_and_a_stranger_find_none(self):
        world = self.make_world()
        self.assert_none(Visitor(world, self.user("viewer", world.open)).visit())
        self.assert_none(Visitor(world, self.user("stranger")).visit())

    def test_a_manager_finds_none_whatever_they_change(self):
        world = self.make_world()
        manager = self.user("manager", world.open, "manage", connect=True)
        self.assert_none(Visitor(world, manager).visit())
        self.assert_none(Visitor(world, manager).visit(reads=False, without={"deleteItem"}))
        self.assert_none(Visitor(world, manager).visit())
        self.assert_none(Visitor(world, manager).visit(reads=False))

    def test_whoever_ran_it_all_finds_none_after_losing_the_right(self):
        world = self.make_world()
        export = world.owner.export("FROM only_here")
        self.assertIn(MARKER.encode(), world.owner.download(export))
        self.admin.grant(world.hidden, world.owner, "none")
        visitor = Visitor(world, world.owner)
        visitor.ids.append(export["id"])
        self.assert_none(visitor.visit())


class FlowResults(TeamTest):
    def setUp(self):
        super().setUp()
        admin = self.serve()
        self.open, self.hidden = admin.folder("Open"), admin.folder("Hidden")
        self.salaries = admin.upload(self.hidden, "salaries", "n,z\n1,secret\n")
        load = "load_datasource, params: {datasource: salaries}"
        files = CODE | {"flow.yaml": WORKING.replace("LOAD", load)}
        self.flow = admin.flow(self.open, "pay", files)
        self.assertEqual(admin.run_flow(self.flow)["status"], "ok")
        self.ann = self.user("ann", self.open, "edit")

    def rows(self, node):
        return self.ann.post("results/rows", {}, flow=self.flow, node=node)["rows"]

    def test_rows_need_their_sources_and_what_is_shared_does_not(self):
        ann, flow = self.ann, self.flow
        total = self.admin.datasource(self.open, "total", kind="flow", item=flow, output="total")
        self.refused(403, "withheld", self.rows, "copy")
        self.assertEqual(self.rows("own"), [["1"]])
        self.assertEqual(ann.get("node/export", flow=flow, node="out"), b"n\n1\n")
        self.assertEqual(ann.get("published", flow=flow)[8:12], b"DUCK")
        self.assertEqual(ann.post("workspace/datasource/rows", {}, id=total)["rows"], [["1"]])

        self.admin.grant(self.hidden, ann, "view")
        self.assertEqual(self.rows("copy"), [["1", "secret"]])
        self.admin.call("DELETE", "workspace/item", id=self.salaries)
        self.refused(403, "withheld", self.rows, "copy")
        # The same rows from another datasource are another result.
        self.admin.upload(self.hidden, "salaries", "n,z\n1,secret\n")
        self.assertEqual(self.admin.run_flow(flow)["status"], "ok")
        self.assertEqual(self.rows("warned"), [["1", "secret"]])

    def test_nobody_keeps_or_refreshes_an_output_whose_sources_they_may_not_read(self):
        def keep(user, output):
            return user.datasource(self.open, output, kind="flow", item=self.flow, output=output)

        self.refused(403, "View on each datasource", keep, self.ann, "copy")
        self.refused(404, "no node", keep, self.admin, "not_yet")
        keep(self.ann, "own")
        self.refused(403, "View on each datasource", self.ann.write, keep(self.admin, "total"))

    def test_a_run_may_compute_the_same_rows_as_a_withheld_result(self):
        self.admin.call("DELETE", "workspace/item", id=self.salaries)
        self.ann.upload(self.open, "salaries", "n,z\n1,secret\n")
        self.assertEqual(self.ann.run_flow(self.flow)["status"], "ok")
        self.assertEqual(self.rows("warned"), [["1", "secret"]])

    def test_sql_cannot_open_the_files_of_withheld_results(self):
        stored = self.server.data / "flows" / self.flow
        self.assertTrue((stored / "outputs/load/result.parquet").exists())
        for path in ["'outputs/load/result.parquet'", "'.we' || 'ir/objects/*.parquet'"]:
            sql = f"FROM read_parquet({path}, union_by_name = true)"
            preview = self.ann.post("preview", {"text": sql}, flow=self.flow, node="own")
            self.assertIn("ermission denied", preview["problems"][0]["message"])
            self.ann.save(self.flow, {"nodes/own.sql": sql})
            self.assertEqual(self.ann.run_flow(self.flow, node="own")["status"], "failed")
            self.assertEqual(self.rows("own"), [["1"]])

    def test_reads_and_refusals_are_audited_once_for_each_look(self):
        for _ in range(3):
            self.rows("own")
        with self.assertRaises(Refused):
            self.rows("copy")
        self.ann.post("preview", {"text": "SELECT 7"}, flow=self.flow, node="own")
        self.admin.post("workspace/datasource/rows", {}, id=self.salaries)
        self.assertEqual(self.events("datasource.read")[0]["path"], "Hidden / salaries")
        events = self.events("flow.read")
        self.assertEqual({(it["user"], it["path"]) for it in events}, {("ann", "Open / pay")})
        seen = [
            (it["what"], it["node"], it.get("sql"), "refused" in it)
            for it in (event["details"] for event in reversed(events))
        ]
        # A look that crosses into the next ten minutes is noted again.
        self.assertLessEqual(len(seen), 4)
        self.assertEqual(
            list(dict.fromkeys(seen)),
            [
                ("rows", "own", None, False),
                ("rows", "copy", None, True),
                ("preview", "own", "SELECT 7", False),
            ],
        )
