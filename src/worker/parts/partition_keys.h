#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/parts/batches.h"
#include "worker/parts/part_cache.h"

namespace weir::worker {

// The column that holds a row's partition, by its place among them.
constexpr const char* kPartitionColumn = "\"weir partition\"";

// The input of a node with `partition_by`, by key. A digest of each key's rows is kept for each
// batch of the input's parts, so only new parts are read to learn what has changed.
class PartitionKeys {
 public:
  struct Partition {
    std::string label;   // As in "day = 2024-01-01".
    std::string digest;  // Of its rows in any order, and of all else that decides its result.
    uint64_t rows = 0;
    std::vector<size_t> batches;
  };

  // What the node can see of its input.
  struct Sight {
    std::optional<std::vector<std::string>> columns;  // In lower case. Nothing means all.
    bool sees_order = false;
  };

  PartitionKeys(Connection& connection, const protocol::NodeJob& job, PartCache& cache,
                const Sight& sight);

  // In the order of their keys.
  const std::vector<Partition>& partitions() const { return partitions_; }
  const NamedInput& input() const { return inputs_[0]; }
  const Column& key() const { return key_; }
  bool may_collate() const { return may_collate_; }

  // A query for the input's rows in these partitions.
  std::string RowsOf(const std::vector<size_t>& wanted) const;
  // The same, with a column that gives their order in the input.
  std::string NumberedRowsOf(const std::vector<size_t>& wanted, const std::string& column) const;
  // For each of these partitions, the rows of a query and kPartitionColumn. The query reads the
  // partition as its argument says.
  Statement ForEach(const std::vector<size_t>& wanted,
                    const std::function<Statement(const std::string& rows)>& query) const;
  // A query's rows and kPartitionColumn, given its column that has the key.
  Statement WithPartition(const Statement& query, const std::string& column) const;

 private:
  void FindKey(const protocol::Partitioning& partitioning);
  std::string BatchesWith(const std::vector<size_t>& wanted) const;
  std::string Only(const std::vector<size_t>& wanted, const std::string& rows) const;
  std::string Summaries(std::vector<Column> digested, bool with_order);

  Connection& connection_;
  PartCache& cache_;
  NamedInputs inputs_;
  bool may_collate_ = false;
  Column key_;
  std::vector<Batch> batches_;
  std::string keys_;  // A query for each key with its place.
  std::vector<Partition> partitions_;
};

}  // namespace weir::worker
