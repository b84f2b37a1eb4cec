#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "sql/mapped_sql.h"

namespace weir::lang {

// One CREATE MACRO statement.
struct Macro {
  // A macro may have one for each number of arguments.
  struct Form {
    std::vector<std::string> parameters;  // As written, with their types and defaults.
    bool is_table = false;
  };

  std::string name;
  Location location;        // Of the name.
  std::string description;  // The comment above it.
  std::vector<Form> forms;
  std::string statement;  // That creates it.
  // Queries that together hold all of its SQL, since DuckDB gives a parse tree only of a query.
  std::vector<sql::MappedSql> queries;
  std::string fingerprint;
};

std::vector<Macro> ParseMacros(const SourceFile& file, Problems& problems);

// The names, in lower case, that stand before a bracket. Every function that it calls is among
// them.
std::vector<std::string> CalledNames(std::string_view sql);

}  // namespace weir::lang
