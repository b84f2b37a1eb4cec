#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "exec/column_drift.h"
#include "store/history.h"

namespace weir::exec {

struct RunReport {
  int64_t id = 0;
  bool interrupted = false;
  std::vector<store::NodeReport> nodes;
  // Warnings about the project, and failures that are no node's.
  std::vector<Diagnostic> problems;
  std::string published;              // The file that was replaced, if one was.
  std::vector<std::string> finished;  // Deliveries that an earlier run had left.
  std::vector<std::string> copied;    // The nodes whose tables started from another environment.
  int64_t milliseconds = 0;
  std::optional<std::vector<Drift>> drift;  // Only from a refresh.
  std::vector<std::string> sources;         // The host's items that its problems may tell of.

  // Notes a failure or an interrupt that is no node's.
  void Add(const Error& error);
  bool Succeeded() const;
  store::RunOutcome Outcome() const;
  // As in "2 ran, 1 cached".
  std::string Summary() const;
};

}  // namespace weir::exec
