#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/value.h"
#include "lang/languages.h"

namespace weir::protocol {
struct Settings;
}  // namespace weir::protocol

namespace weir::store {
class Store;
}  // namespace weir::store

namespace weir::graph {

struct ConnectionEntry;
struct Flow;
struct Node;

// The rows of a datasource at one moment.
struct StoredTable {
  std::string path;  // Another with each write.
  std::string schema;
  std::shared_ptr<void> lease;  // Keeps the file in place.
  std::string item;             // The datasource's id.
};

// Why a host does not allow something, in its own words.
struct Denial {
  std::string message;
  std::string hint;
};

// Ids of the host's items that something was computed from. They decide who may see it.
using SourceSet = std::set<std::string>;
using InterpreterPaths = std::map<std::string, std::string>;  // By language.

// All that depends on where a flow runs, and for whom. As it stands here, it is the policy of one's
// own machine: everything is allowed, and nothing is hidden. A server overrides it.
class HostPolicy {
 public:
  HostPolicy() = default;
  HostPolicy(const HostPolicy&) = delete;
  HostPolicy& operator=(const HostPolicy&) = delete;
  virtual ~HostPolicy() = default;

  static const std::shared_ptr<const HostPolicy>& OwnMachine();

  // What a flow may name.

  // Whether its code and its `resources` must be inside its folder.
  virtual bool KeepsFlowInFolder() const { return false; }
  // A file, glob or URL that SQL reads, through that connection or through none.
  virtual std::optional<Denial> DenyFile(const std::string& /*path*/,
                                         const ConnectionEntry* /*through*/) const {
    return {};
  }
  virtual std::optional<Denial> DenyLanguage(const lang::Language& /*language*/) const {
    return {};
  }
  virtual std::optional<Denial> DenyDownloadedExtensions() const { return {}; }
  // A connection that an extract declares itself.
  virtual std::optional<Denial> DenyOwnConnections() const { return {}; }
  virtual std::optional<Denial> DenyConnection(const std::string& /*name*/) const { return {}; }
  // Throws unless the user may test that connection, or look into it.
  virtual void RequireConnect(const std::string& /*name*/) const {}

  // What a flow is given.

  // Entries that take the place of connections.yaml. Null for that file.
  virtual const Value* GivenConnections() const { return nullptr; }
  // By name, the types of those that exist and that this user may not use.
  virtual std::map<std::string, std::string> WithheldConnections() const { return {}; }
  virtual InterpreterPaths ChooseInterpreters(InterpreterPaths written) const { return written; }
  // Whether there are datasources. Any output may then become one before the flow runs again.
  virtual bool HasDatasources() const { return false; }
  // By id or name. Throws when there is none that the user may read.
  virtual StoredTable FindDatasource(const std::string& reference) const;

  // Where its rows go.

  // The name of the file that every extract publishes; nothing when each names its own.
  virtual std::optional<std::string> ExtractFileName() const { return {}; }
  virtual std::string PlacePublishedFile(const std::string& written,
                                         const std::string& /*environment*/) const {
    return written;
  }
  // The outputs that datasources are written from, as `node` or `node.output`.
  virtual std::vector<std::string> DatasourceOutputs() const { return {}; }

  // Who may see its results.

  virtual bool HidesResults() const { return false; }
  // Those that the node itself uses.
  virtual SourceSet SourcesOf(const Node& /*node*/) const { return {}; }
  virtual SourceSet SourcesOfConnection(const std::string& /*name*/) const { return {}; }
  virtual bool IsDeleted(const std::string& /*source*/) const { return false; }
  // For a store, and so for one thread. Null when the user may read everything.
  virtual std::function<bool(const std::string& sources)> MakeSourceCheck() const { return {}; }

  // What its workers can reach.

  // For all that is temporary; empty for the system's folder.
  virtual std::string TemporaryFolder() const { return {}; }
  virtual void Confine(protocol::Settings& /*settings*/) const {}
  // Lets a confined worker into what this flow needs, also to run it if it `writes`.
  virtual void LetIn(const Flow& /*flow*/, store::Store& /*store*/, bool /*writes*/,
                     protocol::Settings& /*settings*/) const {}
};

}  // namespace weir::graph
