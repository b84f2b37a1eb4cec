-- The invoice that a payment's text refers to, however the payer wrote it. NULL if it names none.
CREATE MACRO invoice_in(text) AS 'INV-' || nullif(regexp_extract(text, '\b4\d{3}\b'), '');
