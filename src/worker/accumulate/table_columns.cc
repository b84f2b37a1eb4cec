#include "worker/accumulate/table_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/exact/exact_types.h"
#include "worker/formats/exact_parquet.h"

namespace weir::worker {
namespace {

// Types of one family have a wider one in common.
std::string FamilyOf(const std::string& text) {
  const lang::Type type = lang::ParseType(text);
  if (RoomOf(type)) return "number";
  if (protocol::IsTemporal({{}, text})) return "moment";
  return IsOneOf(type.name, "varchar enum json") ? "text"
         : type.name == "array"                  ? "list"
                                                 : type.name;
}

// The first that `condition` holds for, as text.
std::optional<std::string> FindValue(Connection& connection, const ColumnToUnite& side,
                                     const std::string& condition) {
  const std::vector<Row> found = connection.Fetch(
      fmt::format("SELECT CAST({0} AS VARCHAR) FROM {1} WHERE {0} IS NOT NULL AND {2} LIMIT 1",
                  lang::QuoteName(side.name), side.rows, condition));
  return found.empty() ? std::nullopt : found[0][0];
}

// The type of a column without a value is a guess, so it gives way. An earlier one never narrows.
std::vector<ColumnToUnite> SidesThatCount(Connection& connection,
                                          std::vector<ColumnToUnite> sides) {
  const ColumnToUnite first = sides[0];
  std::erase_if(sides,
                [&](const ColumnToUnite& side) { return !FindValue(connection, side, "true"); });
  if (sides.empty() ||
      (sides[0].rows != first.rows && FamilyOf(sides[0].type) == FamilyOf(first.type)))
    sides.insert(sides.begin(), first);
  return sides;
}

bool HaveOneType(const std::vector<ColumnToUnite>& sides) {
  return std::ranges::count(sides, sides[0].type, &ColumnToUnite::type) == std::ssize(sides);
}

std::string WiderType(Connection& connection, const std::vector<ColumnToUnite>& sides) {
  std::set<std::string> families;
  std::vector<std::string> types;
  std::vector<std::string> nulls;
  bool is_text_exact = true;
  for (const ColumnToUnite& side : sides) {
    families.insert(FamilyOf(side.type));
    if (!Contains(types, side.type))
      nulls.push_back("SELECT NULL::" + types.emplace_back(side.type));
    is_text_exact &= side.type != "BLOB" && lang::ParseType(side.type).children.empty();
  }
  if (families.contains("text") && is_text_exact) return "VARCHAR";
  if (families.size() > 1) {
    throw JobError(fmt::format("column '{}' cannot hold values of the types {} together",
                               sides[0].name, Join(types, " and ")),
                   "cast it to the type that it had, or give it a new name");
  }
  if (std::optional<std::string> exact = FindExactType(sides, connection)) return std::move(*exact);
  return connection.Describe(Join(nulls, " UNION ALL ")).at(0).type;
}

std::string UniteTypes(Connection& connection, std::vector<ColumnToUnite> sides) {
  if (!HaveOneType(sides)) sides = SidesThatCount(connection, std::move(sides));
  if (HaveOneType(sides)) return sides[0].type;
  std::string type = WiderType(connection, sides);
  for (const ColumnToUnite& side : sides) {
    if (side.type == type || type == "VARCHAR") continue;
    const std::optional<std::string> changed =
        FindValue(connection, side,
                  fmt::format("TRY(CAST({} AS {})) IS DISTINCT FROM {}", ExactCast(side, type),
                              side.type, lang::QuoteName(side.name)));
    if (!changed) continue;
    throw JobError(fmt::format("column '{}' would have to be a {}, which changes its value {}",
                               side.name, type, Head(*changed, 80)),
                   "cast it to a type that holds the old values and the new ones, such as VARCHAR");
  }
  return type;
}

}  // namespace

const Column* FindByName(const std::vector<Column>& columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const Column& column) { return SameWord(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

std::vector<Column> UniteTableColumns(Connection& connection,
                                      std::span<const protocol::Relation> sides) {
  std::vector<Column> united;
  std::map<std::string, std::vector<ColumnToUnite>> by_name;
  for (const protocol::Relation& side : sides) {
    const std::string rows = "(" + ReadParquet(side) + ")";
    for (const Column& column : protocol::StoredColumns(side.schema)) {
      std::vector<ColumnToUnite>& same = by_name[Lower(column.name)];
      if (same.empty()) united.push_back(column);
      same.push_back({column.name, column.type, rows});
    }
  }
  for (Column& column : united)
    column.type = UniteTypes(connection, by_name.at(Lower(column.name)));
  return united;
}

std::string InColumns(const std::string& rows, const std::vector<Column>& own,
                      const std::vector<Column>& wanted, const std::string& more) {
  std::vector<std::string> values;
  for (const Column& column : wanted) {
    const Column* had = FindByName(own, column.name);
    const std::string name = lang::QuoteName(column.name);
    values.push_back((had == nullptr             ? "NULL::" + column.type
                      : had->type == column.type ? name
                                                 : ExactCast({had->name, had->type}, column.type)) +
                     " AS " + name);
  }
  return fmt::format("SELECT {}{} FROM ({})", Join(values, ", "), more, rows);
}

}  // namespace weir::worker
