"""The stand-in's tables. SQLGlot reads the GoogleSQL, and DuckDB computes what it makes of it."""

import re
import tempfile
from dataclasses import dataclass, field

import duckdb
import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from tests.worker.drivers.bigquery.errors import Refusal

Type = exp.DataType.Type
# By DuckDB's name: the interface's name, and SQL for the text that it sends.
DIGITS = r"regexp_replace({}::VARCHAR, '\.0*$|(\.\d*?[1-9])0+$', '\1')"
WIRE = {
    "BOOLEAN": ("BOOLEAN", "{}"),
    "INTEGER": ("INTEGER", "{}"),
    "BIGINT": ("INTEGER", "{}"),
    "HUGEINT": ("INTEGER", "{}"),
    "DOUBLE": ("FLOAT", "replace(replace({}::VARCHAR, 'inf', 'Infinity'), 'nan', 'NaN')"),
    "DECIMAL": ("NUMERIC", DIGITS),
    "VARCHAR": ("STRING", "{}"),
    "JSON": ("JSON", "{}"),
    "BLOB": ("BYTES", "to_base64({})"),
    "DATE": ("DATE", "{}"),
    "TIME": ("TIME", "{}"),
    "TIMESTAMP": ("DATETIME", "replace({}::VARCHAR, ' ', 'T')"),
    "TIMESTAMP WITH TIME ZONE": ("TIMESTAMP", "epoch_us({})"),
}
WIDE_SCALE = 10  # Of the DECIMAL that stands for a BIGNUMERIC.


def parse(sql):
    """SQLGlot does not know the escapes of the form \\x0a."""

    def plain(escape):
        return chr(int(escape[1], 16)) if escape[1] else escape[0]

    return sqlglot.parse_one(re.sub(r"\\\\|\\x([01][0-9a-f])", plain, sql), "bigquery")


def digits_of(kind):
    return [int(parameter.name) for parameter in kind.expressions]


def with_exact_numbers(node):
    if isinstance(node, exp.Literal) and node.is_number and "." in node.name:
        return exp.cast(node.copy(), "DOUBLE")
    if isinstance(node, exp.DataType) and node.this in (Type.DECIMAL, Type.BIGDECIMAL):
        scale = 9 if node.this == Type.DECIMAL else WIDE_SCALE
        return exp.DataType.build(f"DECIMAL(38, {scale})")
    return node


def field_of(column):
    """The TableFieldSchema of a column's definition."""
    kind = column.args["kind"]
    name = kind.sql("bigquery").split("(")[0]
    older = {"INT64": "INTEGER", "FLOAT64": "FLOAT", "BOOL": "BOOLEAN"}
    described = {"name": column.name, "type": older.get(name, name), "mode": "NULLABLE"}
    if name.endswith("NUMERIC") and kind.expressions:
        precision, scale = [*digits_of(kind), 0][:2]
        most_scale, most_whole = (9, 29) if name == "NUMERIC" else (38, 38)
        if scale > most_scale or precision - scale > most_whole:
            raise Refusal("invalidQuery", f"{kind.sql('bigquery')} has too many digits")
        described |= {"precision": str(precision), "scale": str(scale)}
    return described


@dataclass
class Plan:
    tree: exp.Expression
    kind: str
    tables: list = field(default_factory=list)  # Each is (dataset, table).
    fields: list = field(default_factory=list)
    texts: list = field(default_factory=list)


