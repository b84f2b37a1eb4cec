"""A table as people have them: unique, repeated, long and NULL text, and each common type."""

COLUMNS = {
    "email": "'user' || i || '@example.com'",
    "status": "['paid', 'open', 'refunded', 'Zoë''s \"gift\"'][1 + i % 4]",
    "note": "CASE WHEN i % 997 = 0 THEN repeat(md5(i::TEXT) || ' é😀\n', 200) "
    "WHEN i % 3 = 0 THEN 'note ' || hash(i) % 5000 END",
    "never": "NULL::TEXT",
    "active": "CASE WHEN i % 7 > 0 THEN i % 2 = 0 END",
    "quantity": "(hash(i) % 1000)::INTEGER - 500",
    "amount": "((hash(i, 1) % 100000000)::BIGINT * 0.01)::DECIMAL(12, 2)",
    "weight": "hash(i, 2) % 1000000 / 7",
    "due": "DATE '1995-01-01' + (hash(i, 3) % 15000)::INTEGER",
    "changed": "TIMESTAMP '2020-01-01' + to_microseconds((hash(i, 4) % 150000000000000)::BIGINT)",
    "digest": "CASE WHEN i % 5 = 0 THEN unhex('ff' || md5(i::TEXT)) END",
}


def columns_with(extremes):
    """Every ten-thousandth row also has the `extremes`, which are DuckDB expressions."""
    rare = {
        f"v{n}": f"CASE WHEN i % 10000 = 1 THEN {value} END" for n, value in enumerate(extremes)
    }
    return COLUMNS | rare


def query(rows, extremes=()):
    values = ", ".join(f"{value} AS {name}" for name, value in columns_with(extremes).items())
    return f"SELECT i AS id, {values} FROM range(1, {rows + 1}) t(i)"


def comparison(table, rows, extremes=()):
    """A query for the number of rows in `table`, and the names of the columns that differ."""
    differing = ", ".join(
        f"CASE WHEN bool_or(got.{name} IS DISTINCT FROM wanted.{name}) THEN '{name}' END"
        for name in ["id", *columns_with(extremes)]
    )
    return (
        f"SELECT count(*) AS n, concat_ws(' ', {differing}) AS differing FROM {table} got "
        f"FULL JOIN ({query(rows, extremes)}) wanted ON got.id = wanted.id"
    )
