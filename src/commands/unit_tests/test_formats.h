#pragma once

#include <string>
#include <vector>

#include "commands/unit_tests/test_run.h"

namespace weir::commands {

// A line of counts, and then one for each row, as YAML: after "- " if it is missing, and after "+ "
// if it is not expected.
std::vector<std::string> DescribeMismatch(const Mismatch& mismatch);

// `problems` are those that kept the tests from running.
std::string ToJson(const std::vector<UnitTestResult>& results,
                   const std::vector<Diagnostic>& problems);
std::string ToJUnit(const std::vector<UnitTestResult>& results,
                    const std::vector<Diagnostic>& problems);

}  // namespace weir::commands
