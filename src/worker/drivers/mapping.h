#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "sql/endpoint.h"
#include "worker/drivers/source_column.h"
#include "worker/duck/connection.h"

// What drivers have in common as they turn a database's terms into DuckDB's.

namespace weir::worker {

// Each of `mapped` is a driver's own description of a column.
template <class Mapped>
std::vector<SourceColumn> ColumnsOf(const std::vector<Mapped>& mapped) {
  std::vector<SourceColumn> columns;
  columns.reserve(mapped.size());
  for (const Mapped& each : mapped) columns.push_back(each.column);
  return columns;
}

// Inside the text that DuckDB casts to a list, a struct or a map.
inline std::string QuoteMember(const std::string& text) {
  return "'" + ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "'", "\\'") + "'";
}

inline void RefuseOptions(const sql::Endpoint& endpoint) {
  if (!endpoint.options.empty())
    throw JobError("the URL has the unknown option '" + endpoint.options[0].name + "'");
}

}  // namespace weir::worker
