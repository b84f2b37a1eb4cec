#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/sources.h"
#include "graph/connections.h"
#include "graph/node.h"

namespace weir::graph {

enum class Keep { kAuto, kAll };

struct VariableType {
  Value::Kind kind = Value::Kind::kText;
  bool is_list = false;
};

// A variable that takes its value from the one row of a node's output.
struct ComputedVariable {
  std::string name;
  VariableType type;
  Value node;  // As written.
  Value column;
  OutputRef from;
};

// One use of a component. Its nodes are in the flow, with ids such as `report/total`.
struct Instance {
  std::string id;
  Value outputs;  // Each name with the output of one of those nodes.
  bool keep = false;
};

struct PublishedTable {
  std::string name;
  Value node;  // As written.
  OutputRef from;
};

struct Publication {
  std::string path;  // As written for this environment.
  std::string storage_version;
  std::vector<PublishedTable> tables;
  Location location;
  // With these, the tables are views in a cluster, and `path` only names the two in messages.
  std::string connection;
  std::string schema;
};

struct ExtractSettings {
  int64_t generations = 3;  // How many earlier files are kept.
  bool fail_on_drift = false;
  int64_t parallel = 4;
};

constexpr const char* kDefaultExtract = "extract.toml";
// Where the editor keeps the positions of nodes.
constexpr const char* kLayoutFile = "layout.json";

// Where a flow is.
struct FlowFile {
  std::string folder;  // Absolute.
  std::string name;
};

// A flow as it stands in one environment. If loading found errors, any part may be missing.
struct Flow {
  Flow() = default;
  // Not copyable: its parts point into `sources` and `definitions`.
  Flow(Flow&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque's allocates.

  FlowFile file;
  std::string environment;
  std::string resources;  // Absolute; relative file names start here.
  Keep keep = Keep::kAuto;
  std::string timezone;
  std::string memory_limit;
  Value engine;
  lang::Variables variables;
  std::vector<ComputedVariable> computed_variables;
  std::vector<std::string> extensions;
  InterpreterPaths interpreters;
  Connections connections;
  std::vector<Instance> instances;
  std::vector<Node> nodes;
  std::vector<size_t> order;  // Parents first, and otherwise as written.
  std::optional<Publication> publication;
  std::optional<ExtractSettings> extract;  // When the file is an extract.
  std::shared_ptr<const HostPolicy> host = HostPolicy::OwnMachine();

  Sources sources;
  std::deque<lang::Definition> definitions;
};

struct FlowOptions {
  std::string path = ".";  // A flow file, or a folder that holds one.
  std::string environment = "dev";
  std::vector<std::string> parameters;  // NAME=VALUE
  Unsaved unsaved;
  std::shared_ptr<const HostPolicy> host = HostPolicy::OwnMachine();
};

// Whether `text` can name a node or an environment, and so a folder.
bool IsId(std::string_view text);

// From the flow's folder.
inline std::string ExportFolder(const std::string& environment) {
  return "exports/" + environment;
}

// The problem with a size such as "4GB"; empty when there is none.
std::string CheckMemoryLimit(std::string_view limit);

}  // namespace weir::graph
