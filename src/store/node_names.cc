#include "store/node_names.h"

#include <span>

#include "store/history.h"
#include "store/output_links.h"
#include "store/tables/accumulated_tables.h"

namespace weir::store {
namespace {

void RefileNode(SqliteDatabase& database, const std::string& flow, const std::string& from,
                const std::string& to) {
  for (const char* sql : {"UPDATE pointers SET node = ? WHERE node = ? AND flow = ?",
                          "UPDATE parts SET node = ? WHERE node = ? AND flow = ?",
                          "UPDATE last_reads SET node = ? WHERE node = ? AND flow = ?",
                          "UPDATE deliveries SET node = ? WHERE node = ? AND flow = ?",
                          "UPDATE retries SET node = ? WHERE node = ? AND flow = ?"}) {
    database.Run(sql, to, from, flow);
  }
  database.Run(
      "UPDATE run_nodes SET node = ? WHERE node = ? AND (SELECT flow FROM runs WHERE id = run) = ?",
      to, from, flow);
}

// The id that the node of the first rename ends with.
std::string FinalId(std::span<const NodeRename> renames) {
  std::string id = renames[0].from;
  for (const NodeRename& rename : renames) {
    if (rename.from == id) id = rename.to;
  }
  return id;
}

}  // namespace

bool HasPast(Store& store, const std::string& flow, const std::string& id) {
  for (const FlowId& owner : ListTableOwners(store.project_folder())) {
    const auto is_its = [&](const auto& entry) {
      return entry.first == id || entry.first.starts_with(id + "/");
    };
    if (owner.flow == flow &&
        std::ranges::any_of(AccumulatedTables(store, owner).records(), is_its))
      return true;
  }
  // '0' is the character after '/'.
  return store.database()
      .Query(
          "SELECT 1 FROM pointers WHERE flow = ?1 "
          "AND (node = ?2 OR node > ?2 || '/' AND node < ?2 || '0') UNION ALL "
          "SELECT 1 FROM run_nodes JOIN runs ON id = run WHERE flow = ?1 "
          "AND (node = ?2 OR node > ?2 || '/' AND node < ?2 || '0')",
          flow, id)
      .Next();
}

void MoveResults(Store& store, const std::string& flow, const NodeRename& rename) {
  const std::string no_id = ".";
  RefileNode(store.database(), flow, rename.to, no_id);
  RefileNode(store.database(), flow, rename.from, rename.to);
  RefileNode(store.database(), flow, no_id, rename.from);
}

void MoveTables(Store& store, const std::string& flow, const std::vector<NodeRename>& renames) {
  for (const FlowId& owner : ListTableOwners(store.project_folder())) {
    if (owner.flow != flow) continue;
    AccumulatedTables tables(store, owner);
    for (const NodeRename& rename : renames) tables.Exchange(rename.from, tables, rename.to);
    tables.Save();
  }
}

void MoveOutputLinks(Store& store, const FlowId& flow_id, const std::vector<NodeRename>& renames) {
  const auto change_links = [&](const std::string& environment, bool adds) {
    const auto results = store.CurrentResults({flow_id.flow, environment});
    OutputLinks links(store, flow_id.flow);
    for (size_t i = 0; i < renames.size(); ++i) {
      const auto found = results.find(FinalId(std::span(renames).subspan(i)));
      if (found == results.end()) continue;
      // Asked before a link goes, since after that its file would have to be read through.
      const bool is_intact = store.IsIntact(found->second);
      if (adds && !is_intact) continue;
      const NodeChange change = adds ? NodeChange{found->first, nullptr, &found->second}
                                     : NodeChange{renames[i].from, &found->second, nullptr};
      links.Claim(change);
      links.Update(change);
    }
  };
  for (const std::string& environment : ListEnvironments(store, flow_id.flow))
    change_links(environment, false);
  change_links(flow_id.environment, true);
  store.objects().RecordVerified();
}

}  // namespace weir::store
