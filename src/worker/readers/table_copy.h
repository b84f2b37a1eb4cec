#pragma once

#include "worker/readers/file_table.h"
#include "worker/readers/layout/body.h"

namespace weir::worker {

// Finds a value among the data rows of a file, for FileTable::locate.
std::function<std::string(size_t, std::string_view)> LocatorIn(RowSource source,
                                                               const TableHead& head,
                                                               LeftOut left_out);

// Copies the data rows into a file that DuckDB's strict reader takes, and profiles them on the way.
// Throws, with the line, on a row that does not fit the header.
FileTable CopyTable(const RowSource& source, const TableHead& head, const LeftOut& left_out,
                    const ReadOptions& options, FileReading& reading);

}  // namespace weir::worker
