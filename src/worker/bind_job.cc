#include <algorithm>

#include "base/diagnostic.h"
#include "protocol/schema.h"
#include "worker/accumulate/table_columns.h"
#include "worker/formats/exact_parquet.h"
#include "worker/jobs.h"
#include "worker/relations.h"

namespace weir::worker {
namespace {

protocol::BoundRelation Bind(Connection& connection, protocol::Relation relation,
                             const std::vector<protocol::BoundRelation>& earlier) {
  std::vector<Column> given;
  if (!relation.schema.empty()) given = protocol::StoredColumns(relation.schema);
  if (relation.sql.empty()) return {given};
  protocol::BoundRelation bound;
  std::vector<protocol::Relation> all;
  for (protocol::TableBinding& table : relation.tables) {
    const std::vector<Column>& columns = earlier.at(table.relation).columns;
    if (columns.empty()) return bound;
    table.relation = static_cast<uint32_t>(all.size());
    all.push_back({.sql = RowOfNulls(columns)});
  }
  const auto last = static_cast<uint32_t>(all.size());
  all.push_back(std::move(relation));
  try {
    Relations relations(connection, std::move(all));
    bound.columns = connection.Describe(relations.Query(last));
    std::erase_if(given,
                  [&](const Column& it) { return FindByName(bound.columns, it.name) != nullptr; });
    bound.columns.insert(bound.columns.end(), given.begin(), given.end());
  } catch (const JobError& error) {
    bound.failure = error.failure();
  } catch (const Error& error) {
    bound.failure = protocol::Failure{.message = error.what()};
  }
  return bound;
}

}  // namespace

protocol::BoundRelations RunBindJob(Connection& connection, const protocol::BindJob& job) {
  protocol::BoundRelations bound;
  for (const protocol::Relation& relation : job.relations)
    bound.relations.push_back(Bind(connection, relation, bound.relations));
  return bound;
}

}  // namespace weir::worker
