#pragma once

#include <string_view>

#include "sql/facts.h"

// What is known about DuckDB's functions. Asking its catalog takes longer than most runs, and its
// `stability` column calls some clocks consistent; a test keeps these lists in step with it.

namespace weir::sql {

// It reads the clock, the environment or randomness. `arguments` matters for age().
bool IsVolatileFunction(std::string_view name, size_t arguments);
// A clock that is written without brackets, such as current_date.
bool IsClockKeyword(std::string_view name);
bool HasSideEffect(std::string_view name);
// kRowwise for what is not an aggregate.
Shape ShapeOfFunction(std::string_view name);

enum class TableFunctionKind {
  kGenerator,  // Rows from its arguments alone.
  kFileReader,
  kTableReader,  // Its first argument names a table.
  kEngine,       // It runs SQL from a string, or reads or changes the engine's state.
  kUnknown,
};

TableFunctionKind ClassifyTableFunction(std::string_view name);

// Of the files that read_xlsx takes.
constexpr std::string_view kWorkbookExtensions = "xlsx xlsm xls ods";
// A file reader that Weir provides, which logs what it decides.
bool IsOwnReader(std::string_view name);

// Whether INSTALL and LOAD of this extension have nothing left to do.
bool IsProvidedExtension(std::string_view name);

}  // namespace weir::sql
