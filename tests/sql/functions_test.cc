// Keeps Weir's lists of functions in step with the DuckDB that it is built with.

#include "sql/functions.h"

#include <gmock/gmock.h>

#include "worker/duck/connection.h"

namespace weir::sql {
namespace {

std::vector<std::string> Functions(const std::string& condition) {
  const worker::Engine engine({});
  std::vector<std::string> names;
  for (const Row& row : worker::Connection(engine).Fetch(
           "SELECT DISTINCT function_name FROM duckdb_functions() WHERE " + condition)) {
    names.push_back(row[0].value());
  }
  EXPECT_FALSE(names.empty());
  return names;
}

TEST(Functions, EveryAggregateIsKnown) {
  for (const std::string& name : Functions("function_type = 'aggregate'")) {
    EXPECT_NE(ShapeOfFunction(name), Shape::kRowwise) << name;
  }
}

TEST(Functions, EveryTableFunctionIsKnown) {
  for (const std::string& name : Functions("function_type IN ('table', 'table_macro')")) {
    EXPECT_NE(ClassifyTableFunction(name), TableFunctionKind::kUnknown) << name;
  }
}

TEST(Functions, EveryUnstableFunctionIsVolatile) {
  for (const std::string& name :
       Functions("stability <> 'CONSISTENT' AND function_name NOT IN ('error', 'current_database', "
                 "'current_schema', 'current_schemas', 'in_search_path')")) {
    EXPECT_TRUE(IsVolatileFunction(name, 1)) << name;
  }
}

TEST(Functions, MacrosOverTheClockAreVolatile) {
  for (const std::string& name :
       Functions("function_type = 'macro' AND regexp_matches(macro_definition, "
                 "'(?i)current_timestamp|current_date|now\\(|random\\(')")) {
    EXPECT_TRUE(IsVolatileFunction(name, 1)) << name;
  }
}

}  // namespace
}  // namespace weir::sql
