#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/duck/connection.h"

namespace weir::worker {

// A cast that DuckDB adds to bring values to one type, and that may change a number.
struct LossyCast {
  std::string from;
  std::string to;
  // It rounds decimals. Otherwise it makes a floating number of an exact one, which changes only
  // some.
  bool drops_decimals = false;
  std::string column;  // Of the value that is cast; empty when it has no name.
  // The names of all the values that meet there; none unless each has one.
  std::vector<std::string> columns;
  std::optional<uint64_t> offset;  // In the user's SQL.
};

// From the query's bound plan. None for a query that does not bind.
std::vector<LossyCast> FindLossyCasts(Connection& connection, const Statement& query);

// Names the column and the cast to write.
JobError RoundingError(const LossyCast& cast);

}  // namespace weir::worker
