#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/readers/file_table.h"

namespace weir::worker {

// The rows of some files, with a type for each column.
struct TypedQuery {
  struct File {
    std::string select_list;
    std::string filter;
  };

  std::vector<Column> columns;
  std::vector<File> files;
  std::vector<Message> notes;  // What was decided.

  // `tables` are those that it was written for, and `wanted` are indexes into them.
  std::string Sql(std::span<const FileTable> tables, std::span<const size_t> wanted) const;
  std::string Sql(std::span<const FileTable> tables) const;
};

// How a query shows its rows to a profile while it runs.
struct QueryWatch {
  std::string condition;  // On the fields. It is evaluated for every row.
  // SQL to use in place of a bare cast of a field to a type; empty to keep the cast.
  std::function<std::string(size_t field, const std::string& type)> convert;
};

// The query for the rows of all the files, in order, with a type for each column. Each file's text
// is converted by that file's own conventions. Throws where a file does not decide them.
TypedQuery WriteTypedQuery(std::span<const FileTable> files, const ReadOptions& options,
                           FileReading& reading, const QueryWatch& watch = {});

}  // namespace weir::worker
