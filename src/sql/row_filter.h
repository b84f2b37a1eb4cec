#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/serialized_fields.h"

namespace weir::sql {

// A condition that each row of a table meets if a query has any use for it. It may let more
// through.
struct RowFilter {
  enum class Kind : uint8_t { kEveryRow, kAnd, kOr, kComparison, kIsNull, kIsNotNull };

  Kind kind = Kind::kEveryRow;
  std::string column;      // In lower case.
  std::string comparison;  // =, <>, <, <=, > or >=.
  // Of the constant: INTEGER, NUMERIC, BOOLEAN or STRING as it is written, or the type of its cast.
  std::string type;
  std::string constant;
  std::vector<RowFilter> parts;
  WEIR_FIELDS(kind, column, comparison, type, constant, parts)

  bool Filters() const { return kind != Kind::kEveryRow; }
  // It differs whenever the filter does.
  std::string Text() const;
};

RowFilter BothOf(RowFilter a, RowFilter b);
RowFilter EitherOf(RowFilter a, RowFilter b);
// Without the conditions on other columns.
RowFilter OnlyOn(const std::vector<std::string>& columns, RowFilter filter);

// What the WHERE of a SELECT in DuckDB's parse tree asks of the tables in its FROM.
std::map<const nlohmann::json*, RowFilter> FiltersOfTables(const nlohmann::json& select);

}  // namespace weir::sql
