# A month-end close. The ledger's invoices are reconciled with what the bank and the card processor
# say was paid, and each firm gets a workbook in exports/dev/. All the figures are made up.
discover: true

variables:
  firms: [North, South, East, West]

nodes:
  - id: ledger # data/ledger.xlsx has a sheet for each firm
    params: {sheet: "*", sheet_column: firm}

  - id: summary_sheet
    for_each: &firms {firm: "{{ var.firms }}"}
    template: firm_sheet
    in: {source: summary}
    params:
      destination: &workbook "{{ each.firm }}.xlsx"
      sheet: Summary
      formats: {Amount: &money "#,##0.00;[Red]-#,##0.00"}

  - id: invoices_sheet
    for_each: *firms
    template: firm_sheet
    in: {source: reconciled}
    params:
      destination: *workbook
      sheet: Invoices
      formats: {Invoiced: *money, Paid: *money, Open: *money}

  - id: unmatched_sheet
    for_each: *firms
    template: firm_sheet
    in: {source: unmatched}
    params: {destination: *workbook, sheet: Unmatched payments, formats: {Amount: *money}}
