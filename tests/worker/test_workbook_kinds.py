"""One workbook as LibreOffice saves it in each format."""

import shutil
from pathlib import Path

from tests.support.project import ProjectTest

FOLDER = Path(__file__).with_name("workbooks")
KINDS = ["xls", "ods"]
CELLS = """\
group,whole,price,share,day,at,time,zip,flag,text,twice,joined
a,7,1234.56,0.25,2024-01-31,2024-01-31 13:45:00,13:45:00,00501,true,"two  spaces
and a line",14,aé
a,-3,0.10,1.00,1999-12-31,1999-12-31 00:00:01,00:00:01,12345,false,日本語 😀,,
"""
TYPES = "VARCHAR BIGINT DECIMAL DECIMAL DATE TIMESTAMP TIME VARCHAR BOOLEAN VARCHAR BIGINT VARCHAR"


class WorkbookKinds(ProjectTest):
    def load(self, kind, **params):
        path = f"kinds.{kind}"
        shutil.copy(FOLDER / path, self.project.folder)
        node = {"id": "t", "template": "load_xlsx", "params": {"path": path} | params}
        self.project.write_flow([node])
        self.project.run()
        return self.project.weir("show", "t", "--format", "csv")

    def test_each_kind_of_cell_keeps_its_value_and_type(self):
        for kind in KINDS:
            self.assertEqual(self.load(kind), CELLS, kind)
            types = self.project.rows("SELECT split_part(column_type, '(', 1) FROM (DESCRIBE t)")
            self.assertEqual(" ".join(types), TYPES, kind)

    def test_a_pattern_stacks_the_sheets_that_are_shown(self):
        for kind in KINDS:
            self.load(kind, sheet="???", sheet_column="month", file_column="file")
            self.assertEqual(
                self.project.rows("SELECT file, month, sum(n) FROM t GROUP BY ALL ORDER BY 3"),
                [f"kinds.{kind},Feb,6", f"kinds.{kind},Jan,15"],
            )

    def test_text_longer_than_a_record_is_whole(self):
        long = self.load("xls", sheet="Long")
        self.assertGreater(len(long), 10_000)
        self.assertEqual(long, self.load("ods", sheet="Long"))

    def test_a_file_that_is_cut_short_is_refused(self):
        for kind in KINDS:
            whole = (FOLDER / f"kinds.{kind}").read_bytes()
            self.project.write(f"data/cut_{kind}.{kind}", whole[: len(whole) // 2])
            self.project.write("models/t.sql", f"FROM cut_{kind}")
            done = self.project.attempt("run")
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, rf"cut_{kind}\.{kind} .*damaged")
