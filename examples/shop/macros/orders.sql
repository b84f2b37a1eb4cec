-- Whether an order is large enough to count as a sale.
CREATE MACRO is_sale(status, amount) AS status = 'paid' AND amount >= 10;
