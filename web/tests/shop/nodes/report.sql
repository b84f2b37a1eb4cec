-- @label Export the report
-- @input source
-- @param connection: connection = ""
-- @param destination: destination(connection) = "revenue.csv"
COPY (SELECT * FROM {{ source }}) TO {{ destination }} (FORMAT CSV, HEADER TRUE);

-- Checks run before the file is written, and a failed one keeps the old file.
-- @test revenue_is_positive
SELECT * FROM {{ source }} WHERE revenue <= 0;
