"""The manual's examples run. Those that name another machine are checked without connecting."""

import contextlib
import re
import shlex
import subprocess
import textwrap
from pathlib import Path

from tests.support.hosting import TeamTest
from tests.support.interpreters import interpreters
from tests.support.project import ROOT, Project, ProjectTest, environment
from tests.support.run_cases import matches
from tests.support.serving import ServerTest

PAGES = {
    path.relative_to(ROOT / "docs").as_posix()[:-3]: path for path in ROOT.glob("docs/**/*.md")
}
PAGES |= {name: ROOT / f"{name}.md" for name in ["README", "CHANGELOG"]}
SECRETS = ["LAKE_KEY", "LAKE_SECRET", "LAKE_PASSWORD", "SHOP_PASSWORD", "DB_PASSWORD"]
VARIABLES = dict.fromkeys(SECRETS, "secret") | {
    "SHOP_URL": "postgres://db.example.com/shop",
    "BIGQUERY_KEY": '{"client_email": "a@example.com", "private_key": "k"}',
}
PAID = """-- @input source
-- @output orders
SELECT id, qty * price AS amount FROM {{ source }} WHERE status = 'paid';
"""
SHOP = {
    "orders.csv": "id,status,qty,price\n1,paid,2,5\n2,refunded,1,7\n3,paid,1,4\n",
    "nodes/paid.sql": PAID,
    "nodes/total.sql": "SELECT sum(amount) AS revenue FROM paid",
    "flow.yaml": """nodes:
- {id: orders, template: load_csv, params: {path: orders.csv}}
- {id: paid, in: {source: orders}, keep: true}
- {id: total, in: {paid: paid}}
""",
}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page].read_text(), re.DOTALL | re.MULTILINE)


def example(page, number):
    return blocks(page)[number - 1][1]


class Reader:
    def write(self, files):
        for name, text in files.items():
            self.project.write(name, text)

    def shell(self, script):
        return subprocess.run(
            ["bash", "-ec", script],
            cwd=self.project.folder,
            env=environment(**VARIABLES),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )

    def succeed(self, script):
        done = self.shell(script)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def type(self, transcript):
        for step in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]:
            command, _, shown = step.rstrip("\n").partition("\n")
            done = self.shell(command)
            timeless = re.sub(r" *\d+ ms", "...", shown)
            self.assertTrue(matches(timeless, done.stdout), f"$ {command}\n{done.stdout}")
            self.assertEqual(done.returncode != 0, bool(re.search("error|failed", shown)), command)

    def follow(self, page):
        """Saves each listing under the name in its first line, and types each command."""
        for language, text in blocks(page):
            if language == "console":
                self.type(text)
            elif language in ("sql", "yaml"):
                self.project.write(text.split()[1], text)


