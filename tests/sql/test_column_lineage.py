"""When one source column changes, every column that changes with it is one that lineage named."""

import json
import random

from tests.support.project import ProjectTest

COLUMNS = "abcd"
SOURCES = ["s0", "s1"]

# These read the tables t and u, and give the columns a to d again. {p} {q} {r} {s} are those names
# in one random order, and {k} {l} {m} {n} in another. No result depends on the order of rows.
STEPS = [
    "SELECT {p} + {q} AS {p}, {r} AS {q}, 1 AS {r}, {s} FROM t",
    "SELECT {p} * 2 AS {q}, {q} + 1 AS {p}, {r}, -{s} AS {s} FROM t WHERE {q} > 1",
    "SELECT * REPLACE (CASE WHEN {q} > 3 THEN {r} END AS {p}) FROM t",
    "SELECT * EXCLUDE ({p}), {q} AS {p} FROM t",
    "SELECT * RENAME ({p} AS {q}, {q} AS {p}) FROM t",
    "SELECT COLUMNS('^[{p}{q}]$') + {r}, COLUMNS(x -> x IN ('{r}', '{s}')) FROM t",
    "WITH x({p}, {q}) AS (SELECT {k}, {l}, {m} AS {r}, {n} AS {s} FROM t) FROM x",
    "SELECT {p}, sum({q})::INT AS {q}, count(*) AS {r}, max({s}) FILTER ({r} > 2) AS {s} "
    "FROM t GROUP BY ALL",
    "SELECT {p} % 3 AS {q}, min({q}) AS {p}, 0 AS {r}, 1 AS {s} FROM t GROUP BY 1 HAVING {p} < 2",
    "SELECT {p}, rank() OVER (ORDER BY {q}) AS {q}, max({r}) OVER w AS {r}, {s} FROM t "
    "WINDOW w AS (PARTITION BY {s})",
    "FROM t QUALIFY rank() OVER (PARTITION BY {p} ORDER BY {q}) < 3",
    "SELECT t.{p}, t.{q}, u.{k} AS {r}, 0 AS {s} FROM t LEFT JOIN u ON t.{r} = u.{l} + 5",
    "SELECT {p}, t.{q}, u.{r}, 0 AS {s} FROM t FULL JOIN (FROM u WHERE {k} = 1) u USING ({p})",
    "FROM t SEMI JOIN u ON t.{p} = u.{k} + 4",
    "SELECT {p}, {q}, {r}, {s} FROM t UNION ALL SELECT {k}, {l}, 0, 1 FROM u",
    "SELECT {p}, {q}, {r} FROM t UNION ALL BY NAME SELECT {k} AS {s}, {l} AS {p} FROM u",
    "SELECT * REPLACE ((SELECT max(u.{k}) FROM u WHERE u.{l} = t.{q}) AS {p}) FROM t",
    "SELECT unnest(x) FROM (SELECT struct_pack({p} := {k}, {q} := {l}, {r} := 1, {s} := {m}) x "
    "FROM t)",
]
# Nothing reads these, so they may have any columns.
ENDS = [
    "SELECT {p} + 1 AS x, x * {q} AS y, {r} AS z FROM t",
    "SELECT {p} AS x, {q} FROM t WHERE x > 2",
    "SELECT count(*) AS x, 1 AS y FROM t",
    "SELECT DISTINCT {p}, {q} // 3 AS x FROM t",
    "SELECT DISTINCT ON ({p}) {q} FROM t ORDER BY {r}, {q}",
    "SELECT -{p} AS {q}, {r} FROM t ORDER BY {q}, 2 LIMIT 5",
    "SELECT {p}, {q} FROM t ORDER BY ALL LIMIT 5",
    "SELECT {p}, grouping({q}) AS x, sum({r}) FROM t GROUP BY ROLLUP ({p}, {q})",
    "SELECT string_agg({p}, '' ORDER BY {q}, {p}) AS x, "
    "percentile_cont(0.3) WITHIN GROUP (ORDER BY {r}) AS y FROM t",
    "SELECT * FROM t JOIN u USING ({p})",
    "SELECT * FROM t RIGHT JOIN (SELECT {k} + 3 AS {p}, {l} AS x FROM u) USING ({p})",
    "SELECT * FROM (SELECT {p}, {q} FROM t) NATURAL JOIN (SELECT {k} AS {q}, {l} AS x FROM u)",
    "SELECT {p}_1, {q} FROM (SELECT t.*, u.* EXCLUDE ({s}) FROM t, u WHERE t.{r} = 1)",
    "SELECT #2 AS x, #7 AS y FROM t, u",
    "SELECT {p} FROM t ANTI JOIN (SELECT {k} + 4 AS {q} FROM u) USING ({q})",
    "SELECT {p}, {q} FROM t EXCEPT SELECT {k}, {l} FROM u",
    "SELECT {p}, {q} FROM t INTERSECT SELECT {k}, 1 FROM u",
    "SELECT {p}, {q} FROM t UNION SELECT {k}, 1 FROM u",
    "SELECT {p}, EXISTS (FROM u WHERE {k} = t.{q} + 4) AS x, "
    "{r} + 4 IN (SELECT {l} FROM u) AS y FROM t",
    "SELECT {p}, x, y FROM t, LATERAL (SELECT sum({k}) AS x, t.{r} AS y FROM u WHERE {l} < t.{q})",
    "WITH RECURSIVE x(i, j, k, n) AS (SELECT {p}, {q}, {r}, 0 FROM t "
    "UNION ALL SELECT j, k, 0, n + 1 FROM x WHERE n < 3) FROM x",
    "SELECT x.i, x['j'] AS j, (x).k.l AS l "
    "FROM (SELECT {{'i': {p}, 'j': {q}, 'k': {{'l': {r}}}}} AS x FROM t)",
    "SELECT [{p}].list_transform({q} -> {q} + {r}) AS x, [i FOR i IN [{s}] IF i > {p}] AS y FROM t",
    "SELECT to_json(t) -> '{p}' AS x, {q}.abs() AS y, coalesce(*COLUMNS('{r}|{s}')) AS z FROM t",
    "SELECT {p}, unnest(range({q})) AS x FROM t",
    "SELECT {p}, x FROM t, unnest([{q}, {r}]) v(x)",
    'SELECT sum(COLUMNS(* EXCLUDE ({p}))) AS "sum_\\0" FROM t',
    "SELECT * NOT LIKE '{p}' FROM t WHERE COLUMNS(['{p}', '{q}']) > 0",
    "FROM (SELECT {p}, {q}, {r} FROM t) PIVOT (sum({r}) AS x, count(*) FOR {q} IN (1, 2 AS two))",
    "PIVOT t ON {p} USING sum({q}) AS x, max({r}) AS y GROUP BY {s}",
    "UNPIVOT t ON {p}, {q}",
    "FROM t UNPIVOT INCLUDE NULLS ((x, y) FOR z IN (({p}, {q}), ({r}, {q})))",
]
# Some depend on the order of rows, so these read a source.
TEMPLATES = [
    ("aggregate", {"group_by": ["{p}"], "aggregates": "sum({q}) AS x, count(*) AS y"}),
    ("calculate", {"expressions": "{p} * {q} AS x"}),
    ("clean_values", {"column": "{p}", "null_values": ["1"]}),
    ("deduplicate", {"keys": ["{p}"], "order_by": "{q}"}),
    ("deduplicate", {}),
    ("filter", {"condition": "{p} > 2"}),
    ("join", {"condition": "l.{p} = r.{k}"}),
    ("pivot", {"names_from": "{p}", "values_from": "{q}", "group_by": ["{r}"]}),
    ("rank", {"order_by": "{p}", "partition_by": ["{q}"]}),
    ("running_total", {"column": "{p}", "order_by": "{q}"}),
    ("sample", {"rows": 5}),
    ("select_columns", {"columns": ["{p}", "{q}"]}),
    ("sort", {"order_by": "{p}"}),
    ("union", {"rows": "distinct"}),
    ("unpivot", {"columns": ["{p}", "{q}"]}),
]


