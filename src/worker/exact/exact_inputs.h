#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "sql/tokens.h"
#include "worker/duck/connection.h"
#include "worker/exact/implicit_casts.h"

namespace weir {

// A query of one row of NULLs that has these columns.
std::string RowOfNulls(const std::vector<Column>& columns);

// Keeps DuckDB from rounding where two types of number meet in the relations of a job. Where the
// values are columns of a relation's inputs, those are first cast to a type that holds them all.
// Any other such meeting is an error.
class ExactInputs {
 public:
  struct Queries {
    std::function<Statement(uint32_t)> rows;        // Of a relation, with the casts made so far.
    std::function<Statement(const Relation&)> own;  // Its SQL, without its tables.
  };

  ExactInputs(Connection& connection, const std::vector<Relation>& relations, Queries queries)
      : connection_(connection), relations_(relations), queries_(std::move(queries)) {}

  void AddView(const View& view) { views_.push_back(view); }
  // Finds the casts that a relation and those above it need, or throws.
  void Settle(uint32_t index);
  // The rows of an input, with its casts.
  Statement RowsOf(const TableBinding& input) const;

 private:
  struct Widened {
    std::string type;
    std::string cast;
  };

  const std::vector<Column>& ColumnsOf(uint32_t index);
  std::vector<Column> ColumnsOf(const TableBinding& input);
  std::vector<Column> ColumnsOfScan(Tokens scan);
  Statement WithoutScans(const Relation& relation, const std::string& sql);
  std::vector<LossyCast> CastsIn(const Relation& relation);
  bool Widen(const Relation& relation, const LossyCast& cast);

  Connection& connection_;
  const std::vector<Relation>& relations_;
  Queries queries_;
  std::vector<View> views_;
  std::set<uint32_t> settled_;
  std::map<uint32_t, std::vector<Column>> columns_;
  std::map<const TableBinding*, std::map<std::string, Widened>> widened_;
};

}  // namespace weir
