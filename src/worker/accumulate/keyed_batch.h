#pragma once

#include <string>
#include <vector>

#include <optional>

#include "worker/accumulate/modes.h"

namespace weir::worker {

// The batch of a merge or a history. It throws unless its keys, or else `changed_at`, tell all of
// its rows apart. Every name here is quoted, and `a` is an earlier row beside the batch's `b`.
class KeyedBatch {
 public:
  explicit KeyedBatch(const Intake& intake);

  // These are queries with the table's columns: all of its rows, and at least those of them that
  // the table lacks.
  const std::string& all() const { return all_; }
  const std::string& rows() const { return rows_; }
  uint64_t count() const { return count_; }  // Of all.
  const std::vector<std::string>& key() const { return key_; }
  std::string Keys(const std::string& alias = {}) const;
  const std::string& changed_at() const { return changed_at_; }  // Empty for none.
  bool repeats_keys() const { return repeats_keys_; }
  bool Has(const Column& column) const;

  // Leaves out of rows() many that the table has. Returns a query for the table's current rows of
  // at least the keys that are left, with kPartColumn.
  std::string Narrow();
  // The query's rows whose key is within the range of rows(). It spares the scan of most old parts.
  std::string Near(const std::string& earlier) const;
  // The condition that `a` and `b` differ in a column of the batch.
  std::string Differs() const;
  // ORDER BY for new rows, or nothing. Recent keys then share a part.
  std::string Order() const;
  // Whether it is more than a few parts, and needs that order.
  bool IsOutOfOrder() const;

 private:
  std::string Require(const std::string& name, std::string_view role) const;
  bool LeaveOutTakenParts(const protocol::Relation& stored);
  void CheckCollations(const std::string& schema) const;
  void CheckKeys();
  void CheckEarlierKeys() const;
  std::optional<std::string> FindRepeatedKey(const std::string& rows,
                                             const std::string& having) const;

  Connection& connection_;
  const protocol::Accumulation& job_;
  NextTable& table_;
  std::vector<Column> own_;  // With the table's types.
  std::string all_;
  std::string rows_;
  uint64_t count_ = 0;
  uint64_t left_ = 0;  // In rows().
  std::vector<std::string> key_;
  std::string changed_at_;
  bool repeats_keys_ = false;
};

}  // namespace weir::worker
