#include "sql/lineage/scope.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "sql/functions.h"

namespace weir::sql::lineage {
namespace {

using Parts = std::span<const std::string>;

struct Match {
  TracedColumn column;
  bool is_certain = true;
  bool is_alias = false;
};

std::optional<Match> FindQualified(const Scope& scope, Parts parts) {
  if (parts.size() < 2) return std::nullopt;
  const Columns table = ColumnsOfTable(scope, parts[0]);
  const std::optional<TracedColumn> column = FindPossible(table, parts[1]);
  if (!column) return std::nullopt;
  return Match{FieldOf(*column, parts.subspan(2))};
}

std::optional<Match> FindAlias(const Scope& scope, Parts parts) {
  const TracedColumn* alias = FindNamed(scope.aliases, parts[0]);
  if (alias == nullptr && parts.size() > 1 && SameWord(parts[0], "alias"))
    return FindAlias(scope, parts.subspan(1));
  if (alias == nullptr) return std::nullopt;
  return Match{.column = FieldOf(*alias, parts.subspan(1)), .is_alias = true};
}

// A table's name stands for its row.
std::optional<Match> FindRow(const Scope& scope, Parts parts) {
  const Columns table = ColumnsOfTable(scope, parts[0]);
  if (table.empty() || parts.size() > 1) return std::nullopt;
  return Match{{parts[0], CausesOf(table), TracedColumn::Form::kStruct, table}};
}

std::optional<Match> FindColumn(const Scope& scope, Parts parts) {
  if (std::optional<Match> match = FindQualified(scope, parts)) return match;
  if (scope.prefers_aliases && !scope.is_in_aggregate) {
    if (std::optional<Match> match = FindAlias(scope, parts)) return match;
  }
  if (const TracedColumn* column = FindNamed(scope.columns, parts[0]))
    return Match{FieldOf(*column, parts.subspan(1))};
  for (size_t schemas = 1; schemas < std::min<size_t>(3, parts.size()); ++schemas) {
    if (std::optional<Match> match = FindQualified(scope, parts.subspan(schemas))) return match;
  }
  if (std::optional<Match> match = FindRow(scope, parts)) return match;
  if (IsClockKeyword(parts[0])) return Match{{parts[0]}};
  const std::optional<TracedColumn> column = FindPossible(scope.columns, parts[0]);
  if (!column) return std::nullopt;
  return Match{.column = FieldOf(*column, parts.subspan(1)), .is_certain = false};
}

// Each thing that the name may stand for, in the order in which DuckDB tries them.
std::vector<Match> FindAll(Parts parts, Scope& innermost) {
  const auto is_it = [&](const std::string& name) { return SameWord(name, parts[0]); };
  std::vector<Match> matches;
  for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    // A parameter's values come from the list, which is an argument of the same call.
    if (std::ranges::any_of(scope->lambda_parameters, is_it)) return {Match()};
    for (const auto find : {FindColumn, FindAlias}) {
      std::optional<Match> match = find(*scope, parts);
      if (!match) continue;
      const bool is_grouped = !match->is_alias && !scope->is_in_aggregate;
      if (matches.empty() && is_grouped) scope->unaggregated.Add(match->column.causes);
      matches.push_back(std::move(*match));
      if (matches.back().is_certain) return matches;
    }
  }
  return matches;
}

}  // namespace

Columns ColumnsOfTable(const Scope& scope, const std::string& table) {
  Columns columns;
  std::ranges::copy_if(scope.qualified, std::back_inserter(columns),
                       [&](const TracedColumn& column) { return SameWord(column.table, table); });
  return columns;
}

TracedColumn Resolve(const std::vector<std::string>& parts, Scope& scope) {
  const std::vector<Match> matches = FindAll(parts, scope);
  if (matches.size() == 1) return matches[0].column;
  if (matches.empty() && IsOneOf(parts[0],
                                 "user current_user session_user current_role "
                                 "current_schema current_catalog")) {
    return {parts[0]};
  }
  // In `upper(name) AS name`, the alias shows that the table has such a column.
  const bool is_proven =
      !matches.empty() && matches[1].is_alias && !matches[0].column.causes.computed_from.empty() &&
      std::ranges::includes(matches[1].column.causes.computed_from,
                            matches[0].column.causes.computed_from, std::less<>());
  if (is_proven) return matches[0].column;
  const std::string name = Join(parts, ".");
  return {parts.back(),
          {.unknown = matches.empty() ? fmt::format("'{}' could not be followed", name)
                                      : fmt::format("'{}' may be one of several columns", name)}};
}

}  // namespace weir::sql::lineage
