#include "worker/publish/row_removal.h"

#include <fmt/core.h>

#include "worker/publish/storage_info.h"

namespace weir::worker {
namespace {

using protocol::RowRange;

// `removed` is in order.
std::vector<RowRange> Without(const RowRange& rows, const std::vector<RowRange>& removed) {
  std::vector<RowRange> rest;
  uint64_t next = rows.begin;
  for (const RowRange& range : removed) {
    if (range.end <= next || range.begin >= rows.end) continue;
    if (range.begin > next) rest.push_back({next, range.begin});
    next = range.end;
  }
  if (next < rows.end) rest.push_back({next, rows.end});
  return rest;
}

}  // namespace

std::vector<RowRange> RemoveRows(Connection& connection, const std::string& table,
                                 const std::vector<RowRange>& removed) {
  std::vector<RowRange> dropped;
  std::vector<RowRange> moved;
  std::vector<std::string> statements;
  RowRange group;
  for (const uint64_t size : RowGroupSizes(connection, table)) {
    group = {group.end, group.end + size};
    const std::vector<RowRange> rest = Without(group, removed);
    if (rest == std::vector{group}) continue;
    // The later storage versions keep the gaps that dropped groups leave among the rowids.
    const uint64_t gaps =
        std::stoull(connection.FetchValue(
            fmt::format("SELECT id::VARCHAR FROM (SELECT rowid AS id FROM {} LIMIT 1 OFFSET {})",
                        table, group.begin))) -
        group.begin;
    const auto rows = [&](const RowRange& range) {
      return fmt::format("FROM {} WHERE rowid >= {} AND rowid < {}", table, range.begin + gaps,
                         range.end + gaps);
    };
    for (const RowRange& range : rest) {
      statements.push_back(fmt::format("INSERT INTO {} {}", table, rows(range)));
      moved.push_back(range);
    }
    statements.push_back("DELETE " + rows(group));
    dropped.push_back(group);
  }
  for (const std::string& statement : statements) connection.Execute(statement);
  std::vector<RowRange> order = Without({0, group.end}, dropped);
  order.insert(order.end(), moved.begin(), moved.end());
  return order;
}

}  // namespace weir::worker
