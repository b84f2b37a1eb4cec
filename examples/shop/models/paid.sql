-- @description The orders that count as sales.
-- @column id: unique, not_null "The number on the invoice"
-- @column customer_id: not_null, references(customers.id)
-- @column amount: range(0..10000) "In euros, with tax"
SELECT * FROM orders WHERE is_sale(status, amount);

-- A test returns the rows that are wrong. In it, this node's name is its result.
-- @test is_not_before_the_shop_opened
SELECT * FROM paid WHERE ordered_on < DATE '2024-01-01';
