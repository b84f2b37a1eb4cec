#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"

// connections.yaml as a form shows it.

namespace weir::editor {

// What stands for a secret that is written out in the file.
constexpr const char* kMask = "••••";

struct ConnectionSettings {
  std::string name;
  std::string type;
  Value settings;  // Its locations lead nowhere.
  std::vector<Diagnostic> problems;
};

struct ConnectionsFile {
  std::string version;
  std::vector<ConnectionSettings> connections;
};

// An entry with kMask in the place of each secret.
Value Masked(Value settings);

ConnectionsFile ReadConnectionSettings(const graph::FlowOptions& options);

// `settings` holds the keys that change, with null for one to remove, or is null to remove them
// all. With an `environment`, only its own values change.
void EditConnection(const graph::FlowOptions& options, const std::string& version,
                    const std::string& name, const std::string& environment, const Value& settings);

}  // namespace weir::editor
