#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/value.h"

namespace weir {

// The rows of a datasource at one moment.
struct StoredTable {
  std::string path;  // Another with each write.
  std::string schema;
  std::shared_ptr<void> lease;  // Keeps the file in place.
  std::string item;             // The datasource's id.
};

// What every worker of a team server keeps to.
struct WorkerLimits {
  uint64_t memory_bytes = 0;
  bool is_trusted = false;              // It may run where the kernel has no Landlock.
  std::vector<std::string> also_reads;  // Folders of drivers.
};

// What a team server gives a flow, for one user. Such a flow has nothing else but the files of its
// own folder: no connections.yaml, no variable of the environment and no downloaded extension.
struct Tenancy {
  Value connections = Value::Map();             // Entries as in connections.yaml.
  std::map<std::string, std::string> withheld;  // The types of those that the user may not use.
  // By id or name. Throws when there is none that the user may read.
  std::function<StoredTable(const std::string&)> find_datasource;
  // A result's sources are the ids of the datasources and connections that it was computed from. An
  // error that tells what only one user can see has that user's id as a source.
  std::string user;
  std::map<std::string, std::string> connection_items;       // Their ids, by name.
  std::function<bool(const std::string& sources)> may_read;  // All of them; spaces separate them.
  std::vector<std::string> published_outputs;  // Those that datasources are written from.
  bool may_read_urls = false;
  std::map<std::string, std::string> interpreters;  // Of the only languages that are allowed.
  std::string temporary;  // A folder that no other user's worker can reach.
  WorkerLimits limits;
};

}  // namespace weir
