#pragma once

#include <map>
#include <string>
#include <vector>

#include "worker/parts/partition_keys.h"

namespace weir::worker {

// The column that orders the rows of one partition.
constexpr const char* kPlaceColumn = "\"weir place\"";

// One output of a partitioned node. Its parts hold runs of whole partitions, in the order of their
// keys, and each part's note lists them. A part is written again only when one of those changes,
// and the others in it are then copied.
class PartitionedOutput {
 public:
  PartitionedOutput(Connection& connection, PartCache& cache, const PartitionKeys& keys,
                    size_t output, bool may_collate);
  PartitionedOutput(const PartitionedOutput&) = delete;
  PartitionedOutput& operator=(const PartitionedOutput&) = delete;
  ~PartitionedOutput();

  // Whether an earlier run has left that partition's rows.
  bool Has(size_t partition) const { return earlier_.contains(partition); }

  // `rows` have `columns`, and then kPlaceColumn and kPartitionColumn. Unless they are `ordered`,
  // the places say nothing.
  void Add(const std::vector<size_t>& partitions, const std::vector<Column>& columns,
           const Statement& rows, bool are_ordered);
  // The rows of one partition, from a file.
  void Add(size_t partition, const std::string& path, const protocol::TaskResult& stored);

  // Keeps the partitions that were added since the last call, in case the job does not end well.
  void KeepAdded();
  // Once it has all partitions. Without `may_have_parts` the output is one part.
  protocol::TaskResult Finish(bool may_have_parts);

 private:
  struct Earlier {
    const protocol::KeptPart* part = nullptr;
    const std::string* schema = nullptr;
    uint64_t first = 0;
    uint64_t rows = 0;
  };

  void Insert(const std::vector<Column>& columns, const Statement& rows, size_t partition,
              bool is_empty);
  bool Fit(const std::vector<Column>& columns, const Statement& rows);
  void CopyEarlier(const std::vector<size_t>& partitions);
  void CountAdded();
  std::string RowsOf(const std::vector<size_t>& partitions) const;
  std::string KeyOf(const std::vector<size_t>& partitions, const std::string& schema) const;
  std::string NoteOf(const std::vector<size_t>& partitions, const std::string& schema) const;
  std::string CommonSchema();
  const protocol::KeptPart& WriteAlone(const std::vector<size_t>& partitions, std::string& schema);
  protocol::TaskResult WriteParts(const std::vector<std::vector<size_t>>& runs);

  Connection& connection_;
  PartCache& cache_;
  const PartitionKeys& keys_;
  std::string name_;  // Of the output, in keys and notes.
  bool may_collate_;
  std::set<std::string> schemas_;
  std::map<size_t, Earlier> earlier_;
  std::string table_;  // Of the partitions that are added or copied. Any connection can read it.
  std::vector<Column> columns_;
  size_t first_with_rows_ = SIZE_MAX;
  std::map<size_t, uint64_t> in_table_;  // With their numbers of rows, once counted.
  std::vector<size_t> unkept_;
  std::set<size_t> unordered_;
};

}  // namespace weir::worker
