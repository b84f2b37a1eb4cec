#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "team/auth/worker_sandbox.h"
#include "team/caller.h"

namespace weir {

// What one user gets of the server's items, for one flow.
struct FlowGrants {
  Value connections = Value::Map();                    // Entries as in connections.yaml.
  std::map<std::string, std::string> withheld;         // The types of those without Connect.
  std::map<std::string, std::string> connection_ids;   // Of both, by name.
  std::vector<std::string> datasource_outputs;
  std::function<StoredTable(const std::string&)> find_datasource;
};

// A team server's policy. A flow has its grants and the files of its own folder, and nothing else: no
// connections.yaml, no variable of the environment and no downloaded extension.
//
// A result's sources are the ids of the datasources and connections that it was computed from. An
// error that tells what only one user can see has that user's id as a source.
class TeamPolicy : public WorkerSandbox {
 public:
  TeamPolicy(const Caller& caller, const std::string& item, FlowGrants grants);

  bool KeepsFlowInFolder() const override { return true; }
  std::optional<Denial> DenyFile(const std::string& path, const ConnectionEntry* through) const override;
  std::optional<Denial> DenyLanguage(const Language& language) const override;
  std::optional<Denial> DenyDownloadedExtensions() const override;
  std::optional<Denial> DenyOwnConnections() const override;
  std::optional<Denial> DenyConnection(const std::string& name) const override;
  void RequireConnect(const std::string& name) const override;

  const Value* GivenConnections() const override { return &grants_.connections; }
  std::map<std::string, std::string> WithheldConnections() const override { return grants_.withheld; }
  InterpreterPaths ChooseInterpreters(InterpreterPaths written) const override;
  bool HasDatasources() const override { return true; }
  StoredTable FindDatasource(const std::string& reference) const override;

  std::optional<std::string> ExtractFileName() const override { return "extract.duckdb"; }
  std::string PlacePublishedFile(const std::string& written, const std::string& environment) const override;
  std::vector<std::string> DatasourceOutputs() const override { return grants_.datasource_outputs; }

  bool HidesResults() const override { return true; }
  SourceSet SourcesOf(const Node& node) const override;
  SourceSet SourcesOfConnection(const std::string& name) const override;
  std::function<bool(const std::string& sources)> MakeSourceCheck() const override;

 private:
  Caller caller_;
  FlowGrants grants_;
};

}  // namespace weir
