"""Runs T-SQL on a SQLite file, and knows the SQL Server type of each column of a result."""

import itertools
import math
import re
import sqlite3
from fractions import Fraction

from tests.worker.drivers.tds import tsql
from tests.worker.drivers.tds.datatypes import COLLATIONS, find_type
from tests.worker.drivers.tds.tokens import SqlError, utf16

CATALOG = """
PRAGMA journal_mode = WAL;
CREATE TABLE sys_all_columns (column_id 'TEXT int');
WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000)
INSERT INTO sys_all_columns SELECT i FROM n;
CREATE TABLE sys_schemas (name 'TEXT nvarchar(128)', schema_id 'TEXT int');
INSERT INTO sys_schemas VALUES ('dbo', 1), ('guest', 2), ('sys', 4), ('db_owner', 16384);
CREATE TABLE information_schema_tables (table_schema, table_name 'TEXT nvarchar(128)');
CREATE TABLE information_schema_columns (table_schema, table_name, column_name, collation_name);
CREATE VIEW sys_tables AS SELECT table_name AS name, table_name AS object_id
  FROM information_schema_tables;
CREATE TABLE sys_foreign_keys
  (parent_object_id, referenced_object_id, delete_referential_action, is_disabled);
"""
row_versions = itertools.count(250)


def create(path):
    sqlite3.connect(path).executescript(CATALOG).connection.close()


class Database:
    def __init__(self, path, must_stop):
        self.sqlite = sqlite3.connect(path, isolation_level=None, timeout=30)
        self.sqlite.execute("PRAGMA synchronous = OFF")
        self.sqlite.set_progress_handler(must_stop, 100_000)
        self.sqlite.create_function("SQRT", 1, math.sqrt)
        self.sqlite.create_function("SCHEMA_NAME", 0, lambda: "dbo")
        self.sqlite.create_function("COLLATIONPROPERTY", 2, lambda name, _: COLLATIONS[name][1])
        self.sqlite.create_function("OBJECT_ID", 1, lambda name: tsql.unquote(name.split(".")[-1]))
        self.sqlite.create_function("rescale", 2, rescale)
        self.sqlite.create_function("next_version", 0, lambda: next(row_versions).to_bytes(8))
        self.numbers = itertools.count()

    def describe(self, items):
        """SQLite's text of a query, its columns' names, and their types."""
        sql, view = tsql.translate(items, self.typed_constant), f"view_{next(self.numbers)}"
        self.sqlite.execute(f"CREATE TEMP VIEW {view} AS {sql}")
        columns = self.sqlite.execute(f"PRAGMA table_info({view})").fetchall()
        stored = self.sqlite.execute("SELECT column_name FROM information_schema_columns")
        written = {*tsql.names_in(items), *(name for [name] in stored)}
        names = [re.sub(r":\d+$", "", column[1]) for column in columns]
        names = [name if name in written or name.isidentifier() else "" for name in names]
        casts = tsql.selected_casts(items)
        types = [column[2][5:] or casts.get(i, "bigint") for i, column in enumerate(columns)]
        return sql, names, [find_type(declared) for declared in types]

    def typed_constant(self, value, declared):
        """A declared type passes from a table to a result, but not from a CAST."""
        table = f"constant_{next(self.numbers)}"
        self.sqlite.execute(f"CREATE TEMP TABLE {table} (v {tsql.column_type(declared)})")
        self.sqlite.execute(f"INSERT INTO {table} VALUES (?)", [storable(value, declared)])
        return f"(SELECT v FROM {table})"

    def change(self, items):
        """Runs a statement without a result, and returns how many rows it changed."""
        shape = tsql.words(items)
        if shape[0] == "CREATE":
            return self.create_table(tsql.unquote(items[-2]), items[-1])
        if shape[0] == "SELECT":
            into = shape.index("INTO")
            items = ["CREATE TEMP TABLE", items[into + 1], "AS", *items[:into], *items[into + 2 :]]
        if shape[0] == "UPDATE" and "JOIN" in shape:
            items = tsql.joined_update(items)
        if shape[0] == "INSERT" and "VALUES" in shape:
            split = shape.index("VALUES")
            return self.insert(items[:split], tsql.split_at_commas(items[split + 1 :]))
        if shape[0] == "DROP":
            for view in ("tables", "columns"):
                forget = f"DELETE FROM information_schema_{view} WHERE table_name = ?"
                self.sqlite.execute(forget, [tsql.unquote(items[-1])])
        return max(0, self.sqlite.execute(tsql.translate(items, self.typed_constant)).rowcount)

    def create_table(self, table, columns):
        definitions = []
        for name, *rest in tsql.split_at_commas(columns):
            shape = tsql.words(rest)
            declared = tsql.declaration([each for each in rest if each not in ("NOT", "NULL")])
            find_type(declared)
            definition = f"{tsql.translate([name], None)} {tsql.column_type(declared)}"
            definition += " NOT NULL" if "NOT" in shape else ""
            definition += " DEFAULT (next_version())" if declared == "rowversion" else ""
            definitions.append(definition)
            self.sqlite.execute(
                "INSERT INTO information_schema_columns VALUES ('dbo', ?, ?, ?)",
                [table, tsql.unquote(name), declared.partition(" ")[2]],
            )
        self.sqlite.execute(f"CREATE TABLE `{table}` ({', '.join(definitions)})")
        self.sqlite.execute("INSERT INTO information_schema_tables VALUES ('dbo', ?)", [table])
        return 0

    def insert(self, head, rows):
        if len(rows) > 1000:
            raise SqlError(10738, "The number of row value expressions exceeds 1000.")
        values = [
            [storable(*tsql.constant(value)) for value in tsql.split_at_commas(row)]
            for [row] in rows
        ]
        markers = ", ".join("?" * len(values[0]))
        self.sqlite.executemany(f"{tsql.translate(head, None)} VALUES ({markers})", values)
        return len(values)


def rescale(value, scale):
    """A CAST to decimal, for comparisons: SQLite has only floats to compare with a number."""
    return None if value is None else math.floor(Fraction(value) * 10**scale + 0.5) / 10**scale


def storable(value, declared):
    """SQLite holds neither a lone surrogate nor, safely, a NUL."""
    is_odd = declared.startswith("nvarchar") and re.search("[\0\ud800-\udfff]", value or "")
    return utf16(value) if is_odd else value
