#pragma once

#include <string>
#include <vector>

#include "base/sources.h"
#include "graph/flow.h"

namespace weir::commands {

struct ExpectedOutput {
  size_t output = 0;
  Value rows;
};

// Rows are lists of mappings, as they were written.
struct UnitTest {
  std::string name;
  Location location;
  size_t node = 0;
  Value variables;
  std::vector<Value> given;  // For each of the node's inputs; null for one that is left out.
  std::vector<ExpectedOutput> expected;
};

// The tests in the tests/ folder of a valid flow, but for those with errors. They point into
// `sources`.
std::vector<UnitTest> ReadUnitTests(const graph::Flow& flow, Sources& sources, Problems& problems);

}  // namespace weir::commands
