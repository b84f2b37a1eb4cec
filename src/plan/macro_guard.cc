#include "plan/macro_guard.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "graph/flow_macros.h"
#include "sql/functions.h"

namespace weir::plan {
namespace {

void JudgeMacroQuery(const graph::Flow& flow, const sql::MappedSql& query, const sql::Facts& facts,
                     Problems& problems) {
  constexpr const char* kHint = "read it in a node, and give the macro values as its arguments";
  if (facts.syntax_error)
    problems.AddError("syntax", query.Locate(facts.syntax_error->offset), facts.syntax_error->text);
  for (const sql::Mention& refusal : facts.refusals)
    problems.AddError("not-a-query", query.Locate(refusal.offset), refusal.text);
  for (const sql::TableRead& table : facts.tables) {
    problems.AddError("undeclared-table", query.Locate(table.offset),
                      fmt::format("a macro cannot read the table '{}'", Join(table.name, ".")),
                      kHint);
  }
  for (const sql::TableFunctionCall& call : facts.table_functions) {
    const sql::TableFunctionKind kind = sql::ClassifyTableFunction(call.name);
    if (kind == sql::TableFunctionKind::kGenerator ||
        kind == sql::TableFunctionKind::kTableReader ||
        graph::FindMacro(flow, call.name) != nullptr)
      continue;
    problems.AddError("refused-function", query.Locate(call.offset),
                      fmt::format("the table function {}() is not allowed in a macro", call.name),
                      kind == sql::TableFunctionKind::kFileReader ? kHint : "");
  }
}

void NoteMacroQuery(const sql::MappedSql& query, const sql::Facts& facts, MacroTraits& traits) {
  if (!facts.volatility.empty()) traits.volatility = facts.volatility;
  traits.shape = std::max(traits.shape, facts.shape);
  traits.is_ordered |= facts.ordered;
  const auto makes_rows = [](const std::string& name) {
    return IsOneOf(name, "unnest unlist generate_subscripts regexp_split_to_table columns");
  };
  traits.is_opaque |= facts.shape != sql::Shape::kRowwise || !facts.only_expressions ||
                      std::ranges::any_of(lang::CalledNames(query.text()), makes_rows);
}

}  // namespace

std::vector<MacroTraits> GuardMacros(const graph::Flow& flow, const FactsLookup& lookup,
                                     Problems& problems) {
  std::vector<MacroTraits> traits(flow.macros.size());
  std::vector<std::string> texts;
  for (size_t i = 0; i < flow.macros.size(); ++i) {
    if (!flow.uses_macro[i]) continue;
    for (const sql::MappedSql& query : flow.macros[i].queries) texts.push_back(query.text());
  }
  if (texts.empty()) return traits;
  const std::vector<sql::Facts> facts = lookup(texts);
  auto next = facts.begin();
  for (size_t i = 0; i < flow.macros.size(); ++i) {
    if (!flow.uses_macro[i]) continue;
    const lang::Macro& macro = flow.macros[i];
    if (sql::ClassifyTableFunction(macro.name) != sql::TableFunctionKind::kUnknown) {
      problems.AddError("invalid-macro", macro.location,
                        fmt::format("there is a function {}() already", macro.name));
    }
    for (const sql::MappedSql& query : macro.queries) {
      JudgeMacroQuery(flow, query, *next, problems);
      NoteMacroQuery(query, *next++, traits[i]);
    }
    traits[i].is_opaque |= std::ranges::any_of(macro.forms, &lang::Macro::Form::is_table);
  }
  return traits;
}

void AddMacroTraits(const graph::Flow& flow, const graph::Node& node,
                    const std::vector<MacroTraits>& macros, SqlTraits& traits) {
  for (const size_t index : node.macros) {
    const MacroTraits& macro = macros[index];
    const std::string& name = flow.macros[index].name;
    if (!macro.volatility.empty() && traits.volatility.empty())
      traits.volatility = fmt::format("its macro {}() {}", name, macro.volatility);
    traits.shape = std::max(traits.shape, macro.shape);
    traits.ordered |= macro.is_ordered;
    if (macro.is_opaque) traits.opaque_macro = name;
  }
}

}  // namespace weir::plan