class RandomFlow:
    """Has each query and template once, on random inputs and columns."""

    def __init__(self, seed, project):
        self.random, self.project = random.Random(seed), project
        self.data = {name: {c: self.values(c) for c in COLUMNS} for name in SOURCES}
        self.nodes = [{"id": name, "kind": "source", "path": f"{name}.csv"} for name in SOURCES]
        depths = dict.fromkeys(SOURCES, 0)
        for sql in self.random.sample(STEPS, len(STEPS)) + ENDS:
            # In a long chain, everything would depend on everything.
            near = [name for name, depth in depths.items() if depth < 3]
            slots = {s: self.random.choice(self.random.choice([SOURCES, near])) for s in "tu"}
            name = self.add({"in": slots})
            project.write(f"nodes/{name}.sql", self.fill(sql))
            if sql in STEPS:
                depths[name] = 1 + max(depths[parent] for parent in slots.values())
        for template, params in TEMPLATES:
            ports = ["left", "right"] if template in ("join", "union") else ["source"]
            slots = dict(zip(ports, self.random.sample(SOURCES, 2), strict=False))
            filled = self.fill("{" + json.dumps(params) + "}")
            self.add({"template": template, "in": slots, "params": json.loads(filled)})
        project.write_flow(self.nodes, keep="all")
        self.write(self.data)

    def add(self, entry):
        self.nodes.append({"id": f"n{len(self.nodes)}"} | entry)
        return self.nodes[-1]["id"]

    def values(self, column):
        """No two columns have a NULL in one row, since an empty row is not loaded."""
        values = self.random.choices("01234567", k=24)
        values[COLUMNS.index(column)] = ""
        return values

    def fill(self, text):
        names = self.random.sample(COLUMNS, 4) + self.random.sample(COLUMNS, 4)
        return text.format(**dict(zip("pqrsklmn", names, strict=True)))

    def write(self, data):
        for name, columns in data.items():
            rows = [COLUMNS, *zip(*columns.values(), strict=True)]
            self.project.write(f"{name}.csv", "".join(",".join(row) + "\n" for row in rows))

    def results(self, data):
        """The sorted values of each column, by `node.column`."""
        self.write(data)
        self.project.run()
        values = 'SELECT list_sort(list(COLUMNS(*)::VARCHAR)) AS "\\0"'
        sql = " UNION ALL ".join(
            f"SELECT '{name}' AS node, to_json(t)::VARCHAR AS json FROM ({values} FROM {name}) t"
            for name in (node["id"] for node in self.nodes)
        )
        return {
            f"{row['node']}.{column}": values
            for row in json.loads(self.project.weir("query", sql, "--format", "json"))
            for column, values in json.loads(row["json"]).items()
        }

    def lineage(self, column):
        answer = json.loads(self.project.weir("lineage", column, "--json"))
        return {
            key: {".".join(name.split(".", 2)[::2]) for name in answer[key]}
            for key in ["sources", "filtered_by", "affects", "only_filters", "unknown"]
        }


