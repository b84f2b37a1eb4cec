#include "sql/increments/proof.h"

#include <deque>
#include <utility>

#include "base/text.h"
#include "sql/functions.h"
#include "sql/increments/grouping.h"
#include "sql/increments/syntax.h"

namespace weir::sql::increments {
namespace {

using enum Derivation::Kind;

void AddInputs(const std::vector<size_t>& more, std::vector<size_t>& inputs) {
  for (const size_t input : more) {
    if (!Contains(inputs, input)) inputs.push_back(input);
  }
}

// Notes that `rows` are also computed from `other`.
void Depend(Derivation& rows, const Derivation& other) {
  if (other.kind != kFixed && rows.kind != kFixed && other.kind != rows.kind)
    throw Indivisible("an aggregate that is combined with single rows of the same input");
  rows.kind = std::max(rows.kind, other.kind);
  AddInputs(other.inputs, rows.inputs);
  if (other.rest_inputs) {
    if (!rows.rest_inputs) rows.rest_inputs.emplace();
    AddInputs(*other.rest_inputs, *rows.rest_inputs);
    rows.is_rest_first |= other.is_rest_first;
  }
  if (rows.arbitrary.empty()) rows.arbitrary = other.arbitrary;
  if (rows.kind != kDivided) return;
  if (rows.is_ordered || other.is_ordered) throw Indivisible("ORDER BY");
  // Parts that are computed at different times would not see the same rows.
  if (!rows.arbitrary.empty())
    throw Indivisible(rows.arbitrary + " in a table that is joined to each part");
}

// Why an expression may give other values for the same rows. Empty when it cannot.
std::string WhyArbitrary(const Json& expression) {
  const std::string name = Lower(Text(expression, "function_name"));
  if (HasClass(expression, "FUNCTION"))
    return ShapeOfFunction(name) == Shape::kArbitrary ? name + "()" : "";
  if (!HasClass(expression, "WINDOW") || IsOneOf(name, "rank dense_rank percent_rank cume_dist"))
    return {};
  const bool counts_rows =
      Text(expression, "start").ends_with("_ROWS") || Text(expression, "end").ends_with("_ROWS");
  return counts_rows || ShapeOfFunction(name) != Shape::kRepeatable ? name + "()" : "";
}

// An aggregate that names only an outer query's columns is that query's, and groups its rows.
void RequireOwnAggregates(const Json& select, const KnownColumns& from) {
  const auto is_own = [&](const Json& part) { return Resolve(from, part).has_value(); };
  const auto may_be_outer = [&](const Json& call) {
    return IsAggregateCall(call) && AnyOfClass(call, "COLUMN_REF") && !AnyExpression(call, is_own);
  };
  for (const char* clause : {"select_list", "where_clause", "having", "qualify", "modifiers"}) {
    if (AnyExpression(Field(select, clause), may_be_outer))
      throw Indivisible("an aggregate in a subquery, which may be of the outer query's rows");
  }
}

// DISTINCT ON takes a name for that of a column of its own result, if there is one.
bool IsHiddenByOutput(const Json& target, const KnownColumns& selected) {
  const Json& names = Field(target, "column_names");
  return names.size() == 1 && std::ranges::any_of(selected, [&](const KnownColumn& column) {
           return column.is_opaque ||
                  (SameWord(column.name, names[0].get<std::string>()) && !column.is_key);
         });
}

bool EquatesKeys(const Json& condition, const KnownColumns& left, const KnownColumns& right) {
  const std::string_view type = Text(condition, "type");
  if (type == "CONJUNCTION_AND") {
    return std::ranges::any_of(condition["children"],
                               [&](const Json& part) { return EquatesKeys(part, left, right); });
  }
  const Json& a = Field(condition, "left");
  const Json& b = Field(condition, "right");
  return IsOneOf(type, "COMPARE_EQUAL COMPARE_NOT_DISTINCT_FROM") &&
         ((IsKey(left, a) && IsKey(right, b)) || (IsKey(left, b) && IsKey(right, a)));
}

bool JoinsOnKeys(const Json& join, const KnownColumns& left, const KnownColumns& right) {
  const auto is_key = [&](const Json& name) {
    return IsKey(left, ColumnNode(name)) && IsKey(right, ColumnNode(name));
  };
  // The last comparison of an ASOF join is no equality.
  return Text(join, "ref_type") == "REGULAR" &&
         (std::ranges::any_of(Field(join, "using_columns"), is_key) ||
          EquatesKeys(Field(join, "condition"), left, right));
}

// A column of a set operation is a key if it is one in each branch.
void UniteKeys(KnownColumns& columns, const KnownColumns& branch, bool by_name) {
  for (size_t i = 0; i < columns.size(); ++i) {
    const bool is_same = i < branch.size() && (!by_name || branch[i].name == columns[i].name);
    columns[i].is_key = columns[i].is_key && is_same && branch[i].is_key;
  }
  for (const KnownColumn& column : by_name ? branch : KnownColumns()) {
    if (column.name.empty()) {
      columns.push_back({.is_opaque = true});
    } else if (std::ranges::count(columns, column.name, &KnownColumn::name) == 0) {
      columns.push_back({.name = column.name});
    }
  }
}

class Prover {
 public:
  Prover(const std::vector<Input>& inputs, Proof& proof) : inputs_(inputs), proof_(proof) {}