class Warehouse:
    def __init__(self, project):
        self.project, self.datasets, self.given_rows = project, {}, {}
        settings = {"threads": 1, "autoinstall_known_extensions": False}
        self.engine = duckdb.connect(config=settings)
        self.engine.execute("SET TimeZone = 'UTC'")

    def add_dataset(self, name):
        self.datasets[name] = {}
        self.engine.execute(f'CREATE SCHEMA "{name}"')

    def dataset(self, name):
        if name not in self.datasets:
            raise Refusal("notFound", f"Not found: Dataset {self.project}:{name}")
        return self.datasets[name]

    def table(self, dataset, name):
        if name not in self.dataset(dataset):
            raise Refusal("notFound", f"Not found: Table {self.project}:{dataset}.{name}")
        return self.datasets[dataset][name]

    def require_free(self, dataset, name):
        if name in self.dataset(dataset):
            raise Refusal("duplicate", f"Already Exists: Table {self.project}:{dataset}.{name}")

    def add_table(self, dataset, name, fields, expires=False):
        self.require_free(dataset, name)
        self.datasets[dataset][name] = {"fields": fields, "expires": expires}

    def add_text_table(self, dataset, name, fields, expires):
        assert all(each["type"] == "STRING" for each in fields), fields
        self.add_table(dataset, name, fields, expires)
        columns = ", ".join(f'"{each["name"]}" VARCHAR' for each in fields)
        self.engine.execute(f'CREATE TABLE "{dataset}"."{name}" ({columns})')

    def add_given_table(self, dataset, name, fields, rows):
        """Every query of it is answered with these rows, which are in the interface's form."""
        self.add_table(dataset, name, fields)
        self.given_rows[dataset, name] = rows

    def drop(self, dataset, name):
        self.table(dataset, name)
        del self.datasets[dataset][name]
        self.engine.execute(f'DROP TABLE "{dataset}"."{name}"')

    def load(self, dataset, name, lines):
        columns = {each["name"]: "VARCHAR" for each in self.table(dataset, name)["fields"]}
        with tempfile.NamedTemporaryFile() as file:
            file.write(lines)
            file.flush()
            rows = f"read_ndjson('{file.name}', columns = {columns})"
            self.execute(f'INSERT INTO "{dataset}"."{name}" FROM {rows}')

    def execute(self, sql):
        try:
            return self.engine.execute(sql).fetchall()
        except duckdb.Error as error:
            raise Refusal("invalidQuery", str(error).splitlines()[0]) from None

    def qualify(self, table, default):
        if table.catalog not in ("", self.project):
            raise Refusal("accessDenied", f"Access Denied: Project {table.catalog}")
        if not (dataset := table.db or default):
            raise Refusal("invalid", f'Table "{table.name}" must be qualified with a dataset')
        table.set("catalog", None)
        table.set("db", exp.to_identifier(dataset, quoted=True))
        table.meta.clear()
        return dataset, table.name

    def plan(self, sql, default_dataset):
        try:
            tree = parse(sql)
        except sqlglot.errors.SqlglotError as error:
            raise Refusal("invalidQuery", f"Syntax error: {error}") from None
        kinds = {exp.Create: "CREATE_TABLE", exp.Drop: "DROP_TABLE"}
        plan = Plan(tree, kinds.get(type(tree), tree.key.upper()))
        tables = list(tree.find_all(exp.Table))
        if isinstance(tree, exp.Query):
            plan.kind = "SELECT"
            sources = [s for scope in traverse_scope(tree) for s in scope.sources.values()]
            tables = [source for source in sources if isinstance(source, exp.Table)]
        plan.tables = sorted({self.qualify(table, default_dataset) for table in tables})
        for table in plan.tables:
            (self.require_free if plan.kind == "CREATE_TABLE" else self.table)(*table)
        if plan.kind == "SELECT":
            self.describe(plan)
        return plan

    def translated(self, plan):
        tree = plan.tree.transform(with_exact_numbers)
        tree.set("properties", None)
        return tree.sql("duckdb")

    def given(self, plan):
        return next((table for table in plan.tables if table in self.given_rows), None)

    def describe(self, plan):
        if given := self.given(plan):
            plan.fields = self.table(*given)["fields"]
            return
        # As a subquery, a repeated name gets a suffix.
        for name, kind, *_ in self.execute(f"DESCRIBE FROM ({self.translated(plan)})"):
            wire, text = WIRE[kind.split("(")[0]]
            wire = "BIGNUMERIC" if kind.endswith(f",{WIDE_SCALE})") else wire
            plan.fields.append({"name": name, "type": wire, "mode": "NULLABLE"})
            plan.texts.append(text.format(f"#{len(plan.fields)}") + "::VARCHAR")

    def run(self, plan):
        """Returns the rows of a query."""
        if given := self.given(plan):
            return self.given_rows[given]
        if plan.kind == "SELECT":
            return self.execute(f"SELECT {', '.join(plan.texts)} FROM ({self.translated(plan)})")
        if plan.kind == "DROP_TABLE":
            self.drop(*plan.tables[0])
        elif plan.kind == "CREATE_TABLE":
            fields = [field_of(column) for column in plan.tree.find_all(exp.ColumnDef)]
            self.execute(self.translated(plan))
            self.add_table(*plan.tables[0], fields, "expiration" in plan.tree.sql("bigquery"))
        else:
            self.execute(self.translated(plan))
        return []
