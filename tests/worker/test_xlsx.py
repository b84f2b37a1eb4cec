"""Workbooks written by hand as ECMA-376 has them, and by LibreOffice."""

import json
import struct
import subprocess

from tests.support.project import ProjectTest
from tests.worker.tables import pack_workbook, rows_of, sheet_of

STYLES = """<styleSheet><numFmts>
<numFmt numFmtId="164" formatCode="dd/mm/yyyy\\ hh:mm"/><numFmt numFmtId="165" formatCode="00000"/>
<numFmt numFmtId="166" formatCode="[Red]0.00&quot; days&quot;"/>
<numFmt numFmtId="167" formatCode="00000\\-0000"/>
<numFmt numFmtId="168" formatCode="[&lt;=9999999]###\\-####;\\(###\\)\\ ###\\-####"/>
<numFmt numFmtId="169" formatCode="&quot;INV-&quot;0000"/>
<numFmt numFmtId="170" formatCode="#\\ ##0\\ &quot;kr&quot;"/></numFmts>
<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>
<xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="21"/>
<xf numFmtId="167"/><xf numFmtId="168"/><xf numFmtId="169"/><xf numFmtId="170"/></cellXfs>
</styleSheet>"""
DATE, TIMESTAMP, ZIP_CODE, DAYS, TIME, LONG_ZIP_CODE, PHONE, INVOICE, CROWNS = range(1, 10)
EPOCH_1904 = '<workbookPr date1904="1"/>'
UNCALCULATED = '<calcPr fullCalcOnLoad="1"/>'

VALUES = """SELECT '=1+1' AS formula, '00501' AS zip, 'é <r> _x0041_' AS "a ""name", -12 AS whole,
  1.25::DECIMAL(9, 2) AS price, 0.1::DOUBLE AS ratio, true AS flag, DATE '2024-02-29' AS day,
  TIMESTAMP '2024-02-29 13:45:10' AS moment, TIME '13:45:10' AS clock, NULL AS nothing,
  9007199254740993 AS big, DATE '1850-01-01' AS old"""


def text(value, at=""):
    position = f' r="{at}"' if at else ""
    return f'<c{position} t="inlineStr"><is><t>{value}</t></is></c>'


def number(value, style=0, at=""):
    position = f' r="{at}"' if at else ""
    return f'<c{position} s="{style}"><v>{value}</v></c>'


def formula(result=None):
    return f"<c><f>A1</f>{'' if result is None else f'<v>{result}</v>'}</c>"


def row(*cells, at=None):
    return f"""<row{f' r="{at}"' if at else ""}>{"".join(cells)}</row>"""