class Docs(Reader, ProjectTest):
    def test_a_banks_export_needs_no_options(self):
        self.project.write("bank.csv", example("files", 1))
        self.project.write_flow([{"id": "bank", "kind": "source", "path": "bank.csv"}])
        self.project.weir("run")
        self.assertEqual(
            self.project.weir("show", "bank", "--format", "csv").split(),
            ["Datum,Text,Betrag", "2024-01-02,Miete,-900.00", "2024-01-15,Gehalt,2400.50"],
        )
        self.assertIn("left out 1 total", self.project.weir("log", "last"))

    def test_prices_are_merged_into_a_table(self):
        self.write(
            {
                "connections.yaml": "mart: {type: sqlite, path: m.db, capabilities: [read, write]}",
                "nodes/prices.sql": "SELECT 1 AS shop, unnest(['a', 'b']) AS sku, 5 AS price",
                "flow.yaml": "nodes:\n- {id: prices}\n" + example("databases", 4),
            }
        )
        self.assertIn("updated 0 rows and added 2 rows", self.succeed("weir run"))
        self.assertIn("2 rows did not change", self.succeed("weir run"))

    def test_every_example_is_tried(self):
        tried = re.findall(r'example\("([\w/-]+)", (\d)\)', Path(__file__).read_text())
        untried = [
            (page, number)
            for page in sorted(
                set(PAGES)
                - {"tutorial", "from-dbt", "incremental", "tables", "warehouse", "language-server"}
                - {"folders", "rules", "macros", "workbooks", "ci"}
            )
            for number, (language, _) in enumerate(blocks(page), 1)
            if language in ("sh", "console", "sql", "yaml", "toml")
            and (page, str(number)) not in tried
        ]
        self.assertEqual(untried, [("README", 1)])  # Which is what runs this test.

    def test_every_link_leads_somewhere(self):
        def anchors(path):
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]

        for path in PAGES.values():
            for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
                target = path.parent / name if name else path
                self.assertTrue(target.exists(), f"{path}: {name}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{path}: {name}")

    def test_the_rule_and_the_macro_of_the_editor(self):
        self.project.write("macros/money.sql", example("editor", 4))
        self.project.write("nodes/t.sql", example("editor", 3) + "\nSELECT euros(-150) AS amount")
        self.assertIn("amount_range", self.project.attempt("run").stderr)

    def test_the_tutorial(self):
        self.follow("tutorial")

    def test_computing_only_what_changed(self):
        self.follow("incremental")

    def test_tables_that_remember(self):
        self.follow("tables")

    def test_a_folder_of_sql(self):
        self.follow("folders")

    def test_column_rules(self):
        self.follow("rules")

    def test_macros(self):
        self.follow("macros")

    def test_workbooks(self):
        self.follow("workbooks")

    def test_reviewing_a_change(self):
        self.follow("ci")

    def test_the_dbt_guide(self):
        self.project.write("seeds/orders.csv", example("from-dbt", 1))
        self.follow("from-dbt")

    def test_the_readme(self):
        commands, _, _ = example("README", 2).rpartition("weir serve")
        self.assertIn("North", self.succeed(commands))
        self.project.write("shop/models/paid.sql", example("README", 3))
        self.succeed("cd shop; weir run; weir test")

    def test_flows_and_publishing(self):
        flow = example("flows", 1)
        self.write(
            {
                "flow.yaml": flow,
                "data/orders-05.csv": "status,amount,customer_id\npaid,20,1\npaid,5,1\n",
                "make.yaml": "nodes: [{id: period, keep: true}]",
                "nodes/period.sql": "SELECT '05' AS month",
                "nodes/paid.sql": example("sql-nodes", 1),
                "queries/enrich.sql": "SELECT amount AS revenue FROM o, c WHERE amount > $floor",
            }
        )
        self.succeed("weir run make.yaml; cp outputs/period/default.parquet data/customers.parquet")
        self.project.run()
        self.assertEqual(self.project.rows("FROM sales", "--db", "warehouse.duckdb"), ["20"])

        more = f"""\
- {{id: report, in: {{source: enriched}}}}
- {{id: summary, in: {{source: enriched}}}}
- {{id: small}}
{example("sql-nodes", 2)}"""
        self.write(
            {
                "flow.yaml": flow.partition("publish:")[0]
                + textwrap.indent(more, "  ")
                + example("publishing", 2),
                "nodes/report.sql": example("publishing", 1),
                "nodes/summary.sql": "-- @input source\n-- @output by_region\nFROM {{ source }};",
                "nodes/large.sql": example("sql-nodes", 3),
                "nodes/small.sql": example("sql-nodes", 4),
            }
        )
        self.succeed("weir run; weir query --db warehouse.duckdb 'FROM regions'")
        self.assertEqual(self.project.rows("SELECT amount FROM large"), ["20"])
        self.assertEqual(self.succeed("cat exports/dev/report.csv"), "revenue\n20\n")

    def test_templates_and_components(self):
        nodes = "nodes:\n- {id: orders}\n- {id: enriched, source: nodes/orders.sql}\n"
        self.write(
            {
                "flow.yaml": nodes + example("templates", 1) + example("templates", 3),
                "nodes/orders.sql": "FROM (VALUES ('North', 200), ('West', 5)) t(region, amount)",
                "components/regional_report.yaml": example("templates", 2),
                "components/regional_report/total.sql": "SELECT sum(amount) FROM t",
            }
        )
        self.project.run()
        self.assertEqual(self.project.rows("FROM large, north"), ["North,200,200"])

    def test_insights(self):
        self.write(SHOP)
        self.project.run()
        self.type(example("column-lineage", 1))
        self.project.write(
            "orders.csv", "id,status,qty,price\n1,paid,3,5\n2,paid,1,7\n3,paid,1,4\n"
        )
        self.project.run()
        self.type(example("diff", 1))
        self.succeed(example("report", 1) + "test -s prod.html")
        self.project.write("tests/paid.yaml", example("unit-tests", 1))
        self.project.weir("test")
        self.project.write("nodes/paid.sql", PAID.replace("*", "+"))
        self.type(example("unit-tests", 2))

    def test_a_python_node(self):
        self.write(SHOP)
        flow = example("languages", 1) + textwrap.indent(
            SHOP["flow.yaml"].removeprefix("nodes:\n"), "  "
        )
        self.project.write("flow.yaml", flow + "variables: {minimum: 5}\n")
        self.project.write(
            "nodes/scored.py", "def run(orders, floor): return orders[orders.amount > floor]"
        )
        self.project.write(".venv/bin/python", f'#!/bin/sh\nexec {interpreters()["python"]} "$@"\n')
        self.succeed("chmod +x .venv/bin/python; weir run")
        self.assertEqual(self.project.rows("FROM scored"), ["1,10"])

    def test_connections(self):
        entries = [
            example("connections", 1),
            example("databases", 1),
            example("databases/bigquery", 1),
            example("databases/files", 1),
            example("databases/odbc", 1),
            "engine:\n" + textwrap.indent(example("scripts", 2), "  "),
        ]
        for text in entries:
            self.write({"connections.yaml": text, "flow.yaml": "nodes: []"})
            self.succeed("weir connections --no-test")

        self.project.write("connections.yaml", entries[0] + entries[1])
        self.project.write(
            "flow.yaml", example("connections", 3) + "nodes:\n" + example("connections", 2)
        )
        self.succeed("weir check")

        write = (
            "- {id: write, in: {source: recent}, params: {connection: shop, schema: s, table: t}}"
        )
        self.write(
            {
                "flow.yaml": "variables: {since: 2024-01-01}\nnodes:\n"
                + example("databases", 2)
                + write,
                "nodes/write.sql": "-- @input source\n-- @param connection: connection\n"
                "-- @param schema: schema_name(connection)\n-- @param table: table_name(schema)\n"
                + example("databases", 3).splitlines()[0],
            }
        )
        self.succeed("weir check")

    def test_an_extract_and_a_cluster(self):
        self.write(
            {
                "extract.toml": example("extracts", 1),
                "queries/orders.sql": "SELECT id, updated_at FROM orders",
                "checks/order_ids.sql": "SELECT id FROM orders GROUP BY id HAVING count(*) > 1",
                "connections.yaml": example("scaling", 1),
                "flow.yaml": example("scaling", 2),
                "rates.csv": "rate\n2\n",
                "nodes/orders.sql": "SELECT amount FROM sales.orders",
                "nodes/revenue.sql": "SELECT sum(amount * rate) AS revenue FROM o, r",
                "nodes/chart.py": "def run(revenue): return revenue",
            }
        )
        self.succeed("weir check extract.toml; weir check")


