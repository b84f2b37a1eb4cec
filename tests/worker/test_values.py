"""How the values of files are typed, and that no option changes one."""

from tests.support.project import ProjectTest
from tests.worker.tables import csv_of, load_all

MONEY = "DECIMAL(18,2)"

# The name of a column, its values, the options, and then its type and the values that it must have.
READ = [
    ("v", "4.00|(30.00)|30.00-|\u221230.00|+1.00", {}, MONEY, "4.00|-30.00|-30.00|-30.00|1.00"),
    ("v", "$30.00|$1,400.00|-$5.00|($2.50)|$ -", {}, MONEY, "30.00|1400.00|-5.00|-2.50|0.00"),
    ("v", "1.234,50 €|-3,00\u00a0€|7", {}, MONEY, "1234.50|-3.00|7.00"),
    ("v", "USD 5.00|6.50 USD", {}, MONEY, "5.00|6.50"),
    ("v", "CHF 1'234.50", {}, MONEY, "1234.50"),
    ("v", "₹12,34,567.00", {}, MONEY, "1234567.00"),
    ("v", "$1,200|$30", {}, "BIGINT", "1200|30"),
    ("v", "\uff11\uff12|3", {}, "BIGINT", "12|3"),
    ("v", "12%|7.5%", {}, "DECIMAL(18,3)", "0.120|0.075"),
    ("weight_kg", "5 kg|6 kg", {}, "BIGINT", "5|6"),
    ("v", "9|NA|n/a|NULL|#N/A|-|NaN|100", {}, "BIGINT", "9|||||||100"),
    ("v", "2024-01-31|N/A", {}, "DATE", "2024-01-31|"),
    ("v", "1.5|NaN|inf", {}, "DOUBLE", "1.5|nan|inf"),
    ("v", "1.5|2.50|2.5|3.05", {}, MONEY, "1.50|2.50|2.50|3.05"),
    ("price", "1.1|1.10", {}, MONEY, "1.10|1.10"),
    ("v", "1e3|2.5e-1", {}, MONEY, "1000.00|0.25"),
    ("v", "6.02E+23|1", {}, "DOUBLE", "6.02e+23|1.0"),
    ("v", "1/31/2024 1:05:09.5 PM", {}, "TIMESTAMP", "2024-01-31 13:05:09.5"),
    ("v", "$30.00|12.5", {"schema": {"v": MONEY}}, MONEY, "30.00|12.50"),
    ("v", "12%", {"schema": {"v": "DOUBLE"}}, "DOUBLE", "0.12"),
    ("v", "5 kg", {"schema": {"v": "DOUBLE"}}, "DOUBLE", "5.0"),
    ("v", "1|NA", {"schema": {"v": "VARCHAR"}}, "VARCHAR", "1|NA"),
    ("v", "1/31/2024 12:00:00 AM", {"schema": {"v": "DATE"}}, "DATE", "2024-01-31"),
    ("v", "2024-01-31T00:00:00+02:00", {"schema": {"v": "DATE"}}, "DATE", "2024-01-31"),
    (
        "v",
        "31.01.2024 00:00 +0200",
        {"schema": {"v": "DATE"}, "date_format": "%d.%m.%Y %H:%M %z"},
        "DATE",
        "2024-01-31",
    ),
    (
        "v",
        "1/2/2024 12:00:00 AM",
        {"schema": {"v": "DATE"}, "date_format": "%m/%d/%Y %I:%M:%S %p"},
        "DATE",
        "2024-01-02",
    ),
    (
        "v",
        "03/01/2024 13:45:10",
        {"date_format": "%d/%m/%Y %T"},
        "TIMESTAMP",
        "2024-01-03 13:45:10",
    ),
    (
        "v",
        "03/01/2024 13:45:10",
        {"date_format": "%d/%m/%Y %X"},
        "TIMESTAMP",
        "2024-01-03 13:45:10",
    ),
    ("v", "13h45", {"date_format": "%Hh%M"}, "TIME", "13:45:00"),
    ("v", "03/01/2024|2024-02-01", {"date_format": "%d/%m/%Y"}, "DATE", "2024-01-03|2024-02-01"),
    ("v", "20240201|NA", {"date_format": "%Y%m%d"}, "DATE", "2024-02-01|"),
]

