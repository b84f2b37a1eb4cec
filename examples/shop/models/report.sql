-- @description The file is replaced only when all the rules and tests before it have passed.
-- @input revenue
-- @param destination: destination = "revenue.csv"
COPY (SELECT * FROM {{ revenue }}) TO {{ destination }} (FORMAT CSV, HEADER TRUE);
