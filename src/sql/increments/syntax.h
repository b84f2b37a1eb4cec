#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sql/increments/division.h"
#include "sql/tree_fields.h"

// Reads and builds the nodes of DuckDB's parse tree.

namespace weir::sql::increments {

// The query's node, without positions.
Json ParseQuery(const QueryServices& services, const std::string& sql);
std::string PrintQuery(const QueryServices& services, const Json& node);

bool HasClass(const Json& expression, std::string_view name);
bool IsAggregateCall(const Json& expression);

// Visits the expressions in a part of a tree, outer ones first, and stays out of subqueries. It
// goes into an expression only if `visit` returns true.
void ForEachExpression(Json& part, const std::function<bool(Json&)>& visit);
bool AnyExpression(const Json& part, const std::function<bool(const Json&)>& is_wanted);
bool AnyOfClass(const Json& part, std::string_view name);

// The clauses of a SELECT that are computed after its groups.
constexpr std::array kClausesAfterGroups = {"select_list", "having", "qualify", "modifiers"};

Json ColumnNode(const std::string& name);
Json IntegerNode(size_t value);
Json TableNode(const std::string& name);
Json SelectNode(Json select_list, Json from);
// SELECT * FROM (node)
Json SelectAllOf(Json node);
// Whether it is `SELECT *` with no clause but WITH and FROM.
bool SelectsAllUnchanged(const Json& node);

}  // namespace weir::sql::increments
