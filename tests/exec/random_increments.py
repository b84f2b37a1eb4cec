"""Random flows over folders of files, and random changes to those folders.

python3 -m tests.exec.random_increments FIRST_SEED PROJECTS tries that many projects.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass

from tests.support.project import Project

FLOWS_IN_PROJECT = 25

# Each query reads t, and perhaps the second folder u and the small table d. It gives the columns k,
# c and v, and its rows do not depend on the order of its inputs'. These keep the keys as they are.
ROWS = [
    "SELECT k, c, v + {n} AS v FROM t",
    "FROM t WHERE v % 5 <> {n} % 5 OR k IS NULL",
    "SELECT * REPLACE (c::VARCHAR COLLATE nocase AS c) FROM t",
    "SELECT k, c, unnest([v, v * {n}]) AS v FROM t",
    "SELECT k, c, v + i AS v FROM t, range(2) r(i)",
    "SELECT t.k, c, v + d.x AS v FROM t JOIN d ON t.k % 4 = d.m",
    "SELECT k, c, coalesce(x, v) AS v FROM t LEFT JOIN d ON t.k % 7 = d.m",
    "SELECT k, c, v FROM d RIGHT JOIN t ON t.k % 7 = d.m",
    "SELECT t.* FROM t ANTI JOIN d ON t.v = d.x",
    "SELECT t.* FROM t SEMI JOIN d ON t.v >= d.x - {n} * 10",
    "FROM t WHERE v NOT IN (SELECT x FROM d WHERE x > {n})",
    "SELECT k, c, v + (SELECT count(*) FROM d WHERE d.x < t.v) AS v FROM t",
    "SELECT k, c, (SELECT max(e) FROM unnest([v, {n} * 9]) l(e)) AS v FROM t",
    "WITH w AS (FROM t WHERE v > {n}) FROM w UNION ALL SELECT k, c, -v FROM w",
    "SELECT a AS k, b AS c, z AS v FROM t AS renamed(a, b, z)",
]
ROWS_WITH_OTHER_KEYS = [
    "SELECT k % 3 AS k, c, v FROM t",
    "FROM t UNION ALL SELECT NULL, NULL, {n}",
    "SELECT 1 AS k, NULL AS c, {n} AS v UNION ALL FROM t",
    "FROM t UNION ALL BY NAME SELECT x AS v, m AS k FROM d",
    "FROM t UNION ALL FROM (VALUES (1, NULL, 2), (NULL, NULL, {n})) w(k, c, v)",
    "SELECT k, c, v FROM t UNION ALL SELECT k, NULL, v FROM u",
    "SELECT d.m AS k, c, v FROM (SELECT m, m AS k FROM d) d JOIN t ON d.m = t.k % 4",
    "SELECT k, c, v FROM (SELECT m AS k FROM d) d JOIN (SELECT k % 4 AS k, c, v FROM t) USING (k)",
]
MERGED = [
    "SELECT k, lower(min(c)::VARCHAR) AS c, sum(v) AS v FROM t GROUP BY k",
    "SELECT k % 3 AS k, lower(c::VARCHAR) AS c, count(*) AS v FROM t GROUP BY ALL",
    "SELECT count(k) AS k, lower(max(c)::VARCHAR) AS c, min(v) AS v FROM t",
    "SELECT max(k) AS k, lower(c::VARCHAR) AS c, sum(v) AS v FROM t GROUP BY t.c",
    "SELECT k % 2 AS k, '' AS c, sum(v) AS v FROM t GROUP BY 1 HAVING count(*) > {n}",
    "SELECT k, lower(c::VARCHAR) AS c, count(v) + grouping(k) AS v FROM t GROUP BY ROLLUP (k, c)",
    "SELECT k, '' AS c, count(*) AS v FROM t WHERE v > {n} * 20 GROUP BY CUBE (k)",
    "SELECT k, bool_and(v > {n})::VARCHAR AS c, sum(v) FILTER (v > 20) AS v FROM t GROUP BY k",
    "SELECT k, '' AS c, rank() OVER (ORDER BY sum(v)) AS v FROM t GROUP BY k",
    "SELECT k, '' AS c, count_if(v > 9) AS v FROM t GROUP BY k ORDER BY v, k LIMIT {n} + 5",
    "SELECT k, '' AS c, s - (SELECT max(v) FROM t) AS v"
    " FROM (SELECT k, sum(v) s FROM t GROUP BY k)",
    "SELECT v % 3 AS g, g AS k, '' AS c, max(v) v FROM t WHERE g > 0 GROUP BY g",
    "SELECT k, '' AS c, sum(v) AS v FROM (FROM t UNION ALL SELECT 1, NULL, {n}) GROUP BY k",
    "SELECT DISTINCT k % 4 AS k, lower(c::VARCHAR) AS c, {n} AS v FROM t ORDER BY k",
    "SELECT m AS k, '' AS c, count(*) AS v FROM t JOIN d ON t.k % 4 = d.m GROUP BY d.m",
]
# Nothing reads these, since a sum of their values would depend on its order.
LAST_MERGED = [
    "SELECT k % 5, avg(v), avg(k::SMALLINT), avg((v / 8)::DECIMAL(9, 3)) FROM t GROUP BY ALL",
    "SELECT avg(v) FILTER (k > {n} * 20), count(*), avg(k::UBIGINT), avg((k % 9)::TINYINT) FROM t",
    "SELECT k, avg(v) AS v FROM t WHERE v > 90 + {n} GROUP BY ROLLUP (k)",
]
KEYED = [
    "SELECT k, c, rank() OVER (PARTITION BY k ORDER BY v) AS v FROM t",
    "FROM t QUALIFY v = max(v) OVER (PARTITION BY t.k, v % 2)",
    "SELECT k, '' AS c, count(DISTINCT v) AS v FROM t GROUP BY k",
    "SELECT k, '' AS c, quantile_disc(v, 0.5) AS v FROM t GROUP BY k, ROLLUP (v % 2)",
    "SELECT DISTINCT k, lower(c::VARCHAR) AS c, v % {n} AS v FROM t",
    "SELECT a.k, a.c, b.v FROM t a JOIN t b ON a.k IS NOT DISTINCT FROM b.k AND a.v > b.v + 50",
    "SELECT t.* FROM t ANTI JOIN (FROM t WHERE v > 90) high USING (k)",
]
WHOLE = [
    "FROM t ORDER BY v, k, lower(c::VARCHAR), hex(c::VARCHAR) LIMIT {n} + 9",
    "SELECT k, c, rank() OVER (ORDER BY v) AS v FROM t",
    "SELECT k, c, v FROM d LEFT JOIN t ON t.v = d.x",
    "SELECT k, c, coalesce(v, x) AS v FROM t FULL JOIN d ON t.v = d.x",
    "SELECT m AS k, '' AS c, x AS v FROM d ANTI JOIN t ON t.v = d.x",
    "SELECT m AS k, '' AS c, x AS v FROM d WHERE x NOT IN (SELECT v FROM t)",
    "FROM t WHERE v > (SELECT min(v) + {n} FROM t)",
    "SELECT a.k, a.c, b.v FROM t a JOIN t b ON a.v = b.v + 90",
    "SELECT 1 AS k, '' AS c, count(DISTINCT v) AS v FROM t",
    "SELECT 1 AS k, '' AS c, sum(v::DOUBLE) AS v FROM t",
    "SELECT 1 AS k, '' AS c, (SELECT max(t.v)) AS v FROM t",
    "SELECT 1 AS k, '' AS c, (SELECT max(v) FROM range(1) r(i, v)) AS v FROM t",
    "SELECT k % 2 AS k, '' AS c, v % 5 AS v FROM t UNION SELECT 1, '', {n}",
    "SELECT k, c, v FROM t JOIN (FROM d ORDER BY x, m LIMIT 3) d ON t.k % 4 = d.m",
    "WITH RECURSIVE r AS (SELECT min(v) AS v FROM t UNION SELECT v + 1 FROM r WHERE v < 5)"
    " SELECT 1 AS k, '' AS c, v FROM r",
]
# Whether these have parts depends on the data.
EITHER = [
    "SELECT t.k, t.c, u.v FROM t JOIN u USING (k)",
    "SELECT k, t.c, u.v FROM t FULL JOIN u USING (k)",
    "SELECT u.k, t.c, t.v FROM u LEFT JOIN t ON t.k = u.k",
    "SELECT u.k, '' AS c, count(DISTINCT t.v) AS v FROM t LEFT JOIN u ON t.k = u.k GROUP BY u.k",
    "SELECT k, '' AS c, v FROM t EXCEPT SELECT k, '', v FROM u",
    "SELECT k, c, count(*) OVER (PARTITION BY c) AS v FROM t",
    "SELECT v AS k, c, k AS v FROM t QUALIFY count(*) OVER (PARTITION BY k) > 1",
    "SELECT k, lower(c::VARCHAR) AS c, count(DISTINCT v) AS v FROM t GROUP BY ROLLUP (k, c)",
    "SELECT k // 2 AS k, '' AS c, sum(v) AS v FROM t GROUP BY k HAVING k > {n} ORDER BY -k",
    "SELECT max(k) AS k, count(c)::VARCHAR AS c, coalesce(sum(v), {n}) AS v FROM t WHERE v > 70",
    "SELECT count(*) + 1 AS k, '' AS c, min(x) AS v FROM t JOIN d ON v < x",
    "SELECT k, c, sum(v) OVER (ORDER BY v) - count(*) OVER () AS v FROM t",
    "FROM t WHERE EXISTS (FROM u WHERE u.k = t.k)",
]
SHAPES = {
    "rows": ROWS,
    "rekeyed": ROWS_WITH_OTHER_KEYS,
    "merged": MERGED,
    "last": LAST_MERGED,
    "keyed": KEYED,
    "whole": WHOLE,
    "either": EITHER,
}
WEIGHTS = [8, 3, 4, 1, 3, 2, 2]
READERS = {
    "csv": {"template": "load_csv"},
    "json": {"template": "load_json"},
    "duckdb": {},
}


@dataclass
class Node:
    entry: dict
    sql: str
    kind: str
    parent: "Node | None"
    is_stored: bool

    def chain(self):
        """The kinds of the nodes from the folder down to this one."""
        return [*(self.parent.chain() if self.parent else []), self.kind]

    def queries(self):
        return (*(self.parent.queries() if self.parent else ()), self.sql)

    def is_one_query(self, stored):
        """A node with the queries of a stored one may be given its result in place of fusing."""
        node = self.parent
        return node is None or (node.queries() not in stored and node.is_one_query(stored))


class RandomProject:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.reader = self.random.choice(["csv", "csv", "csv", "json", "duckdb"])
        self.texts = self.random.choice([["a", "A", "b", "B", None], ["1", "2", "3"]])
        self.files = {}
        self.is_plain = True  # No change has yet made the values inexact or the keys scattered.
        self.nodes = []
        for day in range(self.random.randint(4, 6)):
            self.add_file("t", day)
            self.add_file("u", day)
        for flow in range(FLOWS_IN_PROJECT):
            self.add_flow(f"f{flow}")

    def add_file(self, folder, day):
        keys = [10 * day, 10 * day + 1, 10 * day + 2]
        rows = [self.random_row(keys) for _ in range(self.random.randint(6, 9))]
        if day % 3 == 1:
            rows.append(self.random_row([None, 10 * day - 10]))
        self.files[folder, day] = rows

    def random_row(self, keys):
        choice = self.random.choice
        return {"k": choice(keys), "c": choice(self.texts), "v": self.random.randrange(100)}

    def add_flow(self, name):
        parent = None
        length = self.random.randint(1, 3)
        for position in range(length):
            [kind] = self.random.choices(list(SHAPES), WEIGHTS)
            sql = self.random.choice(SHAPES[kind]).format(n=self.random.randint(1, 9))
            wires = {"t": parent.entry["id"] if parent else "t", "u": "u", "d": "d"}
            entry = {"id": f"{name}_{position}", "keep": self.random.random() < 0.3}
            entry["in"] = {slot: wires[slot] for slot in wires if re.search(rf"\b{slot}\b", sql)}
            is_last = kind == "last" or position == length - 1
            if " AS g," in sql:
                sql = f"SELECT k, c, v FROM ({sql})"
            if is_last and self.random.random() < 0.2:
                entry["partition_by"] = "t.k"
                kind = "partitioned"
            elif kind != "last" and self.random.random() < 0.2:
                sql = self.with_test(sql, entry["in"])
                entry["keep"] = True
            parent = Node(entry, sql, kind, parent, is_last or entry["keep"])
            self.nodes.append(parent)
            if is_last:
                return

    def with_test(self, sql, slots):
        tables = ", ".join(f"{slot} AS NOT MATERIALIZED (FROM {{{{ {slot} }}}})" for slot in slots)
        high = self.random.randint(80, 110)
        return (
            "".join(f"-- @input {slot}\n" for slot in slots)
            + f"-- @output result\nWITH {tables} FROM ({sql});\n"
            + f"-- @test high: warning\nFROM {{{{ result }}}} WHERE v > {high};"
        )

    def change(self):
        """Changes one file, and returns how."""
        how = self.random.choice(["add", "add", "edit", "remove", "retype", "empty", "copy"])
        folder = self.random.choice("tttu")
        days = [day for name, day in self.files if name == folder]
        day = self.random.choice(days)
        rows = self.files[folder, day]
        if how == "add" or not rows:
            self.add_file(folder, max(days) + 1)
            return "add"
        if how == "edit":
            self.random.choice(rows)["v"] = self.random.randrange(100)
        elif how == "remove":
            del self.files[folder, day]
        elif how == "empty":
            rows.clear()
        elif how == "copy":
            self.files[folder, max(days) + 1] = [dict(row) for row in rows]
        else:
            column, value = self.random.choice([("v", 2.5), ("v", 0.03125), ("c", "007")])
            rows[0][column] = value
        self.is_plain &= how in ("edit", "remove")
        return how

    def text_of(self, rows):
        if self.reader == "json":
            return "".join(json.dumps(row) + "\n" for row in rows)
        cells = [["" if cell is None else str(cell) for cell in row.values()] for row in rows]
        return "k,c,v\n" + "".join(",".join(row) + "\n" for row in cells)

    def write_files(self, project):
        wanted = {f"{folder}/{day:02}.txt": rows for (folder, day), rows in self.files.items()}
        for path in project.folder.glob("[tu]/*"):
            if str(path.relative_to(project.folder)) not in wanted:
                path.unlink()
        for name, rows in wanted.items():
            path = project.folder / name
            if not path.exists() or path.read_text() != self.text_of(rows):
                project.write(name, self.text_of(rows))

    def write_flow(self, project, runs_each_key=False):
        sources = [{"id": "d", "keep": True}]
        project.write("nodes/d.sql", "SELECT i % 4 AS m, i * 17 AS x FROM range(6) t(i)")
        for folder in "tu":
            source = {"id": folder, **READERS[self.reader]}
            if self.reader == "duckdb":
                project.write(f"nodes/{folder}.sql", f"FROM read_csv('{folder}/*.txt')")
            else:
                source["params"] = {"path": f"{folder}/*.txt"}
            sources.append(source | {"keep": True})
        for node in self.nodes:
            is_limited = runs_each_key and node.kind == "partitioned"
            sql = f"FROM ({node.sql}) LIMIT 1000000" if is_limited else node.sql
            project.write(f"nodes/{node.entry['id']}.sql", sql)
        publish = {"path": "out.duckdb", "tables": {name: name for name in self.published()}}
        project.write_flow(sources + [node.entry for node in self.nodes], publish=publish)

    def published(self):
        kinds = ("rows", "keyed", "partitioned")
        names = [node.entry["id"] for node in self.nodes if node.is_stored and node.kind in kinds]
        return ["t", "u", *names[:6]]


def outcome(project, names, *arguments, **variables):
    """The report of each node, and the rows and types of those that are named and did not fail."""
    done = project.attempt("run", "--json", *arguments, **variables)
    assert done.returncode in (0, 1), done.stderr + done.stdout
    reports = {node["id"]: node for node in json.loads(done.stdout)["nodes"]}
    good = [name for name in names if reports[name]["status"] in ("ran", "cached")]
    return reports, rows_of(project, good) if good else {}


def rows_of(project, names, *arguments):
    query = " UNION ALL ".join(
        f"SELECT '{name}' AS node, typeof(r) || r::VARCHAR AS text FROM {name} r" for name in names
    )
    rows = {name: Counter() for name in names}
    for row in json.loads(project.weir("query", query, "--format", "json", *arguments)):
        # Of two equal values DISTINCT keeps the first, so a zero's sign follows the order of rows.
        rows[row["node"]][row["text"].replace(": -0.0}", ": 0.0}")] += 1
    return rows


def check_effort(node, report, how):
    """Returns whether the node was bound to compute only some of its parts."""
    *before, kind = chain = node.chain()
    computed = report.get("computed", "")
    if report["status"] != "ran":
        return False
    if kind == "whole" and set(before) <= {"rows"}:
        assert computed.startswith("all rows, because of "), computed
    merges = next((i for i, kind in enumerate(chain) if kind in ("merged", "last")), len(chain))
    by_rows = set(chain[:merges]) <= {"rows", "rekeyed"} and merges >= len(chain) - 1
    by_keys = kind == "keyed" and set(before) <= {"rows"}
    if not (by_rows or by_keys):
        return False
    counts = re.fullmatch(r"(\d+) of (\d+) parts", computed)
    assert counts, computed
    if how != "first":
        assert int(counts[1]) <= (3 if by_keys else 1), computed
    return True


def try_project(seed):
    """Returns how many nodes were checked to be incremental."""
    plan = RandomProject(seed)
    stored = {node.entry["id"]: node for node in plan.nodes if node.is_stored}
    stored_queries = {node.queries() for node in stored.values()}
    simple = {name for name, node in stored.items() if node.is_one_query(stored_queries)}
    incremental = 0
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        in_parts, whole = Project(first), Project(second)
        plan.write_flow(in_parts)
        plan.write_flow(whole, runs_each_key=True)
        for step in range(3):
            how = plan.change() if step else "first"
            plan.write_files(in_parts)
            plan.write_files(whole)
            reports, rows = outcome(in_parts, ["t", "u", *stored], WEIR_PART_ROWS="1")
            expected_reports, expected = outcome(whole, ["t", "u", *stored], "--force")
            for name in ["t", "u", *stored]:
                node, report = stored.get(name), reports[name]
                try:
                    assert rows.get(name) == expected.get(name), (
                        rows.get(name),
                        expected.get(name),
                    )
                    failing = [test["failing_rows"] for test in report["tests"]]
                    assert failing == [t["failing_rows"] for t in expected_reports[name]["tests"]]
                    if name in simple and plan.is_plain and plan.reader != "duckdb":
                        incremental += check_effort(node, report, how)
                except AssertionError as error:
                    queries = []
                    while node:
                        queries.insert(0, f"{node.entry}: {node.sql}")
                        node = node.parent
                    where = f"seed {seed}, step {step} ({how}), {name}"
                    raise AssertionError("\n".join([where, *queries, str(report)])) from error
            if all(name in rows for name in plan.published()):
                for name, held in rows_of(in_parts, plan.published(), "--db", "out.duckdb").items():
                    assert held == rows[name], f"seed {seed}, step {step} ({how}), published {name}"
    return incremental


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    checked = sum(try_project(seed) for seed in range(first, first + count))
    print(f"{count * FLOWS_IN_PROJECT} flows agree; {checked} times a node had to be incremental")
