#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "exec/column_drift.h"
#include "protocol/jobs.h"

namespace weir {

enum class NodeStatus { kRan, kFused, kCached, kFailed, kBlocked };

std::string_view NameOf(NodeStatus status);
std::string_view NameOf(Severity severity);

struct OutputReport {
  std::string name;
  std::optional<int64_t> rows;  // Unknown for a fused output.
};

struct TestReport {
  std::string name;
  Severity severity = Severity::kError;
  std::optional<uint64_t> failing_rows;  // Unknown when its query failed.
  Rows sample;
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
};

struct RunReport {
  int64_t id = 0;
  bool interrupted = false;
  std::vector<NodeReport> nodes;
  // Warnings about the project, and failures that are no node's.
  std::vector<Diagnostic> problems;
  std::string published;              // The file that was replaced, if one was.
  std::vector<std::string> finished;  // Deliveries that an earlier run had left.
  int64_t milliseconds = 0;
  std::optional<std::vector<Drift>> drift;  // Only from a refresh.
  std::vector<std::string> sources;  // On a team server, the items that its problems may tell of.

  // Notes a failure or an interrupt that is no node's.
  void Add(const Error& error);
  bool Succeeded() const;
  // As in "2 ran, 1 cached".
  std::string Summary() const;
};

// JSON is how reports are stored as well as how they are printed.
std::string ToJson(const NodeReport& node);
std::string ToJson(const RunReport& run);
std::string ToJson(const std::vector<Diagnostic>& problems);
NodeReport NodeReportFromJson(const std::string& json);

// A partitioned node's result keeps the worker's list of its parts beside its stored report.
std::string WithParts(const std::string& report, const std::string& parts);
std::string PartsIn(const std::string& report);

}  // namespace weir
