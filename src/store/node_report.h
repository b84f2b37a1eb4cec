#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/effort.h"
#include "base/rows.h"
#include "store/result.h"

// What a run says of a node, and the form in which the state database keeps that. The stored form
// changes only with a migration, and is never printed.

namespace weir::store {

enum class NodeStatus { kRan, kFused, kCached, kFailed, kBlocked };

std::string_view NameOf(NodeStatus status);

struct OutputReport {
  std::string name;
  std::optional<int64_t> rows;  // Unknown for a fused output.
  WEIR_FIELDS(name, rows)
};

struct TestReport {
  std::string name;
  Severity severity = Severity::kError;
  std::optional<uint64_t> failing_rows;  // Unknown when its query failed.
  Rows sample;
  WEIR_FIELDS(name, severity, failing_rows, sample)
};

struct NodeReport {
  std::string id;
  NodeStatus status = NodeStatus::kBlocked;
  std::vector<OutputReport> outputs;
  std::vector<TestReport> tests;
  std::vector<Message> messages;
  std::vector<Diagnostic> errors;
  std::string exported;  // The table that it wrote, or the file, from the flow's folder.
  int64_t milliseconds = 0;
  Effort effort;
  WEIR_FIELDS(id, status, outputs, tests, messages, errors, exported, milliseconds, effort)
};

// What stays with a result, for the runs that reuse it.
struct Findings {
  std::vector<TestReport> tests;
  std::vector<Message> messages;
};

std::string EncodeReport(const NodeReport& report);
NodeReport DecodeReport(const std::string& text);
// Empty when there are none.
std::string EncodeFindings(const Findings& findings);
Findings FindingsOf(const Result& result);

std::vector<OutputReport> OutputsOf(const Result& result);
// Of a node that reuses this result.
NodeReport ReportOfReuse(const Result& result);

}  // namespace weir::store
