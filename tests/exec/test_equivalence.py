"""However a flow is run, it gives the rows of a forced run that stores every node."""

import random
from collections import Counter

from tests.support.project import ProjectTest

# Every query has the columns k and v, and its rows do not depend on the order of its input's.
SOURCES = [
    "SELECT i % 7 AS k, i * {n} AS v FROM range(40) t(i)",
    "SELECT nullif(i % 5, 0) AS k, nullif(i, {n}) AS v FROM range(25) t(i)",
    "SELECT k, v + {n} AS v FROM read_csv('data.csv')",
]
UNARY = [
    "SELECT k, v + {n} AS v FROM a",
    "SELECT * FROM a WHERE v % 4 <> {n} % 4",
    "SELECT * FROM a WHERE {n} > 0",
    "SELECT k, sum(v) + {n} AS v FROM a GROUP BY k",
    "SELECT DISTINCT k, v % ({n} + 1) AS v FROM a",
    "SELECT * FROM a ORDER BY v, k LIMIT {n} + 9",
    "SELECT DISTINCT ON (k) k, v * {n} AS v FROM a ORDER BY k, v",
    "SELECT k, rank() OVER (PARTITION BY k ORDER BY v) + {n} AS v FROM a",
    "WITH t AS (FROM a) SELECT k, v FROM t WHERE v >= (SELECT min(v) + {n} FROM t)",
    "SELECT k, v + $shift AS v FROM a",
    "-- @input a\n-- @output first\nSELECT k, v - {n} AS v FROM {{{{ a }}}};\n"
    "-- @output second\nSELECT k, count(*) AS v FROM {{{{ first }}}} GROUP BY k;\n"
    "-- @test few\nSELECT * FROM {{{{ first }}}} WHERE k > 100;",
]
BINARY = [
    "SELECT k, v FROM a UNION ALL SELECT k, v + {n} FROM b WHERE k = 1",
    "SELECT k, v FROM a EXCEPT SELECT k, v + {n} FROM b",
    "SELECT k, max(a.v - b.v) + {n} AS v FROM a LEFT JOIN b USING (k) GROUP BY k",
    "SELECT * FROM a WHERE k IN (SELECT k + {n} % 2 FROM b)",
]


class RandomFlow:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.shift = self.rows = 5
        self.nodes = [self.random_node(i) for i in range(self.random.randint(6, 16))]

    def random_node(self, index):
        arity = self.random.choice([0, 1, 1, 1, 1, 2, 2]) if index else 0
        slots = {
            slot: f"n{self.random.randrange(max(0, index - 3), index)}" for slot in "ab"[:arity]
        }
        sql = self.random.choice([SOURCES, UNARY, BINARY][arity])
        if "$shift" in sql:
            slots["shift"] = "params.shift"
        entry = {"id": f"n{index}", "in": slots, "keep": self.random.random() < 0.1}
        return entry, sql.format(n=self.random.randint(1, 9))

    def edit(self):
        for index in self.random.sample(range(len(self.nodes)), 2):
            self.nodes[index] = self.random_node(index)
        self.shift += self.random.randint(0, 1)
        self.rows += self.random.randint(0, 1)

    def write(self, project):
        data = "k,v\n" + "".join(f"{i % 3},{i}\n" for i in range(self.rows))
        path = project.folder / "data.csv"
        if not path.exists() or path.read_text() != data:
            project.write("data.csv", data)
        for entry, sql in self.nodes:
            project.write(f"nodes/{entry['id']}.sql", sql)
        project.write_flow([entry for entry, _ in self.nodes], variables={"shift": self.shift})

    def everything(self, project):
        parts = [f"SELECT '{n['id']}', typeof(v), k, v FROM {n['id']}" for n, _ in self.nodes]
        return sorted(project.rows(" UNION ALL ".join(parts)))


class Equivalence(ProjectTest):
    def check_random_flows(self, seeds):
        seen = Counter()
        for seed in seeds:
            flow = RandomFlow(seed)
            auto, stored, mixed, forced = (self.new_project() for _ in range(4))
            for edit in range(3):
                for project in auto, stored, mixed, forced:
                    flow.write(project)
                forced.run("--force", "--keep", "all")
                seen.update(auto.run("--keep", "auto").values())
                stored.run("--keep", "all")
                mixed.run("--select", flow.random.choice(flow.nodes)[0]["id"])
                mixed.run("--keep", flow.random.choice(["auto", "all"]))
                expected = flow.everything(forced)
                for project in auto, stored, mixed:
                    self.assertEqual(
                        flow.everything(project), expected, f"seed {seed}, edit {edit}"
                    )
                self.assertEqual(set(auto.run().values()), {"cached"}, f"seed {seed}, edit {edit}")
                flow.edit()
        self.assertEqual(set(seen), {"ran", "fused", "cached"})

    def test_random_flows(self):
        self.check_random_flows(range(5))

    def test_more_random_flows(self):
        self.check_random_flows(range(5, 10))

    def test_chain_of_1000_nodes(self):
        rng = random.Random(1)
        steps = [rng.randint(1, 9) for _ in range(1000)]
        auto, stored = self.new_project(), self.new_project()
        nodes = [{"id": f"n{i}", "in": {"a": f"n{i - 1}"} if i else {}} for i in range(1000)]
        for _ in range(2):
            for project in auto, stored:
                project.write_flow(nodes)
                for i, step in enumerate(steps):
                    source = "a" if i else "range(3) t(v)"
                    project.write(f"nodes/n{i}.sql", f"SELECT v + {step} AS v FROM {source}")
            statuses = Counter(auto.run().values())
            self.assertGreater(statuses["fused"], 10 * statuses["ran"])
            stored.run("--keep", "all")
            results = [project.rows("FROM n999") for project in (auto, stored)]
            stored.run("--keep", "all", "--force")
            expected = [str(sum(steps) + v) for v in range(3)]
            self.assertEqual([*results, stored.rows("FROM n999")], [expected] * 3)
            for index in rng.sample(range(300, 1000), 3):
                steps[index] += 1
