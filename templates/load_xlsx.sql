-- @label Load Excel
-- @description Read a sheet, or all that match a pattern, from .xlsx, .xls or .ods workbooks.
-- @param connection: connection = ""
-- @param path: file(connection)
-- @param sheet: text = null
-- @param range: text = null
-- @param header: boolean = null
-- @param header_rows: number = null
-- @param skip: number = null
-- @param skip_footer: number = null
-- @param totals: choice(keep|drop) = null
-- @param comment: text = null
-- @param all_rows: boolean = false
-- @param decimal_separator: choice(.|,) = null
-- @param date_format: text = null
-- @param schema: schema = null
-- @param null_values: list<text> = []
-- @param trim: boolean = false
-- @param all_varchar: boolean = false
-- @param trust_formulas: boolean = false
-- @param fill_merged: boolean = true
-- @param file_column: text = null
-- @param sheet_column: text = null
-- @output result
SELECT * FROM read_xlsx({{ path }},
  sheet = {{ sheet }}, range = {{ range }},
  header = {{ header }}, header_rows = {{ header_rows }}, skip = {{ skip }},
  skip_footer = {{ skip_footer }}, totals = {{ totals }}, comment = {{ comment }},
  all_rows = {{ all_rows }}, decimal_separator = {{ decimal_separator }},
  date_format = {{ date_format }}, schema = {{ schema }}, null_values = [{{ null_values }}],
  trim = {{ trim }}, all_varchar = {{ all_varchar }}, trust_formulas = {{ trust_formulas }},
  fill_merged = {{ fill_merged }},
  file_column = {{ file_column }}, sheet_column = {{ sheet_column }});