# These stay as they are written.
TEXT = [
    ("v", "FR|NA|DE"),
    ("v", "NA|n/a"),
    ("v", "1.1|1.2|1.10"),
    ("v", "3.9|3.10|3.11"),
    ("version", "1.2|1.25"),
    ("v", "192.168.100.200|192.168.100.201"),
    ("v", "12E3|450"),
    ("v", "(030)|(1)"),
    ("v", "$5.00|€6.00"),
    ("v", "EUR100|EUR200"),
    ("v", "5 kg|6 kg"),
    ("sort", "20-11-12|20-11-12"),
]

# The name, the values, the options and what the error says; then options that follow its hint, and
# their result.
REFUSED = [
    (
        "v",
        "20240201|0|0",
        {"date_format": "%Y%m%d"},
        "'0' in column 'v' does not fit",
        {"date_format": "%Y%m%d", "null_values": ["0"]},
        "2024-02-01||",
    ),
    ("v", "01/02/2024", {}, "date_format to '%d/%m/%Y'", {"date_format": "%d/%m/%Y"}, "2024-02-01"),
    ("v", "01/02/2024", {}, "or '%m/%d/%Y'", {"date_format": "%m/%d/%Y"}, "2024-01-02"),
    ("v", "31/01/24", {}, "date_format to '%d/%m/%y'", {"date_format": "%d/%m/%y"}, "2024-01-31"),
    ("v", "31-Jan-24", {}, "to '%d-%b-%y'", {"date_format": "%d-%b-%y"}, "2024-01-31"),
    (
        "v",
        "1/31/24 9:05",
        {},
        "to '%m/%d/%y %H:%M'",
        {"date_format": "%m/%d/%y %H:%M"},
        "2024-01-31 09:05:00",
    ),
    ("Datum", "31.01.24", {}, "schema to VARCHAR", {"schema": {"Datum": "VARCHAR"}}, "31.01.24"),
    (
        "v",
        "14/02/2024|02/14/2024",
        {},
        "schema to VARCHAR",
        {"schema": {"v": "VARCHAR"}},
        "14/02/2024|02/14/2024",
    ),
    (
        "v",
        "2024-01-01 10:00:00Z|2024-01-01 11:00:00",
        {},
        "schema to TIMESTAMPTZ",
        {"schema": {"v": "TIMESTAMPTZ"}},
        "2024-01-01 10:00:00+00|2024-01-01 11:00:00+00",
    ),
    ("order_date", "45351", {}, "schema to DATE", {"schema": {"order_date": "DATE"}}, "2024-02-29"),
    (
        "order_date",
        "45351.5",
        {},
        "TIMESTAMP",
        {"schema": {"order_date": "TIMESTAMP"}},
        "2024-02-29 12:00:00",
    ),
    ("order_date", "45351", {}, "to DOUBLE", {"schema": {"order_date": "DOUBLE"}}, "45351.0"),
    ("pct", "12%", {}, "DOUBLE to read 12% as 0.12", {"schema": {"pct": "DOUBLE"}}, "0.12"),
    ("v", "1,234", {}, "decimal_separator to '.'", {"decimal_separator": "."}, "1234"),
    ("v", "1,234", {}, "or ','", {"decimal_separator": ","}, "1.234"),
    (
        "v",
        "01/02/24",
        {"date_format": "%d/%m/%Y"},
        "'01/02/24'",
        {"date_format": "%d/%m/%y"},
        "2024-02-01",
    ),
    (
        "v",
        "20240201|20240231",
        {"date_format": "%Y%m%d"},
        ":3: '20240231' in column 'v' does not fit date_format",
        {"date_format": "%Y%m%d", "null_values": ["20240231"]},
        "2024-02-01|",
    ),
    (
        "v",
        "20240201|20240231",
        {"date_format": "%Y%m%d"},
        "set its type in schema",
        {"date_format": "%Y%m%d", "schema": {"v": "BIGINT"}},
        "20240201|20240231",
    ),
    (
        "v",
        "31.01.2024 10h",
        {"date_format": "%d.%m.%Y %Hh", "schema": {"v": "DATE"}},
        "schema to TIMESTAMP",
        {"date_format": "%d.%m.%Y %Hh", "schema": {"v": "TIMESTAMP"}},
        "2024-01-31 10:00:00",
    ),
    (
        "v",
        "9007199254740993",
        {"schema": {"v": "DOUBLE"}},
        "correct the schema",
        {},
        "9007199254740993",
    ),
    (
        "v",
        "16777217",
        {"schema": {"v": "FLOAT"}},
        "'16777217'",
        {"schema": {"v": "DOUBLE"}},
        "16777217.0",
    ),
    ("v", "12345.5", {"schema": {"v": "DECIMAL(4,1)"}}, ":2: '12345.5'", {}, "12345.5"),
    (
        "v",
        "2024-01-01 10:00:00.5",
        {"schema": {"v": "TIMESTAMP_S"}},
        "does not fit",
        {},
        "2024-01-01 10:00:00.5",
    ),
    (
        "v",
        "1|tbd",
        {"schema": {"v": "INTEGER"}},
        "add the value to null_values",
        {"schema": {"v": "INTEGER"}, "null_values": ["tbd"]},
        "1|",
    ),
]


