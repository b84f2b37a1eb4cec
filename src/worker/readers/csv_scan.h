#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "worker/duck/parallel_scan.h"
#include "worker/readers/csv_dialect.h"
#include "worker/readers/file_table.h"
#include "worker/readers/layout/row_rules.h"
#include "worker/readers/layout/totals_screen.h"
#include "worker/readers/typed_query.h"

namespace weir::worker {

// Profiles a CSV file where it is, from the chunks that DuckDB's threads parse in no order. Without
// their order no row can be left out, so it only notices whether a rule of layout might want to.
class CsvScan {
 public:
  CsvScan(const CsvDialect& dialect, const TableHead& head, const ReadOptions& options);

  // Whether the last rows may be a footer or a total.
  bool HasOddEnd() const;
  // The table as its first and last rows show it.
  FileTable Sample() const;

  // One of these two shows it the rows: a scan of its own, or a query that is written with the
  // watch.
  void Run(Connection& connection) const { parallel_.Run(connection, table_.ScanSql()); }
  QueryWatch Watch(const FileTable& sample);

  // These, once every row is in.
  bool HasConvertedAll() const { return !has_unconverted_; }
  bool HasOddRows() const;
  FileTable TakeTable() { return std::move(table_); }

 private:
  FileTable NewTable() const;
  bool MayBeRemark(const FileRow& row) const;
  void Screen(std::span<const StringColumn> fields);
  // DuckDB's threads call these together.
  void AddChunk(std::span<const StringColumn> fields);
  bool Convert(size_t field, const StringColumn& texts, const ScannedType& type, void* data);
  void AddEach(size_t field, const StringColumn& texts);

  const CsvDialect& dialect_;
  const TableHead& head_;
  const ReadOptions& options_;
  RowRules rules_;
  std::vector<FileRow> last_rows_;
  TotalsScreen totals_;
  FileTable table_;
  std::deque<std::mutex> field_mutexes_;
  std::mutex rows_mutex_;
  std::vector<bool> is_converted_;  // Such a field is profiled as it is converted.
  std::atomic<bool> has_odd_row_ = false;
  std::atomic<bool> has_unconverted_ = false;
  ParallelScan parallel_;
};

}  // namespace weir::worker
