#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sql/increments/grouping.h"

namespace weir::sql::increments {

// Takes a grouped SELECT apart into an aggregate for each part of its input, and their merge. Its
// methods throw Indivisible.
class PartialAggregate {
 public:
  PartialAggregate(Json& select, KnownColumns from);

  // The SELECT for one part, as the tree now is.
  Json Partial() const;
  // The rows to keep, given that as SQL.
  std::string KeptRows(const std::string& partial) const;

  // The SELECT with more columns, whose types Merge needs.
  Json Probe() const;
  // Changes the SELECT so that it merges the kept rows, which it reads from `table`.
  void Merge(const std::string& table, const std::vector<Column>& probed,
             const QueryServices& services);

 private:
  Json Canonical(const Json& expression) const { return increments::Canonical(expression, from_); }
  size_t FindAggregate(const Json& call) const;
  void RefuseUnclearNames() const;
  void Substitute(Json& part, const Json& merged) const;

  Json* select_;
  KnownColumns from_;
  std::vector<Json> groups_;
  std::vector<Json> canonical_groups_;
  std::vector<Json> aggregates_;
  std::vector<Json> canonical_aggregates_;
};

}  // namespace weir::sql::increments
