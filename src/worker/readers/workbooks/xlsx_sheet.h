#pragma once

#include "worker/readers/reading.h"
#include "worker/readers/workbooks/workbook.h"

namespace weir::worker {

struct SheetRows {
  RowSource source;
  RowSource unfilled;  // The same rows, with a merged cell's value in its first row only.
  size_t width = 0;
  // For each field, whether a formula in it gave something other than 0.
  std::vector<bool> has_results;
};

// The rows of the option `range` of a sheet, in which a merged cell has its value in each of its
// rows. They are kept in a temporary file, since a sheet lists its merged cells after its rows.
SheetRows ReadSheetRows(Workbook& workbook, const Workbook::Sheet& sheet,
                        const ReadOptions& options, FileReading& reading);

}  // namespace weir::worker
