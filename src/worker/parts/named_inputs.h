#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "worker/duck/connection.h"

namespace weir::worker {

// The smallest piece of an input that can be read alone: a file, or a part of a stored output.
struct Slice {
  std::string name;     // It stays while the slice does, so that batches of slices stay too.
  std::string version;  // Equal versions have equal rows.
  uint64_t rows = 0;    // It may be an estimate.
};

// A stored table, or the files of one call of a reader.
struct NamedInput {
  std::vector<Column> columns;
  std::string schema;  // Says all about the columns, their collations included.
  std::vector<Slice> slices;
  std::function<std::string(std::span<const size_t> slices)> rows;
  std::string no_rows;
  bool is_text = false;   // Reading it many times costs more than a copy does.
  std::string why_whole;  // Why its many files are one slice.
  std::string name;

  uint64_t CountRows() const;
  std::string AllRows() const;
  void JoinSlices(std::string why);
};

NamedInput StoredInput(const protocol::Relation& stored);
std::vector<size_t> IndexesBelow(size_t count);

// The inputs that a job's queries only name, so that a query can be run on any slices of them.
class NamedInputs {
 public:
  // Returns a query that reads it by its name.
  std::string Add(NamedInput input);

  const NamedInput& operator[](size_t input) const { return inputs_[input]; }
  size_t size() const { return inputs_.size(); }
  const NamedInput* Find(std::string_view name) const;
  // Those whose names are in the SQL.
  std::vector<size_t> NamedIn(const std::string& sql) const;

  // These make a query stand alone.
  using RowsOfInput = std::function<std::string(size_t input)>;
  Statement With(const Statement& query, const RowsOfInput& rows_of) const;
  Statement WithAllRows(const Statement& query) const;
  Statement WithNoRows(const Statement& query) const;

 private:
  std::deque<NamedInput> inputs_;
};

}  // namespace weir::worker
