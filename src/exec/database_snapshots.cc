#include "exec/database_snapshots.h"
#include "sql/dialect_traits.h"

#include <fmt/core.h>

namespace weir {

Snapshots::Snapshots(OpenFlow& open, const std::vector<bool>& included) : open_(open) {
  const Flow& flow = open.flow();
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    const Node& node = flow.nodes[i];
    if (!included[i] || !node.engine.empty()) continue;
    for (const DatabaseRead& read : node.code.reads) {
      const ConnectionEntry& connection = flow.connections.Get(read.connection);
      if (!TraitsOf(connection.endpoint.value().dialect).connection.has_snapshots) continue;
      Shared& shared = by_connection_[read.connection];
      shared.nodes.insert(i);
      shared.queries += node.extracted && !node.extracted->cursor.empty() ? 2 : 1;
      shared.timeout_secs =
          std::max(shared.timeout_secs,
                   node.extracted ? node.extracted->timeout_secs : connection.timeout_secs);
    }
  }
  std::erase_if(by_connection_, [](const auto& entry) { return entry.second.queries == 1; });
}

void Snapshots::Assign(Attempt& attempt) const {
  const Node& node = open_.flow().nodes[attempt.node];
  for (size_t i = 0; i < attempt.loads.size(); ++i) {
    const auto shared = by_connection_.find(node.code.reads[i].connection);
    if (shared == by_connection_.end() || !shared->second.nodes.contains(attempt.node)) continue;
    attempt.loads[i].snapshot = {shared->first, shared->second.timeout_secs};
    attempt.loads[i].closes_file = !node.extracted && open_.flow().tenancy;
  }
}

std::optional<Failure> Snapshots::Check(const LoadJob& load, const Transferred& loaded) {
  if (load.snapshot.name.empty()) return std::nullopt;
  std::string& moment = by_connection_.at(load.snapshot.name).moment;
  if (moment.empty()) moment = loaded.moment;
  if (moment == loaded.moment) return std::nullopt;
  return Failure{
      fmt::format("the snapshot of '{}' ended early, with a failed query or worker, so these rows "
                  "are not of the same moment as those that were read before",
                  load.snapshot.name),
      "run again"};
}

void Snapshots::Release(size_t node) {
  for (auto& [name, shared] : by_connection_) {
    if (shared.nodes.erase(node) > 0 && shared.nodes.empty()) open_.worker().EndSnapshot(name);
  }
}

}  // namespace weir
