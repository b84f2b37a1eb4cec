#include "exec/column_drift.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir::exec {
namespace {

std::string TypeOf(const std::vector<protocol::LoadedColumn>& columns, const std::string& name) {
  for (const protocol::LoadedColumn& column : columns) {
    if (SameWord(column.name, name)) return column.type;
  }
  return {};
}

}  // namespace

std::string Drift::Describe() const {
  const std::string types = before.empty() || now.empty() ? before + now : before + " to " + now;
  return fmt::format("{}.{} was {} ({})", table, column, change(), types);
}

std::vector<Drift> FindDrift(const protocol::LoadedTable& before,
                             const std::vector<protocol::LoadedColumn>& now) {
  std::vector<Drift> drift;
  for (const protocol::LoadedColumn& column : now) {
    const std::string type = TypeOf(before.columns, column.name);
    if (type != column.type) drift.push_back({before.name, column.name, type, column.type});
  }
  for (const protocol::LoadedColumn& column : before.columns) {
    if (TypeOf(now, column.name).empty())
      drift.push_back({before.name, column.name, column.type, ""});
  }
  return drift;
}

}  // namespace weir::exec
