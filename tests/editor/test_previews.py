"""Previews, runs and badges, through the API."""

import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from tests.support.preloads import Clock
from tests.support.project import run_sqlite
from tests.support.servers import children_of, processor_seconds, wait_until
from tests.support.serving import ServerTest

CODE = (
    "-- @input source\n-- @output kept\nSELECT * FROM {{ source }};\n"
    "-- @output total\nSELECT count(*) AS n FROM {{ kept }};\n"
)
FAILING = (
    "-- @test none\nFROM {{ kept }};\n-- @message\nSELECT 'error' AS level, 'no' AS message;\n"
)
SLOW = "SELECT max(hash(range)) AS n FROM range(1000000000000)"
FILES = {
    "flow.yaml": "nodes:\n- {id: a}\n- {id: b, in: {source: a}}\n"
    "- {id: out, template: export_csv, in: {source: b.total}, params: {destination: n.csv}}\n",
    "nodes/a.sql": "SELECT range AS n FROM range(20000)",
    "nodes/b.sql": CODE,
}


class Previews(ServerTest):
    def preview(self, node="b", **body):
        return self.server.post("preview", body, node=node)

    def total(self, **body):
        return self.preview(**body)["outputs"][1]["table"]["rows"][0][0]

    def test_a_preview_reads_the_first_rows_and_keeps_nothing(self):
        server = self.serve(FILES)
        self.assertEqual([note["node"] for note in self.preview()["missing"]], ["a"])
        self.assertEqual(server.run({"node": "b", "only_ancestors": True})["ended"], {"a": "ran"})
        before = (
            sorted(self.project.folder.rglob("*.parquet")),
            server.get("history"),
            server.states(),
        )
        self.assertEqual(
            [self.total(), self.total(rows=100), self.total(rows=10000), self.total(rows=None)],
            ["1000", "100", "10000", "20000"],
        )
        self.assertEqual(self.total(text=CODE.replace("*)", "*) + 1") + FAILING), "1001")
        self.assertEqual(self.preview("a", rows=100)["outputs"][0]["table"]["total"], 100)
        self.assertEqual(self.preview("out")["outputs"], [])
        self.assertEqual(
            (
                sorted(self.project.folder.rglob("*.parquet")),
                server.get("history"),
                server.states(),
            ),
            before,
        )
        self.assertEqual(self.text("nodes/b.sql"), CODE)
        self.assertFalse((self.project.folder / "exports").exists())

    def test_a_preview_says_what_is_stale_and_where_an_error_is(self):
        self.serve(FILES)
        self.project.run()
        self.assertEqual((self.total(), self.preview()["stale"]), ("1000", []))
        self.server.run()
        self.project.write("nodes/a.sql", "SELECT 1 AS")
        self.assertEqual([note["input"] for note in self.preview()["stale"]], ["source"])
        for wrong in ["count(nope)", "count(*) +* FROM", "{{ nope }}"]:
            [problem] = self.preview(text=CODE.replace("count(*)", wrong))["problems"]
            self.assertEqual((problem["file"], problem["line"]), ("nodes/b.sql", 5), problem)

    def test_a_preview_of_a_database_stops_at_enough_rows(self):
        endless = "WITH s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s) SELECT n FROM s"
        node = f"{{id: t, template: load_query, params: {{connection: app, query: '{endless}'}}}}"
        self.serve(
            {"flow.yaml": f"nodes: [{node}]", "connections.yaml": "app: {type: sqlite, path: a.db}"}
        )
        run_sqlite(self.project.folder / "a.db", "CREATE TABLE t (n)")
        for rows in [100, 10000]:
            self.assertEqual(self.preview("t", rows=rows)["outputs"][0]["table"]["total"], rows)

    def test_a_preview_waits_for_a_run_which_can_be_cancelled(self):
        server = self.serve(
            FILES | {"flow.yaml": FILES["flow.yaml"] + "- {id: slow}", "nodes/slow.sql": SLOW}
        )
        server.post("run", {})
        self.assertEqual(server.attempt("POST", "/api/run", {})[0], 409)
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(self.total)
            while server.get("run")["running"] != ["slow"]:
                time.sleep(0.02)
            self.assertFalse(waiting.done())
            server.call("DELETE", "run")
            self.assertEqual(waiting.result(), "1000")
        self.assertEqual(server.wait_for_run()["status"], "interrupted")
        self.assertEqual(
            server.states(), {"a": "valid", "b": "valid", "out": "valid", "slow": "new"}
        )

    def test_a_preview_stops_for_a_later_one_and_after_30_seconds(self):
        clock = Clock(self.new_project().folder)
        server = self.serve(FILES, **clock.variables).process

        def is_computing():
            return any(processor_seconds(worker) >= 2 for worker in children_of(server.pid))

        with ThreadPoolExecutor() as pool:
            both = [pool.submit(self.preview, "a", text=SLOW) for _ in range(2)]
            [later] = wait(both, return_when=FIRST_COMPLETED).not_done
            wait_until(lambda: later.done() or is_computing(), "the later preview to start")
            clock.set_ahead(steady=30)
            codes = [preview.result()["problems"][0]["code"] for preview in both]
            self.assertEqual(sorted(codes), ["preview-stopped", "preview-timeout"])
        clock.set_ahead(steady=0)
        self.assertEqual(self.preview("a")["outputs"][0]["table"]["total"], 1000)


