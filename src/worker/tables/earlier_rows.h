#pragma once

#include <string>
#include <vector>

#include "worker/tables/source_reader.h"

namespace weir::worker {

// What the newest rows suggest has started again.
enum class Restart { kOfCursor, kOfKeys };

// The published rows of a table that has just been loaded in full, with these columns.
class EarlierRows {
 public:
  EarlierRows(SourceReader& reader, const std::vector<protocol::LoadedColumn>& columns);

  // How many of them the source no longer has.
  uint64_t CountGone();
  // Adds those to the table, and returns how many. The source cannot give them again, so this
  // throws rather than change one.
  uint64_t Keep();
  // Throws if most of the source's rows that have an earlier row's key are other rows.
  void RefuseReusedKeys(Restart restart);

 private:
  enum class Side { kEarlier, kNew };

  // The condition that the earlier row `a` is the new row `b`: by its key, or else its cursor.
  std::string Match(bool by_whole_row) const;
  // A subquery of the earlier rows whose key or cursor the new table lacks.
  std::string Gone();
  // A table of the rows of one side that the other lacks, in the columns that both have.
  std::string Unmatched(Side side);
  // A subquery of the earlier rows to keep.
  std::string Purged();
  void RefuseReplacedRows();
  void RefuseRemappedKeys();
  // Whether most of the new rows that have an earlier row's key or cursor differ from that row,
  // and at least so many.
  bool AreMostlyOthers(uint64_t least = 2);
  void RefuseLostColumns(const std::string& kept);
  uint64_t Count(const std::string& rows);

  SourceReader& reader_;
  const protocol::LoadJob& job_;
  const std::vector<protocol::LoadedColumn>& earlier_;
  const std::vector<protocol::LoadedColumn>& columns_;
};

}  // namespace weir::worker
