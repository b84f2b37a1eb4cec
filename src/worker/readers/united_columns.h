#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/readers/file_table.h"

namespace weir::worker {

// A column of the result, and where each file has it.
struct UnitedColumn {
  static constexpr size_t kAbsent = SIZE_MAX;

  std::string name;
  std::vector<size_t> fields;  // For each file.
};

// Unites the fields of the files by name, in any letter case. Blank and repeated names get names of
// their own. Fields that hold nothing, or only a note beside the table, are left out.
std::vector<UnitedColumn> UniteColumns(std::span<const FileTable> files, const ReadOptions& options,
                                       std::vector<Message>& notes);

// The warning for a column that only some files have.
Message PartialColumnWarning(const std::string& column, const std::vector<std::string>& having,
                             const std::vector<std::string>& lacking);

}  // namespace weir::worker
