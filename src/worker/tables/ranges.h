#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/tables/source_reader.h"

// Narrows what an incremental load asks its source for to ranges of one column.

namespace weir::worker {

// The same thing about a row, in the source's SQL and in DuckDB's.
struct MirroredSql {
  std::string there;
  std::string here;
};

// A condition for the source that keeps at least the rows with the keys and cursors of `rows`.
// Empty, unless one of those columns is an integer.
std::string ConditionAround(SourceReader& reader, const NestedQuery& source,
                            const std::vector<protocol::LoadedColumn>& columns,
                            const std::string& rows);

// A condition for the ranges in which the source's counts or checksums of the `compared` columns
// differ from those of the job's table, or nothing when none does. It is empty, for all rows, when
// the source has no checksums or so much differs that ranges would spare it nothing.
std::optional<MirroredSql> FindDifferingRanges(SourceReader& reader, const NestedQuery& source,
                                               const std::vector<protocol::LoadedColumn>& columns,
                                               const std::vector<size_t>& compared);

}  // namespace weir::worker
