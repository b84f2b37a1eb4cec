#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "worker/drivers/source_column.h"

namespace weir::worker {

struct BigQueryType {
  std::string name;  // In GoogleSQL, without parameters: INT64, ARRAY, STRUCT.
  SourceColumn column;
  std::vector<BigQueryType> children;
};

// The columns of a TableSchema.
std::vector<BigQueryType> MapBigQuerySchema(const nlohmann::json& schema);
// What the column's wire takes for a cell's value that is not null. Timestamps come as integers.
std::string BigQueryText(const BigQueryType& type, const nlohmann::json& value);

// SQL that makes a value of the column from the STRING `text`. Throws for a type that is not
// written.
std::string FromBigQueryString(const SourceColumn& column, const std::string& text);
// That STRING, for DuckDB's text of a value. Throws for one that the server would round.
std::string ToBigQueryString(const SourceColumn& column, const std::string& text);

}  // namespace weir::worker
