#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lang/definition.h"
#include "lang/variables.h"
#include "sql/dialect.h"
#include "sql/mapped_sql.h"

namespace weir::lang {

// A parameter's checked value, as the SQL that takes the place of its references.
struct Binding {
  std::string name;
  ParameterType type = ParameterType::kText;
  // A list's items are separated by commas and have no brackets.
  bool is_list = false;
  sql::MappedSql sql;
  std::string text;        // Of a single value, unquoted.
  std::string connection;  // That it is or depends on; empty for the project's own files.
  std::optional<sql::Dialect> dialect;  // Of that connection, if it is a database.
  bool is_pending = false;              // It stands in for a variable that the run computes.
  Location location;
};

// Where the files of a connection are, or which database it is. Empty for the project's own files.
struct Root {
  std::string connection;
  std::string path;
  std::optional<sql::Dialect> dialect;
};

// Checks `value` against the parameter's type. Reports why, and returns nothing, if it does not
// fit.
std::optional<Binding> Bind(const Parameter& parameter, const Value& value, const Root& root,
                            std::optional<sql::Dialect> engine, VariableResolver& variables,
                            Problems& problems);

// What a parameter of the type secret holds for a connection.
std::string SecretName(const std::string& connection);

// The table that a parameter of the type datasource stands for.
inline std::string DatasourceTable(const std::string& reference) {
  return "datasource " + reference;
}

// Binds a slot of a plain query, which takes the type of its value.
std::optional<Binding> BindSlot(const std::string& name, const Value& value,
                                std::optional<sql::Dialect> engine, VariableResolver& variables);

}  // namespace weir::lang
