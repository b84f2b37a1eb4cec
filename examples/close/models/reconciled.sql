-- @description Each invoice, with what has been paid of it.
-- @column Invoice: unique
-- @column Status: accepted(Paid|Part paid|Unpaid)
WITH paid AS (SELECT firm, invoice, sum(amount) AS total, max(paid_on) AS last FROM payments GROUP BY ALL)
SELECT firm, invoice AS Invoice, customer AS Customer, issued AS Issued, amount AS Invoiced,
  coalesce(total, 0) AS Paid, amount - coalesce(total, 0) AS Open, last AS "Last payment",
  CASE WHEN total IS NULL THEN 'Unpaid' WHEN total < amount THEN 'Part paid'
    WHEN total = amount THEN 'Paid' ELSE 'Overpaid' END AS Status
FROM invoices
LEFT JOIN paid USING (firm, invoice)
ORDER BY ALL
