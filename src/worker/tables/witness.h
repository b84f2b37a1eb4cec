#pragma once

#include <optional>
#include <string>

#include "protocol/jobs.h"
#include "worker/drivers/driver.h"

// A process can die, or lose its connection, between a database's commit and the news of it. So
// before it commits, a write leaves in a file what it takes to find out later.

namespace weir::worker {

struct Witness {
  uint64_t rows = 0;
  std::optional<uint64_t> rows_before;  // Of the table that is appended to.
  std::string mark;                     // For Driver::SettleWrite.
  bool was_questioned = false;  // A run has failed to say that some of its rows are missing.
};

// It is on the disk when this returns.
void WriteWitness(const std::string& path, const Witness& witness);
// Nothing without a whole one.
std::optional<Witness> ReadWitness(const std::string& path);

// Whether the rows of the witnessed write are in the table, which exists. Throws a failure that
// `is_undecided` when the database cannot say, and once when some have been taken out again.
bool HasArrived(Driver& driver, const protocol::WriteTableJob& job,
                const protocol::TableAddress& table, const Witness& witness);

}  // namespace weir::worker
