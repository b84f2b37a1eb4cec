#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/serialized_fields.h"
#include "sql/row_filter.h"

namespace weir::sql {

// Something in a query, at a byte offset of its text.
struct Mention {
  std::string text;
  size_t offset = 0;
  WEIR_FIELDS(text, offset)
};

// A name in FROM that is not one of the query's own common table expressions.
struct TableRead {
  std::vector<std::string> name;  // With its schema and catalog, where given.
  size_t offset = 0;
  // It may be evaluated more than once: in a recursion, or in a CTE that is used twice.
  bool repeated = false;
  RowFilter filter;
  WEIR_FIELDS(name, offset, repeated, filter)
};

struct TableFunctionCall {
  std::string name;
  size_t offset = 0;
  size_t positional_arguments = 0;
  // The first argument, when it is a string or a list of strings.
  std::vector<Mention> paths;
  WEIR_FIELDS(name, offset, positional_arguments, paths)
};

// A table that is read through a star or the like. Its names are in lower case.
struct WholeTable {
  std::string name;
  std::vector<std::string> excluded;
  WEIR_FIELDS(name, excluded)
};

// How the rows of two evaluations over the same inputs compare. A query has the last that applies.
enum class Shape {
  kRowwise,     // Scans, projections and filters: the same rows, cheaply.
  kRepeatable,  // Joins, sums and the like: the same rows, at a price.
  kArbitrary,   // LIMIT, DISTINCT ON, first(): possibly other rows.
};

// What Weir needs to know about a query, drawn from DuckDB's parse tree.
struct Facts {
  std::optional<Mention> syntax_error;
  // Parts of the tree that are not known to only read.
  std::vector<Mention> refusals;
  std::vector<TableRead> tables;
  std::vector<TableFunctionCall> table_functions;
  // Why equal inputs may give another result, as in "calls now()"; empty when they cannot.
  std::string volatility;
  Shape shape = Shape::kRowwise;
  bool ordered = false;
  bool has_side_effect = false;
  // It is `SELECT a, b` with at most an ORDER BY: no other clause and no subquery.
  bool only_expressions = false;
  // It is `SELECT * FROM t` or `SELECT a, b FROM t`, with no other clause and no new name.
  bool passes_table = false;
  // Together these cover every column that it reads.
  std::vector<std::string> column_names;
  std::vector<WholeTable> whole_tables;
  WEIR_FIELDS(syntax_error, refusals, tables, table_functions, volatility, shape, ordered,
              has_side_effect, only_expressions, passes_table, column_names, whole_tables)
};

// `tree` is the result of json_serialize_sql, with null, empty and default fields skipped.
Facts DrawFacts(std::string_view tree);

}  // namespace weir::sql
