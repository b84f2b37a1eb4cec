#pragma once

#include <vector>

#include "worker/readers/layout/head.h"

namespace weir::worker {

// The rows below a header that are not data.
struct LeftOut {
  std::vector<uint64_t> numbers;  // In order.
  uint64_t footer = UINT64_MAX;   // All from this row on.

  bool empty() const { return numbers.empty() && footer == UINT64_MAX; }
  bool Has(const FileRow& row) const;
};

// Reads all rows, tells the log which it leaves out and by what rule, and throws where the file
// does not decide whether a row is data.
LeftOut SurveyBody(const RowSource& source, const TableHead& head, const ReadOptions& options,
                   FileReading& reading);

}  // namespace weir::worker
