-- @label Paid orders
-- @description Keep the paid orders of at least a minimum amount.
-- @input source
-- @param minimum: number = 0
-- @output orders
SELECT * FROM {{ source }} WHERE status = 'paid' AND amount >= {{ minimum }};

-- A test returns the rows that are wrong.
-- @test ids_are_unique
SELECT id, count(*) AS copies FROM {{ orders }} GROUP BY id HAVING copies > 1;

-- @test has_a_customer
SELECT * FROM {{ orders }} WHERE customer_id IS NULL;

-- @message
SELECT 'info' AS level, count(*) || ' paid orders' AS message FROM {{ orders }};
