"""A review against git says what two whole runs say, on random folders with random changes."""

import json
import random
import subprocess
from collections import Counter

from tests.support.project import ProjectTest

SIZE = 9
NOTES = ["", "", "-- @column id: not_null\n", "-- @column id: references(seed.id)\n"]
CHECKS = ["", "", ";\n-- @test has_ids\nFROM {} WHERE id IS NULL"]


def query(rng, index):
    first, second = (rng.choice(["seed", *(f"n{i}" for i in range(index))]) for _ in range(2))
    step = rng.randrange(1, 4)
    body = rng.choice(
        [
            f"SELECT id, v + {step} AS v FROM {first}",
            f"SELECT id, scaled(v) AS v FROM {first}",
            f"FROM {first} WHERE id % 5 <> {step}",
            f"SELECT id, a.v + b.v AS v FROM {first} a JOIN {second} b USING (id)",
        ]
    )
    return rng.choice(NOTES) + body + rng.choice(CHECKS).format(f"n{index}")


def macro(factor):
    return f"CREATE MACRO scaled(v) AS v * {factor};"


def seed(rng):
    return "id,v\n" + "".join(f"{i},{rng.randrange(3)}\n" for i in range(12))


class Review(ProjectTest):
    def rows_of_a_whole_run(self, files):
        project = self.new_project()
        for name, text in files.items():
            project.write(name, text)
        project.run("--keep", "all")
        names = ["seed", *(f"n{i}" for i in range(SIZE))]
        every = " UNION ALL ".join(f"SELECT '{name}', id, v FROM {name}" for name in names)
        return Counter(project.rows(every))

    def commit(self, project):
        author = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        for words in [["init", "-qb", "main"], ["add", "."], [*author, "commit", "-qm", "start"]]:
            subprocess.run(["git", *words], cwd=project.folder, check=True)

    def test_random_changes(self):
        for number in range(12):
            rng = random.Random(number)
            before = {f"models/n{i}.sql": query(rng, i) for i in range(SIZE)}
            before |= {"data/seed.csv": seed(rng), "macros/m.sql": macro(2)}
            index = rng.randrange(SIZE)
            changes = [{"data/seed.csv": seed(rng)}, {"macros/m.sql": macro(3)}, {}, {}]
            after = before | {f"models/n{index}.sql": query(rng, index)} | rng.choice(changes)
            project = self.new_project()
            for name, text in before.items():
                project.write(name, text)
            self.commit(project)
            if number % 2:
                project.run()
            for name, text in after.items():
                project.write(name, text)

            review = json.loads(project.weir("diff", "--against", "git:main", "--json"))
            self.assertEqual(review["uncompared"], [], number)
            found = Counter(
                {it["node"]: it["added"] + it["removed"] + it["changed"] for it in review["nodes"]}
            )
            old, new = self.rows_of_a_whole_run(before), self.rows_of_a_whole_run(after)
            differing = (old - new) + (new - old)
            self.assertEqual(+found, Counter(r.split(",")[0] for r in differing.elements()), number)
