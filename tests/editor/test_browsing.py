"""Pages, profiles and charts of a result, through the API."""

from tests.support.serving import ServerTest

ROWS = """SELECT 9007199254740993::HUGEINT * 10000 + range AS big, range % 7 AS "it's",
  nullif(range % 100, 0)::DECIMAL(20, 2) AS amount,
  DATE '2024-01-01' + (range % 40)::INTEGER AS day,
  if(range = 1, repeat('é', 3000), 'Row ' || range % 3) AS words FROM range(30000)"""
FIRST = 90071992547409930000


class Browsing(ServerTest):
    def setUp(self):
        super().setUp()
        flow = "nodes: [{id: a}, {id: b, template: sample, in: {source: a}}]"
        self.serve({"flow.yaml": flow, "nodes/a.sql": ROWS})

    def ask(self, route, **body):
        return self.server.post(f"results/{route}", body, node="a")

    def positions(self, **body):
        return [int(row[0]) - FIRST for row in self.ask("rows", **body)["rows"]]

    def test_pages_of_a_sorted_result_fit_together(self):
        self.assertEqual(self.server.attempt("POST", "/api/results/rows", {}, node="a")[0], 404)
        expected = sorted(range(30000), key=lambda n: -(n % 7))
        sort = [{"column": "it's", "descending": True}]
        for keep in ["auto", "all"]:
            self.project.run("--keep", keep)
            for offset in [0, 9000, 10000, 0, 29900]:
                page = self.positions(sort=sort, offset=offset, limit=1000)
                self.assertEqual(page, expected[offset : offset + 1000])
            self.assertEqual(self.positions(offset=29999), [29999])

    def test_filters_compare_exactly_and_stay_values(self):
        self.server.run()
        for column, op, value, total in [
            ("big", "=", str(FIRST + 1), 1),
            ("it's", ">=", "5.4", 4285),
            ("amount", "!=", "1", 29700),
            ("amount", "is_null", "", 300),
            ("day", "<", "2024-01-02", 750),
            ("words", "contains", "ROW 2", 10000),
            ("words", "=", "' OR true --", 0),
        ]:
            filters = [{"column": column, "op": op, "value": value}]
            self.assertEqual(self.ask("rows", filters=filters)["total"], total, filters)
        wrong = {"filters": [{"column": "big", "op": "=", "value": "1 OR true"}]}
        self.assertEqual(self.server.attempt("POST", "/api/results/rows", wrong, node="a")[0], 400)
        self.assertEqual(self.ask("rows")["rows"][1][4], "é" * 2000 + "…")
        self.assertEqual(self.ask("rows", offset=1, limit=1)["rows"][0][4], "é" * 3000)

    def test_profiles_and_charts_count_every_row(self):
        self.server.run()
        amount = self.ask("profile", column="amount")
        self.assertEqual(
            [amount[key] for key in ["nulls", "distinct", "min", "max", "mean"]],
            [300, 99, "1.00", "99.00", "50.0"],
        )
        self.assertEqual(amount["bins"][0], {"label": "1.00 \u2013 5.00", "count": 1500})
        for column, kind in [("big", "histogram"), ("day", "histogram"), ("words", "top")]:
            profile = self.ask("profile", column=column)
            self.assertEqual(
                (profile["kind"], sum(b["count"] for b in profile["bins"])), (kind, 30000)
            )
        chart = self.ask("chart", x="it's", y="big", aggregate="min")
        self.assertEqual((chart["total"], chart["rows"][1]), (7, ["1", str(FIRST + 1)]))
