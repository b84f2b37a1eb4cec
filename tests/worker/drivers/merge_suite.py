"""export_table with mode: merge, on each database that has it."""

import json
import time


def values(names, *rows):
    return f"FROM (VALUES {', '.join(f'({row})' for row in rows)}) v({names})"


class MergeSuite:
    """Mixed into a DatabaseTest with the conformance suite."""

    def merge(self, query, table, *key):
        """Returns what a merge that succeeds says."""
        done = self.export(query, table, "merge", key=key)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def merge_fails(self, query, table, *key):
        done = self.export(query, table, "merge", key=key)
        self.assertEqual(done.returncode, 1, done.stderr)
        return done.stderr

    def rows_of(self, table, columns="*"):
        self.extract(f"SELECT * FROM {table}")
        return self.published(f"SELECT {columns} FROM t ORDER BY ALL")

    def test_a_merge_updates_and_adds_and_leaves_the_rest(self):
        names = 'id, "a ""b"" c"'
        first = values(f"{names}, note", "1, 'a', 'mine'", "2, 'b', 'too'", "4, 'd', NULL")
        self.assertIn("updated 0 rows and added 3 rows", self.merge(first, "merged", "id"))
        said = self.merge(values(names, "2, 'B'", "3, NULL", "4, 'd'"), "merged", "ID")
        self.assertIn("updated 1 row and added 1 row; 1 row did not change", said)
        said = self.merge("SELECT 1 AS id WHERE false", "merged", "id")
        self.assertIn("updated 0 rows and added 0 rows", said)
        expected = [(1, "a", "mine"), (2, "B", "too"), (3, None, None), (4, "d", None)]
        self.assertEqual(self.rows_of("merged"), expected)

    def test_a_merge_takes_null_to_equal_null(self):
        keys = ["1, 'a'", "1, 'A'", "1, NULL", "NULL, 'a'", "NULL, NULL", "0, ''"]
        for n, said in enumerate(["added 6 rows", "updated 6 rows and added 0 rows"]):
            rows = values("a, b, n", *(f"{key}, {n}" for key in keys))
            self.assertIn(said, self.merge(rows, "nulls", "a", "b"))
        only = "SELECT NULL::INTEGER AS a, NULL::VARCHAR AS b, 5 AS n"
        self.assertIn("updated 1 row and added 0 rows", self.merge(only, "nulls", "a", "b"))
        self.assertEqual(self.rows_of("nulls", "count(*), sum(n)::INTEGER"), [(6, 10)])

    def test_a_merge_of_only_key_columns_adds_the_new_rows(self):
        self.merge(values("a, b", "1, 1", "1, NULL"), "pairs", "a", "b")
        self.merge(values("a, b", "1, 1", "1, NULL", "2, 1"), "pairs", "b", "a")
        self.assertEqual(self.rows_of("pairs"), [(1, 1), (1, None), (2, 1)])

    def test_a_merge_refuses_two_rows_with_one_key(self):
        self.merge("SELECT 1 AS id, 'a' AS code, 1 AS n", "twice", "id", "code")
        for rows, key in [
            (["7, 'x', 1", "1, 'a', 2", "7, 'x', 1"], "id = 7, code = 'x'"),
            (["'07', NULL, 1", "'7', NULL, 2"], "id = 7, code = NULL"),
        ]:
            said = self.merge_fails(values("id, code, n", *rows), "twice", "id", "code")
            self.assertIn(f"2 rows to merge have the same key, {key}", said)
        self.assertIn("1.5", self.merge_fails("SELECT 1 AS id, 1.5 AS n", "twice", "id"))
        self.assertEqual(self.rows_of("twice"), [(1, "a", 1)])

    def test_a_merge_sees_whether_a_value_of_each_type_has_changed(self):
        def row(expressions):
            return "SELECT 1 AS id, " + ", ".join(f"{v} AS c{i}" for i, v in enumerate(expressions))

        self.merge(row(f"if(false, {value}, NULL)" for value in self.writable), "kinds", "id")
        for said in ["updated 1 row", "1 row did not change"]:
            self.assertIn(said, self.merge(row(self.writable), "kinds", "id"))


