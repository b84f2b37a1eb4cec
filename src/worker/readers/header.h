#pragma once

#include <string>
#include <vector>

#include "worker/readers/reading.h"

namespace weir {

// The first rows of a file or sheet, blank ones included.
using Grid = std::vector<std::vector<std::string>>;

// Up to this many rows decide where a table starts.
constexpr size_t kHeadRows = 200;

size_t CountFilled(const std::vector<std::string>& row);

// The index of the row that starts the table, below any titles and notes; `rows.size()` when all
// are blank. A row is passed over only on evidence, so that none is dropped to make a layout fit.
// In a sheet (`is_sheet`) rows have no width of their own.
size_t FindTableStart(const Grid& rows, bool is_sheet);

// Tells the log which rows were passed over, and warns of a header that looks like data.
void ReportHeader(const std::string& file, const Grid& rows, size_t start,
                  const ReadOptions& options, FileReading& reading);

}  // namespace weir
