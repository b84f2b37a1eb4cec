#include "exec/job_inputs.h"

#include <algorithm>

#include "base/text.h"

namespace weir::exec {

uint32_t JobInputs::Add(protocol::Relation relation) {
  relations_.push_back(std::move(relation));
  return static_cast<uint32_t>(relations_.size() - 1);
}

uint32_t JobInputs::AddOutput(const graph::OutputRef& output) {
  const store::Result& result = results_[output.node].value();
  if (result.IsFused()) {
    const uint32_t relation = AddQuery(output.node, output.output);
    if (!Contains(inlined_, output.node)) inlined_.push_back(output.node);
    return relation;
  }
  const std::pair key(output.node, output.output);
  if (!added_.contains(key))
    added_.emplace(key, Add(services_.RowsOf(result.outputs.at(output.output))));
  return added_.at(key);
}

uint32_t JobInputs::AddQuery(size_t node, size_t query) {
  if (const auto known = added_.find({node, query}); known != added_.end()) return known->second;
  const graph::Node& owner = preparer_.nodes()[node];
  const plan::SqlTraits& traits = preparer_.traits()[node];
  const lang::Query& compiled = owner.code.queries.at(query);
  protocol::Relation relation{.sql = compiled.sql.text(),
                              .dynamic_pivot = traits.dynamic_pivots.at(query)};
  relation.may_collate = std::ranges::any_of(owner.macros, [&](size_t macro) {
    return Lower(services_.flow().macros[macro].statement).find("collate") != std::string::npos;
  });
  for (const plan::FileRead& file : traits.files) {
    const std::string downloads = services_.store().objects().staging_folder() + "/downloads";
    relation.files.push_back(
        {file.pattern, IsUrl(file.pattern) ? services_.remote_files().Fetch(
                                                 file, downloads, services_.parts().Find(owner.id))
                                           : file.pattern});
  }
  for (const lang::TableName& table : compiled.tables) {
    if (table.kind == lang::TableName::Kind::kOutput) {
      relation.tables.push_back({table.name, AddQuery(node, table.index)});
    } else if (table.kind == lang::TableName::Kind::kDatabase) {
      const protocol::LoadJob& load = loads_[table.index];
      relation.tables.push_back({table.name, Add({.path = load.path, .table = load.table})});
    } else if (table.kind == lang::TableName::Kind::kDatasource) {
      const graph::StoredTable& stored = owner.datasources.at(table.index).second;
      relation.tables.push_back({table.name, Add({stored.path, stored.schema})});
    } else if (traits.input_reads[table.index] > 0) {
      relation.tables.push_back({table.name, AddOutput(owner.inputs[table.index])});
    }
  }
  return added_[{node, query}] = Add(std::move(relation));
}

}  // namespace weir::exec
