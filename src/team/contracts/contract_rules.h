#pragma once

#include <string>
#include <vector>

#include "lang/rule.h"

namespace weir::team {

using lang::Rule;

// A contract is stored as the API has it: {"rules": [...]}. Empty text has no rules. Reading
// refuses a rule that lacks what its kind needs, or has what it does not take.
std::vector<Rule> ReadContract(const std::string& json);
std::string WriteContract(const std::vector<Rule>& rules);

}  // namespace weir::team
