#pragma once

#include <optional>
#include <string>

#include "lang/variables.h"
#include "sql/dialect.h"

namespace weir::lang {

// A list's items are separated by commas and have no brackets.
std::string ConstantOf(sql::Dialect dialect, const Value& value);

// A query in a database's dialect, with a constant of that dialect for each `{{ var.name }}`.
// Nothing after reporting why.
std::optional<std::string> BindDatabaseQuery(sql::Dialect dialect, const Value& query,
                                             VariableResolver& variables, Problems& problems);

}  // namespace weir::lang
