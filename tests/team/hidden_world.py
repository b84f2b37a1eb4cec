"""A team whose hidden folder has a marker in every name and value, and a folder that uses them.

What an author writes into a visible item is theirs to show, so those have no marker. Nor has what
a flow shares on purpose.
"""

import socket
from types import SimpleNamespace

from tests.support.project import run_sqlite

# No id has an "o" or an "l", and the word is too long to turn up in other random text. A name that
# lacks its last letter is a near miss, for which a hint must not offer the hidden name.
MARKER = "zolqxvw"
YEARLY = "@yearly"
ROWS = "n,zolqxvw_column\n1,zolqxvw_one\n2,zolqxvw_two\n"
TEXT = "COLUMNS('^z.*')"
CHECKED = f"""-- @input t
-- @output result
FROM {{{{ t }}}};
-- @test all_wrong: SEVERITY
FROM {{{{ result }}}};
-- @message
SELECT 'info' AS level, max({TEXT}) AS message FROM {{{{ result }}}};
"""
CODE = {
    "nodes/copy.sql": "FROM t",
    "nodes/warned.sql": CHECKED.replace("SEVERITY", "warning"),
    "nodes/first.sql": f"SELECT min({TEXT}) AS word FROM t",
    "nodes/echo.sql": "-- @param word: text\n-- @output result\nSELECT {{ word }} AS n;",
    "nodes/total.sql": "SELECT count(*) AS n FROM t",
    "nodes/tested.sql": CHECKED.replace("SEVERITY", "error"),
    "nodes/cast.sql": f"SELECT {TEXT}::INTEGER FROM t",
    "nodes/misspelt.sql": "SELECT zolqxv_column FROM t",
    "nodes/days.sql": "FROM t",
    "nodes/gone.sql": "FROM t",
    "nodes/own.sql": "SELECT 1 AS n",
}
WORKING = """\
variables: {word: {type: text, from: {node: first, column: word}}}
publish: {path: out.duckdb, tables: {total: total}}
nodes:
  - {id: own}
  - {id: load, template: LOAD}
  - {id: copy, in: {t: load}}
  - {id: warned, in: {t: copy}}
  - {id: first, in: {t: copy}}
  - {id: echo, params: {word: "{{ var.word }}"}}
  - {id: total, in: {t: copy}}
  - {id: out, template: export_csv, in: {source: total}, params: {destination: n.csv}}
"""
FAILING = """\
nodes:
  - {id: load, template: LOAD}
  - {id: tested, in: {t: load}}
  - {id: cast, in: {t: load}}
  - {id: misspelt, in: {t: load}}
"""
TABLES = """\
nodes:
  - {id: load, template: LOAD}
  - {id: copy, in: {t: load}, accumulate: {mode: merge, key: [n]}}
  - {id: own, accumulate: {mode: merge, key: [n]}}
  - {id: days, in: {t: load}, periods: {every: day, from: 2024-01-01, to: 2024-01-02}}
"""
ORPHAN = "  - {id: gone, in: {t: load}, accumulate: {mode: merge, key: [n]}}\n"
EXTRACT = '[[queries]]\nsource = "SOURCE"\nfile = "t.sql"\ntable = "TABLE"\n'


