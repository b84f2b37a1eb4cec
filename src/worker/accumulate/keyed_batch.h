#pragma once

#include <string>
#include <vector>

#include "worker/accumulate/next_table.h"

namespace weir::worker {

// The batch of a merge or a history. It throws unless its keys, or else `changed_at`, tell all of
// its rows apart. Every name here is quoted, and `a` is an earlier row beside the batch's `b`.
class KeyedBatch {
 public:
  KeyedBatch(Connection& connection, const protocol::Accumulation& job,
             const protocol::Relation& stored, const NextTable& table);

  // A query with the table's columns.
  const std::string& rows() const { return rows_; }
  uint64_t count() const { return count_; }
  const std::vector<std::string>& key() const { return key_; }
  std::string Keys(const std::string& alias = {}) const;
  const std::string& changed_at() const { return changed_at_; }  // Empty for none.
  bool repeats_keys() const { return repeats_keys_; }
  bool Has(const Column& column) const;

  // The query's rows whose key is within the batch's range. It spares the scan of most old parts.
  std::string Near(const std::string& earlier) const;
  // The condition that `a` and `b` differ in a column of the batch.
  std::string Differs() const;
  // ORDER BY for new rows, or nothing. Recent keys then share a part.
  std::string Order() const;
  // Whether it is more than a few parts, and needs that order.
  bool IsOutOfOrder() const;

 private:
  std::string Require(const std::string& name, std::string_view role) const;
  void CheckKeys();
  void CheckEarlierKeys() const;
  std::optional<std::string> FindRepeatedKey(const std::string& rows,
                                             const std::string& having) const;

  Connection& connection_;
  const protocol::Accumulation& job_;
  const NextTable& table_;
  std::vector<Column> own_;  // With the table's types.
  std::string rows_;
  uint64_t count_ = 0;
  std::vector<std::string> key_;
  std::string changed_at_;
  bool repeats_keys_ = false;
};

}  // namespace weir::worker