  Derivation Query(Json& node) {
    const size_t outer = visible_.size();
    if (Field(node, "cte_map").contains("map")) {
      for (Json& entry : node["cte_map"]["map"])
        visible_.push_back(&common_tables_.emplace_back(CommonTable{&entry, visible_}));
    }
    const std::string_view type = Text(node, "type");
    if (!IsOneOf(type, "SELECT_NODE SET_OPERATION_NODE")) throw Indivisible("recursion");
    Derivation rows = type == "SELECT_NODE" ? Select(node, outer) : SetOperation(node);
    rows.columns = AsTable(std::move(rows.columns), "", {});
    visible_.resize(outer);
    return rows;
  }

 private:
  struct CommonTable {
    Json* entry;
    std::vector<CommonTable*> visible;
    std::optional<Derivation> rows;
  };

  // The subqueries and calls in one clause.
  void AddExpressions(Json& owner, const char* clause, Derivation& rows) {
    if (!owner.contains(clause)) return;
    ForEachExpression(owner[clause], [&](Json& expression) {
      if (rows.kind == kFixed && rows.arbitrary.empty()) rows.arbitrary = WhyArbitrary(expression);
      if (!HasClass(expression, "SUBQUERY")) return true;
      const int outer = std::exchange(subqueries_of_divided_,
                                      subqueries_of_divided_ + (rows.kind == kDivided ? 1 : 0));
      const Derivation inner = Query(expression["subquery"]["node"]);
      subqueries_of_divided_ = outer;
      if (inner.kind == kDivided || (inner.kind == kMerged && rows.kind == kDivided)) {
        throw Indivisible(Text(expression, "subquery_type") == "ANY"
                              ? "IN or NOT IN with a subquery that reads the parts"
                              : "a subquery that reads the parts");
      }
      Depend(rows, inner);
      return true;
    });
  }

  Derivation Select(Json& node, size_t outer) {
    if (node.contains("sample")) throw Indivisible("a sample");
    Derivation rows = Table(node["from_table"]);
    if (rows.is_ordered && !SelectsAllUnchanged(node)) throw Indivisible("ORDER BY");
    if (subqueries_of_divided_ > 0) RequireOwnAggregates(node, rows.columns);
    AddExpressions(node, "where_clause", rows);
    AddExpressions(node, "group_expressions", rows);
    for (const char* clause : kClausesAfterGroups) AddExpressions(node, clause, rows);
    if (rows.kind == kDivided) GroupInsteadOfDistinct(node, rows.columns);
    if (rows.kind == kDivided && IsGrouped(node)) {
      KnownColumns grouped = rows.columns;
      if (!KeepGroupedKeys(node, grouped)) return Aggregate(node, std::move(rows), outer);
      proof_.uses_keys = true;
      rows.columns = std::move(grouped);
    }
    if (rows.kind == kDivided) RequireKeyedWindows(node, rows.columns);
    const KnownColumns from =
        std::exchange(rows.columns, ColumnsOfSelect(node["select_list"], rows.columns));
    ApplyModifiers(node, from, rows);
    return rows;
  }

  Derivation Aggregate(Json& node, Derivation from, size_t outer) {
    Aggregation& added = proof_.aggregations.emplace_back(Aggregation{&node, std::move(from)});
    for (size_t i = 0; i < outer; ++i) {
      if (visible_[i]->rows) added.common_tables.push_back(visible_[i]->entry);
    }
    return {.kind = kMerged, .columns = OpaqueColumns()};
  }

