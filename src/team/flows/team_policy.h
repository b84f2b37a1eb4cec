#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "team/auth/worker_sandbox.h"
#include "team/caller.h"

namespace weir::team {

// What one user gets of the server's items, for one flow.
struct FlowGrants {
  Value connections = Value::Map();                   // Entries as in connections.yaml.
  std::map<std::string, std::string> withheld;        // The types of those without Connect.
  std::map<std::string, std::string> connection_ids;  // Of both, by name.
  std::vector<std::string> datasource_outputs;
  std::function<graph::StoredTable(const std::string&)> find_datasource;
};

// A team server's policy. A flow has its grants and the files of its own folder, and nothing else:
// no connections.yaml, no variable of the environment and no downloaded extension.
//
// A result's sources are the ids of the datasources and connections that it was computed from. An
// error that tells what only one user can see has that user's id as a source.
class TeamPolicy : public WorkerSandbox {
 public:
  TeamPolicy(const Caller& caller, const std::string& item, FlowGrants grants);

  bool KeepsFlowInFolder() const override { return true; }
  std::optional<graph::Denial> DenyFile(const std::string& path,
                                        const graph::ConnectionEntry* through) const override;
  std::optional<graph::Denial> DenyLanguage(const lang::Language& language) const override;
  std::optional<graph::Denial> DenyDownloadedExtensions() const override;
  std::optional<graph::Denial> DenyOwnConnections() const override;
  std::optional<graph::Denial> DenyConnection(const std::string& name) const override;
  void RequireConnect(const std::string& name) const override;

  const Value* GivenConnections() const override { return &grants_.connections; }
  std::map<std::string, std::string> WithheldConnections() const override {
    return grants_.withheld;
  }
  graph::InterpreterPaths ChooseInterpreters(graph::InterpreterPaths written) const override;
  bool HasDatasources() const override { return true; }
  graph::StoredTable FindDatasource(const std::string& reference) const override;

  std::optional<std::string> ExtractFileName() const override { return "extract.duckdb"; }
  std::string PlacePublishedFile(const std::string& written,
                                 const std::string& environment) const override;
  std::vector<std::string> DatasourceOutputs() const override { return grants_.datasource_outputs; }

  bool HidesResults() const override { return true; }
  graph::SourceSet SourcesOf(const graph::Node& node) const override;
  graph::SourceSet SourcesOfConnection(const std::string& name) const override;
  bool IsDeleted(const std::string& source) const override;
  std::function<bool(const std::string& sources)> MakeSourceCheck() const override;

 private:
  Caller caller_;
  FlowGrants grants_;
};

}  // namespace weir::team
