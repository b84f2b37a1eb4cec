"""A clean table, dressed at random as exports are, gives that table or a refusal."""

import csv
import os
import random
from datetime import date, timedelta
from decimal import Decimal

from tests.support.project import ProjectTest
from tests.worker.tables import csv_of, load_all, pack_workbook, sheet_of

SEED = int(os.environ.get("WEIR_SEED", "1"))
TABLES = 300
FIRMS = ["Elm", "Oak & Sons", "Ash, Birch", "Total Energies", "NA", "Müller", "Sum Ting", "Yew"]
TITLES = [
    ["Sales report"],
    ["Ledger 2024"],
    ["Account:", "12345"],
    ["Period:", "January to March"],
    ["# exported by a script"],
]
FOOTERS = [
    ["Exported by Finance"],
    ["Source: general ledger"],
    ["* preliminary figures"],
    ["Closing balance", "1234"],
    ["Prepared by", "Finance", "Internal"],
    ["End of report"],
    ["Page 1 of 1"],
]
TOTALS = ["Total", "TOTAL:", "Grand Total", "Summe", "Totaal", "Total général", "合計", ""]
NO_VALUES = ["", "NA", "n/a", "NULL", "#N/A", "-"]
DATES = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]
NEGATIVES = ["-{}", "({})", "{}-", "\u2212{}"]
OPTIONS = "header|skip|totals|date_format|decimal_separator"


def clean_table(rng):
    def sometimes(value):
        return None if rng.random() < 0.1 else value

    makers = {
        "firm": lambda n: rng.choice(FIRMS),
        "day": lambda n: date(2024, 1, 1) + timedelta(rng.randrange(365)),
        "zip": lambda n: f"0{rng.randrange(10_000):04}",
        "units": lambda n: Decimal(rng.randrange(1, 900)),
        "amount": lambda n: Decimal(rng.randrange(-200_000, 900_000)) / 100,
        "fee": lambda n: sometimes(Decimal(rng.randrange(1, 5000)) / 100) if n else Decimal(1),
    }
    names = [rng.choice(["firm", "day"])]
    names += rng.sample(
        [name for name in makers if name not in (*names, "amount")], rng.randrange(4)
    )
    names.insert(rng.randint(1, len(names)), "amount")
    count = rng.choice([2, 3, 5, 12, 40, 260])
    rows = [[makers[name](n) for name in names] for n in range(count)]
    if "firm" in names:
        rows[0][names.index("firm")] = "Elm"
    return names, rows


class Locale:
    def __init__(self, rng, has_comma):
        self.rng = rng
        self.point = "," if has_comma else "."
        self.group = rng.choice(["", "", "." if has_comma else ",", "\u00a0", "'"])
        self.negative = rng.choice(NEGATIVES)
        self.currency = rng.choice(["{}", "{}", "${}", "{} €", "CHF {}"])
        self.dates = rng.choice(DATES)

    def write(self, name, value):
        if value is None:
            return self.rng.choice(NO_VALUES)
        if isinstance(value, date):
            return value.strftime(self.dates)
        if not isinstance(value, Decimal):
            return value
        digits = f"{abs(value):,.{0 if name == 'units' else 2}f}"
        text = digits.translate({ord(","): self.group, ord("."): self.point})
        text = self.currency.format(text) if name == "amount" else text
        return self.negative.format(text) if value < 0 else text


def dress(rng, names, rows, locale):
    """Returns the rows of the file, and whether it has a header."""

    def written(row):
        return [locale.write(name, value) for name, value in zip(names, row, strict=True)]

    def total(label, part):
        sums = [
            sum(row[i] or 0 for row in part) if name in ("units", "amount", "fee") else ""
            for i, name in enumerate(names)
        ]
        return written([label, *(Decimal(value) if value != "" else "" for value in sums[1:])])

    has_header = rng.random() < 0.85
    lines = []
    if rng.random() < 0.5:
        lines += rng.sample(TITLES if has_header else TITLES[:2], rng.randint(1, 2))
        lines += [[]] * rng.randint(0 if has_header else 1, 2)
    lines += [names] * has_header
    size = rng.choice([len(rows), len(rows), 2, 7])
    between = rng.choice(["subtotal", "subtotal", "header", "comment", "blank"])
    for start in range(0, len(rows), size):
        part = rows[start : start + size]
        if start and between != "subtotal":
            lines += {"header": [names] * has_header, "comment": [["# next page"]], "blank": [[]]}[
                between
            ]
        lines += map(written, part)
        if between == "subtotal" and size < len(rows):
            lines.append(total("Subtotal", part))
    if rng.random() < 0.5:
        lines += [[]] * rng.randrange(2) + [total(rng.choice(TOTALS), rows)]
    if rng.random() < 0.5:
        lines += [[]] * rng.randrange(3) + rng.sample(FOOTERS, rng.randint(1, 2))
    return lines, has_header


def save(rng, names, rows):
    is_book = rng.random() < 0.3
    delimiter = rng.choice(",;\t|")
    locale = Locale(rng, rng.random() < (0.6 if delimiter == ";" else 0.1))
    lines, has_header = dress(rng, names, rows, locale)
    if is_book:
        return ("xlsx", pack_workbook({"S": sheet_of(lines)}), {}), has_header, lines
    if rng.random() < 0.5:
        width = max(map(len, lines))
        lines = [line + [""] * (width - len(line)) for line in lines]
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text = csv_of(lines, delimiter, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"]))
    return ("csv", rng.choice(["", "\ufeff"]) + text, {}), has_header, text


def typed(result):
    def value(kind, text):
        if kind == "VARCHAR" or not text:
            return text or None
        return date.fromisoformat(text) if kind == "DATE" else Decimal(text)

    return [list(map(value, result.types, row)) for row in result.rows[1:]]


class DressedTables(ProjectTest):
    def test_a_dressed_table_gives_the_clean_one_or_a_refusal(self):
        rng = random.Random(SEED)
        tables = [clean_table(rng) for _ in range(TABLES)]
        saved = [save(rng, *table) for table in tables]
        results = load_all(self.project, [load for load, _, _ in saved])
        for (names, rows), (_, has_header, file), result in zip(
            tables, saved, results, strict=True
        ):
            with self.subTest(str(file)[:700], notes=result.notes):
                if result.error:
                    self.assertRegex(result.error, rf"set ({OPTIONS})")
                    continue
                self.assertEqual(typed(result), rows)
                self.assertEqual(result.warnings, [])
                self.assertEqual(result.rows[0] == names, has_header)
        refusals = [result.error for result in results if result.error]
        self.assertLess(len(refusals), TABLES / 10, "\n".join(refusals))
