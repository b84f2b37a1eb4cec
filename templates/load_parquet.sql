-- @label Load Parquet
-- @description Read Parquet files, uniting their columns by name.
-- @param connection: connection = ""
-- @param path: file(connection)
-- @param hive_partitioning: boolean = false
-- @param file_column: text = null
-- @output result
SELECT * FROM read_parquet({{ path }},
  union_by_name = true, hive_partitioning = {{ hive_partitioning }},
  file_column = {{ file_column }});
