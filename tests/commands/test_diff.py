"""weir diff on seeded random tables, against counts that Python makes."""

import json
import random
from collections import Counter

from tests.support.project import ProjectTest

COLUMNS = {"a": "INTEGER", "b": "VARCHAR", "c": "INTEGER"}
TABLES = 12


def random_row(chance, spread):
    return (
        chance.choice([None, *range(spread)]),
        chance.choice([None, "", "x", "NULL"]),
        chance.choice([None, 0, 1]),
    )


def random_versions(chance, has_unique_keys):
    spread = chance.choice([2, 8, 40])
    before = [random_row(chance, spread) for _ in range(chance.choice([0, 5, 30, 30]))]
    after = [row for row in before if chance.random() < 0.7]
    after += [random_row(chance, spread) for _ in range(chance.choice([0, 10, 10]))]
    if has_unique_keys:
        before, after = (list({row[0]: row for row in rows}.values()) for rows in (before, after))
    chance.shuffle(after)
    return before, after


def as_sql(rows):
    values = [
        ", ".join("NULL" if value is None else repr(value) for value in row)
        for row in rows or [(None,) * len(COLUMNS)]
    ]
    casts = ", ".join(f"{name}::{type_} AS {name}" for name, type_ in COLUMNS.items())
    return f"SELECT {casts} FROM (VALUES ({'), ('.join(values)})) t(a, b, c) LIMIT {len(rows)}"


def as_shown(rows):
    return Counter(tuple(None if value is None else str(value) for value in row) for row in rows)


class Diff(ProjectTest):
    def check(self, diff, before, after, key_size):
        gone, come = as_shown(before) - as_shown(after), as_shown(after) - as_shown(before)
        gone_keys, come_keys = (
            Counter(row[:key_size] for row in rows.elements()) for rows in (gone, come)
        )
        changed = (gone_keys & come_keys).total() if key_size else 0
        counts = [come.total() - changed, gone.total() - changed, changed]
        self.assertEqual([diff[kind] for kind in ("added", "removed", "changed")], counts)
        self.assertEqual(diff["unchanged"], len(after) - come.total())

        samples = diff["samples"]
        self.assertEqual([len(rows) for rows in samples.values()], counts)
        for kind, side, rows in ("added", "after", come), ("removed", "before", gone):
            shown = samples[kind] + [change[side] for change in samples["changed"]]
            self.assertEqual(Counter(tuple(row.values()) for row in shown), rows)
        by_column = Counter()
        for change in samples["changed"]:
            differing = [
                name for name in COLUMNS if change["before"][name] != change["after"][name]
            ]
            self.assertEqual(change["columns"], differing)
            self.assertFalse(set(differing) & set(diff["key"]))
            by_column.update(differing)
        self.assertEqual({it["column"]: it["rows"] for it in diff["changed_columns"]}, by_column)

    def test_counts_and_samples_are_right_under_nulls_and_duplicates(self):
        chance = random.Random(9)
        tables = {f"t{i}": random_versions(chance, i % 3 == 0) for i in range(TABLES)}
        self.project.write_flow([{"id": name} for name in tables])
        for version in 0, 1:
            for name, versions in tables.items():
                # The SQL differs even where the rows do not, so that each node has two results.
                sql = f"FROM ({as_sql(versions[version])}) AS version{version}"
                self.project.write(f"nodes/{name}.sql", sql)
            self.project.run()

        summary = json.loads(self.project.weir("diff", "--json", "--limit", "100"))["nodes"]
        changed = [name for name, (old, new) in tables.items() if Counter(old) != Counter(new)]
        self.assertEqual([diff["node"] for diff in summary], changed)
        for diff in summary:
            with self.subTest(diff["node"]):
                self.check(diff, *tables[diff["node"]], 0)
        for i, (name, (before, after)) in enumerate(tables.items()):
            key = list(COLUMNS)[: 1 + i % 2]
            with self.subTest(name, key=key):
                arguments = ["--key", ",".join(key), "--json", "--limit", "100"]
                diff = json.loads(self.project.weir("diff", name, *arguments))
                self.check(diff, before, after, len(key))
