-- @description What each firm has invoiced.
-- @column invoice: unique, not_null, pattern(INV-\d{4}) "The number on the invoice"
-- @column firm: references(firms.firm)
-- @column amount: not_null, range(0..)
SELECT firm, Invoice AS invoice, Customer AS customer, Issued AS issued, Amount AS amount
FROM ledger
