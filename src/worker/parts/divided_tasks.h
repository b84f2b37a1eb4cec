#pragma once

#include <functional>
#include <optional>

#include "worker/parts/division_plan.h"
#include "worker/relations.h"

namespace weir::worker {

// Computes the tasks of a job part by part, where that is proven to give the same rows. When a
// method returns nothing, the task is to be done whole. That includes any failure of a part: the
// whole then succeeds, or fails with the error in the user's own SQL.
class DividedTasks {
 public:
  DividedTasks(Connection& connection, Relations& relations, PartCache& cache)
      : connection_(connection), relations_(relations), cache_(cache) {}

  // `store_whole` gets the query for an output that is to be one file: a merge, or a small one.
  using WholeStorer = std::function<protocol::TaskResult(const Statement&)>;
  std::optional<protocol::TaskResult> Store(const protocol::Task& task,
                                            const WholeStorer& store_whole);
  // A query for the failing rows of a test of single rows, and their number.
  std::optional<std::pair<Statement, uint64_t>> Test(const protocol::Task& task);

  const Effort& effort() const { return effort_; }

 private:
  struct Computed {
    std::vector<protocol::StoredPart> parts;
    std::string schema;
  };

  Computed Compute(DivisionPlan& plan, size_t query, bool may_collate, Effort& effort);
  void RequireSameColumns(const DivisionPlan& plan, const Statement& outline);

  Connection& connection_;
  Relations& relations_;
  PartCache& cache_;
  Effort effort_;
};

}  // namespace weir::worker
