#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "sql/tokens.h"
#include "worker/duck/connection.h"
#include "worker/exact/implicit_casts.h"
#include "worker/parts/named_inputs.h"

namespace weir::worker {

// Keeps DuckDB from rounding where two types of number meet in the relations of a job. Where the
// values are columns of a relation's inputs, those are first cast to a type that holds them all.
// Any other such meeting is an error.
class ExactInputs {
 public:
  struct Queries {
    std::function<Statement(uint32_t)> rows;  // Of a relation, with the casts made so far.
    std::function<Statement(const protocol::Relation&)> own;  // Its SQL, without its tables.
    const NamedInputs& inputs;                                // Which both of those may name.
  };

  ExactInputs(Connection& connection, const std::vector<protocol::Relation>& relations,
              Queries queries)
      : connection_(connection), relations_(relations), queries_(std::move(queries)) {}

  void AddView(const protocol::View& view) { views_.push_back(view); }
  // Finds the casts that a relation and those above it need, or throws.
  void Settle(uint32_t index);
  // The rows of an input, with its casts.
  Statement RowsOf(const protocol::TableBinding& input) const;

 private:
  struct Widened {
    std::string type;
    std::string cast;
  };

  const std::vector<Column>& ColumnsOf(uint32_t index);
  std::vector<Column> ColumnsOf(const protocol::TableBinding& input);
  std::vector<Column> ColumnsOfScan(sql::Tokens scan);
  Statement WithoutScans(const protocol::Relation& relation, const std::string& sql);
  std::vector<LossyCast> CastsIn(const protocol::Relation& relation);
  bool Widen(const protocol::Relation& relation, const LossyCast& cast);

  Connection& connection_;
  const std::vector<protocol::Relation>& relations_;
  Queries queries_;
  std::vector<protocol::View> views_;
  std::set<uint32_t> settled_;
  std::map<uint32_t, std::vector<Column>> columns_;
  std::map<const protocol::TableBinding*, std::map<std::string, Widened>> widened_;
};

}  // namespace weir::worker
