#pragma once

#include <string>
#include <vector>

#include "sql/dialect.h"

namespace weir::sql {

// What stands where a table can, and is no common table expression.
struct TableMention {
  std::vector<std::string> parts;  // In the case that the database gives them.
  size_t offset = 0;
  size_t length = 0;
  bool is_quoted = false;  // Its last part.
  bool is_call = false;
};

// These go by lexemes alone, and judge nothing.
std::vector<TableMention> FindTables(Dialect dialect, std::string_view sql);
// Each name once, without the calls.
std::vector<std::vector<std::string>> TablesOf(Dialect dialect, std::string_view sql);

}  // namespace weir::sql