class Badges(ServerTest):
    def test_a_failure_stands_until_the_code_changes(self):
        server = self.serve(FILES | {"nodes/b.sql": CODE + FAILING})
        self.assertEqual(server.run()["status"], "failed")
        self.assertEqual(server.states(), {"a": "valid", "b": "failed", "out": "new"})
        [report] = server.get("node/log", node="b")["run"]["nodes"]
        self.assertEqual(
            (report["tests"][0]["sample"][0], "count(*)" in report["sql"]), ({"n": "0"}, True)
        )
        self.project.write("nodes/b.sql", CODE)
        self.assertEqual(server.states()["b"], "new")
        server.run()
        self.assertEqual(
            server.attempt("GET", "/api/node/export", node="out"), (200, b"n\n20000\n")
        )
        self.assertEqual(self.project.run(), {"a": "cached", "b": "cached", "out": "ran"})
        self.assertEqual(set(server.states(env="prod").values()), {"new"})
        self.project.write("nodes/a.sql", "SELECT 1 AS n")
        reasons = [node["reason"] for node in server.get("flow")["nodes"]]
        self.assertEqual(reasons[1], "'a' upstream is stale")

    def test_an_export_that_a_check_holds_back_is_not_valid(self):
        flow = FILES["flow.yaml"] + "- {id: audit, in: {source: a}}\n"
        audit = "-- @input source\n-- @test none\nFROM {{ source }} WHERE n < "
        server = self.serve(FILES | {"flow.yaml": flow, "nodes/audit.sql": audit + "0"})
        server.run()
        self.assertEqual(server.states()["out"], "valid")
        self.project.write("nodes/audit.sql", audit + "1")
        server.run()
        out = server.get("flow")["nodes"][2]
        self.assertEqual(
            (server.states()["out"], out["reason"]),
            ("stale", "held back, since 'audit' has failed"),
        )

    def test_a_broken_node_holds_up_only_its_descendants_and_publishing(self):
        broken = (
            "- {id: x, template: join}\n- {id: y, template: sample, in: {source: x}}\n- {id: z}\n"
        )
        publish = "publish: {path: w.duckdb, tables: {t: a}}"
        server = self.serve(FILES | {"flow.yaml": FILES["flow.yaml"] + broken + publish})
        self.assertEqual(
            [server.run(body)["status"] for body in [{}, {"node": "y"}, {"node": "b"}]],
            ["failed", "failed", "ok"],
        )
        self.assertEqual(
            list(server.states().values()), ["valid", "valid", "new", "invalid", "new", "invalid"]
        )
        self.assertFalse((self.project.folder / "w.duckdb").exists())
        self.project.write("flow.yaml", "nodes: [")
        canvas = server.get("flow")
        self.assertEqual((canvas["nodes"], canvas["problems"][0]["code"]), ([], "yaml"))

    def test_input_columns_come_from_a_result_or_else_from_code(self):
        server = self.serve(FILES | {"nodes/a.sql": 'SELECT 1 AS "select", 2.5 AS "a b"'})

        def inputs(node):
            [port] = server.get("node/inputs", node=node)["inputs"]
            return port["origin"], [(column["sql"], column["type"]) for column in port["columns"]]

        columns = [('"select"', "INTEGER"), ('"a b"', "DECIMAL(2,1)")]
        self.assertEqual(
            (inputs("b"), inputs("out")), (("described", columns), ("described", [("n", "BIGINT")]))
        )
        server.run({"node": "a"})
        self.project.write("nodes/a.sql", "SELECT 1 AS other")
        self.assertEqual(inputs("b"), ("result", columns))
