-- @description The payments that belong to none of their firm's invoices.
SELECT firm, paid_on AS Date, way AS Way, payer AS Payer, text AS Text, amount AS Amount
FROM payments
ANTI JOIN invoices USING (firm, invoice)
ORDER BY ALL
