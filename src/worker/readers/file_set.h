#pragma once

#include <memory>
#include <optional>

#include "worker/readers/file_table.h"

// The files of one call of Weir's readers. Each is profiled by itself, so in a job with parts one
// that has not changed need not be opened. The types are then decided on all of them, as ever.

namespace weir::worker {

struct FileSet {
  std::shared_ptr<const ReadOptions> options;
  std::vector<FileTable> tables;  // Without the empty files.
  std::string last_note;
};

// Gives the tables of a file: none if it is empty, and of a workbook perhaps several. It may be
// called for as long as the job lasts.
using FileReader = std::function<std::vector<FileTable>(const std::string& name, const ReadOptions&,
                                                        FileReading&)>;

// For a format whose file has at most one.
std::vector<FileTable> AsTables(std::optional<FileTable> table);

FileSet ReadEachFile(const ReadOptions& options, FileReading& reading, const FileReader& read);

// Decides the types, tells the log, and returns a query for the rows.
std::string QueryOfFiles(FileSet files, FileReading& reading);

}  // namespace weir::worker
