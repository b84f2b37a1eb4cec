#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/sources.h"
#include "graph/connections.h"
#include "lang/compile.h"

namespace weir {

enum class Keep { kAuto, kAll };

struct OutputRef {
  size_t node = 0;
  size_t output = 0;
};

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

// What makes a node a table of an extract. The rows of its one database read are its output.
struct ExtractTable {
  int64_t max_rows = 0;  // -1 for no limit.
  int64_t timeout_secs = 0;
  std::string cursor;  // Empty when it is always loaded whole.
  std::vector<std::string> key;
  int64_t overlap = 0;
  bool overlap_is_time = false;  // It is in seconds.
  bool keeps_deleted = false;
  bool reconciles = true;
};

// The input, and its column, for each of whose values a node runs.
struct PartitionKey {
  std::string slot;
  std::string column;
};

struct Node {
  std::string id;
  const Definition* definition = nullptr;
  bool built_in = false;
  bool keep = false;
  Arguments arguments;
  std::vector<OutputRef> inputs;           // What feeds each of `arguments.inputs`.
  std::vector<size_t> unconnected;         // Those of `inputs` that lead nowhere.
  std::vector<size_t> computed_variables;  // Those that it uses, as indexes into the flow's.
  std::vector<size_t> parents;             // The nodes behind all these, once each.
  std::vector<size_t> children;
  CompiledNode code;
  std::vector<std::pair<std::string, StoredTable>> datasources;  // By parameter.
  std::optional<ExtractTable> extracted;
  std::optional<PartitionKey> partitioned;
  std::optional<bool> cache;  // As written.
  int64_t timeout_secs = 0;   // Of one in another language; 0 for none.
  Value written_engine;
  std::string engine;  // The connection that runs it; empty for this machine.

  const std::vector<std::string>& outputs() const { return definition->outputs; }
  // Otherwise its code cannot stand inside another node's SQL.
  bool IsOneQuery() const {
    return definition->language == nullptr && !partitioned && engine.empty();
  }
  // Where to report a problem at `where`: a built-in template is no file of the user's.
  Location Blame(const Location& where) const {
    const bool unseen = where.file == nullptr || (built_in && where.file == definition->file);
    return unseen ? arguments.location : where;
  }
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
  Variables variables;
  std::vector<ComputedVariable> computed_variables;
  std::vector<std::string> extensions;
  std::map<std::string, std::string> interpreters;  // By language.
  Connections connections;
  std::vector<Instance> instances;
  std::vector<Node> nodes;
  std::vector<size_t> order;  // Parents first, and otherwise as written.
  std::optional<Publication> publication;
  std::optional<ExtractSettings> extract;  // When the file is an extract.
  std::shared_ptr<const Tenancy> tenancy;

  Sources sources;
  std::deque<Definition> definitions;
};

struct FlowOptions {
  std::string path = ".";  // A flow file, or a folder that holds one.
  std::string environment = "dev";
  std::vector<std::string> parameters;  // NAME=VALUE
  Unsaved unsaved;
  std::shared_ptr<const Tenancy> tenancy;  // On a team server.
};

// Whether `text` can name a node or an environment, and so a folder.
bool IsId(std::string_view text);

// Compiles a node with the values that the flow's variables have now.
void CompileNode(Flow& flow, size_t index, Problems& problems);

// From the flow's folder. On a team server it also holds the published file.
inline std::string ExportFolder(const std::string& environment) {
  return "exports/" + environment;
}

// The problem with a size such as "4GB"; empty when there is none.
std::string CheckMemoryLimit(std::string_view limit);

}  // namespace weir
