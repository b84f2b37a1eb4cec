#pragma once

#include <algorithm>
#include <string>
#include <vector>

// What the analysis of a text knows besides that text.

namespace weir::ide {

struct KnownColumn {
  std::string name;
  std::string type;
  std::string sql;  // How it is written, if not as DuckDB would have it.
  std::string description;
};

// An input as it is connected, or an output of the node's last result.
struct KnownTable {
  enum class Origin { kResult, kDescribed, kUnknown };

  std::string name;
  std::string from;  // `node.output`; empty for an output, and for an input that is not connected.
  Origin origin = Origin::kUnknown;
  std::vector<KnownColumn> columns;
  std::string description;
};

// What the node gives a parameter, or a `params.x` slot of plain SQL.
struct GivenValue {
  std::string name;
  std::string value;                   // As SQL, with its variables resolved.
  std::vector<std::string> variables;  // That it is bound to, without "var.".
};

struct KnownConnection {
  std::string name;
  std::string type;
};

// A table that a script can name. Its columns are known if the text names it.
struct CatalogTable {
  std::string qualifier;  // Its folder or schema.
  std::string name;
  std::string sql;      // With the qualifier, where that is needed.
  std::string own_sql;  // Without it.
  std::vector<KnownColumn> columns;
};

// One overload, as duckdb_functions() lists it.
struct SqlFunction {
  std::string name;
  std::string kind;  // scalar, aggregate, macro, table, table_macro or window
  std::vector<std::string> parameters;
  std::vector<std::string> parameter_types;
  std::string varargs;
  std::string return_type;
  std::string description;
  std::string example;
  bool is_of_project = false;
};

// The node as it is saved. The text that is analysed may declare other names by now. All of it is
// empty for a file that no node runs.
struct NodeContext {
  std::vector<KnownTable> inputs;
  std::vector<KnownTable> outputs;
  std::vector<GivenValue> values;
  bool has_periods = false;
  std::vector<KnownTable>
      others;  // The nodes that plain SQL could name too, without their columns.
  std::vector<SqlFunction> macros;
  std::vector<KnownConnection> connections;
  std::vector<CatalogTable> catalog;  // A script has only this.
};

struct SqlKeyword {
  std::string name;           // In lower case.
  bool needs_quotes = false;  // As the name of a column.
};

// Of the engine. Each list is sorted by name.
struct Vocabulary {
  std::vector<SqlFunction> functions;
  std::vector<SqlKeyword> keywords;
  std::vector<std::string> types;
};

// Calls `use` with the vocabulary, and the project's macros in it.
template <class Use>
auto WithMacros(const Vocabulary& vocabulary, const std::vector<SqlFunction>& macros,
                const Use& use) {
  if (macros.empty()) return use(vocabulary);
  Vocabulary both = vocabulary;
  both.functions.insert(both.functions.end(), macros.begin(), macros.end());
  std::ranges::stable_sort(both.functions, {}, &SqlFunction::name);
  return use(both);
}

// A column's name as SQL needs it: quoted only if it must be.
std::string NameInSql(const std::string& name, const Vocabulary& vocabulary);

}  // namespace weir::ide