class ServerDocs(Reader, ServerTest):
    def test_the_editor_and_its_api(self):
        self.project.weir("init", "my-project")
        self.project.weir("run", "my-project")
        server = self.serve({}, *shlex.split(example("editor", 1), comments=True)[2:])
        command = example("server", 1).replace("7447", str(server.link.port))
        self.assertIn("North", self.succeed(f"TOKEN={server.token}; {command}"))


class BackupDocs(Reader, ProjectTest):
    def test_a_projects_backup(self):
        restored = Project(self.project.folder / "restored")
        self.project = Project(self.project.folder / "shop")
        self.write(SHOP)
        self.project.run()
        self.succeed(example("operating", 2) + example("operating", 3) + example("operating", 4))
        self.assertEqual(restored.rows("FROM total"), ["14"])
        self.assertIn("total", self.project.weir("log", "1"))


class TeamDocs(Reader, TeamTest):
    def start(self, command):
        _, _, _, data, *options = shlex.split(command)
        return self.serve(*options, data=data)

    def test_the_sample_and_its_backup(self):
        self.project = Project(self.folder)
        admin = self.start(example("team", 1))
        self.assertGreater(len(admin.rows(example("scripts", 1))), 10)
        token = admin.post("me/tokens", {"name": "docs"})["secret"]
        command = example("team", 2).replace("7447", str(self.server.port))
        self.assertIn('"rows":[[', self.succeed(f"TOKEN={token}; {command}"))
        self.succeed(example("operating", 1) + "test -s new/weir.db")

    def test_open_lineage_options(self):
        self.enterContext(contextlib.chdir(self.folder))
        for command in example("lineage", 1).splitlines():
            self.assertEqual(self.start(command).get("me")["user"]["name"], "admin")
            self.server.end()
