-- @label Load CSV
-- @description Read CSV files, deciding their layout and types on every row.
-- @param connection: connection = ""
-- @param path: file(connection)
-- @param delimiter: text = null
-- @param header: boolean = null
-- @param header_rows: number = null
-- @param skip: number = null
-- @param skip_footer: number = null
-- @param totals: choice(keep|drop) = null
-- @param comment: text = null
-- @param all_rows: boolean = false
-- @param encoding: text = null
-- @param decimal_separator: choice(.|,) = null
-- @param date_format: text = null
-- @param schema: schema = null
-- @param null_values: list<text> = []
-- @param quote: text = null
-- @param trim: boolean = false
-- @param null_padding: boolean = false
-- @param all_varchar: boolean = false
-- @param file_column: text = null
-- @output result
SELECT * FROM load_csv({{ path }},
  header = {{ header }}, header_rows = {{ header_rows }}, skip = {{ skip }},
  skip_footer = {{ skip_footer }}, totals = {{ totals }}, comment = {{ comment }},
  all_rows = {{ all_rows }}, delimiter = {{ delimiter }}, encoding = {{ encoding }},
  decimal_separator = {{ decimal_separator }}, date_format = {{ date_format }},
  schema = {{ schema }}, null_values = [{{ null_values }}], quote = {{ quote }}, trim = {{ trim }},
  null_padding = {{ null_padding }}, all_varchar = {{ all_varchar }},
  file_column = {{ file_column }});
