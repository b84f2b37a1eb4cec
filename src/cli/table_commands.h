#pragma once

#include <optional>
#include <string>

#include "graph/flow.h"

namespace weir::cli {

// The part of `weir rollback` that is for a node's table.
struct TableRollback {
  std::string node;
  std::optional<int64_t> state;
  bool only_lists = false;
  bool json = false;
  bool no_wait = false;
};

int RollBackTable(const graph::FlowOptions& flow, const TableRollback& arguments);

}  // namespace weir::cli
