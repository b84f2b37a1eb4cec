#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "worker/duck/strings.h"
#include "worker/readers/csv_dialect.h"
#include "worker/readers/file_table.h"
#include "worker/readers/layout/row_rules.h"
#include "worker/readers/layout/totals.h"

namespace weir {

// Profiles a CSV file where it is, from the chunks that DuckDB's threads parse in no order. Without
// their order no row can be left out, so it only notices whether a rule of layout might want to.
class CsvScan {
 public:
  CsvScan(const CsvDialect& dialect, const TableHead& head, const ReadOptions& options);

  // Whether the last rows may be a footer or a total.
  bool HasOddEnd() const;
  // The table as its first and last rows show it.
  FileTable Sample() const;
  const FileScan& scan() const { return table_.scan; }

  // Several threads may call this together.
  void AddChunk(std::span<const StringColumn> fields);

  // These two, once every chunk is in.
  bool HasOddRows() const;
  FileTable TakeTable() { return std::move(table_); }

 private:
  FileTable NewTable() const;
  bool MayBeLeftOut(const FileRow& row) const;
  void Screen(std::span<const StringColumn> fields);

  const CsvDialect& dialect_;
  const TableHead& head_;
  const ReadOptions& options_;
  RowRules rules_;
  TotalsFinder totals_;
  std::vector<FileRow> last_rows_;
  FileTable table_;
  std::deque<std::mutex> field_mutexes_;
  std::mutex rows_mutex_;
  std::atomic<bool> has_odd_row_ = false;
};

}  // namespace weir
