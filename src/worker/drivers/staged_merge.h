#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "worker/drivers/driver.h"

// A merge takes the same steps on every database:
//
// 1. The rows go to a stage: a table whose columns have the target's types and collations.
// 2. The database looks there for two rows with one key, so its own idea of equality decides.
// 3. The target's rows that have a staged key and another value are updated.
// 4. The staged rows whose key the target lacks are inserted.
//
// No database's own upsert would do. They need a unique index, take two NULLs to differ, act on a
// conflict with any index, and refuse a row that lacks a NOT NULL column even if it is only
// updated.

namespace weir::worker {

// How a merge talks to its database. Neither function begins or ends a transaction.
struct MergeSession {
  std::function<void(const std::string& statement)> run;
  // For a query whose columns are all text. Empty when there is no row.
  std::function<Row(const std::string& query)> fetch_row;
};

// The steps in standard SQL, where the target is called weir_old and the stage weir_new. A subclass
// spells what its database has otherwise.
class StagedMerge {
 public:
  // `stage` is a quoted name. The write must outlive this.
  StagedMerge(sql::Dialect dialect, const TableWrite& write, std::string stage,
              MergeSession session);
  StagedMerge(const StagedMerge&) = delete;
  StagedMerge& operator=(const StagedMerge&) = delete;
  virtual ~StagedMerge() = default;

  // Steps 1 and 2. `fill` inserts the write's rows into the table that it is given.
  void Stage(const std::function<void(const std::string& stage)>& fill);
  // Steps 3 and 4, inside the caller's transaction.
  MergeCounts Apply();

 protected:
  virtual void CreateStage() = 0;
  // Once the stage is filled.
  virtual void AnalyzeStage() {}
  // Keeps other writers from adding a key between the steps.
  virtual void LockTarget() {}
  // Comes before NewRows is used, and again once rows have been added.
  virtual void FindMatches() {}
  // Steps 3 and 4, each only if it has rows.
  virtual void Change(const MergeCounts& counts);

  // Whether both rows have one value there. NULL equals NULL, in a form that a join can hash or
  // look up.
  virtual std::string SameKey(const KeyColumn& key) const = 0;
  // Whether the rows differ there at all, even where a collation calls them equal.
  virtual std::string Differs(size_t column) const = 0;
  // The staged value, as the key compares it.
  virtual std::string Grouped(size_t column) const { return New(column); }
  // The same as text, with bytes in hexadecimal.
  virtual std::string Shown(size_t column) const = 0;
  // What ends a query of which one row is wanted.
  virtual std::string OnlyOneRow() const { return " LIMIT 1"; }
  // What follows FROM: for the target, for its rows beside the staged ones with their keys, and for
  // the staged rows that it lacks.
  virtual std::string OldRows() const { return table() + " AS weir_old"; }
  virtual std::string MatchedRows() const;
  virtual std::string NewRows() const;
  // The statements of steps 3 and 4.
  virtual std::string Update() const;
  virtual std::string Insert() const;

  std::string Name(size_t column) const;
  std::string Old(size_t column) const { return "weir_old." + Name(column); }
  std::string New(size_t column) const { return "weir_new." + Name(column); }
  bool HoldsBytes(size_t column) const;
  // All of the write's columns, each after the prefix.
  std::string Names(const std::string& prefix = {}) const;
  // "a = weir_new.a, …" for those outside the key.
  std::string Assignments(const std::string& prefix = {}) const;
  std::string HasSameKey() const;
  std::string HasOtherValues() const;
  bool KeyHasNull() const;
  // "'a', 'b'": the names of all columns, or of the key's, for a query on a catalog.
  std::string NamesAsTexts() const;
  std::string KeyAsTexts() const;

  const TableWrite& write() const { return write_; }
  const std::string& table() const { return table_; }
  const std::string& stage() const { return stage_; }
  std::string QuoteText(const std::string& text) const { return sql::QuoteText(dialect_, text); }
  void Run(const std::string& statement) const { session_.run(statement); }
  // The first value of the first row, unless there is none or it is NULL.
  std::optional<std::string> FetchValue(const std::string& query) const;

 private:
  void RefuseRepeatedKey() const;
  std::string CountAsText() const;
  uint64_t Count(const std::string& rows) const;

  sql::Dialect dialect_;
  const TableWrite& write_;
  std::string table_;
  std::string stage_;
  MergeSession session_;
  std::vector<size_t> values_;  // The columns outside the key.
};

// A name that no table has.
std::string NewStageName();

}  // namespace weir::worker
