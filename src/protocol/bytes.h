#pragma once

#include <string>
#include <vector>

#include "protocol/jobs.h"

// The compact form of base/bytes.h for what others compare or cache. It is compiled only here,
// since it takes seconds for each module that has it.

namespace weir::protocol {

std::string BytesOf(const Job& job);
std::string BytesOf(const Reply& reply);
Reply ReplyFromBytes(std::string bytes);
std::string BytesOf(const std::vector<Column>& columns);
std::vector<Column> ColumnsFromBytes(std::string bytes);

}  // namespace weir::protocol
