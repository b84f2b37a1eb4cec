#include "exec/database_snapshots.h"
#include "sql/dialect_traits.h"

#include <fmt/core.h>

namespace weir::exec {

DatabaseSnapshots::DatabaseSnapshots(RunServices& services, const std::vector<bool>& included)
    : services_(services) {
  const graph::Flow& flow = services.flow();
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    const graph::Node& node = flow.nodes[i];
    if (!included[i] || !node.kind_traits().connection.empty()) continue;
    const auto* table = std::get_if<graph::ExtractTableNode>(&node.kind);
    for (const lang::DatabaseRead& read : node.code.reads) {
      const graph::ConnectionEntry& connection = flow.connections.Get(read.connection);
      if (!sql::TraitsOf(connection.endpoint.value().dialect).connection.has_snapshots) continue;
      Shared& shared = by_connection_[read.connection];
      shared.nodes.insert(i);
      const bool asks_again = table != nullptr ? !table->incremental.cursor.empty()
                                               : node.HasTable(TableMode::kIncremental);
      shared.queries += asks_again ? 2 : 1;
      shared.timeout_secs = std::max(
          shared.timeout_secs, table != nullptr ? table->timeout_secs : connection.timeout_secs);
    }
  }
  std::erase_if(by_connection_, [](const auto& entry) { return entry.second.queries == 1; });
}

void DatabaseSnapshots::Assign(const graph::Node& node, Attempt& attempt) const {
  for (size_t i = 0; i < attempt.loads.size(); ++i) {
    const auto shared = by_connection_.find(node.code.reads[attempt.reads[i]].connection);
    if (shared == by_connection_.end() || !shared->second.nodes.contains(attempt.node)) continue;
    attempt.loads[i].snapshot = {shared->first, shared->second.timeout_secs};
    attempt.loads[i].closes_file = attempt.job && services_.is_confined();
  }
}

std::optional<protocol::Failure> DatabaseSnapshots::Check(const protocol::LoadJob& load,
                                                          const protocol::Transferred& loaded) {
  if (load.snapshot.name.empty()) return std::nullopt;
  std::string& moment = by_connection_.at(load.snapshot.name).moment;
  if (moment.empty()) moment = loaded.moment;
  if (moment == loaded.moment) return std::nullopt;
  return protocol::Failure{
      fmt::format("the snapshot of '{}' ended early, with a failed query or worker, so these rows "
                  "are not of the same moment as those that were read before",
                  load.snapshot.name),
      "run again"};
}

void DatabaseSnapshots::Release(size_t node) {
  for (auto& [name, shared] : by_connection_) {
    if (shared.nodes.erase(node) > 0 && shared.nodes.empty()) services_.worker().EndSnapshot(name);
  }
}

}  // namespace weir::exec