class ConstrainedMergeSuite(MergeSuite):
    """For a database with constraints, indexes and collations."""

    caseless_text = None  # A type in which 'a' equals 'A'.
    numbered = None  # The type of a primary key that the database fills.

    def define(self, statements):
        self.server.sql(statements)

    def test_a_merge_needs_no_value_for_a_column_that_it_does_not_update(self):
        self.define(
            f"CREATE TABLE strict1 (n {self.numbered}, id int UNIQUE, v int, "
            "since int DEFAULT 9 NOT NULL); CREATE TABLE strict2 (id int PRIMARY KEY, v int, "
            "note varchar(9) NOT NULL); INSERT INTO strict2 VALUES (1, 1, 'mine')"
        )
        self.merge("SELECT 5 AS id, 1 AS v", "strict1", "id")
        self.merge(values("id, v", "5, 2", "6, 3"), "strict1", "id")
        self.merge("SELECT 9 AS n, 7 AS id", "strict1", "n")
        self.assertEqual(self.rows_of("strict1"), [(1, 5, 2, 9), (2, 6, 3, 9), (9, 7, None, 9)])
        self.merge_fails("SELECT NULL::INTEGER AS n, 8 AS id", "strict1", "n")
        self.merge("SELECT 1 AS id, 2 AS v", "strict2", "id")
        self.assertIn("note", self.merge_fails(values("id, v", "1, 3", "2, 3"), "strict2", "id"))
        self.assertEqual(self.rows_of("strict2"), [(1, 2, "mine")])

    def test_a_merge_that_conflicts_on_another_index_changes_nothing(self):
        self.define(
            "CREATE TABLE logins (id int PRIMARY KEY, mail varchar(9) UNIQUE, n int);"
            "INSERT INTO logins VALUES (1, 'a', 0), (2, 'b', 0)"
        )
        for row in ["3, 'b', 1", "2, 'a', 1"]:
            self.merge_fails(values("id, mail, n", "1, 'a', 1", row), "logins", "id")
        self.assertEqual(self.rows_of("logins"), [(1, "a", 0), (2, "b", 0)])

    def test_a_merge_compares_keys_by_their_collation_and_values_exactly(self):
        self.define(f"CREATE TABLE caseless (code {self.caseless_text}, v {self.caseless_text})")
        self.merge(values("code, v", "'a', 'x'", "NULL, 'x'"), "caseless", "code")
        for v in ["X", "X "]:
            rows = values("code, v", f"'A', '{v}'", "NULL, 'x'")
            self.assertIn("updated 1 row and added 0", self.merge(rows, "caseless", "code"))
        said = self.merge_fails(values("code, v", "'b', 'x'", "'B', 'y'"), "caseless", "code")
        self.assertIn("the same key, code = 'b'", said.lower())
        self.assertEqual(self.rows_of("caseless"), [("a", "X "), (None, "x")])

    def test_a_merge_updates_each_row_of_a_key_that_the_table_repeats(self):
        self.exported(values("id, v", "1, 1", "1, 2"), "repeats")
        said = self.merge("SELECT 1 AS id, 3 AS v", "repeats", "id")
        self.assertIn("updated 2 rows and added 0 rows", said)
        self.assertEqual(self.rows_of("repeats"), [(1, 3), (1, 3)])

    def test_a_large_merge_is_fast_with_nulls_and_without_a_useful_index(self):
        def rows(first, last, v):
            return (
                "SELECT nullif(range % 3, 0)::INTEGER AS shop, 'code ' || nullif(range, 250000) "
                f"AS code, {v} AS v FROM range({first}, {last})"
            )

        self.define(
            "CREATE TABLE large1 (shop int, code text, v int); CREATE INDEX shops ON large1 (shop)"
        )
        self.exported(rows(0, 300_000, 0), "large1")
        started = time.monotonic()
        said = self.merge(rows(240_000, 340_000, 1), "large1", "shop", "code")
        self.assertLess(time.monotonic() - started, 60)
        self.assertIn("updated 60,000 rows and added 40,000 rows", said)
        self.assertEqual(self.rows_of("large1", "count(*), sum(v)::INTEGER"), [(340_000, 100_000)])

    def test_a_team_server_merges(self):
        admin, db = self.team_connection(self.connection() | {"capabilities": ["read", "write"]})
        params = {"connection": "db", "table": "hosted", "mode": "merge", "key": ["id"]}
        out = {"id": "out", "template": "export_table", "in": {"source": "rows"}, "params": params}
        nodes = [{"id": "rows", "source": "rows.sql"}, out]
        files = {"flow.yaml": json.dumps({"nodes": nodes}), "rows.sql": "SELECT 1 AS id"}
        flow = admin.flow("root", "f", files, connections=[db])
        for _ in range(2):
            run = admin.run_flow(flow)
            self.assertEqual(run["status"], "ok", run)
        self.assertEqual(self.rows_of("hosted"), [(1,)])

    def test_a_merge_finds_a_key_of_each_type_again(self):
        long = "repeat('é', 2000) || range"
        keys = [*self.writable[:10], long, "uuid '61f0c404-5cb3-11e7-907b-a6006ad3dba0'"]
        names = [f"k{i}" for i in range(len(keys))]
        columns = ", ".join(f"if(range > 0, {v}, NULL) AS k{i}" for i, v in enumerate(keys))
        for n, said in enumerate(["added 3 rows", "updated 3 rows and added 0 rows"]):
            query = f"SELECT {columns}, {n} AS n FROM range(3)"
            self.assertIn(said, self.merge(query, "keyed", *names))
        twice = f"SELECT {columns} FROM range(1, 2) CROSS JOIN (VALUES (1), (2))"
        self.assertIn("2024-02-29", self.merge_fails(twice, "keyed", *names))


class ServerMergeSuite(ConstrainedMergeSuite):
    """For one that several sessions write to."""

    def test_merges_at_the_same_time_add_each_key_once(self):
        self.define("CREATE TABLE raced (id int)")
        projects = []
        for _ in range(3):
            self.project = self.new_project()
            self.write_export("SELECT range AS id FROM range(20000)", "raced", "merge", key=["id"])
            projects.append(self.project)
        for process in [project.start("run") for project in projects]:
            said = process.communicate(timeout=120)[1]
            self.assertEqual(process.returncode, 0, said)
        self.assertEqual(self.server.sql("SELECT count(*) FROM raced"), "20000")
