#pragma once

#include <algorithm>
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
  std::string against;   // An environment, or what a review takes. Empty for the previous result.
  uint64_t samples = 5;  // Rows of each kind.
  std::vector<std::string> parameters;  // Those of the flow, for a commit's too.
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
  bool HasKey() const { return std::ranges::any_of(shared, &SharedColumn::is_key); }
  bool IsEmpty() const { return schema.empty() && rows.added + rows.removed + rows.changed == 0; }
};

// Computes the last relation into a temporary file. `what` names it in an error.
ComparedTable StoreRows(exec::RunServices& services, std::vector<protocol::Relation> rows,
                        const std::string& what);
// Fills in the rest of a diff that has its two tables.
void CompareTables(exec::Worker& worker, const std::vector<std::string>& key, uint64_t samples,
                   DataDiff& diff);

// The error has the code kNotFound when the node, the output or either result does not exist.
DataDiff DiffOutput(FlowSession& session, const DiffRequest& request);
nlohmann::ordered_json ToJson(const DataDiff& diff);

// As `node` or `node.output`.
std::string OutputName(const std::string& node, const std::string& output);

// An output that may have changed, and whose rows cannot be compared.
struct Uncompared {
  std::string node;
  std::string output;
  std::string reason;
};

// An output that only one side has.
struct LoneOutput {
  std::string node;
  std::string output;
  bool is_new = false;  // Otherwise it is gone.
  uint64_t rows = 0;
};

struct FlowDiff {
  std::vector<DataDiff> changed;  // Parents first.
  std::vector<Uncompared> uncompared;
  std::vector<std::string> stale;  // Nodes.
  std::vector<LoneOutput> lone;

  // Nothing differs, and nothing was left uncompared.
  bool IsEmpty() const { return changed.empty() && uncompared.empty() && lone.empty(); }
};

// Of every output, without a key.
FlowDiff DiffFlow(FlowSession& session, const std::string& against, uint64_t samples);
nlohmann::ordered_json ToJson(const FlowDiff& diff);

}  // namespace weir::commands
