#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "commands/flow_session.h"
#include "commands/row_changes.h"

// How a node's last result differs from the one that it replaced, or from another environment's.

namespace weir::commands {

struct DiffRequest {
  std::string node;    // Or a component's use.
  std::string output;  // Empty for the first.
  std::vector<std::string> key;
  std::string against;   // An environment; empty for the previous result.
  uint64_t samples = 5;  // Rows of each kind.
};

struct ColumnChange {
  // Only a change in the case of its letters counts as a rename.
  enum class Kind { kAdded, kRemoved, kRetyped, kRenamed };

  std::string column;
  Kind kind = Kind::kAdded;
  std::string from;  // The type, or the name if it was renamed. Empty where there is none.
  std::string to;
};

std::string_view NameOf(ColumnChange::Kind kind);

struct DataDiff {
  std::string node;
  std::string output;
  std::string environment;
  std::string against;
  std::string stale;  // Why the last result is, if it is.
  ComparedTable before;
  ComparedTable after;
  std::vector<SharedColumn> shared;
  std::vector<ColumnChange> schema;
  RowChanges rows;

  uint64_t unchanged() const { return after.rows - rows.added - rows.changed; }
  bool IsEmpty() const { return schema.empty() && rows.added + rows.removed + rows.changed == 0; }
};

// The error has the code kNotFound when the node, the output or either result does not exist.
DataDiff DiffOutput(FlowSession& session, const DiffRequest& request);
nlohmann::ordered_json ToJson(const DataDiff& diff);

// An output that may have changed, and whose rows cannot be compared.
struct Uncompared {
  std::string node;
  std::string output;
  std::string reason;
};

struct FlowDiff {
  std::vector<DataDiff> changed;  // Parents first.
  std::vector<Uncompared> uncompared;
  std::vector<std::string> stale;  // Nodes.
};

// Of every output, without a key.
FlowDiff DiffFlow(FlowSession& session, const std::string& against, uint64_t samples);
nlohmann::ordered_json ToJson(const FlowDiff& diff);

}  // namespace weir::commands
