#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/flow_session.h"

namespace weir::commands {

struct ColumnDescription {
  std::string column;
  std::string text;
  std::string from;  // As in "orders.id", if it is inherited.
  WEIR_FIELDS(column, text, from)
};

using ColumnDescriptions = std::vector<ColumnDescription>;

// For each output, those of its columns that have a description: their own, or else that of the
// column which they pass on unchanged. It runs no node. A run gives its `results`, in place of the
// last ones.
std::vector<ColumnDescriptions> DescribeColumns(FlowSession& session,
                                                const std::vector<graph::OutputRef>& outputs,
                                                const store::Results* results = nullptr);

// Null when the column has none.
const ColumnDescription* FindDescription(const ColumnDescriptions& all, std::string_view column);

}  // namespace weir::commands
