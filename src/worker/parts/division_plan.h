#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/increments/division.h"
#include "worker/parts/batches.h"
#include "worker/parts/key_batches.h"
#include "worker/parts/part_writer.h"

namespace weir::worker {

// For the outline of a query. `inputs` must outlast it.
sql::increments::QueryDivider DividerOf(const std::string& outline, const NamedInputs& inputs,
                                        Connection& connection);
// As the divider takes them, with those in `divided` divided. A key may be empty.
std::vector<sql::increments::Input> InputsToDivide(const NamedInputs& inputs,
                                                   const InputKeys& divided);

// One way to compute a query part by part.
class DivisionPlan {
 public:
  DivisionPlan(sql::increments::Division division, InputKeys divided, const NamedInputs& inputs,
               PartCache& cache, Connection& connection);

  const sql::increments::Division& division() const { return division_; }
  // These throw Indivisible when the batches would not be worth it.
  void MakeBatches();
  void GatherByKeys();

  // Of one of the division's queries, in the order of their rows. They refer to this plan.
  std::vector<WantedPart> PartsOf(size_t query, std::string_view purpose);
  // The same rows as those of PartsOf's parts at `wanted`, from one query. Not for gathered keys.
  Statement RowsOfParts(const std::vector<size_t>& wanted);
  // For the merge, which reads nothing more of the divided inputs.
  Statement WithFixedInputs(const Statement& query) const;
  // Before many parts are computed, makes a quick copy of each text file that they all read.
  void CopyFixedText(const std::vector<size_t>& read);

 private:
  Statement OnBatch(const sql::increments::PartSql& sql, const Batch& batch) const;
  std::string ContextOf(const sql::increments::PartSql& sql) const;

  sql::increments::Division division_;
  InputKeys divided_;
  const NamedInputs* inputs_;
  PartCache* cache_;
  Connection* connection_;
  std::vector<Batch> batches_;
  std::map<size_t, std::string> copies_;
};

}  // namespace weir::worker
