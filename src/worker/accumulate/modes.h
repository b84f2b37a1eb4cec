#pragma once

#include <vector>

#include "base/rows.h"
#include "worker/accumulate/next_table.h"

// Each mode gives the next table its pieces, and returns what they change.
namespace weir::worker {

struct Intake {
  Connection& connection;
  const protocol::Accumulation& job;
  const protocol::Relation& batch;  // Stored as parts.
  NextTable& table;
  std::vector<Message>& notes;
  std::vector<std::string>& taken_parts;  // As in protocol::Accumulated.
};

TableChanges Append(const Intake& intake);
TableChanges Merge(const Intake& intake);
TableChanges KeepHistory(const Intake& intake);
TableChanges SplicePeriods(const Intake& intake);
TableChanges ApplyLoad(const Intake& intake);

// Those of a history, given the columns of its batch united with its earlier ones.
std::vector<Column> WithValidity(std::vector<Column> columns, const protocol::Accumulation& job,
                                 const protocol::Relation& batch);

}  // namespace weir::worker
