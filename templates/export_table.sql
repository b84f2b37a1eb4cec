-- @label Export table
-- @description Add rows to a table of a database, replace its rows, or merge into it by a key.
-- @input source
-- @param connection: connection
-- @param schema: schema_name(connection) = ""
-- @param table: table_name(schema)
-- @param mode: keyword(append|replace|merge) = append
-- @param key: list<column(source)> = []
INSERT {{ mode }} INTO {{ connection }}.{{ schema }}.{{ table }} KEY ({{ key }}) BY NAME
SELECT * FROM {{ source }};
