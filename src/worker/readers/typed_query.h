#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/readers/file_table.h"

namespace weir {

struct TypedQuery {
  std::string sql;
  std::vector<Message> notes;  // What was decided.

  // Tells the log, and gives the SQL.
  std::string Report(FileReading& reading) &&;
};

// The query for the rows of all the files, in order, with a type for each column. Each file's text
// is converted by that file's own conventions. Throws where a file does not decide them. Given a
// `condition` on the fields, each scan evaluates it for every row.
TypedQuery WriteTypedQuery(std::span<const FileTable> files, const ReadOptions& options,
                           Connection& connection, const std::string& condition = {});

}  // namespace weir
