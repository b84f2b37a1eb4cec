-- @description What has come in, by transfer or by card.
-- @column firm: not_null, references(firms.firm)
-- @column invoice: references(invoices.invoice), not_null: warning "NULL if the payer named none"
-- @column amount: not_null, range(0..) "Before the card processor's fee"
SELECT firm, 'Bank' AS way, Buchungstag AS paid_on, Auftraggeber AS payer,
  Verwendungszweck AS text, invoice_in(Verwendungszweck) AS invoice, Betrag AS amount, 0 AS fee
FROM bank
LEFT JOIN firms ON account = Konto
UNION ALL
SELECT firm, 'Card', Settled, NULL, Description, invoice_in(Description), Gross, Fee
FROM cards
LEFT JOIN firms ON upper(firm) || ' LTD' = trim(Merchant)
