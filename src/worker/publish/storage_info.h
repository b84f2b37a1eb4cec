#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "worker/duck/connection.h"

// What DuckDB tells of the way in which an attached file is stored.

namespace weir::worker {

struct DataBlocks {
  // Each block that has segments, with the offsets at which they start.
  std::map<uint64_t, std::set<uint64_t>> segments;
  std::set<uint64_t> overflow;  // Blocks that are wholly one segment's, as for long strings.
};

struct BlockCounts {
  uint64_t block_size = 0;
  uint64_t used = 0;
  uint64_t free = 0;
};

// Their full names, quoted.
std::vector<std::string> TablesOf(Connection& connection, const std::string& file);
// In order, and with the rows that are only marked as deleted.
std::vector<uint64_t> RowGroupSizes(Connection& connection, const std::string& table);

BlockCounts CountBlocks(Connection& connection, const std::string& file);
DataBlocks FindDataBlocks(Connection& connection, const std::string& file);

constexpr uint64_t kPiecesOfMetadataBlock = 64;
// Each with the numbers of its free pieces.
std::map<uint64_t, std::set<uint64_t>> FindMetadataBlocks(Connection& connection,
                                                          const std::string& file);

}  // namespace weir::worker
