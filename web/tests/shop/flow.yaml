# Revenue by region. Try:
#   weir run                       compute what is stale
#   weir show revenue              look at a result
#   weir run --param minimum=100   run with another value
variables:
  minimum: {type: number, default: 10, environments: {prod: 50}}

nodes:
  - id: orders
    kind: source
    path: data/orders.csv

  - id: customers
    kind: source
    path: data/customers.csv

  - id: paid # its SQL is nodes/paid.sql
    in: {source: orders}
    params: {minimum: "{{ var.minimum }}"}

  - id: revenue
    in: {orders: paid, customers: customers}

  - id: report
    in: {source: revenue}
