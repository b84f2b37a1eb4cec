"""An upload's read options and its preview, and what a datasource tells of its origin."""

import json

from tests.support.hosting import TeamTest
from tests.support.project import run_sqlite

STOCK = "item,qty\nnut,later\nbolt,10\n"
OPTIONS = {"null_values": ["later"], "quote": ""}


class TeamUploads(TeamTest):
    def setUp(self):
        super().setUp()
        self.work = self.serve().folder("Work")

    def preview(self, text, file="rows.csv", **options):
        query = {"folder": self.work, "file": file, "options": json.dumps(options)}
        return self.admin.post("workspace/upload/preview", text.encode(), **query)

    def test_the_options_are_those_of_the_files_loader(self):
        def options(file):
            listed = self.admin.get("workspace/upload/options", file=file)["options"]
            return {option["name"]: option["type"] for option in listed}

        csv = options("a.CSV.gz")
        self.assertEqual(
            [csv[name] for name in ["quote", "trim", "skip", "totals", "null_values", "schema"]],
            ["text", "boolean", "number", "choice", "list", "schema"],
        )
        self.assertEqual({"path", "connection", "sheet"} & set(csv), set())
        self.assertIn("sheet", options("a.xlsx"))
        self.assertEqual(options("a.parquet"), {})
        self.refused(400, "must end in .csv", options, "a.pdf")

    def test_a_preview_reads_every_row_and_keeps_nothing(self):
        table = self.preview("n\n" + "1\n" * 5000 + "1.5\n")["table"]
        self.assertEqual((table["total"], len(table["rows"])), (5001, 20))
        self.assertEqual(table["columns"][0]["type"], "DECIMAL(18,1)")
        self.assertEqual(self.preview(STOCK, **OPTIONS)["table"]["rows"][0], ["nut", None])
        self.refused(422, "mine.csv", self.preview, "a,b\n1,2\n3,4,5\n6,7\n", "mine.csv")
        self.refused(400, "skip", self.preview, STOCK, skip="some")
        self.assertEqual(self.admin.get("workspace/datasources")["total"], 0)

    def test_a_replacing_upload_without_options_has_those_of_the_last(self):
        admin = self.admin
        stock = admin.upload(self.work, "stock", STOCK, options=json.dumps(OPTIONS))

        def replace(text, **query):
            admin.upload(self.work, "stock", text, replace="true", **query)
            now = admin.get("workspace/datasource", id=stock)
            return now["columns"][1]["type"], now["origin"].get("options")

        self.assertEqual(replace(STOCK), ("BIGINT", OPTIONS))
        lines = '{"item": "nut", "qty": "later"}\n{"item": "bolt", "qty": 1}\n'
        self.assertEqual(replace(lines, file="a.jsonl"), ("BIGINT", {"null_values": ["later"]}))
        self.assertEqual(replace(STOCK, options="{}"), ("VARCHAR", None))

    def test_a_query_is_told_only_to_those_with_connect(self):
        admin, file = self.admin, self.folder / "files/shop.db"
        run_sqlite(file, "CREATE TABLE hidden (n INTEGER)")
        shop = admin.connection(self.work, "shop", type="sqlite", path=str(file))
        rows = admin.datasource(self.work, "n", kind="query", item=shop, sql="SELECT n FROM hidden")
        for name, connect in [("ada", True), ("bo", False)]:
            told = self.user(name, self.work, connect=connect).get("workspace/datasource", id=rows)
            self.assertEqual("hidden" in str(told), connect)
