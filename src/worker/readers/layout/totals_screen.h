#pragma once

#include <set>
#include <span>

#include "worker/readers/layout/total_candidate.h"

namespace weir::worker {

// Says of single rows of a long table whether their arithmetic is worth a reading of all rows in
// order. A column of firms or one with gaps has many rows in the form of a total, and is no reason.
class TotalsScreen {
 public:
  TotalsScreen(const TableHead& head, std::span<const FileRow> last_rows);

  // Whether the first rows have it as a value: often, and without adding up. It may be empty.
  bool IsUsualLabel(std::string_view label) const { return usual_labels_.contains(label); }
  bool MayBeAmongData(const FileRow& row, const FileRow& above) const;
  // For the last row.
  bool MayCloseTable(const FileRow& row, const FileRow& above) const;

 private:
  const TableHead& head_;
  std::set<std::string, std::less<>> usual_labels_;
  // For each field, what a sum of the column must exceed; nothing can be said beside negative
  // values.
  std::vector<double> largest_;
};

}  // namespace weir::worker
