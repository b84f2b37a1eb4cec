-- @label Export Excel
-- @description Write a sheet of an Excel workbook. Exports to one destination share it.
-- @input source
-- @param connection: connection = ""
-- @param destination: destination(connection)
-- @param sheet: text = Sheet1
-- @param header: boolean = true
-- @param formats: formats = null
COPY (SELECT * FROM {{ source }}) TO {{ destination }}
  (FORMAT XLSX, SHEET {{ sheet }}, HEADER {{ header }}, FORMATS {{ formats }});
