#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/column_descriptions.h"
#include "exec/run_report.h"
#include "graph/flow.h"
#include "store/history.h"

// A flow and its last results, as `weir report` tells of them.

namespace weir::commands {

struct ReportedOutput {
  std::string name;
  std::optional<int64_t> count;  // Of its rows. Unknown for a fused one.
  Rows first;
  std::string unread;  // Why there are neither columns nor rows, if so.
  ColumnDescriptions descriptions;
};

struct ReportedInput {
  std::string slot;
  size_t node = 0;
  std::string output;  // Empty when that node has only one.
};

enum class ReportedStatus { kValid, kStale, kNew, kFailed };

std::string NameOf(ReportedStatus status);

struct ReportedNode {
  std::string id;
  std::string label;
  std::string description;
  ReportedStatus status = ReportedStatus::kNew;
  std::string reason;
  std::vector<ReportedInput> inputs;
  std::vector<size_t> parents;
  // When it was last computed or tried; 0 if it was only reused.
  int64_t attempted = 0;
  // The status and timing of that, and the checks of its last result or of its failure.
  store::NodeReport outcome;
  std::vector<ReportedOutput> outputs;
};

struct FlowReport {
  std::string title;
  std::string description;
  std::string environment;
  int64_t written = 0;  // Milliseconds since 1970.
  std::optional<store::RunRecord> last_run;
  std::vector<ReportedNode> nodes;  // Parents first. Their indexes are positions here.
};

// With the first `rows` of each output. It runs no node, but for a fused one's first rows.
FlowReport GatherReport(const graph::FlowOptions& options, uint64_t rows);

}  // namespace weir::commands
