#pragma once

#include <optional>
#include <vector>

#include "exec/scheduler.h"

namespace weir::exec {

bool HasPassed(const store::NodeReport& report);

// Applies plan/gate.h to a run: to its exports before they start, and to those and its accumulated
// tables once it has ended.
class RunGate {
 public:
  RunGate(const NodePreparer& preparer, Execution& run) : preparer_(preparer), run_(run) {}

  // The report of an export whose rows a guard holds back. Ask once every guard has had its say.
  std::optional<store::NodeReport> HoldBack(size_t node);
  // Whether the node has passed, but on a table that its guards have not let through so far. Ask
  // for its parents first, and after NoteGuard again.
  bool IsInDoubt(size_t node, const RunTables& tables);
  void NoteGuard() { failed_guards_.clear(); }
  void Close(const RunTables& tables);

 private:
  void FindFailedGuards();
  std::optional<store::NodeReport> HeldReport(size_t node) const;
  bool HoldTables(const RunTables& tables);
  void HoldSheets();
  void Block(size_t node, store::NodeReport report);

  const NodePreparer& preparer_;
  const graph::Flow& flow_ = preparer_.checked().flow();
  Execution& run_;
  std::vector<std::optional<size_t>> failed_guards_;  // By node, once it is needed.
  std::vector<bool> in_doubt_ = std::vector<bool>(flow_.nodes.size());
};

}  // namespace weir::exec
