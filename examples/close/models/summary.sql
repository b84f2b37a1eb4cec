-- @description The totals of each firm.
SELECT firm, Item, coalesce(Amount, 0) AS Amount
FROM firms, LATERAL (VALUES
  (1, 'Invoiced', (SELECT sum(Invoiced) FROM reconciled r WHERE r.firm = firms.firm)),
  (2, 'Paid', (SELECT sum(Paid) FROM reconciled r WHERE r.firm = firms.firm)),
  (3, 'Still open', (SELECT sum(Open) FROM reconciled r WHERE r.firm = firms.firm)),
  (4, 'Payments without an invoice', (SELECT sum(Amount) FROM unmatched u WHERE u.firm = firms.firm)),
  (5, 'Card fees', (SELECT sum(fee) FROM payments p WHERE p.firm = firms.firm))
) items(place, Item, Amount)
ORDER BY firm, place;

-- No workbook is written unless every euro that came in is in one of the two lines.
-- @test accounts_for_every_payment
SELECT sum(amount) AS received,
  (SELECT sum(Amount) FROM summary WHERE Item IN ('Paid', 'Payments without an invoice')) AS shown
FROM payments
HAVING received <> shown;
