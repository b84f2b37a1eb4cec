#pragma once

#include <string>
#include <vector>

#include "ide/outline.h"

namespace weir::ide {

// A table as a statement names it. A column's type is empty when it is not known.
struct NamedTable {
  std::string name;    // Its alias, if it has one.
  std::string source;  // The input or output that it is; empty for anything else.
  std::vector<KnownColumn> columns;
};

// The tables that matter at one token of a statement.
struct TablesInReach {
  // Of the FROM clauses around it, innermost first.
  std::vector<NamedTable> read;
  std::vector<NamedTable> common;  // Of WITH.
  std::vector<NamedTable> inputs;
  std::vector<NamedTable> outputs;  // That the block can read.

  // What `name.` means, or null.
  const NamedTable* Find(std::string_view name) const;
};

TablesInReach FindTables(const Outline& outline, const sql::Token& token,
                         const NodeContext& context);

}  // namespace weir::ide
