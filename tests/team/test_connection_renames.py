"""The files of hosted flows and extracts follow the rename of a connection."""

import json

from tests.support.hosting import TeamTest
from tests.support.project import run_sqlite

# ~ is the connection's name without quotes where it can be, and % is always in quotes.
FLOW = {
    "flow.yaml": """\
variables:
  place: {default: &shop ~, environments: {prod: %}} # shop
  word: shop
nodes:
  - {id: shop, template: load_query, params: {connection: *shop, query: SELECT 1 AS shop}}
  - {id: own}
  - {id: part, component: part, params: {origin: "{{ var.place }}"}}
""",
    "nodes/own.sql": """\
-- @param db: connection = ~
-- @param word: text = shop
-- @param query: query(db) = "SELECT 2 AS n"
-- @output rows
SELECT *, {{ word }} AS word FROM read_database({{ db }}, {{ query }});
""",
    "components/part.yaml": """\
params: {origin: ~}
nodes:
  - {id: a, template: load_query, params: {connection: "{{ var.origin }}", query: SELECT 3 AS n}}
outputs: {a: a}
""",
    "components/unused.yaml": "label: shop\nnodes: [{id: a, engine: %}]\n",
}
EXTRACT = {
    "extract.toml": '[[queries]] # shop\r\nsource = %\r\nfile = "a.sql"\r\ntable = "shop"\r\n',
    "a.sql": "SELECT 1 AS shop",
}


def spelt(files, name):
    quoted = json.dumps(name)
    plain = name if name.isidentifier() else quoted
    marks = str.maketrans({"~": plain, "%": quoted})
    return {path: text.translate(marks) for path, text in files.items()}


class ConnectionRenames(TeamTest):
    def test_a_name_that_a_flow_would_take_for_a_variable_is_refused(self):
        admin = self.serve()
        shop = admin.connection("root", "shop", type="postgres", url="postgres://localhost/shop")
        admin.flow("root", "flow", {}, connections=[shop])
        change = {"name": "{{ var.shop }}"}
        self.refused(400, "variable", admin.call, "PATCH", "workspace/item", change, id=shop)

    def test_every_reference_follows_and_nothing_else_changes(self):
        admin = self.serve()
        folder = admin.folder("Shop")
        database = self.folder / "database/shop.sqlite"
        database.parent.mkdir()
        run_sqlite(database, "CREATE TABLE t (n INTEGER)")
        shop = admin.connection(folder, "shop", type="sqlite", path=str(database))
        items = [
            (admin.flow(folder, kind, spelt(files, "shop"), kind, [shop]), files)
            for kind, files in [("flow", FLOW), ("extract", EXTRACT)]
        ]
        for name in ["store", 'it\'s "a": #1, \\ */}']:
            admin.call("PATCH", "workspace/item", {"name": name}, id=shop)
            for item, files in items:
                texts = {path: admin.get("files", flow=item, path=path)["text"] for path in files}
                self.assertEqual(texts, spelt(files, name))
                self.assertEqual(admin.run_flow(item)["status"], "ok")