class HiddenWorld:
    """`owner` has every right in both folders, and makes and runs everything."""

    def __init__(self, test):
        self.test, self.admin = test, test.admin
        self.open = self.admin.folder("Open")
        self.hidden = self.admin.folder("zolqxvw_folder")
        self.owner = test.user("owner", self.open, "manage", connect=True)
        self.admin.grant(self.hidden, self.owner, "manage", connect=True)
        self.flows, self.outcomes = {}, {}
        self.plant()
        self.add_flows()
        self.add_others()

    def plant(self):
        admin, hidden, files = self.admin, self.hidden, self.test.folder / "zolqxvw_files"
        table = "CREATE TABLE t (n INTEGER, zolqxvw_column TEXT);"
        table += " INSERT INTO t VALUES (1, 'zolqxvw_row')"
        run_sqlite(files / "zolqxvw.db", table + "; CREATE TABLE zolqxvw_table (n INTEGER)")
        (files / "rows.csv").write_text(ROWS)
        # The port is held, and nothing listens on it.
        closed = self.test.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        self.port = closed.getsockname()[1]
        url = f"postgres://zolqxvw_user@127.0.0.1:{self.port}/zolqxvw_database"
        self.connections = SimpleNamespace(
            db=admin.connection(hidden, "db", type="sqlite", path=f"{files}/zolqxvw.db"),
            dead=admin.connection(hidden, "dead", type="postgres", url=url),
            files=admin.connection(hidden, "files", type="folder", path=str(files)),
        )
        admin.connection(hidden, "zolqxvw_connection", type="postgres", url=url)
        self.salaries = admin.upload(hidden, "bonus_2027_zolqxvw", ROWS, "zolqxvw.csv")
        for name in ["zolqxvw_left", "zolqxvw_right"]:
            admin.upload(admin.folder(name, hidden), "twin", ROWS)

    def run(self, name, item):
        self.outcomes[name] = self.owner.write(item)["status"]
        return item

    def flow(self, name, text, load, *connections):
        files = CODE | {"flow.yaml": text.replace("LOAD", load)}
        flow = self.owner.flow(self.open, name, files, connections=connections)
        self.flows[name] = self.run(name, flow)
        self.owner.run_flow(flow)
        return flow

    def add_flows(self):
        def datasource(name):
            return f"load_datasource, params: {{datasource: '{name}'}}"

        def table(connection):
            return f"load_table, params: {{connection: {connection}, table: t}}"

        c = self.connections
        working = self.flow("working", WORKING, datasource(self.salaries))
        self.admin.upload(
            self.hidden, "bonus_2027_zolqxvw", ROWS + "3,zolqxvw_new\n", replace="true"
        )
        self.owner.post("run", {}, flow=working, env="prod")
        self.owner.write(working)
        self.flow("failing", FAILING, datasource(self.salaries))
        self.flow("near", FAILING, datasource("bonus_2027_zolqxv"))
        self.flow("ambiguous", FAILING, datasource("twin"))
        self.flow("database", WORKING, table("db"), c.db)
        self.flow("unreachable", FAILING, table("dead"), c.dead)
        self.flow(
            "missing", FAILING, "load_csv, params: {connection: files, path: row.csv}", c.files
        )

        tables = self.flow("tables", TABLES + ORPHAN, datasource(self.salaries))
        self.owner.post("tables/copy", flow=tables, env="prod", node="copy", **{"from": "dev"})
        self.owner.save(tables, {"flow.yaml": TABLES.replace("LOAD", datasource(self.salaries))})

        # Its code has since lost all trace of where the rows came from.
        gone = self.admin.upload(self.hidden, "zolqxvw_gone", ROWS)
        edited = self.flow("edited", WORKING, datasource(gone))
        self.admin.call("DELETE", "workspace/item", id=gone)
        text = WORKING.replace("template: LOAD", "source: nodes/own.sql")
        self.owner.save(edited, {"flow.yaml": text})

        for name, source, sql in [
            ("extract", "db", "SELECT n FROM t"),
            ("dead extract", "dead", "SELECT n FROM t"),
        ]:
            text = EXTRACT.replace("SOURCE", source).replace("TABLE", "t")
            files = {"extract.toml": text, "t.sql": sql}
            extract = self.owner.flow(self.open, name, files, "extract", [getattr(c, source)])
            self.flows[name] = self.run(name, extract)

    def add_others(self):
        owner, here, hidden, c = self.owner, self.open, self.hidden, self.connections
        cast = f"SELECT {TEXT}::INTEGER FROM only_here"
        self.admin.upload(hidden, "only_here", ROWS)
        cells = []
        for name, folder, sql, target, more in [
            ("counts", here, "SELECT count(*) AS n FROM only_here", here, {}),
            ("casts", here, cast, here, {}),
            ("guesses", here, "FROM bonus_2027_zolqxv", here, {}),
            ("calls", here, "SELECT 1", here, {"connection": c.dead}),
            ("breaks", here, "SELECT 'a' AS word", hidden, {}),
            ("zolqxvw_writer", hidden, "SELECT 1 AS n", here, {}),
        ]:
            script = owner.script(folder, name, sql, **more)
            owner.change(script, target={"folder": target, "name": name.removeprefix("zolqxvw_")})
            cells.append(self.run(name, script))
        rule = {"kind": "accepted_values", "column": "word", "values": ["zolqxvw_allowed"]}
        written = owner.get("workspace/script", id=cells[4])["last_run"]["datasource"]
        owner.put("workspace/contract", {"rules": [rule]}, id=written)
        self.run("breach", cells[4])
        owner.change(cells[5], sql="SELECT zolqxvw_nothing")
        self.run("hidden failure", cells[5])

        files = {
            "flow.yaml": "nodes: [{id: zolqxvw_node}]",
            "nodes/zolqxvw_node.sql": "SELECT 1 AS n",
        }
        flow = self.run("hidden flow", owner.flow(hidden, "zolqxvw_flow", files))
        shared = owner.datasource(here, "of hidden", kind="flow", item=flow, output="zolqxvw_node")
        owner.schedule(shared, YEARLY)
        owner.save(flow, {"nodes/zolqxvw_node.sql": "SELECT zolqxvw_nothing"})
        self.run("hidden origin", shared)
        owner.datasource(here, "table", kind="table", item=c.db, table="zolqxvw_table")
        owner.datasource(here, "dead table", kind="query", item=c.dead, sql="SELECT zolqxvw")
        owner.datasource(here, "total", kind="flow", item=self.flows["working"], output="total")
        kept = owner.datasource(
            hidden, "zolqxvw_kept", kind="flow", item=self.flows["database"], output="total"
        )
        rule = {"kind": "sql", "sql": "n::VARCHAR = 'zolqxvw'"}
        owner.put("workspace/contract", {"rules": [rule]}, id=kept)
        self.run("flow's breach", self.flows["database"])
        view = {"name": "view", "folder": here, "datasource": self.salaries, "view": {}}
        owner.post("workspace/views", view)

        mixed = self.run("group", owner.group(here, "group", [*cells, flow]))
        ours = self.run("hidden group", owner.group(hidden, "zolqxvw_group", [cells[0]]))
        for item in [mixed, ours, cells[0], cells[4], self.flows["working"]]:
            owner.schedule(item, YEARLY)
        self.admin.save(flow, {"nodes/zolqxvw_node.sql": "SELECT 2 AS n"})  # It switches some off.

    def items(self):
        return [item["id"] for item in self.admin.get("workspace/search", text="")["items"]]

    def runs(self):
        return [each["run"]["id"] for each in self.admin.get("workspace/runs")["runs"]]
