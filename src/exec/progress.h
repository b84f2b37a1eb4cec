#pragma once

#include <string>
#include <vector>

#include "store/node_report.h"

namespace weir::exec {

// Hears of a run as it goes.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  virtual ~Progress() = default;

  // A node ran, was computed inside a reader, or failed.
  virtual void NodeEnded(const store::NodeReport& /*node*/) {}
  // At least ten times a second while jobs run.
  virtual void Working(size_t /*done*/, size_t /*total*/,
                       const std::vector<std::string>& /*running*/) {}
  // Of the periods that a node has to compute in this run.
  virtual void PeriodsDone(const std::string& /*node*/, size_t /*done*/, size_t /*total*/) {}
};

}  // namespace weir::exec
