"""The rules of layout, each on a CSV file and on a workbook."""

from tests.support.project import ProjectTest
from tests.worker.layout_cases import READ, REFUSED, SALES
from tests.worker.tables import load_all, pack_workbook, rows_of, sheet_of


def lines(text):
    return text.replace(" / ", "\n") + "\n"


def both(text, params=None):
    book = pack_workbook({"S": sheet_of(rows_of(lines(text)))})
    return [("csv", lines(text), params or {}), ("xlsx", book, params or {})]


class Layout(ProjectTest):
    def check(self, cases):
        """Each case is a name, a text, its options and the table that it must give."""
        loads = [load for _, text, params, _ in cases for load in both(text, params)]
        for i, result in enumerate(load_all(self.project, loads)):
            name, _, params, table = cases[i // 2]
            with self.subTest(name, format=loads[i][0], **params):
                self.assertEqual(result.error or result.rows, rows_of(lines(table)))

    def test_what_the_file_decides_gives_the_clean_table(self):
        self.check([(name, texts[0], {}, texts[-1]) for name, texts in READ.items()])

    def test_what_it_leaves_open_is_refused_and_each_hint_works(self):
        loads = [load for text, _ in REFUSED.values() for load in both(text)]
        for i, result in enumerate(load_all(self.project, loads)):
            name, (_, hints) = list(REFUSED.items())[i // 2]
            for hint, _, _ in hints:
                with self.subTest(name, format=loads[i][0]):
                    self.assertIn(hint, result.error)
        self.check(
            [
                (name, text, params, table)
                for name, (text, hints) in REFUSED.items()
                for _, params, table in hints
            ]
        )

    def test_each_row_that_is_left_out_is_logged_with_the_option_that_keeps_it(self):
        cases = [
            ("Total,30", "left out 1 total: 'Total 30'", {"totals": "keep"}),
            ("# end,", "left out 1 comment line: '# end'", {"comment": ""}),
            ("Source: ledger,", "left out 1 footer line: 'Source: ledger'", {"skip_footer": 0}),
            ("region,amount", "left out 1 repeated header line", {"all_rows": True}),
        ]
        loads = [("csv", lines(f"{SALES} / {row}"), {}) for row, _, _ in cases]
        for result, (_, note, params) in zip(load_all(self.project, loads), cases, strict=True):
            logged = next(text for text in result.notes if note in text)
            self.assertRegex(logged, rf"\.csv:4: .* set {next(iter(params))} to")
        self.check(
            [(row, f"{SALES} / {row}", params, f"{SALES} / {row}") for row, _, params in cases]
        )

    def test_options_say_what_the_file_does_not(self):
        self.check(
            [
                (
                    "comment",
                    "% a,b / region,amount / East,10 / % c,5 / West,20",
                    {"comment": "%"},
                    SALES,
                ),
                ("footer", f"{SALES} / North,5 /  / South,6 / ", {"skip_footer": 3}, SALES),
                (
                    "three rows",
                    "a,, / b,,c / d,e,f / 1,2,3",
                    {"header_rows": 3},
                    "a b d,a b e,a c f / 1,2,3",
                ),
            ]
        )

    def test_a_long_file_is_rid_of_a_subtotal_with_a_date_of_its_own(self):
        rows = [f"2024-01-{n % 28 + 1:02},shop {n % 7},{n}" for n in range(600)]
        text = ["day,text,n", *rows[:300], f"2024-01-31,Total,{sum(range(300))}", *rows[300:]]
        [result] = load_all(self.project, [("csv", "\n".join(text), {})])
        self.assertEqual(result.rows[1:], rows_of("\n".join(rows)))

    def test_a_long_file_has_the_same_rules_in_its_middle_and_at_its_end(self):
        rows = [f"{n},shop {n % 7},{n % 90}.25" for n in range(1, 20_001)]
        head, tail = rows[:9000], rows[9000:]
        part = sum(n % 90 + 0.25 for n in range(1, 9001))
        whole = sum(n % 90 + 0.25 for n in range(1, 20_001))
        middles = [
            f"9000,Total widgets,{part}",
            "id,shop,amount",
            f",Subtotal,{part}",
            f",,{part}",
            "# checked",
            "Page 1 of 2,,",
        ]
        ends = [f",Total,{whole}", "\nExported by Finance", ",Closing balance,7", ",,\n,,"]
        texts = [[*head, row, *tail] for row in middles] + [[*rows, row] for row in ends]
        loads = [("csv", "\n".join(["id,shop,amount", *text]), {}) for text in texts]
        for result, row in zip(load_all(self.project, loads), middles + ends, strict=True):
            with self.subTest(row):
                self.assertEqual(result.error, "")
                self.assertTrue(result.rows[1:] == rows_of("\n".join(rows)), result.notes)
