# Each file in models/ is a node, and the tables that it names are its wires. This file is only here
# to say what is published. Try:
#   weir run            compute what is stale
#   weir show revenue   look at a result
discover: true

publish:
  path: published/dev.duckdb
  environments: {prod: {path: published/prod.duckdb}}
  tables: {revenue: revenue}
