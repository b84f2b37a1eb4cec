#pragma once

#include <string>
#include <vector>

#include "team/contracts/contract_rules.h"
#include "team/datasources/confined_table.h"

namespace weir::team {

// The code of a write's failure to keep a contract.
constexpr const char* kBreach = "contract-breach";

// A rule that is broken, or could not be evaluated.
struct Finding {
  size_t rule = 0;
  std::string title;
  bool is_error = true;
  std::string message;
  Rows sample;
  uint64_t rows = 0;  // Of which the sample has the first.
};

std::vector<Finding> CheckRules(ConfinedTable& data, const std::vector<Rule>& rules, int64_t now);
// Refuses each rule of `contract` that is new since `stored` and that no rows could keep. The
// table's columns are the datasource's; its rows play no part.
void RequireKeepable(ConfinedTable& data, const std::vector<Rule>& contract,
                     const std::vector<Rule>& stored);
// As the API has them.
std::string ToJson(const std::vector<Finding>& findings);

}  // namespace weir::team
