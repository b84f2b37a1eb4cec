// PIVOT and UNPIVOT.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "sql/lineage/tracer.h"
#include "sql/pivot.h"

namespace weir::sql::lineage {
namespace {

void ExcludeMentioned(const Tree& part, Columns& columns) {
  if (const Tree name = part["column_names"]) Exclude(columns, name.Texts().back());
  for (const Tree& item : part.Items()) ExcludeMentioned(item, columns);
}

// Empty where only DuckDB can spell it.
std::string NameOfValue(const Tree& value) {
  if (value["alias"]) return value["alias"].Text();
  if (value["star_expr"]) return NameOfValue(value["star_expr"]);
  if (value["literal"]["kind"].Is("STRING INTEGER")) return value.Literal();
  if (value["literal"]["kind"].Is("NULL_LITERAL")) return "NULL";
  if (value["expression"]) return NameOfValue(value["expression"]);
  if (value["value"]) return value["value"].Text();
  std::vector<std::string> parts;
  for (const Tree& part : value[value["function_name"].Is("row") ? "arguments" : "values"].Items())
    parts.push_back(NameOfValue(part));
  return Contains(parts, "") ? "" : Join(parts, "_");
}

// The name of each combination of the values listed. Nothing when some come from the data.
std::optional<std::vector<std::string>> NamesOfValues(const Tree& pivots) {
  constexpr size_t kMost = 100'000;  // As DuckDB has it.
  std::vector<std::string> names;
  for (const Tree& pivot : pivots.Items()) {
    const std::vector<Tree> entries = pivot["entries"].Items();
    if (entries.empty() || names.size() * entries.size() > kMost) return std::nullopt;
    std::vector<std::string> longer;
    for (size_t i = 0; i < std::max<size_t>(names.size(), 1); ++i) {
      for (const Tree& entry : entries) {
        const std::string own = NameOfValue(entry);
        longer.push_back(names.empty() || own.empty() ? own
                         : names[i].empty()           ? ""
                                                      : names[i] + "_" + own);
      }
    }
    names = std::move(longer);
  }
  return names;
}

// The expressions of one entry of UNPIVOT, one for each column of values.
std::vector<Tree> PartsOf(const Tree& entry, size_t count) {
  const Tree whole = entry["star_expr"];
  if (count == 1 || !whole["function_name"].Is("row")) return {whole};
  std::vector<Tree> parts;
  for (const Tree& argument : whole["arguments"].Items()) parts.push_back(argument["expression"]);
  return parts;
}

}  // namespace

TracedTable Tracer::Pivot(const Tree& pivot, Scope* outer) {
  Scope scope = From(pivot["source"], outer);
  TracedTable table{.rows = scope.rows};
  for (const std::string& name : pivot["groups"].Texts())
    table.columns.push_back(Resolve({name}, scope));
  if (!pivot["groups"]) {
    table.columns = scope.columns;
    ExcludeMentioned(pivot["aggregates"], table.columns);
    ExcludeMentioned(pivot["pivots"], table.columns);
  }
  table.rows.AddAsFilter(CausesOf(table.columns));

  Causes keys;
  for (const Tree& on : pivot["pivots"].Items()) {
    keys.Add(Operands(on["pivot_expressions"], scope));
    if (on["pivot_enum"].Is(kQueriedValues))
      keys.MarkUnknown("a subquery lists its PIVOT's values");
  }
  Columns aggregates;
  for (const Tree& aggregate : pivot["aggregates"].Items()) {
    for (const TracedColumn& value : Expand(aggregate, scope)) {
      aggregates.push_back({aggregate["alias"].Text(), value.causes});
      aggregates.back().causes.AddAsFilter(keys);
    }
  }

  // Beside others, an aggregate without an alias is named by its expression.
  const std::optional<std::vector<std::string>> names = NamesOfValues(pivot["pivots"]);
  for (const std::string& value : names.value_or(std::vector<std::string>(1))) {
    for (TracedColumn column : aggregates) {
      const bool is_spelt = !column.name.empty() || aggregates.size() == 1;
      const std::string suffix = !is_spelt ? ")" : column.name.empty() ? "" : "_" + column.name;
      column.name = is_spelt && !value.empty() ? value + suffix : "";
      if (!names) column.rest = Rest{.suffix = suffix};
      table.columns.push_back(std::move(column));
    }
  }
  return table;
}

TracedTable Tracer::Unpivot(const Tree& pivot, Scope* outer) {
  Scope scope = From(pivot["source"], outer);
  TracedTable table{scope.columns, scope.rows};
  Columns values;
  for (const std::string& name : pivot["unpivot_names"].Texts()) values.push_back({name});
  const Tree on = pivot["pivots"].Item(0);
  for (const Tree& entry : on["entries"].Items()) {
    const std::vector<Tree> parts = PartsOf(entry, values.size());
    if (parts.size() != values.size()) return UnknownTable("its UNPIVOT could not be followed");
    for (size_t i = 0; i < parts.size(); ++i) {
      const Tree& part = parts[i];
      const Columns taken =
          part.IsString() ? Columns{Resolve({part.Literal()}, scope)} : Expand(part, scope);
      if (HasRest(taken)) return UnknownTable("it unpivots columns whose names are not known");
      values[i].causes.Add(CausesOf(taken));
      ExcludeMentioned(part, table.columns);
      if (part["alias"]) continue;
      for (const TracedColumn& column : taken) {
        if (!column.name.empty()) Exclude(table.columns, column.name);
      }
    }
  }
  if (!pivot["include_nulls"].Flag()) table.rows.AddAsFilter(CausesOf(values));
  for (const std::string& name : on["unpivot_names"].Texts()) table.columns.push_back({name});
  std::ranges::move(values, std::back_inserter(table.columns));
  return table;
}

}  // namespace weir::sql::lineage
