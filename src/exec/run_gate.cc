#include "exec/run_gate.h"

#include <fmt/core.h>

#include <algorithm>

#include "plan/gate.h"

namespace weir::exec {

bool HasPassed(const store::NodeReport& report) {
  return report.status != store::NodeStatus::kFailed &&
         report.status != store::NodeStatus::kBlocked;
}

void RunGate::FindFailedGuards() {
  failed_guards_ = plan::FindObstacles(flow_, [&](size_t node) {
    return !plan::IsGuard(flow_.nodes[node]) || HasPassed(run_.reports[node]);
  });
}

std::optional<store::NodeReport> RunGate::HeldReport(size_t node) const {
  const std::optional<size_t> guard = failed_guards_[node];
  if (!guard) return std::nullopt;
  return store::NodeReport{
      .id = flow_.nodes[node].id,
      .messages = {
          {MessageLevel::kInfo,
           fmt::format("held back, since the check '{}' has not passed", flow_.nodes[*guard].id)}}};
}

std::optional<store::NodeReport> RunGate::HoldBack(size_t node) {
  if (!preparer_.nodes()[node].code.exported) return std::nullopt;
  if (failed_guards_.empty()) FindFailedGuards();
  return HeldReport(node);
}

bool RunGate::IsInDoubt(size_t node, const RunTables& tables) {
  if (tables.HasProposal(node) && failed_guards_.empty()) FindFailedGuards();
  in_doubt_[node] =
      (tables.HasProposal(node) && failed_guards_[node]) ||
      std::ranges::any_of(flow_.nodes[node].parents, [&](size_t p) { return in_doubt_[p]; });
  return in_doubt_[node] && HasPassed(run_.reports[node]);
}

void RunGate::Block(size_t node, store::NodeReport report) {
  run_.reports[node] = std::move(report);
  run_.results[node].reset();
  run_.exports[node].reset();
}

// What was computed from a table that is not to be has no footing either. Returns whether any was.
bool RunGate::HoldTables(const RunTables& tables) {
  std::vector<bool> is_unfounded(flow_.nodes.size());
  for (const size_t node : flow_.order) {
    const bool leaves = run_.exports[node] || (run_.results[node] && tables.HasProposal(node));
    const std::optional<store::NodeReport> held = leaves ? HeldReport(node) : std::nullopt;
    is_unfounded[node] =
        (held && tables.HasProposal(node)) ||
        std::ranges::any_of(flow_.nodes[node].parents, [&](size_t p) { return is_unfounded[p]; });
    if (held || (is_unfounded[node] && HasPassed(run_.reports[node])))
      Block(node, HeldReport(node).value_or(store::NodeReport{.id = flow_.nodes[node].id}));
  }
  return std::ranges::count(is_unfounded, true) > 0;
}

// A workbook is written whole or not at all.
void RunGate::HoldSheets() {
  for (size_t node = 0; node < flow_.nodes.size(); ++node) {
    const std::vector<size_t>& sheets = flow_.nodes[node].sheets;
    const auto has_passed = [&](size_t sheet) { return HasPassed(run_.reports[sheet]); };
    if (std::ranges::all_of(sheets, has_passed)) continue;
    const store::NodeReport& report = run_.reports[node];
    const auto has_failed = [&](size_t sheet) {
      return run_.reports[sheet].status == store::NodeStatus::kFailed;
    };
    if (!has_passed(node) && (has_failed(node) || std::ranges::none_of(sheets, has_failed)))
      continue;
    Block(node, {.id = report.id,
                 .messages = {{MessageLevel::kInfo,
                               "held back, since another sheet of its workbook has not passed"}}});
  }
}

// A guard can lose its footing after it has passed: when a fused node above it fails, or a table
// that it has read is held back.
void RunGate::Close(const RunTables& tables) {
  do {
    FindFailedGuards();
  } while (HoldTables(tables));
  HoldSheets();
}

}  // namespace weir::exec