class ColumnLineage(ProjectTest):
    def check(self, seed, after_a_run):
        flow = RandomFlow(seed, self.project)
        if after_a_run:
            self.project.run()
        told = {f"{s}.{c}": flow.lineage(f"{s}.{c}") for s in SOURCES for c in COLUMNS}
        before = flow.results(flow.data)

        def is_among(name, names):
            return name in names or name.split(".")[0] + ".*" in names

        # Upstream and downstream tell the same.
        for name in flow.random.sample(sorted(n for n in before if n not in told), 3):
            upstream = flow.lineage(name)
            for source in upstream["sources"] | upstream["filtered_by"]:
                self.assertTrue(is_among(name, told[source]["affects"]), (seed, source, name))
            for source in (s for s in told if name in told[s]["affects"]):
                key = "filtered_by" if name in told[source]["only_filters"] else "sources"
                self.assertIn(source, upstream[key], (seed, name))

        named = changed = 0
        for source, lineage in told.items():
            self.assertEqual(lineage["unknown"], set(), f"seed {seed}")
            table, column = source.split(".")
            after = flow.results(
                flow.data | {table: flow.data[table] | {column: flow.values(column)}}
            )
            differ = {name for name in before if before[name] != after.get(name)} - {source}
            missed = {name for name in differ if not is_among(name, lineage["affects"])}
            self.assertEqual(missed, set(), f"seed {seed}, {source}")
            named += sum(is_among(name, lineage["affects"]) for name in before)
            changed += len(differ)
        # Naming every column would pass the test above.
        self.assertGreater(changed, 0.75 * named, f"seed {seed}")
        self.assertLess(named, 0.5 * len(before) * len(told), f"seed {seed}")

    def test_a_flow_that_has_not_run(self):
        self.check(1, after_a_run=False)

    def test_a_flow_that_has_run(self):
        self.check(2, after_a_run=True)
