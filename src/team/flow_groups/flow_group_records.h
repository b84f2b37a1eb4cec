#pragma once

#include <string>
#include <vector>

#include "base/sqlite.h"

namespace weir::team {

struct Cell {
  std::string item;
  std::string environment;
  int64_t retries = 0;

  bool operator==(const Cell&) const = default;
};

struct GroupPlan {
  std::vector<std::vector<Cell>> steps;
  int64_t retry_seconds = 30;
  int64_t version = 0;

  bool operator==(const GroupPlan&) const = default;
};

GroupPlan PlanOf(SqliteDatabase& records, const std::string& group);
// The group then uses its cells' items.
void PutPlan(SqliteDatabase& records, const std::string& group, const GroupPlan& plan);

}  // namespace weir::team