def column(name, values, params):
    rows = [["k", name], *(["x", value] for value in values.split("|"))]
    return "csv", csv_of(rows), {"header_rows": 1} | params


def shown(result):
    return result.error or "|".join(row[1] for row in result.rows[1:])


class Values(ProjectTest):
    def test_amounts_dates_and_missing_values_are_read(self):
        results = load_all(self.project, [column(*case[:3]) for case in READ])
        for result, (_, values, params, kind, expected) in zip(results, READ, strict=True):
            with self.subTest(values, **params):
                self.assertEqual(shown(result), expected)
                self.assertEqual((result.types[1], result.warnings), (kind, []))

    def test_codes_stay_as_they_are_written(self):
        loads = [column(name, values, {}) for name, values in TEXT]
        loads += [(kind, text.replace(",", ";"), params) for kind, text, params in loads]
        for result, (_, values) in zip(load_all(self.project, loads), TEXT * 2, strict=True):
            with self.subTest(values):
                self.assertEqual((shown(result), result.types[1:]), (values, ["VARCHAR"]))

    def test_what_is_open_or_would_change_is_refused_and_each_hint_works(self):
        refused = load_all(self.project, [column(*case[:3]) for case in REFUSED])
        followed = load_all(self.project, [column(*case[:2], case[4]) for case in REFUSED])
        for before, after, case in zip(refused, followed, REFUSED, strict=True):
            with self.subTest(case[1], **case[2]):
                self.assertIn(case[3], before.error)
                self.assertEqual(shown(after), case[5])

    def test_a_value_in_the_middle_of_a_long_file_counts_like_any_other(self):
        usual = "7,1.25,2024-01-01,true,x"
        late = {
            "7,1.125,2024-01-01,true,x": "7,1.125,2024-01-01,true,x",
            "1.5,1.25,2024-01-01,true,x": "1.5,1.25,2024-01-01,true,x",
            "07,1.25,2024-01-01,true,x": "07,1.25,2024-01-01,true,x",
            "7e3,1.25,2024-01-01,true,x": "7e3,1.25,2024-01-01,true,x",
            "7,(1.25),2024-01-01,true,x": "7,-1.25,2024-01-01,true,x",
            "NA,1.25,2024-01-01,NA,NA": ",1.25,2024-01-01,,NA",
            "7,1.25,2024-01-01 13:45:00,true,x": "7,1.25,2024-01-01 13:45:00,true,x",
            "7,1.25,2024-02-30,yes,x": "7,1.25,2024-02-30,yes,x",
            "7, 1.25 ,2024-01-01,true, x": "7,1.25,2024-01-01,true, x",
        }
        half = [usual] * 6000
        loads = [("csv", "\n".join(["n,f,d,b,s", *half, row, *half]), {}) for row in late]
        for result, expected in zip(load_all(self.project, loads), late.values(), strict=True):
            with self.subTest(expected):
                self.assertEqual(result.error, "")
                self.assertEqual(
                    (len(result.rows), ",".join(result.rows[6001])), (12_002, expected)
                )
