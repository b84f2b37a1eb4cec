"""Tables go from PostgreSQL through a flow with checks into a published file, and back."""

import json

CHECK = """-- @input source
-- @param key: expression(source)
-- @test key_is_unique
SELECT 1 FROM {{ source }} GROUP BY {{ key }} HAVING count(*) > 1;
"""


def round_trip(test, keys):
    """`keys` has an expression for each table. Returns how many rows came back equal, of each table
    in which all did."""
    project = test.project
    test.write_connections()
    connections = json.loads((project.folder / "connections.yaml").read_text())
    connections["mart"] = {"type": "duckdb", "path": "mart.duckdb"}
    project.write("connections.yaml", json.dumps(connections))
    project.write("check.sql", CHECK)

    def load(table, connection):
        params = {"connection": connection, "table": table}
        return {"id": table, "template": "load_table", "params": params}

    def reader(table, suffix, **node):
        return {"id": f"{table}_{suffix}", "in": {"source": table}} | node

    checks = [reader(t, "check", source="check.sql", params={"key": k}) for t, k in keys.items()]
    project.write_flow(
        [load(table, "db") for table in keys] + checks,
        publish={"path": "mart.duckdb", "tables": {table: table for table in keys}},
    )
    project.run()

    writes = []
    for table in keys:
        test.server.sql(f"CREATE TABLE {table}_back (LIKE {table})", database=test.database)
        params = {"connection": "db", "table": f"{table}_back"}
        writes += [
            load(table, "mart"),
            reader(table, "back", template="export_table", params=params),
        ]
    project.write("back.yaml", json.dumps({"nodes": writes}))
    project.run("back.yaml")

    equal = {}
    for table in keys:
        rows = "SELECT t::text FROM {} t"
        there, back = rows.format(table), rows.format(f"{table}_back")
        differing = f"({there} EXCEPT ALL {back}) UNION ALL ({back} EXCEPT ALL {there})"
        count = f"SELECT count(*) FROM {table}_back WHERE NOT EXISTS ({differing})"
        equal[table] = int(test.server.sql(count, database=test.database))
    return equal
