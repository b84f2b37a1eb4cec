#pragma once

#include <functional>
#include <optional>
#include <string>

#include "graph/flow.h"
#include "protocol/jobs.h"

namespace weir::commands {

// Who receives rows, and how they want them.
struct Reader {
  std::optional<uint64_t> limit;
  bool as_json = false;
  // Called at least once; only the first call has the columns.
  std::function<void(Rows)> on_rows;
  // Told, before any row, of each result that is stale.
  std::function<void(const std::string&)> on_stale;
};

// The last good result of `node` or `node.output`.
void ShowOutput(const graph::FlowOptions& options, const std::string& reference,
                const Reader& reader);
// One read-only query in which `node` and `node.output` are tables.
void QueryResults(const graph::FlowOptions& options, const std::string& sql, const Reader& reader);
void QueryDatabase(const std::string& path, const std::string& sql, const Reader& reader);

}  // namespace weir::commands
