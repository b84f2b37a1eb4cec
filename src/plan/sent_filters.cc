#include "plan/sent_filters.h"

namespace weir::plan {

sql::RowFilter FilterOfReaders(const CheckedFlow& checked, size_t node) {
  const std::vector<graph::Node>& nodes = checked.flow().nodes;
  const graph::Node& load = nodes[node];
  const SqlTraits& traits = checked.traits()[node];
  if (load.code.reads.size() != 1 || load.code.reads[0].query || load.code.queries.size() != 1 ||
      !traits.passes_table || !load.inputs.empty()) {
    return {};
  }
  std::optional<sql::RowFilter> needed;
  for (const size_t child : load.children) {
    const graph::Node& reader = nodes[child];
    if (!reader.IsOneQuery() || !reader.computed_variables.empty() ||
        !checked.faults().IsUsable(child))
      return {};
    for (size_t input = 0; input < reader.inputs.size(); ++input) {
      if (reader.inputs[input].node != node) continue;
      const std::map<size_t, sql::RowFilter>& filters = checked.traits()[child].input_filters;
      const sql::RowFilter own = filters.contains(input) ? filters.at(input) : sql::RowFilter();
      needed = needed ? sql::EitherOf(std::move(*needed), own) : own;
    }
  }
  return traits.fetches[0].OnFetchedColumns(needed.value_or(sql::RowFilter()));
}

}  // namespace weir::plan
