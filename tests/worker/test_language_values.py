"""Values and types on their way through Python, R and JavaScript nodes."""

import csv

from tests.support.interpreters import REVERSE, LanguageTest

# Each column's type, and two values beside a NULL.
COLUMNS = {
    "small": ("TINYINT", "-128", "127"),
    "int": ("INTEGER", "-2147483648", "2147483647"),
    "count": ("BIGINT", "0", "9007199254740991"),
    "big": ("BIGINT", "9007199254740993", "9223372036854775807"),
    "least": ("BIGINT", "-9223372036854775808", "1"),
    "unsigned": ("UBIGINT", "18446744073709551615", "1"),
    "huge": ("HUGEINT", "170141183460469231731687303715884105727", "-1"),
    "price": ("DECIMAL(9,2)", "0.10", "-1234567.89"),
    "exact": ("DECIMAL(38,10)", "1234567890123456789012345678.0123456789", "0.1"),
    "single": ("FLOAT", "0.1", "3e38"),
    "double": ("DOUBLE", "0.30000000000000004", "-0.0"),
    "whole": ("DOUBLE", "1", "2"),
    "odd": ("DOUBLE", "nan", "-inf"),
    "flag": ("BOOLEAN", "true", "false"),
    "Ünï 列": ("VARCHAR", 'né 日本語 😀 "q" \\ \n\t', ""),
    "na": ("VARCHAR", "NA", "null"),
    "day": ("DATE", "0001-01-01", "2024-02-29"),
    "forever": ("DATE", "infinity", "1970-01-01"),
    "moment": ("TIMESTAMP", "2024-03-31 02:30:00.123457", "1969-12-31 23:59:59.999999"),
    "second": ("TIMESTAMP", "2024-03-31 02:30:00", "9999-12-31 23:59:59"),
    "nano": ("TIMESTAMP_NS", "2024-01-01 00:00:00.123456789", "1970-01-01"),
    "instant": ("TIMESTAMPTZ", "2024-10-27 02:30:00.000001+02", "2024-10-27 02:30:00+01"),
    "milli": ("TIMESTAMPTZ", "2024-10-27 02:30:00.001+02", "1900-01-01 00:00:00+00"),
    "clock": ("TIME", "23:59:59.999999", "00:00:00"),
    "offset": ("TIMETZ", "12:00:00+05:30", "00:00:00-08"),
    "span": ("INTERVAL", "1 month 2 days 00:00:00.000003", "-3 days"),
    "uuid": ("UUID", "123e4567-e89b-12d3-a456-426614174000", "0" * 32),
    "bytes": ("BLOB", "\\x00\\xFF", ""),
    "mood": ("ENUM('sad', 'glad')", "glad", "sad"),
    "doc": ("JSON", '{"a":  1}', "2"),
    "list": ("BIGINT[]", "[9007199254740993, NULL]", "[]"),
    "words": ("VARCHAR[]", "[a, NULL]", "[]"),
    "pair": ("STRUCT(a INTEGER, b DATE)", "{a: 1, b: 2024-01-01}", "{a: NULL, b: NULL}"),
    "nothing": ("DATE", None, None),
}


def constant(type, text):
    return f"CAST({'NULL' if text is None else quoted(text)} AS {type})"


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def all_types():
    rows = [
        ", ".join(
            f'{constant(t, [a, b, None][row])} AS "{name}"' for name, (t, a, b) in COLUMNS.items()
        )
        for row in range(3)
    ]
    return " UNION ALL ".join(f"SELECT {n} AS n, {row}" for n, row in enumerate(rows))


