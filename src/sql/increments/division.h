#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/rows.h"

// Proves that a query can be computed one part of its inputs at a time, and writes the SQL for
// that. What it does not know, it refuses.

namespace weir::sql::increments {

// Says what makes a query need all of its input, as in "LIMIT" or "a self-join".
class Indivisible : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What only DuckDB can do.
struct QueryServices {
  // json_serialize_sql, with null, empty and default fields skipped, and its reverse.
  std::function<std::string(const std::string& sql)> parse;
  std::function<std::string(const std::string& tree)> print;
  // Of a query over the inputs.
  std::function<std::vector<Column>(const std::string& sql)> describe;
};

// A table that the query reads by name.
struct Input {
  std::string name;
  std::vector<std::string> columns;
  bool is_divided = false;  // Otherwise each part sees all of it.
  // If set, all rows with one value there are in the same part, in all of the divided inputs.
  std::string key;
};

// SQL to run for a part.
struct PartSql {
  std::string text;
  std::string fingerprint;     // Without its comments and layout.
  std::vector<size_t> inputs;  // Those that it reads, in the order in which it first does.
};

// Rows that are the UNION ALL of what each part gives.
struct DividedQuery {
  PartSql each;
  // For the rows that a UNION ALL adds from elsewhere. It runs once, with the divided inputs empty.
  std::optional<PartSql> rest;
  bool is_rest_first = false;
};

struct Division {
  std::vector<DividedQuery> queries;
  // Gives the result from the queries' rows, which it reads as PartialsName(0) and so on. Without
  // it there is one query, whose rows are the result.
  std::string merge;
  bool is_ordered = false;           // Those rows have an ORDER BY.
  std::optional<size_t> key_column;  // One of their columns that holds the key.
};

std::string PartialsName(size_t query);

// Its methods throw Indivisible.
class QueryDivider {
 public:
  QueryDivider(std::string sql, QueryServices services);

  Division Divide(const std::vector<Input>& inputs);
  // Whether the divided inputs reach the result without a merge. It asks nothing of DuckDB.
  bool PassesRows(const std::vector<Input>& inputs) const;
  // Whether the inputs' keys let it get further than the aggregates that it would otherwise merge.
  bool UsesKeys(const std::vector<Input>& inputs) const;

 private:
  void RequireFaithfulPrinting();

  std::string sql_;
  QueryServices services_;
  std::shared_ptr<nlohmann::json> tree_;
  bool is_printed_faithfully_ = false;
};

}  // namespace weir::sql::increments