  // A column that an alias hides might not be the one that is meant.
  static bool HasKey(const Json& expressions, const Json& select, const KnownColumns& from) {
    return std::ranges::any_of(expressions, [&](const Json& expression) {
      const Json* item = FindAliased(Field(select, "select_list"), expression);
      return IsKey(from, expression) && (item == nullptr || IsKey(from, *item));
    });
  }

  void RequireKeyedWindows(const Json& select, const KnownColumns& from) {
    for (const char* clause : kClausesAfterGroups) {
      AnyExpression(Field(select, clause), [&](const Json& window) {
        if (!HasClass(window, "WINDOW")) return false;
        const Json& partitions = Field(window, "partitions");
        if (!HasKey(partitions, select, from)) {
          throw Indivisible("the window function " + Lower(Text(window, "function_name")) + "()" +
                            (partitions.empty() ? " over all rows" : ""));
        }
        proof_.uses_keys = true;
        return false;
      });
    }
  }

  void ApplyModifiers(const Json& node, const KnownColumns& from, Derivation& rows) {
    for (const Json& modifier : Field(node, "modifiers")) {
      const std::string_view type = Text(modifier, "type");
      const Json& targets = Field(modifier, "distinct_on_targets");
      if (type == "ORDER_MODIFIER") {
        rows.is_ordered = rows.kind == kDivided;
        continue;
      }
      const bool is_distinct = type == "DISTINCT_MODIFIER";
      const char* clause = !is_distinct ? "LIMIT" : targets.empty() ? "DISTINCT" : "DISTINCT ON";
      if (rows.kind == kFixed && (!is_distinct || !targets.empty())) rows.arbitrary = clause;
      if (rows.kind != kDivided) continue;
      const bool is_keyed =
          targets.empty()
              ? std::ranges::any_of(rows.columns, &KnownColumn::is_key)
              : HasKey(targets, node, from) &&
                    std::ranges::none_of(targets, [&](const Json& target) {
                      return IsKey(from, target) && IsHiddenByOutput(target, rows.columns);
                    });
      if (!is_distinct || !is_keyed) throw Indivisible(clause);
      proof_.uses_keys = true;
    }
  }

  Derivation SetOperation(Json& node) {
    const std::string type(Text(node, "setop_type"));
    std::vector<Derivation> branches;
    for (Json& child : node["children"]) branches.push_back(Query(child));
    const bool is_divided = std::ranges::count(branches, kDivided, &Derivation::kind) > 0;
    const bool only_appends = type.starts_with("UNION") && node.value("setop_all", true);
    Derivation rows{.columns = branches.at(0).columns};
    for (size_t i = 0; i < branches.size(); ++i) {
      Derivation& branch = branches[i];
      if (i > 0) UniteKeys(rows.columns, branch.columns, type == "UNION_BY_NAME");
      if (is_divided && branch.kind == kFixed) {
        Json& fixed = node["children"][i];
        if (!branch.arbitrary.empty()) throw Indivisible(branch.arbitrary + " in a UNION");
        proof_.fixed_branches.push_back(&fixed);
        branch = {.rest_inputs = std::move(branch.inputs), .is_rest_first = i == 0};
      }
      Depend(rows, branch);
    }
    if (is_divided && !only_appends) {
      if (std::ranges::none_of(rows.columns, &KnownColumn::is_key))
        throw Indivisible(type.starts_with("UNION") ? "UNION without ALL" : type);
      proof_.uses_keys = true;
    }
    AddExpressions(node, "modifiers", rows);
    ApplyModifiers(node, {}, rows);
    return rows;
  }

  Derivation Table(Json& table) {
    if (table.contains("sample")) throw Indivisible("a sample");
    const std::string_view type = Text(table, "type");
    std::string_view name = Text(table, "alias");
    Derivation rows{.columns = OpaqueColumns()};
    if (type == "JOIN") {
      rows = JoinOf(table);
      if (name.empty()) return rows;
    } else if (type == "BASE_TABLE") {
      rows = Named(table);
      if (name.empty()) name = Text(table, "table_name");
    } else if (type == "SUBQUERY") {
      rows = Query(table["subquery"]["node"]);
    } else if (type == "TABLE_FUNCTION") {
      AddCall(table, rows);
    } else if (type == "PIVOT") {
      rows = Pivot(table);
    } else if (type == "EXPRESSION_LIST") {
      AddExpressions(table, "values", rows);
    } else if (type != "EMPTY") {
      throw Indivisible("DESCRIBE or SUMMARIZE");
    }
    rows.columns = AsTable(std::move(rows.columns), name, Field(table, "column_name_alias"));
    return rows;
  }

