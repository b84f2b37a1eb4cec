-- @description Sales by region.
-- @column region: unique "Where the customer is"
-- @column revenue: range(0..) "In euros, with tax"
SELECT customers.region, count(*) AS orders, sum(paid.amount) AS revenue
FROM paid
JOIN customers ON customers.id = paid.customer_id
GROUP BY customers.region
ORDER BY revenue DESC
