#include "commands/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/part_forecast.h"

namespace weir::commands {
namespace {

using Action = Intent::Action;

// Empty when the node is reused.
std::string WhyComputed(const FlowSession& session, size_t node,
                        const plan::FreshnessVerdict& verdict) {
  if (verdict.is_valid) return {};
  if (verdict.error) return "it will fail: " + verdict.error->diagnostics().at(0).message;
  if (!verdict.why_always.empty()) return verdict.why_always;
  const std::optional<store::Result>& last = session.services.last()[node];
  if (verdict.staleness != plan::Staleness::kUpstream || !last)
    return plan::ExplainStaleness(verdict, last ? &*last : nullptr);
  return fmt::format("'{}' upstream is computed first, and may change",
                     session.flow.nodes[verdict.parent].id);
}

}  // namespace

std::vector<Intent> ExplainRun(const RunOptions& options) {
  FlowSession session({.flow = options.flow});
  RequireFlow(session.flow);
  const plan::RunPlan plan = plan::PlanRun(session.checked, options.choices);
  session.preparer.SendFilters(plan);
  session.services.tables().Follow(plan);
  const std::vector<graph::Node>& nodes = session.flow.nodes;
  std::vector<size_t> order = session.flow.order;
  std::erase_if(order, [&](size_t node) { return !plan.included[node]; });

  store::Results results;
  const std::vector<plan::FreshnessVerdict> verdicts =
      plan::FreshnessWalk(session.checked, session.evidence, plan)
          .JudgeAll(plan.included, results, &plan);
  const std::vector<Effort> efforts = ForecastEffort(session, plan, verdicts, results);
  std::vector<Intent> intents(nodes.size(), {.action = Action::kReuse});
  for (const size_t node : order) intents[node].reason = WhyComputed(session, node, verdicts[node]);

  std::vector<Intent> ordered;
  std::ranges::reverse(order);
  for (const size_t node : order) {
    std::vector<std::string> readers;
    for (const size_t child : nodes[node].children) {
      if (intents[child].action != Action::kReuse) readers.push_back("'" + nodes[child].id + "'");
    }
    Intent& intent = intents[node];
    intent.id = nodes[node].id;
    if (intent.reason.empty() && (readers.empty() || !results[node].value().IsFused())) {
      intent.reason = verdicts[node].is_resumed
                          ? "the last run has read it"
                          : "a result of the same code, values and inputs is there";
    } else if (plan.Fuses(node) && !readers.empty()) {
      intent.action = Action::kFuse;
      if (intent.reason.empty()) intent.reason = "it is unchanged, but its rows are not stored";
      intent.storage = "computed inside " + Join(readers, ", ");
    } else {
      intent.action = Action::kRun;
      intent.effort = efforts[node];
      const std::string_view why = plan.why_stored[node];
      if (!nodes[node].outputs().empty())
        intent.storage = fmt::format("stored, since {}", why.empty() ? "no reader runs" : why);
      if (session.preparer.SentFilter(node).Filters())
        intent.storage =
            "only the rows that its readers need are fetched, where the database can tell";
    }
    ordered.push_back(intent);
  }
  std::ranges::reverse(ordered);
  return ordered;
}

}  // namespace weir::commands
