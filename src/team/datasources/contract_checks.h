#pragma once

#include <string>
#include <vector>

#include "team/datasources/authorized_query.h"
#include "team/datasources/contract_rules.h"

namespace weir {

// The code of a write's failure to keep a contract.
constexpr const char* kBreach = "contract-breach";

// A stored result as the table `data`, in a worker that can read nothing else.
class Probe {
 public:
  // Without a `path`, the table has those columns and no rows.
  Probe(const Caller& caller, const std::string& path, const std::string& schema);

  Rows Ask(const std::string& sql);
  // For a query that has a user's SQL in it.
  Rows AskGuarded(const std::string& sql);
  // Whether such a query reads no table and gives the same at any time.
  bool IsConstant(const std::string& sql);

  const std::vector<Column>& columns() const { return columns_; }

 private:
  std::shared_ptr<const std::string> folder_;
  Relation stored_;
  Worker worker_;
  WorkerPool* pool_;
  std::vector<Column> columns_;
};

// A rule that is broken, or could not be evaluated.
struct Finding {
  size_t rule = 0;
  std::string title;
  bool is_error = true;
  std::string message;
  Rows sample;
  uint64_t rows = 0;  // Of which the sample has the first.
};

std::vector<Finding> CheckRules(Probe& probe, const std::vector<Rule>& rules, int64_t now);
// Refuses each rule of `contract` that is new since `stored` and that no rows could keep. The
// probe's columns are the datasource's; its rows play no part.
void RequireKeepable(Probe& probe, const std::vector<Rule>& contract,
                     const std::vector<Rule>& stored);
// As the API has them.
std::string ToJson(const std::vector<Finding>& findings);

}  // namespace weir
