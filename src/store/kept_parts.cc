#include "store/kept_parts.h"

namespace weir::store {

std::vector<std::string> NodesWithKeptParts(Store& store, const FlowId& flow_id) {
  return store.database()
      .Query("SELECT DISTINCT node FROM parts WHERE flow = ? AND environment = ?", flow_id.flow,
             flow_id.environment)
      .All([](const Cursor& row) { return row.Text(0); });
}

std::vector<KeptPart> KeptPartsOf(Store& store, const FlowId& flow_id, const std::string& node,
                                  const std::string& sources) {
  return store.database()
      .Query(
          "SELECT key, object, rows, note, unused_since = 0, sources FROM parts "
          "WHERE flow = ? AND environment = ? AND node = ? ORDER BY rowid",
          flow_id.flow, flow_id.environment, node)
      .All([&](const Cursor& row) {
        KeptPart part{row.Text(0), row.Text(1), row.Integer(2), row.Text(3), row.Integer(4) != 0};
        if (row.Text(5) == sources &&
            (part.object.empty() || store.objects().IsIntact(part.object)))
          return part;
        return KeptPart{.key = part.key, .is_in_use = part.is_in_use};
      });
}

void ChangeKeptParts(Store& store, const FlowId& flow_id, int64_t run, const PartChange& change) {
  SqliteDatabase& database = store.database();
  const auto& [flow, environment] = flow_id;
  if (change.forgets_earlier) {
    database.Run("DELETE FROM parts WHERE flow = ? AND environment = ? AND node = ?", flow,
                 environment, change.node);
  }
  for (const KeptPart& part : change.added) {
    database.Run("REPLACE INTO parts VALUES (?, ?, ?, ?, ?, ?, 0, ?, CAST(? AS BLOB))", flow,
                 environment, change.node, part.key, part.object, part.rows, change.sources,
                 part.note);
  }
  const auto mark = [&](const std::string& key, int64_t unused_since) {
    database.Run(
        "UPDATE parts SET unused_since = ? WHERE flow = ? AND environment = ? AND node = ? "
        "AND key = ?",
        unused_since, flow, environment, change.node, key);
  };
  for (const std::string& key : change.no_longer_used) mark(key, run);
  for (const std::string& key : change.used_again) mark(key, 0);
  for (const std::string& key : change.removed) {
    database.Run("DELETE FROM parts WHERE flow = ? AND environment = ? AND node = ? AND key = ?",
                 flow, environment, change.node, key);
  }
}

}  // namespace weir::store
