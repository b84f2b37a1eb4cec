#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "worker/drivers/source_column.h"

namespace weir::worker {

// A type of Trino's, and how its values travel as JSON.
struct TrinoType {
  std::string name;  // Without its brackets.
  std::vector<TrinoType> children;
  SourceColumn column;
  std::string select;  // SQL for the value in a form that loses nothing on the way.
};

// `column` is an entry of a result's columns, and `value` is SQL for its value.
TrinoType MapTrinoType(const nlohmann::json& column, const std::string& value);

// The text that DuckDB makes the column's type of, for a value that is not null.
std::string TrinoText(const TrinoType& type, const nlohmann::json& value);

// Throws unless values of the DuckDB type `from` arrive in the column as they are.
void CheckTrinoWritable(const SourceColumn& column, const std::string& from);
// SQL for a value to write, as TableWrite gives it.
std::string TrinoConstant(const SourceColumn& column, const std::string& text);

}  // namespace weir::worker
