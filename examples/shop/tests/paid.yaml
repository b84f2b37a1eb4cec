# `weir test` runs the node on these rows. A column that is left out is NULL.
- name: refunds and small orders are left out
  node: paid
  given:
    orders:
      - {id: 1, status: paid, amount: 10}
      - {id: 2, status: paid, amount: 9.99}
      - {id: 3, status: refunded, amount: 80}
  expect:
    default:
      - {id: 1}
