-- Plain SQL: the tables are the slots under `in:` in flow.yaml.
SELECT customers.region, count(*) AS orders, sum(orders.amount) AS revenue
FROM orders
JOIN customers ON customers.id = orders.customer_id
GROUP BY customers.region
ORDER BY revenue DESC
