#pragma once

#include <string>
#include <vector>

#include "protocol/jobs.h"

namespace weir::protocol {

// The columns in the schema of a stored result, and the reverse.
std::vector<Column> StoredColumns(const std::string& schema);
std::string SchemaOf(const std::vector<Column>& columns);

bool IsNumeric(const Column& column);
// Of dates and timestamps.
bool IsTemporal(const Column& column);
// Also of times of the day.
bool IsNumberOrTime(std::string_view type);
// Those of the numbers and dates in `before` that are text `now`.
std::vector<Column> TurnedToText(std::vector<Column> before, const std::vector<Column>& now);

}  // namespace weir::protocol
