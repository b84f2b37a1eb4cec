#include "store/last_reads.h"

namespace weir::store {

void ForgetLastReads(Store& store, const FlowId& flow_id) {
  store.EndSnapshot();
  store.database().Run("DELETE FROM last_reads WHERE flow = ? AND environment = ?", flow_id.flow,
                       flow_id.environment);
  store.BeginSnapshot();
}

void AddLastRead(Store& store, const FlowId& flow_id, const std::string& node, int64_t result) {
  store.database().Run("REPLACE INTO last_reads VALUES (?, ?, ?, ?)", flow_id.flow,
                       flow_id.environment, node, result);
}

std::optional<Result> FindLastRead(Store& store, const FlowId& flow_id, const std::string& node,
                                   const std::string& key) {
  const std::optional<int64_t> id =
      store.database()
          .Query("SELECT result FROM last_reads WHERE flow = ? AND environment = ? AND node = ?",
                 flow_id.flow, flow_id.environment, node)
          .First([](const Cursor& row) { return row.Integer(0); });
  return id ? store.FindResult(key, *id) : std::nullopt;
}

}  // namespace weir::store