  void AddCall(Json& table, Derivation& rows) {
    const std::string name = Lower(Text(table["function"], "function_name"));
    if (ClassifyTableFunction(name) == TableFunctionKind::kTableReader)
      throw Indivisible(name + "()");
    if (ClassifyTableFunction(name) != TableFunctionKind::kGenerator) rows.arbitrary = name + "()";
    AddExpressions(table["function"], "arguments", rows);
    // DuckDB ignores aliases past the function's last column, so only the first is sure to hold.
    if (!Field(table, "column_name_alias").empty()) rows.columns = {{}, {.is_opaque = true}};
  }

  Derivation Pivot(Json& table) {
    Derivation rows = Table(table["source"]);
    const bool unpivots = table.contains("unpivot_names");
    if (rows.kind == kDivided && (!unpivots || rows.is_ordered)) throw Indivisible("PIVOT");
    AddExpressions(table, "aggregates", rows);
    AddExpressions(table, "pivots", rows);
    rows.columns = OpaqueColumns();
    return rows;
  }

  Derivation Named(const Json& table) {
    const Json& path = Field(Field(table, "qualified_name"), "path");
    const std::string name = path.size() == 1 ? path[0] : "";
    for (size_t i = visible_.size(); i-- > 0;) {
      if (SameWord(Text(*visible_[i]->entry, "key"), name)) return RowsOf(*visible_[i]);
    }
    const auto input = std::ranges::find(inputs_, name, &Input::name);
    if (input == inputs_.end()) return {.columns = OpaqueColumns(), .arbitrary = "PIVOT or a file"};
    Derivation rows{.kind = input->is_divided ? kDivided : kFixed,
                    .inputs = {static_cast<size_t>(input - inputs_.begin())}};
    for (const std::string& column : input->columns)
      rows.columns.push_back({.name = Lower(column), .is_key = column == input->key});
    return rows;
  }

  const Derivation& RowsOf(CommonTable& table) {
    if (table.rows) return *table.rows;
    Json& definition = (*table.entry)["value"];
    std::swap(visible_, table.visible);
    Derivation rows = Query(definition["query_node"]);
    std::swap(visible_, table.visible);
    rows.columns = AsTable(std::move(rows.columns), "", Field(definition, "aliases"));
    return table.rows.emplace(std::move(rows));
  }

  Derivation JoinOf(Json& join) {
    Derivation left = Table(join["left"]);
    const Derivation right = Table(join["right"]);
    const std::string type(Text(join, "join_type"));
    const std::string manner(Text(join, "ref_type"));
    if (!IsOneOf(manner, "REGULAR NATURAL CROSS")) {
      if (left.kind == kDivided || right.kind == kDivided) throw Indivisible(manner + " JOIN");
      left.arbitrary = manner + " JOIN";
    }
    if (!IsOneOf(type, "INNER LEFT RIGHT FULL OUTER SEMI ANTI")) throw Indivisible(type + " JOIN");
    if (left.kind == kDivided && right.kind == kDivided) {
      if (!JoinsOnKeys(join, left.columns, right.columns)) {
        throw Indivisible(left.inputs[0] == right.inputs[0] ? "a self-join"
                                                            : "a join of two inputs with parts");
      }
      proof_.uses_keys = true;
    } else if ((left.kind == kDivided && !IsOneOf(type, "INNER LEFT SEMI ANTI")) ||
               (right.kind == kDivided && !IsOneOf(type, "INNER RIGHT"))) {
      throw Indivisible((type == "OUTER" ? "FULL" : type) + " JOIN");
    }
    Depend(left, right);
    AddExpressions(join, "condition", left);
    left.columns = ColumnsOfJoin(join, std::move(left.columns), right.columns);
    return left;
  }

  const std::vector<Input>& inputs_;
  Proof& proof_;
  int subqueries_of_divided_ = 0;  // That enclose the place which is being looked at.
  std::deque<CommonTable> common_tables_;
  std::vector<CommonTable*> visible_;  // Innermost last.
};

}  // namespace

Proof Prove(Json& query, const std::vector<Input>& inputs) {
  Proof proof;
  proof.result = Prover(inputs, proof).Query(query);
  return proof;
}

}  // namespace weir::sql::increments
