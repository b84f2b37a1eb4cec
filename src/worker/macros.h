#pragma once

#include <mutex>
#include <vector>

#include "protocol/jobs.h"
#include "worker/duck/connection.h"

namespace weir::worker {

// The project's macros, in the catalog that all of a worker's connections share.
class Macros {
 public:
  explicit Macros(std::vector<protocol::MacroStep> steps) : steps_(std::move(steps)) {}

  // Only the first call does anything. A macro that DuckDB refuses is left out.
  void Create(Connection& connection);
  // The answer to a MacroJob.
  Rows Check(Connection& connection);

 private:
  std::vector<protocol::MacroStep> steps_;
  std::once_flag once_;
  std::vector<Row> failures_;
};

}  // namespace weir::worker
