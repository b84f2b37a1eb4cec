#pragma once

#include <functional>
#include <string>
#include <vector>

#include "graph/flow.h"
#include "protocol/jobs.h"

namespace weir::commands {

// How an output differs from the rows that a test expects, in the columns that it names.
struct Mismatch {
  std::string output;
  std::vector<Column> columns;
  std::vector<Row> missing;
  std::vector<Row> unexpected;
  uint64_t matched = 0;
};

struct UnitTestResult {
  std::string name;
  std::string node;
  std::string file;
  int line = 0;
  int64_t milliseconds = 0;
  std::vector<Mismatch> mismatches;
  std::vector<Diagnostic> errors;  // The node failed, or its output cannot hold what is expected.

  bool Passed() const { return mismatches.empty() && errors.empty(); }
};

// Runs the tests of the selected nodes, or all, and stores nothing. Before any has run, it throws
// a refusal with every problem of the flow or of the tests.
std::vector<UnitTestResult> RunUnitTests(
    const graph::FlowOptions& options, const std::vector<std::string>& select,
    const std::function<void(const UnitTestResult&)>& on_result);

}  // namespace weir::commands
