#pragma once

#include <string>
#include <vector>

#include "team/contracts/contract_checks.h"

// What users do with a datasource's contract. Writes check it in `Publish`.

namespace weir::team {

std::vector<Rule> GetContract(const Caller& caller, const std::string& datasource);
// Refuses a new rule that no rows could keep.
void SetContract(const Caller& caller, const std::string& datasource,
                 const std::vector<Rule>& rules);

// These look at the current rows, and save nothing.
std::vector<Finding> TryContract(const Caller& caller, const std::string& datasource,
                                 const std::vector<Rule>& rules);
// What is likely to be chance is only a warning.
std::vector<Rule> ProposeContract(const Caller& caller, const std::string& datasource);

}  // namespace weir::team