class Xlsx(ProjectTest):
    def write_workbook(self, sheets, strings="", settings=""):
        data = {name: f"<sheetData>{''.join(rows)}</sheetData>" for name, rows in sheets.items()}
        self.project.write("t.xlsx", pack_workbook(data, strings, STYLES, settings))

    def write_tables(self, merges=(), **texts):
        sheets = {name: sheet_of(rows_of(lines), merges) for name, lines in texts.items()}
        self.project.write("t.xlsx", pack_workbook(sheets))

    def refusal(self, **params):
        error = self.attempt_load(**params)["error"]
        return f"{error['message']} {error['hint']}"

    def attempt_load(self, **params):
        node = {"id": "t", "template": "load_xlsx", "params": {"path": "t.xlsx"} | params}
        self.project.write_flow([node])
        return json.loads(self.project.attempt("run", "--json").stdout)["nodes"][0]

    def load(self, **params):
        node = self.attempt_load(**params)
        self.assertNotIn("error", node)
        self.notes = "\n".join(message["message"] for message in node["messages"])
        return self.project.weir("show", "t", "--format", "csv").splitlines()

    def export(self, sql, **params):
        self.project.write("nodes/s.sql", sql)
        export = {"template": "export_xlsx", "params": {"destination": "t.xlsx"} | params}
        self.project.write_flow([{"id": "s"}, {"id": "out", "in": {"source": "s"}} | export])
        return json.loads(self.project.attempt("run", "--json").stdout)["nodes"][1]

    def libreoffice(self, path, target):
        profile = f"-env:UserInstallation=file://{self.project.folder}/profile"
        command = ["soffice", profile, "--headless", "--convert-to", target, path]
        subprocess.run(command, cwd=self.project.folder, check=True, capture_output=True)

    def test_gaps_blank_and_repeated_names(self):
        header = row(text("a", "B2"), text("a"), text("b", "E2"), at=2)
        rows = [row(number(1, at="A3"), number(2, at="E3")), row(number(3, at="C9"), at=9)]
        self.write_workbook({"S": [header, *rows, row('<c r="A10" s="1"/>')]})
        self.assertEqual(self.load(), ["column_1,a,a_2,b", "1,,,2", ",,3,"])

    def test_shared_rich_and_escaped_strings(self):
        strings = (
            '<si><r><t xml:space="preserve">bold </t></r><r><t>plain</t></r></si>'
            "<si><t>東京</t><rPh><t>トウキョウ</t></rPh></si><si><t>a_x0009_b_x005F_x0041_</t></si>"
        )
        shared = [row(f'<c t="s"><v>{i}</v></c>') for i in range(3)]
        others = [row(text("007")), row('<c t="str"><f>A1</f><v>sum</v></c>')]
        self.write_workbook({"S": [row(text("s")), *shared, *others]}, strings)
        self.assertEqual(self.load(), ["s", "bold plain", "東京", "a\tb_x0041_", "007", "sum"])

    def test_numbers_take_the_meaning_of_their_format(self):
        cells = [
            number(45351, DATE),
            number(45351.572916666664, TIMESTAMP),
            number(501, ZIP_CODE),
            number("1234.5599999999999", DAYS),
            number(0.5, TIME),
            '<c t="b"><v>1</v></c>',
            number(59, DATE),
        ]
        self.write_workbook({"S": [row(*map(text, "abcdefg")), row(*cells)]})
        expected = "2024-02-29,2024-02-29 13:45:00,00501,1234.56,12:00:00,true,1900-02-28"
        self.assertEqual(self.load()[1], expected)

    def test_1904_dates(self):
        self.write_workbook({"S": [row(text("d")), row(number(43889, DATE))]}, "", EPOCH_1904)
        self.assertEqual(self.load(), ["d", "2024-02-29"])

    def test_a_format_that_lays_out_digits_makes_a_code(self):
        styled = [(5011234, LONG_ZIP_CODE), (2125550100, PHONE), (5550100, PHONE), (7, INVOICE)]
        styled += [(12345, ZIP_CODE), (1234, CROWNS)]
        self.write_workbook({"S": [row(*map(text, "abcdef")), row(*(number(*s) for s in styled))]})
        self.assertEqual(self.load()[1], "00501-1234,(212) 555-0100,555-0100,INV-0007,12345,1234")
        self.assertIn("e VARCHAR, f BIGINT", self.notes)

    def test_the_times_of_a_strict_workbook(self):
        written = ["10:59:59.9999999999984025", "PT24H0M0S", "1899-12-30T08:30:00", "PT1H30M"]
        days = ["2024-02-28T23:59:59.99999999999", "2024-03-01", "2024-03-02T10:00:00Z", ""]
        rows = [
            row(f'<c t="d" s="{TIME}"><v>{time}</v></c>', f'<c t="d" s="{DATE}"><v>{day}</v></c>')
            for time, day in zip(written, days, strict=True)
        ]
        self.write_workbook({"S": [row(text("t"), text("d")), *rows]})
        expected = ["11:00:00,2024-02-29 00:00:00", "24:00:00,2024-03-01 00:00:00"]
        self.assertEqual(self.load()[1:], [*expected, "08:30:00,2024-03-02 10:00:00", "01:30:00,"])
        self.assertIn("t TIME, d TIMESTAMP", self.notes)

    def test_the_error_of_a_formula_is_no_value(self):
        cells = [number(1), '<c t="e"><v>#DIV/0!</v></c>', number(3)]
        self.write_workbook({"S": [row(text("n")), *map(row, cells)]})
        self.assertEqual(self.load(), ["n", "1", "", "3"])
        self.assertIn("row 3: '#DIV/0!' in column 'n' is the error of a formula", self.notes)

    def test_formulas_that_were_never_calculated_are_refused(self):
        def write(settings, *results):
            rows = [row(text("x"), formula(result)) for result in results]
            self.write_workbook({"S": [row(text("k"), text("n")), *rows]}, "", settings)

        write(UNCALCULATED, 0, 0)
        self.assertRegex(self.refusal(), "row 2: the formula .* never calculated.*trust_formulas")
        self.assertEqual(self.load(trust_formulas=True), ["k,n", "x,0", "x,0"])
        write("", 5, None)
        self.assertRegex(self.refusal(), "row 3: .* has no result")
        self.assertEqual(self.load(trust_formulas=True), ["k,n", "x,5", "x,"])
        write("", 0, 0)
        self.assertEqual(self.load(), ["k,n", "x,0", "x,0"])
        write(UNCALCULATED, 5, 0)
        self.assertEqual(self.load(), ["k,n", "x,5", "x,0"])

    def test_a_total_that_was_never_calculated_is_still_a_total(self):
        rows = [row(text("k"), text("n")), row(text("a"), number(1)), row(text("b"), number(2))]
        self.write_workbook({"S": [*rows, row(text("Total"), formula(0))]}, "", UNCALCULATED)
        self.assertEqual(self.load(), ["k,n", "a,1", "b,2"])

    def test_binary_noise_fits_a_decimal_and_real_digits_do_not(self):
        noisy = ["3.3000000000000003", "5.9999999999945430E-2", "5.5511151231257827E-17"]
        schema = {"n": "DECIMAL(18,2)"}
        self.write_workbook({"S": [row(text("n")), *(row(formula(n)) for n in noisy)]})
        self.assertEqual(self.load(schema=schema), ["n", "3.30", "0.06", "0.00"])
        self.write_workbook({"S": [row(text("n")), row(formula("3.3333333333333335"))]})
        self.assertIn("does not fit the type DECIMAL(18,2)", self.refusal(schema=schema))

    def test_numbers_stored_as_text_are_numbers_unless_they_are_codes(self):
        for written in "1.50", "1,50":
            rows = [row(text(written), text("007")), row(number(2), number(8))]
            self.write_workbook({"S": [row(*map(text, "ab")), *rows]})
            self.assertEqual(self.load(), ["a,b", "1.50,007", "2.00,8"])

    def test_text_with_a_comma_among_numbers_needs_its_separator_named(self):
        for written, with_comma in ("2,5", "2.5"), ("1,234", "1.234"):
            self.write_workbook({"S": [row(text("n")), row(number(0.5)), row(text(written))]})
            self.assertRegex(self.refusal(), f"row 3: '{written}'.*decimal_separator")
            self.assertEqual(
                list(map(float, self.load(decimal_separator=",")[1:])), [0.5, float(with_comma)]
            )
        self.assertEqual(self.load(decimal_separator=".")[1:], ["0.5", "1234.0"])

    def test_a_merged_cell_has_its_value_in_each_of_its_rows(self):
        lines = "Sales,,\nregion,Q1,\n,net,tax\nEast,1,2\n,3,4\n,4,6\nWest,5,6"
        self.write_tables(["A1:C1", "A2:A3", "B2:C2", "A4:A6"], S=lines)
        self.assertEqual(
            self.load(), ["region,net,tax", "East,1,2", "East,3,4", "East,4,6", "West,5,6"]
        )
        self.assertEqual(self.load(range="A5:B5", header=False)[1:], ["East,3"])
        self.assertEqual(
            self.load(fill_merged=False), ["region,net,tax", "East,1,2", ",3,4", ",4,6", "West,5,6"]
        )

    def test_a_cover_note_is_not_loaded_in_place_of_the_table(self):
        table = "region,amount\nEast,10"
        for cover in "", "Exported from the ledger\nAsk Finance", "Report:,Sales\nYear:,2024":
            self.write_tables(First=cover, Data=table)
            self.assertRegex(self.refusal(), "'First', holds no table.*set sheet to 'Data'")
            self.assertEqual(self.load(sheet="Data"), table.split())
        self.write_tables(First="city\nOslo\nRome", Data=table)
        self.assertEqual(self.load(), ["city", "Oslo", "Rome"])

    def test_sheets_titles_and_ranges(self):
        table = [row(text("a"), text("b"), at=3), *(row(number(n), number(-n)) for n in (1, 2))]
        self.write_workbook(
            {"_old": [], "Sales": [row(text("Sales 2024")), *table], "Notes": [row(text("note"))]}
        )
        self.assertEqual(self.load(), ["a,b", "1,-1", "2,-2"])
        self.assertIn("read the sheet 'Sales'; set sheet for another: _old, Notes", self.notes)
        self.assertIn("'Sales 2024'", self.notes)
        self.assertEqual(self.load(sheet="notes"), ["note"])
        self.assertEqual(self.load(range="B3:B4"), ["b", "-1"])
        self.assertEqual(self.load(range="A5:B", header=False), ["column_1,column_2", "2,-2"])
        self.assertEqual(self.attempt_load(sheet="Sale")["error"]["hint"], "did you mean 'Sales'?")
        self.assertIn("is empty", self.attempt_load(sheet="_old")["error"]["message"])

    def test_what_is_no_workbook_or_unpacks_too_far_is_refused(self):
        self.project.write("t.xlsx", "a,b\n")
        self.assertIn("not an .xlsx, .xls or .ods", self.attempt_load()["error"]["message"])
        self.write_workbook({"S": ["<row/>" * 12_000_000]})
        self.assertIn("past the limit", self.attempt_load()["error"]["message"])

        # The same, but its directory claims a small size.
        data = bytearray((self.project.folder / "t.xlsx").read_bytes())
        struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 1000)
        self.project.write("t.xlsx", bytes(data))
        self.assertIn("damaged", self.attempt_load()["error"]["message"])

    def test_export_reads_back_with_its_types(self):
        messages = [message["message"] for message in self.export(VALUES)["messages"]]
        self.assertEqual(
            [message.split(":")[0] for message in messages], ["column 'big'", "column 'old'"]
        )
        original = self.project.weir("show", "s", "--format", "csv").splitlines()
        self.assertEqual(self.load(path="exports/dev/t.xlsx"), original)
        self.assertIn("whole BIGINT, price DECIMAL(18,2)", self.notes)
        self.assertIn("flag BOOLEAN, day DATE, moment TIMESTAMP, clock TIME", self.notes)

    def test_libreoffice_opens_an_export_and_weir_reads_what_it_saves(self):
        self.export(VALUES, sheet="Q1 & Q2")
        # With these options text cells are quoted, and the others appear as they are shown.
        self.libreoffice("exports/dev/t.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true")
        shown = (self.project.folder / "t.csv").read_text().splitlines()
        self.assertEqual(
            shown[1],
            '"=1+1","00501","é <r> _x0041_",-12,1.25,0.1,TRUE,2024-02-29,2024-02-29 13:45:10,'
            '13:45:10,,"9007199254740993","1850-01-01"',
        )
        original = self.project.weir("show", "s", "--format", "csv").splitlines()
        self.libreoffice("exports/dev/t.xlsx", "xlsx")
        self.assertEqual(self.load(sheet="Q1 & Q2"), original)

    def test_characters_that_xml_lacks_come_back(self):
        self.export("SELECT 'a' || chr(65535) || chr(65534) || chr(1) AS s")
        self.assertEqual(self.load(path="exports/dev/t.xlsx"), ["s", "a\uffff\ufffe\x01"])

    def test_export_stops_at_the_limits_of_the_format(self):
        self.assertEqual(self.export("SELECT NULL AS n FROM range(1048575)")["status"], "ran")
        before = (self.project.folder / "exports/dev/t.xlsx").read_bytes()
        too_long = self.export("SELECT NULL AS n FROM range(1048576)")
        self.assertIn("1,048,576", too_long["error"]["message"])
        self.assertIn("32,767", self.export("SELECT repeat('x', 32768)")["error"]["message"])
        self.assertEqual((self.project.folder / "exports/dev/t.xlsx").read_bytes(), before)