class LanguageValues(LanguageTest):
    def test_values_and_types_come_back_as_they_left(self):
        self.flow(
            {
                "py": ("python", REVERSE["python"]),
                "r": ("r", REVERSE["r"], {"in": {"t": "py"}}),
                "js": ("javascript", REVERSE["javascript"], {"in": {"t": "r"}}),
                "back": ("sql", "FROM t", {"in": {"t": "js"}}),
            },
            all_types(),
            timezone="Europe/Rome",
        )
        report = self.succeed()
        for name in COLUMNS:
            ask = f'SELECT typeof("{name}"), "{name}"::VARCHAR FROM {{}} ORDER BY n'
            left = self.project.rows(ask.format("numbers"))
            every = " UNION ALL ".join(f"({ask.format(node)})" for node in ["py", "r", "back"])
            with self.subTest(name):
                self.assertEqual(self.project.rows(every), left * 3)
        self.assertEqual(self.project.rows("SELECT n FROM back"), ["2", "1", "0"])
        for node, note in [
            ("py", "'span' (INTERVAL) arrives as VARCHAR"),
            ("r", "'big' (BIGINT) arrives as integer64"),
            ("r", "'exact' (DECIMAL(38,10)) arrives as text"),
            ("js", "'big' (BIGINT) arrives as BigInt"),
            ("js", "'moment' (TIMESTAMP) arrives as text"),
        ]:
            self.assertIn(note, "\n".join(self.log(report[node], "info")))

    def test_values_arrive_as_the_languages_own(self):
        params = {"rate": 1.5, "tags": ["a", "b"], "word": "it's"}
        slots = {"in": {"t": "numbers", "since": "params.since"}, "params": params}
        python = """import pandas as pd
def run(t, since, rate, tags, word):
    return t[t.day > since].assign(x=t.n * rate + len(tags), word=word)"""
        r = """run <- function(t, since, rate, tags, word) {
  transform(t[t$day > since, ], x = n * rate + length(tags), word = word) }"""
        javascript = """export default async ({ t, since, rate, tags, word }) =>
  t.filter((r) => r.day > since).map((r) => ({ ...r, x: r.n * rate + tags.length, word }));"""
        self.flow(
            {
                "a": ("python", python, slots),
                "b": ("r", r, slots),
                "c": ("javascript", javascript, slots),
            },
            "SELECT i AS n, DATE '2024-01-01' + i::INT AS day FROM range(4) t(i)",
            variables={"since": {"type": "date", "default": "2024-01-03"}},
        )
        self.succeed()
        for node in "abc":
            self.assertEqual(self.project.rows(f"FROM {node}"), ["3,2024-01-04,6.5,it's"])

    def test_javascript_sees_its_own_values(self):
        seen = {
            "9007199254740991": "9007199254740991",
            "9007199254740993": "9007199254740993n",
            "-170141183460469231731687303715884105727": "-170141183460469231731687303715884105727n",
            "0.3::DECIMAL(9, 2)": "0.3",
            "'-0.0'::DOUBLE": "-0",
            "'-inf'::DOUBLE": "-Infinity",
            "DATE '0001-01-01'": "0001-01-01T00:00:00.000Z",
            "TIMESTAMPTZ '1969-12-31 23:59:59.999+01'": "1969-12-31T22:59:59.999Z",
            "'\\x00\\xFF'::BLOB": "<Buffer 00 ff>",
            "chr(65279) || 'é'": "'\ufeffé'",
            "{a: [1, NULL], b: 'x'}": "{ a: [ 1, null ], b: 'x' }",
            "false": "false",
            "NULL::INTEGER": "null",
        }
        code = """import { inspect } from "node:util";
export default ({ t }) => Object.values(t[0]).map((value) => ({ seen: `=${inspect(value)}` }));"""
        self.flow({"a": ("javascript", code)}, "SELECT " + ", ".join(seen))
        self.succeed()
        rows = csv.reader(self.project.rows("FROM a"))
        self.assertEqual([row[0][1:] for row in rows], list(seen.values()))

    def test_javascript_keeps_a_long_table_of_repeated_values(self):
        numbers = """SELECT i AS n, ['0', '-0.0', 'nan', NULL][i % 4 + 1]::DOUBLE AS "a.b",
  CASE WHEN i % 7 > 0 THEN i % 3 = 0 END AS __proto__, ['', 'é', NULL][i % 3 + 1] AS "it's",
  CASE WHEN i > 200000 THEN 9007199254740993 + i END AS late, DATE '2024-01-01' + i::INT % 2 AS day
FROM range(250000) t(i)"""
        self.flow({"a": ("javascript", REVERSE["javascript"])}, numbers)
        self.succeed()
        ask = "SELECT count(*), md5(string_agg(t::VARCHAR, '' ORDER BY n)) FROM {} t"
        self.assertEqual(*(self.project.rows(ask.format(node)) for node in ["a", "numbers"]))

    def test_rows_of_javascript_share_no_object(self):
        code = """export default ({ t }) => {
  t[0].day.setUTCFullYear(2000); t[0].list.push(2); t[0].bytes[0] = 98; return t }"""
        numbers = "SELECT DATE '2024-01-01' AS day, [1] AS list, 'a'::BLOB AS bytes FROM range(999)"
        self.flow({"a": ("javascript", code)}, numbers)
        self.succeed()
        self.assertEqual(
            self.project.rows("SELECT *, count(*) FROM a GROUP BY ALL ORDER BY day"),
            ['2000-01-01,"[1, 2]",b,1', "2024-01-01,[1],a,998"],
        )

    def test_polars_and_arrow_by_annotation(self):
        code = """from __future__ import annotations
import polars as pl, pyarrow as pa
def run(t: pl.LazyFrame, u: pa.Table, v: pl.DataFrame):
    assert isinstance(t, pl.LazyFrame) and isinstance(u, pa.Table) and isinstance(v, pl.DataFrame)
    return t.select(pl.col("n").sum(), pl.lit("é").alias("e"))"""
        self.flow({"a": ("python", code, {"in": dict.fromkeys("tuv", "numbers")})})
        self.succeed()
        self.assertEqual(self.project.rows("FROM a"), ["3,é"])

    def test_several_outputs_and_empty_ones(self):
        out = {"out": ["rest", "none"]}
        self.flow(
            {
                "a": ("python", "def run(t): return {'none': t[t.n > 5], 'rest': t}", out),
                "b": (
                    "r",
                    "run <- function(t) list(none = t[t$n > 5, , drop = FALSE], rest = t)",
                    out,
                ),
                "c": ("javascript", "export default ({ t }) => ({ none: [], rest: t })", out),
            }
        )
        self.succeed()
        for node in "abc":
            rest = f"(SELECT sum(n) FROM {node}.rest)"
            both = f"SELECT {rest}, count(n), typeof(min(n)) FROM {node}.none"
            self.assertEqual(self.project.rows(both), ["3,0,INTEGER"])

    def test_what_changes_on_the_way_is_in_the_log(self):
        python = """import pandas as pd
def run(t): return t.groupby('n').size().to_frame('c').assign(d=pd.Timedelta(days=1))"""
        self.flow(
            {
                "a": ("python", python),
                "b": ("r", "run <- function(t) { t$n <- t$n / 3; rownames(t) <- c('x', 'y'); t }"),
                "c": ("javascript", "export default ({ t }) => t.map(({ n }) => ({ n: n / 8 }))"),
            },
            "SELECT i::DECIMAL(4, 2) AS n FROM range(1, 3) t(i)",
        )
        report = self.succeed()
        self.assertIn("'d' is a duration", self.log(report["a"], "warning")[0])
        self.assertEqual(self.project.rows("SELECT n, c FROM a"), ["1.00,1", "2.00,1"])
        self.assertIn("row names", self.log(report["b"], "warning")[0])
        self.assertIn("'n' is now DOUBLE", self.log(report["c"], "info")[0])
        self.assertEqual(self.project.rows("FROM c"), ["0.125", "0.25"])

    def test_what_only_the_language_has_keeps_its_meaning(self):
        head = "import pandas as pd\ndef run(t): return "
        cases = {
            "a": (
                "python",
                head + "pd.DataFrame({'m': pd.period_range('2024-01', periods=1, freq='M')})",
                "2024-01",
            ),
            "b": ("python", head + "t.groupby('n')['n'].count().tail(1)", "2,1"),
            "c": ("python", head + "t.describe().head(1)", "count,2.0"),
            "d": ("python", head + "pd.DataFrame({'c': pd.cut([1], [0, 5])})", '"(0, 5]"'),
            "e": ("r", "run <- function(t) data.frame(schema = 'x')", "x"),
            "f": ("javascript", "export default () => [{ s: new Set([1]) }]", "[1]"),
        }
        self.flow({name: case[:2] for name, case in cases.items()})
        self.succeed()
        for name, (_, _, row) in cases.items():
            self.assertEqual(self.project.rows(f"FROM {name}"), [row], name)

    def test_parts_whose_values_hide_their_types_are_united(self):
        code = """export default ({ t }) =>
  t.filter((r) => r.n > 0).map((r) => ({ x: r.n > 1 ? r.n / 2 : null }))"""
        self.flow({"p": ("javascript", code, {"partition_by": "n"})}, "FROM range(5) t(n)")
        self.succeed()
        self.assertEqual(self.project.rows("FROM p"), ["", "1.0", "1.5", "2.0"])
