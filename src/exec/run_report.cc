#include "exec/run_report.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace weir::exec {

void RunReport::Add(const Error& error) {
  interrupted |= error.kind() == Error::Kind::kInterrupted;
  problems.insert(problems.end(), error.diagnostics().begin(), error.diagnostics().end());
}

bool RunReport::Succeeded() const {
  return !interrupted &&
         std::ranges::count(nodes, store::NodeStatus::kFailed, &store::NodeReport::status) == 0 &&
         std::ranges::count(problems, Severity::kError, &Diagnostic::severity) == 0;
}

store::RunOutcome RunReport::Outcome() const {
  if (interrupted) return store::RunOutcome::kInterrupted;
  return Succeeded() ? store::RunOutcome::kOk : store::RunOutcome::kFailed;
}

std::string RunReport::Summary() const {
  std::map<store::NodeStatus, size_t> counts;
  for (const store::NodeReport& node : nodes) ++counts[node.status];
  std::vector<std::string> parts;
  for (const auto& [status, count] : counts)
    parts.push_back(std::to_string(count) + " " + std::string(store::NameOf(status)));
  return parts.empty() ? "no nodes" : Join(parts, ", ");
}

}  // namespace weir::exec
