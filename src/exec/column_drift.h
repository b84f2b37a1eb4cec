#pragma once

#include <string>
#include <vector>

#include "protocol/jobs.h"

namespace weir::exec {

// How a column differs from the published one. A type is empty on the side that lacks the column.
struct Drift {
  std::string table;
  std::string column;
  std::string before;
  std::string now;

  std::string_view change() const {
    return before.empty() ? "added" : now.empty() ? "removed" : "retyped";
  }
  // As in "incidents.team was added (VARCHAR)".
  std::string Describe() const;
};

// A table that is no longer loaded has no columns `now`.
std::vector<Drift> FindDrift(const protocol::LoadedTable& before,
                             const std::vector<protocol::LoadedColumn>& now);

}  // namespace weir::exec
