-- @description One firm's rows, as a sheet of its workbook.
-- @input source
-- @param firm: text
-- @param destination: destination
-- @param sheet: text
-- @param formats: formats = null
COPY (SELECT * EXCLUDE (firm) FROM {{ source }} WHERE firm = {{ firm }}) TO {{ destination }}
(FORMAT XLSX, SHEET {{ sheet }}, FORMATS {{ formats }});
