#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/sources.h"
#include "graph/connections.h"
#include "graph/node.h"
#include "lang/macros.h"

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

// The nodes of an entry with `for_each`: each id, with the values that it stands for.
using Members = std::vector<std::pair<std::string, lang::Variables>>;

// One use of a component, or an entry with `for_each`. Its nodes are in the flow, with ids such as
// `report/total` or `report/North`.
struct Instance {
  std::string id;
  Value outputs;  // Each name with the output of one of those nodes.
  bool keep = false;
  std::optional<Members> members;    // With these it has no outputs.
  std::vector<std::string> unwired;  // The inputs that `in` leaves to the node of their name.
  std::string scope;                 // What the ids beside it start with.
  Location location;
};

// The files that a flow discovers, by the id that each would have in lower case. An id with several
// files is an error once it is used.
struct FoundFiles {
  using ById = std::map<std::string, std::vector<std::string>>;

  ById code;  // From the flow's folder.
  ById data;  // From its resources.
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

constexpr const char* kDefaultFlow = "flow.yaml";
constexpr const char* kDefaultExtract = "extract.toml";
// Where the editor keeps the positions of nodes.
constexpr const char* kLayoutFile = "layout.json";

// Where a flow is.
struct FlowFile {
  std::string folder;  // Absolute.
  std::string name;  // A folder without one goes by kDefaultFlow, so it keeps all when it gets one.
};

// A flow as it stands in one environment. If loading found errors, any part may be missing.
struct Flow {
  Flow() = default;
  // Not copyable: its parts point into `sources` and `definitions`.
  Flow(Flow&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque's allocates.

  FlowFile file;
  std::string home;  // The folder with its results and connections.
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
  std::optional<FoundFiles> found;  // If it discovers its nodes.
  std::vector<lang::Macro> macros;  // Each comes after those that it calls.
  // For each: whether it is checked, and known to the worker. A flow that lists its nodes uses only
  // those that they call, since its macros/ may be there for something else.
  std::vector<bool> uses_macro;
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
  std::string
      home;  // For a copy of a project: the original, whose results and connections it uses.
  std::shared_ptr<const HostPolicy> host = HostPolicy::OwnMachine();
};

// Its name without the extension, as "orders" for data/orders.csv.gz.
std::string IdOfFile(const std::string& path);

// Whether `text` can name a node or an environment, and so a folder.
bool IsId(std::string_view text);

// From the flow's folder.
inline std::string ExportFolder(const std::string& environment) {
  return "exports/" + environment;
}

// The problem with a size such as "4GB"; empty when there is none.
std::string CheckMemoryLimit(std::string_view limit);

}  // namespace weir::graph
