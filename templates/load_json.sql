-- @label Load JSON
-- @description Read JSON Lines files, or arrays of objects, with exact numbers.
-- @param connection: connection = ""
-- @param path: file(connection)
-- @param encoding: text = null
-- @param decimal_separator: choice(.|,) = null
-- @param date_format: text = null
-- @param schema: schema = null
-- @param null_values: list<text> = []
-- @param trim: boolean = false
-- @param all_varchar: boolean = false
-- @param file_column: text = null
-- @output result
SELECT * FROM load_json({{ path }},
  encoding = {{ encoding }}, decimal_separator = {{ decimal_separator }},
  date_format = {{ date_format }}, schema = {{ schema }},
  null_values = [{{ null_values }}], trim = {{ trim }}, all_varchar = {{ all_varchar }},
  file_column = {{ file_column }});
