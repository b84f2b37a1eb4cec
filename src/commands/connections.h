#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/flow.h"
#include "protocol/jobs.h"

// The connections of the project at `options.path`, or the sources of an extract.

namespace weir::commands {

struct ConnectionInfo {
  std::string name;
  std::string type;
  std::string address;  // Without a login.
  std::vector<std::string> capabilities;
  std::vector<Diagnostic> problems;  // Of its entry, or from its test.
};

// All, or only the one with this name. A test logs in and lists what is there.
std::vector<ConnectionInfo> ListConnections(const graph::FlowOptions& options, bool test,
                                            const std::optional<std::string>& only = {});

// `path` is a database connection, then optionally a schema and a table.
protocol::Catalog BrowseConnection(const graph::FlowOptions& options,
                                   const std::vector<std::string>& path);

}  // namespace weir::commands
